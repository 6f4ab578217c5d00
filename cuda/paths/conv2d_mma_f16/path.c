/* SPDX-License-Identifier: MIT */

/* Launches of kernels/dense_half.cu. */

#include "core/precision/half.h"
#include "cuda/common/tiled_launch.h"

static ConvMmaF16Fragment
make_half_fragment (const ConvTaps *taps, const ConvHalfAxis *rounded,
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
make_half_fragments (
    const ConvTaps *taps, const ConvHalfAxis *rounded, ConvRect square)
{
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (ConvMmaF16Fragment));

  for (gint i = 0; i < 32 * square.width; i++) {
    const ConvMmaF16Fragment fragment = make_half_fragment (
        taps, rounded, (ConvPoint) { square.x + i / 32, square.y }, i % 32);

    g_array_append_val (fragments, fragment);
  }
  return fragments;
}

/* The rounded taps meet codes that count from the middle one. */
static void
describe_half_sums (ConvTiledPlane *plane, const ConvPlaneOperation *fusion,
    const ConvHalfAxis *rounded)
{
  const gint middle = conv_half_middle (fusion);
  const gdouble flat = conv_sum_flat_gain (&fusion->sum) / rounded->correction;

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    plane->start[i] = (gfloat) ((middle - fusion->bytes[i].zero) * flat -
        (CONV_HALF_BIAS + middle) * rounded->sum);
    plane->gain[i] *= (gfloat) rounded->correction;
  }
}

gboolean
conv_tiled_launch_half (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion)
{
  const ConvRect square = conv_tiled_find_square (fusion);

  if (-square.x > CONV_MMA_F16_MAX_RADIUS || fusion->has_cross ||
      !conv_plane_keeps_in_place (fusion))
    return FALSE;

  g_autoptr (ConvTaps) taps = conv_sum_to_taps (&fusion->sum);
  ConvHalfAxis rounded;

  if (!conv_half_round_matrix (fusion, taps, &rounded))
    return FALSE;

  *launch = (ConvTiledLaunch) {
    .kind = CONV_DENSE_HALF,
    .threads = 32 * CONV_SQUARE_WARPS,
    .tile_bytes = CONV_SQUARE_TILE_BYTES,
    .tile_rows = CONV_MMA_F16_TILE_ROWS,
    .fragments = make_half_fragments (taps, &rounded, square),
    .params.plane = conv_tiled_describe_plane (fusion, square, 0, 0),
  };
  describe_half_sums (&launch->params.plane, fusion, &rounded);
  g_snprintf (launch->name, sizeof launch->name, "mma_f16_channels%d_radius%d",
      fusion->channels, -square.x);
  return TRUE;
}
