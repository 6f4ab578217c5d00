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

/* Places in scratch memory, each of which holds one work plane at a time. */
typedef struct {
  gint count;
  gsize floats[CONV_MAX_STAGES];
  gboolean is_taken[CONV_MAX_STAGES];
  gint of_stage[CONV_MAX_STAGES]; /* one more than its index, or 0 */
} Slots;

/* Whether slot `a` must grow less than `b` for that many floats, or else wastes
 * less. */
static gboolean
fits_better (const Slots *slots, gint a, gint b, gsize floats)
{
  return slots->floats[b] < floats
      ? slots->floats[a] > slots->floats[b]
      : slots->floats[a] >= floats && slots->floats[a] < slots->floats[b];
}

static void
take_slot (Slots *slots, const ConvSchedule *schedule, gint stage)
{
  if (stage == CONV_NO_STAGE || slots->of_stage[stage] > 0)
    return;

  const ConvRect window = schedule->windows[stage];
  const gsize floats =
      conv_work_pitch (window.width) * window.height + CONV_WORK_PADDING;
  gint slot = slots->count;

  for (gint i = 0; i < slots->count; i++) {
    if (!slots->is_taken[i] && fits_better (slots, i, slot, floats))
      slot = i;
  }
  slots->count = MAX (slots->count, slot + 1);
  slots->floats[slot] = MAX (slots->floats[slot], floats);
  slots->is_taken[slot] = TRUE;
  slots->of_stage[stage] = slot + 1;
}

/* Going backwards, a plane begins at its last reader and ends at its maker. */
static void
find_slots (Slots *slots, const ConvSchedule *schedule,
    const ConvStages *stages, gint store)
{
  for (gint i = store; i >= 0; i--) {
    const ConvStage *stage = &stages->at[i];

    if (conv_rect_is_empty (schedule->windows[i]))
      continue;
    if (stage->kind != CONV_STAGE_STORE)
      take_slot (slots, schedule, i);
    if (!conv_schedule_has_slabs (schedule, stages, i))
      take_slot (slots, schedule, stage->input);
    take_slot (slots, schedule, stage->addend);
    take_slot (slots, schedule, stage->cross);
    take_slot (slots, schedule, stage->weight);
    if (stage->kind != CONV_STAGE_STORE)
      slots->is_taken[slots->of_stage[i] - 1] = FALSE;
  }
}

static void
place_planes (ConvSchedule *schedule, const ConvStages *stages, gint store)
{
  Slots slots = { 0 };
  gsize starts[CONV_MAX_STAGES + 1] = { 0 };

  find_slots (&slots, schedule, stages, store);
  for (gint i = 0; i < slots.count; i++)
    starts[i + 1] = starts[i] + slots.floats[i] * sizeof (gfloat);
  for (gint i = 0; i <= store; i++)
    schedule->offsets[i] = starts[MAX (slots.of_stage[i] - 1, 0)];
  schedule->scratch_bytes = starts[slots.count];
}

gboolean
conv_schedule_has_slabs (
    const ConvSchedule *schedule, const ConvStages *stages, gint stage)
{
  const ConvStage *own = &stages->at[stage];

  return schedule->n_slabs > 1 &&
      !conv_rect_is_empty (schedule->windows[stage]) &&
      own->kind == CONV_STAGE_CONVOLVE && own->pass.rows == 1 &&
      own->addend == CONV_NO_STAGE &&
      stages->at[own->input].kind != CONV_STAGE_CONVOLVE;
}

static void
walk_back (ConvSchedule *schedule, const ConvStages *stages, gint last)
{
  for (gint i = last; i >= 0; i--) {
    if (!conv_rect_is_empty (schedule->windows[i]) &&
        !conv_schedule_has_slabs (schedule, stages, i))
      require_inputs (schedule, stages, i);
  }
  place_planes (schedule, stages, last);
}

void
conv_schedule_init_slab (ConvSchedule *slab, const ConvSchedule *schedule,
    const ConvStages *stages, gint stage, gint index)
{
  const ConvRect all = schedule->windows[stage];
  const gint rows = conv_divide_up (all.height, schedule->n_slabs);

  *slab = (ConvSchedule) { 0 };
  slab->windows[stage] = conv_rect_intersect (
      all, (ConvRect) { all.x, all.y + index * rows, all.width, rows });
  walk_back (slab, stages, stage);
}

void
conv_schedule_init (ConvSchedule *schedule, const ConvStages *stages,
    gint store, ConvRect window, gint n_slabs)
{
  *schedule = (ConvSchedule) { .n_slabs = n_slabs };
  for (gint i = stages->at[store].group; i <= store; i++) {
    if (stages->at[i].kind == CONV_STAGE_STORE)
      schedule->windows[i] = window;
  }
  walk_back (schedule, stages, store);
  schedule->slab_offset = schedule->scratch_bytes;
  for (gint i = 0; i < store; i++) {
    ConvSchedule slab;

    if (!conv_schedule_has_slabs (schedule, stages, i))
      continue;
    conv_schedule_init_slab (&slab, schedule, stages, i, 0);
    schedule->scratch_bytes = MAX (
        schedule->scratch_bytes, schedule->slab_offset + slab.scratch_bytes);
  }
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
