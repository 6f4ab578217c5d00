/* SPDX-License-Identifier: MIT */

/* What the parts of the tensor-core kernel share within a block. */
#pragma once

#include "cuda/kernels/pieces.cuh"
#include "cuda/kernels/tensor_params.h"

/* The part of the output that a block writes. */
struct Segment {
  int left; /* in bytes */
  int top, bottom;
};

/* The first and the last strip have borders and ragged ends to see to, and the
 * launch ends with its slowest block. So their segments are halved, and the
 * grid's two extra columns take the lower halves. The result may be empty. */
template <int CHANNELS>
__device__ __forceinline__ Segment
find_segment (const ConvTensorPlane &plane, int rows)
{
  constexpr int STRIP = conv_tensor_strip_bytes (CHANNELS);
  const int first = plane.frames.left / STRIP;
  const int last = (plane.frames.right - 1) / STRIP;
  const int strip = first + (int) blockIdx.x;
  const int top =
      (plane.frames.top & -CONV_TENSOR_STEP) + (int) blockIdx.y * rows;
  const int middle = top + ((rows + CONV_TENSOR_STEP) / 2 & -CONV_TENSOR_STEP);
  const int bottom = min (top + rows, plane.frames.bottom);

  if (strip == first || strip == last)
    return { strip * STRIP, top, min (middle, bottom) };
  if (strip == last + 1)
    return { first * STRIP, middle, bottom };
  if (strip == last + 2 && last > first)
    return { last * STRIP, middle, bottom };
  return { strip * STRIP, top, bottom };
}

template <int CHANNELS>
__device__ __forceinline__ Segment
place_listed (const ConvTensorPlane &plane, ConvListedSegment listed)
{
  return { listed.strip * conv_tensor_strip_bytes (CHANNELS),
    listed.first_step * CONV_TENSOR_STEP,
    min ((listed.last_step + 1) * CONV_TENSOR_STEP, plane.frames.bottom) };
}

/* Keeps a value in its register, by a shuffle that changes nothing. The
 * compiler would rather compute it anew in each step. */
template <typename T>
__device__ __forceinline__ T
pinned (T value)
{
  return __shfl_xor_sync (~0U, value, 0);
}

/* The offsets of the tiles of input in shared memory. */
template <int CHANNELS, int BANDS>
class Ring {
public:
  __device__ explicit Ring (int mixes)
      : size (conv_tensor_ring_bytes (CHANNELS, BANDS, mixes))
  {
  }

  /* The tile that is `steps` after the current one. */
  __device__ int tile (int steps) const
  {
    const int offset = current + steps * TILE_BYTES;

    if (steps > 0 && offset >= size)
      return offset - size;
    return steps < 0 && offset < 0 ? offset + size : offset;
  }

  __device__ void advance ()
  {
    current = tile (1);
  }

private:
  static constexpr int TILE_BYTES =
      CONV_TENSOR_STEP * conv_tensor_pitch (CHANNELS, BANDS);

  const int size;
  int current = 0;
};
