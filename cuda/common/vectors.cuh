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

/* `count` times `bytes` further on in global memory, in one instruction. The
 * compiler would often take four. */
template <typename T>
__device__ __forceinline__ T *
step_over (T *from, int count, int bytes)
{
  asm ("mad.wide.s32 %0, %1, %2, %0;" : "+l"(from) : "r"(count), "r"(bytes));
  __builtin_assume (__isGlobal (from));
  return from;
}

/* Has the L2 cache fetch a line. */
__device__ __forceinline__ void
prefetch_line (const void *line)
{
  asm volatile ("prefetch.global.L2 [%0];" ::"l"(line));
}

#if __CUDA_ARCH__ >= 800

/* Starts to copy 4, 8 or 16 bytes to an address in shared memory. It reads only
 * the first `size` of them, and writes zeros for the rest. */
template <int BYTES>
__device__ __forceinline__ void
copy_async (uint32_t shared, const void *global, int size = BYTES)
{
  if constexpr (BYTES == 16) {
    asm volatile ("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared),
        "l"(global), "r"(size)
        : "memory");
  } else {
    asm volatile ("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared),
        "l"(global), "n"(BYTES), "r"(size)
        : "memory");
  }
}

#endif

/* Starts to copy one Unit to shared memory, or to write zeros there unless
 * `is_inside`. Cards before sm_80 copy it at once. */
template <typename Unit>
__device__ __forceinline__ void
start_copy (void *to, const void *from, bool is_inside)
{
#if __CUDA_ARCH__ >= 800
  copy_async<sizeof (Unit)> ((uint32_t) __cvta_generic_to_shared (to), from,
      is_inside ? sizeof (Unit) : 0);
#else
  *static_cast<Unit *> (to) =
      is_inside ? *static_cast<const Unit *> (from) : Unit{};
#endif
}

/* The same for a whole vector, to an address in shared memory. */
__device__ __forceinline__ void
start_vector_copy (uint32_t to, const void *from)
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from)
      : "memory");
#else
  *static_cast<uint4 *> (__cvta_shared_to_generic (to)) =
      *static_cast<const uint4 *> (from);
#endif
}

/* Waits for the copies of all threads. The whole block must call it. */
__device__ __forceinline__ void
finish_copies ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads ();
}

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
