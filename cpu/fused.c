/* SPDX-License-Identifier: MIT */

#include "cpu/fused.h"

#include "core/schedule.h"

/* A sweep repeats the row pass for rows outside the frame. Longer filters are
 * left to the general path, which does not. */
#define MAX_TAPS 385

/* Of a row. Wider rings leave the cache, and narrower tiles starve prefetching.
 */
#define TILE_SAMPLES 1024

#define PREFETCH_ROWS 2

typedef struct {
  const ConvSeparable *separable;
  const ConvRowFuncs *rows;
  const guint8 *in;
  guint8 *out;
  gint64 in_stride, out_stride;
  ConvRect tile;
  gint samples; /* in a row of the tile */

  gfloat *line; /* a row of input, as far as the row pass reaches */
  gfloat *sums; /* a row of output */
  const gfloat *shifted_lines[MAX_TAPS];
  /* The row pass's latest results. Listed twice, so that the column pass finds
   * them in order wherever the ring starts. */
  gfloat *ring[2 * MAX_TAPS];
  gfloat column_taps[MAX_TAPS];
} Sweep;

gboolean
conv_fused_accepts (const ConvSeparable *separable)
{
  return separable->across.length <= MAX_TAPS &&
      separable->down.length <= MAX_TAPS;
}

gint
conv_fused_tile_width (const ConvSeparable *separable)
{
  return conv_round_up (TILE_SAMPLES / separable->channels, 64);
}

/* Pixels begin..end-1 of a row, or of the zero border if `row` is NULL. */
static void
read_border (
    const Sweep *sweep, const guint8 *row, gint begin, gint end, gfloat *line)
{
  const ConvSeparable *separable = sweep->separable;
  const gint channels = separable->channels;

  for (gint x = begin; x < end; x++) {
    const gint64 inside =
        conv_border_position (separable->border, x, separable->width);
    const guint8 *pixel = row && inside != CONV_OUTSIDE
        ? row + inside * channels
        : separable->zero;

    for (gint channel = 0; channel < channels; channel++)
      *line++ = pixel[channel];
  }
}

static void
read_line (const Sweep *sweep, gint y)
{
  const ConvSeparable *separable = sweep->separable;
  const gint64 channels = separable->channels;
  const gint begin = sweep->tile.x + separable->across.first;
  const gint end = begin + sweep->tile.width + separable->across.length - 1;
  const gint inside =
      conv_border_position (separable->border, y, separable->height);

  if (inside == CONV_OUTSIDE) {
    read_border (sweep, NULL, begin, end, sweep->line);
    return;
  }

  const guint8 *row = sweep->in + inside * sweep->in_stride;
  const gint left = CLAMP (0, begin, end);
  const gint right = CLAMP (separable->width, left, end);

  read_border (sweep, row, begin, left, sweep->line);
  sweep->rows->widen (sweep->line + (left - begin) * channels,
      row + left * channels, (right - left) * separable->channels);
  read_border (
      sweep, row, right, end, sweep->line + (right - begin) * channels);
}

/* The hardware's prefetcher does not follow a narrow tile from row to row. */
static void
prefetch_rows (const Sweep *sweep, gint in_y, gint out_y)
{
  const ConvSeparable *separable = sweep->separable;
  const gint64 start = (gint64) sweep->tile.x * separable->channels;
  const gint last = separable->height - 1;
  const guint8 *in = sweep->in + CLAMP (in_y, 0, last) * sweep->in_stride;
  const guint8 *out = sweep->out + CLAMP (out_y, 0, last) * sweep->out_stride;

  for (gint i = 0; i < sweep->samples; i += CONV_CACHE_LINE) {
    __builtin_prefetch (in + start + i, 0);
    __builtin_prefetch (out + start + i, 1);
  }
}

/* `oldest` is the ring's slot for the column pass's first tap. */
static void
write_row (const Sweep *sweep, gint y, gint oldest)
{
  const ConvSeparable *separable = sweep->separable;
  const ConvRowFuncs *rows = sweep->rows;
  const gint channels = separable->channels;
  const gint64 start = (gint64) sweep->tile.x * channels;
  const guint8 *in = sweep->in + y * sweep->in_stride + start;
  guint8 *out = sweep->out + y * sweep->out_stride + start;
  const gint samples = sweep->samples;

  rows->weigh (sweep->sums, (const gfloat *const *) &sweep->ring[oldest],
      sweep->column_taps, separable->down.length, samples, FALSE);
  if (separable->source_gain != 0) {
    rows->widen (sweep->line, in, samples);
    rows->weigh (sweep->sums, sweep->shifted_lines, &separable->source_gain, 1,
        samples, TRUE);
  }
  rows->narrow (out, sweep->sums, samples);

  for (gint channel = 0; channel < channels; channel++) {
    if (!separable->kept[channel])
      continue;
    for (gint i = channel; i < samples; i += channels)
      out[i] = in[i];
  }
}

static gboolean
lay_out_scratch (Sweep *sweep, ConvScratch *scratch, GError **error)
{
  const ConvSeparable *separable = sweep->separable;
  const gint depth = separable->down.length;
  const gsize pitch = conv_work_pitch (sweep->samples);
  const gsize line =
      pitch + (gsize) separable->across.length * separable->channels;
  gfloat *memory = conv_scratch_reserve (
      scratch, ((depth + 1) * pitch + line) * sizeof (gfloat), error);

  if (!memory)
    return FALSE;
  sweep->sums = memory + depth * pitch;
  sweep->line = sweep->sums + pitch;
  for (gint i = 0; i < depth; i++)
    sweep->ring[i] = sweep->ring[depth + i] = memory + i * pitch;
  for (gint64 i = 0; i < separable->across.length; i++)
    sweep->shifted_lines[i] = sweep->line + i * separable->channels;
  return TRUE;
}

static void
sweep_down (const Sweep *sweep)
{
  const ConvAxis *across = &sweep->separable->across;
  const ConvAxis *down = &sweep->separable->down;
  const gint lead = down->length - 1;

  for (gint i = 0; i < lead + sweep->tile.height; i++) {
    const gint in_y = sweep->tile.y + down->first + i;
    const gint out_y = sweep->tile.y + i - lead;
    const gint slot = i % down->length;

    prefetch_rows (sweep, in_y + PREFETCH_ROWS, out_y + PREFETCH_ROWS);
    read_line (sweep, in_y);
    sweep->rows->weigh (sweep->ring[slot], sweep->shifted_lines,
        across->weights, across->length, sweep->samples, FALSE);
    if (i >= lead)
      write_row (sweep, out_y, slot + 1);
  }
}

gboolean
conv_fused_run (const ConvSeparable *separable, const ConvFrame *in,
    const ConvFrame *out, ConvRect tile, const ConvRowFuncs *rows,
    ConvScratch *scratch, GError **error)
{
  Sweep sweep = {
    .separable = separable,
    .rows = rows,
    .in = in->data[separable->plane],
    .out = out->data[separable->plane],
    .in_stride = in->stride[separable->plane],
    .out_stride = out->stride[separable->plane],
    .tile = tile,
    .samples = tile.width * separable->channels,
  };

  if (!lay_out_scratch (&sweep, scratch, error))
    return FALSE;
  for (gint i = 0; i < separable->down.length; i++)
    sweep.column_taps[i] = separable->gain * separable->down.weights[i];
  sweep_down (&sweep);
  return TRUE;
}
