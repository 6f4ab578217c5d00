/* SPDX-License-Identifier: MIT */

#include "cpu/backend.h"

#include "core/error.h"
#include "core/tiling.h"
#include "cpu/fused.h"
#include "cpu/stages.h"
#include "cpu/workers.h"

/* One element should not take all of a large machine unasked. */
#define MAX_AUTO_THREADS 16
#define MAX_THREADS 256

#define SCRATCH_CAP_PER_THREAD ((gsize) 32 << 20)
#define GENERAL_TILE_WIDTH 256
#define MIN_TILE_HEIGHT 32
/* Several, so that a thread that starts late or runs slowly holds up little. */
#define TILES_PER_THREAD 4

typedef struct {
  ConvBackend parent;
  gint n_threads;
  ConvWorkers *workers;
  ConvCpuStages *threads;
  ConvRecipe *recipes[CONV_MAX_PLANES]; /* of the tuned planes */
} CpuBackend;

/* One run. Tasks are the tiles of the first plane, then of the next. */
typedef struct {
  CpuBackend *self;
  const ConvFrame *in, *out;
  ConvTiling tilings[CONV_MAX_PLANES]; /* in frame pixels */
} Job;

static const ConvRowFuncs *
choose_row_funcs (void)
{
#ifdef CONV_HAVE_AVX2
  if (g_strcmp0 (g_getenv ("CUDACONV_CPU"), "portable") != 0 &&
      __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return &conv_rows_avx2;
#endif
  return &conv_rows_portable;
}

static void
clear_recipes (CpuBackend *self)
{
  for (gint plane = 0; plane < CONV_MAX_PLANES; plane++)
    g_clear_pointer (&self->recipes[plane], conv_recipe_free);
}

static guint
prepare (ConvBackend *backend, gboolean may_tune)
{
  CpuBackend *self = (CpuBackend *) backend;
  guint tuned = 0;

  for (gint i = 0; i < self->n_threads; i++)
    self->threads[i].plan = backend->plan;
  clear_recipes (self);
  for (gint plane = 0; may_tune && plane < backend->plan->out.n_planes;
      plane++) {
    self->recipes[plane] = conv_recipe_new (backend->plan, plane);
    if (self->recipes[plane])
      tuned |= 1U << plane;
  }
  return tuned;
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
choose_tiling (const CpuBackend *self, gint plane, ConvRect window)
{
  const ConvRecipe *recipe = self->recipes[plane];
  const gint width = recipe
      ? conv_fused_tile_width (recipe) << recipe->fusion.geometry.x_shift
      : GENERAL_TILE_WIDTH;
  const gint wanted =
      self->n_threads == 1 ? 1 : self->n_threads * TILES_PER_THREAD;
  const gint min_height =
      MAX (MIN_TILE_HEIGHT, 2 * most_tap_rows (self->parent.plan));
  const gint bands =
      MIN (conv_divide_up (wanted, conv_divide_up (window.width, width)),
          MAX (window.height / min_height, 1));

  return (ConvTiling) { window, width, conv_divide_up (window.height, bands) };
}

static gboolean
run_tile (const Job *job, gint plane, ConvRect pixels, ConvCpuStages *thread,
    GError **error)
{
  const ConvBackend *backend = &job->self->parent;
  const ConvRecipe *recipe = job->self->recipes[plane];

  if (recipe) {
    const ConvRect tile =
        conv_component_window (&recipe->fusion.geometry, pixels);

    return conv_rect_is_empty (tile) ||
        conv_fused_run (recipe, job->in, job->out, tile, thread->rows,
            &thread->planes, error);
  }

  const ConvGeneralRun general = { &conv_cpu_stage_funcs, thread,
    SCRATCH_CAP_PER_THREAD, backend->plan, job->in, job->out };

  return conv_general_run_plane (&general, plane, pixels, error);
}

static gboolean
run_task (gpointer data, gint task, gint thread, GError **error)
{
  const Job *job = data;
  gint plane = 0;

  while (task >= conv_tiling_count (&job->tilings[plane]))
    task -= conv_tiling_count (&job->tilings[plane++]);
  return run_tile (job, plane, conv_tiling_tile (&job->tilings[plane], task),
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
  for (gint plane = 0; plane < backend->plan->out.n_planes; plane++) {
    job.tilings[plane] = choose_tiling (job.self, plane, window);
    n_tasks += conv_tiling_count (&job.tilings[plane]);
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
  for (gint i = 0; i < count; i++)
    self->threads[i].rows = choose_row_funcs ();
  return &self->parent;
}
