/* SPDX-License-Identifier: MIT */

/* Reduces a tile of the frame, or of its border. Tiles do not overlap, so each
 * gives only its share of the values at its sides.
 *
 * Each warp takes some blocks, one above the other. It reduces their columns to
 * lines, and the lines to values. The warps' values overlap too, and are added
 * up in the end. Tiles are this small so that many wait for the memory at once.
 */
#pragma once

#include "cuda/paths/downsampled/spline.cuh"
#include "cuda/strip/segment.cuh"
#include "cuda/strip/terms.cuh"

constexpr int STEPS = CONV_REDUCE_STEPS;
constexpr int STEP_BYTES = CONV_REDUCE_ROUND_BYTES / STEPS;
constexpr int WARPS = WIDTH / BLOCK;

/* Where the halves of a block lie, in bytes. Each two rows have their vectors
 * in another order, which avoids bank conflicts. */
__device__ __forceinline__ int
find_halves (int row, int column)
{
  return 2 * (BLOCK * row + (column ^ row / 2 % 4 * 8));
}

/* Where a warp's halves of a term lie. */
__device__ __forceinline__ int
find_part (const ConvReduceParams &params, int term, int part,
    int warp = threadIdx.x / 32)
{
  return part * params.halves.part + term * params.halves.term +
      warp * params.halves.warp;
}

/* From the halves of all terms to their shares. */
class Reducer {
public:
  __device__ explicit Reducer (const ConvReduceParams &params)
      : params (params), grid (params.grid),
        height (conv_downsampled_tile_height (&grid)),
        advance (BLOCK >> grid.across.shift)
  {
  }

  /* Only the smallest cells have more than one chunk. */
  __device__ __forceinline__ void reduce () const
  {
    reduce_chunk (0, 0);
    if (!UNLIKELY (params.values.first > 0))
      return;
#pragma unroll 1
    for (int top = 0; top < height; top += CHUNK) {
#pragma unroll 1
      for (int first = top > 0 ? 0 : CHUNK; first < advance + CONV_SHARES_PAST;
          first += CHUNK)
        reduce_chunk (top, first);
    }
  }

  /* Eight threads take a line, and each two values at a time. */
  __device__ __forceinline__ void add_up () const
  {
#pragma unroll 1
    for (int line = threadIdx.x / 8; line < height; line += WIDTH / 8) {
#pragma unroll 1
      for (int value = threadIdx.x % 8 * 2;
          value < conv_downsampled_tile_width (&grid); value += 16)
        write_shares (line, value);
    }
  }

private:
  static constexpr int FLOAT = sizeof (float);

  /* A chunk of them, by 16 columns. */
  struct Lines {
    uint4 high[2], low[2];
  };

  /* The lines from `top` on, and their values from `first` on. */
  __device__ __forceinline__ void reduce_chunk (
      unsigned top, unsigned first) const
  {
    const auto &down = grid.down.spline->reduce_down[top / CHUNK];
    const auto &across = grid.across.spline->reduce_across[first / CHUNK];
    const int line = top + lane_index () / 4;
    int place = params.values.first + line * params.values.line +
        threadIdx.x / 32 * params.values.warp +
        FLOAT * (first + lane_index () % 4 * 2);

#pragma unroll 1
    for (int term = 0; term < grid.n_terms;
        term++, place += params.values.term) {
      Lines lines;
      Sums sums[2] = {};

      reduce_columns (down, term, lines);
      reduce_lines ({ Weights (across[0]), Weights (across[1]) }, lines, sums);
      __syncwarp ();
      unrolled<4> ([&] (int i) {
        const float *two = &sums[i % 2][i / 2 * 2];

        if (line + i / 2 * 8 < height)
          shared_at<float2> (place + i / 2 * 8 * params.values.line +
              i % 2 * 8 * FLOAT) = { two[0], two[1] };
      });
    }
  }

