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
static ConvFragment
make_fragment (
    const gint32 *row, gint columns, gint first, gint digit, gint lane)
{
  ConvFragment fragment = { 0 };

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
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (ConvFragment));

  for (gint band = 0; band < bands; band++) {
    const gint first =
        conv_large_origin (taps->left) + band * CONV_LARGE_BAND - taps->left;

    for (gint64 row = 0; row < taps->rows; row++) {
      for (gint i = 0; i < fixed->digits * 32; i++) {
        const ConvFragment fragment =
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
  const gint piece = channels == 4 ? 32 : 16;
  const gint skew = channels == 4 ? 0 : 12; /* of the first band in its piece */
  const gint bytes = skew + CONV_LARGE_WARPS * conv_warp_bytes (channels) +
      (bands * CONV_LARGE_BAND - 16) * channels;

  return (conv_divide_up (bytes, piece) | 1) * piece;
}

static void
lay_out_large (ConvDenseLaunch *launch, const ConvTaps *taps, gint channels)
{
  ConvLargeParams *params = &launch->params.large;
  const gint inputs =
      taps->left - conv_large_origin (taps->left) + taps->columns + 15;

  params->bands = conv_divide_up (inputs, CONV_LARGE_BAND);
  params->pitch = large_pitch (channels, params->bands);
  params->chunk_rows = MIN (
      taps->rows, MAX_TILE_BYTES / params->pitch - (CONV_LARGE_TILE_ROWS - 1));
  launch->threads = 32 * CONV_LARGE_WARPS;
  launch->tile_bytes = CONV_LARGE_WARPS * conv_warp_bytes (channels);
  launch->tile_rows = CONV_LARGE_TILE_ROWS;
  launch->shared_bytes =
      (CONV_LARGE_TILE_ROWS + params->chunk_rows - 1) * params->pitch;
}

gboolean
conv_dense_launch_large (ConvDenseLaunch *launch, const ConvFusion *fusion)
{
  const ConvStencil extent = conv_sum_extent (&fusion->sum);
  const gint most = conv_sum_is_separable (&fusion->sum) ? MAX_EXPANDED_SIDE
                                                         : CONV_LARGE_MAX_SIDE;

  if (fusion->has_cross || MAX (extent.columns, extent.rows) > most)
    return FALSE;

  g_autoptr (ConvTaps) taps = conv_sum_to_taps (&fusion->sum);
  g_autoptr (ConvFixed) fixed =
      conv_fixed_new (taps, conv_fusion_peak_gain (fusion));
  const ConvRect reach = { taps->left, taps->top, taps->columns, taps->rows };

  if (!fixed)
    return FALSE;

  *launch = (ConvDenseLaunch) {
    .kind = CONV_DENSE_LARGE,
    .params.large.plane =
        conv_dense_describe_plane (fusion, reach, fixed->sum, 0),
  };
  lay_out_large (launch, taps, fusion->channels);
  launch->fragments = make_fragments (taps, fixed, launch->params.large.bands);
  for (gint i = 0; i < CONV_FIXED_MAX_DIGITS; i++)
    launch->params.large.digit_weights[i] = (gfloat) ldexp (fixed->unit, 8 * i);
  g_snprintf (launch->name, sizeof launch->name, "large_channels%d_digits%d",
      fusion->channels, fixed->digits);
  return TRUE;
}
