/* SPDX-License-Identifier: MIT */

/* What host code and conv2d_mma_i8.cu agree on. */
#pragma once

#include "cuda/common/tiled_params.h"

#define CONV_MMA_I8_WARPS 4
#define CONV_MMA_I8_TILE_ROWS 16
#define CONV_MMA_I8_MAX_SIDE 255 /* 255 * 255 * 255 * 128 fits an int32 */
#define CONV_MMA_I8_BAND 32      /* pixels of input in one product */

/* A lane's part of a 16x32 block of a Toeplitz matrix, in the order of the mma
 * instruction's first operand. Lane 4g + t holds, for the output pixels 2g and
 * 2g + 1, the digits that apply to the inputs 4t..4t+3 and 16+4t..16+4t+3.
 * Fragments are ordered by band, row of taps, digit and lane. */
typedef struct {
  int8_t digits[2][2][4]; /* by half of the inputs, by output, by input */
} __attribute__ ((aligned (16))) ConvMmaI8Fragment;

typedef struct {
  ConvTiledPlane plane;
  int bands;
  int pitch;      /* of the tile */
  int chunk_rows; /* how many rows of taps one tile of input serves */
  float digit_weights[3];
} ConvMmaI8Params;

/* The offset at which the first band starts: `left`, rounded down to a group of
 * four pixels. */
CONV_CONSTEXPR int
conv_mma_i8_origin (int left)
{
  return left & -4;
}
