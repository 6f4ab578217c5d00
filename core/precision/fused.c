/* SPDX-License-Identifier: MIT */

#include "core/precision/fused.h"

#include "core/precision/budget.h"
#include "core/precision/half.h"

#define MAX_TAPS (2 * CONV_FUSED_MAX_RADIUS + 1)

/* What an axis's magnitudes sum to. The high halves of split taps are whole
 * numbers, so the tensor cores, which cut sums off, lose little of theirs. */
#define TAP_SUM 0x1p14

/* Of a value that is split, with the sums in float32, as a share of the
 * amplitude. */
#define SPLIT_ERROR 0x1p-22

/* The mean loss of one cut, as a share of the amplitude, and the cuts that the
 * two passes have however short they are. This estimate matches what Turing's
 * instructions lose at seven taps on an H100. */
#define CUT_ERROR 0x1p-26
#define CUTS_IN_ANY_BLUR 5

/* What budget.h leaves of the promised drift. */
#define MAX_CUT_DRIFT 0.03

/* Of an axis whose magnitudes sum to 1. */
typedef struct {
  gint count;
  gdouble errors[MAX_TAPS];
  gdouble error_sum, error_squares, squares;
  gdouble drift;     /* the signed sum of the errors */
  gdouble low_sum;   /* of the low halves' magnitudes */
  gdouble variation; /* what moving the taps by one changes of them */
} Rounding;

/* Returns the sum of the rounded taps, which `own->errors` then holds. */
static gdouble
round_taps (
    const ConvTaps *taps, gint parts, ConvFusedAxis *axis, Rounding *own)
{
  gdouble sum = 0;

  for (gint i = 0; i < axis->count; i++) {
    const gdouble tap = taps->weights[i] / axis->scale * TAP_SUM;
    const gdouble high = conv_half_round (parts == 1 ? tap : round (tap));
    const gdouble low = parts == 1 ? 0 : conv_half_round (tap - high);

    axis->halves[0][i] = conv_half_bits (high);
    axis->halves[1][i] = conv_half_bits (low);
    own->low_sum += fabs (low) / TAP_SUM;
    own->errors[i] = high + low;
    sum += high + low;
  }
  return sum;
}

/* Unless the taps mostly cancel, the correction keeps their sum. */
static Rounding
round_axis (const ConvTaps *taps, gint parts, ConvFusedAxis *axis)
{
  Rounding own = { conv_taps_count (taps) };
  gdouble before = 0;

  axis->first = conv_taps_first_offset (taps);
  axis->count = own.count;
  axis->scale = MAX (conv_taps_absolute_sum (taps), G_MINFLOAT);

  const gdouble flat = conv_taps_sum (taps) / axis->scale;
  const gdouble sum = round_taps (taps, parts, axis, &own);

  axis->correction = fabs (flat) > 0.25 ? flat / sum : 1 / TAP_SUM;
  for (gint i = 0; i < own.count; i++) {
    const gdouble tap = taps->weights[i] / axis->scale;

    own.errors[i] = own.errors[i] * axis->correction - tap;
    own.error_sum += fabs (own.errors[i]);
    own.error_squares += own.errors[i] * own.errors[i];
    own.drift += own.errors[i];
    own.squares += tap * tap;
    own.variation += fabs (tap - before);
    before = tap;
  }
  own.variation += fabs (before);
  return own;
}

/* What a kernel makes of errors that the other axis has smoothed. It sees its
 * rows nearly as one there, so a row that another cancels costs little. */
typedef struct {
  gdouble of_any;  /* errors within -1..1 */
  gdouble of_taps; /* those of this axis's taps */
} Spread;

