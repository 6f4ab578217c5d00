/* SPDX-License-Identifier: MIT */

/* What the blend and the effects share: which tile a block takes, and copying
 * the input there. */
#pragma once

#include "cuda/blend/weights.cuh"
#include "cuda/common/vectors.cuh"

constexpr int VECTOR = CONV_BLEND_ALIGNMENT;
constexpr int PER_ROW = THREADS / HEIGHT; /* threads */

/* A thread's 16-byte vector of a row. If the tile's rows have more vectors than
 * threads, the threads go along them in several steps. */
class Vector {
public:
  __device__ Vector (
      const ConvBlendPlane &plane, ConvBox tile, int step, int lines = HEIGHT)
      : plane (plane)
  {
    const int row = threadIdx.x / PER_ROW;
    const int byte = (step * PER_ROW + (int) threadIdx.x % PER_ROW) * VECTOR;

    x = (tile.left >> plane.unit.shift) * plane.unit.bytes + byte;
    y = (tile.top >> plane.y_shift) + row;
    exists = byte < row_bytes (plane) && row < lines >> plane.y_shift &&
        x + VECTOR > plane.left && x < plane.right && y >= plane.top &&
        y < plane.bottom;
  }

  static __device__ bool has_step (const ConvBlendPlane &plane, int step)
  {
    return step * PER_ROW * VECTOR < row_bytes (plane);
  }

  __device__ uint4 read_input () const
  {
    return __ldg (
        reinterpret_cast<const uint4 *> (plane.in + y * plane.in_stride + x));
  }

  __device__ uint4 read_output (int64_t offset) const
  {
    return *reinterpret_cast<const uint4 *> (output () + offset);
  }

  __device__ void write (uint4 bytes) const
  {
    if (UNLIKELY (x < plane.left || x + VECTOR > plane.right))
      write_part (output (), bytes, max (plane.left - x, 0),
          min (plane.right - x, VECTOR));
    else
      *reinterpret_cast<uint4 *> (output ()) = bytes;
  }

  const ConvBlendPlane &plane;
  int x, y;
  bool exists; /* in the tile and in the window */

private:
  static __device__ int row_bytes (const ConvBlendPlane &plane)
  {
    return (WIDTH >> plane.unit.shift) * plane.unit.bytes;
  }

  __device__ uint8_t *output () const
  {
    uint8_t *bytes = plane.out + y * plane.out_stride + x;

    __builtin_assume (__isGlobal (bytes));
    return bytes;
  }
};

/* Copies STEPS vectors of each plane, from step `first` on. All reads come
 * first, so that their latencies overlap. */
template <int PLANES, int STEPS>
__device__ __forceinline__ void
copy_vectors (const ConvBlend &blend, ConvBox tile, int lines, int first)
{
  auto vector = [&] (int i) {
    return Vector (blend.planes[i / STEPS], tile, first + i % STEPS, lines);
  };
  uint4 bytes[PLANES * STEPS] = {};

#pragma unroll
  for (int i = 0; i < PLANES * STEPS; i++) {
    if (vector (i).exists)
      bytes[i] = vector (i).read_input ();
  }
#pragma unroll
  for (int i = 0; i < PLANES * STEPS; i++) {
    if (vector (i).exists)
      vector (i).write (bytes[i]);
  }
}

/* No plane has longer rows than the first. */
template <int PLANES, int STEPS>
__device__ __forceinline__ void
copy_planes (const ConvBlend &blend, ConvBox tile, int lines)
{
#pragma unroll 1
  for (int step = 0; Vector::has_step (blend.planes[0], step); step += STEPS)
    copy_vectors<PLANES, STEPS> (blend, tile, lines, step);
}

/* Of `lines` rows of pixels. */
__device__ __forceinline__ void
copy_tile (const ConvBlend &blend, ConvBox tile, int lines = HEIGHT)
{
  if (blend.n_planes == 1)
    copy_planes<1, 4> (blend, tile, lines);
  else if (blend.n_planes == 2)
    copy_planes<2, 1> (blend, tile, lines);
  else
    copy_planes<3, 1> (blend, tile, lines);
}

/* The block's tile, by a ConvTileOrder in which SHARERS blocks take each listed
 * one. */
template <int SHARERS>
struct OrderedTile {
  __device__ OrderedTile (
      const ConvTileOrder &order, const ConvWeighting &weighting)
  {
    const unsigned index = blockIdx.y * gridDim.x + blockIdx.x;
    const bool is_listed = (int) blockIdx.y < order.listed_rows;
    int column = (int) blockIdx.x;
    int row = (int) blockIdx.y - order.listed_rows;

    exists = !is_listed || (int) (index / SHARERS) < order.n_listed;
    if (is_listed && exists) {
      column = order.listed[index / SHARERS].column;
      row = order.listed[index / SHARERS].row;
    }
    takes_even = !is_listed;
    takes_uneven = is_listed || order.n_listed == 0;
    box = conv_blend_tile (&weighting, order.left + column * WIDTH,
        order.top + row * HEIGHT, WIDTH, HEIGHT);
    lines = is_listed ? HEIGHT / SHARERS : HEIGHT;
    share = conv_blend_tile (&weighting, box.left,
        box.top + (is_listed ? (int) (index % SHARERS) * lines : 0), WIDTH,
        lines);
  }

  ConvBox box;
  bool exists;
  /* Whether the tile is this block's if it has one weight, and if not. */
  bool takes_even, takes_uneven;
  ConvBox share; /* the block's rows of it, which may lie past the frame */
  int lines;     /* their number, before they are cut to the frame */
};
