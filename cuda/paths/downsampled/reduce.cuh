/* SPDX-License-Identifier: MIT */

/* Reduces a tile of the frame, or of its border. A thread first sums down a
 * column, and then along a run of the few lines that result. Tiles do not
 * overlap, so each gives only its share of the values at its sides. */
#pragma once

#include "cuda/paths/downsampled/spline.cuh"
#include "cuda/strip/read.cuh"

constexpr int LINE_PITCH = CONV_REDUCE_PITCH;

/* A tile of STEPS steps in shared memory, from one thread's column. */
template <int STEPS>
class Tile {
public:
  __device__ Tile (const ConvReduceParams &params)
      : grid (params.passes.grids[blockIdx.z]),
        source (params.sources[blockIdx.z]),
        step_bytes (params.tile_bytes[blockIdx.z]),
        left ((grid.across.first_tile + (int) blockIdx.x) * WIDTH),
        top (grid.down.origin +
            (grid.down.first_tile + (int) blockIdx.y) * ROWS),
        columns (source, left, WIDTH),
        is_inside (left >= 0 && left + WIDTH <= source.width && top >= 0 &&
            top + ROWS <= source.height),
        has_even_region (grid.set_use == CONV_TILES_NEAR_SHAPES && is_inside &&
            !holds_tile (params.passes.tiles[blockIdx.z], grid.across.n_tiles,
                blockIdx.x, blockIdx.y))
  {
  }

  __device__ float *lines () const
  {
    return reinterpret_cast<float *> (tile_memory () + STEPS * step_bytes);
  }

  __device__ __forceinline__ void request () const
  {
    const Copier copier (
        source, columns, ONLY_TEAM, source.n_planes - has_even_region);

    take_turn ();
    copier.request<STEPS> (top, 0, step_bytes);
  }

  /* Where no weight varies and no border clears, a component is reduced as it
   * is stored, and becomes a term afterwards. */
  template <bool MAPS>
  __device__ __forceinline__ void reduce_columns () const
  {
    const int column =
        source_position (source.border, left + (int) threadIdx.x, source.width);
    const bool is_plain = (is_inside || source.border != CONV_BORDER_ZERO) &&
        (!source.has_region || has_even_region) &&
        (!source.has_alpha || is_opaque (column));

#pragma unroll 1
    for (int i = 0; i < source.n_terms; i++) {
      const ConvStripTerm &term = source.terms[i];
      float *to = lines () +
          i * conv_downsampled_tile_height (&grid) * LINE_PITCH + threadIdx.x;

      if (is_plain &&
          (term.kind == CONV_TERM_COMPONENT || term.kind == CONV_TERM_WEIGHT))
        with_spline (grid.down.shift, [&] (auto spline) {
          reduce_codes<decltype (spline)> (term,
              tile_memory () + columns.find (source.inputs[term.input], column),
              to);
        });
      else
        reduce_term<MAPS> (term, to);
    }
  }

private:
  static constexpr int ROWS = STEPS * STEP;

  template <typename Code>
  __device__ Code code_at (const uint8_t *column, int row) const
  {
    return *reinterpret_cast<const Code *> (
        column + row / STEP * step_bytes + PANEL * (row % STEP));
  }

  /* In all columns of the warp. */
  __device__ __forceinline__ bool is_opaque (int column) const
  {
    const uint8_t *alpha =
        tile_memory () + columns.find (source.inputs[source.alpha], column);
    uint32_t all = source.has_words ? 0 : UINT8_MAX;

    unrolled<ROWS> ([&] (int row) { all &= code_at<uint8_t> (alpha, row); });
    return __all_sync (~0U, all == UINT8_MAX);
  }

  /* A code's bits are a subnormal float, which the weights make up for. */
  template <typename Spline>
  __device__ __forceinline__ void reduce_codes (
      const ConvStripTerm &term, const uint8_t *column, float *to) const
  {
    constexpr int EXPONENT = 127;
    const float weight = term.by_alpha ? 1 + source.alpha_floor : 1;
    float values[Spline::count_values (ROWS)] = {};

    if (term.kind == CONV_TERM_COMPONENT && source.has_words)
      Spline::template reduce<ROWS, EXPONENT> (
          [&] (int row) {
            return __uint_as_float (
                code_at<uint16_t> (column, row) & source.bits);
          },
          values);
    else if (term.kind == CONV_TERM_COMPONENT)
      Spline::template reduce<ROWS, EXPONENT> (
          [&] (int row) {
            return __uint_as_float (code_at<uint8_t> (column, row));
          },
          values);
    unrolled<Spline::count_values (ROWS)> ([&] (int i) {
      to[i * LINE_PITCH] = fmaf (values[i], weight * term.scale,
          weight * term.offset * Spline::template reduce_ones<ROWS> (i));
    });
  }

