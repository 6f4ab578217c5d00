/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/bands.h"

#include "core/picture/span.h"
#include "core/picture/tiling.h"

/* In rows of the frame. Fields and chroma do not end quite where the frame
 * does, and a color step takes chroma from up to two rows of a field away. */
#define MARGIN 8

/* The rows of a channel's source that its filters read for those of the output.
 */
static ConvSpan
find_source_rows (const ConvFilters *filters, gint height, ConvSpan rows)
{
  for (gint i = filters->count - 1; i >= 0; i--) {
    const ConvFilter *filter = &filters->at[i];
    const ConvRect extent = conv_filter_extent (filter);
    const ConvSpan read = { rows.begin + extent.y,
      rows.end + extent.y + extent.height - 1 };

    rows = conv_span_through_border (
        read, filter->border, i > 0 ? filters->at[i - 1].out.height : height);
  }
  return rows;
}

/* The same in rows of the frame, for a window of the operation's samples. */
static ConvSpan
find_frame_rows (const ConvPlan *plan, const ConvOperation *op,
    const ConvFilters *filters, ConvRect window)
{
  const gint scale = 1 << (op->grid.y_shift + op->grid.field_shift);
  const gint height = op->in.height;
  const ConvSpan own = find_source_rows (
      filters, height, (ConvSpan) { window.y, window.y + window.height });
  const ConvSpan rows = { own.begin * scale - MARGIN,
    own.end * scale + MARGIN };

  /* Over several periods the margin would not do. */
  if (own.begin < -height || own.end > 2 * height)
    return (ConvSpan) { 0, plan->in.height };
  return (ConvSpan) { own.begin < 0 ? rows.begin : MAX (rows.begin, 0),
    own.end > height ? rows.end : MIN (rows.end, plan->in.height) };
}

static ConvSpan
add_operation_rows (ConvSpan rows, const ConvPlan *plan,
    const ConvOperation *op, ConvRect pixels)
{
  const ConvRect window = conv_grid_window (&op->grid, pixels);

  for (gint i = 0; i < op->n_computed && !conv_rect_is_empty (window); i++) {
    const ConvChannel *channel = &op->channels[i];

    rows = conv_span_union (
        rows, find_frame_rows (plan, op, &channel->filters, window));
    rows = conv_span_union (
        rows, find_frame_rows (plan, op, &channel->cross, window));
  }
  return rows;
}

/* Grows `rows` to hold what a window of the output needs. */
static ConvSpan
add_needed_rows (ConvSpan rows, const ConvPlan *plan, ConvRect pixels)
{
  /* The blend reads the window's own rows, wherever the taps lie. */
  if (plan->in.height == plan->out.height)
    rows = conv_span_union (rows,
        (ConvSpan) { MAX (pixels.y - MARGIN, 0),
            MIN (pixels.y + pixels.height + MARGIN, plan->in.height) });
  for (gint i = 0; i < plan->n_operations; i++)
    rows = add_operation_rows (rows, plan, &plan->operations[i], pixels);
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
static ConvSpan
add_inputs (ConvBand *band, const ConvPlan *plan, gint halo, ConvSpan had)
{
  const ConvSpan own =
      add_needed_rows ((ConvSpan) { 0, 0 }, plan, band->window);
  const ConvSpan needed =
      conv_span_union (had, (ConvSpan) { own.begin - halo, own.end + halo });

  if (had.begin == had.end)
    had = (ConvSpan) { needed.begin, needed.begin };

  const gint missing = plan->in.height - (had.end - had.begin);
  const gint below = MIN (needed.end - had.end, missing);
  const gint above = MIN (had.begin - needed.begin, missing - below);

  add_input (band, &plan->in, had.begin - above, above);
  add_input (band, &plan->in, had.end, below);
  return (ConvSpan) { had.begin - above, had.end + below };
}

gint
conv_bands_cut (const ConvPlan *plan, ConvRect window, gint rows, gint halo,
    ConvBand bands[CONV_MAX_BANDS])
{
  const ConvTiling tiling = { window, window.width,
    MAX (rows, conv_divide_up (window.height, CONV_MAX_BANDS)) };
  ConvSpan had = { 0, 0 };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++) {
    bands[i] = (ConvBand) { conv_tiling_tile (&tiling, i) };
    had = add_inputs (&bands[i], plan, halo, had);
  }
  return conv_tiling_count (&tiling);
}

gint
conv_bands_input_rows (const ConvPlan *plan)
{
  const ConvRect middle = { 0, plan->out.height / 2, plan->out.width, 1 };
  const ConvSpan rows = add_needed_rows ((ConvSpan) { 0, 0 }, plan, middle);

  return rows.end - rows.begin;
}
