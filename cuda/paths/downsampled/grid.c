/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/grid.h"

/* Its taps are padded to a multiple of `group`. */
static ConvDownsampledGridAxis
describe_axis (const ConvDownsampledAxis *taps, gint origin, gint group)
{
  return (ConvDownsampledGridAxis) {
    .shift = taps->shift,
    .origin = origin,
    .first_tap = taps->first,
    .n_taps = conv_round_up (taps->count, group),
  };
}

ConvDownsampledGrid
conv_downsampled_grid_describe (
    const ConvStripPiece *piece, const ConvDownsampledTaps *taps)
{
  return (ConvDownsampledGrid) {
    .across = describe_axis (&taps->across, 0, CONV_ROW_PASS_RUN),
    .down = describe_axis (&taps->down,
        conv_strip_margin (piece->kernel_radius), CONV_COLUMN_PASS_RUN),
    .n_terms = piece->source.n_terms,
  };
}

void
conv_downsampled_grid_set_tiles (ConvDownsampledGrid *grid, gint steps)
{
  grid->across.tile_shift =
      conv_first_of (CONV_STRIP_WIDTH) - grid->across.shift;
  grid->down.tile_shift =
      conv_first_of (steps * CONV_STRIP_STEP) - grid->down.shift;
}

/* The values that some runs of samples are interpolated from. */
static ConvSpan
find_filtered (
    const ConvDownsampledGridAxis *axis, gint first_run, gint end_run)
{
  const gint cells = CONV_DOWNSAMPLED_RUN >> axis->shift;

  return (
      ConvSpan) { first_run * cells - CONV_SPLINE_OVERLAP, end_run * cells };
}

static ConvSpan
find_filtered_columns (const ConvDownsampledGrid *grid,
    const ConvStripPiece *piece, ConvRect cells)
{
  const gint advance = conv_strip_advance (piece->kernel_radius);
  const gint margin = conv_strip_margin (piece->kernel_radius);
  const gint shift = conv_first_of (CONV_DOWNSAMPLED_RUN);
  const gint last = (cells.x + cells.width - 1) * advance - 2 * margin;

  return find_filtered (&grid->across,
      (cells.x * advance - 2 * margin) >> shift,
      ((last + CONV_STRIP_WIDTH) >> shift) + (margin > 0));
}

/* Without a kernel, steps come in pairs. */
static ConvSpan
find_filtered_rows (const ConvDownsampledGrid *grid,
    const ConvStripPiece *piece, ConvRect cells)
{
  return find_filtered (&grid->down, cells.y - (piece->kernel_radius > 0),
      cells.y + cells.height + (piece->kernel_radius == 0));
}

static ConvSpan
find_reduced (const ConvDownsampledGridAxis *axis, ConvSpan filtered,
    gint first, gint last)
{
  const gint end = filtered.end + axis->first_tap + axis->n_taps - 1;

  return (ConvSpan) { CLAMP (filtered.begin + axis->first_tap, first, last),
    CLAMP (end - 1, first, last) + 1 };
}

static ConvSpan
find_tiles (const ConvDownsampledGridAxis *axis, ConvSpan reduced)
{
  return (ConvSpan) { reduced.begin >> axis->tile_shift,
    ((reduced.end - 1 + CONV_SPLINE_OVERLAP) >> axis->tile_shift) + 1 };
}

/* The nearest position before, at which a group of four shares starts. */
static gint
align_to_shares (gint position)
{
  return ((position + CONV_SPLINE_OVERLAP) & -CONV_ROW_PASS_RUN) -
      CONV_SPLINE_OVERLAP;
}

/* A border that is the same all the way out needs one value that lies wholly in
 * it, on each side. */
