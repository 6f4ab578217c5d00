/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/tiles.h"

#include "cuda/paths/downsampled/grid.h"

/* More take the host longer than the GPU takes for the whole frame. */
#define MOST_PARTS_TO_SKIP 512

typedef struct {
  ConvSpan across, down;
} Spans;

gboolean
conv_tiles_can_skip (const ConvMask *mask)
{
  return mask && !mask->weighting.is_outside &&
      mask->parts->len <= MOST_PARTS_TO_SKIP;
}

/* The samples that a part affects, and so many more. A sample may belong to
 * pixels on either side, which takes one. */
static Spans
find_samples (
    const ConvMask *mask, guint index, const ConvGrid *samples, gint more)
{
  const ConvPart *part = conv_mask_part (mask, index);
  const gint feather =
      conv_part_is_of_bitmap (part) ? 0 : mask->weighting.feather;
  const gint y_shift = samples->y_shift + samples->field_shift;

  return (Spans) {
    { ((part->box.left - feather) >> samples->x_shift) - 1 - more,
        ((part->box.right + feather) >> samples->x_shift) + 2 + more },
    { ((part->box.top - feather) >> y_shift) - 1 - more,
        ((part->box.bottom + feather) >> y_shift) + 2 + more },
  };
}

static void
add_bits (ConvTileSet *set, gint begin, gint end)
{
  for (; begin < end; begin = (begin | 31) + 1) {
    const gint count = MIN (end, (begin | 31) + 1) - begin;

    set->words[begin / 32] |= G_MAXUINT32 >> (32 - count) << begin % 32;
  }
}

/* The spans may reach past the tiles. */
static void
add_tiles (ConvTileSet *set, gint width, gint height, Spans tiles)
{
  for (gint y = MAX (tiles.down.begin, 0); y < MIN (tiles.down.end, height);
      y++)
    add_bits (set, y * width + MAX (tiles.across.begin, 0),
        y * width + MIN (tiles.across.end, width));
}

/* Tiles are 1 << shift samples long, and the first is tile `first` from 0. */
static ConvSpan
find_tiles (ConvSpan samples, gint origin, gint shift, gint first)
{
  return (ConvSpan) { ((samples.begin - origin) >> shift) - first,
    ((samples.end - 1 - origin) >> shift) - first + 1 };
}

void
conv_tiles_mark_read (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const Spans own = find_samples (mask, i, samples, CONV_STRIP_MARGIN);

    add_tiles (set, grid->across.n_tiles, grid->down.n_tiles,
        (Spans) { conv_downsampled_find_tiles (&grid->across, own.across),
            conv_downsampled_find_tiles (&grid->down, own.down) });
  }
}

static ConvSpan
find_grid_tiles (ConvSpan samples, const ConvDownsampledGridAxis *axis)
{
  return find_tiles (
      samples, axis->origin, axis->shift + axis->tile_shift, axis->first_tile);
}

void
conv_tiles_mark_uneven (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const Spans own = find_samples (mask, i, samples, 0);

    add_tiles (set, grid->across.n_tiles, grid->down.n_tiles,
        (Spans) { find_grid_tiles (own.across, &grid->across),
            find_grid_tiles (own.down, &grid->down) });
  }
}

void
conv_tiles_mark_written (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, ConvRect tiles)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const Spans own = find_samples (mask, i, samples, 0);

    add_tiles (set, tiles.width, tiles.height,
        (Spans) { find_tiles (
                      own.across, 0, conv_first_of (CONV_STRIP_WIDTH), tiles.x),
            find_tiles (own.down, 0, conv_first_of (CONV_DIRECT_EXPAND_ROWS),
                tiles.y) });
  }
}
