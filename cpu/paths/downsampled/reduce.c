/* SPDX-License-Identifier: MIT */

/* From the input to its cells. Each row of cells is first summed down, for all
 * columns of the input that it needs, and that one row is then summed across.
 */

#include <string.h>

#include "core/picture/pitch.h"
#include "cpu/paths/downsampled/blur.h"

typedef struct {
  const ConvBlurJob *job;
  const ConvBlur *blur;
  const ConvDsp *dsp;
  ConvRect cells;
  ConvSpan wanted;  /* the positions that the cells' splines cover */
  ConvSpan columns; /* those of the input that the border makes of them */
  gint origin;      /* of a row of sums, which has room for both */
  gint run;
  gint64 pitch, phase_pitch;
  ConvBlurWeights weights;
  gfloat *loaded; /* a run of each term, for each row of a group */
  gfloat *sums;   /* a ring of unfinished rows, each with all terms */
  gfloat *line, *phases;
  /* In `phases`, for each of the spline's weights. */
  gconstpointer sources[CONV_MOST_PHASES * CONV_SPLINE_CELLS];
} Reducer;

static ConvSpan
find_columns (const ConvBlur *blur, ConvSpan wanted)
{
  const gint width = blur->op->in.width;
  const ConvSpan read = conv_span_through_border (wanted, blur->border, width);

  return read.begin < 0 || read.end > width ? (ConvSpan) { 0, width } : read;
}

static Reducer
lay_out (const ConvBlurJob *job, ConvRect cells, ConvRowPool *pool)
{
  const ConvBlur *blur = job->blur;
  const gint cell = blur->across.cell;
  const gint covered = cells.width + CONV_SPLINE_OVERLAP;
  Reducer self = { job, blur, job->job->dsp, cells,
    { cells.x * cell, (cells.x + covered) * cell } };

  self.columns = find_columns (blur, self.wanted);
  self.run = conv_channels_run (blur->n_terms);
  self.origin = self.columns.begin -
      conv_round_up (
          MAX (self.columns.begin - self.wanted.begin, 0), CONV_WORK_PADDING);
  self.pitch =
      conv_work_pitch (MAX (self.columns.end, self.wanted.end) - self.origin);
  self.phase_pitch = conv_work_pitch (covered + CONV_ROW_OVERRUN);
  self.weights = conv_blur_weights_new (job, self.columns, pool);
  self.loaded = conv_row_pool_take (
      pool, (gint64) CONV_BLUR_GROUP * blur->n_terms * self.run);
  self.sums = conv_row_pool_take (pool,
      self.pitch * CONV_SPLINE_CELLS * blur->n_terms +
          (gint64) CONV_ROW_OVERRUN * cell);
  self.line = conv_row_pool_take (pool, self.phase_pitch);
  self.phases = conv_row_pool_take (pool, self.phase_pitch * cell);
  return self;
}

static gfloat *
find_sums (const Reducer *self, gint y, gint term)
{
  return self->sums +
      self->pitch *
      (conv_modulo (y, CONV_SPLINE_CELLS) * self->blur->n_terms + term);
}

/* Up to CONV_BLUR_GROUP rows of the input, from `phase` of a row of cells on.
 */
typedef struct {
  gint cell_row, phase, count;
  gint rows[CONV_BLUR_GROUP]; /* or CONV_OUTSIDE */
  const gfloat *weights[CONV_BLUR_GROUP];
} Group;

/* Says where each term's run lies. */
static void
load_run (const Reducer *self, const Group *group, gint index, ConvSpan run,
    const gfloat *terms[][CONV_BLUR_GROUP])
{
  const ConvBlur *blur = self->blur;
  const gfloat *weights = group->weights[index]
      ? group->weights[index] + (run.begin - self->columns.begin)
      : NULL;
  gfloat *out = self->loaded + (gint64) index * blur->n_terms * self->run;
  const gint y = group->rows[index];

  for (gint64 i = 0; i < blur->n_terms; i++) {
    terms[i][index] =
        i == blur->region_term && weights ? weights : out + i * self->run;
    if (y == CONV_OUTSIDE)
      conv_fill_floats (
          out + i * self->run, blur->beyond[i], run.end - run.begin);
  }
  if (y != CONV_OUTSIDE)
    conv_blur_load (self->job, (ConvSpan) { 0, blur->n_blurred },
        (ConvRect) { run.begin, y, run.end - run.begin, 1 }, weights, out,
        self->run);
}

