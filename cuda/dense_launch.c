/* SPDX-License-Identifier: MIT */

#include "cuda/dense_launch.h"

#include <float.h>

#include "core/fixed.h"
#include "core/half.h"

/* What every card grants a block without being asked, less the large kernel's
 * memory besides its tile. */
#define MAX_TILE_BYTES (42 << 10)

/* A matrix's work grows with its area, and that of two passes with its side.
 * The crossing is an estimate. */
#define MAX_EXPANDED_SIDE 65

/* `flat` is the sum of the taps, and `exponent` scales the kernel's sums. */
static ConvDensePlane
describe_plane (
    const ConvFusion *fusion, ConvRect reach, gdouble flat, gint exponent)
{
  ConvDensePlane plane = {
    .width = fusion->in.width,
    .height = fusion->in.height,
    .reach = reach,
    .border = fusion->border,
    .zero_word = conv_fusion_zero_word (fusion),
    .kept_mask =
        fusion->kept == CONV_NO_CHANNEL ? 0 : 0xffU << 8 * fusion->kept,
    .kept_x = fusion->kept_shift.x,
    .kept_y = fusion->kept_shift.y,
  };

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvChannel *channel = &fusion->bytes[i];

    plane.start[i] = (gfloat) ldexp (-channel->zero * flat, exponent);
    plane.gain[i] = ldexpf (channel->gain, -exponent);
    plane.offset[i] = channel->offset;
    plane.sign_mask[i] =
        channel->response == CONV_RESPONSE_LINEAR ? G_MAXUINT32 : G_MAXINT32;
  }
  return plane;
}

/* Scales taps whose magnitudes have that sum nearly as far as a float goes. */
static gint
find_tap_exponent (gdouble magnitudes)
{
  gint exponent = 0;

  frexp (magnitudes, &exponent);
  return FLT_MAX_EXP - 8 - exponent;
}

static void
place_small_taps (gfloat (*square)[CONV_SMALL_MAX_SIDE], gint radius,
    const ConvSum *sum, gint exponent)
{
  g_autoptr (ConvTaps) taps = conv_sum_to_taps (sum);

  for (gint y = taps->top; y < taps->top + taps->rows; y++) {
    for (gint x = taps->left; x < taps->left + taps->columns; x++) {
      square[radius + y][radius + x] =
          (gfloat) ldexp (*conv_taps_at (taps, x, y), exponent);
    }
  }
}

