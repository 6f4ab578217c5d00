/* SPDX-License-Identifier: MIT */

/* Launches of kernels/dense_large.cu. */

#include "core/precision/fixed.h"
#include "cuda/common/tiled_launch.h"

/* What every card grants a block without being asked, less the large kernel's
 * memory besides its tile. */
#define MAX_TILE_BYTES (42 << 10)

/* A matrix's work grows with its area, and that of two passes with its side.
 * The crossing is an estimate. */
#define MAX_EXPANDED_SIDE 65

/* `first` is the tap from the block's first output to its first input. */
static ConvMmaI8Fragment
make_fragment (
    const gint32 *row, gint columns, gint first, gint digit, gint lane)
{
  ConvMmaI8Fragment fragment = { 0 };

  for (gint i = 0; i < 16; i++) {
    const gint half = i / 8;
    const gint output = i / 4 % 2;
    const gint tap =
        first + 16 * half + lane % 4 * 4 + i % 4 - (lane / 4 * 2 + output);

    if (tap >= 0 && tap < columns)
      fragment.digits[half][output][i % 4] = conv_fixed_digit (row[tap], digit);
  }
  return fragment;
}

static GArray *
make_fragments (const ConvTaps *taps, const ConvFixed *fixed, gint bands)
{
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (ConvMmaI8Fragment));

  for (gint band = 0; band < bands; band++) {
    const gint first =
        conv_mma_i8_origin (taps->left) + band * CONV_MMA_I8_BAND - taps->left;

    for (gint64 row = 0; row < taps->rows; row++) {
      for (gint i = 0; i < fixed->digits * 32; i++) {
        const ConvMmaI8Fragment fragment =
            make_fragment (&fixed->multiples[row * taps->columns],
                taps->columns, first, i / 32, i % 32);

        g_array_append_val (fragments, fragment);
      }
    }
  }
  return fragments;
}

/* Quads read every other row. With this pitch they seldom meet in a bank. */
static gint
large_pitch (gint channels, gint bands)
{
  const gint vector = channels == 4 ? 32 : 16;
  const gint skew =
      channels == 4 ? 0 : 12; /* of the first band in its vector */
  const gint bytes = skew + CONV_MMA_I8_WARPS * conv_warp_bytes (channels) +
      (bands * CONV_MMA_I8_BAND - 16) * channels;

  return (conv_divide_up (bytes, vector) | 1) * vector;
}

static void
lay_out_large (ConvTiledLaunch *launch, const ConvTaps *taps, gint channels)
{
  ConvMmaI8Params *params = &launch->params.large;
  const gint inputs =
      taps->left - conv_mma_i8_origin (taps->left) + taps->columns + 15;

  params->bands = conv_divide_up (inputs, CONV_MMA_I8_BAND);
  params->pitch = large_pitch (channels, params->bands);
  params->chunk_rows = MIN (
      taps->rows, MAX_TILE_BYTES / params->pitch - (CONV_MMA_I8_TILE_ROWS - 1));
  launch->threads = 32 * CONV_MMA_I8_WARPS;
  launch->tile_bytes = CONV_MMA_I8_WARPS * conv_warp_bytes (channels);
  launch->tile_rows = CONV_MMA_I8_TILE_ROWS;
  launch->shared_bytes =
      (CONV_MMA_I8_TILE_ROWS + params->chunk_rows - 1) * params->pitch;
}

gboolean
conv_tiled_launch_large (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion)
{
  const ConvStencil extent = conv_sum_extent (&fusion->sum);
  const gint most = conv_sum_is_separable (&fusion->sum) ? MAX_EXPANDED_SIDE
                                                         : CONV_MMA_I8_MAX_SIDE;

  if (fusion->has_cross || MAX (extent.columns, extent.rows) > most)
    return FALSE;

  g_autoptr (ConvTaps) taps = conv_sum_to_taps (&fusion->sum);
  g_autoptr (ConvFixed) fixed =
      conv_fixed_new (taps, conv_plane_peak_gain (fusion));
  const ConvRect reach = { taps->left, taps->top, taps->columns, taps->rows };

  if (!fixed)
    return FALSE;

  *launch = (ConvTiledLaunch) {
    .kind = CONV_DENSE_LARGE,
    .params.large.plane =
        conv_tiled_describe_plane (fusion, reach, fixed->sum, 0),
  };
  lay_out_large (launch, taps, fusion->channels);
  launch->fragments = make_fragments (taps, fixed, launch->params.large.bands);
  for (gint i = 0; i < CONV_FIXED_MAX_DIGITS; i++)
    launch->params.large.digit_weights[i] = (gfloat) ldexp (fixed->unit, 8 * i);
  g_snprintf (launch->name, sizeof launch->name, "mma_i8_channels%d_digits%d",
      fusion->channels, fixed->digits);
  return TRUE;
}
