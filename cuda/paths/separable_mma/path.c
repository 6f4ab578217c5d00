/* SPDX-License-Identifier: MIT */

#include "cuda/paths/separable_mma/path.h"

#include "cuda/common/segments.h"
#include "cuda/paths/separable_mma/plane.h"

#define MIN_NARROW_BANDS 5
/* An upper bound on the kernels' shared memory besides the ring. */
#define STATIC_SHARED_BYTES 8192

G_STATIC_ASSERT (sizeof (ConvSeparableMmaParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_separable_mma_fatbin[];

/* Found on first use, since the driver loads each kernel when asked for it. */
typedef struct {
  ConvCudaKernel kernel;
  gint resident_blocks[2]; /* on the whole GPU, without and with mixing */
} Instance;

/* All planes of a picture that the path takes go in one launch. */
typedef struct {
  ConvSeparableMmaShape shape; /* never narrow */
  gint n_planes;
  ConvPlaneOperation fusions[CONV_SEPARABLE_MMA_MAX_PLANES];
  ConvSeparableMmaParams params;
} Batch;

struct ConvSeparableMma {
  const ConvCudaDevice *device;
  CUmodule module;
  /* By the members of their shape. */
  Instance instances[2][CONV_MAX_CHANNELS][CONV_SEPARABLE_MMA_MAX_BANDS + 1][2];
  Batch batches[CONV_MAX_FIELDS];
};

ConvSeparableMma *
conv_separable_mma_new (const ConvCudaDevice *device, GError **error)
{
  g_autofree ConvSeparableMma *tensor = g_new0 (ConvSeparableMma, 1);

  tensor->device = device;
  if (device->has_tensor_cores &&
      !conv_cuda_device_load (
          device, conv_separable_mma_fatbin, &tensor->module, error))
    return NULL;
  return g_steal_pointer (&tensor);
}

void
conv_separable_mma_free (ConvSeparableMma *tensor)
{
  conv_cuda_device_unload (tensor->device, tensor->module);
  g_free (tensor);
}

void
conv_separable_mma_reset (ConvSeparableMma *tensor, gboolean writes_residuals)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    tensor->batches[i].n_planes = 0;
    tensor->batches[i].shape.bands = 0;
    tensor->batches[i].params.mixes = writes_residuals;
  }
}

/* Only planes of one channel share a launch. */
static gboolean
has_room (const Batch *batch, ConvSeparableMmaShape shape)
{
  return batch->n_planes == 0 ||
      (batch->n_planes < CONV_SEPARABLE_MMA_MAX_PLANES && shape.channels == 1 &&
          batch->shape.channels == 1 &&
          shape.sample_bytes == batch->shape.sample_bytes);
}

gboolean
conv_separable_mma_take (
    ConvSeparableMma *tensor, const ConvPlaneOperation *fusion)
{
  Batch *batch = &tensor->batches[fusion->geometry.grid.field];
  const gboolean mixing =
      batch->params.mixes || conv_separable_mma_plane_mixes (fusion);
  ConvSeparableMmaShape shape = conv_separable_mma_plane_shape (fusion);

  if (!tensor->module || shape.bands == 0 || !has_room (batch, shape))
    return FALSE;
  shape.bands = MAX (shape.bands, batch->shape.bands);
  if (conv_separable_mma_ring_bytes (shape, mixing) + STATIC_SHARED_BYTES >
          tensor->device->max_shared_bytes ||
      !conv_separable_mma_plane_describe (
          &batch->params.planes[batch->n_planes], fusion))
    return FALSE;

  batch->shape = shape;
  batch->params.mixes = mixing;
  batch->params.gray_channels = (gint) fusion->gray_channels;
  batch->fusions[batch->n_planes++] = *fusion;
  return TRUE;
}

static gboolean
load_instance (const ConvSeparableMma *tensor, ConvSeparableMmaShape shape,
    Instance *instance, GError **error)
{
  const ConvCudaDevice *device = tensor->device;
  g_autofree gchar *name = g_strdup_printf ("%s_channels%d_bands%d%s",
      shape.sample_bytes == 1 ? "bytes" : "words", shape.channels, shape.bands,
      shape.is_narrow ? "_narrow" : "");
  ConvCudaKernel kernel;

  if (!conv_cuda_device_find_kernel (device, tensor->module, name,
          device->max_shared_bytes - STATIC_SHARED_BYTES, &kernel, error))
    return FALSE;
  for (gint mixing = 0; mixing < 2; mixing++) {
    if (!conv_cuda_device_count_blocks (device, kernel,
            CONV_SEPARABLE_MMA_THREADS,
            conv_separable_mma_ring_bytes (shape, mixing),
            &instance->resident_blocks[mixing], error))
      return FALSE;
  }
  instance->kernel = kernel;
  return TRUE;
}