/* The least square around the output that holds the taps, of at least 3x3. */
static ConvRect
find_square (const ConvFusion *fusion)
{
  const ConvStencil extent = conv_fusion_extent (fusion);
  const gint radius = MAX (conv_stencil_reach (&extent), 1);

  return (ConvRect) { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
}

/* Chroma's taps count whole pairs, so the reach is an even number of pixels. */
static void
add_pairs (ConvDenseLaunch *launch, const ConvFusion *fusion, gint radius,
    gint exponent)
{
  ConvDensePlane *plane = &launch->params.plane;
  const gboolean starts_with_luma = fusion->geometry.offset == 0;

  plane->pairs =
      starts_with_luma ? CONV_PAIRS_LUMA_FIRST : CONV_PAIRS_CHROMA_FIRST;
  plane->reach.x = -2 * conv_chroma_radius (radius);
  plane->reach.width = 1 - 2 * plane->reach.x;
  place_small_taps (
      launch->params.small.chroma_taps, radius, &fusion->chroma, exponent);
  g_snprintf (launch->name, sizeof launch->name, "small_%s_radius%d",
      starts_with_luma ? "yuyv" : "uyvy", radius);
}

gboolean
conv_dense_launch_small (
    ConvDenseLaunch *launch, const ConvFusion *fusion, gint max_radius)
{
  const ConvRect square = find_square (fusion);
  const gint radius = -square.x;
  const gint exponent = find_tap_exponent (conv_sum_whole_gain (&fusion->sum));

  if (radius > max_radius || !conv_fusion_keeps_in_place (fusion) ||
      (fusion->has_cross && (radius > 1 || fusion->channels == 2)) ||
      (fusion->is_paired && (fusion->in.width | fusion->out.width) % 2 != 0))
    return FALSE;

  *launch = (ConvDenseLaunch) {
    .kind = CONV_DENSE_SMALL,
    .threads = 32 * CONV_SQUARE_WARPS,
    .tile_bytes = CONV_SQUARE_TILE_BYTES,
    .tile_rows = CONV_SQUARE_WARPS * conv_small_warp_rows (radius),
    .params.small.plane = describe_plane (fusion, square,
        conv_sum_flat_gain (&fusion->sum), exponent + CONV_SUBNORMAL_EXPONENT),
  };
  place_small_taps (launch->params.small.taps, radius, &fusion->sum, exponent);
  place_small_taps (
      launch->params.small.cross_taps, radius, &fusion->cross, exponent);
  if (fusion->is_paired)
    add_pairs (launch, fusion, radius, exponent);
  else if (fusion->has_cross)
    g_snprintf (launch->name, sizeof launch->name, "small_channels%d_magnitude",
        fusion->channels);
  else
    g_snprintf (launch->name, sizeof launch->name, "small_channels%d_radius%d",
        fusion->channels, radius);
  return TRUE;
}

/* The least that dense_separable.cu has instances for, or 0. */
static gint
find_separable_radius (const ConvFusion *fusion)
{
  static const gint radii[] = { 3, 6, 9, 12, 16, CONV_SEPARABLE_MAX_RADIUS };
  const gint reach = -find_square (fusion).x;

  for (gsize i = 0; i < G_N_ELEMENTS (radii); i++) {
    if (reach <= radii[i])
      return radii[i];
  }
  return 0;
}

static void
place_axis (gfloat *centre, const ConvStencil *axis, gdouble gain)
{
  for (gint i = 0; i < conv_stencil_count (axis); i++)
    centre[axis->left + axis->top + i] = (gfloat) (gain * axis->weights[i]);
}

gboolean
conv_dense_launch_separable (ConvDenseLaunch *launch, const ConvFusion *fusion)
{
  const ConvSum *sum = &fusion->sum;
  const gint radius = find_separable_radius (fusion);
  const ConvRect square = { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
  ConvSeparableParams *params = &launch->params.separable;
  const gint exponent = find_tap_exponent (conv_sum_whole_gain (sum));
  const gint down_exponent =
      find_tap_exponent (conv_stencil_absolute_sum (&sum->down));

  if (radius == 0 || !conv_sum_is_separable (sum) || fusion->has_cross ||
      !conv_fusion_keeps_in_place (fusion))
    return FALSE;

  *launch = (ConvDenseLaunch) {
    .kind = CONV_DENSE_SEPARABLE,
    .threads = CONV_SEPARABLE_THREADS,
    .tile_bytes = conv_separable_strip (fusion->channels, radius),
    .tile_rows = CONV_SEPARABLE_TILE_ROWS,
    .params.separable = { describe_plane (fusion, square,
                              conv_sum_flat_gain (sum),
                              exponent + CONV_SUBNORMAL_EXPONENT),
        .source_gain = ldexpf (sum->source_gain, exponent) },
  };
  place_axis (params->down + radius, &sum->down, ldexp (1, down_exponent));
  place_axis (params->across + radius, &sum->across,
      ldexp (sum->gain, exponent - down_exponent));
  g_snprintf (launch->name, sizeof launch->name,
      "separable_channels%d_radius%d", fusion->channels, radius);
  return TRUE;
}

static ConvHalfFragment
make_half_fragment (const ConvTaps *taps, const ConvHalfAxis *rounded,
    ConvPoint first, gint lane)
{
  const gint column = first.x - taps->left;
  const gint output = lane / 8 + lane / 4 % 2 * 4;
  ConvHalfFragment fragment = { 0 };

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
  GArray *fragments = g_array_new (FALSE, FALSE, sizeof (ConvHalfFragment));

  for (gint i = 0; i < 32 * square.width; i++) {
    const ConvHalfFragment fragment = make_half_fragment (
        taps, rounded, (ConvPoint) { square.x + i / 32, square.y }, i % 32);

    g_array_append_val (fragments, fragment);
  }
  return fragments;
}

/* The rounded taps meet codes that count from the middle one. */
static void
describe_half_sums (ConvDensePlane *plane, const ConvFusion *fusion,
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
conv_dense_launch_half (ConvDenseLaunch *launch, const ConvFusion *fusion)
{
  const ConvRect square = find_square (fusion);

  if (-square.x > CONV_HALF_MAX_RADIUS || fusion->has_cross ||
      !conv_fusion_keeps_in_place (fusion))
    return FALSE;

  g_autoptr (ConvTaps) taps = conv_sum_to_taps (&fusion->sum);
  ConvHalfAxis rounded;

  if (!conv_half_round_matrix (fusion, taps, &rounded))
    return FALSE;

  *launch = (ConvDenseLaunch) {
    .kind = CONV_DENSE_HALF,
    .threads = 32 * CONV_SQUARE_WARPS,
    .tile_bytes = CONV_SQUARE_TILE_BYTES,
    .tile_rows = CONV_HALF_TILE_ROWS,
    .fragments = make_half_fragments (taps, &rounded, square),
    .params.plane = describe_plane (fusion, square, 0, 0),
  };
  describe_half_sums (&launch->params.plane, fusion, &rounded);
  g_snprintf (launch->name, sizeof launch->name, "half_channels%d_radius%d",
      fusion->channels, -square.x);
  return TRUE;
}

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
    .params.large.plane = describe_plane (fusion, reach, fixed->sum, 0),
  };
  lay_out_large (launch, taps, fusion->channels);
  launch->fragments = make_fragments (taps, fixed, launch->params.large.bands);
  for (gint i = 0; i < CONV_FIXED_MAX_DIGITS; i++)
    launch->params.large.digit_weights[i] = (gfloat) ldexp (fixed->unit, 8 * i);
  g_snprintf (launch->name, sizeof launch->name, "large_channels%d_digits%d",
      fusion->channels, fixed->digits);
  return TRUE;
}
