/* SPDX-License-Identifier: MIT */

/* The line buffer in float32. */

#include "core/picture/pitch.h"
#include "cpu/paths/line_buffer.h"

/* The two filters of a magnitude share one ring, so they run as whole matrices.
 * Past this size, which is an estimate, the general path takes their factors.
 */
#define MAX_EXPANDED_SIDE 15

/* A tap over the ring that is not 0. */
typedef struct {
  gint row;    /* of the ring, from its oldest */
  gint offset; /* in samples */
  gfloat weight;
} Term;

typedef struct {
  ConvLineFilter parent;
  gfloat across[CONV_LINES_MAX_TAPS];
  GArray *terms;
  GArray *cross_terms; /* NULL except for a magnitude */
  /* The terms again, between two zeros, if they are one short column. */
  gboolean has_column;
  gfloat column[CONV_TAP_BLOCK + 1];
} Filter;

typedef struct {
  ConvLineBuffer parent;
  guint8 *codes;   /* the pixels of a row that the taps read */
  gfloat *line;    /* the same, widened */
  gfloat *sums[2]; /* both rows of output, or one and its second value */
  gint64 pitch;    /* from the upper row of a line to the lower */
  gconstpointer shifted_lines[CONV_LINES_MAX_TAPS];
} Buffer;

static GArray *
list_terms (const ConvLineFilter *self, const ConvFilter *filter)
{
  g_autoptr (ConvTaps) taps = conv_filter_to_taps (filter);
  GArray *terms = g_array_new (FALSE, FALSE, sizeof (Term));

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gint x = taps->left + i % taps->columns - self->ring.x;
    const Term term = {
      .row = taps->top + i / taps->columns - self->ring.y,
      .offset = x * self->op->channels,
      .weight = (gfloat) taps->weights[i],
    };

    /* One term is the least that gives a sum. */
    if (term.weight != 0 ||
        (terms->len == 0 && i == conv_taps_count (taps) - 1))
      g_array_append_val (terms, term);
  }
  return terms;
}

/* A longer one is summed in blocks, which would differ between the two rows. */
static void
find_column (Filter *self)
{
  const ConvRect ring = self->parent.ring;

  self->has_column =
      !self->cross_terms && ring.width == 1 && ring.height < CONV_TAP_BLOCK;
  for (guint i = 0; self->has_column && i < self->terms->len; i++) {
    const Term *term = &g_array_index (self->terms, Term, i);

    self->column[term->row + 1] = term->weight;
  }
}

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *operation, const gchar **reason)
{
  const ConvPlaneOperation *op = &operation->plane;
  ConvFilter over_ring = op->filter;
  Filter self = { 0 };

  if (!conv_line_filter_init (&self.parent, prepared, plan, op, reason) ||
      !conv_line_buffer_beats_runs (op, 1, reason))
    return FALSE;
  if (op->has_cross && conv_filter_is_separable (&op->filter) &&
      MAX (self.parent.ring.width, self.parent.ring.height) > MAX_EXPANDED_SIDE)
    return conv_decline (
        reason, "it takes a separable magnitude of up to 15x15");
  for (gint i = 0; self.parent.across && i < self.parent.across->columns; i++)
    self.across[i] = (gfloat) self.parent.across->weights[i];
  if (op->has_cross) {
    self.cross_terms = list_terms (&self.parent, &op->cross);
  } else {
    over_ring.across = &conv_taps_identity;
    over_ring.source_gain = 0;
  }
  self.terms = list_terms (&self.parent, &over_ring);
  find_column (&self);
  prepared->data = g_memdup2 (&self, sizeof self);
  return TRUE;
}

static void
free_filter (gpointer data)
{
  Filter *self = data;

  g_array_unref (self->terms);
  g_clear_pointer (&self->cross_terms, g_array_unref);
  g_free (self);
}

static void
fill_row (const Buffer *self, gint y, gfloat *row)
{
  const ConvLineBuffer *buffer = &self->parent;
  const Filter *filter = (const Filter *) buffer->filter;
  const ConvTaps *across = buffer->filter->across;
  const ConvDsp *dsp = buffer->job->dsp;

  conv_line_buffer_widen (buffer, across ? self->line : row,
      conv_line_buffer_read (buffer, y, self->codes),
      conv_line_buffer_input_samples (buffer));
  if (across && buffer->filter->op->alpha != CONV_NO_CHANNEL) {
    dsp->mac_pixels (
        row, self->line, filter->across, across->columns, buffer->rect.width);
  } else if (across) {
    dsp->mac[CONV_NUMBER_FLOAT32](row, self->shifted_lines, filter->across,
        across->columns, buffer->samples, FALSE);
  }
}

