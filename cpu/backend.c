/* SPDX-License-Identifier: MIT */

#include "cpu/backend.h"

#include "core/base/error.h"
#include "core/base/workers.h"
#include "core/picture/tiling.h"
#include "core/region/tiles.h"
#include "core/weights/edges.h"
#include "cpu/blend.h"
#include "cpu/effect/strips.h"
#include "cpu/paths/path.h"
#include "cpu/survey.h"
#include "cpu/threads.h"

#define MIN_TILE_HEIGHT 32
/* Tiles are equally wide, to this many pixels. It divides each path's most. */
#define TILE_ALIGNMENT 16
/* Several, so that a thread that starts late or runs slowly holds up little. */
#define TILES_PER_THREAD 4

/* Of the windows around boxes. Narrower rows would not fill the vector loops.
 */
#define REGION_TILE_WIDTH 64
#define REGION_TILE_HEIGHT 8

/* An operation takes the first that accepts it. */
static const ConvPath *const paths[] = {
  &conv_cpu_path_downsampled.parent,
  &conv_cpu_path_lines_i16.parent,
  &conv_cpu_path_lines_f32.parent,
  &conv_cpu_path_pointwise.parent,
  &conv_cpu_path_general.parent,
  NULL,
};

/* Work that is cut into tiles of its own. */
typedef struct {
  const ConvCpuPath *path;
  ConvCpuPrepared prepared;
} Part;

/* Those of one sweep. */
typedef struct {
  Part at[CONV_MAX_OPERATIONS];
  gint count;
} Parts;

typedef struct {
  ConvBackend parent;
  ConvDsp dsp;
  ConvCrew crew;
  Parts parts[CONV_N_SWEEPS];
  gboolean was_uneven; /* the weights, when they were last surveyed */
} CpuBackend;

typedef struct {
  const Part *part;
  ConvRect pixels;
} Task;

/* One run. */
typedef struct {
  CpuBackend *self;
  const ConvFrame *in, *out;
  GArray *tasks;
  ConvAlphaWatch *watch;
} Job;

static void
reset (ConvBackend *backend, ConvSweepKind sweep)
{
  Parts *parts = &((CpuBackend *) backend)->parts[sweep];

  for (gint i = 0; i < parts->count; i++)
    parts->at[i].path->free (parts->at[i].prepared.data);
  parts->count = 0;
}

static ConvSize
find_halo (const ConvBackend *backend, ConvSweepKind sweep)
{
  const Parts *parts = &((const CpuBackend *) backend)->parts[sweep];
  ConvSize halo = { 0 };

  for (gint i = 0; i < parts->count; i++)
    halo = conv_size_max (halo, parts->at[i].prepared.halo);
  return halo;
}

static gboolean
accept (ConvBackend *backend, ConvSweepKind sweep, gint row,
    const ConvOperation *op, const gchar **reason)
{
  const ConvCpuPath *path = (const ConvCpuPath *) paths[row];
  const ConvPlan *plan = backend->sweeps[sweep].plan;
  Parts *parts = &((CpuBackend *) backend)->parts[sweep];
  Part *part = &parts->at[parts->count];

  for (gint i = 0; path->joins_operations && i < parts->count; i++) {
    if (parts->at[i].path == path)
      return path->accept (&parts->at[i].prepared, plan, op, reason);
  }
  *part = (Part) { .path = path };
  if (!path->accept (&part->prepared, plan, op, reason))
    return FALSE;
  parts->count++;
  return TRUE;
}

/* Tiles are tall, because each repeats the row pass for the rows that its
 * column pass reads above and below it. Side by side they repeat no sum. */
static ConvTiling
choose_tiling (
    const CpuBackend *self, const Part *part, ConvRect window, gint wanted)
{
  const ConvSize most = part->prepared.max_tile;
  const gint min_height =
      MAX (MIN_TILE_HEIGHT, 2 * conv_plan_tap_rows (self->parent.plan));
  const gint columns = conv_divide_up (window.width, most.width);
  const gint bands = MIN (
      conv_divide_up (wanted, columns), MAX (window.height / min_height, 1));

  return (ConvTiling) { window,
    conv_round_up (conv_divide_up (window.width, columns), TILE_ALIGNMENT),
    MIN (conv_divide_up (window.height, bands), most.height) };
}