static void
add_run (const Reducer *self, const Group *group, ConvSpan run)
{
  const gfloat *terms[CONV_BLUR_MAX_TERMS][CONV_BLUR_GROUP];
  ConvRowMix mix = {
    .n_out = CONV_SPLINE_CELLS,
    .n_fresh = group->phase == 0,
    .n_in = group->count,
    .taps = self->blur->down.by_phase[group->phase],
    .taps_step = CONV_SPLINE_CELLS,
  };

  for (gint i = 0; i < group->count; i++)
    load_run (self, group, i, run, terms);
  for (gint back = 0; back < CONV_SPLINE_CELLS; back++)
    mix.out[back] = find_sums (self, group->cell_row - back, 0) +
        (run.begin - self->origin);
  for (gint i = 0; i < self->blur->n_terms; i++) {
    for (gint back = 0; i > 0 && back < CONV_SPLINE_CELLS; back++)
      mix.out[back] += self->pitch;
    mix.in = terms[i];
    self->dsp->mix_rows (&mix, run.end - run.begin);
  }
}

static void
add_group (Reducer *self, gint cell_row, gint phase)
{
  const ConvBlur *blur = self->blur;
  const ConvSpan columns = self->columns;
  Group group = { cell_row, phase, MIN (blur->down.cell, CONV_BLUR_GROUP) };

  for (gint i = 0; i < group.count; i++) {
    const gint y = conv_border_position (blur->border,
        cell_row * blur->down.cell + phase + i, blur->op->in.height);

    group.rows[i] = y;
    if (y != CONV_OUTSIDE)
      group.weights[i] = conv_blur_weights_row (&self->weights, y, i);
  }
  for (gint x = columns.begin; x < columns.end; x += self->run)
    add_run (self, &group, (ConvSpan) { x, MIN (x + self->run, columns.end) });
}

/* Fills in the border, from position `begin` up to `end`. */
static void
extend_sums (const Reducer *self, gfloat *sums, gint term, gint begin, gint end)
{
  const ConvBlur *blur = self->blur;
  const gfloat beyond = blur->beyond[term] * (gfloat) blur->down.cell;

  for (gint x = begin; x < end; x++) {
    const gint inside =
        conv_border_position (blur->border, x, blur->op->in.width);

    sums[x - self->origin] =
        inside == CONV_OUTSIDE ? beyond : sums[inside - self->origin];
  }
}

static void
split_sums (const Reducer *self, gint y, gint term)
{
  const ConvSpan wanted = self->wanted;
  gfloat *sums = find_sums (self, y, term);
  const ConvPhases row = { sums + (wanted.begin - self->origin), self->phases,
    self->phase_pitch, self->blur->across.cell };

  extend_sums (self, sums, term, wanted.begin, MIN (wanted.end, 0));
  extend_sums (self, sums, term, MAX (wanted.begin, self->blur->op->in.width),
      wanted.end);
  self->dsp->split_phases (&row, self->cells.width + CONV_SPLINE_OVERLAP);
}

/* The sums go through the line, since they overrun what is another tile's. */
static void
finish_row (const Reducer *self, gint y)
{
  const ConvBlurAxis *across = &self->blur->across;

  for (gint i = 0; i < self->blur->n_terms; i++) {
    split_sums (self, y, i);
    self->dsp->mac[CONV_NUMBER_FLOAT32](self->line, self->sources,
        across->by_phase, across->cell * CONV_SPLINE_CELLS, self->cells.width,
        FALSE);
    memcpy (conv_blur_cell (self->job, i, self->cells.x, y), self->line,
        self->cells.width * sizeof (gfloat));
  }
}

gsize
conv_blur_reduce_bytes (const ConvBlurJob *job, ConvRect cells)
{
  ConvRowPool pool = { 0 };

  lay_out (job, cells, &pool);
  return pool.floats * sizeof (gfloat);
}

gboolean
conv_blur_reduce (
    const ConvBlurJob *job, ConvRect cells, ConvRowPool *pool, GError **error)
{
  Reducer self = lay_out (job, cells, pool);

  g_return_val_if_fail (self.loaded != NULL, FALSE);
  for (gint i = 0; i < job->blur->across.cell * CONV_SPLINE_CELLS; i++)
    self.sources[i] = self.phases + i / CONV_SPLINE_CELLS * self.phase_pitch +
        i % CONV_SPLINE_CELLS;
  for (gint y = cells.y; y < cells.y + cells.height + CONV_SPLINE_OVERLAP;
      y++) {
    if (!conv_stop_check (job->job->stop, error))
      return FALSE;
    for (gint phase = 0; phase < job->blur->down.cell; phase += CONV_BLUR_GROUP)
      add_group (&self, y, phase);
    if (y >= cells.y + CONV_SPLINE_OVERLAP)
      finish_row (&self, y - CONV_SPLINE_OVERLAP);
  }
  return TRUE;
}
