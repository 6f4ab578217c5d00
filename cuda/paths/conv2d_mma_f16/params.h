/* SPDX-License-Identifier: MIT */

/* What host code and conv2d_mma_f16.cu agree on. */
#pragma once

#include "cuda/common/tiled_params.h"

#define CONV_MMA_F16_MAX_RADIUS 4
#define CONV_MMA_F16_TILE_ROWS 16

/* A lane's part of a column of taps, as the mma instruction's second operand.
 * Lane 4g + t holds the taps by which the output row g / 2 + g % 2 * 4
 * multiplies the input rows t and t + 4, and the two that lie eight further
 * down. Fragments are ordered by column, and then by lane. */
typedef struct {
  uint16_t taps[2][2];
} __attribute__ ((aligned (8))) ConvMmaF16Fragment;
