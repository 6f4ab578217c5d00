/* SPDX-License-Identifier: MIT */

#include "cpu/paths/line_buffer.h"

#include <string.h>

#include "core/picture/pitch.h"
#include "core/weights/plane.h"
#include "cpu/dsp/words.h"
#include "cpu/paths/runs.h"

/* Of a tile's row. Wider rings leave the cache, and narrower tiles starve
 * prefetching. */
#define TILE_SAMPLES 1024
#define WEIGHTED_TILE_SAMPLES 512 /* whose ring is always in float32 */

#define PREFETCH_ROWS 2

/* The most that a path has beyond the rows that its taps read. */
#define SPARE_ROWS 6

/* Sums are taken over codes, which count from 0 and not from black. */
static void
fold_levels (ConvLineFilter *filter)
{
  const ConvPlaneOperation *op = filter->op;
  const gdouble flat = conv_filter_flat_gain (&op->filter);

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvLevels *levels = &op->levels[i];
    const ConvFoldedLevels folded = conv_levels_fold (levels, 0, flat);

    filter->response.start[i] = (gfloat) folded.start;
    filter->response.mirror[i] =
        levels->response == CONV_RESPONSE_LINEAR ? 1 : -1;
    filter->scale.gain[i] = levels->gain;
    filter->scale.offset[i] =
        conv_plane_is_linear (op) ? (gfloat) folded.offset : levels->offset;
  }
}

/* Weighted codes count from black, so that a weight of 0 leaves black. */
static void
describe_weights (ConvLineFilter *filter, const ConvPlan *plan)
{
  const ConvPlaneOperation *op = filter->op;

  filter->weights.alpha = op->alpha;
  filter->weights.floor =
      plan->has_alpha_floor ? CONV_WEIGHT_FLOOR * G_MAXUINT8 : 0;
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    filter->weights.zero[i] = (gfloat) op->levels[i].zero;
    filter->scale.offset[i] = op->levels[i].offset;
  }
}

/* A filter that moves the picture may leave a side of it unread. */
static gboolean
reads_every_pixel (const ConvPlaneOperation *op, ConvRect extent)
{
  return extent.x <= 0 && extent.y <= 0 &&
      op->out.width + extent.x + extent.width > op->in.width &&
      op->out.height + extent.y + extent.height > op->in.height;
}

/* No path's ring and spare lines take more. */
static gsize
count_tile_bytes (const ConvLineFilter *filter, gint width)
{
  const ConvPlaneOperation *op = filter->op;
  const gint pixels =
      (width >> op->geometry.grid.x_shift) + conv_plane_extent (op).width;

  return conv_work_pitch (pixels * op->channels + CONV_INT16_BLOCK) *
      (filter->ring.height + SPARE_ROWS) * sizeof (gfloat);
}

gboolean
conv_line_buffer_beats_runs (
    const ConvPlaneOperation *op, gdouble tap_cost, const gchar **reason)
{
  const ConvTaps *taps = op->filter.down;

  if (conv_filter_is_separable (&op->filter))
    return TRUE;

  g_autofree gfloat *floats = g_new (gfloat, conv_taps_count (taps));

  for (gint i = 0; i < conv_taps_count (taps); i++)
    floats[i] = (gfloat) taps->weights[i];

  g_autoptr (ConvRuns) runs =
      conv_runs_find (floats, taps->columns, taps->rows, tap_cost);

  return !runs ||
      conv_decline (reason, "runs of equal taps are faster as sums");
}

gboolean
conv_line_filter_init (ConvLineFilter *filter, ConvCpuPrepared *prepared,
    const ConvPlan *plan, const ConvPlaneOperation *op, const gchar **reason)
{
  const ConvRect extent = conv_plane_extent (op);
  const gboolean has_row_pass =
      !op->has_cross && conv_filter_is_separable (&op->filter);
  const gint tile_samples =
      op->alpha == CONV_NO_CHANNEL ? TILE_SAMPLES : WEIGHTED_TILE_SAMPLES;

  if (MAX (extent.width, extent.height) > CONV_LINES_MAX_TAPS)
    return conv_decline (reason,
        "it takes up to " G_STRINGIFY (CONV_LINES_MAX_TAPS) " taps a side");
  if (op->geometry.coding.type != CONV_SAMPLE_U8 &&
      (op->alpha != CONV_NO_CHANNEL || op->kept != CONV_NO_CHANNEL))
    return conv_decline (reason, "it keeps or weights by alpha only at 8 bits");
  *filter = (ConvLineFilter) {
    .op = op,
    .pixel_bytes = op->geometry.step,
    .scale.coding = op->geometry.coding,
    .across = has_row_pass ? op->filter.across : NULL,
    .ring = op->has_cross ? extent : conv_taps_extent (op->filter.down),
    /* A magnitude runs as whole matrices, which include that share. */
    .source_gain = op->has_cross ? 0 : op->filter.source_gain,
  };
  fold_levels (filter);
  if (op->alpha != CONV_NO_CHANNEL)
    describe_weights (filter, plan);
  prepared->max_tile.width = conv_round_up (tile_samples / op->channels, 64)
      << op->geometry.grid.x_shift;
  prepared->max_tile.height = G_MAXINT;
  prepared->tile_bytes = count_tile_bytes (filter, prepared->max_tile.width);
  prepared->watches_alpha = reads_every_pixel (op, extent);
  return TRUE;
}

