/* SPDX-License-Identifier: MIT */

/* What host code and separable_f32.cu agree on. */
#pragma once

#include "cuda/common/tiled_params.h"

#define CONV_SEPARABLE_F32_THREADS 128
#define CONV_SEPARABLE_F32_TILE_ROWS 16
#define CONV_SEPARABLE_F32_MAX_RADIUS 24
#define CONV_SEPARABLE_F32_MAX_TAPS (2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1)

/* The weight of an opaque pixel. It lifts a subnormal code to a normal float.
 */
#define CONV_SEPARABLE_F32_OPAQUE 0x1p119F

/* With alpha as a weight, a pixel is rotated so that alpha is its last byte,
 * and the plane's arrays go by that order. The four terms that are filtered are
 * each color, as a subnormal, times the weight, and then the weight. */
typedef struct {
  int rotation; /* in bits */
  float floor;  /* under the weight */
  /* These sum to 1. The params' own are these times an opaque pixel's weight.
   */
  float down[CONV_SEPARABLE_F32_MAX_TAPS];
  float opaque_sum; /* of those, in their order */
} ConvSeparableF32Alpha;

/* The taps are those for the offsets -radius..radius. */
typedef struct {
  ConvTiledPlane plane;
  float down[CONV_SEPARABLE_F32_MAX_TAPS];
  float across[CONV_SEPARABLE_F32_MAX_TAPS];
  float source_gain;
  ConvSeparableF32Alpha alpha;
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
