/* SPDX-License-Identifier: MIT */

/* The ring buffers in shared memory that hold a pixel operation's channels
 * before and between the two passes.
 *
 * Each step adds CONV_PIXEL_STEP rows to the rings of input, turns as many into
 * rows of sums, and as many of those into output. */
#pragma once

#include "cuda/common/vectors.cuh"
#include "cuda/paths/pixel/fetch.cuh"

/* The rows of a step that one warp reads and writes. */
constexpr int WARP_ROWS = CONV_PIXEL_STEP / CONV_PIXEL_WARPS;

/* Tracks where the rows of a ring lie. A ring holds the rows that a pass needs
 * for one step, and one object serves all rings of the same shape. */
class Ring {
public:
  /* `pitch` is in floats, and places are in bytes from the ring's start. */
  __device__ Ring (int tap_rows, int pitch)
      : pitch (pitch * sizeof (float)), kept (tap_rows - 1),
        size ((kept + CONV_PIXEL_STEP) * this->pitch)
  {
  }

  /* `row` counts from the oldest row, and `new_row` from the first that this
   * step adds. */
  __device__ __forceinline__ unsigned row (int index) const
  {
    return wrap (oldest + index * pitch);
  }

  __device__ __forceinline__ unsigned new_row (int index) const
  {
    return row (kept + index);
  }

  __device__ __forceinline__ unsigned below (unsigned place) const
  {
    return wrap (place + pitch);
  }

  __device__ __forceinline__ void advance ()
  {
    oldest = row (CONV_PIXEL_STEP);
  }

private:
  /* For a place within the ring the unsigned difference wraps round, so the
   * minimum is the place itself. */
  __device__ __forceinline__ unsigned wrap (unsigned place) const
  {
    return min (place, place - size);
  }

  const unsigned pitch, kept, size;
  unsigned oldest = 0;
};

/* The address `index` floats and `place` bytes into shared memory. */
__device__ __forceinline__ float *
ring_memory (int index, unsigned place)
{
  return reinterpret_cast<float *> (tile_memory () + place) + index;
}

__device__ __forceinline__ void
load_group (float *registers, const float *memory)
{
  const float4 group = *reinterpret_cast<const float4 *> (memory);

  registers[0] = group.x;
  registers[1] = group.y;
  registers[2] = group.z;
  registers[3] = group.w;
}

__device__ __forceinline__ void
store_group (float *memory, const float *registers)
{
  *reinterpret_cast<float4 *> (
      memory) = { registers[0], registers[1], registers[2], registers[3] };
}
