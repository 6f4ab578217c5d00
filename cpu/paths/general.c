/* SPDX-License-Identifier: MIT */

#include "cpu/paths/general.h"

#include <string.h>

#include "core/general/run.h"
#include "core/picture/pitch.h"
#include "cpu/weights.h"

#define SCRATCH_CAP_PER_THREAD ((gsize) 32 << 20)

/* The work planes should stay in the cache, unless long columns of taps need
 * taller tiles. */
#define TILE_WIDTH 512
#define TILE_HEIGHT 32
#define TILE_ROWS_PER_TAP 8

G_STATIC_ASSERT (CONV_ROW_OVERRUN <= CONV_WORK_PADDING);

/* The `self` of the stages' functions. */
typedef struct {
  const ConvCpuJob *job;
  const gfloat *taps; /* the stages' pool */
} Tile;

/* One convolve stage at work. */
typedef struct {
  ConvMacFunc mac;
  const ConvPass *pass;
  const gfloat *taps;
  const ConvWorkPlane *in;
  gint x, width; /* of the output */
  gfloat *line;  /* room for width + columns - 1 samples */
} Convolution;

static guint8 *
reserve (gpointer self, gsize bytes, GError **error)
{
  const Tile *tile = self;

  return conv_scratch_reserve (&tile->job->scratch->planes, bytes, error);
}

static gboolean
weigh (gpointer self, const ConvWeightPlane *out, GError **error)
{
  const Tile *tile = self;

  conv_cpu_weigh (tile->job->mask, out);
  return conv_stop_check (tile->job->stop, error);
}

static gboolean
load (gpointer self, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  const Tile *tile = self;
  const ConvRect window = out->window;

  for (gint row = 0; row < window.height; row++) {
    if (!conv_stop_check (tile->job->stop, error))
      return FALSE;
    tile->job->dsp->load (stage, window.x, window.y + row, window.width,
        out->data + row * out->pitch);
  }
  return TRUE;
}

static gboolean
store (gpointer self, const ConvStore *stage, ConvRect window, GError **error)
{
  const Tile *tile = self;

  for (gint y = window.y; y < window.y + window.height; y++)
    tile->job->dsp->store (stage, window.x, y, window.width);
  return TRUE;
}

/* Fills line[begin..end-1]. */
static void
gather (const Convolution *job, const gfloat *samples, gint begin, gint end)
{
  const gint first = job->x + job->pass->left;

  for (gint i = begin; i < end; i++) {
    const gint column =
        conv_work_column (job->in, job->pass->border, first + i);

    job->line[i] = column == CONV_OUTSIDE ? job->pass->beyond : samples[column];
  }
}

static const gfloat *
fill_with_border (const Convolution *job, gint count)
{
  for (gint i = 0; i < count; i++)
    job->line[i] = job->pass->beyond;
  return job->line;
}

/* Returns the samples that a row of taps reads in row y: in place where the
 * work plane holds them in order, else gathered into `line`. */
static const gfloat *
extend_row (const Convolution *job, gint y)
{
  const ConvWorkPlane *in = job->in;
  const gint count = job->width + job->pass->columns - 1;
  const gint row = conv_work_row (in, job->pass->border, y);
  const gint start = job->x + job->pass->left - in->window.x;

  if (row == CONV_OUTSIDE)
    return fill_with_border (job, count);

  const gfloat *samples = in->data + row * in->pitch;
  const gint left = CLAMP (-start, 0, count);
  const gint right = CLAMP (in->window.width - start, left, count);

  if (left == 0 && right == count)
    return samples + start;
  gather (job, samples, 0, left);
  memcpy (job->line + left, samples + (start + left),
      (right - left) * sizeof (gfloat));
  gather (job, samples, right, count);
  return job->line;
}

static void
sum_by_rows (const Convolution *job, gint y, gfloat *sums)
{
  const ConvPass *pass = job->pass;
  const gfloat *taps = job->taps;
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint row = 0; row < pass->rows; row++, taps += pass->columns) {
    const gfloat *samples = extend_row (job, y + pass->top + row);

    for (gint first = 0; first < pass->columns; first += CONV_TAP_BLOCK) {
      const gint count = MIN (CONV_TAP_BLOCK, pass->columns - first);

      for (gint i = 0; i < count; i++)
        sources[i] = samples + first + i;
      job->mac (
          sums, sources, taps + first, count, job->width, row + first > 0);
    }
  }
}

