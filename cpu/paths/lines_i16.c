/* SPDX-License-Identifier: MIT */

#include "cpu/paths/lines_i16.h"

#include "core/general/schedule.h"

#define MAX_RING_ROWS (CONV_SWEEP_MAX_TAPS / 2 + 1)

#define PREFETCH_ROWS 2

G_STATIC_ASSERT (sizeof (ConvPair) == sizeof (gfloat));

/* What comes in twos is for an upper and a lower row. */
typedef struct {
  const ConvTile *tile;
  const ConvPairing *pairing;
  const ConvPairFuncs *pairs;
  guint8 *codes[2];   /* the pixels of a row that the taps reach */
  ConvPair *lines[2]; /* each of their samples, with that of the next pixel */
  gfloat *sums[2], *spare;
  /* The latest rows. Listed twice, so that they are found in order wherever the
   * ring starts. */
  ConvPair *ring[2 * MAX_RING_ROWS];
} Sweep;

static void
fill_ring_row (const Sweep *sweep, gint y, ConvPair *slot)
{
  const ConvTile *tile = sweep->tile;
  const ConvRowPass *across = &sweep->pairing->across;
  const gint channels = tile->recipe->fusion.channels;
  const gint samples = conv_tile_line_samples (tile);
  const guint8 *upper = conv_tile_read (tile, y, sweep->codes[0]);
  const guint8 *lower = conv_tile_read (tile, y + 1, sweep->codes[1]);

  if (!across->taps) {
    sweep->pairs->pair_up (slot, upper, lower, samples);
    return;
  }
  sweep->pairs->pair_up (
      sweep->lines[0], upper, upper + channels, samples - channels);
  sweep->pairs->pair_up (
      sweep->lines[1], lower, lower + channels, samples - channels);
  sweep->pairs->weigh_lines (slot, sweep->lines, across, tile->samples);
}

/* `ring` starts at the oldest row. */
static void
write_rows (const Sweep *sweep, gint y, ConvPair *const *ring)
{
  const ConvTile *tile = sweep->tile;

  sweep->pairs->weigh_ring (
      sweep->sums, ring, &sweep->pairing->down, tile->samples);
  conv_tile_write (tile, y, sweep->sums[0], NULL, sweep->spare);
  if (y + 1 < tile->rect.y + tile->rect.height)
    conv_tile_write (tile, y + 1, sweep->sums[1], NULL, sweep->spare);
}

/* The lines are done with before the sums begin. Sharing their memory leaves
 * more of the cache to the ring. */
static gboolean
lay_out_scratch (Sweep *sweep, ConvScratch *scratch, GError **error)
{
  const gint depth = sweep->pairing->ring_rows;
  const gsize pitch =
      conv_work_pitch (conv_tile_line_samples (sweep->tile) + CONV_PAIR_BLOCK);
  ConvPair *memory = conv_scratch_reserve (
      scratch, (depth + 4) * pitch * sizeof (ConvPair), error);

  if (!memory)
    return FALSE;
  for (gint i = 0; i < 2; i++) {
    sweep->lines[i] = memory + (depth + i) * pitch;
    sweep->sums[i] = (gfloat *) sweep->lines[i];
    sweep->codes[i] = (guint8 *) (memory + (depth + 2) * pitch) + i * pitch;
  }
  sweep->spare = (gfloat *) (memory + (depth + 3) * pitch);
  for (gint i = 0; i < 2 * depth; i++)
    sweep->ring[i] = memory + i % depth * pitch;
  return TRUE;
}

static gboolean
sweep_down (const Sweep *sweep, GError **error)
{
  const ConvTile *tile = sweep->tile;
  const gint depth = sweep->pairing->ring_rows;
  const gint lead = 2 * (depth - 1);

  for (gint i = 0; i < lead + tile->rect.height; i += 2) {
    const gint in_y = tile->rect.y + tile->recipe->ring.top + i;
    const gint out_y = tile->rect.y + i - lead;
    const gint slot = i / 2 % depth;

    if (!conv_stop_check (tile->stop, error))
      return FALSE;
    for (gint ahead = PREFETCH_ROWS; ahead < PREFETCH_ROWS + 2; ahead++)
      conv_tile_prefetch (tile, in_y + ahead, out_y + ahead);
    fill_ring_row (sweep, in_y, sweep->ring[slot]);
    if (i >= lead)
      write_rows (sweep, out_y, &sweep->ring[slot + 1]);
  }
  return TRUE;
}

gboolean
conv_paired_run (const ConvTile *tile, const ConvPairFuncs *pairs,
    ConvScratch *scratch, GError **error)
{
  ConvTile padded = *tile;
  Sweep sweep = { &padded, tile->recipe->pairing, pairs };

  /* The last of an odd number of taps is paired with a 0, which reads too. */
  if (sweep.pairing->across.taps)
    padded.end += tile->recipe->across.columns % 2;
  return lay_out_scratch (&sweep, scratch, error) && sweep_down (&sweep, error);
}
