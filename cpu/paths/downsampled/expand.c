/* SPDX-License-Identifier: MIT */

/* From the cells to a window of the blurred terms. A group of rows of cells is
 * filtered down, each of them is filtered and interpolated across, and the
 * window's rows are interpolated from a ring of those. */

#include "core/picture/pitch.h"
#include "cpu/paths/downsampled/blur.h"

typedef struct {
  const ConvBlurJob *job;
  const ConvBlur *blur;
  const ConvDsp *dsp;
  ConvRect window;
  ConvSpan filtered; /* across, as are the next two */
  ConvSpan reduced;  /* the distinct values that those need */
  ConvSpan spread;   /* the same, and any that repeat them */
  gint run;
  gint64 spread_pitch, phase_pitch, ring_pitch;
  ConvBlurWeights weights;
  gfloat *group; /* rows that are filtered down, each with all terms */
  gfloat *line, *phases;
  gfloat *ring;    /* rows that are interpolated across, with all terms */
  gfloat *blurred; /* a run of each term, for each row of a group */
  gfloat *source;  /* a run of each channel of the input */
  ConvBlurSink sink;
} Expander;

static Expander
lay_out (const ConvBlurJob *job, ConvRect window, ConvRowPool *pool)
{
  const ConvBlur *blur = job->blur;
  const ConvBlurAxis *across = &blur->across;
  const ConvSpan filtered = conv_blur_filtered (across, window.x, window.width);
  Expander self = { job, blur, job->job->dsp, window, filtered,
    conv_blur_reduced (across, filtered) };

  self.spread = conv_span_union (self.reduced,
      (ConvSpan) { filtered.begin + across->first,
          filtered.end + across->first + across->count - 1 });
  self.run = conv_channels_run (blur->n_terms);
  self.spread_pitch =
      conv_work_pitch (self.spread.end - self.spread.begin + CONV_ROW_OVERRUN);
  self.phase_pitch =
      conv_work_pitch (filtered.end - filtered.begin + CONV_ROW_OVERRUN);
  self.ring_pitch = self.phase_pitch * across->cell + CONV_WORK_PADDING;
  self.weights = conv_blur_weights_new (
      job, (ConvSpan) { window.x, window.x + window.width }, pool);
  self.group = conv_row_pool_take (
      pool, self.spread_pitch * CONV_BLUR_GROUP * blur->n_terms);
  self.line = conv_row_pool_take (pool, self.phase_pitch);
  self.phases = conv_row_pool_take (pool, self.phase_pitch * across->cell);
  self.ring = conv_row_pool_take (
      pool, self.ring_pitch * CONV_SPLINE_CELLS * blur->n_terms);
  self.blurred = conv_row_pool_take (
      pool, (gint64) self.run * CONV_BLUR_GROUP * blur->n_terms);
  self.source =
      conv_row_pool_take (pool, (gint64) self.run * CONV_MAX_CHANNELS);
  return self;
}

/* Value x of a row of the group. */
static gfloat *
find_in_group (const Expander *self, gint row, gint term, gint x)
{
  return self->group + self->spread_pitch * (term * CONV_BLUR_GROUP + row) +
      (x - self->spread.begin);
}

static gfloat *
find_in_ring (const Expander *self, gint y, gint term)
{
  return self->ring +
      self->ring_pitch *
      (conv_modulo (y, CONV_SPLINE_CELLS) * self->blur->n_terms + term);
}

/* The group from row y on. Each row meets the taps one place later than the one
 * before, so with the rows in reverse the taps slide by as one list. */
