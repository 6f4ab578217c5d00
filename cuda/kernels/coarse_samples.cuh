/* SPDX-License-Identifier: MIT */

/* Four samples of a row, of one byte each or of two. */
#pragma once

#include <type_traits>

#include "cuda/kernels/coarse_params.h"
#include "cuda/kernels/pixels.cuh"

template <int BYTES>
using Sample = std::conditional_t<BYTES == 1, uint8_t, uint16_t>;

/* Rounds down, for divisors of 1 to 4. */
__device__ __forceinline__ int
divide_down (int value, int divisor)
{
  constexpr int ROOM = 1 << 20; /* for negative values */

  return divisor == 3 ? (int) ((unsigned) (value + 3 * ROOM) / 3) - ROOM
                      : value >> divisor / 2;
}

__device__ __forceinline__ const ConvCoarseChannel &
find_channel (const ConvCoarsePlane &plane, int sample)
{
  return plane
      .channels[sample - divide_down (sample, plane.period) * plane.period];
}

/* sample (i) gives the bits of each. */
template <int BYTES, typename Bits>
__device__ __forceinline__ Group<BYTES>
join_samples (Bits sample)
{
  Group<BYTES> group = {};

#pragma unroll
  for (int i = 0; i < 4; i++)
    group.words[i * BYTES / 4] |= (uint32_t) sample (i) << i * BYTES % 4 * 8;
  return group;
}

template <int BYTES>
__device__ __forceinline__ uint32_t
pick_sample (const Group<BYTES> &group, int i)
{
  return __byte_perm (group.words[i * BYTES / 4], 0,
      BYTES == 1 ? 0x4440 + i : 0x4410 + i % 2 * 0x22);
}

/* A code's bits, taken for a float, are the code times 2^-149. Whatever it is
 * multiplied by is scaled up by this, and the products come out scaled down. */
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
