/* SPDX-License-Identifier: MIT */

#include "core/precision/downsampled.h"

#include <string.h>

#include "core/precision/budget.h"
#include "core/precision/refine.h"
#include "core/precision/spline.h"

/* What each axis may spend of the budget for the worst picture, in codes. */
#define AXIS_ERROR 0.2
#define TRIM_ERROR 0.02 /* of that, for leaving out the outer taps */

/* What float32 loses in all the sums, as a share of the amplitude. */
#define ROUNDING 0x1p-21

/* What the leak may change of a transparent pixel's color, in codes. */
#define LEAK_ERROR 0.4
#define LEAST_FLOOR 0x1p-20

/* The taps' standard deviation, in cells. Below the first, not even a Gaussian
 * fits. Below the second it needs all terms of the sharpening. Above it, more
 * than a few only ring at the taps' ends. */
#define LEAST_SPREAD 1.7
#define WIDE_SPREAD 3.7
#define ALL_TERMS 12
#define FEW_TERMS 5

/* Cells that the taps get beyond their own ends. Where the leak counts they
 * lose some, to make up for the width of the splines. */
#define MARGIN 2
#define TIGHT_MARGIN (-3)

/* Cells of 8 samples leave little to gain. Nor can refining make a larger error
 * fit, in codes. */
#define CHEAP_SHIFT 3
#define MOST_REFINED_ERROR 1.2

/* With more, a flat picture's one rounding to a half would be a drift. */
#define MOST_CODES_FOR_HALVES 160

#define PADDING (ALL_TERMS + 2 * CONV_SPLINE_CELLS)

/* Taps on the grid of cells, with room to either side. */
typedef struct {
  gint length;
  gdouble at[PADDING + CONV_DOWNSAMPLED_MAX_TAPS + PADDING];
} Line;

/* What an axis must keep to. */
typedef struct {
  gdouble codes;      /* for each unit of its error's sum */
  gdouble leak_codes; /* the same for its leak, or 0 if that does not count */
} Demand;

static gint
tap_offset (const ConvTaps *taps, gint index)
{
  return conv_taps_first_offset (taps) + index;
}

static gdouble
find_spread (const ConvTaps *taps)
{
  const gdouble sum = conv_taps_absolute_sum (taps) + G_MINDOUBLE;
  gdouble mean = 0;
  gdouble squares = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    mean += fabs (taps->weights[i]) * i / sum;
    squares += fabs (taps->weights[i]) * i * i / sum;
  }
  return sqrt (MAX (squares - mean * mean, 0));
}

/* The spline spreads each tap over the cells around it, which keeps their sum
 * and their centre. */
static void
distribute (Line *line, const ConvTaps *taps, const ConvDownsampledAxis *axis)
{
  const gint cell = 1 << axis->shift;
  gdouble shares[1 << CONV_DOWNSAMPLED_MAX_SHIFT][CONV_SPLINE_CELLS];

  for (gint i = 0; i < cell * CONV_SPLINE_CELLS; i++)
    shares[i % cell][i / cell] =
        conv_spline ((gdouble) (i - 2 * (i % cell)) / cell - 2);
  line->length = PADDING + axis->count + PADDING;
  memset (line->at, 0, line->length * sizeof *line->at);
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint offset = tap_offset (taps, i);
    gdouble *cells =
        &line->at[PADDING + (offset >> axis->shift) - axis->first - 2];

    for (gint j = 0; j < CONV_SPLINE_CELLS; j++)
      cells[j] += taps->weights[i] * shares[offset & (cell - 1)][j];
  }
}

/* Distributing, reducing and interpolating blur as much as 18 boxes of a cell's
 * width. The inverse of one box is a power series in minus the second
 * difference, and this is its 18th power, by Miller's recurrence. */
static void
find_sharpening (gdouble series[ALL_TERMS + 1])
{
  const gint boxes = 3 * CONV_SPLINE_CELLS;
  gdouble one[ALL_TERMS + 1] = { 1 };

  series[0] = 1;
  for (gint n = 1; n <= ALL_TERMS; n++) {
    one[n] = one[n - 1] * (2 * n - 1) * (2 * n - 1) / (8 * n * (2 * n + 1));
    series[n] = 0;
    for (gint k = 1; k <= n; k++)
      series[n] += (boxes * k - n + k) * one[k] * series[n - k] / n;
  }
}

