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
add_tiles (ConvTileSet *set, const ConvDownsampledGrid *grid, ConvSpan across,
    ConvSpan down)
{
  conv_tile_set_add (set, grid->across.n_tiles, grid->down.n_tiles,
      (ConvRect) { across.begin, down.begin, across.end - across.begin,
          down.end - down.begin });
}

void
conv_tiles_mark_read (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const Spans own = find_samples (mask, i, samples, CONV_STRIP_MARGIN);

    add_tiles (set, grid,
        conv_downsampled_find_tiles (&grid->across, own.across),
        conv_downsampled_find_tiles (&grid->down, own.down));
  }
}

static ConvSpan
find_grid_tiles (ConvSpan samples, const ConvDownsampledGridAxis *axis)
{
  const gint shift = axis->shift + axis->tile_shift;

  return (
      ConvSpan) { ((samples.begin - axis->origin) >> shift) - axis->first_tile,
    ((samples.end - 1 - axis->origin) >> shift) - axis->first_tile + 1 };
}

void
conv_tiles_mark_uneven (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const Spans own = find_samples (mask, i, samples, 0);

    add_tiles (set, grid, find_grid_tiles (own.across, &grid->across),
        find_grid_tiles (own.down, &grid->down));
  }
}
