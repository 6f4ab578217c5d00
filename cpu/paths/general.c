/* SPDX-License-Identifier: MIT */

#include "cpu/paths/general.h"

#include <string.h>

#include "core/general/schedule.h"

G_STATIC_ASSERT (CONV_ROW_OVERRUN <= CONV_WORK_PADDING);

/* One convolve stage at work. */
typedef struct {
  const ConvRowFuncs *rows;
  const ConvFilter *filter;
  const gfloat *taps;
  const ConvWorkPlane *in;
  gint x, width; /* of the output */
  gfloat *line;  /* room for width + columns - 1 samples */
} Convolution;

static guint8 *
reserve (gpointer self, gsize bytes, GError **error)
{
  ConvCpuStages *stages = self;

  return conv_scratch_reserve (&stages->planes, bytes, error);
}

static gboolean
load (gpointer self, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  const ConvCpuStages *stages = self;
  const ConvRect window = out->window;

  for (gint row = 0; row < window.height; row++) {
    if (!conv_stop_check (stages->stop, error))
      return FALSE;
    stages->samples->load (stage, window.x, window.y + row, window.width,
        out->data + row * out->pitch);
  }
  return TRUE;
}

static gboolean
store (gpointer self, const ConvStore *stage, ConvRect window, GError **error)
{
  const ConvCpuStages *stages = self;

  for (gint y = window.y; y < window.y + window.height; y++)
    stages->samples->store (stage, window.x, y, window.width);
  return TRUE;
}

/* Fills line[begin..end-1]. */
static void
gather (const Convolution *job, const gfloat *samples, gint begin, gint end)
{
  const gint first = job->x + job->filter->left;

  for (gint i = begin; i < end; i++) {
    const gint column =
        conv_work_column (job->in, job->filter->border, first + i);

    job->line[i] = column == CONV_OUTSIDE ? 0 : samples[column];
  }
}

/* Returns the samples that a row of taps reads in row y: in place where the
 * work plane holds them in order, else gathered into `line`. */
static const gfloat *
extend_row (const Convolution *job, gint y)
{
  const ConvWorkPlane *in = job->in;
  const gint count = job->width + job->filter->columns - 1;
  const gint row = conv_work_row (in, job->filter->border, y);
  const gint start = job->x + job->filter->left - in->window.x;

  if (row == CONV_OUTSIDE)
    return memset (job->line, 0, count * sizeof (gfloat));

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
  const ConvFilter *filter = job->filter;
  const gfloat *taps = job->taps;
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint row = 0; row < filter->rows; row++, taps += filter->columns) {
    const gfloat *samples = extend_row (job, y + filter->top + row);

    for (gint first = 0; first < filter->columns; first += CONV_TAP_BLOCK) {
      const gint count = MIN (CONV_TAP_BLOCK, filter->columns - first);

      for (gint i = 0; i < count; i++)
        sources[i] = samples + first + i;
      job->rows->weigh (
          sums, sources, taps + first, count, job->width, row + first > 0);
    }
  }
}

/* The same for a single column of taps, which takes many rows at once. `line`
 * holds zeros. */
static void
sum_column (const Convolution *job, gint y, gfloat *sums)
{
  const ConvFilter *filter = job->filter;
  const ConvWorkPlane *in = job->in;
  const gfloat *column = in->data + (job->x - in->window.x);
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint first = 0; first < filter->rows; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, filter->rows - first);

    for (gint i = 0; i < count; i++) {
      const gint row =
          conv_work_row (in, filter->border, y + filter->top + first + i);

      sources[i] = row == CONV_OUTSIDE ? job->line : column + row * in->pitch;
    }
    job->rows->weigh (
        sums, sources, job->taps + first, count, job->width, first > 0);
  }
}

static void
finish_row (
    ConvFilter filter, ConvWorkPlane addend, ConvWorkPlane out, gint row)
{
  gfloat *sums = out.data + row * out.pitch;

  if (filter.gain == 1 && !addend.data)
    return;
  for (gint i = 0; i < out.window.width; i++) {
    sums[i] = conv_filter_finish (
        &filter, sums[i], &addend, out.window.x + i, out.window.y + row);
  }
}

static gboolean
convolve (gpointer self, const ConvFilter *filter, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  ConvCpuStages *stages = self;
  const ConvRect window = out->window;
  const gsize line_bytes =
      (window.width + filter->columns + CONV_ROW_OVERRUN) * sizeof (gfloat);
  const Convolution job = { stages->rows, filter,
    conv_plan_taps (stages->plan, filter), in, window.x, window.width,
    conv_scratch_reserve (&stages->line, line_bytes, error) };
  /* With the wrap border, rows that are held whole may start elsewhere. */
  const gboolean rows_line_up = window.x >= in->window.x &&
      window.x + window.width <= in->window.x + in->window.width;
  const gboolean is_column =
      filter->columns == 1 && filter->left == 0 && rows_line_up;

  if (!job.line)
    return FALSE;
  memset (job.line, 0, line_bytes);
  for (gint row = 0; row < window.height; row++) {
    gfloat *sums = out->data + row * out->pitch;

    if (!conv_stop_check (stages->stop, error))
      return FALSE;
    if (is_column)
      sum_column (&job, window.y + row, sums);
    else
      sum_by_rows (&job, window.y + row, sums);
    finish_row (*filter, *addend, *out, row);
  }
  return TRUE;
}

const ConvStageFuncs conv_cpu_stage_funcs = { reserve, load, convolve, store };
