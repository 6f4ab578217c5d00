/* SPDX-License-Identifier: MIT */

/* A patch in a thread's registers. */
#pragma once

#include "cuda/common/halves.cuh"
#include "cuda/common/pixels.cuh"
#include "cuda/common/vectors.cuh"
#include "cuda/strip/params.h"

constexpr int PATCH = CONV_STRIP_PATCH;
constexpr int BLOCK = CONV_STRIP_BLOCK;
constexpr int STEP = CONV_STRIP_STEP;
constexpr int UNIT_WORDS = CONV_STRIP_UNIT_WORDS;

/* One term, row by row. */
using Patch = float[PATCH * PATCH];

/* The same in half precision. */
using HalfPatch = __half2[PATCH * PATCH / 2];

/* The patch as the frame has it. Code with two UNITS takes words or bytes, and
 * code with one only bytes. */
template <int UNITS>
struct Units {
  uint32_t of[PATCH][UNITS][UNIT_WORDS];
};

/* WORDS words that are aligned to their size. */
template <int WORDS>
__device__ __forceinline__ void
load_words (const uint8_t *from, uint32_t *words)
{
  const auto group = *reinterpret_cast<const Group<WORDS> *> (from);

  unrolled<WORDS> ([&] (int i) { words[i] = group.words[i]; });
}

/* The cache gives them up first. They then go to memory while the kernel still
 * computes, and not while the next one reads. */
template <int WORDS>
__device__ __forceinline__ void
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes
store_words (uint8_t *to, const uint32_t (&words)[WORDS])
{
  if constexpr (WORDS == 4)
    asm volatile ("st.global.cs.v4.b32 [%0], {%1,%2,%3,%4};"
        :
        : "l"(to), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
        : "memory");
  else if constexpr (WORDS == 2)
    asm volatile ("st.global.cs.v2.b32 [%0], {%1,%2};"
        :
        : "l"(to), "r"(words[0]), "r"(words[1])
        : "memory");
  else
    asm volatile ("st.global.cs.b32 [%0], %1;"
        :
        : "l"(to), "r"(words[0])
        : "memory");
}

/* For shared memory, which takes fewer instructions by offset than by pointer.
 */
template <typename T>
__device__ __forceinline__ T &
shared_at (int offset)
{
  return *reinterpret_cast<T *> (tile_memory () + offset);
}

/* Four matrices of 8x8 halves in shared memory, whose rows the lanes name in
 * turn. */
template <bool IS_TRANSPOSED>
__device__ __forceinline__ uint4
load_matrices (int offset)
{
  const auto address =
      (uint32_t) __cvta_generic_to_shared (tile_memory ()) + offset;
  uint4 values;

  // NOLINTNEXTLINE(bugprone-branch-clone): it does not compare assembly
  if constexpr (IS_TRANSPOSED)
    asm volatile (
        "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
        : "=r"(values.x), "=r"(values.y), "=r"(values.z), "=r"(values.w)
        : "r"(address)
        : "memory");
  else
    asm volatile (
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
        : "=r"(values.x), "=r"(values.y), "=r"(values.z), "=r"(values.w)
        : "r"(address)
        : "memory");
  return values;
}

__device__ __forceinline__ int
lane_index ()
{
  return threadIdx.x % 32;
}

/* The shuffle tells the compiler that the lanes agree. */
__device__ __forceinline__ int
warp_index ()
{
  return __shfl_sync (~0U, (int) threadIdx.x / 32, 0);
}
