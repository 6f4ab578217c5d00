/* SPDX-License-Identifier: MIT */

/* The means of an effect's cells. The work is small, and lasts as long as one
 * warp waits for its reads, so a large cell is cut into many slices. */
#pragma once

#include "cuda/effect/params.h"

constexpr int LANES = 32;

/* Above these bits, a cell's sum counts the slices that have been added. */
constexpr int SUM_BITS = 44;

__device__ __forceinline__ ConvSlicedGrid
find_grid (const ConvMeansParams &params, int slice)
{
  const auto *grids = entries_of<ConvSlicedGrid> (params.effect.grids);
  int low = 0;

#pragma unroll 1
  for (int high = params.n_grids - 1; low < high;) {
    const int middle = (low + high + 1) / 2;

    if (grids[middle].first_slice <= slice)
      low = middle;
    else
      high = middle - 1;
  }
  return grids[low];
}

/* A lane's share of the codes in a rectangle of samples. */
template <typename Word>
__device__ __forceinline__ uint32_t
sum_codes (const ConvBlendPlane &plane, const ConvEffectChannel &channel,
    ConvRect samples)
{
  constexpr int IN_FLIGHT = 16;
  const int lane = (int) threadIdx.x % LANES;
  const int right = LANES % samples.width;
  const int64_t onwards =
      LANES / samples.width * plane.in_stride + right * channel.step;
  const int64_t back = plane.in_stride - samples.width * channel.step;
  int x = lane % samples.width;
  const uint8_t *at = plane.in +
      (samples.y + lane / samples.width) * plane.in_stride +
      (samples.x + x) * channel.step + channel.offset;
  uint32_t sum = 0;

#pragma unroll 1
  for (int left = samples.width * samples.height - lane; left > 0;
      left -= IN_FLIGHT * LANES) {
    uint32_t words[IN_FLIGHT];

#pragma unroll
    for (int i = 0; i < IN_FLIGHT; i++) {
      const bool wraps = x + right >= samples.width;

      words[i] =
          i * LANES < left ? __ldg (reinterpret_cast<const Word *> (at)) : 0;
      x += wraps ? right - samples.width : right;
      at += wraps ? onwards + back : onwards;
    }
#pragma unroll
    for (const uint32_t word : words)
      sum += sizeof (Word) == 1 ? word
                                : word >> plane.coding.shift & plane.coding.max;
  }
  return sum;
}

/* Each lane gets the result. A slice is small enough for 32 bits. */
__device__ __forceinline__ uint32_t
sum_slice (const ConvPaint &paint, int index, ConvRect samples)
{
  const ConvEffectChannel &channel = paint.channels[index];
  const ConvBlendPlane &plane = paint.blend.planes[channel.plane];
  uint32_t sum = plane.coding.type == CONV_SAMPLE_U8
      ? sum_codes<uint8_t> (plane, channel, samples)
      : sum_codes<uint16_t> (plane, channel, samples);

#pragma unroll
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync (~0U, sum, distance);
  return sum;
}

/* Adds a slice's sum to the cell's. For the last one it returns true, with the
 * whole sum. */
__device__ __forceinline__ bool
join_slices (unsigned long long *shared, int slices, uint64_t &sum)
{
  const uint64_t own = sum + (1ULL << SUM_BITS);
  const uint64_t all = atomicAdd (shared, own) + own;

  if ((int) (all >> SUM_BITS) < slices)
    return false;
  *shared = 0;
  sum = all & ((1ULL << SUM_BITS) - 1);
  return true;
}

__device__ __forceinline__ void
find_mean (const ConvMeansParams &params, int slice, int channel)
{
  const ConvPaint &paint = params.effect.paint;
  const ConvSlicedGrid grid = find_grid (params, slice);
  const int cell = (unsigned) (slice - grid.first_slice) / grid.slices;
  const int row = (unsigned) cell / grid.cells.columns;
  const int column = cell - row * grid.cells.columns;
  const ConvCellAxis across = conv_grid_across (&paint, &grid.cells, channel);
  const ConvCellAxis down =
      conv_grid_down (&paint, &grid.cells, paint.channels[channel].plane);

  if (column >= across.cells || row >= down.cells ||
      conv_box_nearest (grid.cells.box, params.surroundings) > 0)
    return;

  const int left = conv_cell_edge (across, column);
  const int width = conv_cell_edge (across, column + 1) - left;
  const int top = conv_cell_edge (down, row);
  const ConvCellAxis rows = { top, conv_cell_edge (down, row + 1) - top,
    grid.slices };
  const int in_cell = slice - grid.first_slice - cell * grid.slices;
  const int begin = conv_cell_edge (rows, in_cell);
  uint64_t sum = sum_slice (paint, channel,
      { left, begin, width, conv_cell_edge (rows, in_cell + 1) - begin });

  if (threadIdx.x % LANES == 0 &&
      (grid.slices == 1 ||
          join_slices (params.sums +
                  (grid.first_sum + cell) * CONV_MAX_CHANNELS + channel,
              grid.slices, sum)))
    params.effect.means[conv_mean_index (&grid.cells, column, row, channel)] =
        conv_mean (sum, width * rows.length);
}