/* The kernel's rows run along the axis `own`. */
static Spread
spread_along (
    const ConvTaps *kernel, const Rounding *own, const Rounding *other)
{
  const gdouble all = conv_taps_absolute_sum (kernel);
  gdouble errors[MAX_TAPS + 2 * CONV_SMALL_KERNEL_RADIUS] = { 0 };
  gdouble rest = 0;
  Spread spread = { 0 };

  for (gint x = 0; x < kernel->columns; x++) {
    gdouble sum = 0;

    for (gint y = 0; y < kernel->rows; y++) {
      const gdouble tap = kernel->weights[y * kernel->columns + x];

      sum += tap;
      rest += fabs (tap * (kernel->top + y)) * other->variation;
    }
    spread.of_any += fabs (sum);
    for (gint i = 0; i < own->count; i++)
      errors[i + x] += sum * own->errors[i];
  }
  for (gsize i = 0; i < G_N_ELEMENTS (errors); i++)
    spread.of_taps += fabs (errors[i]);
  return (Spread) { MIN (spread.of_any + rest, all),
    MIN (spread.of_taps + rest * own->error_sum, all * own->error_sum) };
}

/* The kernel as it acts where only the offsets `inside` lie in the frame. The
 * borders that reflect or wrap leave it as it is, which is one such case. */
static ConvTaps *
fold_at_border (const ConvTaps *kernel, ConvBorder border, ConvRect inside)
{
  ConvTaps *folded =
      conv_taps_new (inside.x, inside.y, inside.width, inside.height);

  for (gint i = 0; i < conv_taps_count (kernel); i++) {
    const gint x = kernel->left + i % kernel->columns;
    const gint y = kernel->top + i / kernel->columns;
    const gint to_x = CLAMP (x, inside.x, inside.x + inside.width - 1);
    const gint to_y = CLAMP (y, inside.y, inside.y + inside.height - 1);

    if (border == CONV_BORDER_REPLICATE || (to_x == x && to_y == y))
      *conv_taps_at (folded, to_x, to_y) += kernel->weights[i];
  }
  return folded;
}

/* In half precision, as a share of the amplitude. The errors are those of the
 * values, of the taps across, of the row pass's result, and of the taps down.
 */
static gdouble
worst_through (const ConvFilter *kernel, ConvRect inside, const Rounding *x,
    const Rounding *y, gdouble value_error)
{
  g_autoptr (ConvTaps) whole = conv_filter_to_taps (kernel);
  g_autoptr (ConvTaps) matrix = fold_at_border (whole, kernel->border, inside);
  g_autoptr (ConvTaps) transposed = conv_taps_new_transposed (matrix);
  const Spread across = spread_along (matrix, x, y);
  const Spread down = spread_along (transposed, y, x);

  return value_error * MIN (across.of_any, down.of_any) + across.of_taps +
      CONV_HALF_ERROR * across.of_any + down.of_taps;
}

/* The same for the response, at any distance from each side of the frame. */
static gdouble
worst_response (const ConvSteps *steps, const Rounding *x, const Rounding *y,
    gdouble value_error)
{
  const gint places = conv_steps_kernel_radius (steps) + 1;
  gdouble worst = 0;

  for (gint i = 0; i < places * places * places * places; i++) {
    const gint left = i % places;
    const gint top = i / places % places;
    const ConvRect inside = { -left, -top,
      left + 1 + i / (places * places) % places,
      top + 1 + i / (places * places * places) };

    worst = MAX (worst,
        hypot (worst_through (steps->kernel, inside, x, y, value_error),
            steps->cross
                ? worst_through (steps->cross, inside, x, y, value_error)
                : 0));
  }
  return worst;
}

/* In codes. The closer look takes long, so it comes only where it can decide.
 */
static gdouble
worst_in_halves (const ConvSteps *steps, const Rounding *x, const Rounding *y)
{
  const gdouble codes = conv_steps_blurred_codes (steps);
  const gdouble value_error =
      conv_steps_find_inexact (steps) ? CONV_HALF_ERROR : 0;
  const gdouble plain =
      codes * (value_error + x->error_sum + CONV_HALF_ERROR + y->error_sum);
  const gdouble rough = plain * conv_steps_kernel_gain (steps);

  if (!steps->kernel || rough < CONV_WORST_ERROR ||
      rough > 4 * CONV_WORST_ERROR)
    return rough;
  return MAX (codes * worst_response (steps, x, y, value_error),
      steps->blurred & ~steps->convolved ? plain : 0);
}