static void
sharpen (Line *sharp, const Line *line, gint terms)
{
  gdouble series[ALL_TERMS + 1];

  find_sharpening (series);
  memset (sharp->at, 0, line->length * sizeof *line->at);
  for (gint n = terms; n >= 0; n--) {
    gdouble before = 0;

    for (gint i = 0; i < line->length - 1; i++) {
      const gdouble own = sharp->at[i];

      sharp->at[i] =
          2 * own - before - sharp->at[i + 1] + series[n] * line->at[i];
      before = own;
    }
  }
}

/* Returns the first of the taps that can change a code. */
static const gdouble *
trim (ConvDownsampledAxis *axis, const gdouble *line, Demand demand)
{
  for (gdouble lost = 0; axis->count > 2;
      line++, axis->first++, axis->count -= 2) {
    lost += fabs (line[0]) + fabs (line[axis->count - 1]);
    if (2 * lost * demand.codes > TRIM_ERROR)
      break;
  }
  return line;
}

/* Flat pictures must stay flat, so the taps make up for what was cut off. */
static void
take_taps (ConvDownsampledAxis *axis, const gdouble *line, gdouble sum)
{
  gdouble missing = sum;
  gdouble magnitudes = G_MINDOUBLE;

  for (gint i = 0; i < axis->count; i++) {
    missing -= line[i];
    magnitudes += fabs (line[i]);
  }
  for (gint i = 0; i < axis->count; i++)
    axis->taps[i] = (gfloat) ldexp (
        line[i] + missing * fabs (line[i]) / magnitudes, -axis->shift);
}

typedef gfloat Weights[CONV_SPLINE_CELLS];

/* What an output with these weights takes of reduced value `first + index`. */
static gdouble
take_of_value (const ConvDownsampledAxis *axis, const gfloat *out, gint index)
{
  gdouble share = 0;

  for (gint j = MAX (-index, 0);
      j < MIN (CONV_SPLINE_CELLS, axis->count - index); j++)
    share += (gdouble) out[j] * axis->taps[index + j];
  return share;
}

/* Compares the filter that the three steps make for an output at `phase`. */
static void
measure_phase (ConvDownsampledAxis *axis, const ConvTaps *taps,
    const Weights *weights, gint phase)
{
  const gint cell = 1 << axis->shift;
  gdouble recent[CONV_SPLINE_CELLS] = { 0 };
  gdouble sum = 0;
  gdouble squares = 0;
  gdouble leak = 0;

  for (gint k = -CONV_SPLINE_CELLS; k < axis->count + CONV_SPLINE_CELLS; k++) {
    const gint first = (axis->first + k) * cell - phase - tap_offset (taps, 0);

    memmove (recent + 1, recent, CONV_SPLINE_OVERLAP * sizeof *recent);
    recent[0] = take_of_value (axis, weights[phase], k);
    for (gint i = 0; i < cell; i++) {
      const gboolean is_tap =
          first + i >= 0 && first + i < conv_taps_count (taps);
      gdouble error = is_tap ? -taps->weights[first + i] : 0;

      for (gint j = 0; j < CONV_SPLINE_CELLS; j++)
        error += weights[i][j] * recent[j];
      sum += fabs (error);
      squares += error * error;
      leak += is_tap ? 0 : fabs (error);
    }
  }
  axis->error_sum = MAX (axis->error_sum, sum);
  axis->error_squares = MAX (axis->error_squares, squares);
  axis->leak = MAX (axis->leak, leak);
}

static void
measure (ConvDownsampledAxis *axis, const ConvTaps *taps)
{
  const gint cell = 1 << axis->shift;
  Weights weights[1 << CONV_DOWNSAMPLED_MAX_SHIFT];

  for (gint i = 0; i < cell * CONV_SPLINE_CELLS; i++)
    weights[i % cell][i / cell] = conv_spline_weight (cell, i % cell, i / cell);
  axis->error_sum = axis->error_squares = axis->leak = 0;
  for (gint i = 0; i < cell; i++)
    measure_phase (axis, taps, weights, i);
}

