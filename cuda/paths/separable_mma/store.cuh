/* SPDX-License-Identifier: MIT */

/* Writes a strip of the output, as far as it lies in the window. */
#pragma once

#include "cuda/paths/separable_mma/block.cuh"

/* A thread writes a 16-byte vector in every eighth row. */
template <typename Shape>
class Writer {
public:
  __device__ Writer (const ConvSeparableMmaPlane &plane, const Segment &segment)
      : plane (plane), bottom (segment.bottom)
  {
    constexpr int WARP_BYTES = Shape::WARP_BYTES;
    const int in_warp = 16 * (threadIdx.x % 4);
    const int x = segment.left + (int) threadIdx.x / 32 * WARP_BYTES + in_warp;

    column = (uint8_t *) pinned ((uintptr_t) plane.frames.out + x);
    quad = threadIdx.x % 32 / 4;
    begin = max (plane.frames.left - x, 0);
    end = in_warp < WARP_BYTES ? min (plane.frames.right - x, 16) : 0;
    in_parts =
        pinned (begin < end && (end - begin < 16 || !plane.frames.out_aligned));
  }

  __device__ int64_t to_residual () const
  {
    return plane.to_residual;
  }

  /* The warp writes the eight rows from `top` on, `offset` bytes further. */
  __device__ __forceinline__ void write (
      int top, uint4 vector, int64_t offset) const
  {
    const int y = top + quad;
    uint8_t *to = column + (int64_t) y * plane.frames.out_stride + offset;

    __builtin_assume (__isGlobal (to));
    if (y < plane.frames.top || y >= bottom || begin >= end)
      return;
    if (UNLIKELY (in_parts))
      write_part (to, vector, begin, end);
    else
      *reinterpret_cast<uint4 *> (to) = vector;
  }

private:
  const ConvSeparableMmaPlane &plane;
  const int bottom;
  uint8_t *column; /* the vector in row 0 */
  int quad;
  int begin, end; /* the vector's bytes that are in the window */
  bool in_parts;
};
