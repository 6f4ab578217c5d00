/* SPDX-License-Identifier: MIT */

#include "core/general/schedule.h"

/* Positions begin..end-1 along one axis. */
typedef struct {
  gint begin, end;
} Span;

static Span
span_union (Span a, Span b)
{
  return (Span) { MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

/* The positions of a plane that stand in for those of `span`. */
static Span
span_through_border (Span span, ConvBorder border, gint length)
{
  if (border == CONV_BORDER_WRAP)
    return span;

  const gint before = MAX (-span.begin, 0);
  const gint after = MAX (span.end - length, 0);
  Span inside = { CLAMP (span.begin, 0, length - 1),
    CLAMP (span.end, 1, length) };

  if (border == CONV_BORDER_REFLECT || border == CONV_BORDER_MIRROR) {
    if (before > 0)
      inside = span_union (inside, (Span) { 0, before + 1 });
    if (after > 0)
      inside = span_union (inside, (Span) { length - after - 1, length });
  }
  return inside;
}

/* Grows the span at (*start, *size) to hold `needed`. */
static void
require_span (gint *start, gint *size, Span needed, gint length)
{
  if (*size > 0)
    needed = span_union (needed, (Span) { *start, *start + *size });
  if (needed.end - needed.begin >= length)
    needed = (Span) { 0, length };
  *start = needed.begin;
  *size = needed.end - needed.begin;
}

/* Records that `filter`, run on `window`, reads the plane of `stage`. */
static void
require (ConvSchedule *schedule, const ConvPlan *plan, gint stage,
    ConvRect window, const ConvFilter *filter)
{
  const ConvStage *source = &plan->stages[stage];
  const gint x = window.x + filter->left;
  const gint y = window.y + filter->top;
  const Span across = { x, x + window.width + filter->columns - 1 };
  const Span down = { y, y + window.height + filter->rows - 1 };
  ConvRect *needed = &schedule->windows[stage];

  require_span (&needed->x, &needed->width,
      span_through_border (across, filter->border, source->width),
      source->width);
  require_span (&needed->y, &needed->height,
      span_through_border (down, filter->border, source->height),
      source->height);
}

static void
require_inputs (ConvSchedule *schedule, const ConvPlan *plan, gint index)
{
  static const ConvFilter in_place = {
    .columns = 1, .rows = 1, .border = CONV_BORDER_WRAP
  };
  const ConvStage *stage = &plan->stages[index];
  const ConvRect window = schedule->windows[index];
  const gint others[] = { stage->addend, stage->cross, stage->alpha };

  if (stage->input != CONV_NO_STAGE) {
    require (schedule, plan, stage->input, window,
        stage->kind == CONV_STAGE_CONVOLVE ? &stage->filter : &in_place);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++) {
    if (others[i] != CONV_NO_STAGE)
      require (schedule, plan, others[i], window, &in_place);
  }
}

gint64
conv_work_pitch (gint width)
{
  return (gint64) (conv_divide_up (width, CONV_WORK_PADDING) | 1) *
      CONV_WORK_PADDING;
}

void
conv_schedule_init (
    ConvSchedule *schedule, const ConvPlan *plan, gint store, ConvRect window)
{
  gsize floats = 0;

  *schedule = (ConvSchedule) { 0 };
  schedule->windows[store] = window;
  for (gint i = store; i >= 0; i--) {
    const ConvRect needed = schedule->windows[i];

    if (conv_rect_is_empty (needed))
      continue;
    require_inputs (schedule, plan, i);
    if (i != store) {
      schedule->offsets[i] = floats * sizeof (gfloat);
      floats += conv_work_pitch (needed.width) * needed.height;
    }
  }
  schedule->scratch_bytes = (floats + CONV_WORK_PADDING) * sizeof (gfloat);
}

ConvWorkPlane
conv_schedule_plane (const ConvSchedule *schedule, const ConvPlan *plan,
    gint stage, guint8 *scratch)
{
  if (stage == CONV_NO_STAGE)
    return (ConvWorkPlane) { 0 };

  const ConvStage *maker = &plan->stages[stage];
  ConvRect window = schedule->windows[stage];

  window.x = conv_modulo (window.x, maker->width);
  window.y = conv_modulo (window.y, maker->height);
  return (ConvWorkPlane) {
    .data = (gpointer) (scratch + schedule->offsets[stage]),
    .pitch = conv_work_pitch (window.width),
    .window = window,
    .width = maker->width,
    .height = maker->height,
  };
}
