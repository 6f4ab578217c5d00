/* SPDX-License-Identifier: MIT */

/* What host code and blend.cu agree on. */
#pragma once

#include "core/blend.h"

#define CONV_BLEND_ALIGNMENT 16 /* of rows */
#define CONV_BLEND_THREADS 256
#define CONV_BLEND_TILE_WIDTH 128
#define CONV_BLEND_TILE_HEIGHT 32
#define CONV_BLEND_FEW_BOXES 64

typedef struct {
  ConvBlend blend;
  int left, top; /* of the grid's first tile */
  int n_boxes;
  const ConvBox *many_boxes; /* NULL if they travel with the launch */
  ConvBox few_boxes[CONV_BLEND_FEW_BOXES];
} ConvBlendParams;
