/* SPDX-License-Identifier: MIT */

#include "core/precision/downsampled.h"

#include "core/precision/budget.h"
#include "core/precision/spline.h"

/* What each axis may spend of the budget for the worst picture, in codes. */
#define AXIS_ERROR 0.21

/* Larger cells than these save little, and their tiles overlap more. They pay
 * only where many taps would be left. */
#define USUAL_SHIFT 3
#define MANY_TAPS 128

/* Fewer cells than these do not even hold a Gaussian. */
#define FEWEST_TAPS 16

#define SHARPENING_RADIUS 2
#define PADDING (2 * CONV_SPLINE_CELLS)

/* Taps on the grid of cells, with zeros to either side. */
typedef struct {
  gdouble at[PADDING + CONV_DOWNSAMPLED_MAX_TAPS + PADDING];
} Line;

/* Each tap is distributed to the two nearest cells, which keeps their sum and
 * their centre. */
static Line
distribute (const ConvTaps *taps, const ConvDownsampledAxis *axis)
{
  const gint cell = 1 << axis->shift;
  Line line = { 0 };

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint offset = conv_taps_first_offset (taps) + i;
    const gdouble upper = (gdouble) (offset & (cell - 1)) / cell;
    gdouble *pair = &line.at[PADDING + (offset >> axis->shift) - axis->first];

    pair[0] += taps->weights[i] * (1 - upper);
    pair[1] += taps->weights[i] * upper;
  }
  return line;
}

/* Minus the second difference. */
static Line
curvature (const Line *line, gint count)
{
  Line result = { 0 };

  for (gint i = PADDING; i < PADDING + count; i++)
    result.at[i] = 2 * line->at[i] - line->at[i - 1] - line->at[i + 1];
  return result;
}

/* Distributing the taps, reducing and interpolating blur as much as 2, 3 and 3
 * boxes of a cell's width. This undoes that, by the first terms of the
 * inverse's series in the second difference. */
static void
sharpen (Line *line, const ConvDownsampledAxis *axis)
{
  const gdouble boxes = 2 + 2 * CONV_SPLINE_CELLS;
  const gdouble fine = ldexp (1, -2 * axis->shift);
  const gdouble first = boxes * (1 - fine) / 24;
  const gdouble second =
      boxes * ((1 - fine) / 288 + (1 - fine * fine) / 2880) + first * first / 2;
  const Line once = curvature (line, axis->count);
  const Line twice = curvature (&once, axis->count);

  for (gint i = PADDING; i < PADDING + axis->count; i++)
    line->at[i] += first * once.at[i] + second * twice.at[i];
}

static gdouble
exact_tap (const ConvTaps *taps, gint offset)
{
  const gint index = offset - conv_taps_first_offset (taps);

  return index >= 0 && index < conv_taps_count (taps) ? taps->weights[index]
                                                      : 0;
}

/* Compares the filter that the three steps make for an output at `phase`. */
static void
measure_phase (ConvDownsampledAxis *axis, const Line *line,
    const ConvTaps *taps, const ConvSplineWeights *weights, gint phase)
{
  const gint cell = 1 << axis->shift;
  const gfloat *out = weights[phase].of;
  gdouble recent[CONV_SPLINE_CELLS] = { 0 }; /* of the reduced values */
  gdouble sum = 0;
  gdouble squares = 0;

  for (gint k = 1 - CONV_SPLINE_CELLS; k < axis->count + 2; k++) {
    const gdouble *cells = &line->at[PADDING + k];

    recent[2] = recent[1];
    recent[1] = recent[0];
    recent[0] =
        (out[0] * cells[0] + out[1] * cells[1] + out[2] * cells[2]) / cell;
    for (gint i = 0; i < cell; i++) {
      const gfloat *in = weights[i].of;
      const gdouble error = in[0] * recent[0] + in[1] * recent[1] +
          in[2] * recent[2] -
          exact_tap (taps, (axis->first + k) * cell + i - phase);

      sum += fabs (error);
      squares += error * error;
    }
  }
  axis->error_sum = MAX (axis->error_sum, sum);
  axis->error_squares = MAX (axis->error_squares, squares);
}

