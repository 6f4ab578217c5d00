/* SPDX-License-Identifier: MIT */

/* The line buffer in int16 fixed point. Its ring is half as
 * large as in float32, and each load from it serves both rows of output. */

#include "core/picture/pitch.h"
#include "cpu/paths/int16_taps.h"
#include "cpu/paths/line_buffer.h"

/* As in cpu/paths/runs.h. */
#define TAP_COST 0.45

typedef struct {
  ConvLineFilter parent;
  ConvInt16Taps taps;
} Filter;

/* What comes in twos is for an upper and a lower row. */
typedef struct {
  ConvLineBuffer parent;
  const ConvInt16Taps *taps;
  guint8 *codes[2];      /* the pixels of a row that the taps read */
  ConvInt16x2 *lines[2]; /* each of their samples, with the next pixel's */
  gfloat *sums[2], *spare;
} Buffer;

static gboolean
accept (ConvCpuPrepared *prepared, const ConvPlan *plan,
    const ConvOperation *op, const gchar **reason)
{
  Filter self;

  if (!conv_line_filter_init (
          &self.parent, prepared, plan, &op->plane, reason) ||
      !conv_line_buffer_beats_runs (&op->plane, TAP_COST, reason))
    return FALSE;
  if (!conv_int16_taps_init (&self.taps, &op->plane))
    return conv_decline (reason, "16-bit taps would not be accurate enough");
  prepared->data = g_memdup2 (&self, sizeof self);
  return TRUE;
}

static void
free_filter (gpointer data)
{
  Filter *self = data;

  conv_int16_taps_clear (&self->taps);
  g_free (self);
}

static void
fill_line (const ConvLineBuffer *buffer, gint y, gpointer line)
{
  const Buffer *self = (const Buffer *) buffer;
  const ConvDsp *dsp = buffer->job->dsp;
  const gint channels = buffer->filter->op->channels;
  const gint samples = conv_line_buffer_input_samples (buffer);
  const ConvCoding *coding = &buffer->filter->scale.coding;
  const guint8 *const rows[] = {
    conv_line_buffer_read (buffer, y, self->codes[0]),
    conv_line_buffer_read (buffer, y + 1, self->codes[1]),
  };

  if (!buffer->filter->across) {
    dsp->interleave (line, rows, coding, samples);
    return;
  }
  for (gint i = 0; i < 2; i++) {
    const guint8 *const pixels[] = { rows[i],
      rows[i] + buffer->filter->pixel_bytes };

    dsp->interleave (self->lines[i], pixels, coding, samples - channels);
  }
  dsp->mac_lines (line, self->lines, &self->taps->across, buffer->samples);
}

static void
write_rows (const ConvLineBuffer *buffer, gint y, const gpointer *lines)
{
  const Buffer *self = (const Buffer *) buffer;

  buffer->job->dsp->mac_ring (
      self->sums, lines, &self->taps->down, buffer->samples);
  conv_line_buffer_write (buffer, y, self->sums[0], NULL, self->spare);
  if (y + 1 < buffer->rect.y + buffer->rect.height)
    conv_line_buffer_write (buffer, y + 1, self->sums[1], NULL, self->spare);
}

/* In the four lines after the ring. `lines` are done with before the sums
 * begin, and one memory for both leaves more of the cache to the ring. */
static void
lay_out_scratch (Buffer *self, const ConvLineRing *ring)
{
  ConvInt16x2 *after = (ConvInt16x2 *) ring->memory + ring->depth * ring->pitch;

  for (gint i = 0; i < 2; i++) {
    self->lines[i] = after + i * ring->pitch;
    self->sums[i] = (gfloat *) self->lines[i];
    self->codes[i] = (guint8 *) (after + 2 * ring->pitch) + 2 * ring->pitch * i;
  }
  self->spare = (gfloat *) (after + 3 * ring->pitch);
}

static gboolean
run (gconstpointer data, const ConvCpuJob *job, GError **error)
{
  const Filter *filter = data;
  Buffer self = { .parent = conv_line_buffer_bind (&filter->parent, job),
    .taps = &filter->taps };

  /* The last of an odd number of taps goes with a 0, which reads too. */
  if (filter->parent.across)
    self.parent.end += filter->parent.across->columns % 2;

  ConvLineRing ring = {
    .depth = filter->taps.ring_lines,
    .pitch = conv_work_pitch (
        conv_line_buffer_input_samples (&self.parent) + CONV_INT16_BLOCK),
    .fill = fill_line,
    .write = write_rows,
  };

  ring.memory = conv_scratch_reserve (&job->scratch->planes,
      (ring.depth + 4) * ring.pitch * sizeof (ConvInt16x2), error);
  if (!ring.memory)
    return FALSE;
  lay_out_scratch (&self, &ring);
  return conv_line_buffer_run (&self.parent, &ring, error);
}

const ConvCpuPath conv_cpu_path_lines_i16 = {
  .parent = {
    .name = "lines_i16",
    .needs = CONV_HARDWARE_AVX2,
    .handles = CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE |
        CONV_FEATURE_MOVED_COPY | CONV_FEATURE_RESIDUALS | CONV_FEATURE_WORDS,
  },
  .accept = accept,
  .run = run,
  .free = free_filter,
};
