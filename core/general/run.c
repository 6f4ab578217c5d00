/* SPDX-License-Identifier: MIT */

#include "core/general/run.h"

#include "core/general/bind.h"
#include "core/general/schedule.h"
#include "core/picture/tiling.h"

/* A window that passes the plane's far edges has up to four parts. */
static gboolean
weigh (const ConvGeneralRun *run, const ConvStage *stage,
    const ConvWorkPlane *out, GError **error)
{
  const ConvGrid *grid =
      &conv_plan_target (run->stages->plan, stage->channel)->grid;
  const ConvRect whole = { 0, 0, out->width, out->height };

  for (gint i = 0; i < 4; i++) {
    const ConvRect moved = { out->window.x - i % 2 * out->width,
      out->window.y - i / 2 * out->height, out->window.width,
      out->window.height };
    const ConvRect part = conv_rect_intersect (moved, whole);

    if (conv_rect_is_empty (part))
      continue;

    const ConvWeightPlane plane = {
      .data = out->data + (part.y - moved.y) * out->pitch + (part.x - moved.x),
      .pitch = out->pitch,
      .window = part,
      .grid = *grid,
    };

    if (!run->funcs->weigh (run->self, &plane, error))
      return FALSE;
  }
  return TRUE;
}

static ConvStore
bind_store (const ConvGeneralRun *run, const ConvStage *stage,
    const ConvSchedule *schedule, guint8 *scratch)
{
  const ConvStages *stages = run->stages;
  ConvStore store = conv_store_bind (stages->plan, stage->channel, run->out);

  store.in = conv_schedule_plane (schedule, stages, stage->input, scratch);
  store.cross = conv_schedule_plane (schedule, stages, stage->cross, scratch);
  store.weight = conv_schedule_plane (schedule, stages, stage->weight, scratch);
  return store;
}

static gboolean
run_stage (const ConvGeneralRun *run, const ConvSchedule *schedule, gint index,
    guint8 *scratch, GError **error)
{
  const ConvStages *stages = run->stages;
  const ConvStage *stage = &stages->at[index];

  if (stage->kind == CONV_STAGE_STORE) {
    const ConvStore store = bind_store (run, stage, schedule, scratch);

    return run->funcs->store (
        run->self, &store, schedule->windows[index], error);
  }

  const ConvWorkPlane out =
      conv_schedule_plane (schedule, stages, index, scratch);
  const ConvWorkPlane in =
      conv_schedule_plane (schedule, stages, stage->input, scratch);

  if (stage->kind == CONV_STAGE_WEIGH)
    return weigh (run, stage, &out, error);
  if (stage->kind == CONV_STAGE_LOAD) {
    ConvLoad load = conv_load_bind (stages->plan, stage->channel, run->in);

    load.region = in;
    return run->funcs->load (run->self, &load, &out, error);
  }

  const ConvWorkPlane addend =
      conv_schedule_plane (schedule, stages, stage->addend, scratch);

  return run->funcs->convolve (
      run->self, &stage->pass, &in, &addend, &out, error);
}

static gboolean
run_schedule (
    const ConvGeneralRun *run, const ConvSchedule *schedule, GError **error)
{
  guint8 *scratch =
      run->funcs->reserve (run->self, schedule->scratch_bytes, error);

  if (!scratch)
    return FALSE;
  for (gint i = 0; i < run->stages->count; i++) {
    if (!conv_rect_is_empty (schedule->windows[i]) &&
        !run_stage (run, schedule, i, scratch, error))
      return FALSE;
  }
  return TRUE;
}

/* The scratch that a part needs in the middle of the window, where the plane's
 * edges save it the least. */
static gsize
part_scratch (
    const ConvStages *stages, gint store, ConvRect window, ConvRect part)
{
  ConvSchedule schedule;

  part.x = window.x + (window.width - part.width) / 2;
  part.y = window.y + (window.height - part.height) / 2;
  conv_schedule_init (&schedule, stages, store, part);
  return schedule.scratch_bytes;
}