/* Returns FALSE if there would be too many taps. */
static gboolean
place_axis (
    ConvDownsampledAxis *axis, const ConvTaps *taps, gint shift, gint margin)
{
  const gint last = tap_offset (taps, conv_taps_count (taps) - 1);

  axis->shift = shift;
  axis->first = -(-tap_offset (taps, 0) >> shift) - margin;
  axis->count = (last >> shift) + margin - axis->first + 1;
  axis->error_sum = axis->error_squares = axis->leak = 0;
  return axis->count > 0 && axis->count <= CONV_DOWNSAMPLED_MAX_TAPS;
}

/* Returns FALSE if the taps have no form on such cells. */
static gboolean
take_cells (
    ConvDownsampledAxis *axis, const ConvTaps *taps, gint shift, Demand demand)
{
  const gdouble spread = ldexp (find_spread (taps), -shift);
  Line line;
  Line sharp;

  if (spread < LEAST_SPREAD ||
      !place_axis (
          axis, taps, shift, demand.leak_codes > 0 ? TIGHT_MARGIN : MARGIN))
    return FALSE;
  distribute (&line, taps, axis);
  sharpen (&sharp, &line, spread < WIDE_SPREAD ? ALL_TERMS : FEW_TERMS);
  take_taps (
      axis, trim (axis, sharp.at + PADDING, demand), conv_taps_sum (taps));
  measure (axis, taps);
  return TRUE;
}

static gboolean
fit_axis (ConvDownsampledAxis *axis, const ConvTaps *taps, Demand demand)
{
  for (gint shift = CONV_DOWNSAMPLED_MAX_SHIFT; shift > 0; shift--) {
    if (take_cells (axis, taps, shift, demand) &&
        demand.codes * axis->error_sum + demand.leak_codes * axis->leak <=
            AXIS_ERROR)
      return TRUE;
  }
  if (!place_axis (axis, taps, 0, 0))
    return FALSE;
  take_taps (axis, taps->weights, conv_taps_sum (taps));
  return TRUE;
}

static gdouble
sum_squares (const ConvTaps *taps)
{
  gdouble squares = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    squares += taps->weights[i] * taps->weights[i];
  return squares;
}

/* For each unit of the amplitude. The errors of an axis sum to 0, so nothing
 * drifts. */
static ConvErrors
find_errors (const ConvFilter *blur, const ConvDownsampledTaps *fitted)
{
  const ConvDownsampledAxis *x = &fitted->across;
  const ConvDownsampledAxis *y = &fitted->down;
  const gdouble x_sum = conv_taps_absolute_sum (blur->across) + x->error_sum;
  const gdouble y_sum = conv_taps_absolute_sum (blur->down) + y->error_sum;

  return (ConvErrors) {
    .worst = x->error_sum * y_sum + y->error_sum * x_sum,
    .typical = sqrt (x->error_squares * sum_squares (blur->down) +
        y->error_squares * sum_squares (blur->across)),
  };
}

static gboolean
fit_axes (const ConvFilter *blur, Demand demand, ConvDownsampledTaps *fitted)
{
  Demand across = demand;

  across.codes *= conv_taps_absolute_sum (blur->down);
  demand.codes *= conv_taps_absolute_sum (blur->across);
  if (!fit_axis (&fitted->across, blur->across, across))
    return FALSE;
  if (!conv_filter_has_alike_axes (blur))
    return fit_axis (&fitted->down, blur->down, demand);
  fitted->down = fitted->across;
  return TRUE;
}

/* What the errors of both axes cost, in codes. */
typedef struct {
  gdouble amplitude, codes;
  /* The floor is a sample of its own, which may differ from the result by twice
   * the amplitude. So is the leak beside it. */
  gdouble floor_per_leak, floor_codes;
} Prices;

static Prices
find_prices (const ConvSteps *steps)
{
  const gdouble amplitude = conv_steps_promised_codes (steps);
  const gdouble codes =
      amplitude / (conv_steps_have_weights (steps) ? CONV_LEAST_WEIGHT : 1);

  return (Prices) { amplitude, codes,
    steps->op->features & CONV_FEATURE_ALPHA_WEIGHTS
        ? 2 * amplitude / LEAK_ERROR
        : 0,
    2 * codes / fabsf (steps->blur->gain) };
}

static Demand
find_demand (Prices prices)
{
  return (Demand) { prices.codes, prices.floor_codes * prices.floor_per_leak };
}

