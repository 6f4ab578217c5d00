/* SPDX-License-Identifier: MIT */

#include "cuda/common/tiled.h"

#include <float.h>

ConvTiledPlane
conv_tiled_describe_plane (
    const ConvPlaneOperation *op, ConvRect extent, gdouble flat, gint exponent)
{
  ConvTiledPlane plane = {
    .width = op->in.width,
    .height = op->in.height,
    .extent = extent,
    .border = op->filter.border,
    .zero_word = conv_plane_zero_word (op),
    .kept_mask = op->kept == CONV_NO_CHANNEL ? 0 : 0xffU << 8 * op->kept,
    .kept_x = op->kept_shift.x,
    .kept_y = op->kept_shift.y,
  };

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvLevels *levels = &op->levels[i];

    plane.start[i] =
        (gfloat) ldexp (conv_levels_fold (levels, 0, flat).start, exponent);
    plane.gain[i] = ldexpf (levels->gain, -exponent);
    plane.offset[i] = levels->offset;
    plane.sign_mask[i] =
        levels->response == CONV_RESPONSE_LINEAR ? G_MAXUINT32 : G_MAXINT32;
  }
  return plane;
}

gint
conv_tiled_find_radius (const ConvPlaneOperation *op)
{
  const gint radius = conv_extent_radius (conv_plane_extent (op));

  return MAX (radius, 1);
}

gint
conv_tiled_find_exponent (gdouble magnitudes)
{
  gint exponent = 0;

  frexp (magnitudes, &exponent);
  return FLT_MAX_EXP - 8 - exponent;
}

static gboolean
upload_fragments (ConvTiledState *self, gint index, GError **error)
{
  ConvTiledLaunch *own = &self->launches[index];
  GArray *fragments = own->fragments;

  if (!conv_cuda_upload_send (&self->uploads[index], self->parent.device,
          fragments->data,
          (gsize) fragments->len * g_array_get_element_size (fragments), error))
    return FALSE;
  own->params->fragments = self->uploads[index].buffer.data;
  g_clear_pointer (&own->fragments, g_array_unref);
  return TRUE;
}

static gboolean
launch_plane (
    ConvTiledState *self, gint index, const ConvCudaJob *job, GError **error)
{
  const ConvTiledLaunch *own = &self->launches[index];
  const ConvPlaneFrames frames =
      conv_cuda_bind (&self->parent.operations[index]->plane, job);
  const ConvRect window = conv_plane_frames_window (&frames);
  ConvCudaLaunch launch = own->launch;

  /* A window may hold no sample of a subsampled plane. */
  if (conv_rect_is_empty (window))
    return TRUE;
  own->params->frames = frames;
  conv_cuda_launch_include (&launch, window,
      (ConvSize) { own->tile.width, CONV_TILES_PER_BLOCK * own->tile.height });
  return (!own->fragments || upload_fragments (self, index, error)) &&
      conv_cuda_module_launch (
          &self->parent.module, &launch, own->params, error);
}

gboolean
conv_tiled_launch (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < state->n_operations; i++) {
    if (!launch_plane ((ConvTiledState *) state, i, job, error))
      return FALSE;
  }
  return TRUE;
}

void
conv_tiled_reset (ConvCudaState *state)
{
  ConvTiledState *self = (ConvTiledState *) state;

  for (gint i = 0; i < state->n_operations; i++) {
    g_clear_pointer (&self->launches[i].params, g_free);
    g_clear_pointer (&self->launches[i].fragments, g_array_unref);
  }
}

void
conv_tiled_free (ConvCudaState *state)
{
  conv_tiled_reset (state);
  for (gint i = 0; i < CONV_MAX_OPERATIONS; i++)
    conv_cuda_upload_clear (
        &((ConvTiledState *) state)->uploads[i], state->device);
}
