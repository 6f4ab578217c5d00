/* SPDX-License-Identifier: MIT */

#include "cpu/backend.h"

#include "core/base/error.h"
#include "core/base/workers.h"
#include "core/picture/tiling.h"
#include "core/region/tiles.h"
#include "cpu/blend.h"
#include "cpu/dsp/dsp.h"
#include "cpu/paths/general.h"
#include "cpu/paths/lines_f32.h"
#include "cpu/paths/lines_i16.h"

#define MAX_RECIPES (CONV_MAX_FIELDS * CONV_MAX_PLANES)

#define SCRATCH_CAP_PER_THREAD ((gsize) 32 << 20)

/* The general path's work planes should stay in the cache, unless long columns
 * of taps need taller tiles. */
#define GENERAL_TILE_WIDTH 512
#define GENERAL_TILE_HEIGHT 32
#define TILE_ROWS_PER_TAP 8

#define MIN_TILE_HEIGHT 32
/* Several, so that a thread that starts late or runs slowly holds up little. */
#define TILES_PER_THREAD 4

/* Of the windows around boxes. Narrower rows would not fill the vector loops.
 */
#define REGION_TILE_WIDTH 64
#define REGION_TILE_HEIGHT 8

typedef struct {
  ConvBackend parent;
  gint n_threads;
  ConvWorkers *workers;
  ConvCpuStages *threads;
  const ConvPairFuncs *pairs; /* NULL if the processor has none */
  /* Each is one part of a run. A last, NULL one stands for the general path. */
  ConvRecipe *recipes[MAX_RECIPES + 1];
  gint n_parts;
  ConvScratch residuals;
} CpuBackend;

typedef struct {
  gint part;
  ConvRect pixels;
} Task;

/* One run. */
typedef struct {
  CpuBackend *self;
  const ConvFrame *in, *out;
  GArray *tasks;
  ConvBlend blend;
  gint first_band; /* of the blend */
} Job;

static void
choose_funcs (CpuBackend *self, gboolean may_tune)
{
  const ConvCpuFuncs funcs = conv_cpu_choose_funcs ();

  self->pairs = funcs.pairs;
  for (gint i = 0; i < self->n_threads; i++) {
    self->threads[i].rows = funcs.rows;
    self->threads[i].samples = may_tune ? funcs.samples : &conv_samples_plain;
  }
}

static void
clear_recipes (CpuBackend *self)
{
  for (; self->n_parts > 0; self->n_parts--)
    g_clear_pointer (&self->recipes[self->n_parts - 1], conv_recipe_free);
}

static ConvStageSet
prepare (ConvBackend *backend, gboolean may_tune)
{
  CpuBackend *self = (CpuBackend *) backend;
  ConvStageSet general = conv_plan_stores (backend->plan);

  for (gint i = 0; i < self->n_threads; i++)
    self->threads[i].plan = backend->plan;
  choose_funcs (self, may_tune);
  clear_recipes (self);
  for (ConvStageSet left = may_tune ? general : 0; left;
      left = conv_rest_of (left) & general) {
    ConvRecipe *recipe = conv_recipe_new (
        backend->plan, conv_first_of (left), self->pairs != NULL);

    if (recipe) {
      self->recipes[self->n_parts++] = recipe;
      general &= ~recipe->fusion.stores;
    }
  }
  self->n_parts += general != 0;
  return general;
}

static gint
most_tap_rows (const ConvPlan *plan)
{
  gint rows = 1;

  for (gint i = 0; i < plan->n_stages; i++)
    rows = MAX (rows, plan->stages[i].filter.rows);
  return rows;
}

/* Tiles are tall, because each repeats the row pass for the rows that its
 * column pass reaches above and below it. Side by side they repeat no sum. */
static ConvTiling
choose_tiling (const CpuBackend *self, gint part, ConvRect window, gint wanted)
{
  const ConvRecipe *recipe = self->recipes[part];
  const gint width = recipe
      ? conv_fused_tile_width (recipe) << recipe->fusion.geometry.grid.x_shift
      : GENERAL_TILE_WIDTH;

  const gint tap_rows = most_tap_rows (self->parent.plan);
  const gint min_height = MAX (MIN_TILE_HEIGHT, 2 * tap_rows);
  const gint bands =
      MIN (conv_divide_up (wanted, conv_divide_up (window.width, width)),
          MAX (window.height / min_height, 1));
  const gint height = conv_divide_up (window.height, bands);
  const gint general_height =
      GENERAL_TILE_HEIGHT + TILE_ROWS_PER_TAP * (tap_rows - 1);

  return (ConvTiling) { window, width,
    recipe ? height : MIN (height, general_height) };
}

/* Each window gets its share of the tiles that keep all threads busy. */
static void
add_tasks (const Job *job, const ConvRect *windows, guint n_windows)
{
  const CpuBackend *self = job->self;
  const gint all =
      self->n_threads == 1 ? 1 : self->n_threads * TILES_PER_THREAD;
  gdouble area = 0;

  for (guint i = 0; i < n_windows; i++)
    area += conv_rect_area (windows[i]);
  for (guint i = 0; i < n_windows * self->n_parts; i++) {
    const ConvRect window = windows[i % n_windows];
    const gint part = (gint) (i / n_windows);
    const ConvTiling tiling = choose_tiling (
        self, part, window, (gint) ceil (all * conv_rect_area (window) / area));

    for (gint j = 0; j < conv_tiling_count (&tiling); j++) {
      const Task task = { part, conv_tiling_tile (&tiling, j) };

      g_array_append_val (job->tasks, task);
    }
  }
}

