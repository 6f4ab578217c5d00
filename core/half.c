/* SPDX-License-Identifier: MIT */

#include "core/half.h"

#include <string.h>

#include "core/budget.h"

#define FRACTION_BITS 10
#define MIN_EXPONENT (-14)

/* A code less 128 is at most this, and is rounded in steps of at most that. */
#define AMPLITUDE 128.0
#define ROUNDING_STEP 0.0625

/* Sums of taps that are meant to be 1 may come out this much larger. */
#define SUM_SLACK 1e-5

/* Norms of an axis's taps, and of what rounding changes in them. */
typedef struct {
  gdouble sum, squares;
  gdouble error_sum, error_squares;
  gdouble scale;
  gdouble flat, rounded_flat; /* the signed sums, before and after */
} Norms;

/* A new sigma on every frame comes through here for each tap, and libm's ilogb
 * and ldexp would take most of that time. */
static gint
half_exponent (gdouble value)
{
  const GDoubleIEEE754 parts = { value };

  return MAX (
      (gint) parts.mpn.biased_exponent - G_IEEE754_DOUBLE_BIAS, MIN_EXPONENT);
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
conv_half_bits (gdouble value)
{
  const gdouble magnitude = conv_half_round (fabs (value));
  const gint exponent = half_exponent (magnitude);
  /* A normal number's leading one carries into the exponent field. */
  const gint significand =
      (gint) (magnitude * power_of_two (FRACTION_BITS - exponent));
  const gint bits = ((exponent - MIN_EXPONENT) << FRACTION_BITS) + significand;

  return (guint16) (value < 0 ? bits | 0x8000 : bits);
}

ConvHalfAxis
conv_half_axis (const ConvStencil *taps)
{
  const gdouble exact = conv_stencil_sum (taps);
  const gdouble magnitudes = conv_stencil_absolute_sum (taps);
  ConvHalfAxis axis = { 1, 0, 1 };

  if (magnitudes == 0)
    return axis;
  axis.scale = ldexp (0.5, -ilogb (magnitudes / (1 + SUM_SLACK)));
  for (gint i = 0; i < conv_stencil_count (taps); i++)
    axis.sum += conv_half_round (taps->weights[i] * axis.scale);
  axis.correction =
      fabs (exact) > magnitudes / 4 ? exact / axis.sum : 1 / axis.scale;
  return axis;
}

static Norms
measure (const ConvStencil *taps)
{
  const ConvHalfAxis axis = conv_half_axis (taps);
  Norms norms = { .scale = axis.scale,
    .flat = conv_stencil_sum (taps),
    .rounded_flat = axis.sum * axis.correction };

  for (gint i = 0; i < conv_stencil_count (taps); i++) {
    const gdouble tap = taps->weights[i];
    const gdouble error =
        conv_half_round (tap * axis.scale) * axis.correction - tap;

    norms.sum += fabs (tap);
    norms.squares += tap * tap;
    norms.error_sum += fabs (error);
    norms.error_squares += error * error;
  }
  return norms;
}

gboolean
conv_half_suffices (const ConvFusion *fusion)
{
  const Norms x = measure (&fusion->sum.across);
  const Norms y =
      conv_sum_has_equal_axes (&fusion->sum) ? x : measure (&fusion->sum.down);
  const gdouble step = ROUNDING_STEP / x.scale;
  const ConvErrors errors = {
    .worst = AMPLITUDE * (x.error_sum * y.sum + y.error_sum * x.sum) +
        step / 2 * y.sum,
    .typical = sqrt (AMPLITUDE * AMPLITUDE *
            (x.error_squares * y.squares + y.error_squares * x.squares) +
        step * step / 12 * y.squares),
    .drift =
        AMPLITUDE * fabs (x.rounded_flat * y.rounded_flat - x.flat * y.flat),
  };

  return conv_errors_fit (
      errors, fabsf (fusion->sum.gain) * conv_fusion_peak_gain (fusion));
}
