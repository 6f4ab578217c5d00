/* SPDX-License-Identifier: MIT */

/* Any matrix on the tensor cores, with taps in digits of 8 bits. */

#include "core/precision/fixed.h"
#include "cuda/common/tiled.h"
#include "cuda/paths/conv2d_mma_i8/params.h"

G_STATIC_ASSERT (CONV_MAX_MATRIX_SIDE <= CONV_MMA_I8_MAX_SIDE);

extern const ConvCudaImage conv_conv2d_mma_i8_images[];

/* What every card grants a block without being asked, less the kernel's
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
choose_pitch (gint channels, gint bands)
{
  const gint vector = channels == 4 ? 32 : 16;
  const gint skew =
      channels == 4 ? 0 : 12; /* of the first band in its vector */
  const gint bytes = skew + CONV_MMA_I8_WARPS * conv_warp_bytes (channels) +
      (bands * CONV_MMA_I8_BAND - 16) * channels;

  return (conv_divide_up (bytes, vector) | 1) * vector;
}

static ConvMmaI8Params *
make_params (
    const ConvPlaneOperation *op, const ConvTaps *taps, const ConvFixed *fixed)
{
  const gint inputs =
      taps->left - conv_mma_i8_origin (taps->left) + taps->columns + 15;
  ConvMmaI8Params *params = g_new0 (ConvMmaI8Params, 1);

  params->plane =
      conv_tiled_describe_plane (op, conv_taps_extent (taps), fixed->sum, 0);
  params->bands = conv_divide_up (inputs, CONV_MMA_I8_BAND);
  params->pitch = choose_pitch (op->channels, params->bands);
  params->chunk_rows = MIN (
      taps->rows, MAX_TILE_BYTES / params->pitch - (CONV_MMA_I8_TILE_ROWS - 1));
  for (gint i = 0; i < CONV_FIXED_MAX_DIGITS; i++)
    params->digit_weights[i] = (gfloat) ldexp (fixed->unit, 8 * i);
  return params;
}

static void
prepare_launch (ConvTiledLaunch *own, const ConvPlaneOperation *op,
    const ConvTaps *taps, const ConvFixed *fixed)
{
  ConvMmaI8Params *params = make_params (op, taps, fixed);

  *own = (ConvTiledLaunch) {
    .launch.threads = 32 * CONV_MMA_I8_WARPS,
    .launch.shared_bytes =
        (CONV_MMA_I8_TILE_ROWS + params->chunk_rows - 1) * params->pitch,
    .tile = { CONV_MMA_I8_WARPS * conv_warp_bytes (op->channels),
        CONV_MMA_I8_TILE_ROWS },
    .params = &params->plane,
    .fragments = make_fragments (taps, fixed, params->bands),
  };
  g_snprintf (own->launch.kernel, sizeof own->launch.kernel,
      "mma_i8_channels%d_digits%d", op->channels, fixed->digits);
}

static gboolean
accept (
    ConvCudaState *state, const ConvOperation *operation, const gchar **reason)
{
  const ConvPlaneOperation *op = &operation->plane;
  const ConvRect extent = conv_filter_extent (&op->filter);
  const gint side = MAX (extent.width, extent.height);

  if (conv_filter_is_separable (&op->filter) && side > MAX_EXPANDED_SIDE)
    return conv_decline (reason,
        "it takes a separable filter of up to " G_STRINGIFY (
            MAX_EXPANDED_SIDE) " taps a side");

  g_autoptr (ConvTaps) taps = conv_filter_to_taps (&op->filter);
  g_autoptr (ConvFixed) fixed =
      conv_fixed_new (taps, conv_plane_peak_gain (op));

  if (!fixed)
    return conv_decline (reason, "24-bit taps would not be accurate enough");
  prepare_launch (conv_tiled_next_launch (state), op, taps, fixed);
  return TRUE;
}

const ConvCudaPath conv_cuda_path_conv2d_mma_i8 = {
  .parent = {
    .name = "conv2d_mma_i8",
    .handles = CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE | CONV_FEATURE_MOVED_COPY,
  },
  .images = conv_conv2d_mma_i8_images,
  .accept = accept,
  CONV_TILED_PATH,
};
