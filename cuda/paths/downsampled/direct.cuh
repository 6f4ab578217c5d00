/* SPDX-License-Identifier: MIT */

/* What the direct kernels share. */
#pragma once

#include "cuda/common/halves.cuh"
#include "cuda/paths/downsampled/direct_params.h"
#include "cuda/paths/downsampled/spline.cuh"

/* A lane's part of a ConvSplitFragment. */
struct Weights {
  Weights () = default;

  __device__ explicit Weights (const ConvSplitFragment &fragment)
      : high (__ldg (reinterpret_cast<const uint4 *> (&fragment.high) +
            threadIdx.x % 32)),
        low (__ldg (
            reinterpret_cast<const uint4 *> (&fragment.low) + threadIdx.x % 32))
  {
  }

  __device__ __forceinline__ void add_product (
      Sums &sums, const Halves &right) const
  {
    multiply_add (sums, low, right);
    multiply_add (sums, high, right);
  }

  uint4 high, low;
};

/* As a high and a low half, side by side. */
__device__ __forceinline__ uint32_t
split_value (float value)
{
  const float high = __uint_as_float (__float_as_uint (value) & 0xffffe000);

  return to_halves (high, value - high);
}

/* Only pixels of four bytes come in rows that are not aligned to a vector. */
template <int PIXEL_BYTES>
__device__ __forceinline__ bool
has_aligned_rows (const uint8_t *rows, int64_t stride)
{
  return PIXEL_BYTES < 4 ||
      ((uintptr_t) rows | (uintptr_t) stride) % sizeof (uint4) == 0;
}

/* WORDS words, which are aligned to their size. */
template <int WORDS>
struct alignas (4 * WORDS) Words {
  uint32_t at[WORDS];
};
