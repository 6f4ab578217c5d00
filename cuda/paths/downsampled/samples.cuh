/* SPDX-License-Identifier: MIT */

/* Which channel a sample of a row belongs to, and its code. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/paths/downsampled/params.h"

/* Rounds down, for divisors of 1 to 4. */
__device__ __forceinline__ int
divide_down (int value, int divisor)
{
  constexpr int ROOM = 1 << 20; /* for negative values */

  return divisor == 3 ? (int) ((unsigned) (value + 3 * ROOM) / 3) - ROOM
                      : value >> divisor / 2;
}

__device__ __forceinline__ const ConvDownsampledChannel &
find_channel (const ConvDownsampledPlane &plane, int sample)
{
  return plane
      .channels[sample - divide_down (sample, plane.period) * plane.period];
}

/* tiny_code reads a code's bits as a float, which gives the code times 2^-149.
 * The other factor of a product is scaled up by the first constant, and the
 * product by the second, which together undo that. */
constexpr float FACTOR_SCALE = 0x1p100F;
constexpr float PRODUCT_UNSCALE = 0x1p49F;

template <int BYTES>
__device__ __forceinline__ float
tiny_code (const ConvCoding &coding, const Group<BYTES> &group, int i)
{
  const uint32_t sample = pick_sample (group, i);

  return __uint_as_float (
      BYTES == 1 ? sample : sample >> coding.shift & coding.max);
}
