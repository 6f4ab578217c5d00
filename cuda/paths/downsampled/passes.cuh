/* SPDX-License-Identifier: MIT */

/* Filters the rows and the columns of the downsampled pictures. */
#pragma once

#include "cuda/paths/downsampled/spline.cuh"

/* A tile has at least 2 cells down. */
constexpr int MOST_SHARERS_DOWN = 4;

/* Adds up the shares in one row of a term, four values at a time. */
class SharedRow {
public:
  __device__ SharedRow (const ConvDownsampledGrid &grid,
      const ConvTileSet &tiles, int term, int row)
      : grid (grid), tiles (tiles),
        pitch (grid.across.n_tiles * conv_downsampled_tile_width (&grid))
  {
    const ConvDownsampledGridAxis &down = grid.down;
    const int cell =
        down.first_reduced + row - down.first_tile * (1 << down.tile_shift);

    first_tile = cell >> down.tile_shift;
    n_tiles = ((cell + OVERLAP) >> down.tile_shift) - first_tile + 1;
    shares = grid.shares +
        (term * down.n_tiles * conv_downsampled_tile_height (&grid) + cell +
            OVERLAP * (first_tile + 1)) *
            pitch;
  }

  /* `position` + OVERLAP is a multiple of 4, as it is at the start of a tile's
   * shares. Beyond the reduced values, the last group has one to repeat. */
  __device__ __forceinline__ float4 read (int position) const
  {
    const ConvDownsampledGridAxis &axis = grid.across;
    const int nearest =
        min (max (position, axis.first_reduced - 3), axis.last_reduced);
    const int index =
        nearest + OVERLAP - axis.first_tile * (1 << axis.tile_shift);
    const int tile = index >> axis.tile_shift;
    const bool has_past =
        tile > 0 && index - (tile << axis.tile_shift) < CONV_SHARES_PAST;
    const float *own = shares + index + tile * CONV_SHARES_PAST;
    float4 parts[2 * MOST_SHARERS_DOWN];
    float4 sum = {};

    unrolled<2 * MOST_SHARERS_DOWN> ([&] (int i) {
      parts[i] = i / 2 < n_tiles && (i % 2 == 0 || has_past) &&
              is_read (tile - i % 2, first_tile + i / 2)
          ? *reinterpret_cast<const float4 *> (
                own + OVERLAP * (i / 2) * pitch - i % 2 * CONV_SHARES_PAST)
          : float4{};
    });
    unrolled<2 * MOST_SHARERS_DOWN> ([&] (int i) {
      sum = { sum.x + parts[i].x, sum.y + parts[i].y, sum.z + parts[i].z,
        sum.w + parts[i].w };
    });
    if (position < axis.first_reduced)
      return { sum.w, sum.w, sum.w, sum.w };
    return position < axis.last_reduced ? sum
                                        : float4{ sum.x, sum.x, sum.x, sum.x };
  }

private:
  __device__ bool is_read (int x, int y) const
  {
    return grid.set_use != CONV_TILES_TO_READ ||
        conv_tile_set_holds (&tiles, grid.across.n_tiles, x, y);
  }

  const ConvDownsampledGrid &grid;
  const ConvTileSet &tiles;
  const int pitch;
  int first_tile, n_tiles; /* that have shares in the row */
  const float *shares;     /* of the first of those */
};