/* The size of the parts to cut the window into. Halving ends once the taps'
 * radius outweighs the part, since it then mostly repeats work. */
static ConvRect
choose_part (const ConvGeneralRun *run, gint store, ConvRect window)
{
  ConvRect part = window;
  gsize bytes = part_scratch (run->stages, store, window, part);

  while (bytes > run->scratch_cap) {
    const ConvRect narrow = { 0, 0, (part.width + 1) / 2, part.height };
    const ConvRect flat = { 0, 0, part.width, (part.height + 1) / 2 };
    const gsize narrow_bytes =
        part_scratch (run->stages, store, window, narrow);
    const gsize flat_bytes = part_scratch (run->stages, store, window, flat);
    const gsize fewest = MIN (narrow_bytes, flat_bytes);

    if ((gdouble) fewest > (gdouble) bytes * (1 - run->least_saving))
      break;
    part = narrow_bytes < flat_bytes ? narrow : flat;
    bytes = fewest;
  }
  return part;
}

static gboolean
run_store (
    const ConvGeneralRun *run, gint store, ConvRect window, GError **error)
{
  const ConvRect part = choose_part (run, store, window);
  const ConvTiling tiling = { window, part.width, part.height };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++) {
    ConvSchedule schedule;

    conv_schedule_init (
        &schedule, run->stages, store, conv_tiling_tile (&tiling, i));
    if (!run_schedule (run, &schedule, error))
      return FALSE;
  }
  return TRUE;
}

static const ConvComponent *
target_of (const ConvGeneralRun *run, gint store)
{
  return conv_plan_target (run->stages->plan, run->stages->at[store].channel);
}

/* Repeats the last column in the spare one after it. Nothing reads that, but it
 * would otherwise hold whatever the memory held. */
static gboolean
fill_spare_column (
    const ConvGeneralRun *run, gint store, ConvRect window, GError **error)
{
  const ConvComponent *target = target_of (run, store);
  const ConvRect last = { run->stages->at[store].size.width - 1, window.y, 1,
    window.height };
  ConvFrame moved = *run->out;
  ConvGeneralRun beside = *run;

  moved.data[target->plane] += target->step;
  beside.out = &moved;
  return run_store (&beside, store, last, error);
}

static gboolean
run_pixels (
    const ConvGeneralRun *run, gint store, ConvRect pixels, GError **error)
{
  ConvRect window = conv_grid_window (&target_of (run, store)->grid, pixels);
  const gboolean has_spare =
      window.x + window.width > run->stages->at[store].size.width;

  window.width -= has_spare;
  if (conv_rect_is_empty (window))
    return TRUE;
  return run_store (run, store, window, error) &&
      (!has_spare || fill_spare_column (run, store, window, error));
}

gboolean
conv_general_run (const ConvGeneralRun *run, ConvRect pixels, GError **error)
{
  for (gint i = 0; i < run->stages->count; i++) {
    if (run->stages->at[i].group != CONV_NO_STAGE &&
        !run_pixels (run, i, pixels, error))
      return FALSE;
  }
  return TRUE;
}

gsize
conv_general_scratch (const ConvStages *stages, ConvSize pixels)
{
  gsize bytes = 0;

  for (gint i = 0; i < stages->count; i++) {
    const ConvStage *stage = &stages->at[i];

    if (stage->group == CONV_NO_STAGE)
      continue;

    const ConvRect whole = { 0, 0, stage->size.width, stage->size.height };
    const ConvRect part = conv_rect_intersect (whole,
        conv_grid_window (
            &conv_plan_target (stages->plan, stage->channel)->grid,
            (ConvRect) { 0, 0, pixels.width, pixels.height }));

    bytes = MAX (bytes, part_scratch (stages, i, whole, part));
  }
  return bytes;
}
