/* SPDX-License-Identifier: MIT */

/* What host code and blend.cu agree on. */
#pragma once

#include "core/region/blend.h"

#define CONV_BLEND_ALIGNMENT 16 /* of rows */
#define CONV_BLEND_THREADS 256
#define CONV_BLEND_TILE_WIDTH 128
#define CONV_BLEND_TILE_HEIGHT 32
#define CONV_BLEND_FEW_BOXES 64
#define CONV_BLEND_MAX_LISTED 512
#define CONV_BLEND_COLUMN_BITS 7
#define CONV_BLEND_ROW_BITS 9

/* A tile's position, counted from the grid's first tile. */
typedef struct {
  uint16_t column : CONV_BLEND_COLUMN_BITS, row : CONV_BLEND_ROW_BITS;
} ConvBlendTile;

/* Tiles on the edge of a box take longest, so they should start first. The host
 * can list all tiles that may lie on an edge. The grid's first rows then take
 * the listed tiles, and its other rows only tiles that have one weight. */
typedef struct {
  ConvBlend blend;
  int left, top; /* of the grid's first tile */
  int n_boxes, n_listed;
  int listed_rows;           /* of the grid */
  const ConvBox *many_boxes; /* NULL if they travel with the launch */
  ConvBox few_boxes[CONV_BLEND_FEW_BOXES];
  ConvBlendTile listed[CONV_BLEND_MAX_LISTED];
} ConvBlendParams;
