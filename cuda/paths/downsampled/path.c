/* SPDX-License-Identifier: MIT */

/* Long separable filters on a downsampled picture, in float32, on every card.
 * Four launches reduce it, filter its rows and its columns, and expand it. */

#include "cuda/common/binding.h"
#include "cuda/paths/downsampled/picture.h"

/* Shorter taps leave too few cells, and other kernels are faster at them. */
#define MIN_RADIUS 25

/* The grids may take this many frames, or that many bytes. Filters that need
 * more have cells of one sample, and are declined. */
#define MAX_SCRATCH_FRAMES 3
#define SMALL_SCRATCH_BYTES ((gsize) 64 << 20)

G_STATIC_ASSERT (sizeof (ConvDownsampledParams) <= CONV_CUDA_MAX_PARAM_BYTES);
G_STATIC_ASSERT (sizeof (ConvPassParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_downsampled_fatbin[];

typedef struct {
  ConvCudaState parent;
  ConvCudaBuffer scratch; /* for one picture after the other */
  ConvDownsampledPicture pictures[CONV_MAX_FIELDS];
} State;

/* Returns the bytes of scratch that the window needs. */
static gsize
bind_planes (ConvDownsampledPicture *picture, const ConvCudaJob *job)
{
  for (gint i = 0; i < picture->n_planes; i++) {
    ConvDownsampledPlane *plane = &picture->params.planes[i];

    plane->frames = conv_cuda_bind (picture->ops[i], job);
    plane->to_residual = job->out->to_residual[picture->ops[i]->geometry.plane];
  }
  return conv_downsampled_picture_lay_out (picture, NULL) * sizeof (gfloat);
}

static gboolean
scratch_fits (ConvDownsampledPicture *picture, const ConvLayout *out)
{
  guint8 byte = 0;
  const ConvFrame nowhere = { .data = { &byte, &byte, &byte } };
  const ConvCudaJob whole = {
    .in = &nowhere, .out = &nowhere, .pixels = conv_layout_rect (out)
  };
  gdouble frame_bytes = 0;

  for (gint i = 0; i < out->n_planes; i++)
    frame_bytes +=
        conv_rect_area (conv_layout_plane_window (out, i, whole.pixels));
  return bind_planes (picture, &whole) <=
      MAX ((gsize) (MAX_SCRATCH_FRAMES * frame_bytes), SMALL_SCRATCH_BYTES);
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  ConvDownsampledPicture *picture =
      &((State *) state)->pictures[op->grid.field];

  if (conv_extent_radius (conv_filter_extent (&op->plane.filter)) < MIN_RADIUS)
    return conv_decline (
        reason, "it takes a radius of " G_STRINGIFY (MIN_RADIUS) " or more");
  if (picture->n_planes == CONV_DOWNSAMPLED_MAX_PLANES)
    return conv_decline (reason, "its launch has no room for this plane");
  if (!conv_downsampled_picture_add (picture, &op->plane))
    return conv_decline (reason, "downsampling would not be accurate enough");
  if (scratch_fits (picture, &state->plan->out))
    return TRUE;
  picture->n_planes--;
  return conv_decline (
      reason, "cells that are accurate enough would take too much memory");
}

static gint
halo (const ConvCudaState *state)
{
  gint rows = 0;

  for (gint field = 0; field < CONV_MAX_FIELDS; field++) {
    const ConvDownsampledPicture *picture =
        &((const State *) state)->pictures[field];

    for (gint i = 0; i < picture->n_planes; i++) {
      const ConvGrid *grid = &picture->ops[i]->geometry.grid;

      rows = MAX (rows,
          CONV_DOWNSAMPLED_HALO_CELLS << (picture->params.planes[i].row_shift +
              grid->y_shift + grid->field_shift));
    }
  }
  return rows;
}

static gboolean
reduce (ConvCudaModule *module, ConvDownsampledPicture *picture, GError **error)
{
  const ConvDownsampledPlane *planes = picture->params.planes;
  ConvCudaLaunch launch = { .grid[2] = picture->n_planes,
    .threads = CONV_REDUCE_THREADS };

  g_strlcpy (launch.kernel,
      planes->coding.type == CONV_SAMPLE_U8 ? "reduce_bytes" : "reduce_words",
      sizeof launch.kernel);
  for (gint i = 0; i < picture->n_planes; i++) {
    const ConvRect read = { .width = planes[i].end - planes[i].begin,
      .height = planes[i].channels[0].reduced.cells.height };

    conv_cuda_launch_include (
        &launch, read, (ConvSize) { planes[i].advance, CONV_REDUCE_ROWS });
  }
  return conv_cuda_module_launch (module, &launch, &picture->params, error);
}

static gboolean
filter_cells (ConvCudaModule *module, const gchar *kernel, gint n_passes,
    ConvPassParams *params, GError **error)
{
  ConvCudaLaunch launch = { .grid[2] = n_passes,
    .threads = 32 * CONV_PASS_WARPS };

  g_strlcpy (launch.kernel, kernel, sizeof launch.kernel);
  for (gint i = 0; i < n_passes; i++) {
    const ConvRect cells = { .width = params->passes[i].lines,
      .height = params->passes[i].outputs };

    conv_cuda_launch_include (
        &launch, cells, (ConvSize) { 32, CONV_PASS_WARPS * CONV_PASS_RUN });
  }
  return conv_cuda_module_launch (module, &launch, params, error);
}

static gboolean
expand (ConvCudaModule *module, ConvDownsampledPicture *picture, GError **error)
{
  const ConvDownsampledPlane *planes = picture->params.planes;
  const gint bytes = conv_sample_bytes (&planes->coding);
  ConvCudaLaunch launch = { .grid[2] = picture->n_planes,
    .threads = CONV_EXPAND_THREADS };

  g_strlcpy (launch.kernel, bytes == 1 ? "expand_bytes" : "expand_words",
      sizeof launch.kernel);
  for (gint i = 0; i < picture->n_planes; i++) {
    ConvRect window = conv_plane_frames_window (&planes[i].frames);

    window.y = 0; /* blocks start at its top */
    conv_cuda_launch_include (&launch, window,
        (ConvSize) { CONV_EXPAND_SAMPLES * bytes, CONV_EXPAND_ROWS });
  }
  return conv_cuda_module_launch (module, &launch, &picture->params, error);
}

static gboolean
launch_picture (State *self, ConvDownsampledPicture *picture,
    const ConvCudaJob *job, GError **error)
{
  ConvCudaModule *module = &self->parent.module;

  if (!conv_cuda_buffer_reserve (&self->scratch, self->parent.device,
          bind_planes (picture, job), error))
    return FALSE;
  conv_downsampled_picture_lay_out (picture, (gpointer) self->scratch.data);
  return reduce (module, picture, error) &&
      filter_cells (
          module, "pass_rows", picture->n_passes, &picture->rows, error) &&
      filter_cells (module, "pass_columns", picture->n_passes,
          &picture->columns, error) &&
      expand (module, picture, error);
}

static gboolean
launch_pictures (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  State *self = (State *) state;

  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    if (self->pictures[i].n_planes > 0 &&
        !launch_picture (self, &self->pictures[i], job, error))
      return FALSE;
  }
  return TRUE;
}

static void
reset (ConvCudaState *state)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_downsampled_picture_reset (&((State *) state)->pictures[i]);
}

static void
free_state (ConvCudaState *state)
{
  conv_cuda_buffer_clear (&((State *) state)->scratch, state->device);
}

const ConvCudaPath conv_cuda_path_downsampled = {
  .parent = {
    .name = "downsampled",
    .handles = CONV_FEATURE_WORDS | CONV_FEATURE_PACKED_422 | CONV_FEATURE_RESIDUALS,
  },
  .fatbin = conv_downsampled_fatbin,
  .state_size = sizeof (State),
  .alignment = { CONV_CUDA_PLANE_ALIGNMENT, 2 * CONV_CUDA_PLANE_ALIGNMENT },
  .accept = accept,
  .launch = launch_pictures,
  .halo = halo,
  .reset = reset,
  .free = free_state,
};
