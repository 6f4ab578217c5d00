/* SPDX-License-Identifier: MIT */

#include "cpu/paths/int16_taps.h"

#include "core/precision/budget.h"

/* Each leaves room for rounding: a carried error, and half of a row's step. */
#define MAX_TAP (G_MAXINT16 - 1)
#define MAX_SUM (G_MAXINT32 - G_MAXUINT16)

/* Taps are whole multiples of a measure if their peak is at most this many, and
 * they are off by no more than float32 makes them, as a share of the peak. */
#define MAX_WHOLE_PEAK 128
#define WHOLE_TOLERANCE 0x1p-22

/* The same for taps that are nearly small whole multiples. */
#define MAX_SMALL_PEAK 8
#define NEAR_TOLERANCE 0.005

/* Of taps, or of what rounding changes in them. */
typedef struct {
  gdouble flat, sum, squares; /* signed, absolute and squared */
} Norms;

typedef struct {
  gint columns, rows;
  gdouble unit;
  Norms exact, rounded, error;
  gint16 multiples[];
} Rounded;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rounded, g_free)

static void
add_to_norms (Norms *norms, gdouble value)
{
  norms->flat += value;
  norms->sum += fabs (value);
  norms->squares += value * value;
}

static gdouble
find_peak (const ConvTaps *taps)
{
  return fabs (taps->weights[conv_taps_find_peak (taps)]);
}

static gboolean
are_multiples (const ConvTaps *taps, gdouble measure, gdouble tolerance)
{
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble tap = taps->weights[i];

    if (fabs (tap - rint (tap / measure) * measure) > tolerance)
      return FALSE;
  }
  return TRUE;
}

/* The largest of which all taps are multiples, or 0. */
static gdouble
find_measure (const ConvTaps *taps, gint max_peak, gdouble tolerance)
{
  const gdouble peak = find_peak (taps);

  for (gint multiple = 1; peak > 0 && multiple <= max_peak; multiple++) {
    if (are_multiples (taps, peak / multiple, peak * tolerance))
      return peak / multiple;
  }
  return 0;
}

/* Taps such as 0.4999 and 0.5001 put many results just beside a tie. The error
 * bound takes them to be spread evenly, so it does not see how many would miss
 * the nearest code. */
static gboolean
are_nearly_whole (const ConvTaps *taps)
{
  return find_measure (taps, MAX_SMALL_PEAK, NEAR_TOLERANCE) > 0 &&
      find_measure (taps, MAX_WHOLE_PEAK, WHOLE_TOLERANCE) == 0;
}

/* What must stay exact. Taps such as sixths give many ties, which the least
 * error would all tip one way. Others keep their sum, so that nothing drifts.
 */
static gdouble
choose_measure (const ConvTaps *taps, gdouble peak)
{
  const gdouble whole = find_measure (taps, MAX_WHOLE_PEAK, WHOLE_TOLERANCE);
  const gdouble flat = fabs (conv_taps_sum (taps));

  if (whole > 0)
    return whole;
  return flat > peak / 2 ? flat : peak;
}

/* The finest with which no tap overflows, and no sum of samples up to `range`.
 */
static gdouble
choose_unit (const ConvTaps *taps, gdouble range)
{
  const gdouble peak = find_peak (taps);

  if (peak == 0)
    return 1;

  const gdouble most = MAX_SUM / range - conv_taps_count (taps);
  const gdouble least =
      MAX (peak / MAX_TAP, conv_taps_absolute_sum (taps) / most);
  const gdouble measure = choose_measure (taps, peak);

  return ldexp (measure, (gint) ceil (log2 (least / measure)));
}

/* Each tap's error is carried into the next, which keeps their sum. */
static Rounded *
round_taps (const ConvTaps *taps, gdouble range)
{
  Rounded *self =
      g_malloc (sizeof (Rounded) + conv_taps_count (taps) * sizeof (gint16));

  *self = (Rounded) { taps->columns, taps->rows, choose_unit (taps, range) };
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble tap = taps->weights[i];
    const gdouble multiple = rint ((tap + self->error.flat) / self->unit);

    self->multiples[i] = (gint16) multiple;
    add_to_norms (&self->exact, tap);
    add_to_norms (&self->rounded, multiple * self->unit);
    add_to_norms (&self->error, tap - multiple * self->unit);
  }
  return self;
}