ConvLineBuffer
conv_line_buffer_bind (const ConvLineFilter *filter, const ConvCpuJob *job)
{
  const ConvPlaneOperation *op = filter->op;
  const ConvTaps *across =
      filter->across ? filter->across : &conv_taps_identity;
  const ConvRect rect = conv_grid_window (&op->geometry.grid, job->pixels);
  const gint begin = rect.x + across->left + filter->ring.x;

  return (ConvLineBuffer) {
    .filter = filter,
    .job = job,
    .in = conv_frame_rows (job->in, &op->geometry),
    .out = conv_frame_rows (job->out, &op->geometry),
    .to_residual = job->out->to_residual[op->geometry.plane],
    .rect = rect,
    .samples = rect.width * op->channels,
    .first_byte = rect.x * filter->pixel_bytes,
    .begin = begin,
    .end = begin + rect.width + across->columns + filter->ring.width - 2,
  };
}

/* Pixels begin..end-1 of a row, or of the zero border if `row` is NULL. */
static void
read_border (const ConvPlaneOperation *op, const guint8 *row, gint begin,
    gint end, guint8 *line)
{
  const ConvCoding *coding = &op->geometry.coding;
  const gint size = conv_sample_bytes (coding);

  for (gint x = begin; x < end; x++) {
    const gint64 inside =
        conv_border_position (op->filter.border, x, op->in.width);
    const guint8 *pixel =
        row && inside != CONV_OUTSIDE ? row + inside * op->geometry.step : NULL;

    for (gint64 i = 0; i < op->channels; i++, line += size)
      conv_write_word (line, size,
          pixel ? conv_read_word (pixel + i * size, size)
                : op->levels[i].zero << coding->shift);
  }
}

static const guint8 *
find_row (const ConvLineBuffer *buffer, gint y, guint8 *room)
{
  const ConvPlaneOperation *op = buffer->filter->op;
  const gint64 bytes = buffer->filter->pixel_bytes;
  const gint begin = buffer->begin;
  const gint end = buffer->end;
  const gint inside =
      conv_border_position (op->filter.border, y, op->in.height);

  if (inside == CONV_OUTSIDE) {
    read_border (op, NULL, begin, end, room);
    return room;
  }

  const guint8 *row = buffer->in.data + inside * buffer->in.stride;
  const gint left = CLAMP (0, begin, end);
  const gint right = CLAMP (op->in.width, left, end);

  if (left == begin && right == end)
    return row + begin * bytes;
  read_border (op, row, begin, left, room);
  memcpy (room + (left - begin) * bytes, row + left * bytes,
      (right - left) * bytes);
  read_border (op, row, right, end, room + (right - begin) * bytes);
  return room;
}

const guint8 *
conv_line_buffer_read (const ConvLineBuffer *buffer, gint y, guint8 *room)
{
  const ConvCpuJob *job = buffer->job;
  const guint8 *codes = find_row (buffer, y, room);

  if (job->watch)
    conv_alpha_watch_row (
        job->watch, job->dsp, codes, buffer->end - buffer->begin);
  return codes;
}

/* The hardware's prefetcher does not follow a narrow tile from row to row.
 * GCC would drop a call of this function, which seems to have no effect. */
static inline __attribute__ ((always_inline)) void
prefetch (const ConvLineBuffer *buffer, gint in_y, gint out_y)
{
  const ConvPlaneOperation *op = buffer->filter->op;
  const gint64 bytes = buffer->rect.width * buffer->filter->pixel_bytes;
  const guint8 *in =
      buffer->in.data + CLAMP (in_y, 0, op->in.height - 1) * buffer->in.stride;
  const guint8 *out = buffer->out.data +
      CLAMP (out_y, 0, op->out.height - 1) * buffer->out.stride;

  for (gint64 i = 0; i < bytes; i += CONV_CACHE_LINE) {
    __builtin_prefetch (in + buffer->first_byte + i, 0);
    __builtin_prefetch (out + buffer->first_byte + i, 1);
  }
}

void
conv_line_buffer_widen (
    const ConvLineBuffer *buffer, gfloat *out, const guint8 *codes, gint count)
{
  const ConvLineFilter *filter = buffer->filter;

  if (filter->op->alpha == CONV_NO_CHANNEL)
    buffer->job->dsp->widen (out, codes, &filter->scale.coding, count);
  else
    buffer->job->dsp->weigh (
        out, codes, &filter->weights, count / filter->op->channels);
}