/* Each window gets its share of the tiles that keep all threads busy. */
static void
add_tasks (
    const Job *job, const Part *part, const ConvRect *windows, guint n_windows)
{
  const CpuBackend *self = job->self;
  const gint all =
      self->crew.n_threads == 1 ? 1 : self->crew.n_threads * TILES_PER_THREAD;
  gdouble area = 0;

  for (guint i = 0; i < n_windows; i++)
    area += conv_rect_area (windows[i]);
  for (guint i = 0; i < n_windows; i++) {
    const ConvRect window = windows[i];
    const ConvTiling tiling = choose_tiling (
        self, part, window, (gint) ceil (all * conv_rect_area (window) / area));

    for (gint j = 0; j < conv_tiling_count (&tiling); j++) {
      const Task task = { part, conv_tiling_tile (&tiling, j) };

      g_array_append_val (job->tasks, task);
    }
  }
}

static ConvCpuJob
describe_job (const Job *job)
{
  const ConvBackend *backend = &job->self->parent;

  return (ConvCpuJob) {
    .in = job->in,
    .out = job->out,
    .mask = backend->mask,
    .watch = job->watch,
    .dsp = &job->self->dsp,
    .stop = &backend->stop,
    /* So that tests without a GPU check what its general path runs. */
    .is_plain = backend->forced == &conv_cpu_path_general.parent,
  };
}

static gboolean
filter_tile (
    gconstpointer data, gint index, ConvCpuScratch *scratch, GError **error)
{
  const Job *job = data;
  const Task *task = &g_array_index (job->tasks, Task, index);
  ConvCpuJob tile = describe_job (job);

  tile.pixels = task->pixels;
  tile.scratch = scratch;
  return task->part->path->run (task->part->prepared.data, &tile, error);
}

static gboolean
run_sweep (Job job, ConvSweepKind sweep, const GArray *windows, GError **error)
{
  const Parts *parts = &job.self->parts[sweep];
  const ConvFrame out =
      conv_sweep_frame (&job.self->parent.sweeps[sweep], job.out);
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  ConvCrew *crew = &job.self->crew;
  gsize tile_bytes = 0;

  job.out = &out;
  job.tasks = tasks;
  conv_crew_limit_shared (crew, job.self->parent.plan);
  for (const Part *part = parts->at; part < parts->at + parts->count; part++) {
    const ConvCpuJob shared = describe_job (&job);

    if (!part->prepared.is_shared) {
      add_tasks (&job, part, (gpointer) windows->data, windows->len);
      tile_bytes = MAX (tile_bytes, part->prepared.tile_bytes);
    } else if (!part->path->run_shared (
                   part->prepared.data, &shared, windows, crew, error)) {
      return FALSE;
    }
  }
  return conv_crew_run (
      crew, (gint) tasks->len, tile_bytes, filter_tile, &job, error);
}

/* Each part of the window is filtered by one sweep. `needed` are the windows
 * that the mask leaves of it. */
static gboolean
run_both_sweeps (
    const Job *job, ConvRect window, const GArray *needed, GError **error)
{
  static const ConvRegionTiles grid = { { REGION_TILE_WIDTH,
      REGION_TILE_HEIGHT } };
  CpuBackend *self = job->self;
  const ConvPlan *plan = self->parent.sweeps[CONV_SWEEP_UNEVEN].plan;
  const ConvWeights weights = conv_backend_uneven_weights (&self->parent);
  g_autoptr (ConvMask) uneven = conv_mask_new_plain (&plan->out);
  g_autoptr (GArray) even_windows = NULL;
  g_autoptr (GArray) uneven_windows = NULL;

  if (weights & CONV_WEIGHT_REGION)
    conv_edges_mark (self->parent.mask, plan, uneven);
  if (weights & CONV_WEIGHT_ALPHA &&
      !conv_cpu_survey (
          plan, job->in, needed, &self->dsp, self->crew.workers, uneven, error))
    return FALSE;
  self->was_uneven = uneven->parts->len > 0;
  if (!self->was_uneven)
    return run_sweep (*job, CONV_SWEEP_EVEN, needed, error);
  conv_region_split (
      self->parent.mask, uneven, window, grid, &even_windows, &uneven_windows);
  return run_sweep (*job, CONV_SWEEP_EVEN, even_windows, error) &&
      run_sweep (*job, CONV_SWEEP_UNEVEN, uneven_windows, error);
}

/* Only for a whole frame without a mask. Another window might be opaque in a
 * cell that is not, and the survey would then give it to the other sweep. */
static gboolean
can_watch_alpha (const CpuBackend *self, ConvRect window)
{
  const ConvBackend *backend = &self->parent;
  const Parts *parts = &self->parts[CONV_SWEEP_EVEN];

  for (gint i = 0; i < parts->count; i++) {
    if (!parts->at[i].prepared.watches_alpha)
      return FALSE;
  }
  return !backend->mask && window.width == backend->plan->out.width &&
      window.height == backend->plan->out.height;
}

