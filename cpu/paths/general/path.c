/* SPDX-License-Identifier: MIT */

/* Everything, one stage at a time. Usually each thread takes a tile through all
 * stages. If the taps are too long for any tile that it has room for, the
 * threads share each stage of a whole window. */

#include "core/general/run.h"
#include "core/picture/tiling.h"
#include "cpu/paths/general/stages.h"
#include "cpu/threads.h"

#define TILE_BYTES (CONV_CREW_OWN_BYTES / CONV_CPU_MAX_AUTO_THREADS)

/* Each tile repeats the row pass for the rows above and below it, so long
 * columns of taps need tall tiles. */
#define LEAST_TILE_HEIGHT 32
static const struct {
  gint width, rows_per_tap;
} tile_shapes[] = { { 512, 8 }, { 256, 8 }, { 256, 4 }, { 128, 3 } };

/* Of a stage that the threads share. */
#define PART_WIDTH 256
#define PART_HEIGHT 256

typedef struct {
  ConvStages stages;
  ConvRuns *runs[CONV_MAX_STAGES]; /* by stage, or NULL */
} General;

/* The `self` of the stages' functions. */
typedef struct {
  const General *general;
  const ConvCpuJob *job;
  ConvCrew *crew; /* or NULL for a tile */
} Work;

static guint8 *
reserve (gpointer self, gsize bytes, GError **error)
{
  const Work *work = self;

  return conv_scratch_reserve (
      work->crew ? &work->crew->shared : &work->job->scratch->planes, bytes,
      error);
}

typedef struct {
  ConvCpuStageFunc func;
  const ConvCpuStage *stage;
  ConvTiling tiling;
} Parts;

static gboolean
run_part (
    gconstpointer data, gint index, ConvCpuScratch *scratch, GError **error)
{
  const Parts *parts = data;

  return parts->func (parts->stage, conv_tiling_tile (&parts->tiling, index),
      &scratch->line, error);
}

static gboolean
run_stage (
    const Work *work, ConvCpuStageFunc func, ConvCpuStage stage, GError **error)
{
  const Parts parts = { func, &stage,
    { stage.window, PART_WIDTH, PART_HEIGHT } };

  stage.job = work->job;
  if (!work->crew)
    return func (&stage, stage.window, &work->job->scratch->line, error);
  return conv_crew_run (work->crew, conv_tiling_count (&parts.tiling),
      stage.pass
          ? conv_cpu_stage_line_bytes (stage.pass, stage.runs, PART_WIDTH)
          : 0,
      run_part, &parts, error);
}

static gboolean
weigh (gpointer self, const ConvWeightPlane *out, GError **error)
{
  return run_stage (self, conv_cpu_stage_weigh,
      (ConvCpuStage) { .window = out->window,
          .out = { out->data, out->pitch },
          .weights = out },
      error);
}

static gboolean
load (gpointer self, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  return run_stage (self, conv_cpu_stage_load,
      (ConvCpuStage) { .window = out->window, .out = *out, .load = stage },
      error);
}

static const ConvRuns *
runs_of (const General *general, const ConvPass *pass)
{
  for (gint i = 0; i < general->stages.count; i++) {
    if (pass == &general->stages.at[i].pass)
      return general->runs[i];
  }
  return NULL;
}

static const gfloat *
taps_of (const General *general, const ConvPass *pass)
{
  return &g_array_index (general->stages.taps, gfloat, pass->first_tap);
}

static gboolean
convolve (gpointer self, const ConvPass *pass, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  const Work *work = self;
  const ConvCpuStage stage = {
    .window = out->window,
    .out = *out,
    .pass = pass,
    .taps = taps_of (work->general, pass),
    .runs = runs_of (work->general, pass),
    .in = in,
    .addend = addend,
  };

  return run_stage (work, conv_cpu_stage_convolve, stage, error);
}

static gboolean
store (gpointer self, const ConvStore *stage, ConvRect window, GError **error)
{
  return run_stage (self, conv_cpu_stage_store,
      (ConvCpuStage) { .window = window, .store = stage }, error);
}

static gboolean
run_window (Work work, ConvRect pixels, gsize scratch_cap, GError **error)
{
  static const ConvStageFuncs funcs = { reserve, weigh, load, convolve, store };
  const ConvGeneralRun run = {
    .funcs = &funcs,
    .self = &work,
    .scratch_cap = scratch_cap,
    .least_saving = 0.01,
    .stages = &work.general->stages,
    .in = work.job->in,
    .out = work.job->out,
  };

  return conv_general_run (&run, pixels, error);
}

static gboolean
run (gconstpointer data, const ConvCpuJob *job, GError **error)
{
  return run_window ((Work) { data, job }, job->pixels, G_MAXSIZE, error);
}

static gboolean
run_shared (gconstpointer data, const ConvCpuJob *job, const GArray *windows,
    ConvCrew *crew, GError **error)
{
  for (guint i = 0; i < windows->len; i++) {
    if (!run_window ((Work) { data, job, crew },
            g_array_index (windows, ConvRect, i), crew->shared_cap, error))
      return FALSE;
  }
  return TRUE;
}

/* A line may be as long as a row of a work plane. */
static gsize
count_tile_bytes (const General *self, ConvSize tile)
{
  const gint width = tile.width + 2 * self->stages.plan->reach.width;
  gsize line = 0;

  for (gint i = 0; i < self->stages.count; i++)
    line = MAX (line,
        conv_cpu_stage_line_bytes (
            &self->stages.at[i].pass, self->runs[i], width));
  return conv_general_scratch (&self->stages, tile) + line;
}

static void
choose_tiles (ConvCpuPrepared *prepared, const ConvPlan *plan)
{
  const gint rows = conv_plan_tap_rows (plan) - 1;

  prepared->is_shared = TRUE;
  for (gsize i = 0; prepared->is_shared && i < G_N_ELEMENTS (tile_shapes);
      i++) {
    prepared->max_tile = (ConvSize) { tile_shapes[i].width,
      LEAST_TILE_HEIGHT + tile_shapes[i].rows_per_tap * rows };
    prepared->tile_bytes =
        count_tile_bytes (prepared->data, prepared->max_tile);
    prepared->is_shared = prepared->tile_bytes > TILE_BYTES;
  }
}

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *op, const gchar **reason)
{
  if (!prepared->data)
    prepared->data = g_new0 (General, 1);

  General *self = prepared->data;
  const gint first = self->stages.count;

  conv_stages_add (&self->stages, plan, op);
  for (gint i = first; i < self->stages.count; i++) {
    const ConvPass *pass = &self->stages.at[i].pass;

    if (pass->columns > 1)
      self->runs[i] =
          conv_runs_find (taps_of (self, pass), pass->columns, pass->rows, 1);
  }
  choose_tiles (prepared, plan);
  return TRUE;
}

static void
free_general (gpointer data)
{
  General *self = data;

  for (gint i = 0; i < self->stages.count; i++)
    g_clear_pointer (&self->runs[i], conv_runs_free);
  conv_stages_clear (&self->stages);
  g_free (self);
}

const ConvCpuPath conv_cpu_path_general = {
  .parent = CONV_GENERAL_PATH,
  .joins_operations = TRUE,
  .accept = accept,
  .run = run,
  .run_shared = run_shared,
  .free = free_general,
};
