/* SPDX-License-Identifier: MIT */

/* The stage from one or two work planes to another. */

#include <string.h>

#include "core/picture/pitch.h"
#include "cpu/paths/general/stages.h"

G_STATIC_ASSERT (CONV_ROW_OVERRUN <= CONV_WORK_PADDING);

/* The same on one part. */
typedef struct {
  const ConvCpuStage *stage;
  const ConvDsp *dsp;
  const ConvPass *pass;
  const ConvWorkPlane *in;
  ConvRect part;
  gint count;   /* of the samples that a row of taps reads */
  gfloat *line; /* room for them, for each level of runs */
} Convolution;

static void
gather (const Convolution *job, const gfloat *samples, gint begin, gint end)
{
  const gint first = job->part.x + job->pass->left;

  for (gint i = begin; i < end; i++) {
    const gint column =
        conv_work_column (job->in, job->pass->border, first + i);

    job->line[i] = column == CONV_OUTSIDE ? job->pass->beyond : samples[column];
  }
}

/* Returns the samples that a row of taps reads in row y: in place where the
 * work plane holds them in order, else gathered into `line`. */
static const gfloat *
extend_row (const Convolution *job, gint y)
{
  const ConvWorkPlane *in = job->in;
  const gint row = conv_work_row (in, job->pass->border, y);
  const gint start = job->part.x + job->pass->left - in->window.x;

  if (row == CONV_OUTSIDE) {
    conv_fill_floats (job->line, job->pass->beyond, job->count);
    return job->line;
  }

  const gfloat *samples = in->data + row * in->pitch;
  const gint left = CLAMP (-start, 0, job->count);
  const gint right = CLAMP (in->window.width - start, left, job->count);

  if (left == 0 && right == job->count)
    return samples + start;
  gather (job, samples, 0, left);
  if (right > left)
    memcpy (job->line + left, samples + (start + left),
        (right - left) * sizeof (gfloat));
  gather (job, samples, right, job->count);
  return job->line;
}

static void
sum_by_rows (const Convolution *job, gint y)
{
  const ConvPass *pass = job->pass;
  const gfloat *taps = job->stage->taps;

  for (gint row = 0; row < pass->rows; row++, taps += pass->columns)
    conv_dsp_slide (job->dsp, conv_cpu_stage_out (job->stage, job->part.x, y),
        extend_row (job, y + pass->top + row), taps, pass->columns,
        job->part.width, row > 0);
}

/* The same for a single column of taps, which takes many rows at once. `line`
 * holds the zero border. */
static void
sum_column (const Convolution *job, gint y)
{
  const ConvPass *pass = job->pass;
  const ConvWorkPlane *in = job->in;
  const gfloat *column = in->data + (job->part.x - in->window.x);
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint first = 0; first < pass->rows; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, pass->rows - first);

    for (gint i = 0; i < count; i++) {
      const gint row =
          conv_work_row (in, pass->border, y + pass->top + first + i);

      sources[i] = row == CONV_OUTSIDE ? job->line : column + row * in->pitch;
    }
    job->dsp->mac[CONV_NUMBER_FLOAT32](
        conv_cpu_stage_out (job->stage, job->part.x, y), sources,
        job->stage->taps + first, count, job->part.width, first > 0);
  }
}

static gint64
level_pitch (gint count)
{
  return conv_work_pitch (count + CONV_ROW_OVERRUN);
}

/* Sums row y of the input over neighbours. */
static void
make_levels (const Convolution *job, gint y, const gfloat **levels)
{
  static const gfloat ones[] = { 1, 1 };

  levels[0] = extend_row (job, y);
  for (gint i = 1; i < job->stage->runs->n_levels; i++) {
    const gconstpointer halves[] = { levels[i - 1],
      levels[i - 1] + (1 << (i - 1)) };
    gfloat *sums = job->line + i * level_pitch (job->count);

    job->dsp->mac[CONV_NUMBER_FLOAT32](
        sums, halves, ones, 2, job->count - (1 << i) + 1, FALSE);
    levels[i] = sums;
  }
}

/* Takes the row of input that the first row of taps reads for row y, and adds
 * it to all rows that read it. So a row is complete only after its last. */
static void
sum_runs (const Convolution *job, gint y)
{
  const ConvRuns *runs = job->stage->runs;
  const ConvRect part = job->part;
  const gint lowest = MIN (y, part.y + part.height - 1);
  ConvRunSpread spread = {
    .rows = (gconstpointer) runs->rows->data,
    .n_rows = (gint) runs->rows->len,
    .taps = (gconstpointer) runs->taps->data,
    .first_row = y - lowest,
    .end_row = y - part.y + 1,
    .out = conv_cpu_stage_out (job->stage, part.x, lowest),
    .pitch = job->stage->out.pitch,
  };

  if (y == lowest)
    conv_fill_floats (spread.out, 0, part.width);
  make_levels (job, y + job->pass->top, spread.levels);
  job->dsp->spread_runs (&spread, part.width);
}

/* As conv_pass_finish. Returns how many of the samples it has done. */
static gint
finish_run (const ConvCpuStage *stage, gint x, gint y, gint count)
{
  const ConvPass pass = *stage->pass;
  const gfloat *restrict added = conv_work_run (stage->addend, x, y, &count);
  gfloat *restrict sums = conv_cpu_stage_out (stage, x, y);

  if (stage->job->is_plain) {
    *sums = conv_pass_finish (&pass, *sums, stage->addend, x, y);
    return 1;
  }
  for (gint i = 0; i < count; i++)
    sums[i] = pass.gain * sums[i] + (added ? pass.addend_gain * added[i] : 0);
  return count;
}

static void
finish_row (const ConvCpuStage *stage, ConvRect part, gint y)
{
  if (stage->pass->gain == 1 && !stage->addend->data)
    return;
  for (gint done = 0; done < part.width;)
    done += finish_run (stage, part.x + done, y, part.width - done);
}

/* With the wrap border, rows that are held whole may start elsewhere. */
static gboolean
is_column (const ConvCpuStage *stage)
{
  const ConvRect in = stage->in->window;

  return stage->pass->columns == 1 && stage->pass->left == 0 &&
      stage->window.x >= in.x &&
      stage->window.x + stage->window.width <= in.x + in.width;
}

gsize
conv_cpu_stage_line_bytes (
    const ConvPass *pass, const ConvRuns *runs, gint width)
{
  return level_pitch (width + pass->columns - 1) * sizeof (gfloat) *
      (runs ? runs->n_levels : 1);
}

gboolean
conv_cpu_stage_convolve (
    const ConvCpuStage *stage, ConvRect part, ConvScratch *line, GError **error)
{
  const ConvPass *pass = stage->pass;
  const gint lag = stage->runs ? pass->rows - 1 : 0;
  const Convolution job = { stage, stage->job->dsp, pass, stage->in, part,
    part.width + pass->columns - 1,
    conv_scratch_reserve (line,
        conv_cpu_stage_line_bytes (pass, stage->runs, part.width), error) };

  if (!job.line)
    return FALSE;
  conv_fill_floats (job.line, pass->beyond, job.count);
  for (gint y = part.y; y < part.y + part.height + lag; y++) {
    if (!conv_stop_check (stage->job->stop, error))
      return FALSE;
    if (stage->runs)
      sum_runs (&job, y);
    else if (is_column (stage))
      sum_column (&job, y);
    else
      sum_by_rows (&job, y);
    if (y - lag >= part.y)
      finish_row (stage, part, y - lag);
  }
  return TRUE;
}