static void
add_source (const ConvLineBuffer *buffer, gint y, gfloat *sums, gfloat *spare)
{
  gconstpointer source = spare;

  conv_line_buffer_widen (buffer, spare,
      buffer->in.data + y * buffer->in.stride + buffer->first_byte,
      buffer->samples);
  buffer->job->dsp->mac[CONV_NUMBER_FLOAT32](
      sums, &source, &buffer->filter->source_gain, 1, buffer->samples, TRUE);
}

/* Copies `codes` to `out`, with the kept channel from the input. Pixels
 * left..right-1 have their source in the frame, and the others take the
 * nearest. */
static void
merge_kept_channel (
    const ConvLineBuffer *buffer, gint y, guint8 *out, const guint8 *codes)
{
  const ConvPlaneOperation *op = buffer->filter->op;
  const gint64 channels = op->channels;
  const gint row = CLAMP (y + op->kept_shift.y, 0, op->in.height - 1);
  const guint8 *in = buffer->in.data + row * buffer->in.stride;
  const gint start = buffer->rect.x + op->kept_shift.x;
  const gint width = buffer->rect.width;
  const gint left = CLAMP (-start, 0, width);
  const gint right = CLAMP (op->in.width - start, left, width);

  for (gint x = 0, run = 0; x < width; x += run) {
    const gint source = CLAMP (start + x, 0, op->in.width - 1);

    run = x >= left && x < right ? right - x : 1;
    buffer->job->dsp->merge (out + x * channels, codes + x * channels,
        in + source * channels, op->kept, run);
  }
}

static void
write_residuals (const ConvLineBuffer *buffer, guint8 *out, const gfloat *sums)
{
  const ConvPlaneOperation *op = buffer->filter->op;
  guint8 *residuals = out + buffer->to_residual;

  buffer->job->dsp->residuals (
      residuals, sums, &buffer->filter->scale, buffer->samples);
  if (op->kept == CONV_NO_CHANNEL)
    return;
  for (gint i = op->kept; i < buffer->samples; i += op->channels)
    residuals[i] = conv_residual (out[i], G_MAXUINT8);
}

void
conv_line_buffer_write (const ConvLineBuffer *buffer, gint y, gfloat *sums,
    const gfloat *cross, gfloat *spare)
{
  const ConvLineFilter *filter = buffer->filter;
  const ConvPlaneOperation *op = filter->op;
  guint8 *out = buffer->out.data + y * buffer->out.stride + buffer->first_byte;
  /* Not merged in place: a display's memory can be very slow to read. */
  guint8 *codes = op->kept == CONV_NO_CHANNEL ? out : (guint8 *) spare;

  if (filter->source_gain != 0)
    add_source (buffer, y, sums, spare);
  if (op->alpha != CONV_NO_CHANNEL)
    buffer->job->dsp->divide (sums, op->alpha, buffer->rect.width);
  if (!conv_plane_is_linear (op))
    buffer->job->dsp->respond (sums, cross, &filter->response, buffer->samples);
  buffer->job->dsp->narrow (codes, sums, &filter->scale, buffer->samples);
  if (codes != out)
    merge_kept_channel (buffer, y, out, codes);
  if (buffer->to_residual)
    write_residuals (buffer, out, sums);
}

gboolean
conv_line_buffer_run (
    const ConvLineBuffer *buffer, const ConvLineRing *ring, GError **error)
{
  const gint lead = 2 * (ring->depth - 1);
  /* Listed twice, so that they are found in order wherever the ring starts. */
  gpointer lines[2 * CONV_LINES_MAX_TAPS] = { NULL };

  if (conv_rect_is_empty (buffer->rect))
    return TRUE;
  for (gint i = 0; i < 2 * ring->depth; i++)
    lines[i] = (gfloat *) ring->memory + i % ring->depth * ring->pitch;
  for (gint i = 0, newest = 0; i < lead + buffer->rect.height; i += 2) {
    const gint in_y = buffer->rect.y + buffer->filter->ring.y + i;
    const gint out_y = buffer->rect.y + i - lead;

    if (!conv_stop_check (buffer->job->stop, error))
      return FALSE;
    if (conv_alpha_watch_has_tripped (buffer->job->watch))
      break;
    for (gint row = PREFETCH_ROWS; row < PREFETCH_ROWS + 2; row++)
      prefetch (buffer, in_y + row, out_y + row);
    ring->fill (buffer, in_y, lines[newest]);
    newest = (newest + 1) % ring->depth;
    if (i >= lead)
      ring->write (buffer, out_y, &lines[newest]);
  }
  return TRUE;
}