  template <bool MAPS>
  __device__ __forceinline__ void reduce_term (
      const ConvStripTerm &term, float *to) const
  {
    const TermReader reader (source, term, columns, left + (int) threadIdx.x);
    float open[OVERLAP] = {}; /* the values that the next step adds to */

#pragma unroll 1
    for (int step = 0; step < STEPS; step++) {
      Samples samples;

      reader.read<MAPS> (tile_memory () + step * step_bytes, top + STEP * step,
          samples, has_even_region);
      with_spline (grid.down.shift, [&] (auto spline) {
        constexpr int CELLS = STEP / decltype (spline)::CELL;
        float values[CELLS + OVERLAP] = {};

        unrolled<OVERLAP> ([&] (int i) { values[i] = open[i]; });
        spline.template reduce<STEP> (
            [&] (int row) { return samples[row]; }, values);
        unrolled<CELLS> ([&] (int i) { to[i * LINE_PITCH] = values[i]; });
        unrolled<OVERLAP> ([&] (int i) { open[i] = values[CELLS + i]; });
        to += CELLS * LINE_PITCH;
      });
    }
    unrolled<OVERLAP> ([&] (int i) { to[i * LINE_PITCH] = open[i]; });
  }

  const ConvDownsampledGrid &grid;
  const ConvStripSource &source;
  const int step_bytes, left, top;
  const Columns columns;
  const bool is_inside, has_even_region;
};

/* Every fourth lane has a run of the same line, and gets from those before it
 * what they have for its values. What the last ones have goes round to the
 * first, as the values past the tile's own. The whole warp must call this. */
template <typename Spline>
__device__ __forceinline__ void
reduce_line (const float *line, float *shares, bool exists)
{
  constexpr int CELLS = RUN / Spline::CELL;
  constexpr int RUNS = WIDTH / RUN;
  const int lane = threadIdx.x % 32;
  const int run = lane / 4;
  alignas (16) float samples[RUN];
  float values[CELLS + OVERLAP] = {};
  float past[CELLS] = {};

  unrolled<RUN / 4> ([&] (int i) {
    reinterpret_cast<float4 *> (samples)[i] =
        reinterpret_cast<const float4 *> (line + RUN * run)[i];
  });
  Spline::template reduce<RUN> ([&] (int i) { return samples[i]; }, values);
  unrolled<OVERLAP> ([&] (int i) {
    const int apart = 1 + i / CELLS;
    const float share = __shfl_sync (~0U, values[CELLS + i], lane - 4 * apart);

    if (run >= apart)
      values[i % CELLS] += share;
    else
      past[i % CELLS] += share;
  });
  shares = static_cast<float *> (__builtin_assume_aligned (
      shares + CELLS * run, sizeof (float) * (CELLS < 4 ? CELLS : 4)));
  if (exists)
    unrolled<CELLS> ([&] (int i) { shares[i] = values[i]; });
  if (exists && CELLS * run < CONV_SHARES_PAST)
    unrolled<(CELLS < CONV_SHARES_PAST ? CELLS : CONV_SHARES_PAST)> (
        [&] (int i) { shares[CELLS * RUNS + i] = past[i]; });
}

__device__ __forceinline__ void
reduce_lines (const ConvDownsampledGrid &grid, const float *lines)
{
  const int height = conv_downsampled_tile_height (&grid);
  const int width = conv_downsampled_tile_width (&grid);
  const int count = grid.n_terms * height;
  const unsigned pitch = grid.across.n_tiles * width;
  float *shares =
      grid.shares + (blockIdx.y * height * pitch + blockIdx.x * width);

  with_spline (grid.across.shift, [&] (auto spline) {
#pragma unroll 1
    for (int first = threadIdx.x / 32 * 4; first < count;
        first += CONV_DOWNSAMPLED_THREADS / 8) {
      const int line = min (first + (int) (threadIdx.x % 4), count - 1);
      const unsigned row =
          line + divide (line, height) * (grid.down.n_tiles - 1) * height;

      reduce_line<decltype (spline)> (lines + line * LINE_PITCH,
          shares + row * pitch, first + (int) (threadIdx.x % 4) < count);
    }
  });
}

template <int STEPS, bool MAPS>
__device__ __forceinline__ void
reduce_tile (const ConvReduceParams &params)
{
  const ConvDownsampledGrid &grid = params.passes.grids[blockIdx.z];

  if (params.sources[blockIdx.z].n_terms == 0 ||
      !needs_own_tile (params.passes)) {
    take_turn ();
    return;
  }

  const Tile<STEPS> tile (params);

  tile.request ();
  finish_copies ();
  tile.template reduce_columns<MAPS> ();
  __syncthreads ();
  reduce_lines (grid, tile.lines ());
}
