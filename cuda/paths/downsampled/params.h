/* SPDX-License-Identifier: MIT */

/* What host code and downsampled.cu agree on.
 *
 * Four launches filter a picture. The first reads each tile of it once, and
 * writes the tile's share of the downsampled values. The second adds up those
 * shares and filters their rows, and the third filters the columns. The last
 * interpolates, and does all that follows a blur. */
#pragma once

#include "core/precision/spline.h"
#include "cuda/strip/params.h"

#define CONV_DOWNSAMPLED_THREADS CONV_STRIP_WIDTH

/* The samples that a thread reduces, or interpolates, at once. */
#define CONV_DOWNSAMPLED_RUN CONV_STRIP_STEP

/* Lines of a tile's width, with a row for each downsampled one. These pitches
 * avoid bank conflicts. Strips with a kernel do not start with a run, and so
 * take one more. */
#define CONV_REDUCE_PITCH (CONV_STRIP_WIDTH + 4)
#define CONV_EXPAND_PITCH (CONV_REDUCE_PITCH + CONV_DOWNSAMPLED_RUN)

#define CONV_ROW_PASS_RUN 4 /* a thread's outputs */
#define CONV_ROW_PASS_WIDTH (CONV_ROW_PASS_RUN * CONV_DOWNSAMPLED_THREADS)
#define CONV_COLUMN_PASS_RUN 8
#define CONV_COLUMN_PASS_HEIGHT \
  (CONV_COLUMN_PASS_RUN * CONV_DOWNSAMPLED_THREADS / 32)

/* Taps are padded with zeros to a multiple of this. */
#define CONV_PASS_TAP_GROUP 8

#define CONV_TILE_SET_WORDS 96

/* That share the first three launches. */
#define CONV_DOWNSAMPLED_MAX_PIECES 3

/* Without a kernel, the last launch writes this many rows at once. */
#define CONV_EXPAND_ROWS (2 * CONV_STRIP_STEP)

/* A tile's shares in a row are followed by those in the next tile's values, and
 * by zeros up to this many. */
#define CONV_SHARES_PAST 8

/* The direct kernels read so many values past those of a row, with no weight.
 */
#define CONV_FILTERED_PAST 10

/* Along one axis. Positions count cells from the sample `origin` on. */
typedef struct {
  int shift, origin;
  const float *taps;
  int first_tap, n_taps; /* the former is an offset */

  int first_filtered, n_filtered; /* the values that are interpolated */
  /* The reduced values. Where the border is even, the ends stand for those
   * beyond them. */
  int first_reduced, last_reduced;
  int tile_shift; /* a tile is 1 << tile_shift cells long */
  int first_tile, n_tiles;
} ConvDownsampledGridAxis;

typedef enum {
  CONV_TILES_UNUSED,
  CONV_TILES_TO_READ,
  CONV_TILES_NEAR_SHAPES, /* in the others, the region's weight is 1 */
} ConvTileSetUse;

/* All pictures are term by term, and row by row. */
typedef struct {
  ConvDownsampledGridAxis across, down;
  int n_terms;
  float *shares; /* by tile, from CONV_SPLINE_OVERLAP values before its cells */
  float *between; /* with the reduced rows and the filtered columns */
  float *filtered;
  int pitch; /* of the last two */

  int is_split; /* the filtered values, each into two halves */

  ConvTileSetUse set_use;
} ConvDownsampledGrid;

/* A bit for each tile, row by row. */
typedef struct {
  uint32_t words[CONV_TILE_SET_WORDS];
} ConvTileSet;

/* The z axis selects the piece. */
typedef struct {
  ConvDownsampledGrid grids[CONV_DOWNSAMPLED_MAX_PIECES];
} ConvGridParams;

/* It starts like that. */
typedef struct {
  ConvDownsampledGrid grids[CONV_DOWNSAMPLED_MAX_PIECES];
  ConvTileSet tiles[CONV_DOWNSAMPLED_MAX_PIECES];
} ConvPassParams;

typedef struct {
  ConvPassParams passes;
  ConvStripSource sources[CONV_DOWNSAMPLED_MAX_PIECES]; /* or without terms */
  int tile_bytes[CONV_DOWNSAMPLED_MAX_PIECES];
} ConvReduceParams;

typedef struct {
  ConvStripWalk walk;
  ConvDownsampledGrid grid;
} ConvExpandParams;

/* Of a tile's shares. */
CONV_CONSTEXPR int
conv_downsampled_tile_width (const ConvDownsampledGrid *grid)
{
  return (1 << grid->across.tile_shift) + CONV_SHARES_PAST;
}

CONV_CONSTEXPR int
conv_downsampled_tile_height (const ConvDownsampledGrid *grid)
{
  return (1 << grid->down.tile_shift) + CONV_SPLINE_OVERLAP;
}

CONV_CONSTEXPR int
conv_downsampled_count_reduced (const ConvDownsampledGridAxis *axis)
{
  return axis->last_reduced - axis->first_reduced + 1;
}

/* The downsampled rows that so many steps go with. */
CONV_CONSTEXPR int
conv_downsampled_count_lines (int steps, int shift)
{
  return (steps * CONV_STRIP_STEP >> shift) + CONV_SPLINE_OVERLAP;
}
