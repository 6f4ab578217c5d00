/* SPDX-License-Identifier: MIT */

/* Small matrices on the tensor cores, with taps in half precision. */

#include "core/precision/half.h"
#include "cuda/common/tiled.h"
#include "cuda/paths/conv2d_mma_f16/params.h"

extern const ConvCudaImage conv_conv2d_mma_f16_images[];

static ConvMmaF16Fragment
make_fragment (const ConvTaps *taps, const ConvHalfAxis *rounded,
    ConvPoint first, gint lane)
{
  const gint column = first.x - taps->left;
  const gint output = lane / 8 + lane / 4 % 2 * 4;
  ConvMmaF16Fragment fragment = { 0 };

  for (gint i = 0; i < 4; i++) {
    const gint row = first.y + lane % 4 + 4 * i - output - taps->top;

    if (row >= 0 && row < taps->rows && column >= 0 && column < taps->columns)
      fragment.taps[i / 2][i % 2] = rounded->bits[row * taps->columns + column];
  }
  return fragment;
}

static GArray *
make_fragments (
    const ConvTaps *taps, const ConvHalfAxis *rounded, ConvRect square)
{
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (ConvMmaF16Fragment));

  for (gint i = 0; i < 32 * square.width; i++) {
    const ConvMmaF16Fragment fragment = make_fragment (
        taps, rounded, (ConvPoint) { square.x + i / 32, square.y }, i % 32);

    g_array_append_val (fragments, fragment);
  }
  return fragments;
}

/* The rounded taps meet codes that count from the middle one. */
static ConvTiledPlane *
make_params (
    const ConvPlaneOperation *op, ConvRect square, const ConvHalfAxis *rounded)
{
  const gint middle = conv_half_middle (op);
  const gdouble flat =
      conv_filter_flat_gain (&op->filter) / rounded->correction;
  ConvTiledPlane plane = conv_tiled_describe_plane (op, square, 0, 0);

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    plane.start[i] =
        (gfloat) (conv_levels_fold (&op->levels[i], middle, flat).start -
            (CONV_HALF_BIAS + middle) * rounded->sum);
    plane.gain[i] *= (gfloat) rounded->correction;
  }
  return g_memdup2 (&plane, sizeof plane);
}

static gboolean
accept (
    ConvCudaState *state, const ConvOperation *operation, const gchar **reason)
{
  const ConvPlaneOperation *op = &operation->plane;
  const gint radius = conv_tiled_find_radius (op);
  ConvTiledLaunch *own = conv_tiled_next_launch (state);
  ConvHalfAxis rounded;

  if (radius > CONV_MMA_F16_MAX_RADIUS)
    return conv_decline (reason,
        "it takes a radius of up to " G_STRINGIFY (CONV_MMA_F16_MAX_RADIUS));

  g_autoptr (ConvTaps) taps = conv_filter_to_taps (&op->filter);

  if (!conv_half_round_matrix (op, taps, &rounded))
    return conv_decline (reason, "half precision would not be accurate enough");

  *own = (ConvTiledLaunch) {
    .launch.threads = 32 * CONV_SQUARE_WARPS,
    .tile = { CONV_SQUARE_TILE_BYTES, CONV_MMA_F16_TILE_ROWS },
    .params = make_params (op, conv_tiled_square (radius), &rounded),
    .fragments = make_fragments (taps, &rounded, conv_tiled_square (radius)),
  };
  g_snprintf (own->launch.kernel, sizeof own->launch.kernel,
      "mma_f16_channels%d_radius%d", op->channels, radius);
  return TRUE;
}

const ConvCudaPath conv_cuda_path_conv2d_mma_f16 = {
  .parent = {
    .name = "conv2d_mma_f16",
    .handles = CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE,
  },
  .images = conv_conv2d_mma_f16_images,
  .accept = accept,
  CONV_TILED_PATH,
};
