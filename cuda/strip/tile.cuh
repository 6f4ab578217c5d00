/* SPDX-License-Identifier: MIT */

/* Copies rows of the frame, with its border, to a tile in shared memory. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/common/vectors.cuh"
#include "cuda/strip/params.h"

constexpr int STEP = CONV_STRIP_STEP;
constexpr int WIDTH = CONV_STRIP_WIDTH;
constexpr int PANEL = CONV_STRIP_PANEL;

template <int COUNT, typename Action>
__device__ __forceinline__ void
unrolled (Action action)
{
#pragma unroll
  for (int i = 0; i < COUNT; i++)
    action (i);
}

/* Of a byte of the first of a tile's ROWS rows. */
template <int ROWS = STEP>
__device__ __forceinline__ int
tile_offset (int byte)
{
  return byte + (byte & -PANEL) * (ROWS - 1);
}

/* As `pinned`, where some of a warp's lanes may have branched off. */
template <typename T>
__device__ __forceinline__ T
kept (T value)
{
  return pinned (value, __activemask ());
}

/* For shared memory, which takes fewer instructions by offset than by pointer.
 */
template <typename T>
__device__ __forceinline__ T &
shared_at (int offset)
{
  return *reinterpret_cast<T *> (tile_memory () + offset);
}

/* A block has one or more teams of WIDTH threads. In copies, a team takes 16
 * vectors of each row, and a thread takes every eighth row. */
struct Team {
  static constexpr int ROWS_APART = 8;

  static __device__ int column ()
  {
    return threadIdx.x % WIDTH;
  }

  static __device__ int first_row ()
  {
    return threadIdx.x % WIDTH / 16;
  }

  __device__ int first_vector () const
  {
    return 16 * index + threadIdx.x % 16;
  }

  __device__ int vector_step () const
  {
    return 16 * count;
  }

  int index, count;
};

constexpr Team ONLY_TEAM = { 0, 1 };

/* The zero border is read like `replicate`, and cleared afterwards. */
__device__ __forceinline__ int
source_position (ConvBorder border, int position, int length)
{
  const int nearest = min (max (position, 0), length - 1);

  if (UNLIKELY (nearest != position && border > CONV_BORDER_ZERO))
    return conv_border_position (border, position, length);
  return nearest;
}

/* The columns of the frame that a tile holds: those that the border gives for
 * `count` columns from `left` on. With `wrap` they may pass round its side. */
class Columns {
public:
  __device__ Columns (const ConvStripSource &source, int left, int count)
      : source (source), first (left), last (left + count - 1)
  {
    if (UNLIKELY (first < 0 || last >= source.width))
      follow_border (count);
  }

  /* Where a tile has the input's sample for a column of the frame. */
  __device__ __forceinline__ int find (ConvStripInput input, int column) const
  {
    const ConvStripPlane &plane = source.planes[input.plane];
    const int before =
        first_vector (plane) - (column < first ? plane.vectors : 0);

    return plane.tile_offset +
        tile_offset ((column >> input.x_shift) * input.step + input.offset -
            16 * before);
  }

  /* The plane's vectors. Those past the end of its rows count from their start.
   */
  __device__ int first_vector (const ConvStripPlane &plane) const
  {
    return (first >> plane.x_shift) * plane.unit >> 4;
  }

  __device__ int end_vector (const ConvStripPlane &plane) const
  {
    return ((((last >> plane.x_shift) + 1) * plane.unit + 15) >> 4) +
        (last < first ? plane.vectors : 0);
  }

private:
  __device__ void follow_border (int count)
  {
    const int end = source.width - 1;
    const int from = source_position (source.border, first, source.width);
    const int to = source_position (source.border, last, source.width);

    if (source.border == CONV_BORDER_WRAP) {
      first = count > end ? 0 : from;
      last = count > end ? end : to;
    } else {
      /* Between the two, the border may turn at either side. */
      first = from + to < count ? 0 : min (from, to);
      last = 2 * end - from - to < count ? end : max (from, to);
    }
  }

  const ConvStripSource &source;
  int first, last;
};

/* Copies those columns of the first `n_planes` planes. */
class Copier {
public:
  __device__ Copier (const ConvStripSource &source, const Columns &columns,
      Team team, int n_planes)
      : source (source), team (team), n_planes (n_planes),
        row (kept (Team::first_row ())),
        place (kept ((uint32_t) __cvta_generic_to_shared (tile_memory ()) +
            tile_offset (16 * team.first_vector ()) + PANEL * row))
  {
    each_plane ([&] (int i, const ConvStripPlane &plane) {
      spans[i] = kept ((columns.first_vector (plane) + team.first_vector ()) |
          columns.end_vector (plane) << 16);
    });
  }

  /* Starts to copy STEPS steps from row `top` on, to tiles at that offset that
   * are `tile_bytes` apart. */
  template <int STEPS>
  __device__ __forceinline__ void request (
      int top, int tile, int tile_bytes = 0) const
  {
    int rows[2 * STEPS];

    unrolled<2 * STEPS> (
        [&] (int i) { rows[i] = top + row + Team::ROWS_APART * i; });
    if (UNLIKELY (top < 0 || top + STEPS * STEP > source.height))
      unrolled<2 * STEPS> ([&] (int i) {
        rows[i] = source_position (source.border, rows[i], source.height);
      });
    each_plane ([&] (int i, const ConvStripPlane &plane) {
      request_plane (
          plane, spans[i], rows, place + tile + plane.tile_offset, tile_bytes);
    });
  }

private:
  template <typename Action>
  __device__ __forceinline__ void each_plane (Action action) const
  {
#pragma unroll
    for (int i = 0; i <= CONV_STRIP_MAX_PLANES; i++) {
      action (i, source.planes[i]);
      if (i + 1 >= n_planes)
        break;
    }
  }

  template <int COUNT>
  __device__ __forceinline__ void request_plane (const ConvStripPlane &plane,
      uint32_t span, const int (&rows)[COUNT], uint32_t to,
      int tile_bytes) const
  {
#pragma unroll 1
    for (uint32_t v = span & UINT16_MAX; v < span >> 16;
        v += team.vector_step (), to += team.vector_step () * 16 * STEP) {
      const uint8_t *from = plane.rows + 16 * min (v, v - plane.vectors);

      unrolled<COUNT> ([&] (int i) {
        start_vector_copy (
            to + i / 2 * tile_bytes + i % 2 * PANEL * Team::ROWS_APART,
            step_over (from, min (rows[i] >> plane.y_shift, plane.height - 1),
                plane.stride));
      });
    }
  }

  const ConvStripSource &source;
  const Team team;
  const int n_planes, row;
  const uint32_t place;
  uint32_t spans[CONV_STRIP_MAX_PLANES +
      1] = {}; /* this thread's first vector, and the end */
};
