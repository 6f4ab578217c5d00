/* SPDX-License-Identifier: MIT */

#include "cpu/backend.h"

#include "core/error.h"
#include "core/tiling.h"
#include "core/workers.h"
#include "cpu/fused.h"
#include "cpu/stages.h"

/* One element should not take all of a large machine unasked. */
#define MAX_AUTO_THREADS 16
#define MAX_THREADS 256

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

typedef struct {
  ConvBackend parent;
  gint n_threads;
  ConvWorkers *workers;
  ConvCpuStages *threads;
  /* Each is one part of a run. A last, NULL one stands for the general path. */
  ConvRecipe *recipes[MAX_RECIPES + 1];
  gint n_parts;
} CpuBackend;

/* One run. Tasks are the tiles of the first part, then of the next. */
typedef struct {
  CpuBackend *self;
  const ConvFrame *in, *out;
  ConvTiling tilings[MAX_RECIPES + 1]; /* in frame pixels */
} Job;

static void
choose_funcs (ConvCpuStages *thread, gboolean may_tune)
{
  thread->rows = &conv_rows_portable;
  thread->samples = &conv_samples_portable;
#ifdef CONV_HAVE_AVX2
  if (g_strcmp0 (g_getenv ("CUDACONV_CPU"), "portable") != 0 &&
      __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma")) {
    thread->rows = &conv_rows_avx2;
    thread->samples = &conv_samples_avx2;
  }
#endif
  if (!may_tune)
    thread->samples = &conv_samples_plain;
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

  for (gint i = 0; i < self->n_threads; i++) {
    self->threads[i].plan = backend->plan;
    choose_funcs (&self->threads[i], may_tune);
  }
  clear_recipes (self);
  for (ConvStageSet left = may_tune ? general : 0; left;
      left = conv_rest_of (left) & general) {
    ConvRecipe *recipe = conv_recipe_new (backend->plan, conv_first_of (left));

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
choose_tiling (const CpuBackend *self, gint part, ConvRect window)
{
  const ConvRecipe *recipe = self->recipes[part];
  const gint width = recipe
      ? conv_fused_tile_width (recipe) << recipe->fusion.geometry.grid.x_shift
      : GENERAL_TILE_WIDTH;
  const gint wanted =
      self->n_threads == 1 ? 1 : self->n_threads * TILES_PER_THREAD;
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

static gboolean
run_tile (const Job *job, gint part, ConvRect pixels, ConvCpuStages *thread,
    GError **error)
{
  const ConvBackend *backend = &job->self->parent;
  const ConvRecipe *recipe = job->self->recipes[part];

  if (recipe) {
    const ConvRect tile =
        conv_grid_window (&recipe->fusion.geometry.grid, pixels);

    return conv_rect_is_empty (tile) ||
        conv_fused_run (recipe, job->in, job->out, tile, thread->rows,
            &thread->planes, error);
  }

  const ConvGeneralRun general = { &conv_cpu_stage_funcs, thread,
    SCRATCH_CAP_PER_THREAD, backend->plan, job->in, job->out };

  return conv_general_run (&general, backend->general_stores, pixels, error);
}

static gboolean
run_task (gpointer data, gint task, gint thread, GError **error)
{
  const Job *job = data;
  gint part = 0;

  while (task >= conv_tiling_count (&job->tilings[part]))
    task -= conv_tiling_count (&job->tilings[part++]);
  return run_tile (job, part, conv_tiling_tile (&job->tilings[part], task),
      &job->self->threads[thread], error);
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  Job job = { .self = (CpuBackend *) backend, .in = in, .out = out };
  gint n_tasks = 0;

  if (in->memory != CONV_MEMORY_HOST || out->memory != CONV_MEMORY_HOST) {
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
        "the CPU backend cannot reach device memory");
    return FALSE;
  }
  for (gint part = 0; part < job.self->n_parts; part++) {
    job.tilings[part] = choose_tiling (job.self, part, window);
    n_tasks += conv_tiling_count (&job.tilings[part]);
  }
  return conv_workers_run (job.self->workers, n_tasks, run_task, &job, error);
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
  g_free (self->threads);
  g_free (self);
}

ConvBackend *
conv_cpu_backend_new (guint n_threads, GError **error)
{
  static const ConvBackendFuncs funcs = { prepare, run, free_backend };
  const gint count =
      (gint) (n_threads > 0 ? MIN (n_threads, MAX_THREADS)
                            : MIN (g_get_num_processors (), MAX_AUTO_THREADS));
  ConvWorkers *workers = conv_workers_new (count, error);

  if (!workers)
    return NULL;

  CpuBackend *self = g_new0 (CpuBackend, 1);

  self->parent.funcs = &funcs;
  self->n_threads = count;
  self->workers = workers;
  self->threads = g_new0 (ConvCpuStages, count);
  return &self->parent;
}
