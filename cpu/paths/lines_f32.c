/* SPDX-License-Identifier: MIT */

/* The line buffer in float32, a row at a time. */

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
} Filter;

typedef struct {
  ConvLineBuffer parent;
  guint8 *codes;        /* the pixels of a row that the taps read */
  gfloat *line;         /* the same, widened */
  gfloat *sums, *cross; /* a row of output each */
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
fill_line (const ConvLineBuffer *buffer, gint y, gpointer line)
{
  const Buffer *self = (const Buffer *) buffer;
  const Filter *filter = (const Filter *) buffer->filter;
  const ConvTaps *across = buffer->filter->across;
  const ConvDsp *dsp = buffer->job->dsp;

  conv_line_buffer_widen (buffer, across ? self->line : line,
      conv_line_buffer_read (buffer, y, self->codes),
      conv_line_buffer_input_samples (buffer));
  if (across && buffer->filter->op->alpha != CONV_NO_CHANNEL) {
    dsp->mac_pixels (
        line, self->line, filter->across, across->columns, buffer->rect.width);
  } else if (across) {
    dsp->mac[CONV_NUMBER_FLOAT32](line, self->shifted_lines, filter->across,
        across->columns, buffer->samples, FALSE);
  }
}

static void
sum_terms (const ConvLineBuffer *buffer, const GArray *terms,
    const gpointer *lines, gfloat *sums)
{
  const ConvMacFunc mac = buffer->job->dsp->mac[CONV_NUMBER_FLOAT32];
  gconstpointer sources[CONV_TAP_BLOCK];
  gfloat weights[CONV_TAP_BLOCK];

  for (gint first = 0; first < (gint) terms->len; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, (gint) terms->len - first);

    for (gint i = 0; i < count; i++) {
      const Term *term = &g_array_index (terms, Term, first + i);

      sources[i] = (gfloat *) lines[term->row] + term->offset;
      weights[i] = term->weight;
    }
    mac (sums, sources, weights, count, buffer->samples, first > 0);
  }
}

static void
write_row (const ConvLineBuffer *buffer, gint y, const gpointer *lines)
{
  const Buffer *self = (const Buffer *) buffer;
  const Filter *filter = (const Filter *) buffer->filter;
  gfloat *cross = filter->cross_terms ? self->cross : NULL;

  sum_terms (buffer, filter->terms, lines, self->sums);
  if (cross)
    sum_terms (buffer, filter->cross_terms, lines, cross);
  conv_line_buffer_write (buffer, y, self->sums, cross, self->line);
}

static gboolean
run (gconstpointer data, const ConvCpuJob *job, GError **error)
{
  const ConvLineFilter *filter = data;
  const gint channels = filter->op->channels;
  Buffer self = { .parent = conv_line_buffer_bind (filter, job) };
  const gsize line =
      conv_work_pitch (conv_line_buffer_input_samples (&self.parent));
  ConvLineRing ring = {
    .rows = 1,
    .depth = filter->ring.height,
    .pitch = conv_work_pitch (
        self.parent.samples + (filter->ring.width - 1) * channels),
    .fill = fill_line,
    .write = write_row,
  };

  ring.memory = conv_scratch_reserve (&job->scratch->planes,
      ((ring.depth + 2) * ring.pitch + 2 * line) * sizeof (gfloat), error);
  if (!ring.memory)
    return FALSE;
  self.sums = (gfloat *) ring.memory + ring.depth * ring.pitch;
  self.cross = self.sums + ring.pitch;
  self.line = self.cross + ring.pitch;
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
