/* SPDX-License-Identifier: MIT */

/* Copies a part of a plain matrix, with its border, to shared memory. */
#pragma once

#include "cuda/common/vectors.cuh"
#include "cuda/matrix/params.h"

constexpr int WARP = 32;

template <typename T>
__host__ __device__ constexpr int
count_numbers (int bytes)
{
  return bytes / (int) sizeof (T);
}

/* In the block's plane. */
__device__ __forceinline__ uint8_t *
find_row (const ConvMatrix &matrix, int y)
{
  return matrix.data + blockIdx.y * matrix.plane_stride + y * matrix.stride;
}

template <typename T>
__device__ __forceinline__ const T *
find_number (const ConvMatrix &matrix, int x, int y)
{
  return reinterpret_cast<const T *> (find_row (matrix, y)) + x;
}

/* Copies every `step`th row of a column of units, from row `first` on. The
 * column is at `i` in the part, which lies inside the matrix. */
template <typename Unit, int PITCH, typename T>
__device__ __forceinline__ void
copy_column (
    T *tile, const ConvMatrix &in, ConvRect part, int i, int first, int step)
{
  const auto *from = reinterpret_cast<const uint8_t *> (
      find_number<T> (in, part.x + i, part.y + first));
  T *to = &tile[first * PITCH + i];

#pragma unroll 1
  for (int j = first; j < part.height; j += step) {
    start_copy<Unit> (to, from, true);
    from += step * in.stride;
    to += step * PITCH;
  }
}

/* Copies a part that lies inside the matrix. The columns past a tile's width
 * would keep few threads busy, so there the threads divide the rows instead. */
template <typename Unit, int PITCH, typename T>
__device__ __forceinline__ void
copy_inside (T *tile, const ConvMatrix &in, ConvRect part)
{
  constexpr int UNIT = count_numbers<T> (sizeof (Unit));
  constexpr int ACROSS = CONV_MATRIX_TILE_WIDTH / UNIT;
  constexpr int REST_ACROSS = 4;

  if (const int i = threadIdx.x % ACROSS * UNIT; i < part.width) {
    copy_column<Unit, PITCH> (
        tile, in, part, i, threadIdx.x / ACROSS, CONV_MATRIX_THREADS / ACROSS);
  }
#pragma unroll 1
  for (int i = (ACROSS + threadIdx.x % REST_ACROSS) * UNIT; i < part.width;
      i += REST_ACROSS * UNIT) {
    copy_column<Unit, PITCH> (tile, in, part, i, threadIdx.x / REST_ACROSS,
        CONV_MATRIX_THREADS / REST_ACROSS);
  }
}

/* The rim is what lies in `part` but not in `inner`. Returns the position of
 * its `n`th number, counting first the whole rows above and below, and then the
 * ends of the other rows. */
__device__ __forceinline__ int2
find_in_rim (ConvRect part, ConvRect inner, unsigned n)
{
  const unsigned in_rows = (part.height - inner.height) * part.width;
  const bool is_beside = n >= in_rows;
  const unsigned across = part.width - (is_beside ? inner.width : 0);
  const int i = (is_beside ? n - in_rows : n) % across;
  const int j = (is_beside ? n - in_rows : n) / across;

  return is_beside ? make_int2 (i < inner.x ? i : i + inner.width, inner.y + j)
                   : make_int2 (i, j < inner.y ? j : j + inner.height);
}

/* Copies the rim through the border, number by number. That is slow, and the
 * tiles at the bottom are the last of a launch, so the rim is kept as thin as
 * possible. */
template <int PITCH, typename T>
__device__ __forceinline__ void
copy_rim (
    T *tile, const ConvMatrixParams &params, ConvRect part, ConvRect inner)
{
  const ConvMatrix &in = params.in;
  const ConvBorder border = params.filter.border;
  const unsigned count = part.width * part.height - inner.width * inner.height;

#pragma unroll 1
  for (unsigned n = threadIdx.x; n < count; n += CONV_MATRIX_THREADS) {
    const int2 at = find_in_rim (part, inner, n);
    const int x = conv_border_position (border, part.x + at.x, in.width);
    const int y = conv_border_position (border, part.y + at.y, in.height);

    start_copy<T> (&tile[at.y * PITCH + at.x],
        find_number<T> (in, max (x, 0), max (y, 0)),
        x != CONV_OUTSIDE && y != CONV_OUTSIDE);
  }
}

/* The part of `part` that lies in a matrix of that size, relative to the corner
 * of `part`. */
__device__ __forceinline__ ConvRect
find_inner (ConvRect part, int width, int height)
{
  const int x = max (-part.x, 0);
  const int y = max (-part.y, 0);

  return { x, y, max (min (part.width, width - part.x) - x, 0),
    max (min (part.height, height - part.y) - y, 0) };
}

/* Starts to copy `part`, and returns where in `tile` its corner will be.
 * Aligned rows are copied in 16-byte vectors. */
template <int PITCH, typename T>
__device__ __forceinline__ const T *
start_tile (T *tile, const ConvMatrixParams &params, ConvRect part)
{
  constexpr int VECTOR = count_numbers<T> (sizeof (uint4));
  const ConvMatrix &in = params.in;
  const int shift = part.x & (VECTOR - 1);

  part.x -= shift;
  part.width += shift;

  const ConvRect inner = find_inner (part, in.width & -VECTOR, in.height);
  const ConvRect source = { part.x + inner.x, part.y + inner.y, inner.width,
    inner.height };
  T *to = &tile[inner.y * PITCH + inner.x];

  if (((uintptr_t) find_row (in, 0) | (uintptr_t) in.stride) % sizeof (uint4) ==
      0)
    copy_inside<uint4, PITCH> (to, in, source);
  else
    copy_inside<T, PITCH> (to, in, source);
  copy_rim<PITCH> (tile, params, part, inner);
  return tile + shift;
}