/* A block takes a part of one row. */
__device__ __forceinline__ void
filter_row (const ConvPassParams &params)
{
  constexpr int OUTPUTS = CONV_ROW_PASS_RUN;
  const ConvDownsampledGrid &grid = params.grids[blockIdx.z];
  const ConvDownsampledGridAxis &axis = grid.across;
  const int rows = conv_downsampled_count_reduced (&grid.down);
  const int term = divide ((int) blockIdx.x, rows);
  const int left = (int) blockIdx.y * CONV_ROW_PASS_WIDTH;

  if (term >= grid.n_terms || left >= grid.pitch)
    return;

  const SharedRow row (
      grid, params.tiles[blockIdx.z], term, (int) blockIdx.x - term * rows);
  const int outputs = min (grid.pitch - left, CONV_ROW_PASS_WIDTH);
  auto *taps = reinterpret_cast<float4 *> (tile_memory ());
  float4 *line = taps + axis.n_taps / 4;

#pragma unroll 1
  for (int i = threadIdx.x; i < axis.n_taps / 4; i += CONV_DOWNSAMPLED_THREADS)
    start_copy<uint4> (taps + i, axis.taps + 4 * i, true);
  take_turn ();
#pragma unroll 1
  for (int i = threadIdx.x; 4 * i < outputs + axis.n_taps;
      i += CONV_DOWNSAMPLED_THREADS)
    line[i] = row.read (axis.first_filtered + axis.first_tap + left + 4 * i);
  finish_copies ();
  if (OUTPUTS * (int) threadIdx.x >= outputs)
    return;

  float sums[OUTPUTS] = {};
  float4 before = line[threadIdx.x];

#pragma unroll 2
  for (int group = 0; group < axis.n_taps / 4; group++) {
    const float4 next = line[threadIdx.x + group + 1];
    const float window[] = { before.x, before.y, before.z, before.w, next.x,
      next.y, next.z };
    const float4 four = taps[group];
    const float weights[] = { four.x, four.y, four.z, four.w };

#pragma unroll
    for (int i = 0; i < 4 * OUTPUTS; i++)
      sums[i % OUTPUTS] = fmaf (weights[i / OUTPUTS],
          window[i / OUTPUTS + i % OUTPUTS], sums[i % OUTPUTS]);
    before = next;
  }
  reinterpret_cast<float4 *> (grid.between + blockIdx.x * grid.pitch +
      left)[threadIdx.x] = { sums[0], sums[1], sums[2], sums[3] };
}

/* As a high and a low half, side by side. */
__device__ __forceinline__ uint32_t
split_value (float value)
{
  return to_halves (value, value - __half2float (__float2half_rn (value)));
}

/* A thread slides a window of registers down a column. */
__device__ __forceinline__ void
filter_columns (const ConvGridParams &params)
{
  constexpr int OUTPUTS = CONV_COLUMN_PASS_RUN;
  const ConvDownsampledGrid &grid = params.grids[blockIdx.z];
  const ConvDownsampledGridAxis &axis = grid.down;
  const int blocks = (grid.pitch + 31) / 32; /* across a term */
  const int term = divide ((int) blockIdx.x, blocks);
  const int x =
      32 * ((int) blockIdx.x - term * blocks) + (int) threadIdx.x % 32;
  const int top = (int) blockIdx.y * CONV_COLUMN_PASS_HEIGHT +
      (int) threadIdx.x / 32 * OUTPUTS;

  if (term >= grid.n_terms || x >= grid.pitch || top >= axis.n_filtered)
    return;

  const int rows = conv_downsampled_count_reduced (&axis);
  const float *in = grid.between + (term * rows * grid.pitch + x);
  const int first =
      axis.first_filtered + axis.first_tap + top - axis.first_reduced;
  auto read = [&] (int i) {
    return *step_over (in, min (max (first + i, 0), rows - 1), 4 * grid.pitch);
  };
  float sums[OUTPUTS] = {};
  float window[2 * OUTPUTS];

  static_assert (
      OUTPUTS == CONV_PASS_TAP_GROUP, "a group of taps for each run");
  take_turn ();
#pragma unroll
  for (int i = 0; i < OUTPUTS; i++)
    window[OUTPUTS + i] = read (i);
#pragma unroll 4
  for (int tap = 0; tap < axis.n_taps; tap += OUTPUTS) {
    alignas (16) float weights[OUTPUTS];

#pragma unroll
    for (int i = 0; i < OUTPUTS; i++) {
      window[i] = window[OUTPUTS + i];
      window[OUTPUTS + i] = read (tap + OUTPUTS + i);
    }
#pragma unroll
    for (int i = 0; i < OUTPUTS; i += 4)
      *reinterpret_cast<float4 *> (weights + i) =
          __ldg (reinterpret_cast<const float4 *> (axis.taps + tap + i));
#pragma unroll
    for (int i = 0; i < OUTPUTS * OUTPUTS; i++)
      sums[i % OUTPUTS] = fmaf (weights[i / OUTPUTS],
          window[i / OUTPUTS + i % OUTPUTS], sums[i % OUTPUTS]);
  }
#pragma unroll
  for (int i = 0; i < OUTPUTS; i++) {
    if (top + i < axis.n_filtered)
      grid.filtered[(term * axis.n_filtered + top + i) * grid.pitch + x] =
          split_value (sums[i]);
  }
}
