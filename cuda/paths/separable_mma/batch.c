/* SPDX-License-Identifier: MIT */

#include "cuda/paths/separable_mma/batch.h"

#include "cuda/common/binding.h"
#include "cuda/common/segments.h"

#define MIN_NARROW_BANDS 5
/* Longer segments along a region's edges would take as long as a whole frame.
 */
#define MAX_EDGE_STEPS 32
/* An upper bound on the kernels' shared memory besides the ring. */
#define STATIC_SHARED_BYTES 8192

G_STATIC_ASSERT (sizeof (ConvSeparableMmaParams) <= CONV_CUDA_MAX_PARAM_BYTES);

void
conv_mma_batch_reset (ConvMmaBatch *batch, const ConvCudaState *state)
{
  batch->n_planes = 0;
  batch->shape.bands = 0;
  batch->ahead = conv_separable_mma_ahead (state->device->compiled_for);
  batch->launch.threads = 0;
  batch->params.mixes = state->writes_residuals;
}

/* Only planes of one channel share a launch. */
static gboolean
has_room (const ConvMmaBatch *batch, ConvSeparableMmaShape shape)
{
  return batch->n_planes == 0 ||
      (batch->n_planes < CONV_SEPARABLE_MMA_MAX_PLANES && shape.channels == 1 &&
          batch->shape.channels == 1 &&
          shape.sample_bytes == batch->shape.sample_bytes);
}

static gboolean
would_mix (const ConvMmaBatch *batch, const ConvPlaneOperation *op)
{
  return batch->params.mixes || conv_separable_mma_mixes (op);
}

static gint
count_ring_bytes (
    const ConvMmaBatch *batch, ConvSeparableMmaShape shape, gboolean mixes)
{
  return conv_separable_mma_ring_tiles (shape.bands, mixes, batch->ahead) *
      conv_separable_mma_tile_bytes (shape);
}

gboolean
conv_mma_batch_try (const ConvMmaBatch *batch, const ConvCudaState *state,
    const ConvOperation *op, ConvSeparableMmaShape *shape, const gchar **reason)
{
  const gboolean has_region = (op->features & CONV_FEATURE_REGION_WEIGHTS) != 0;

  if (!conv_separable_mma_find_shape (&op->plane, has_region, shape, reason))
    return FALSE;
  if (!has_room (batch, *shape))
    return conv_decline (reason, "its launch has no room for this plane");
  shape->bands = MAX (shape->bands, batch->shape.bands);
  if (count_ring_bytes (batch, *shape, would_mix (batch, &op->plane)) +
          STATIC_SHARED_BYTES >
      state->device->max_shared_bytes)
    return conv_decline (reason, "its rows would not fit in shared memory");
  return TRUE;
}

void
conv_mma_batch_add (ConvMmaBatch *batch, const ConvPlaneOperation *op,
    ConvSeparableMmaShape shape)
{
  batch->shape = shape;
  batch->params.mixes = would_mix (batch, op);
  batch->ops[batch->n_planes++] = op;
}

/* Without a grid yet. */
static ConvCudaLaunch
launch_for_shape (const ConvMmaBatch *batch, ConvSeparableMmaShape shape)
{
  ConvCudaLaunch launch = {
    .threads = CONV_SEPARABLE_MMA_THREADS,
    .shared_bytes = count_ring_bytes (batch, shape, batch->params.mixes),
  };

  g_snprintf (launch.kernel, sizeof launch.kernel, "%s_channels%d_bands%d%s",
      batch->prefix, shape.channels, shape.bands,
      shape.warp_bytes == CONV_SEPARABLE_MMA_NARROW ? "_narrow" : "");
  return launch;
}

/* Sizes the grid for segments of `steps`. Returns the blocks that have work. */
static gint
size_grid (const ConvMmaBatch *batch, gint steps, gint *grid)
{
  const gint strip = conv_separable_mma_strip_bytes (batch->shape);
  gint blocks = 0;

  grid[0] = grid[1] = 1;
  grid[2] = batch->n_planes;
  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvPlaneFrames *plane = &batch->params.planes[i].frames;
    const gint strips = conv_cells_touched (plane->left, plane->right, strip) +
        CONV_SEPARABLE_MMA_EXTRA_STRIPS;
    const gint segments = conv_divide_up (
        conv_cells_touched (plane->top, plane->bottom, CONV_SEPARABLE_MMA_STEP),
        steps);

    grid[0] = MAX (grid[0], strips);
    grid[1] = MAX (grid[1], segments);
    blocks += strips * segments;
  }
  return blocks;
}

