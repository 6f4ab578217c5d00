/* SPDX-License-Identifier: MIT */

/* What host code and separable_f32.cu agree on. */
#pragma once

#include "cuda/common/tiled_params.h"

#define CONV_SEPARABLE_F32_THREADS 128
#define CONV_SEPARABLE_F32_TILE_ROWS 16
#define CONV_SEPARABLE_F32_MAX_RADIUS 24

/* The taps are those for the offsets -radius..radius. */
typedef struct {
  ConvTiledPlane plane;
  float down[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float across[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float source_gain;
} ConvSeparableF32Params;

/* A block reads four bytes of a row for each thread. They hold its strip, and a
 * margin of this many bytes on either side. */
CONV_CONSTEXPR int
conv_separable_f32_margin (int channels, int radius)
{
  return (channels * radius + 7) / 8 * 8;
}

CONV_CONSTEXPR int
conv_separable_f32_strip (int channels, int radius)
{
  return 4 * CONV_SEPARABLE_F32_THREADS -
      2 * conv_separable_f32_margin (channels, radius);
}