static ConvSpan
find_all_reduced (const ConvDownsampledGridAxis *axis, ConvSpan filtered,
    ConvBorder border, gint length)
{
  const gboolean is_even =
      border == CONV_BORDER_REPLICATE || border == CONV_BORDER_ZERO;

  return find_reduced (axis, filtered,
      is_even ? (-axis->origin >> axis->shift) - CONV_SPLINE_CELLS : G_MININT,
      is_even ? -((axis->origin - length) >> axis->shift) : G_MAXINT);
}

static void
place_axis (ConvDownsampledGridAxis *axis, ConvSpan filtered, ConvSpan reduced)
{
  const ConvSpan tiles = find_tiles (axis, reduced);

  axis->first_filtered = filtered.begin;
  axis->n_filtered = filtered.end - filtered.begin;
  axis->first_reduced = reduced.begin;
  axis->last_reduced = reduced.end - 1;
  axis->first_tile = tiles.begin;
  axis->n_tiles = tiles.end - tiles.begin;
}

/* The row pass reads groups of four. The reduced values start with the last of
 * a group, and end with the first of one. */
static void
place_columns (ConvDownsampledGridAxis *axis, ConvSpan filtered,
    const ConvStripSource *source)
{
  filtered.begin =
      align_to_shares (filtered.begin + axis->first_tap) - axis->first_tap;

  const ConvSpan reduced =
      find_all_reduced (axis, filtered, source->border, source->width);

  place_axis (axis, filtered,
      (ConvSpan) { align_to_shares (reduced.begin + 1) - 1,
          align_to_shares (reduced.end + CONV_ROW_PASS_RUN - 2) + 1 });
}

static gsize
count_shares (const ConvDownsampledGrid *grid)
{
  return (gsize) grid->n_terms * grid->across.n_tiles *
      conv_downsampled_tile_width (grid) * grid->down.n_tiles *
      conv_downsampled_tile_height (grid);
}

void
conv_downsampled_grid_place (
    ConvDownsampledGrid *grid, const ConvStripPiece *piece)
{
  const ConvStripSource *source = &piece->source;
  const ConvRect cells = conv_rect_cells (piece->target.window,
      (ConvSize) {
          conv_strip_advance (piece->kernel_radius), CONV_STRIP_STEP });

  const ConvSpan rows = find_filtered_rows (grid, piece, cells);

  place_columns (
      &grid->across, find_filtered_columns (grid, piece, cells), source);
  place_axis (&grid->down, rows,
      find_all_reduced (&grid->down, rows, source->border, source->height));
  grid->pitch = conv_round_up (
      grid->across.n_filtered + CONV_FILTERED_PAST, CONV_ROW_PASS_RUN);
}

gsize
conv_downsampled_grid_lay_out_filtered (
    ConvDownsampledGrid *grid, gfloat *memory)
{
  grid->filtered = memory;
  return (gsize) grid->n_terms * grid->pitch * grid->down.n_filtered;
}

/* The row pass is the last to read the shares, so the column pass may overwrite
 * them. */
gsize
conv_downsampled_grid_lay_out (ConvDownsampledGrid *grid, gfloat *memory)
{
  const gsize between = (gsize) grid->n_terms * grid->pitch *
      conv_downsampled_count_reduced (&grid->down);

  grid->between = memory;
  grid->shares = memory ? memory + between : NULL;

  const gsize filtered =
      conv_downsampled_grid_lay_out_filtered (grid, grid->shares);

  return between + MAX (count_shares (grid), filtered);
}

ConvSpan
conv_downsampled_find_tiles (
    const ConvDownsampledGridAxis *axis, ConvSpan samples)
{
  const ConvSpan filtered = { ((samples.begin - axis->origin) >> axis->shift) -
        CONV_SPLINE_OVERLAP,
    ((samples.end - 1 - axis->origin) >> axis->shift) + 1 };
  const ConvSpan tiles = find_tiles (axis,
      find_reduced (axis, filtered, axis->first_reduced, axis->last_reduced));

  return (ConvSpan) { tiles.begin - axis->first_tile,
    tiles.end - axis->first_tile };
}
