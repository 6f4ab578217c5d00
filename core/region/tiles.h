/* SPDX-License-Identifier: MIT */

/* Which parts of a window a mask needs filtered. */
#pragma once

#include "core/region/mask.h"

/* The frame is cut into cells, whose sides are multiples of CONV_BLEND_GRID.
 * Up to `bridge` rows between two needed cells count as needed. */
typedef struct {
  ConvSize cell;
  gint bridge;
} ConvRegionTiles;

/* Each returns ConvRect that do not overlap, and hold all samples of the window
 * whose weight is above 0. Columns are one cell wide. Windows are columns that
 * have been joined with their like beside them. */
GArray *conv_region_columns (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid);
GArray *conv_region_windows (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid);

/* One rectangle that does. It may be empty. */
ConvRect conv_region_bounds (const ConvMask *mask, ConvRect window);
