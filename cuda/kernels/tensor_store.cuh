/* SPDX-License-Identifier: MIT */

/* Writes a strip of the output, as far as it lies in the window. */
#pragma once

#include "cuda/kernels/tensor_block.cuh"

/* A thread writes a piece of 16 bytes in every eighth row. */
template <int CHANNELS>
class Writer {
public:
  __device__ Writer (const ConvTensorPlane &plane, const Segment &segment)
      : plane (plane), bottom (segment.bottom)
  {
    constexpr int WARP_BYTES = conv_tensor_warp_bytes (CHANNELS);
    const int in_warp = 16 * (threadIdx.x % 4);
    const int x = segment.left + (int) threadIdx.x / 32 * WARP_BYTES + in_warp;

    column = (uint8_t *) pinned ((uintptr_t) plane.out + x);
    quad = threadIdx.x % 32 / 4;
    begin = max (plane.left - x, 0);
    end = in_warp < WARP_BYTES ? min (plane.right - x, 16) : 0;
    in_parts = pinned (begin < end && (end - begin < 16 || !plane.out_aligned));
  }

  /* The warp writes the eight rows from `top` on. */
  __device__ __forceinline__ void write (int top, uint4 piece) const
  {
    const int y = top + quad;
    uint8_t *to = column + (int64_t) y * plane.out_stride;

    __builtin_assume (__isGlobal (to));
    if (y < plane.top || y >= bottom || begin >= end)
      return;
    if (UNLIKELY (in_parts))
      write_part (to, piece);
    else
      *reinterpret_cast<uint4 *> (to) = piece;
  }

private:
  __device__ void write_part (uint8_t *to, uint4 piece) const
  {
#pragma unroll 1
    for (int word = 0; word < end; word += 4) {
      if (word >= begin && word + 4 <= end) {
        *reinterpret_cast<uint32_t *> (to + word) = piece.x;
      } else {
#pragma unroll 1
        for (int i = max (word, begin); i < min (word + 4, end); i++)
          to[i] = piece.x >> 8 * (i - word);
      }
      piece = { piece.y, piece.z, piece.w, 0 };
    }
  }

  const ConvTensorPlane &plane;
  const int bottom;
  uint8_t *column; /* the piece in row 0 */
  int quad;
  int begin, end; /* the piece's bytes that are in the window */
  bool in_parts;
};
