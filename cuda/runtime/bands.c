/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/bands.h"

#include "core/general/schedule.h"
#include "core/picture/tiling.h"

/* In rows of the frame. Fields and chroma do not end quite where the frame
 * does, and a color step takes chroma from up to two rows of a field away. */
#define MARGIN 8

/* Rows begin..end-1. With the wrap border they may lie outside the frame. */
typedef struct {
  gint begin, end;
} Span;

static Span
rows_of_load (const ConvPlan *plan, const ConvStage *load, ConvRect window)
{
  const ConvGrid *grid = &plan->in.components[load->source.components[0]].grid;
  const gint scale = 1 << (grid->y_shift + grid->field_shift);
  const gint end = window.y + window.height;
  const Span rows = { window.y * scale - MARGIN, end * scale + MARGIN };

  /* Over several periods the margin would not do. */
  if (window.y < -load->height || end > 2 * load->height)
    return (Span) { 0, plan->in.height };
  return (Span) { window.y < 0 ? rows.begin : MAX (rows.begin, 0),
    end > load->height ? rows.end : MIN (rows.end, plan->in.height) };
}

static Span
span_union (Span a, Span b)
{
  if (a.begin == a.end)
    return b;
  return (Span) { MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

static Span
add_store_rows (Span rows, const ConvPlan *plan, gint store, ConvRect pixels)
{
  const ConvRect window =
      conv_grid_window (&conv_plan_target (plan, store)->grid, pixels);
  ConvSchedule schedule;

  if (conv_rect_is_empty (window))
    return rows;
  conv_schedule_init (&schedule, plan, store, window);
  for (gint i = 0; i < store; i++) {
    if (plan->stages[i].kind == CONV_STAGE_LOAD &&
        !conv_rect_is_empty (schedule.windows[i]))
      rows = span_union (
          rows, rows_of_load (plan, &plan->stages[i], schedule.windows[i]));
  }
  return rows;
}

/* Grows `rows` to hold what a window of the output needs. */
static Span
add_needed_rows (Span rows, const ConvPlan *plan, ConvRect pixels)
{
  /* The blend reads the window's own rows, wherever the taps lie. */
  if (plan->in.height == plan->out.height)
    rows = span_union (rows,
        (Span) { MAX (pixels.y - MARGIN, 0),
            MIN (pixels.y + pixels.height + MARGIN, plan->in.height) });
  for (ConvStageSet left = conv_plan_stores (plan); left;
      left = conv_rest_of (left))
    rows = add_store_rows (rows, plan, conv_first_of (left), pixels);
  return rows;
}

/* The run has at most the frame's height. */
static void
add_input (ConvBand *band, const ConvLayout *in, gint begin, gint count)
{
  const gint top = conv_modulo (begin, in->height);
  const gint before_edge = MIN (count, in->height - top);

  if (before_edge > 0)
    band->inputs[band->n_inputs++] =
        (ConvRect) { 0, top, in->width, before_edge };
  if (count > before_edge)
    band->inputs[band->n_inputs++] =
        (ConvRect) { 0, 0, in->width, count - before_edge };
}

/* Returns the rows that have arrived with this band. */
static Span
add_inputs (ConvBand *band, const ConvPlan *plan, gint slack, Span had)
{
  const Span own = add_needed_rows ((Span) { 0, 0 }, plan, band->window);
  const Span needed =
      span_union (had, (Span) { own.begin - slack, own.end + slack });

  if (had.begin == had.end)
    had = (Span) { needed.begin, needed.begin };

  const gint missing = plan->in.height - (had.end - had.begin);
  const gint below = MIN (needed.end - had.end, missing);
  const gint above = MIN (had.begin - needed.begin, missing - below);

  add_input (band, &plan->in, had.begin - above, above);
  add_input (band, &plan->in, had.end, below);
  return (Span) { had.begin - above, had.end + below };
}

gint
conv_bands_cut (const ConvPlan *plan, ConvRect window, gint rows, gint slack,
    ConvBand bands[CONV_MAX_BANDS])
{
  const ConvTiling tiling = { window, window.width,
    MAX (rows, conv_divide_up (window.height, CONV_MAX_BANDS)) };
  Span had = { 0, 0 };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++) {
    bands[i] = (ConvBand) { conv_tiling_tile (&tiling, i) };
    had = add_inputs (&bands[i], plan, slack, had);
  }
  return conv_tiling_count (&tiling);
}

gint
conv_bands_input_rows (const ConvPlan *plan)
{
  const ConvRect middle = { 0, plan->out.height / 2, plan->out.width, 1 };
  const Span rows = add_needed_rows ((Span) { 0, 0 }, plan, middle);

  return rows.end - rows.begin;
}
