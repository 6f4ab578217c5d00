/* SPDX-License-Identifier: MIT */

/* What host code and conv2d_f32.cu agree on. */
#pragma once

#include "cuda/common/tiled_params.h"

#define CONV_2D_F32_MAX_RADIUS 4
#define CONV_2D_F32_MAX_SIDE (2 * CONV_2D_F32_MAX_RADIUS + 1)

/* The taps for the offsets -radius..radius start at each array's top left
 * corner. */
typedef struct {
  ConvTiledPlane plane;
  /* For samples of two bytes: how a code lies in its word. */
  uint32_t bits;
  int shift;
  float max;
  float taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float cross_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float chroma_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
} Conv2dF32Params;

/* The rows of output for each warp. More rows would unpack the input less
 * often, but are slower when measured. */
CONV_CONSTEXPR int
conv_2d_f32_warp_rows (int radius)
{
  return radius == 2 ? 3 : 2;
}