/* The most that a row's sum can be, once it has lost `shift` bits. */
static gdouble
row_range (const Rounded *across, gint max, gint shift)
{
  return ceil (ldexp (max * across->rounded.sum / across->unit, -shift));
}

static gint
choose_shift (const Rounded *across, gint max)
{
  gint shift = 1;

  while (row_range (across, max, shift) > G_MAXINT16)
    shift++;
  return shift;
}

/* `step` is what the sums of `x` are rounded to, in codes. */
static ConvErrors
bound_errors (const Rounded *x, gdouble step, const Rounded *y, gint max)
{
  const gdouble amplitude = max / 2.0;
  const gdouble flat =
      fabs (x->rounded.flat * y->rounded.flat - x->exact.flat * y->exact.flat);
  const gdouble sum =
      x->error.sum * y->rounded.sum + x->exact.sum * y->error.sum;
  const gdouble root = sqrt (x->error.squares * y->rounded.squares) +
      sqrt (x->exact.squares * y->error.squares);

  return (ConvErrors) {
    .worst = amplitude * (sum + flat) + step / 2 * y->rounded.sum,
    .typical = hypot (amplitude * root, step * sqrt (y->rounded.squares / 12)),
    .drift = 2 * amplitude * flat + step / 2 * fabs (y->rounded.flat),
  };
}

static gint16
tap_at (const Rounded *taps, gint x, gint y)
{
  if (x >= taps->columns || y < 0 || y >= taps->rows)
    return 0;
  return taps->multiples[y * taps->columns + x];
}

static ConvRowPass
pack_across (const Rounded *taps, gint channels, gint shift)
{
  const gint count = conv_divide_up (taps->columns, 2);
  ConvInt16x2 *packed = g_new (ConvInt16x2, count);

  for (gint i = 0; i < count; i++)
    packed[i] =
        (ConvInt16x2) { tap_at (taps, 2 * i, 0), tap_at (taps, 2 * i + 1, 0) };
  return (ConvRowPass) { packed, count, 2 * channels, shift };
}

/* The lower row of output meets each tap one row further down. */
static ConvRingPass
pack_down (const Rounded *taps, gint ring_lines, gint channels, gdouble unit)
{
  const gint most = ring_lines * taps->columns;
  ConvRingPass pass = { g_new (ConvInt16Term, most), 0, (gfloat) unit };

  for (gint i = 0; i < most; i++) {
    const gint x = i % taps->columns;
    const gint row = i / taps->columns;
    const gint16 above = tap_at (taps, x, 2 * row - 1);
    const gint16 tap = tap_at (taps, x, 2 * row);
    const gint16 below = tap_at (taps, x, 2 * row + 1);

    if (above || tap || below) {
      pass.terms[pass.count++] =
          (ConvInt16Term) { row, x * channels, { tap, below }, { above, tap } };
    }
  }
  return pass;
}

gboolean
conv_int16_taps_init (ConvInt16Taps *taps, const ConvPlaneOperation *op)
{
  const ConvFilter *filter = &op->filter;
  const gboolean has_row_pass = conv_filter_is_separable (filter);
  const gint max = op->geometry.coding.max;
  g_autoptr (Rounded) across = round_taps (filter->across, max);
  const gint shift = choose_shift (across, max);
  /* Without a row pass, the ring holds the codes themselves. */
  const gdouble step = has_row_pass ? ldexp (across->unit, shift) : 1;
  g_autoptr (Rounded) down = round_taps (filter->down,
      has_row_pass ? MAX (row_range (across, max, shift), 1) : max);

  if (max > G_MAXINT16 || are_nearly_whole (filter->across) ||
      are_nearly_whole (filter->down) ||
      !conv_errors_fit (
          bound_errors (across, has_row_pass ? step : 0, down, max),
          fabsf (filter->gain) * conv_plane_peak_gain (op)))
    return FALSE;

  *taps = (ConvInt16Taps) { .ring_lines = down->rows / 2 + 1 };
  if (has_row_pass)
    taps->across = pack_across (across, op->channels, shift);
  taps->down = pack_down (
      down, taps->ring_lines, op->channels, filter->gain * step * down->unit);
  return TRUE;
}

void
conv_int16_taps_clear (ConvInt16Taps *taps)
{
  g_free (taps->across.taps);
  g_free (taps->down.terms);
}