static void
filter_down (const Expander *self, gint y, gint term)
{
  const ConvBlurAxis *down = &self->blur->down;
  const gint n_rows = down->count + CONV_BLUR_GROUP - 1;
  const gfloat *rows[CONV_TAP_BLOCK];
  ConvRowMix mix = { .n_out = CONV_BLUR_GROUP, .in = rows, .taps_step = 1 };

  for (gint i = 0; i < CONV_BLUR_GROUP; i++)
    mix.out[CONV_BLUR_GROUP - 1 - i] =
        find_in_group (self, i, term, self->reduced.begin);
  for (gint first = 0; first < n_rows; first += CONV_TAP_BLOCK) {
    mix.n_fresh = first == 0 ? CONV_BLUR_GROUP : 0;
    mix.n_in = MIN (CONV_TAP_BLOCK, n_rows - first);
    mix.taps = down->padded_taps + first;
    for (gint i = 0; i < mix.n_in; i++)
      rows[i] = conv_blur_cell (self->job, term, self->reduced.begin,
          conv_blur_nearest (down, y + down->first + first + i));
    self->dsp->mix_rows (&mix, self->reduced.end - self->reduced.begin);
  }
}

/* Into the line. */
static void
filter_across (const Expander *self, gint row, gint term)
{
  const ConvBlurAxis *across = &self->blur->across;
  gfloat *values = find_in_group (self, row, term, self->spread.begin);
  const gint left = self->reduced.begin - self->spread.begin;
  const gint right = self->reduced.end - self->spread.begin;

  conv_fill_floats (values, values[left], left);
  conv_fill_floats (
      values + right, values[right - 1], self->spread.end - self->reduced.end);
  conv_dsp_slide (self->dsp, self->line,
      find_in_group (self, row, term, self->filtered.begin + across->first),
      across->padded_taps + CONV_BLUR_GROUP - 1, across->count,
      self->filtered.end - self->filtered.begin, FALSE);
}

/* Makes up to a group of phases, from `phase` on. `values` are by `back`. */
static ConvRowMix
describe_spline (const ConvBlurAxis *axis, gint phase, const gfloat **values)
{
  return (ConvRowMix) {
    .n_out = MIN (axis->cell, CONV_BLUR_GROUP),
    .n_fresh = CONV_BLUR_GROUP,
    .in = values,
    .n_in = CONV_SPLINE_CELLS,
    .taps = &axis->by_back[0][phase],
    .taps_step = CONV_MOST_PHASES,
  };
}

/* From the line, into row y of the ring. */
static void
expand_across (const Expander *self, gint y, gint term)
{
  const ConvBlurAxis *across = &self->blur->across;
  const gint count =
      self->filtered.end - self->filtered.begin - CONV_SPLINE_OVERLAP;
  const ConvPhases row = { find_in_ring (self, y, term), self->phases,
    self->phase_pitch, across->cell };
  const gfloat *values[CONV_SPLINE_CELLS];

  for (gint back = 0; back < CONV_SPLINE_CELLS; back++)
    values[back] = self->line + CONV_SPLINE_OVERLAP - back;
  for (gint phase = 0; phase < across->cell; phase += CONV_BLUR_GROUP) {
    ConvRowMix mix = describe_spline (across, phase, values);

    for (gint i = 0; i < mix.n_out; i++)
      mix.out[i] = self->phases + (phase + i) * self->phase_pitch;
    self->dsp->mix_rows (&mix, count);
  }
  self->dsp->join_phases (&row, count);
}

static gfloat *
find_blurred (const Expander *self, gint row, gint term)
{
  return self->blurred + (gint64) self->run * (term * CONV_BLUR_GROUP + row);
}

/* Fills `blurred`, for the rows from `phase` of a row of cells on. */
static void
expand_down (const Expander *self, gint cell_row, gint phase, ConvSpan run)
{
  const gint origin =
      (self->filtered.begin + CONV_SPLINE_OVERLAP) * self->blur->across.cell;
  const gfloat *values[CONV_SPLINE_CELLS];
  ConvRowMix mix = describe_spline (&self->blur->down, phase, values);

  for (gint back = 0; back < CONV_SPLINE_CELLS; back++)
    values[back] =
        find_in_ring (self, cell_row - back, 0) + (run.begin - origin);
  for (gint term = 0; term < self->blur->n_terms; term++) {
    for (gint back = 0; term > 0 && back < CONV_SPLINE_CELLS; back++)
      values[back] += self->ring_pitch;
    for (gint i = 0; i < mix.n_out; i++)
      mix.out[i] = find_blurred (self, i, term);
    self->dsp->mix_rows (&mix, run.end - run.begin);
  }
}

