/* SPDX-License-Identifier: MIT */

/* Wide blurs on a downsampled picture, with any format, color step and weights,
 * and perhaps a small kernel behind them. */

#include "cpu/paths/downsampled/tasks.h"
#include "cpu/paths/int16_taps.h"

/* In all, on both axes. Fewer are always faster as they are. */
#define LEAST_TAPS 64

/* What the other paths take for each, in the unit of estimate_cost. */
#define FLOAT_TAP_COST 1.3
#define INT16_TAP_COST 0.7

static gint
count_taps (const ConvFilter *filter)
{
  return filter->across->columns + filter->down->rows;
}

static gboolean
has_int16_taps (const ConvOperation *op)
{
  ConvInt16Taps taps;

  if (op->features & ~(CONV_FEATURE_WORDS | CONV_FEATURE_ABSOLUTE) ||
      !conv_int16_taps_init (&taps, &op->plane))
    return FALSE;
  conv_int16_taps_clear (&taps);
  return TRUE;
}

/* An estimate for each sample of the output. */
static gdouble
estimate_cost (const ConvBlur *blur, ConvRect cells)
{
  const ConvSize out = blur->op->out;
  const gdouble rows =
      (cells.height + CONV_SPLINE_OVERLAP) / (gdouble) out.height;
  const gdouble columns = cells.width / (gdouble) out.width;
  const gdouble reading =
      rows * (14 * blur->down.cell + 12 * columns * blur->across.cell);
  const gdouble filtering =
      columns * blur->down.count + 2.0 * blur->across.count / blur->across.cell;

  return reading + (filtering + 8) / blur->down.cell + 14;
}

static gboolean
is_worthwhile (
    const ConvBlur *blur, const ConvFilter *exact, const gchar **reason)
{
  const ConvOperation *op = blur->op;
  const ConvRect whole = { 0, 0, op->out.width, op->out.height };
  const ConvRect cells = conv_blur_cells (blur, whole);
  /* Each operation may take three of its own frames, and its share of the rest.
   */
  const gsize most = 3 * (gsize) conv_rect_area (whole) * op->n_computed +
      CONV_CREW_SPARE_BYTES / sizeof (gfloat) / blur->plan->n_operations;
  const gdouble per_tap = estimate_cost (blur, cells) / count_taps (exact);

  if (per_tap > FLOAT_TAP_COST ||
      (per_tap > INT16_TAP_COST && has_int16_taps (op)))
    return conv_decline (
        reason, "cells that are accurate enough would be slower");
  if (conv_blur_count_floats (blur, cells) > most)
    return conv_decline (
        reason, "cells that are accurate enough would take too much memory");
  return TRUE;
}

/* The region has one term, which cannot be both convolved and not. */
static gboolean
takes_kernel (const ConvSteps *steps)
{
  return steps->border != CONV_BORDER_WRAP &&
      (steps->convolved & ~steps->blurred) == 0 &&
      (steps->convolved == steps->blurred ||
          !(steps->op->features & CONV_FEATURE_REGION_WEIGHTS));
}

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *op, const gchar **reason)
{
  ConvSteps steps;
  ConvDownsampledTaps taps;
  ConvBlur blur;

  if (conv_rect_is_empty ((ConvRect) { 0, 0, op->out.width, op->out.height }) ||
      !conv_steps_find (&steps, plan, op) || !steps.blur ||
      count_taps (steps.blur) < LEAST_TAPS)
    return conv_decline (reason,
        "it takes only a wide blur, and a kernel of up to 5x5 behind it");
  if (steps.kernel && !takes_kernel (&steps))
    return conv_decline (reason,
        "it takes no kernel with the wrap border, or beside an alpha that only the region weighs");
  if (!conv_downsampled_fit (&steps, &taps))
    return conv_decline (reason, "downsampling would not be accurate enough");
  conv_downsampled_coarsen (&steps, &taps);
  conv_blur_init (&blur, &steps, &taps);
  if (!is_worthwhile (&blur, steps.blur, reason))
    return FALSE;
  if (!prepared->data)
    prepared->data = g_new0 (ConvBlurs, 1);

  ConvBlurs *blurs = prepared->data;

  blurs->at[blurs->count++] = g_memdup2 (&blur, sizeof blur);
  prepared->is_shared = TRUE;
  prepared->halo =
      conv_size_max (prepared->halo, conv_downsampled_halo (&steps, &taps));
  return TRUE;
}

static void
free_blurs (gpointer data)
{
  ConvBlurs *blurs = data;

  for (gint i = 0; i < blurs->count; i++)
    g_free (blurs->at[i]);
  g_free (blurs);
}

const ConvCpuPath conv_cpu_path_downsampled = {
  .parent = {
    .name = "downsampled",
    .handles = CONV_CHANNEL_FEATURES | CONV_FEATURE_ALPHA_WEIGHTS |
        CONV_FEATURE_REGION_WEIGHTS | CONV_FEATURE_TWO_FILTERS |
 CONV_FEATURE_MATRIX | CONV_FEATURE_MAGNITUDE,
    .weighs_cheaply = CONV_WEIGHT_ALPHA | CONV_WEIGHT_REGION,
  },
  .joins_operations = TRUE,
  .accept = accept,
  .run_shared = conv_blurs_run,
  .free = free_blurs,
};
