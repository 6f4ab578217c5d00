/* SPDX-License-Identifier: MIT */

/* Small matrices in float32 registers. Up to 5x5 this beats the
 * paths for larger filters, and above that it does not, so it has two rows in
 * the table. */

#include "cuda/common/tiled.h"
#include "cuda/paths/conv2d_f32/params.h"

extern const ConvCudaImage conv_conv2d_f32_images[];

static void
place_taps (gfloat (*square)[CONV_2D_F32_MAX_SIDE], gint radius,
    const ConvFilter *filter, gint exponent)
{
  g_autoptr (ConvTaps) taps = conv_filter_to_taps (filter);

  for (gint y = taps->top; y < taps->top + taps->rows; y++) {
    for (gint x = taps->left; x < taps->left + taps->columns; x++) {
      square[radius + y][radius + x] =
          (gfloat) ldexp (*conv_taps_at (taps, x, y), exponent);
    }
  }
}

/* Chroma's taps lie two pixels apart, so the extent is an even number of pixels
 * to either side, as the widths must be. */
static void
add_422_chroma (Conv2dF32Params *params, const ConvPlaneOperation *op,
    gint radius, gint exponent)
{
  ConvTiledPlane *plane = &params->plane;

  plane->packing =
      op->geometry.offset == 0 ? CONV_422_LUMA_FIRST : CONV_422_CHROMA_FIRST;
  plane->extent.x = -2 * conv_chroma_radius (radius);
  plane->extent.width = 1 - 2 * plane->extent.x;
  place_taps (params->chroma_taps, radius, &op->chroma, exponent);
}

static Conv2dF32Params *
make_params (const ConvPlaneOperation *op, gint radius)
{
  const gint exponent =
      conv_tiled_find_exponent (conv_filter_whole_gain (&op->filter));
  const ConvCoding *coding = &op->geometry.coding;
  Conv2dF32Params *params = g_new0 (Conv2dF32Params, 1);

  params->plane = conv_tiled_describe_plane (op, conv_tiled_square (radius),
      conv_filter_flat_gain (&op->filter),
      exponent + CONV_SUBNORMAL_EXPONENT + coding->shift);
  params->bits = coding->max << coding->shift;
  params->shift = coding->shift;
  params->max = (gfloat) coding->max;
  place_taps (params->taps, radius, &op->filter, exponent);
  place_taps (params->cross_taps, radius, &op->cross, exponent);
  if (op->is_packed_422)
    add_422_chroma (params, op, radius, exponent);
  return params;
}

static void
name_kernel (ConvCudaLaunch *launch, const ConvPlaneOperation *op, gint radius)
{
  gchar *name = launch->kernel;
  const gsize size = sizeof launch->kernel;

  if (op->is_packed_422)
    g_snprintf (name, size, "f32_%s_radius%d",
        op->geometry.offset == 0 ? "yuyv" : "uyvy", radius);
  else if (op->geometry.coding.type == CONV_SAMPLE_U16)
    g_snprintf (name, size, "f32_words%d_radius%d", op->channels, radius);
  else if (op->has_cross)
    g_snprintf (name, size, "f32_channels%d_magnitude", op->channels);
  else
    g_snprintf (name, size, "f32_channels%d_radius%d", op->channels, radius);
}

static gboolean
accept_9x9 (
    ConvCudaState *state, const ConvOperation *operation, const gchar **reason)
{
  const ConvPlaneOperation *op = &operation->plane;
  const gint radius = conv_tiled_find_radius (op);
  ConvTiledLaunch *own = conv_tiled_next_launch (state);

  if (radius > CONV_2D_F32_MAX_RADIUS)
    return conv_decline (reason,
        "it takes a radius of up to " G_STRINGIFY (CONV_2D_F32_MAX_RADIUS));
  if (op->has_cross && (radius > 1 || op->channels == 2))
    return conv_decline (reason, "it takes a magnitude only of 3x3");
  if (operation->features & CONV_FEATURE_WORDS &&
      (op->has_cross || op->channels > 2))
    return conv_decline (reason,
        "it takes more than 8 bits only in planar formats, and without a magnitude");
  if (op->is_packed_422 && (op->in.width | op->out.width) % 2 != 0)
    return conv_decline (reason, "it takes packed 4:2:2 only at even widths");

  *own = (ConvTiledLaunch) {
    .launch.threads = 32 * CONV_SQUARE_WARPS,
    .tile = { CONV_SQUARE_TILE_BYTES,
        CONV_SQUARE_WARPS * conv_2d_f32_warp_rows (radius) },
    .params = &make_params (op, radius)->plane,
  };
  name_kernel (&own->launch, op, radius);
  return TRUE;
}

static gboolean
accept_5x5 (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  if (conv_tiled_find_radius (&op->plane) > 2)
    return conv_decline (reason, "it takes a radius of up to 2");
  return accept_9x9 (state, op, reason);
}

#define FEATURES \
  (CONV_FEATURE_WORDS | CONV_FEATURE_PACKED_422 | CONV_FEATURE_MATRIX | \
      CONV_FEATURE_ABSOLUTE | CONV_FEATURE_MAGNITUDE)

const ConvCudaPath conv_cuda_path_conv2d_f32_5x5 = {
  .parent = { .name = "conv2d_f32_5x5", .handles = FEATURES },
  .images = conv_conv2d_f32_images,
  .accept = accept_5x5,
  CONV_TILED_PATH,
};

const ConvCudaPath conv_cuda_path_conv2d_f32_9x9 = {
  .parent = { .name = "conv2d_f32_9x9", .handles = FEATURES },
  .images = conv_conv2d_f32_images,
  .accept = accept_9x9,
  CONV_TILED_PATH,
};
