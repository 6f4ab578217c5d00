/* SPDX-License-Identifier: MIT */

#include "core/precision/fixed.h"

#include <math.h>

#include "core/precision/budget.h"

/* A code lies within this of the middle of its range. */
#define AMPLITUDE 127.5

/* A digit is cheap, so it is saved only where that uses a third of the budget
 * or less. Then some 98% of the samples are the nearest code. */
#define THRIFT 3

/* Of a unit. It forgives the taps' rounding to float32. */
#define WHOLE_TOLERANCE 1e-4

static gboolean
are_multiples (const ConvTaps *taps, gdouble unit)
{
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble multiple = taps->weights[i] / unit;

    if (fabs (multiple - round (multiple)) > WHOLE_TOLERANCE)
      return FALSE;
  }
  return TRUE;
}

/* Small whole numbers, and such numbers over one divisor, get their own unit,
 * and are exact. */
static gdouble
choose_unit (const ConvTaps *taps, gint digits)
{
  const gdouble peak = fabs (taps->weights[conv_taps_find_peak (taps)]);
  /* 127 in each digit, less room for a carried error. */
  const gint most = (0x7f7f7f >> 8 * (CONV_FIXED_MAX_DIGITS - digits)) - 1;

  if (peak == 0)
    return 1;
  for (gint multiple = 1; digits == 1 && multiple < most; multiple++) {
    if (are_multiples (taps, peak / multiple))
      return peak / multiple;
  }
  return peak / most;
}

/* Each tap's error is carried into the next, which keeps their sum. */
static ConvErrors
round_taps (ConvFixed *fixed, const ConvTaps *taps, gint digits)
{
  gdouble carried = 0;
  gdouble error_sum = 0;
  gdouble error_squares = 0;

  fixed->digits = digits;
  fixed->unit = choose_unit (taps, digits);
  fixed->sum = 0;
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble multiple = round ((taps->weights[i] + carried) / fixed->unit);
    const gdouble error = taps->weights[i] - multiple * fixed->unit;

    fixed->multiples[i] = (gint32) multiple;
    fixed->sum += multiple * fixed->unit;
    carried += error;
    error_sum += fabs (error);
    error_squares += error * error;
  }
  return (ConvErrors) {
    .worst = AMPLITUDE * (error_sum + fabs (carried)),
    .typical = AMPLITUDE * sqrt (error_squares),
    .drift = 2 * AMPLITUDE * fabs (carried),
  };
}

ConvFixed *
conv_fixed_new (const ConvTaps *taps, gdouble gain)
{
  g_autoptr (ConvFixed) fixed =
      g_malloc (sizeof (ConvFixed) + conv_taps_count (taps) * sizeof (gint32));

  for (gint digits = 1; digits <= CONV_FIXED_MAX_DIGITS; digits++) {
    if (conv_errors_fit (round_taps (fixed, taps, digits),
            digits < CONV_FIXED_MAX_DIGITS ? THRIFT * gain : gain))
      return g_steal_pointer (&fixed);
  }
  return NULL;
}

gint8
conv_fixed_digit (gint32 multiple, gint digit)
{
  /* With 128 added to each, the digits are the bytes. */
  const guint32 biased = (guint32) multiple + 0x808080U;

  return (gint8) ((gint) (biased >> 8 * digit & 0xff) - 128);
}
