/* SPDX-License-Identifier: MIT */

#include "cpu/paths/lines_f32.h"

#include "core/general/schedule.h"

/* Of a row. Wider rings leave the cache, and narrower tiles starve prefetching.
 */
#define TILE_SAMPLES 1024

#define PREFETCH_ROWS 2

typedef struct {
  const ConvTile *tile;
  guint8 *codes;        /* the pixels of a row that the taps reach */
  gfloat *line;         /* the same, widened */
  gfloat *sums, *cross; /* a row of output each */
  gconstpointer shifted_lines[CONV_SWEEP_MAX_TAPS];
  /* The latest rows. Listed twice, so that they are found in order wherever the
   * ring starts. */
  gfloat *ring[2 * CONV_SWEEP_MAX_TAPS];
} Sweep;

gint
conv_fused_tile_width (const ConvRecipe *recipe)
{
  return conv_round_up (TILE_SAMPLES / recipe->fusion.channels, 64);
}

static void
fill_ring_row (const Sweep *sweep, gint y, gfloat *slot)
{
  const ConvTile *tile = sweep->tile;
  const ConvStencil *across = &tile->recipe->across;

  tile->rows->widen (across->weights ? sweep->line : slot,
      conv_tile_read (tile, y, sweep->codes), conv_tile_line_samples (tile));
  if (across->weights) {
    tile->rows->weigh (slot, sweep->shifted_lines, across->weights,
        across->columns, tile->samples, FALSE);
  }
}

static void
sum_terms (const ConvTile *tile, const GArray *terms, gfloat *const *ring,
    gfloat *sums)
{
  gconstpointer sources[CONV_TAP_BLOCK];
  gfloat weights[CONV_TAP_BLOCK];

  for (gint first = 0; first < (gint) terms->len; first += CONV_TAP_BLOCK) {
    const gint count = MIN (CONV_TAP_BLOCK, (gint) terms->len - first);

    for (gint i = 0; i < count; i++) {
      const ConvTerm *term = &g_array_index (terms, ConvTerm, first + i);

      sources[i] = ring[term->row] + term->offset;
      weights[i] = term->weight;
    }
    tile->rows->weigh (sums, sources, weights, count, tile->samples, first > 0);
  }
}

/* `ring` starts at the oldest row. */
static void
write_row (const Sweep *sweep, gint y, gfloat *const *ring)
{
  const ConvTile *tile = sweep->tile;
  const ConvRecipe *recipe = tile->recipe;
  gfloat *cross = recipe->fusion.has_cross ? sweep->cross : NULL;

  sum_terms (tile, recipe->terms, ring, sweep->sums);
  if (cross)
    sum_terms (tile, recipe->cross_terms, ring, cross);
  conv_tile_write (tile, y, sweep->sums, cross, sweep->line);
}

static gboolean
lay_out_scratch (Sweep *sweep, ConvScratch *scratch, GError **error)
{
  const ConvRecipe *recipe = sweep->tile->recipe;
  const gint channels = recipe->fusion.channels;
  const gint depth = recipe->ring.rows;
  const gsize pitch = conv_work_pitch (
      sweep->tile->samples + (recipe->ring.columns - 1) * channels);
  const gsize line = conv_work_pitch (conv_tile_line_samples (sweep->tile));
  gfloat *memory = conv_scratch_reserve (
      scratch, ((depth + 2) * pitch + line) * sizeof (gfloat) + line, error);

  if (!memory)
    return FALSE;
  sweep->sums = memory + depth * pitch;
  sweep->cross = sweep->sums + pitch;
  sweep->line = sweep->cross + pitch;
  sweep->codes = (guint8 *) (sweep->line + line);
  sweep->ring[0] = memory;
  for (gint i = 1; i < 2 * depth; i++)
    sweep->ring[i] = memory + i % depth * pitch;
  for (gint64 i = 0; i < recipe->across.columns; i++)
    sweep->shifted_lines[i] = sweep->line + i * channels;
  return TRUE;
}

static gboolean
sweep_down (const Sweep *sweep, GError **error)
{
  const ConvTile *tile = sweep->tile;
  const ConvStencil *ring = &tile->recipe->ring;
  const gint lead = ring->rows - 1;

  for (gint i = 0; i < lead + tile->rect.height; i++) {
    const gint in_y = tile->rect.y + ring->top + i;
    const gint out_y = tile->rect.y + i - lead;
    const gint slot = i % ring->rows;

    if (!conv_stop_check (tile->stop, error))
      return FALSE;
    conv_tile_prefetch (tile, in_y + PREFETCH_ROWS, out_y + PREFETCH_ROWS);
    fill_ring_row (sweep, in_y, sweep->ring[slot]);
    if (i >= lead)
      write_row (sweep, out_y, &sweep->ring[slot + 1]);
  }
  return TRUE;
}

gboolean
conv_fused_run (const ConvTile *tile, ConvScratch *scratch, GError **error)
{
  Sweep sweep = { tile };

  return lay_out_scratch (&sweep, scratch, error) && sweep_down (&sweep, error);
}
