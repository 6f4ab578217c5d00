/* SPDX-License-Identifier: MIT */

#include "cpu/fused.h"

#include "core/schedule.h"

/* Of a row. Wider rings leave the cache, and narrower tiles starve prefetching.
 */
#define TILE_SAMPLES 1024

#define PREFETCH_ROWS 2

typedef struct {
  const ConvRecipe *recipe;
  const ConvFusion *fusion;
  const ConvRowFuncs *rows;
  const guint8 *in;
  guint8 *out;
  gint64 in_stride, out_stride, to_fraction;
  ConvRect tile;
  gint samples;    /* in a row of the tile */
  gint begin, end; /* the pixels of a row that its taps reach */

  gfloat *line;         /* those pixels */
  gfloat *sums, *cross; /* a row of output each */
  const gfloat *shifted_lines[CONV_SWEEP_MAX_TAPS];
  /* The latest rows. Listed twice, so that they are found in order wherever the
   * ring starts. */
  gfloat *ring[2 * CONV_SWEEP_MAX_TAPS];
} Sweep;

gint
conv_fused_tile_width (const ConvRecipe *recipe)
{
  return conv_round_up (TILE_SAMPLES / recipe->fusion.channels, 64);
}

/* Pixels begin..end-1 of a row, or of the zero border if `row` is NULL. */
static void
read_border (const ConvFusion *fusion, const guint8 *row, gint begin, gint end,
    gfloat *line)
{
  const gint channels = fusion->channels;

  for (gint x = begin; x < end; x++) {
    const gint64 inside =
        conv_border_position (fusion->border, x, fusion->in.width);
    const guint8 *pixel =
        row && inside != CONV_OUTSIDE ? row + inside * channels : NULL;

    for (gint channel = 0; channel < channels; channel++)
      *line++ = (gfloat) (pixel ? pixel[channel] : fusion->bytes[channel].zero);
  }
}

static void
read_line (const Sweep *sweep, gint y, gfloat *line)
{
  const ConvFusion *fusion = sweep->fusion;
  const gint64 channels = fusion->channels;
  const gint begin = sweep->begin;
  const gint end = sweep->end;
  const gint inside =
      conv_border_position (fusion->border, y, fusion->in.height);

  if (inside == CONV_OUTSIDE) {
    read_border (fusion, NULL, begin, end, line);
    return;
  }

  const guint8 *row = sweep->in + inside * sweep->in_stride;
  const gint left = CLAMP (0, begin, end);
  const gint right = CLAMP (fusion->in.width, left, end);

  read_border (fusion, row, begin, left, line);
  sweep->rows->widen (line + (left - begin) * channels, row + left * channels,
      (right - left) * fusion->channels);
  read_border (fusion, row, right, end, line + (right - begin) * channels);
}

static void
fill_ring_row (const Sweep *sweep, gint y, gfloat *slot)
{
  const ConvStencil *across = &sweep->recipe->across;

  read_line (sweep, y, across->weights ? sweep->line : slot);
  if (across->weights) {
    sweep->rows->weigh (slot, sweep->shifted_lines, across->weights,
        across->columns, sweep->samples, FALSE);
  }
}

/* The hardware's prefetcher does not follow a narrow tile from row to row. */
static void
prefetch_rows (const Sweep *sweep, gint in_y, gint out_y)
{
  const ConvFusion *fusion = sweep->fusion;
  const gint64 start = (gint64) sweep->tile.x * fusion->channels;
  const guint8 *in =
      sweep->in + CLAMP (in_y, 0, fusion->in.height - 1) * sweep->in_stride;
  const guint8 *out =
      sweep->out + CLAMP (out_y, 0, fusion->out.height - 1) * sweep->out_stride;

  for (gint i = 0; i < sweep->samples; i += CONV_CACHE_LINE) {
    __builtin_prefetch (in + start + i, 0);
    __builtin_prefetch (out + start + i, 1);
  }
}

static void
sum_terms (
    const Sweep *sweep, const GArray *terms, gfloat *const *ring, gfloat *sums)
{
  const gfloat *sources[CONV_TAP_BLOCK];
  gfloat weights[CONV_TAP_BLOCK];

  for (gint first = 0; first < (gint) terms->len; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, (gint) terms->len - first);

    for (gint i = 0; i < count; i++) {
      const ConvTerm *term = &g_array_index (terms, ConvTerm, first + i);

      sources[i] = ring[term->row] + term->offset;
      weights[i] = term->weight;
    }
    sweep->rows->weigh (
        sums, sources, weights, count, sweep->samples, first > 0);
  }
}

static void
add_source (const Sweep *sweep, gint y)
{
  const gint64 start = (gint64) sweep->tile.x * sweep->fusion->channels;

  sweep->rows->widen (
      sweep->line, sweep->in + y * sweep->in_stride + start, sweep->samples);
  sweep->rows->weigh (sweep->sums, sweep->shifted_lines,
      &sweep->recipe->source_gain, 1, sweep->samples, TRUE);
}