static const Instance *
find_instance (
    ConvSeparableMma *tensor, ConvSeparableMmaShape shape, GError **error)
{
  Instance *instance = &tensor->instances[shape.sample_bytes -
      1][shape.channels - 1][shape.bands][shape.is_narrow];

  return instance->kernel.function ||
          load_instance (tensor, shape, instance, error)
      ? instance
      : NULL;
}

/* Sizes the grid for segments of `steps`. Returns the blocks that have work. */
static gint
size_grid (const Batch *batch, gint steps, gint *grid)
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
choose_steps (const Batch *batch, gint resident_blocks)
{
  gint grid[3];
  gint steps = MAX (size_grid (batch, 1, grid) / MAX (resident_blocks, 1), 1);

  while (size_grid (batch, steps, grid) > resident_blocks && grid[1] > 1)
    steps++;
  return steps;
}

/* Returns whether there is a list of segments of up to that many steps. */
static gboolean
list_segments (Batch *batch, const ConvCudaJob *job,
    ConvSeparableMmaShape shape, gint resident_blocks, gint steps)
{
  ConvStrips planes[CONV_SEPARABLE_MMA_MAX_PLANES];
  const ConvSegmentWish wish = { job->mask, job->pixels, planes,
    batch->n_planes, MIN (resident_blocks, CONV_SEPARABLE_MMA_MAX_LISTED),
    steps };

  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvPlaneOperation *fusion = &batch->fusions[i];

    planes[i] = (ConvStrips) { fusion->geometry.grid,
      conv_separable_mma_strip_bytes (shape) / fusion->geometry.step,
      2 * conv_separable_mma_halo (shape.bands) };
  }
  batch->params.n_listed = conv_segments_list (&wish, batch->params.listed);
  return batch->params.n_listed > 0;
}

/* A few boxes leave most of the GPU idle, and then the time is that of one
 * block's steps, most of them for the halo. Narrow strips take them faster. */
static ConvSeparableMmaShape
choose_segments (Batch *batch, const ConvCudaJob *job, gint resident_blocks)
{
  const ConvSeparableMmaShape narrow = { 1, 1, batch->shape.bands, TRUE };
  const gint steps = choose_steps (batch, resident_blocks);

  batch->params.segment_rows = steps * CONV_SEPARABLE_MMA_STEP;
  if (conv_separable_mma_pixel_bytes (batch->shape) == 1 &&
      narrow.bands >= MIN_NARROW_BANDS &&
      list_segments (batch, job, narrow, resident_blocks, steps + narrow.bands))
    return narrow;
  list_segments (batch, job, batch->shape, resident_blocks, steps - 1);
  return batch->shape;
}

static void
bind_planes (Batch *batch, const ConvCudaJob *job)
{
  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvPlaneOperation *fusion = &batch->fusions[i];
    ConvSeparableMmaPlane *plane = &batch->params.planes[i];

    plane->frames = conv_cuda_bind (fusion, job->in, job->out, job->pixels);
    plane->to_residual = job->out->to_residual[fusion->geometry.plane];
  }
}

static gboolean
start (ConvSeparableMma *tensor, Batch *batch, ConvSeparableMmaShape shape,
    GError **error)
{
  ConvSeparableMmaParams *params = &batch->params;
  const Instance *instance = find_instance (tensor, shape, error);

  if (!instance)
    return FALSE;

  ConvCudaLaunch launch = {
    .kernel = instance->kernel,
    .grid = { params->n_listed, 1, 1 },
    .threads = CONV_SEPARABLE_MMA_THREADS,
    .shared_bytes = conv_separable_mma_ring_bytes (shape, params->mixes),
  };

  if (params->n_listed == 0)
    size_grid (
        batch, params->segment_rows / CONV_SEPARABLE_MMA_STEP, launch.grid);
  return conv_cuda_device_launch (tensor->device, &launch, params, error);
}

static gboolean
run_batch (ConvSeparableMma *tensor, Batch *batch, const ConvCudaJob *job,
    GError **error)
{
  const Instance *wide = find_instance (tensor, batch->shape, error);

  if (!wide)
    return FALSE;
  bind_planes (batch, job);
  return start (tensor, batch,
      choose_segments (batch, job, wide->resident_blocks[batch->params.mixes]),
      error);
}

gboolean
conv_separable_mma_run (
    ConvSeparableMma *tensor, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    if (tensor->batches[i].n_planes > 0 &&
        !run_batch (tensor, &tensor->batches[i], job, error))
      return FALSE;
  }
  return TRUE;
}
