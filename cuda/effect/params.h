/* SPDX-License-Identifier: MIT */

/* What host code and effect.cu agree on. */
#pragma once

#include "core/effect/effect.h"
#include "cuda/blend/params.h"

#define CONV_MEANS_THREADS 256
#define CONV_MEANS_WARPS (CONV_MEANS_THREADS / 32)

/* The launch ends with the slowest tile on an edge, so this many blocks share
 * each.
 */
#define CONV_PAINT_SHARERS 2

/* A shape's cells. The means of all shapes are one array, with a number for
 * each channel of each cell, row by row. Chroma may leave some of them unused.
 */
typedef struct {
  ConvBox box;
  int first_cell;
  int columns; /* of a channel that is not subsampled */
} ConvCellGrid;

CONV_INLINE ConvCellAxis
conv_grid_across (const ConvPaint *paint, const ConvCellGrid *grid, int channel)
{
  return conv_cell_axis (grid->box.left, grid->box.right,
      paint->channels[channel].x_shift, paint->effect.cells);
}

CONV_INLINE ConvCellAxis
conv_grid_down (const ConvPaint *paint, const ConvCellGrid *grid, int plane)
{
  return conv_cell_axis (grid->box.top, grid->box.bottom,
      paint->blend.planes[plane].y_shift, paint->effect.cells);
}

CONV_INLINE int
conv_mean_index (const ConvCellGrid *grid, int column, int row, int channel)
{
  return (grid->first_cell + row * grid->columns + column) * CONV_MAX_CHANNELS +
      channel;
}

/* One warp sums one channel of a slice, which is some rows of a cell. */
typedef struct {
  ConvCellGrid cells;
  int slices;      /* of each cell */
  int first_slice; /* among those of all shapes */
  int first_sum;   /* counted like `first_cell`, if there are several slices */
} ConvSlicedGrid;

typedef struct {
  ConvPaint paint;
  float *means;
  ConvLaunchTable grids; /* of ConvSlicedGrid, by shape */
} ConvEffectParams;

typedef struct {
  ConvEffectParams effect;
  int n_grids, n_slices;
  ConvBox surroundings; /* that the boxes which are needed meet */
  /* Where the slices of a cell meet. They are 0 before and after a launch. */
  unsigned long long *sums;
} ConvMeansParams;

typedef struct {
  ConvEffectParams effect;
  ConvPartList parts;
  ConvTileOrder order;
  int follows_means; /* on the stream */
} ConvPaintParams;