static void
copy_kept_channel (const Sweep *sweep, gint y)
{
  const ConvFusion *fusion = sweep->fusion;
  const gint64 channels = fusion->channels;
  const gint row = CLAMP (y + fusion->kept_shift.y, 0, fusion->in.height - 1);
  const guint8 *in = sweep->in + row * sweep->in_stride + fusion->kept;
  guint8 *out = sweep->out + y * sweep->out_stride + fusion->kept;
  const gint shift = fusion->kept_shift.x;
  const gint last = fusion->in.width - 1;
  const gint end = sweep->tile.x + sweep->tile.width;

  for (gint x = sweep->tile.x; x < end; x++)
    out[x * channels] = in[CLAMP (x + shift, 0, last) * channels];
  for (gint x = sweep->tile.x; sweep->to_fraction && x < end; x++)
    out[x * channels + sweep->to_fraction] =
        conv_fraction (out[x * channels], G_MAXUINT8);
}

/* `ring` starts at the oldest row. */
static void
write_row (const Sweep *sweep, gint y, gfloat *const *ring)
{
  const ConvRecipe *recipe = sweep->recipe;
  const ConvFusion *fusion = sweep->fusion;
  guint8 *out = sweep->out + y * sweep->out_stride +
      (gint64) sweep->tile.x * fusion->channels;

  sum_terms (sweep, recipe->terms, ring, sweep->sums);
  if (recipe->source_gain != 0)
    add_source (sweep, y);
  if (fusion->has_cross)
    sum_terms (sweep, recipe->cross_terms, ring, sweep->cross);
  if (!conv_fusion_is_linear (fusion)) {
    sweep->rows->respond (sweep->sums, fusion->has_cross ? sweep->cross : NULL,
        &recipe->response, sweep->samples);
  }
  sweep->rows->narrow (out, sweep->sums, &recipe->scale, sweep->samples);
  if (sweep->to_fraction) {
    sweep->rows->fractions (
        out + sweep->to_fraction, sweep->sums, &recipe->scale, sweep->samples);
  }
  if (fusion->kept != CONV_NO_CHANNEL)
    copy_kept_channel (sweep, y);
}

static gboolean
lay_out_scratch (Sweep *sweep, ConvScratch *scratch, GError **error)
{
  const ConvRecipe *recipe = sweep->recipe;
  const gint channels = sweep->fusion->channels;
  const gint depth = recipe->ring.rows;
  const gsize pitch =
      conv_work_pitch (sweep->samples + (recipe->ring.columns - 1) * channels);
  const gsize line =
      pitch + (gsize) recipe->across.columns * channels + CONV_ROW_OVERRUN;
  gfloat *memory = conv_scratch_reserve (
      scratch, ((depth + 2) * pitch + line) * sizeof (gfloat), error);

  if (!memory)
    return FALSE;
  sweep->sums = memory + depth * pitch;
  sweep->cross = sweep->sums + pitch;
  sweep->line = sweep->cross + pitch;
  sweep->ring[0] = memory;
  for (gint i = 1; i < 2 * depth; i++)
    sweep->ring[i] = memory + i % depth * pitch;
  for (gint64 i = 0; i < recipe->across.columns; i++)
    sweep->shifted_lines[i] = sweep->line + i * channels;
  return TRUE;
}

static void
sweep_down (const Sweep *sweep)
{
  const ConvStencil *ring = &sweep->recipe->ring;
  const gint lead = ring->rows - 1;

  for (gint i = 0; i < lead + sweep->tile.height; i++) {
    const gint in_y = sweep->tile.y + ring->top + i;
    const gint out_y = sweep->tile.y + i - lead;
    const gint slot = i % ring->rows;

    prefetch_rows (sweep, in_y + PREFETCH_ROWS, out_y + PREFETCH_ROWS);
    fill_ring_row (sweep, in_y, sweep->ring[slot]);
    if (i >= lead)
      write_row (sweep, out_y, &sweep->ring[slot + 1]);
  }
}

gboolean
conv_fused_run (const ConvRecipe *recipe, const ConvFrame *in,
    const ConvFrame *out, ConvRect tile, const ConvRowFuncs *rows,
    ConvScratch *scratch, GError **error)
{
  const ConvFusion *fusion = &recipe->fusion;
  const gint begin = tile.x + recipe->across.left + recipe->ring.left;
  const ConvRows source = conv_frame_rows (in, &fusion->geometry);
  const ConvRows target = conv_frame_rows (out, &fusion->geometry);
  Sweep sweep = {
    .recipe = recipe,
    .fusion = fusion,
    .rows = rows,
    .in = source.data,
    .out = target.data,
    .in_stride = source.stride,
    .out_stride = target.stride,
    .to_fraction = out->to_fraction[fusion->geometry.plane],
    .tile = tile,
    .samples = tile.width * fusion->channels,
    .begin = begin,
    .end =
        begin + tile.width + recipe->across.columns + recipe->ring.columns - 2,
  };

  if (!lay_out_scratch (&sweep, scratch, error))
    return FALSE;
  sweep_down (&sweep);
  return TRUE;
}
