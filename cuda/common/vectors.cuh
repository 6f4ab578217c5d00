/* SPDX-License-Identifier: MIT */

/* Moves data between frames and a block. A "vector" in the kernels is a 16-byte
 * vector: the most that a thread loads or stores in one instruction. */
#pragma once

#include <stdint.h>

#define UNLIKELY(condition) __builtin_expect (static_cast<bool> (condition), 0)

constexpr bool HAS_ASYNC_COPIES = __CUDA_ARCH__ >= 800;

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

/* Starts to copy 4, 8 or 16 bytes to an address in shared memory. It reads only
 * the first `size` of them, and writes zeros for the rest. Cards before sm_80
 * copy them at once. */
template <int BYTES>
__device__ __forceinline__ void
copy_async (uint32_t shared, const void *global, int size = BYTES)
{
#if __CUDA_ARCH__ >= 800
  if constexpr (BYTES == 16) {
    asm volatile ("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared),
        "l"(global), "r"(size)
        : "memory");
  } else {
    asm volatile ("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared),
        "l"(global), "n"(BYTES), "r"(size)
        : "memory");
  }
#else
  struct alignas (BYTES) Unit {
    uint32_t words[BYTES / 4];
  };
  auto *to = static_cast<Unit *> (__cvta_shared_to_generic (shared));

  __builtin_assume (__isGlobal (global));
  *to = size == BYTES ? *static_cast<const Unit *> (global) : Unit{};
#pragma unroll 1
  for (int i = 0; i < size % BYTES; i++)
    reinterpret_cast<uint8_t *> (to)[i] =
        static_cast<const uint8_t *> (global)[i];
#endif
}

/* Starts to copy one Unit to shared memory, or to write zeros there unless
 * `is_inside`. */
template <typename Unit>
__device__ __forceinline__ void
start_copy (void *to, const void *from, bool is_inside)
{
  copy_async<sizeof (Unit)> ((uint32_t) __cvta_generic_to_shared (to), from,
      is_inside ? sizeof (Unit) : 0);
}

/* A thread's copies of up to COUNT vectors that lie APART bytes from each
 * other, in global and in shared memory. Cards before sm_80 cannot copy in the
 * background, but they can load in the background. So there the vectors wait in
 * registers, and each `start` needs its `finish` before the next. */
template <int COUNT, int APART>
class VectorCopies {
public:
  /* takes (offset) says whether to copy that vector. */
  template <typename Takes>
  __device__ __forceinline__ void start (
      uint32_t shared, const uint8_t *global, Takes takes)
  {
    __builtin_assume (__isGlobal (global));
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      if (!takes (i * APART))
        continue;
      if constexpr (HAS_ASYNC_COPIES)
        copy_async<16> (shared + i * APART, global + i * APART);
      else
        held[i] = *reinterpret_cast<const uint4 *> (global + i * APART);
    }
  }

  template <typename Takes>
  __device__ __forceinline__ void finish (uint32_t shared, Takes takes) const
  {
#pragma unroll
    for (int i = 0; !HAS_ASYNC_COPIES && i < COUNT; i++) {
      if (takes (i * APART))
        *static_cast<uint4 *> (__cvta_shared_to_generic (shared + i * APART)) =
            held[i];
    }
  }

private:
  uint4 held[COUNT];
};

/* Makes one group of the thread's copies since the last call. */
__device__ __forceinline__ void
close_copy_group ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for the thread's groups of copies, but for the LATEST. */
template <int LATEST>
__device__ __forceinline__ void
finish_copy_groups ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.wait_group %0;" ::"n"(LATEST) : "memory");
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
