/* SPDX-License-Identifier: MIT */

/* Reduces a plane, with its border, to the downsampled grids. A block first
 * sums down its tile's columns, in registers, and then along the few rows that
 * result. */
#pragma once

#include "cuda/common/column.cuh"
#include "cuda/paths/downsampled/samples.cuh"

template <int BYTES>
__device__ __forceinline__ Column<BYTES>
find_column (const ConvDownsampledPlane &plane, int first)
{
  const Group<BYTES> zero = join_samples<BYTES> (
      [&] (int i) { return find_channel (plane, first + i).zero_sample; });

  return Column<BYTES> (plane.frames, zero, [&] (int i) {
    const ConvDownsampledChannel &channel = find_channel (plane, first + i);
    const int x = conv_border_position (
        plane.border, divide_down (first + i, channel.step), channel.width);

    return x == CONV_OUTSIDE ? x : channel.offset + x * channel.step;
  });
}

/* The sums of a tile's columns. This pitch avoids most bank conflicts between
 * rows. */
using ColumnSums = float[CONV_REDUCE_ROWS][CONV_REDUCE_SAMPLES + 2];

/* The three downsampled rows that a row of the input adds to, newest first. */
class OpenRows {
public:
  __device__ explicit OpenRows (int shift) : cell ((float) (1 << shift))
  {
  }

  template <int BYTES>
  __device__ __forceinline__ void add (
      const ConvCoding &coding, const Group<BYTES> &group, ColumnSums &done)
  {
    const ConvSplineWeights weights = conv_spline_weights (phase, cell);

#pragma unroll
    for (int i = 0; i < 4 * CONV_SPLINE_CELLS; i++) {
      float &sum = sums[i / 4][i % 4];

      sum = fmaf (weights.of[i / 4] * FACTOR_SCALE,
          tiny_code (coding, group, i % 4), sum);
    }
    if (++phase == cell)
      close_oldest (done);
  }

private:
  __device__ __forceinline__ void close_oldest (ColumnSums &done)
  {
    if (oldest >= 0) {
      auto *pairs = reinterpret_cast<float2 *> (done[oldest]) + 2 * threadIdx.x;

      pairs[0] = { sums[2][0], sums[2][1] };
      pairs[1] = { sums[2][2], sums[2][3] };
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
      sums[2][i] = sums[1][i];
      sums[1][i] = sums[0][i];
      sums[0][i] = 0;
    }
    oldest++;
    phase = 0;
  }

  const float cell;
  float phase = 0;
  int oldest = 1 - CONV_SPLINE_CELLS;
  float sums[CONV_SPLINE_CELLS][4] = {};
};

template <int BYTES>
__device__ __forceinline__ void
sum_columns (const ConvDownsampledPlane &plane, int first, const int *rows,
    int n_rows, ColumnSums &sums)
{
  /* Enough loads in flight to keep memory busy. */
  constexpr int AT_ONCE = CONV_REDUCE_CELLS;
  const Column<BYTES> column = find_column<BYTES> (plane, first);
  OpenRows open (plane.row_shift);

#pragma unroll 1
  for (int row = 0; row < n_rows; row += AT_ONCE) {
    Group<BYTES> groups[AT_ONCE];

    column.read (rows + row, groups);
#pragma unroll
    for (const Group<BYTES> &group : groups)
      open.add (plane.coding, group, sums);
  }
}

__device__ __forceinline__ float
sum_cells (const ConvDownsampledChannel &channel, const float *samples)
{
  const int cell = 1 << channel.shift;
  const int apart = cell * channel.step;
  float sum = 0;
  float phase = 0;

#pragma unroll 2
  for (int i = 0; i < apart; i += channel.step, phase++) {
    const ConvSplineWeights weights = conv_spline_weights (phase, (float) cell);

#pragma unroll
    for (int j = 0; j < CONV_SPLINE_CELLS; j++)
      sum = fmaf (weights.of[j], samples[i + j * apart], sum);
  }
  return sum * PRODUCT_UNSCALE;
}

/* The tile starts at sample `left`, and at row `top` of the channel's grid. */
__device__ __forceinline__ void
sum_rows (const ConvDownsampledPlane &plane,
    const ConvDownsampledChannel &channel, int left, int top,
    const ColumnSums &sums)
{
  const ConvDownsampledGrid &grid = channel.reduced;
  const int first =
      (divide_down (left, channel.step) >> channel.shift) - grid.cells.x;
  const int count =
      min (divide_down (plane.advance, channel.step) >> channel.shift,
          grid.cells.width - first);
  const int row = threadIdx.x % CONV_REDUCE_CELLS;

  if (row >= min (CONV_REDUCE_ROWS, grid.cells.height - top))
    return;
#pragma unroll 1
  for (int i = max (-first, 0) + (int) threadIdx.x / CONV_REDUCE_CELLS;
      i < count; i += CONV_REDUCE_THREADS / CONV_REDUCE_CELLS) {
    grid.data[(first + i) * grid.pitch + top + row] = sum_cells (channel,
        &sums[row][channel.offset + (i << channel.shift) * channel.step]);
  }
}

template <int BYTES>
__device__ __forceinline__ void
reduce_tile (const ConvDownsampledPlane &plane)
{
  __shared__ alignas (8) ColumnSums sums;
  __shared__ alignas (16) int rows[CONV_REDUCE_CELLS << CONV_REDUCE_MAX_SHIFT];
  const ConvRect &cells = plane.channels[0].reduced.cells;
  const int left = plane.begin + (int) blockIdx.x * plane.advance;
  const int top = (int) blockIdx.y * CONV_REDUCE_ROWS;
  const int n_rows =
      min (cells.height - top + CONV_SPLINE_CELLS - 1, CONV_REDUCE_CELLS)
      << plane.row_shift;

  if (left >= plane.end || top >= cells.height)
    return;
  for (int i = threadIdx.x; i < CONV_REDUCE_CELLS << plane.row_shift;
      i += CONV_REDUCE_THREADS) {
    const int y = (cells.y + top) * (1 << plane.row_shift) + i;

    rows[i] = i < n_rows ? conv_border_position (plane.border, y, plane.height)
                         : CONV_OUTSIDE;
  }
  __syncthreads ();
  if (left + 4 * (int) threadIdx.x < plane.end)
    sum_columns<BYTES> (
        plane, left + 4 * (int) threadIdx.x, rows, n_rows, sums);
  __syncthreads ();
#pragma unroll 1
  for (int i = 0; i < plane.period; i++) {
    if (plane.channels[i].offset == i)
      sum_rows (plane, plane.channels[i], left, top, sums);
  }
}
