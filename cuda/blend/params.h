/* SPDX-License-Identifier: MIT */

/* What host code and blend.cu agree on. */
#pragma once

#include "core/region/part.h"
#include "core/weights/plane.h"
#include "cuda/runtime/table.h"

#define CONV_BLEND_ALIGNMENT 16 /* of rows */
#define CONV_BLEND_THREADS 256
#define CONV_BLEND_TILE_WIDTH 128
#define CONV_BLEND_TILE_HEIGHT 32
#define CONV_BLEND_MAX_LISTED 512
#define CONV_BLEND_COLUMN_BITS 7
#define CONV_BLEND_ROW_BITS 9

/* A mask as kernels get it. */
typedef struct {
  ConvWeighting weighting;
  ConvBitmapView bitmap;
  int n_parts;
  ConvLaunchTable table; /* the parts, and then their details */
} ConvPartList;

/* A tile's position, counted from the grid's first tile. */
typedef struct {
  uint16_t column : CONV_BLEND_COLUMN_BITS, row : CONV_BLEND_ROW_BITS;
} ConvBlendTile;

/* Tiles on the edge of a shape take longest, so they should start first. The
 * host can list all tiles that may lie on an edge. The grid's first rows then
 * take the listed tiles, and its other rows only tiles that have one weight. */
typedef struct {
  int left, top; /* of the grid's first tile */
  int n_listed;
  int listed_rows; /* of the grid */
  ConvBlendTile listed[CONV_BLEND_MAX_LISTED];
} ConvTileOrder;

typedef struct {
  ConvBlend blend;
  ConvPartList parts;
  ConvTileOrder order;
} ConvBlendParams;

#define CONV_WEIGH_MAX_PLANES 2 /* for luma and for chroma */

/* The planes that a launch fills with the mask's weights. */
typedef struct {
  int n_planes;
  ConvWeightPlane planes[CONV_WEIGH_MAX_PLANES];
  /* Numbers are floats, unless this gives the halves for each sample: 1 or 2.
   */
  int halves[CONV_WEIGH_MAX_PLANES];
} ConvWeighTargets;

typedef struct {
  ConvWeighTargets targets;
  int left, top; /* of the grid's first tile */
  ConvPartList parts;
  int n_listed; /* unless it is 0, the grid has a block for each of these */
  ConvBlendTile listed[CONV_BLEND_MAX_LISTED];
} ConvWeighParams;