/* `weights` are the region's, if it weighs. */
static void
add_source (const Expander *self, gint row, ConvRect run, const gfloat *weights)
{
  const ConvBlur *blur = self->blur;

  conv_blur_load (self->job, (ConvSpan) { 0, blur->n_blurred }, run, weights,
      self->source, self->run);
  for (gint i = 0; i < blur->n_terms; i++) {
    const gfloat *source = i == blur->region_term
        ? weights
        : self->source + (gint64) i * self->run;

    conv_dsp_slide (self->dsp, find_blurred (self, row, i), source,
        &blur->source_gain, 1, run.width, TRUE);
  }
}

static void
write_run (const Expander *self, gint row, ConvRect run, const gfloat *weights)
{
  const gfloat *terms[CONV_BLUR_MAX_TERMS];

  if (self->blur->source_gain != 0)
    add_source (self, row, run, weights);
  for (gint i = 0; i < self->blur->n_terms; i++)
    terms[i] = find_blurred (self, row, i);
  self->sink.func (self->sink.data, run, terms);
}

/* The window's rows among the group from `phase` of a row of cells on. */
static void
write_group (Expander *self, gint cell_row, gint phase)
{
  const ConvRect window = self->window;
  const gint cell = self->blur->down.cell;
  const gint top = cell_row * cell + phase;
  const gint first = MAX (window.y - top, 0);
  const gint end =
      MIN (MIN (cell, CONV_BLUR_GROUP), window.y + window.height - top);
  const gfloat *weights[CONV_BLUR_GROUP] = { NULL };

  for (gint i = first; self->blur->source_gain != 0 && i < end; i++)
    weights[i] = conv_blur_weights_row (&self->weights, top + i, i);
  for (gint done = 0; first < end && done < window.width; done += self->run) {
    const gint x = window.x + done;
    const gint count = MIN (self->run, window.width - done);

    expand_down (self, cell_row, phase, (ConvSpan) { x, x + count });
    for (gint i = first; i < end; i++)
      write_run (self, i, (ConvRect) { x, top + i, count, 1 },
          weights[i] ? weights[i] + done : NULL);
  }
}

gsize
conv_blur_expand_bytes (const ConvBlurJob *job, ConvRect window)
{
  ConvRowPool pool = { 0 };

  lay_out (job, window, &pool);
  return pool.floats * sizeof (gfloat);
}

/* Takes row y of the filtered values into the ring. */
static void
add_row (const Expander *self, gint y, gboolean is_first)
{
  const gint row = y & (CONV_BLUR_GROUP - 1);

  for (gint term = 0; term < self->blur->n_terms; term++) {
    if (row == 0 || is_first)
      filter_down (self, y - row, term);
    filter_across (self, row, term);
    expand_across (self, y, term);
  }
}

gboolean
conv_blur_expand (const ConvBlurJob *job, ConvRect window, ConvBlurSink sink,
    ConvRowPool *pool, GError **error)
{
  const ConvBlurAxis *down = &job->blur->down;
  const ConvSpan rows = conv_blur_filtered (down, window.y, window.height);
  Expander self = lay_out (job, window, pool);

  self.sink = sink;
  for (gint y = rows.begin; y < rows.end; y++) {
    if (!conv_stop_check (job->job->stop, error))
      return FALSE;
    add_row (&self, y, y == rows.begin);
    for (gint phase = 0; phase < down->cell; phase += CONV_BLUR_GROUP)
      write_group (&self, y, phase);
  }
  return TRUE;
}