/* The shortest segments with which all blocks are resident at once. Shorter
 * ones would add a second wave, and each repeats the halo's work. */
static gint
choose_steps (const ConvMmaBatch *batch, gint resident_blocks)
{
  gint grid[3];
  gint steps = MAX (size_grid (batch, 1, grid) / MAX (resident_blocks, 1), 1);

  while (size_grid (batch, steps, grid) > resident_blocks && grid[1] > 1)
    steps++;
  return steps;
}

/* Returns whether there is a list of segments of up to that many steps. */
static gboolean
list_segments (ConvMmaBatch *batch, const ConvCudaJob *job,
    ConvSeparableMmaShape shape, gint resident_blocks, gint steps)
{
  ConvStrips planes[CONV_SEPARABLE_MMA_MAX_PLANES];
  const ConvSegmentWish wish = { job->mask, job->scope, planes, batch->n_planes,
    MIN (resident_blocks, CONV_SEPARABLE_MMA_MAX_LISTED), steps };

  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvPlaneOperation *op = batch->ops[i];

    planes[i] = (ConvStrips) { op->geometry.grid,
      conv_separable_mma_strip_bytes (shape) / op->geometry.step,
      2 * conv_separable_mma_halo (shape.bands) };
  }
  batch->params.n_listed = conv_segments_list (&wish, batch->params.listed);
  return batch->params.n_listed > 0;
}

/* A few boxes leave most of the GPU idle, and then the time is that of one
 * block's steps, most of them for the halo. Narrow strips take them faster. */
static ConvSeparableMmaShape
choose_segments (
    ConvMmaBatch *batch, const ConvCudaJob *job, gint resident_blocks)
{
  const ConvSeparableMmaShape narrow = { 1, 1, batch->shape.bands,
    CONV_SEPARABLE_MMA_NARROW };
  const gint steps = choose_steps (batch, resident_blocks);

  batch->params.segment_rows = steps * CONV_SEPARABLE_MMA_STEP;
  /* Here the list decides which samples get weights, so it must be the same for
   * any window. Several blocks share each segment. */
  if (batch->shape.has_region) {
    const gint parts = conv_divide_up (
        MAX (resident_blocks, 1), CONV_SEPARABLE_MMA_MAX_LISTED);

    list_segments (batch, job, batch->shape, resident_blocks / parts,
        MAX_EDGE_STEPS * parts);
    return batch->shape;
  }
  if (conv_separable_mma_pixel_bytes (batch->shape) == 1 &&
      narrow.bands >= MIN_NARROW_BANDS &&
      list_segments (batch, job, narrow, resident_blocks, steps + narrow.bands))
    return narrow;
  list_segments (batch, job, batch->shape, resident_blocks, steps - 1);
  return batch->shape;
}

gboolean
conv_mma_batch_launch (ConvMmaBatch *batch, ConvCudaModule *module,
    const ConvCudaJob *job, GError **error)
{
  ConvSeparableMmaParams *params = &batch->params;
  gint resident_blocks = 0;

  if (batch->launch.threads == 0)
    batch->launch = launch_for_shape (batch, batch->shape);
  if (!conv_cuda_module_count_blocks (
          module, &batch->launch, &resident_blocks, error))
    return FALSE;
  for (gint i = 0; i < batch->n_planes; i++) {
    params->planes[i].frames = conv_cuda_bind (batch->ops[i], job);
    params->planes[i].to_residual =
        job->out->to_residual[batch->ops[i]->geometry.plane];
  }

  const ConvSeparableMmaShape shape =
      choose_segments (batch, job, resident_blocks);
  ConvCudaLaunch launch = shape.warp_bytes == batch->shape.warp_bytes
      ? batch->launch
      : launch_for_shape (batch, shape);

  launch.grid[0] = params->n_listed;
  if (shape.has_region && params->n_listed > 0)
    launch.grid[1] = resident_blocks / params->n_listed;
  if (params->n_listed == 0)
    size_grid (
        batch, params->segment_rows / CONV_SEPARABLE_MMA_STEP, launch.grid);
  return conv_cuda_module_launch (module, &launch, params, error);
}
