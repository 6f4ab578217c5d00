/* SPDX-License-Identifier: MIT */

/* Finds the region tiles: the parts of a window that must be filtered for a
 * mask. */
#pragma once

#include "core/region/mask.h"

/* The frame is cut into cells, whose sides are multiples of CONV_BLEND_GRID.
 * Up to `bridge` rows between two needed cells count as needed. */
typedef struct {
  ConvSize cell;
  gint bridge;
} ConvRegionTiles;

/* Each returns an array of ConvRect. They do not overlap, and together hold all
 * samples of the window whose weight is above 0. Columns are one cell wide.
 * Windows join neighbouring columns that have the same rows. A NULL mask needs
 * all. */
GArray *conv_region_columns (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid);
GArray *conv_region_windows (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid);

/* One rectangle that holds all those samples. It may be empty. */
ConvRect conv_region_bounds (const ConvMask *mask, ConvRect window);

/* The same for the shapes and their soft edges, whichever side is filtered. */
ConvRect conv_region_shape_bounds (const ConvMask *mask, ConvRect window);

/* The windows without bridges, in two arrays: the cells that no part of
 * `uneven` touches, and the others. A cell is of the same kind in any window.
 * `even_windows` may be NULL.
 */
void conv_region_split (const ConvMask *mask, const ConvMask *uneven,
    ConvRect window, ConvRegionTiles grid, GArray **even_windows,
    GArray **uneven_windows);

typedef enum {
  CONV_TILE_FAR, /* from every shape, so it has one weight */
  CONV_TILE_ON_EDGE,
  CONV_TILE_COVERED,
} ConvTileKind;

/* Gives each tile that the window touches its kind, row by row. One that is
 * said to be on an edge may have one weight all the same. */
GByteArray *conv_region_sort_tiles (
    const ConvMask *mask, ConvRect window, ConvSize tile);
