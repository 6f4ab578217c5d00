/* SPDX-License-Identifier: MIT */

#include "cpu/paths/line_buffer.h"

#include <string.h>

#include "cpu/scratch.h"

ConvTile
conv_tile_bind (const ConvRecipe *recipe, const ConvRowFuncs *rows,
    const ConvFrame *in, const ConvFrame *out, ConvRect rect)
{
  const ConvPlaneOperation *fusion = &recipe->fusion;
  const gint begin = rect.x + recipe->across.left + recipe->ring.left;

  return (ConvTile) {
    .recipe = recipe,
    .rows = rows,
    .in = conv_frame_rows (in, &fusion->geometry),
    .out = conv_frame_rows (out, &fusion->geometry),
    .to_residual = out->to_residual[fusion->geometry.plane],
    .rect = rect,
    .samples = rect.width * fusion->channels,
    .begin = begin,
    .end =
        begin + rect.width + recipe->across.columns + recipe->ring.columns - 2,
  };
}

/* Pixels begin..end-1 of a row, or of the zero border if `row` is NULL. */
static void
read_border (const ConvPlaneOperation *fusion, const guint8 *row, gint begin,
    gint end, guint8 *line)
{
  const gint channels = fusion->channels;

  for (gint x = begin; x < end; x++) {
    const gint64 inside =
        conv_border_position (fusion->border, x, fusion->in.width);
    const guint8 *pixel =
        row && inside != CONV_OUTSIDE ? row + inside * channels : NULL;

    for (gint channel = 0; channel < channels; channel++)
      *line++ = pixel ? pixel[channel] : (guint8) fusion->bytes[channel].zero;
  }
}

const guint8 *
conv_tile_read (const ConvTile *tile, gint y, guint8 *room)
{
  const ConvPlaneOperation *fusion = &tile->recipe->fusion;
  const gint64 channels = fusion->channels;
  const gint begin = tile->begin;
  const gint end = tile->end;
  const gint inside =
      conv_border_position (fusion->border, y, fusion->in.height);

  if (inside == CONV_OUTSIDE) {
    read_border (fusion, NULL, begin, end, room);
    return room;
  }

  const guint8 *row = tile->in.data + inside * tile->in.stride;
  const gint left = CLAMP (0, begin, end);
  const gint right = CLAMP (fusion->in.width, left, end);

  if (left == begin && right == end)
    return row + begin * channels;
  read_border (fusion, row, begin, left, room);
  memcpy (room + (left - begin) * channels, row + left * channels,
      (right - left) * channels);
  read_border (fusion, row, right, end, room + (right - begin) * channels);
  return room;
}

void
conv_tile_prefetch (const ConvTile *tile, gint in_y, gint out_y)
{
  const ConvPlaneOperation *fusion = &tile->recipe->fusion;
  const gint64 start = (gint64) tile->rect.x * fusion->channels;
  const guint8 *in =
      tile->in.data + CLAMP (in_y, 0, fusion->in.height - 1) * tile->in.stride;
  const guint8 *out = tile->out.data +
      CLAMP (out_y, 0, fusion->out.height - 1) * tile->out.stride;

  for (gint i = 0; i < tile->samples; i += CONV_CACHE_LINE) {
    __builtin_prefetch (in + start + i, 0);
    __builtin_prefetch (out + start + i, 1);
  }
}

static void
add_source (const ConvTile *tile, gint y, gfloat *sums, gfloat *spare)
{
  const gint64 start = (gint64) tile->rect.x * tile->recipe->fusion.channels;
  gconstpointer source = spare;

  tile->rows->widen (
      spare, tile->in.data + y * tile->in.stride + start, tile->samples);
  tile->rows->weigh (
      sums, &source, &tile->recipe->source_gain, 1, tile->samples, TRUE);
}

/* Copies `codes` to `out`, with the kept channel from the input. Pixels
 * left..right-1 have their source in the frame, and the others take the
 * nearest. */
static void
merge_kept_channel (
    const ConvTile *tile, gint y, guint8 *out, const guint8 *codes)
{
  const ConvPlaneOperation *fusion = &tile->recipe->fusion;
  const gint64 channels = fusion->channels;
  const gint row = CLAMP (y + fusion->kept_shift.y, 0, fusion->in.height - 1);
  const guint8 *in = tile->in.data + row * tile->in.stride;
  const gint start = tile->rect.x + fusion->kept_shift.x;
  const gint width = tile->rect.width;
  const gint left = CLAMP (-start, 0, width);
  const gint right = CLAMP (fusion->in.width - start, left, width);

  for (gint x = 0, run = 0; x < width; x += run) {
    const gint source = CLAMP (start + x, 0, fusion->in.width - 1);

    run = x >= left && x < right ? right - x : 1;
    tile->rows->merge (out + x * channels, codes + x * channels,
        in + source * channels, fusion->kept, run);
  }
}

static void
write_residuals (const ConvTile *tile, guint8 *out, const gfloat *sums)
{
  const ConvPlaneOperation *fusion = &tile->recipe->fusion;
  guint8 *residuals = out + tile->to_residual;

  tile->rows->residuals (residuals, sums, &tile->recipe->scale, tile->samples);
  if (fusion->kept == CONV_NO_CHANNEL)
    return;
  for (gint i = fusion->kept; i < tile->samples; i += fusion->channels)
    residuals[i] = conv_residual (out[i], G_MAXUINT8);
}

void
conv_tile_write (const ConvTile *tile, gint y, gfloat *sums,
    const gfloat *cross, gfloat *spare)
{
  const ConvRecipe *recipe = tile->recipe;
  const ConvPlaneOperation *fusion = &recipe->fusion;
  guint8 *out = tile->out.data + y * tile->out.stride +
      (gint64) tile->rect.x * fusion->channels;
  /* Not merged in place: a display's memory can be very slow to read. */
  guint8 *codes = fusion->kept == CONV_NO_CHANNEL ? out : (guint8 *) spare;

  if (recipe->source_gain != 0)
    add_source (tile, y, sums, spare);
  if (!conv_plane_is_linear (fusion))
    tile->rows->respond (sums, cross, &recipe->response, tile->samples);
  tile->rows->narrow (codes, sums, &recipe->scale, tile->samples);
  if (codes != out)
    merge_kept_channel (tile, y, out, codes);
  if (tile->to_residual)
    write_residuals (tile, out, sums);
}
