/* SPDX-License-Identifier: MIT */

/* What host code and downsampled.cu agree on.
 *
 * Four launches filter a picture. The first reads each tile of it once, and
 * writes the tile's share of the downsampled values. The second adds up those
 * shares and filters their rows, and the third filters the columns. The last
 * interpolates, and does all that follows a blur. */
#pragma once

#include "core/precision/spline.h"
#include "cuda/common/fragment.h"
#include "cuda/common/tile_set.h"
#include "cuda/strip/params.h"

/* Of a tile, and of a strip. */
#define CONV_DOWNSAMPLED_WIDTH 128
#define CONV_DOWNSAMPLED_THREADS CONV_DOWNSAMPLED_WIDTH

/* A tile has one or two rounds of this many steps. */
#define CONV_REDUCE_STEPS 2
#define CONV_REDUCE_MAX_ROUNDS 2

/* A product on the tensor cores takes or gives this many values. */
#define CONV_SPLINE_CHUNK 16

/* Of the values that a tile's rows, or a block's columns, can give. */
#define CONV_REDUCE_CHUNKS 3
#define CONV_EXPAND_CHUNKS 2

/* Of a warp's halves of a term, for each round and part. */
#define CONV_REDUCE_ROUND_BYTES \
  (2 * CONV_STRIP_BLOCK * CONV_REDUCE_STEPS * CONV_STRIP_STEP)

#define CONV_ROW_PASS_RUN 4 /* a thread's outputs */
#define CONV_ROW_PASS_WIDTH (CONV_ROW_PASS_RUN * CONV_DOWNSAMPLED_THREADS)
#define CONV_COLUMN_PASS_RUN 8
#define CONV_COLUMN_PASS_HEIGHT \
  (CONV_COLUMN_PASS_RUN * CONV_DOWNSAMPLED_THREADS / 32)

/* Taps are padded with zeros to a multiple of this. */
#define CONV_PASS_TAP_GROUP 8

/* That share the second and the third launch. */
#define CONV_DOWNSAMPLED_MAX_PIECES 3

/* A tile's shares in a row are followed by those in the next tile's values, and
 * by zeros up to this many. */
#define CONV_SHARES_PAST 8

/* The last launch reads so many values past those of a row, with no weight. */
#define CONV_FILTERED_PAST 11

/* The spline's weights are the sums of these two. */
typedef struct {
  ConvFragment high, low;
} ConvSplitFragment;

/* For one size of cell. fragments.c has their layouts. */
typedef struct {
  ConvSplitFragment reduce_down[CONV_REDUCE_CHUNKS][CONV_REDUCE_MAX_ROUNDS]
                               [CONV_REDUCE_STEPS];
  ConvSplitFragment reduce_across[CONV_REDUCE_CHUNKS][2]; /* by 16 columns */
  ConvSplitFragment expand_down[2];                       /* by 8 lines */
  /* First by the patch of its cell with which a block starts, and last by pair
   * of a patch's columns. */
  ConvSplitFragment expand_across[4][CONV_EXPAND_CHUNKS][2];
} ConvSplineFragments;

/* Along one axis. Positions count cells from the sample `origin` on. */
typedef struct {
  int shift, origin;
  const ConvSplineFragments *spline;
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
  int n_terms;     /* that are blurred */
  int rounds;      /* of a tile */
  int value_parts; /* the halves that make up a sample of one */
  float *shares; /* by tile, from CONV_SPLINE_OVERLAP values before its cells */
  float *between;     /* with the reduced rows and the filtered columns */
  uint32_t *filtered; /* each value as a high and a low half */
  int pitch;          /* of the last two */

  ConvTileSetUse set_use;
} ConvDownsampledGrid;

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
  ConvStripSource source;
  ConvDownsampledGrid grid;
  ConvTileSet tiles;
  int is_independent; /* as in ConvStripWalk */
  int ahead;          /* the rows of tiles that are resident at once */
  /* Offsets in shared memory. The halves start it, by part, term and warp. */
  struct {
    int part, term, warp;
  } halves;
  struct {
    int first, term, warp, line;
  } values; /* of the warps */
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

/* The values before a cell's own that its samples take. */
CONV_CONSTEXPR int
conv_downsampled_lead (int shift)
{
  return shift > 0 ? CONV_SPLINE_OVERLAP : 0;
}