/* No terms cancel, so each rounding changes the quotient by its own share of
 * the amplitude, however small the weights are. core/precision/half.c counts
 * them. */
static gdouble
weighted_worst_in_halves (const ConvSteps *steps)
{
  const gboolean has_both = steps->op->features & CONV_FEATURE_REGION_WEIGHTS &&
      steps->op->n_computed == CONV_MAX_CHANNELS;

  return (has_both ? 6.9 : 5.5) * 2 * CONV_HALF_ERROR;
}

/* The product of two low halves is left out. */
static gdouble
worst_if_split (const ConvSteps *steps, const Rounding *x, const Rounding *y)
{
  const gdouble taps =
      x->error_sum + y->error_sum + (x->low_sum + y->low_sum) * CONV_HALF_ERROR;

  return conv_steps_have_weights (steps)
      ? 2 * taps / CONV_LEAST_WEIGHT + 8 * SPLIT_ERROR
      : taps + 2 * SPLIT_ERROR;
}

/* For a source in one half. With weights it is one more tap, and so adds
 * nothing. */
static ConvErrors
add_source (ConvErrors errors, const ConvSteps *steps)
{
  const gdouble rounding = conv_steps_have_weights (steps)
      ? 0
      : CONV_HALF_ERROR * conv_steps_promised_codes (steps) *
          fabsf (steps->blur->source_gain / steps->blur->gain);

  errors.worst += rounding;
  errors.typical = hypot (errors.typical, rounding / sqrt (3));
  return errors;
}

/* In codes. The tensor cores cut a sum off towards 0 each time that they add to
 * it, and Turing's do so for every eight taps. On a dark or a bright picture
 * that is a drift, which a kernel passes on by its sum. */
static gdouble
drift_of_cut_sums (const ConvSteps *steps, const Rounding *x, const Rounding *y)
{
  const gboolean all_meet_kernel =
      steps->kernel && (steps->blurred & ~steps->convolved) == 0;
  const gdouble codes = conv_steps_blurred_codes (steps) *
      (all_meet_kernel ? fabs (conv_filter_flat_gain (steps->kernel)) : 1);

  return codes * CUT_ERROR * (CUTS_IN_ANY_BLUR + (x->count + y->count) / 8.0);
}

static gboolean
try_parts (const ConvSteps *steps, gint parts, ConvFusedTaps *taps)
{
  const Rounding x = round_axis (steps->blur->across, parts, &taps->across);
  const Rounding y = round_axis (steps->blur->down, parts, &taps->down);
  const gdouble scale = taps->across.scale * taps->down.scale;
  const gdouble step = parts == 1 ? CONV_HALF_ERROR : SPLIT_ERROR;
  const gdouble codes = conv_steps_promised_codes (steps);
  ConvErrors errors = {
    .typical = codes *
        sqrt (x.error_squares * y.squares + y.error_squares * x.squares +
            step * step * y.squares),
    .drift = codes * (fabs (x.drift) + fabs (y.drift)),
  };

  taps->parts = parts;
  if (parts == 2)
    errors.worst = codes * worst_if_split (steps, &x, &y);
  else if (conv_steps_have_weights (steps))
    errors.worst = codes * weighted_worst_in_halves (steps);
  else
    errors.worst = worst_in_halves (steps, &x, &y);
  /* A second half may serve the source's share alone. */
  if (conv_steps_find_inexact (steps) &&
      (parts == 2 || !conv_errors_fit (add_source (errors, steps), scale)))
    taps->value_parts = 2;
  return conv_errors_fit (errors, scale) &&
      scale * drift_of_cut_sums (steps, &x, &y) < MAX_CUT_DRIFT;
}

gboolean
conv_fused_fit (const ConvSteps *steps, ConvFusedTaps *taps)
{
  *taps = (ConvFusedTaps) { .parts = 1,
    .value_parts = conv_steps_find_inexact (steps) & ~steps->blurred ? 2 : 1 };
  return !steps->blur || try_parts (steps, 1, taps) ||
      try_parts (steps, 2, taps);
}
