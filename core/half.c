/* SPDX-License-Identifier: MIT */

#include "core/half.h"

#define FRACTION_BITS 10
#define MIN_EXPONENT (-14)

/* A code less 128 is at most this, and is rounded in steps of at most that. */
#define AMPLITUDE 128.0
#define ROUNDING_STEP 0.0625

/* Rounding to a code adds up to 0.5, and the total must stay under 1. */
#define WORST_ERROR 0.45
/* The share of samples that miss the nearest code is about the mean error in
 * codes, which is at most its root mean square, and must stay under 0.1. */
#define TYPICAL_ERROR 0.09

/* Norms of an axis's taps, and of what rounding changes in them. */
typedef struct {
  gdouble sum, squares;
  gdouble error_sum, error_squares;
} Norms;

static gint
half_exponent (gdouble value)
{
  return value == 0 ? MIN_EXPONENT : MAX (ilogb (value), MIN_EXPONENT);
}

gdouble
conv_half_round (gdouble value)
{
  const gint last_place = half_exponent (value) - FRACTION_BITS;

  return ldexp (nearbyint (ldexp (value, -last_place)), last_place);
}

guint16
conv_half_bits (gdouble value)
{
  const gdouble magnitude = conv_half_round (fabs (value));
  const gint exponent = half_exponent (magnitude);
  /* A normal number's leading one carries into the exponent field. */
  const gint significand = (gint) ldexp (magnitude, FRACTION_BITS - exponent);
  const gint bits = ((exponent - MIN_EXPONENT) << FRACTION_BITS) + significand;

  return (guint16) (value < 0 ? bits | 0x8000 : bits);
}

gdouble
conv_half_sum (const ConvAxis *axis)
{
  gdouble sum = 0;

  for (gint i = 0; i < axis->length; i++)
    sum += conv_half_round (axis->weights[i]);
  return sum;
}

static Norms
measure (const ConvAxis *axis)
{
  const gdouble correction = conv_axis_sum (axis) / conv_half_sum (axis);
  Norms norms = { 0 };

  for (gint i = 0; i < axis->length; i++) {
    const gdouble tap = axis->weights[i];
    const gdouble error = conv_half_round (tap) * correction - tap;

    norms.sum += fabs (tap);
    norms.squares += tap * tap;
    norms.error_sum += fabs (error);
    norms.error_squares += error * error;
  }
  return norms;
}

/* Negative taps could take the row pass past AMPLITUDE. */
static gboolean
is_average (const Norms *norms, const ConvAxis *axis)
{
  return fabs (norms->sum - 1) < 1e-5 && fabs (conv_axis_sum (axis) - 1) < 1e-5;
}

gboolean
conv_half_suffices (const ConvSeparable *separable)
{
  const Norms x = measure (&separable->across);
  const Norms y = measure (&separable->down);
  const gdouble gain = fabsf (separable->gain);
  const gdouble worst =
      AMPLITUDE * (x.error_sum + y.error_sum) + ROUNDING_STEP / 2;
  const gdouble variance = AMPLITUDE * AMPLITUDE *
          (x.error_squares * y.squares + y.error_squares * x.squares) +
      ROUNDING_STEP * ROUNDING_STEP / 12 * y.squares;

  return is_average (&x, &separable->across) &&
      is_average (&y, &separable->down) && gain * worst < WORST_ERROR &&
      gain * sqrt (variance) < TYPICAL_ERROR;
}