  /* They are means, so that they fit in halves. */
  __device__ __forceinline__ void reduce_columns (
      const ConvSplitFragment (*down)[STEPS], int term, Lines &lines) const
  {
    const float scale = __int_as_float ((127 - grid.down.shift) << 23);
    Sums sums[2][2] = {};

    add_round (down[0], find_part (params, term, 0), sums);
    if (grid.rounds > 1)
      add_round (
          down[1], find_part (params, term, 0) + STEPS * STEP_BYTES, sums);
    unrolled<2> ([&] (int half) {
      uint4 parts[2];

      split_sums (
          scale, [&] (int i) { return &sums[half][i / 2][i % 2 * 2]; }, parts);
      lines.high[half] = parts[0];
      lines.low[half] = parts[1];
    });
  }

  /* The sums are by 16 columns. */
  __device__ __forceinline__ void add_round (
      const ConvSplitFragment (&down)[STEPS], int first,
      Sums (&sums)[2][2]) const
  {
    const Weights weights[] = { Weights (down[0]), Weights (down[1]) };
    auto load = [&] (int offset, int i) {
      return load_matrices<true> (first + offset + STEP_BYTES * (i / 2) +
          find_halves (
              lane_index () % 16, i % 2 * 16 + lane_index () / 16 * 8));
    };
    uint4 rows[2 * STEPS];

    set_all (rows, [&] (int i) { return load (0, i); });
    unrolled<2 * STEPS> ([&] (int i) {
      multiply_add (sums[i % 2], weights[i / 2].low, rows[i]);
    });
    if (UNLIKELY (grid.value_parts > 1))
      unrolled<2 * STEPS> ([&] (int i) {
        multiply_add (
            sums[i % 2], weights[i / 2].high, load (params.halves.part, i));
      });
    unrolled<2 * STEPS> ([&] (int i) {
      multiply_add (sums[i % 2], weights[i / 2].high, rows[i]);
    });
  }

  static __device__ __forceinline__ void reduce_lines (
      const Weights (&weights)[2], const Lines &lines, Sums (&sums)[2])
  {
    unrolled<2> ([&] (int i) {
      multiply_add (sums, lines.high[i], weights[i].low);
      multiply_add (sums, lines.low[i], weights[i].high);
    });
    unrolled<2> (
        [&] (int i) { multiply_add (sums, lines.high[i], weights[i].high); });
  }

  __device__ __forceinline__ void write_shares (int line, int value) const
  {
    const float cell = __int_as_float ((127 + grid.down.shift) << 23);
    const int width = conv_downsampled_tile_width (&grid);
    const int pitch = grid.across.n_tiles * width;
    int place = params.values.first + line * params.values.line + FLOAT * value;
    unsigned share =
        (blockIdx.y * height + line) * pitch + blockIdx.x * width + value;

#pragma unroll 1
    for (int term = 0; term < grid.n_terms; term++) {
      float2 sum = {};

      unrolled<WARPS> ([&] (int i) {
        if ((unsigned) (value - i * advance) < (unsigned) (advance + OVERLAP)) {
          const float2 own = shared_at<float2> (
              place + i * (params.values.warp - FLOAT * advance));

          sum = { fmaf (own.x, cell, sum.x), fmaf (own.y, cell, sum.y) };
        }
      });
      *reinterpret_cast<float2 *> (grid.shares + share) = sum;
      place += params.values.term;
      share += grid.down.n_tiles * height * pitch;
    }
  }

  const ConvReduceParams &params;
  const ConvDownsampledGrid &grid;
  const int height;
  const int advance; /* from one warp's values to the next's */
};

template <typename Form>
class Tile {
public:
  __device__ explicit Tile (const ConvReduceParams &params)
      : params (params), grid (params.grid), source (params.source),
        left ((grid.across.first_tile + (int) blockIdx.x) * WIDTH),
        top (grid.down.origin +
            (grid.down.first_tile + (int) blockIdx.y) * count_rows ()),
        columns (source, left + lane_index () * PATCH, Form::has_words (source))
  {
  }

  /* Makes the tile's halves. Here a warp goes along the rows, so that it asks
   * for whole lines of the cache. */
  __device__ __forceinline__ void read () const
  {
    Codes<Form> codes[AT_ONCE];

#pragma unroll 1
    for (int step = 0; step < grid.rounds * STEPS; step += AT_ONCE) {
      set_all (codes, [&] (int i) {
        return Codes<Form> (Origin (source, columns, y (step + i)));
      });
      unrolled<AT_ONCE> ([&] (int i) { convert (codes[i], step + i); });
    }
    __syncthreads ();
  }