/* Sets the floor, and returns whether the promise then holds. */
static gboolean
settle (const ConvFilter *blur, Prices prices, ConvDownsampledTaps *fitted)
{
  ConvErrors errors = find_errors (blur, fitted);

  fitted->alpha_floor = prices.floor_per_leak > 0
      ? MAX (prices.floor_per_leak * (fitted->across.leak + fitted->down.leak),
            LEAST_FLOOR)
      : 0;
  errors.worst = prices.codes * errors.worst +
      prices.floor_codes * fitted->alpha_floor + prices.amplitude * ROUNDING;
  errors.typical *= prices.codes;
  fitted->worst = errors.worst;
  return conv_errors_fit (errors, 1);
}

gboolean
conv_downsampled_fit (const ConvSteps *steps, ConvDownsampledTaps *fitted)
{
  const Prices prices = find_prices (steps);

  return fit_axes (steps->blur, find_demand (prices), fitted) &&
      settle (steps->blur, prices, fitted);
}

static gint
count_halo (const ConvDownsampledAxis *axis, const ConvTaps *exact)
{
  const gint cells = MAX (-axis->first, axis->first + axis->count - 1);

  return MAX (((cells + CONV_SPLINE_CELLS) << axis->shift) -
          conv_extent_radius (conv_taps_extent (exact)),
      0);
}

ConvSize
conv_downsampled_halo (
    const ConvSteps *steps, const ConvDownsampledTaps *fitted)
{
  const ConvGrid *grid = &steps->op->grid;

  return (ConvSize) { count_halo (&fitted->across, steps->blur->across)
        << grid->x_shift,
    count_halo (&fitted->down, steps->blur->down)
        << (grid->y_shift + grid->field_shift) };
}

/* No terms cancel, so a rounding changes a quotient by its own share of the
 * amplitude. Each weight is one rounding, and the product another. */
gboolean
conv_downsampled_allows_halves (
    const ConvSteps *steps, const ConvDownsampledTaps *fitted)
{
  const gdouble codes = conv_steps_promised_codes (steps);
  const gint weights = __builtin_popcount (steps->op->features &
      (CONV_FEATURE_ALPHA_WEIGHTS | CONV_FEATURE_REGION_WEIGHTS));
  const gdouble error =
      weights > 0 ? (weights + 1) * 2 * CONV_HALF_ERROR : CONV_HALF_ERROR;

  return !(conv_steps_find_inexact (steps) & steps->blurred) ||
      (codes <= MOST_CODES_FOR_HALVES &&
          fitted->worst + codes * error < CONV_WORST_ERROR);
}

/* Returns FALSE if cells of twice the size are not worth a try, and may
 * then have spoilt the axis. */
static gboolean
double_cells (ConvDownsampledAxis *axis, const ConvTaps *taps, Demand demand)
{
  gdouble refined[CONV_REFINE_MAX_TAPS];

  if (axis->shift >= CHEAP_SHIFT ||
      !take_cells (axis, taps, axis->shift + 1, demand) ||
      demand.codes * axis->error_sum > MOST_REFINED_ERROR)
    return FALSE;
  if (demand.leak_codes > 0 || axis->count > CONV_REFINE_MAX_TAPS)
    return TRUE;
  conv_refine_taps (refined, axis, taps);
  take_taps (axis, refined, conv_taps_sum (taps));
  measure (axis, taps);
  return TRUE;
}

/* Returns whether both axes have gained. */
static gboolean
coarsen_once (
    const ConvFilter *blur, Prices prices, ConvDownsampledTaps *fitted)
{
  ConvDownsampledTaps taller = *fitted;

  if (!double_cells (&taller.down, blur->down, find_demand (prices)))
    return FALSE;

  ConvDownsampledTaps both = { taller.down, taller.down };

  if (!conv_filter_has_alike_axes (blur)) {
    both.across = fitted->across;
    if (!double_cells (&both.across, blur->across, find_demand (prices)))
      both.across = fitted->across;
  }
  if (settle (blur, prices, &both)) {
    *fitted = both;
    return TRUE;
  }
  if (settle (blur, prices, &taller))
    *fitted = taller;
  return FALSE;
}

void
conv_downsampled_coarsen (const ConvSteps *steps, ConvDownsampledTaps *fitted)
{
  while (coarsen_once (steps->blur, find_prices (steps), fitted))
    continue;
}
