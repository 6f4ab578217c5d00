/* SPDX-License-Identifier: MIT */

/* Moves data between frames and a block. A "vector" in the kernels is a 16-byte
 * vector: the most that a thread loads or stores in one instruction. */
#pragma once

#include <stdint.h>

#define UNLIKELY(condition) __builtin_expect (static_cast<bool> (condition), 0)

/* The block's dynamic shared memory. */
__device__ __forceinline__ uint8_t *
tile_memory ()
{
  extern __shared__ uint4 tiles[];

  return reinterpret_cast<uint8_t *> (tiles);
}

#if __CUDA_ARCH__ >= 800

/* These two only start the copy. */
__device__ __forceinline__ void
copy_vector (uint32_t shared, const uint8_t *global)
{
  asm volatile (
      "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global)
      : "memory");
}

/* Reads only the first `size` of the four bytes. */
__device__ __forceinline__ void
copy_word (uint32_t shared, const uint8_t *global, int size)
{
  asm volatile ("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared),
      "l"(global), "r"(size)
      : "memory");
}

#endif

/* Writes a vector to an address that is aligned to 4 bytes. It takes as few
 * stores as it can, since each costs the cache as much as one of 16 bytes. */
__device__ __forceinline__ void
write_unaligned (uint8_t *to, uint4 vector)
{
  auto *words = reinterpret_cast<uint32_t *> (to);
  auto write_two = [&] (int at, uint32_t first, uint32_t second) {
    *reinterpret_cast<uint2 *> (words + at) = { first, second };
  };

  if ((uintptr_t) to % 16 == 0) {
    *reinterpret_cast<uint4 *> (to) = vector;
  } else if ((uintptr_t) to % 8 == 0) {
    write_two (0, vector.x, vector.y);
    write_two (2, vector.z, vector.w);
  } else {
    words[0] = vector.x;
    write_two (1, vector.y, vector.z);
    words[3] = vector.w;
  }
}

/* Writes the vector's bytes begin..end-1. `to` is aligned to 4 bytes. */
__device__ __forceinline__ void
write_part (uint8_t *to, uint4 vector, int begin, int end)
{
  if (end - begin == 16) {
    write_unaligned (to, vector);
    return;
  }
#pragma unroll 1
  for (int word = 0; word < end; word += 4) {
    if (word >= begin && word + 4 <= end) {
      *reinterpret_cast<uint32_t *> (to + word) = vector.x;
    } else {
#pragma unroll 1
      for (int i = max (word, begin); i < min (word + 4, end); i++)
        to[i] = vector.x >> 8 * (i - word);
    }
    vector = { vector.y, vector.z, vector.w, 0 };
  }
}