/* Starts as if the frame were opaque, and again if it is not. Either way the
 * bytes are those of run_both_sweeps. */
static gboolean
run_while_opaque (
    const Job *job, ConvRect window, const GArray *needed, GError **error)
{
  ConvAlphaWatch watch = conv_alpha_watch_of (job->self->parent.plan);
  Job watched = *job;

  watched.watch = &watch;
  return run_sweep (watched, CONV_SWEEP_EVEN, needed, error) &&
      (!watch.has_tripped || run_both_sweeps (job, window, needed, error));
}

/* A gap of less than the taps' rows is cheaper to filter than to skip. */
static gboolean
filter (const Job *job, ConvRect window, GError **error)
{
  const ConvBackend *backend = &job->self->parent;
  const ConvRegionTiles grid = { { REGION_TILE_WIDTH, REGION_TILE_HEIGHT },
    conv_plan_tap_rows (backend->plan) / 2 };
  g_autoptr (GArray) needed = conv_region_windows (backend->mask, window, grid);

  if (!conv_backend_uneven_weights (backend))
    return run_sweep (*job, CONV_SWEEP_EVEN, needed, error);
  return !job->self->was_uneven && can_watch_alpha (job->self, window)
      ? run_while_opaque (job, window, needed, error)
      : run_both_sweeps (job, window, needed, error);
}

static gboolean
add_residuals (CpuBackend *self, ConvFrame *out, GError **error)
{
  const ConvLayout *layout = &self->parent.plan->out;
  const guint8 *memory = conv_scratch_reserve (&self->crew.residuals,
      conv_frame_add_residuals (out, layout, NULL), error);

  conv_frame_add_residuals (out, layout, memory);
  return memory != NULL;
}

static gboolean
run_masked (CpuBackend *self, const ConvFrame *in, ConvFrame out,
    ConvRect window, GError **error)
{
  const ConvPlan *plan = self->parent.plan;
  const ConvMask *mask = self->parent.mask;

  if (conv_mask_is_soft (mask) && !add_residuals (self, &out, error))
    return FALSE;

  const Job job = { .self = self, .in = in, .out = &out };
  const ConvBlend blend = conv_mask_bind (mask, &plan->out, in, &out, window);
  const ConvTileWalk walk = {
    .blend = &blend,
    .mask = mask,
    .stop = &self->parent.stop,
    .func = conv_cpu_blend_tile,
    .data = &blend,
  };

  return filter (&job, window, error) &&
      conv_walk_window (&walk, window, self->crew.workers, error);
}

static gboolean
check_memory (const ConvFrame *in, const ConvFrame *out, GError **error)
{
  if (in->memory == CONV_MEMORY_HOST && out->memory == CONV_MEMORY_HOST)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
      "the CPU backend cannot reach device memory");
  return FALSE;
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  const Job job = { .self = (CpuBackend *) backend, .in = in, .out = out };

  if (!check_memory (in, out, error))
    return FALSE;
  return backend->mask ? run_masked (job.self, in, *out, window, error)
                       : filter (&job, window, error);
}

static gboolean
paint (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CpuBackend *self = (CpuBackend *) backend;
  const ConvCpuEffect effect = { backend, in, out, &self->dsp, &self->crew };

  return check_memory (in, out, error) &&
      conv_cpu_effect_paint (&effect, window, error);
}

static void
free_backend (ConvBackend *backend)
{
  CpuBackend *self = (CpuBackend *) backend;

  conv_crew_clear (&self->crew);
  reset (backend, CONV_SWEEP_EVEN);
  reset (backend, CONV_SWEEP_UNEVEN);
  g_free (self);
}

ConvBackend *
conv_cpu_backend_new (guint n_threads, GError **error)
{
  static const ConvBackendFuncs funcs = {
    .paths = paths,
    .reset = reset,
    .accept = accept,
    .halo = find_halo,
    .run = run,
    .paint = paint,
    .free = free_backend,
  };
  ConvCrew crew;

  if (!conv_crew_init (&crew, conv_cpu_count_threads (n_threads), error))
    return NULL;

  CpuBackend *self = g_new0 (CpuBackend, 1);

  self->crew = crew;
  conv_dsp_init (&self->dsp, conv_isa_choose ());
  conv_backend_init (
      &self->parent, &funcs, self->dsp.mac_ring ? CONV_HARDWARE_AVX2 : 0);
  return &self->parent;
}
