/* SPDX-License-Identifier: MIT */

/* What host code and effect.cu agree on. */
#pragma once

#include "core/effect/effect.h"
#include "cuda/blend/params.h"

#define CONV_MEANS_THREADS 256
#define CONV_MEANS_WARPS (CONV_MEANS_THREADS / 32)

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
} ConvPaintParams;
