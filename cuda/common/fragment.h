/* SPDX-License-Identifier: MIT */

/* A 16x16 matrix of halves, as the lanes of a warp hold the left operand of a
 * product on the tensor cores. The host fills it in. */
#pragma once

#include "core/picture/sample.h"

#define CONV_FRAGMENT_HALVES (16 * 16)

typedef struct {
  uint16_t halves[CONV_FRAGMENT_HALVES];
} __attribute__ ((aligned (16))) ConvFragment;

/* A lane has two neighbouring columns of two rows 8 apart, and the same again 8
 * columns further on. */
CONV_INLINE int
conv_fragment_row (int index)
{
  return index / 32 + index / 2 % 2 * 8;
}

CONV_INLINE int
conv_fragment_column (int index)
{
  return index / 8 % 4 * 2 + index % 2 + index / 4 % 2 * 8;
}