  /* Blocks start together, and so would all wait for the memory, and then all
   * compute. So each has the L2 cache fetch the tile of one that comes later.
   */
  __device__ __forceinline__ void prefetch () const
  {
    const int first = top + params.ahead * count_rows ();

    if (left < 0 || left + WIDTH > source.width ||
        grid.set_use == CONV_TILES_TO_READ)
      return;
#pragma unroll 1
    for (int row = first + lane_index (); row < first + count_rows ();
        row += 32)
      unrolled<CONV_STRIP_MAX_PLANES> ([&] (int i) {
        if ((unsigned) row < (unsigned) source.height &&
            i < Form::n_planes (source))
          prefetch_row (source.planes[i], row);
      });
  }

private:
  static constexpr int AT_ONCE =
      Form::IS_PLAIN && Form::PLAIN_SPAN * Form::UNITS <= 16 ? STEPS : 1;

  __device__ int count_rows () const
  {
    return grid.rounds * STEPS * STEP;
  }

  /* Each warp takes a line of the cache. */
  __device__ __forceinline__ void prefetch_row (
      const ConvStripPlane &plane, int row) const
  {
    const int bytes =
        (WIDTH >> (Form::has_words (source) ? 1 : 2)) * Form::span (plane.span);
    const int byte = (int) threadIdx.x / 32 * 128;

    if (byte < bytes)
      prefetch_line (step_over (plane.rows + left / WIDTH * bytes + byte,
          min (row >> plane.y_shift, plane.last_row), plane.stride));
  }

  __device__ int y (int step) const
  {
    return top + STEP * step + (int) threadIdx.x / 32 * PATCH;
  }

  __device__ bool has_even_region () const
  {
    return grid.set_use == CONV_TILES_NEAR_SHAPES && left >= 0 &&
        left + WIDTH <= source.width && top >= 0 &&
        top + count_rows () <= source.height &&
        !conv_tile_set_holds (
            &params.tiles, grid.across.n_tiles, blockIdx.x, blockIdx.y);
  }

  __device__ __forceinline__ void convert (
      const Codes<Form> &codes, int step) const
  {
    Terms<Form> (source, codes, columns, y (step), has_even_region ())
        .split_each (
            Form::BLURS_ALL ? (1U << Form::TERMS) - 1 : source.blurred_terms,
            grid.value_parts, [&] (int term, int part, int row, uint2 four) {
              const int picture =
                  Form::BLURS_ALL ? term : source.terms[term].picture;

              shared_at<uint2> (
                  find_part (params, picture, part, lane_index () / 8) +
                  STEP_BYTES * step +
                  find_halves (PATCH * (row % 2) + (int) threadIdx.x / 32,
                      lane_index () % 8 * PATCH) +
                  find_halves (PATCH * (row & 2), 0)) = four;
            });
  }

  const ConvReduceParams &params;
  const ConvDownsampledGrid &grid;
  const ConvStripSource &source;
  const int left, top;
  const Columns columns;
};

template <typename Form>
__device__ __forceinline__ void
reduce_tile (const ConvReduceParams &params)
{
  const Tile<Form> tile (params);
  const Reducer reducer (params);

  start_piece (params.is_independent);
  if (params.grid.set_use != CONV_TILES_TO_READ ||
      conv_tile_set_holds (
          &params.tiles, params.grid.across.n_tiles, blockIdx.x, blockIdx.y)) {
    tile.read ();
    tile.prefetch ();
    reducer.reduce ();
    __syncthreads ();
    reducer.add_up ();
  }
  end_piece ();
}

/* That fit on a multiprocessor, as far as registers go. */
template <typename Form>
constexpr int REDUCING_BLOCKS = [] {
  if (Form::IS_PLAIN && Form::PLAIN_SPAN * Form::UNITS <= 8 && !Form::MAY_WEIGH)
    return 6;
  return Form::IS_ANY || Form::MAPS == 3 ? 4 : 5;
}();
