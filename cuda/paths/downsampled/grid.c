/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/grid.h"

#define WARPS (CONV_DOWNSAMPLED_WIDTH / CONV_STRIP_BLOCK)

#define WARP_PADDING 64 /* bytes, against bank conflicts */

/* Of halves. More would leave too few blocks resident. */
#define MOST_TALL_PICTURES 2

/* A tile has `length` samples, and the taps are padded to a multiple of
 * `group`. */
static ConvDownsampledGridAxis
describe_axis (
    const ConvDownsampledAxis *taps, gint origin, gint length, gint group)
{
  return (ConvDownsampledGridAxis) {
    .shift = taps->shift,
    .origin = origin,
    .first_tap = taps->first,
    .n_taps = conv_round_up (taps->count, group),
    .tile_shift = conv_first_of (length) - taps->shift,
  };
}

/* A taller tile has less overhead, as long as its lines are one chunk. */
static gint
count_rounds (gint shift, gint pictures)
{
  const gint rows =
      CONV_REDUCE_MAX_ROUNDS * CONV_REDUCE_STEPS * CONV_STRIP_STEP;

  return (rows >> shift) + CONV_SPLINE_OVERLAP <= CONV_SPLINE_CHUNK &&
          pictures <= MOST_TALL_PICTURES
      ? CONV_REDUCE_MAX_ROUNDS
      : 1;
}

ConvDownsampledGrid
conv_downsampled_grid_describe (const ConvStripPiece *piece,
    const ConvDownsampledTaps *taps, gint value_parts)
{
  const gint terms = __builtin_popcount (piece->source.blurred_terms);
  const gint rounds = count_rounds (taps->down.shift, terms * value_parts);

  return (ConvDownsampledGrid) {
    .across = describe_axis (
        &taps->across, 0, CONV_DOWNSAMPLED_WIDTH, CONV_ROW_PASS_RUN),
    .down =
        describe_axis (&taps->down, conv_strip_margin (piece->kernel_radius),
            rounds * CONV_REDUCE_STEPS * CONV_STRIP_STEP, CONV_COLUMN_PASS_RUN),
    .n_terms = terms,
    .rounds = rounds,
    .value_parts = value_parts,
  };
}

/* The values that some samples are interpolated from. */
static ConvSpan
find_filtered (const ConvDownsampledGridAxis *axis, ConvSpan samples)
{
  return (ConvSpan) { ((samples.begin - axis->origin) >> axis->shift) -
        CONV_SPLINE_OVERLAP,
    ((samples.end - 1 - axis->origin) >> axis->shift) + 1 };
}

/* Of the blurred picture, in the strips and steps that the window touches. */
static void
find_blurred (const ConvStripPiece *piece, ConvSpan *columns, ConvSpan *rows)
{
  const gint advance = conv_strip_advance (piece);
  const gint margin = conv_strip_margin (piece->kernel_radius);
  const ConvRect cells = conv_rect_round_out (
      piece->target.window, (ConvSize) { advance, CONV_STRIP_STEP });

  *columns =
      (ConvSpan) { cells.x - 2 * margin, cells.x + cells.width + 2 * margin };
  *rows = (ConvSpan) { cells.y + margin - (margin > 0 ? CONV_STRIP_STEP : 0),
    cells.y + cells.height + margin };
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

gsize
conv_downsampled_count_shares (const ConvDownsampledGrid *grid)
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
  ConvSpan columns;
  ConvSpan rows;

  find_blurred (piece, &columns, &rows);
  rows = find_filtered (&grid->down, rows);
  place_columns (&grid->across, find_filtered (&grid->across, columns), source);
  place_axis (&grid->down, rows,
      find_all_reduced (&grid->down, rows, source->border, source->height));
  grid->pitch = conv_round_up (
      grid->across.n_filtered + CONV_FILTERED_PAST, CONV_ROW_PASS_RUN);
}

gsize
conv_downsampled_grid_lay_out_filtered (
    ConvDownsampledGrid *grid, gfloat *memory)
{
  grid->filtered = (gpointer) memory;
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

  return between + MAX (conv_downsampled_count_shares (grid), filtered);
}

ConvSpan
conv_downsampled_find_tiles (
    const ConvDownsampledGridAxis *axis, ConvSpan samples)
{
  const ConvSpan filtered = find_filtered (axis, samples);
  const ConvSpan tiles = find_tiles (axis,
      find_reduced (axis, filtered, axis->first_reduced, axis->last_reduced));

  return (ConvSpan) { tiles.begin - axis->first_tile,
    tiles.end - axis->first_tile };
}

/* A warp's values take the place of its halves, unless another chunk needs
 * those.
 */
gint
conv_downsampled_lay_out_tile (ConvReduceParams *params)
{
  const ConvDownsampledGrid *grid = &params->grid;
  const gint height = conv_downsampled_tile_height (grid);
  const gint values = conv_round_up (
      (CONV_STRIP_BLOCK >> grid->across.shift) + CONV_SHARES_PAST,
      CONV_SPLINE_CHUNK);
  const gboolean is_in_place = MAX (values, height) <= CONV_SPLINE_CHUNK;

  params->halves.warp = grid->rounds * CONV_REDUCE_ROUND_BYTES + WARP_PADDING;
  params->halves.term = WARPS * params->halves.warp;
  params->halves.part = grid->n_terms * params->halves.term;

  const gint halves = grid->value_parts * params->halves.part;

  params->values.line = values * (gint) sizeof (gfloat);
  params->values.warp =
      is_in_place ? params->halves.warp : height * params->values.line;
  params->values.term = WARPS * params->values.warp;
  params->values.first = is_in_place ? 0 : halves;
  return MAX (
      halves, params->values.first + grid->n_terms * params->values.term);
}
