/* SPDX-License-Identifier: MIT */

#include "core/precision/half.h"

#include <string.h>

#include "core/precision/budget.h"

#define FRACTION_BITS 10
#define MIN_EXPONENT (-14)

/* The tensor cores cut each sum off after float32's last place. */
#define SUM_PRECISION 0x1p-23

/* Sums of taps that are meant to be 1 may come out this much larger. */
#define SUM_SLACK 1e-5

/* Norms of an axis's taps, and of what rounding changes in them. */
typedef struct {
  gdouble sum, squares;
  gdouble error_sum, error_squares;
  gdouble flat, rounded_flat; /* the signed sums, before and after */
} Norms;

/* A new sigma on every frame comes through here for each tap, and libm's ilogb
 * and ldexp would take most of that time. */
static gint
exponent_of (gdouble value)
{
  const GDoubleIEEE754 parts = { value };

  return (gint) parts.mpn.biased_exponent - G_IEEE754_DOUBLE_BIAS;
}

static gint
half_exponent (gdouble value)
{
  return MAX (exponent_of (value), MIN_EXPONENT);
}

static gdouble
power_of_two (gint exponent)
{
  const guint64 bits = (guint64) (exponent + G_IEEE754_DOUBLE_BIAS)
      << (DBL_MANT_DIG - 1);
  gdouble power = 0;

  memcpy (&power, &bits, sizeof power);
  return power;
}

gdouble
conv_half_round (gdouble value)
{
  /* Doubles of this size have the half's last place, so the addition rounds. */
  const gdouble large = 1.5 *
      power_of_two (half_exponent (value) - FRACTION_BITS + DBL_MANT_DIG - 1);

  return value + large - large;
}

guint16
conv_half_bits (gdouble rounded)
{
  const gint exponent = half_exponent (rounded);
  /* A normal number's leading one carries into the exponent field. */
  const gint significand =
      (gint) (fabs (rounded) * power_of_two (FRACTION_BITS - exponent));
  const gint bits = ((exponent - MIN_EXPONENT) << FRACTION_BITS) + significand;

  return (guint16) (rounded < 0 ? bits | 0x8000 : bits);
}

static Norms
round_axis (const ConvTaps *taps, ConvHalfAxis *axis)
{
  Norms norms = { .sum = conv_taps_absolute_sum (taps),
    .flat = conv_taps_sum (taps) };
  gdouble rounded[CONV_HALF_MAX_TAPS];
  const gint count = conv_taps_count (taps);

  axis->scale = norms.sum == 0
      ? 1
      : power_of_two (-1 - exponent_of (norms.sum / (1 + SUM_SLACK)));
  axis->sum = 0;
  for (gint i = 0; i < count; i++) {
    rounded[i] = conv_half_round (taps->weights[i] * axis->scale);
    axis->bits[i] = conv_half_bits (rounded[i]);
    axis->sum += rounded[i];
  }
  axis->correction = fabs (norms.flat) > norms.sum / 4 ? norms.flat / axis->sum
                                                       : 1 / axis->scale;
  for (gint i = 0; i < count; i++) {
    const gdouble tap = taps->weights[i];
    const gdouble error = rounded[i] * axis->correction - tap;

    norms.squares += tap * tap;
    norms.error_sum += fabs (error);
    norms.error_squares += error * error;
  }
  norms.rounded_flat = axis->sum * axis->correction;
  return norms;
}

gboolean
conv_half_round_taps (
    const ConvPlaneOperation *op, const ConvFilter *filter, ConvHalfTaps *taps)
{
  if (op->geometry.coding.max >= CONV_HALF_BIAS ||
      MAX (conv_taps_count (filter->across), conv_taps_count (filter->down)) >
          CONV_HALF_MAX_TAPS)
    return FALSE;

  const Norms x = round_axis (filter->across, &taps->across);
  Norms y = x;

  if (conv_filter_has_equal_axes (filter))
    taps->down = taps->across;
  else
    y = round_axis (filter->down, &taps->down);

  const gdouble amplitude = conv_half_middle (op);
  const gdouble step = amplitude / (2 << FRACTION_BITS) / taps->across.scale;
  const ConvErrors errors = {
    .worst = amplitude * (x.error_sum * y.sum + y.error_sum * x.sum) +
        step / 2 * y.sum,
    .typical = sqrt (amplitude * amplitude *
            (x.error_squares * y.squares + y.error_squares * x.squares) +
        step * step / 12 * y.squares),
    .drift =
        amplitude * fabs (x.rounded_flat * y.rounded_flat - x.flat * y.flat),
  };

  return conv_errors_fit (
      errors, fabsf (filter->gain) * conv_plane_peak_gain (op));
}

/* What rounding takes from the taps that are too small for a relative error, as
 * a share of all. */
static gdouble
subnormal_error (const ConvTaps *taps, const ConvHalfAxis *axis)
{
  gdouble error = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble tap = taps->weights[i] * axis->scale;

    if (exponent_of (tap) < MIN_EXPONENT)
      error += fabs (conv_half_round (tap) - tap);
  }
  return error / fabs (axis->sum);
}

/* A rounding changes a number by a share of 2^-11 at most. No terms cancel, so
 * that changes the quotient by as much of the amplitude, however small the
 * weights are. Two axes of taps, the weight, the product and its row pass are
 * five roundings. That of the weights' row pass counts most where the first
 * three count least, and with the floor under alpha adds under a half.
 * With a region, the last of four channels does not count from the middle. */
gboolean
conv_half_round_weighted_taps (
    const ConvPlaneOperation *op, gboolean has_region, ConvHalfTaps *taps)
{
  const ConvFilter *filter = &op->filter;
  const gdouble amplitude = conv_half_middle (op);
  const gdouble step = amplitude / (2 << FRACTION_BITS);
  const gdouble roundings = has_region && op->channels == 4 ? 6.9 : 5.5;

  round_axis (filter->across, &taps->across);
  round_axis (filter->down, &taps->down);

  const gdouble subnormal = subnormal_error (filter->across, &taps->across) +
      subnormal_error (filter->down, &taps->down);
  const ConvErrors errors = {
    .worst = roundings * step + 2 * amplitude * subnormal / CONV_LEAST_WEIGHT,
    .typical = step,
  };

  return conv_errors_fit (errors, conv_plane_peak_gain (op));
}

gboolean
conv_half_round_matrix (
    const ConvPlaneOperation *op, const ConvTaps *matrix, ConvHalfAxis *rounded)
{
  if (conv_taps_count (matrix) > CONV_HALF_MAX_TAPS)
    return FALSE;

  g_autoptr (ConvTaps) in_float32 = conv_taps_copy (matrix);

  conv_taps_round_to_float (in_float32);

  const Norms norms = round_axis (in_float32, rounded);
  const gdouble amplitude = conv_half_middle (op);
  /* Each column of taps is one addition, to a sum that holds the bias. */
  const gdouble cut_off = matrix->columns * SUM_PRECISION * norms.sum *
      (CONV_HALF_BIAS + 2 * amplitude);
  const ConvErrors errors = {
    .worst = amplitude * norms.error_sum + 2 * cut_off,
    .typical = amplitude * sqrt (norms.error_squares) + cut_off,
    .drift = amplitude * fabs (norms.rounded_flat - norms.flat) + cut_off / 2,
  };

  return conv_errors_fit (errors, conv_plane_peak_gain (op));
}