static gboolean
sweep_tile (const Job *job, const ConvRecipe *recipe, ConvRect pixels,
    ConvCpuStages *stages, GError **error)
{
  ConvTile tile = conv_tile_bind (recipe, stages->rows, job->in, job->out,
      conv_grid_window (&recipe->fusion.geometry.grid, pixels));

  tile.stop = stages->stop;
  if (conv_rect_is_empty (tile.rect))
    return TRUE;
  return recipe->pairing
      ? conv_paired_run (&tile, job->self->pairs, &stages->planes, error)
      : conv_fused_run (&tile, &stages->planes, error);
}

static gboolean
filter_tile (gpointer data, gint index, gint thread, GError **error)
{
  const Job *job = data;
  const Task *task = &g_array_index (job->tasks, Task, index);
  const ConvBackend *backend = &job->self->parent;
  const ConvRecipe *recipe = job->self->recipes[task->part];
  ConvCpuStages *stages = &job->self->threads[thread];

  if (recipe)
    return sweep_tile (job, recipe, task->pixels, stages, error);

  const ConvGeneralRun general = { &conv_cpu_stage_funcs, stages,
    SCRATCH_CAP_PER_THREAD, backend->plan, job->in, job->out };

  return conv_general_run (
      &general, backend->general_stores, task->pixels, error);
}

static gboolean
filter_windows (
    Job *job, const ConvRect *windows, guint n_windows, GError **error)
{
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));

  job->tasks = tasks;
  add_tasks (job, windows, n_windows);
  return conv_workers_run (
      job->self->workers, (gint) tasks->len, filter_tile, job, error);
}

static gboolean
blend_band (gpointer data, gint index, gint thread, GError **error)
{
  const Job *job = data;

  return conv_cpu_blend_band (&job->blend, job->self->parent.mask->boxes,
      (job->first_band + index) * CONV_BLEND_BAND_ROWS, &job->self->parent.stop,
      error);
}

static gboolean
add_residuals (CpuBackend *self, ConvFrame *out, GError **error)
{
  const ConvLayout *layout = &self->parent.plan->out;
  const guint8 *memory = conv_scratch_reserve (
      &self->residuals, conv_frame_add_residuals (out, layout, NULL), error);

  conv_frame_add_residuals (out, layout, memory);
  return memory != NULL;
}

/* A gap of less than the taps' rows is cheaper to filter than to skip. */
static gboolean
run_masked (CpuBackend *self, const ConvFrame *in, ConvFrame out,
    ConvRect window, GError **error)
{
  const ConvPlan *plan = self->parent.plan;
  const ConvMask *mask = self->parent.mask;
  const ConvRegionTiles grid = { { REGION_TILE_WIDTH, REGION_TILE_HEIGHT },
    most_tap_rows (plan) / 2 };

  if (conv_mask_is_soft (mask) && !add_residuals (self, &out, error))
    return FALSE;

  g_autoptr (GArray) windows = conv_region_windows (mask, window, grid);
  Job job = { self, in, &out,
    .blend = conv_mask_bind (mask, &plan->out, in, &out, window),
    .first_band = window.y / CONV_BLEND_BAND_ROWS };

  return filter_windows (&job, (gpointer) windows->data, windows->len, error) &&
      conv_workers_run (self->workers,
          conv_cells_touched (
              window.y, window.y + window.height, CONV_BLEND_BAND_ROWS),
          blend_band, &job, error);
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  Job job = { (CpuBackend *) backend, in, out };

  if (in->memory != CONV_MEMORY_HOST || out->memory != CONV_MEMORY_HOST) {
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
        "the CPU backend cannot reach device memory");
    return FALSE;
  }
  return backend->mask ? run_masked (job.self, in, *out, window, error)
                       : filter_windows (&job, &window, 1, error);
}

static void
free_backend (ConvBackend *backend)
{
  CpuBackend *self = (CpuBackend *) backend;

  conv_workers_free (self->workers);
  clear_recipes (self);
  for (gint i = 0; i < self->n_threads; i++) {
    conv_scratch_clear (&self->threads[i].planes);
    conv_scratch_clear (&self->threads[i].line);
  }
  conv_scratch_clear (&self->residuals);
  g_free (self->threads);
  g_free (self);
}

ConvBackend *
conv_cpu_backend_new (guint n_threads, GError **error)
{
  static const ConvBackendFuncs funcs = { prepare, run, free_backend };
  const gint count = conv_cpu_count_threads (n_threads);
  ConvWorkers *workers = conv_workers_new (count, error);

  if (!workers)
    return NULL;

  CpuBackend *self = g_new0 (CpuBackend, 1);

  self->parent.funcs = &funcs;
  self->n_threads = count;
  self->workers = workers;
  self->threads = g_new0 (ConvCpuStages, count);
  for (gint i = 0; i < count; i++)
    self->threads[i].stop = &self->parent.stop;
  return &self->parent;
}