static void
fill_line (const ConvLineBuffer *buffer, gint y, gpointer line)
{
  const Buffer *self = (const Buffer *) buffer;

  fill_row (self, y, line);
  fill_row (self, y + 1, (gfloat *) line + self->pitch);
}

static const gfloat *
find_row (const Buffer *self, const gpointer *lines, gint row)
{
  return (const gfloat *) lines[row / 2] + row % 2 * self->pitch;
}

/* For the upper row of output, or the lower. */
static void
sum_terms (const Buffer *self, const GArray *terms, const gpointer *lines,
    gint row, gfloat *sums)
{
  const ConvMacFunc mac = self->parent.job->dsp->mac[CONV_NUMBER_FLOAT32];
  gconstpointer sources[CONV_TAP_BLOCK];
  gfloat weights[CONV_TAP_BLOCK];

  for (gint first = 0; first < (gint) terms->len; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, (gint) terms->len - first);

    for (gint i = 0; i < count; i++) {
      const Term *term = &g_array_index (terms, Term, first + i);

      sources[i] = find_row (self, lines, term->row + row) + term->offset;
      weights[i] = term->weight;
    }
    mac (sums, sources, weights, count, self->parent.samples, first > 0);
  }
}

/* The lower row of output meets each tap one row further down. */
static void
sum_columns (const Buffer *self, const gpointer *lines)
{
  const Filter *filter = (const Filter *) self->parent.filter;
  const gfloat *rows[CONV_TAP_BLOCK];
  const ConvRowMix mix = { { self->sums[1], self->sums[0] }, 2, 2, rows,
    filter->parent.ring.height + 1, filter->column, 1 };

  for (gint i = 0; i < mix.n_in; i++)
    rows[i] = find_row (self, lines, i);
  self->parent.job->dsp->mix_rows (&mix, self->parent.samples);
}

static void
write_rows (const ConvLineBuffer *buffer, gint y, const gpointer *lines)
{
  const Buffer *self = (const Buffer *) buffer;
  const Filter *filter = (const Filter *) buffer->filter;
  gfloat *cross = filter->cross_terms ? self->sums[1] : NULL;

  if (filter->has_column)
    sum_columns (self, lines);
  for (gint i = 0; i < 2 && y + i < buffer->rect.y + buffer->rect.height; i++) {
    gfloat *sums = self->sums[filter->has_column ? i : 0];

    if (!filter->has_column)
      sum_terms (self, filter->terms, lines, i, sums);
    if (cross)
      sum_terms (self, filter->cross_terms, lines, i, cross);
    conv_line_buffer_write (buffer, y + i, sums, cross, self->line);
  }
}

static gboolean
run (gconstpointer data, const ConvCpuJob *job, GError **error)
{
  const ConvLineFilter *filter = data;
  const gint channels = filter->op->channels;
  Buffer self = { .parent = conv_line_buffer_bind (filter, job) };
  const gsize line =
      conv_work_pitch (conv_line_buffer_input_samples (&self.parent));

  self.pitch = conv_work_pitch (
      self.parent.samples + (filter->ring.width - 1) * channels);

  ConvLineRing ring = {
    .depth = filter->ring.height / 2 + 1,
    .pitch = 2 * self.pitch,
    .fill = fill_line,
    .write = write_rows,
  };

  ring.memory = conv_scratch_reserve (&job->scratch->planes,
      ((ring.depth + 1) * ring.pitch + 2 * line) * sizeof (gfloat), error);
  if (!ring.memory)
    return FALSE;
  self.sums[0] = (gfloat *) ring.memory + ring.depth * ring.pitch;
  self.sums[1] = self.sums[0] + self.pitch;
  self.line = self.sums[1] + self.pitch;
  self.codes = (guint8 *) (self.line + line);
  for (gint64 i = 0; filter->across && i < filter->across->columns; i++)
    self.shifted_lines[i] = self.line + i * channels;
  return conv_line_buffer_run (&self.parent, &ring, error);
}

const ConvCpuPath conv_cpu_path_lines_f32 = {
  .parent = {
    .name = "lines_f32",
    .handles = CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE |
        CONV_FEATURE_MAGNITUDE | CONV_FEATURE_MOVED_COPY |
        CONV_FEATURE_RESIDUALS | CONV_FEATURE_ALPHA_WEIGHTS | CONV_FEATURE_WORDS,
  },
  .accept = accept,
  .run = run,
  .free = free_filter,
};