/* The same for a single column of taps, which takes many rows at once. `line`
 * holds the zero border. */
static void
sum_column (const Convolution *job, gint y, gfloat *sums)
{
  const ConvPass *pass = job->pass;
  const ConvWorkPlane *in = job->in;
  const gfloat *column = in->data + (job->x - in->window.x);
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint first = 0; first < pass->rows; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, pass->rows - first);

    for (gint i = 0; i < count; i++) {
      const gint row =
          conv_work_row (in, pass->border, y + pass->top + first + i);

      sources[i] = row == CONV_OUTSIDE ? job->line : column + row * in->pitch;
    }
    job->mac (sums, sources, job->taps + first, count, job->width, first > 0);
  }
}

static void
finish_row (ConvPass pass, ConvWorkPlane addend, ConvWorkPlane out, gint row)
{
  gfloat *sums = out.data + row * out.pitch;

  if (pass.gain == 1 && !addend.data)
    return;
  for (gint i = 0; i < out.window.width; i++) {
    sums[i] = conv_pass_finish (
        &pass, sums[i], &addend, out.window.x + i, out.window.y + row);
  }
}

static gboolean
convolve (gpointer self, const ConvPass *pass, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  const Tile *tile = self;
  const ConvRect window = out->window;
  const gint line_samples = window.width + pass->columns + CONV_ROW_OVERRUN;
  const Convolution job = {
    .mac = tile->job->dsp->mac[CONV_NUMBER_FLOAT32],
    .pass = pass,
    .taps = tile->taps + pass->first_tap,
    .in = in,
    .x = window.x,
    .width = window.width,
    .line = conv_scratch_reserve (
        &tile->job->scratch->line, line_samples * sizeof (gfloat), error),
  };
  /* With the wrap border, rows that are held whole may start elsewhere. */
  const gboolean rows_line_up = window.x >= in->window.x &&
      window.x + window.width <= in->window.x + in->window.width;
  const gboolean is_column =
      pass->columns == 1 && pass->left == 0 && rows_line_up;

  if (!job.line)
    return FALSE;
  fill_with_border (&job, line_samples);
  for (gint row = 0; row < window.height; row++) {
    gfloat *sums = out->data + row * out->pitch;

    if (!conv_stop_check (tile->job->stop, error))
      return FALSE;
    if (is_column)
      sum_column (&job, window.y + row, sums);
    else
      sum_by_rows (&job, window.y + row, sums);
    finish_row (*pass, *addend, *out, row);
  }
  return TRUE;
}

gboolean
conv_cpu_run_stages (const ConvStages *stages, const ConvCpuJob *job,
    gsize scratch_cap, GError **error)
{
  static const ConvStageFuncs funcs = { reserve, weigh, load, convolve, store };
  Tile tile = { .job = job, .taps = (gpointer) stages->taps->data };
  const ConvGeneralRun general = {
    .funcs = &funcs,
    .self = &tile,
    .scratch_cap = scratch_cap,
    .least_saving = 0.25,
    .stages = stages,
    .in = job->in,
    .out = job->out,
  };

  return conv_general_run (&general, job->pixels, error);
}

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *op, const gchar **reason)
{
  if (!prepared->data)
    prepared->data = g_new0 (ConvStages, 1);
  conv_stages_add (prepared->data, plan, op);
  prepared->max_tile = (ConvSize) { TILE_WIDTH,
    TILE_HEIGHT + TILE_ROWS_PER_TAP * (conv_plan_tap_rows (plan) - 1) };
  return TRUE;
}

static gboolean
run (gconstpointer stages, const ConvCpuJob *job, GError **error)
{
  return conv_cpu_run_stages (stages, job, SCRATCH_CAP_PER_THREAD, error);
}

static void
free_stages (gpointer stages)
{
  conv_stages_clear (stages);
  g_free (stages);
}

const ConvCpuPath conv_cpu_path_general = {
  .parent = CONV_GENERAL_PATH,
  .joins_operations = TRUE,
  .accept = accept,
  .run = run,
  .free = free_stages,
};