static void
measure (ConvDownsampledAxis *axis, const Line *line, const ConvTaps *taps)
{
  const gint cell = 1 << axis->shift;
  ConvSplineWeights weights[1 << CONV_DOWNSAMPLED_MAX_SHIFT];

  for (gint i = 0; i < cell; i++)
    weights[i] = conv_spline_weights ((gfloat) i, (gfloat) cell);
  for (gint i = 0; i < cell; i++)
    measure_phase (axis, line, taps, weights, i);
}

/* Returns FALSE if there would be too many taps. */
static gboolean
make_axis (const ConvTaps *taps, gint shift, ConvDownsampledAxis *axis)
{
  const gint margin = shift > 0 ? SHARPENING_RADIUS : 0;
  const gint last = conv_taps_first_offset (taps) + conv_taps_count (taps) - 1;
  const gint first = (conv_taps_first_offset (taps) >> shift) - margin;

  *axis = (ConvDownsampledAxis) { shift, first,
    -(-last >> shift) + margin - first + 1 };
  if (axis->count > CONV_DOWNSAMPLED_MAX_TAPS)
    return FALSE;

  Line line = distribute (taps, axis);

  sharpen (&line, axis);
  measure (axis, &line, taps);
  for (gint i = 0; i < axis->count; i++)
    axis->taps[i] = (gfloat) (line.at[PADDING + i] / (1 << shift));
  return TRUE;
}

static gint
largest_shift (gint n_taps)
{
  gint shift = 0;

  while (shift < CONV_DOWNSAMPLED_MAX_SHIFT &&
      (shift < USUAL_SHIFT ? n_taps >> (shift + 1) >= FEWEST_TAPS
                           : n_taps >> shift > MANY_TAPS))
    shift++;
  return shift;
}

/* `share` is of the taps' magnitudes. */
static gboolean
fit_axis (const ConvTaps *taps, gdouble share, ConvDownsampledAxis *axis)
{
  const gdouble allowed = share * conv_taps_absolute_sum (taps);

  for (gint shift = largest_shift (conv_taps_count (taps));
      make_axis (taps, shift, axis); shift--) {
    if (axis->error_sum <= allowed || shift == 0)
      return TRUE;
  }
  return FALSE;
}

static gdouble
sum_squares (const ConvTaps *taps)
{
  gdouble squares = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    squares += taps->weights[i] * taps->weights[i];
  return squares;
}

/* Of one sample, on its way through an axis. */
static gint
count_additions (const ConvDownsampledAxis *axis)
{
  return axis->count + CONV_SPLINE_CELLS * ((1 << axis->shift) + 1);
}

/* The errors of an axis sum to 0, so only half the codes' range counts, and
 * nothing drifts. */
static ConvErrors
find_errors (
    const ConvFilter *filter, gint max, const ConvDownsampledTaps *fitted)
{
  const ConvDownsampledAxis *x = &fitted->across;
  const ConvDownsampledAxis *y = &fitted->down;
  const gdouble x_sum = conv_taps_absolute_sum (filter->across) + x->error_sum;
  const gdouble y_sum = conv_taps_absolute_sum (filter->down) + y->error_sum;
  const gdouble rounding = (count_additions (x) + count_additions (y)) *
      0x1p-25 * max * x_sum * y_sum;

  return (ConvErrors) {
    .worst =
        max / 2.0 * (x->error_sum * y_sum + y->error_sum * x_sum) + rounding,
    .typical = max / 2.0 *
        sqrt (x->error_squares * sum_squares (filter->down) +
            y->error_squares * sum_squares (filter->across)),
  };
}

gboolean
conv_downsampled_fit (const ConvFilter *filter, gint max, gdouble gain,
    ConvDownsampledTaps *fitted)
{
  const gdouble whole_gain = gain * fabsf (filter->gain);
  const gdouble share = AXIS_ERROR /
      (max / 2.0 * whole_gain * conv_taps_absolute_sum (filter->across) *
              conv_taps_absolute_sum (filter->down) +
          G_MINFLOAT);

  if (!fit_axis (filter->across, share, &fitted->across))
    return FALSE;
  if (conv_filter_has_equal_axes (filter) &&
      conv_taps_first_offset (filter->across) ==
          conv_taps_first_offset (filter->down))
    fitted->down = fitted->across;
  else if (!fit_axis (filter->down, share, &fitted->down))
    return FALSE;
  return conv_errors_fit (find_errors (filter, max, fitted), whole_gain);
}
