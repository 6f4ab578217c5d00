/* SPDX-License-Identifier: MIT */

#include "core/general/schedule.h"

#include "core/picture/pitch.h"
#include "core/picture/span.h"

/* Grows the span at (*start, *size) to hold `needed`. */
static void
require_span (gint *start, gint *size, ConvSpan needed, gint length)
{
  if (*size > 0)
    needed = conv_span_union (needed, (ConvSpan) { *start, *start + *size });
  if (needed.end - needed.begin >= length)
    needed = (ConvSpan) { 0, length };
  *start = needed.begin;
  *size = needed.end - needed.begin;
}

/* Records that `pass`, run on `window`, reads the plane of `stage`. */
static void
require (ConvSchedule *schedule, const ConvStages *stages, gint stage,
    ConvRect window, const ConvPass *pass)
{
  const ConvStage *source = &stages->at[stage];
  const gint x = window.x + pass->left;
  const gint y = window.y + pass->top;
  const ConvSpan across = { x, x + window.width + pass->columns - 1 };
  const ConvSpan down = { y, y + window.height + pass->rows - 1 };
  ConvRect *needed = &schedule->windows[stage];

  require_span (&needed->x, &needed->width,
      conv_span_through_border (across, pass->border, source->size.width),
      source->size.width);
  require_span (&needed->y, &needed->height,
      conv_span_through_border (down, pass->border, source->size.height),
      source->size.height);
}

static void
require_inputs (ConvSchedule *schedule, const ConvStages *stages, gint index)
{
  static const ConvPass in_place = {
    .columns = 1, .rows = 1, .border = CONV_BORDER_WRAP
  };
  const ConvStage *stage = &stages->at[index];
  const ConvRect window = schedule->windows[index];
  const gint others[] = { stage->addend, stage->cross, stage->weight };

  if (stage->input != CONV_NO_STAGE) {
    require (schedule, stages, stage->input, window,
        stage->kind == CONV_STAGE_CONVOLVE ? &stage->pass : &in_place);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++) {
    if (others[i] != CONV_NO_STAGE)
      require (schedule, stages, others[i], window, &in_place);
  }
}

void
conv_schedule_init (ConvSchedule *schedule, const ConvStages *stages,
    gint store, ConvRect window)
{
  gsize floats = 0;

  *schedule = (ConvSchedule) { 0 };
  for (gint i = stages->at[store].group; i <= store; i++) {
    if (stages->at[i].kind == CONV_STAGE_STORE)
      schedule->windows[i] = window;
  }
  for (gint i = store; i >= 0; i--) {
    const ConvRect needed = schedule->windows[i];

    if (conv_rect_is_empty (needed))
      continue;
    require_inputs (schedule, stages, i);
    if (stages->at[i].kind != CONV_STAGE_STORE) {
      schedule->offsets[i] = floats * sizeof (gfloat);
      floats += conv_work_pitch (needed.width) * needed.height;
    }
  }
  schedule->scratch_bytes = (floats + CONV_WORK_PADDING) * sizeof (gfloat);
}

ConvWorkPlane
conv_schedule_plane (const ConvSchedule *schedule, const ConvStages *stages,
    gint stage, guint8 *scratch)
{
  if (stage == CONV_NO_STAGE)
    return (ConvWorkPlane) { 0 };

  const ConvStage *maker = &stages->at[stage];
  ConvRect window = schedule->windows[stage];

  window.x = conv_modulo (window.x, maker->size.width);
  window.y = conv_modulo (window.y, maker->size.height);
  return (ConvWorkPlane) {
    .data = (gpointer) (scratch + schedule->offsets[stage]),
    .pitch = conv_work_pitch (window.width),
    .window = window,
    .width = maker->size.width,
    .height = maker->size.height,
  };
}
