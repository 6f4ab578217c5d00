/* SPDX-License-Identifier: MIT */

/* Products in half precision on the tensor cores. */
#pragma once

#include <cuda_fp16.h>
#include <stdint.h>

#include "cuda/common/unrolled.cuh"

/* In half precision the bits 0x6400 + v mean 1024 + v. So a code is converted
 * by putting the byte 0x64 above it, which takes one byte permutation. */
constexpr uint32_t EXPONENTS = 0x64646464;

constexpr uint32_t HALF_ONES = 0x3c003c00;

/* Bytes `first` and `second` of a word, as a pair of such halves. */
__device__ __forceinline__ uint32_t
bytes_to_halves (uint32_t word, int first, int second)
{
  return __byte_perm (word, EXPONENTS, 0x4040 | first | second << 8);
}

__device__ __forceinline__ __half2
as_halves (uint32_t bits)
{
  return *reinterpret_cast<const __half2 *> (&bits);
}

__device__ __forceinline__ uint32_t
as_bits (__half2 pair)
{
  return *reinterpret_cast<const uint32_t *> (&pair);
}

__device__ __forceinline__ uint32_t
to_halves (float low, float high)
{
  return as_bits (__floats2half2_rn (low, high));
}

/* Two floats as PARTS pairs of halves that add up to them. */
template <int PARTS>
__device__ __forceinline__ void
split (float first, float second, uint32_t (&parts)[PARTS])
{
  const __half2 high = __floats2half2_rn (first, second);

  parts[0] = as_bits (high);
  if constexpr (PARTS == 2)
    parts[1] =
        to_halves (first - __low2float (high), second - __high2float (high));
}

/* A lane's part of a 16x8 matrix: `Halves` as an operand, and `Sums` as a
 * result. */
struct Halves {
  uint32_t pairs[2];
};

using Sums = float[4];

/* Turns results into operands, of which PARTS add up to `gain` times the
 * results. two (i) points at the pair of sums for an operand's register i. */
template <int PARTS, typename Two>
__device__ __forceinline__ void
split_sums (float gain, Two two, uint4 (&parts)[PARTS])
{
  uint32_t pairs[4][PARTS];

  unrolled<4> (
      [&] (int i) { split (gain * two (i)[0], gain * two (i)[1], pairs[i]); });
  set_all (parts, [&] (int part) {
    return uint4{ pairs[0][part], pairs[1][part], pairs[2][part],
      pairs[3][part] };
  });
}

/* Adds the product of a 16x8 matrix and an 8x8 one. */
__device__ __forceinline__ void
multiply_add (Sums &sums, const Halves &left, uint32_t right)
{
  asm ("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
       "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.pairs[0]), "r"(left.pairs[1]), "r"(right));
}

/* Adds the product of a 16x16 matrix and a 16x8 one. */
__device__ __forceinline__ void
multiply_add (Sums &sums, const uint4 &left, const Halves &right)
{
#if __CUDA_ARCH__ < 800
  multiply_add (sums, Halves{ { left.x, left.y } }, right.pairs[0]);
  multiply_add (sums, Halves{ { left.z, left.w } }, right.pairs[1]);
#else
  asm ("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
       "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.pairs[0]),
      "r"(right.pairs[1]));
#endif
}

/* The same for two matrices of 16x8, side by side. */
__device__ __forceinline__ void
multiply_add (Sums (&sums)[2], const uint4 &left, const uint4 &right)
{
  multiply_add (sums[0], left, { { right.x, right.y } });
  multiply_add (sums[1], left, { { right.z, right.w } });
}
