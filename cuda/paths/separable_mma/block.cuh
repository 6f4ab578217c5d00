/* SPDX-License-Identifier: MIT */

/* What the parts of a kernel share within a block. */
#pragma once

#include <type_traits>

#include "cuda/common/vectors.cuh"
#include "cuda/paths/separable_mma/pixels.cuh"

constexpr int AHEAD = conv_separable_mma_ahead (__CUDA_ARCH__ / 10);

/* An instance's ConvSeparableMmaShape, and what follows from it. */
template <int N_SAMPLE_BYTES, int N_CHANNELS, int N_BANDS, int N_WARP_BYTES,
    bool REGION = false>
struct MmaShape {
  static constexpr int CHANNELS = N_CHANNELS;
  static constexpr int BANDS = N_BANDS;
  static constexpr ConvSeparableMmaShape SHAPE = { N_SAMPLE_BYTES, CHANNELS,
    BANDS, N_WARP_BYTES, REGION };
  static constexpr bool HAS_REGION = REGION;
  static constexpr int TERMS = CHANNELS + HAS_REGION;
  static constexpr int PIXEL_BYTES = conv_separable_mma_pixel_bytes (SHAPE);
  static constexpr int TABLES = CHANNELS == 2 ? 2 : 1;

  using Pixels =
      std::conditional_t<N_SAMPLE_BYTES == 1, BytePixels<CHANNELS>, WordPixels>;

  static constexpr int HALO = conv_separable_mma_halo (BANDS);
  static constexpr int WARP_BYTES = N_WARP_BYTES;
  static constexpr int STRIP = conv_separable_mma_strip_bytes (SHAPE);
  static constexpr int MARGIN = conv_separable_mma_margin_bytes (SHAPE);
  static constexpr int PITCH = conv_separable_mma_pitch (SHAPE);
};

template <typename Shape>
using WeightsShape = MmaShape<2, 1, Shape::BANDS,
    conv_separable_mma_weights_shape (Shape::SHAPE).warp_bytes>;

/* The part of the output that a block writes. */
struct Segment {
  int left; /* in bytes */
  int top, bottom;
};

/* The first and the last strip are slower, since they handle borders and ragged
 * ends, and the launch ends with its slowest block. So their segments are
 * halved, and the grid's two extra columns take the lower halves. The result
 * may be empty. */
template <typename Shape>
__device__ __forceinline__ Segment
find_segment (const ConvSeparableMmaPlane &plane, int rows)
{
  constexpr int STRIP = Shape::STRIP;
  const int first = plane.frames.left / STRIP;
  const int last = (plane.frames.right - 1) / STRIP;
  const int strip = first + (int) blockIdx.x;
  const int top =
      (plane.frames.top & -CONV_SEPARABLE_MMA_STEP) + (int) blockIdx.y * rows;
  const int middle =
      top + ((rows + CONV_SEPARABLE_MMA_STEP) / 2 & -CONV_SEPARABLE_MMA_STEP);
  const int bottom = min (top + rows, plane.frames.bottom);

  if (strip == first || strip == last)
    return { strip * STRIP, top, min (middle, bottom) };
  if (strip == last + 1)
    return { first * STRIP, middle, bottom };
  if (strip == last + 2 && last > first)
    return { last * STRIP, middle, bottom };
  return { strip * STRIP, top, bottom };
}

template <typename Shape>
__device__ __forceinline__ Segment
place_listed (const ConvSeparableMmaPlane &plane, ConvListedSegment listed)
{
  constexpr int STEP = CONV_SEPARABLE_MMA_STEP;
  const int parts = Shape::HAS_REGION ? (int) gridDim.y : 1;
  const int part = Shape::HAS_REGION ? (int) blockIdx.y : 0;
  const int steps = listed.last_step + 1 - listed.first_step;

  return { listed.strip * Shape::STRIP,
    max ((listed.first_step + steps * part / parts) * STEP,
        plane.frames.top & -STEP),
    min ((listed.first_step + steps * (part + 1) / parts) * STEP,
        plane.frames.bottom) };
}

/* The offsets of the tiles of input in shared memory. */
template <typename Shape>
class Ring {
public:
  __device__ explicit Ring (int mixes)
      : size (conv_separable_mma_ring_tiles (Shape::BANDS, mixes, AHEAD) *
            TILE_BYTES)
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

  __device__ int bytes () const
  {
    return size;
  }

  __device__ void advance ()
  {
    current = tile (1);
  }

private:
  static constexpr int TILE_BYTES =
      conv_separable_mma_tile_bytes (Shape::SHAPE);

  const int size;
  int current = 0;
};
