/* SPDX-License-Identifier: MIT */

#include "core/general/run.h"

#include "core/general/bind.h"
#include "core/general/schedule.h"
#include "core/picture/tiling.h"

/* For taps so long that even a small part reads most of the frame. */
#define SLABS 16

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
run_slab (const ConvGeneralRun *run, const ConvSchedule *schedule, gint stage,
    gint index, guint8 *scratch, GError **error)
{
  const ConvStages *stages = run->stages;
  guint8 *own = scratch + schedule->slab_offset;
  ConvSchedule slab;

  conv_schedule_init_slab (&slab, schedule, stages, stage, index);
  if (conv_rect_is_empty (slab.windows[stage]))
    return TRUE;
  for (gint i = 0; i < stage; i++) {
    if (!conv_rect_is_empty (slab.windows[i]) &&
        !run_stage (run, &slab, i, own, error))
      return FALSE;
  }

  const ConvWorkPlane in =
      conv_schedule_plane (&slab, stages, stages->at[stage].input, own);
  ConvWorkPlane out = conv_schedule_plane (&slab, stages, stage, own);

  out.data = conv_schedule_plane (schedule, stages, stage, scratch).data +
      out.pitch * (slab.windows[stage].y - schedule->windows[stage].y);
  return run->funcs->convolve (run->self, &stages->at[stage].pass, &in,
      &(ConvWorkPlane) { 0 }, &out, error);
}

static gboolean
run_schedule (
    const ConvGeneralRun *run, const ConvSchedule *schedule, GError **error)
{
  /* Constants need no bytes, but NULL would mean a failure. */
  guint8 *scratch =
      run->funcs->reserve (run->self, MAX (schedule->scratch_bytes, 1), error);
  gboolean ok = scratch != NULL;

  for (gint i = 0; ok && i < run->stages->count; i++) {
    if (conv_schedule_has_slabs (schedule, run->stages, i)) {
      for (gint j = 0; ok && j < schedule->n_slabs; j++)
        ok = run_slab (run, schedule, i, j, scratch, error);
    } else if (!conv_rect_is_empty (schedule->windows[i])) {
      ok = run_stage (run, schedule, i, scratch, error);
    }
  }
  return ok;
}

/* How a window is cut. */
typedef struct {
  ConvSize size;
  gint n_slabs;
  gsize bytes; /* of scratch */
} Parts;

/* The scratch is that of a part in the middle of the window, where the plane's
 * edges save it the least. */
static Parts
measure_parts (const ConvStages *stages, gint store, ConvRect window,
    ConvSize size, gint n_slabs)
{
  const ConvRect part = { window.x + (window.width - size.width) / 2,
    window.y + (window.height - size.height) / 2, size.width, size.height };
  ConvSchedule schedule;

  conv_schedule_init (&schedule, stages, store, part, n_slabs);
  return (Parts) { size, n_slabs, schedule.scratch_bytes };
}

/* Halving ends once the taps' radius outweighs the part, since it then mostly
 * repeats work. */
static Parts
halve_parts (
    const ConvGeneralRun *run, gint store, ConvRect window, gint n_slabs)
{
  Parts parts = measure_parts (run->stages, store, window,
      (ConvSize) { window.width, window.height }, n_slabs);

  while (parts.bytes > run->scratch_cap) {
    const ConvSize size = parts.size;
    const Parts narrow = measure_parts (run->stages, store, window,
        (ConvSize) { (size.width + 1) / 2, size.height }, n_slabs);
    const Parts flat = measure_parts (run->stages, store, window,
        (ConvSize) { size.width, (size.height + 1) / 2 }, n_slabs);
    const Parts least = narrow.bytes < flat.bytes ? narrow : flat;

    if ((gdouble) least.bytes > (gdouble) parts.bytes * (1 - run->least_saving))
      break;
    parts = least;
  }
  return parts;
}

static gboolean
run_store (
    const ConvGeneralRun *run, gint store, ConvRect window, GError **error)
{
  Parts parts = halve_parts (run, store, window, 1);

  if (parts.bytes > run->scratch_cap)
    parts = halve_parts (run, store, window, SLABS);

  const ConvTiling tiling = { window, parts.size.width, parts.size.height };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++) {
    ConvSchedule schedule;

    conv_schedule_init (&schedule, run->stages, store,
        conv_tiling_tile (&tiling, i), parts.n_slabs);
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

    bytes = MAX (bytes,
        measure_parts (
            stages, i, whole, (ConvSize) { part.width, part.height }, 1)
            .bytes);
  }
  return bytes;
}
