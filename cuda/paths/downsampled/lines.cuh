/* SPDX-License-Identifier: MIT */

/* Interpolates the filtered pictures. A block first does so along all lines
 * that its segment needs, and then a thread goes down a column of those. */
#pragma once

#include "cuda/paths/downsampled/spline.cuh"
#include "cuda/strip/segment.cuh"

class Lines {
public:
  /* For that many steps, from the segment's first blurred one. */
  __device__ Lines (
      const ConvDownsampledGrid &grid, const Segment &segment, int steps)
      : grid (grid), segment (segment),
        memory (reinterpret_cast<float *> (
            tile_memory () + segment.piece.path_memory)),
        per_term (conv_downsampled_count_lines (steps, grid.down.shift))
  {
  }

  /* A warp takes four lines at a time. With a kernel they have one more run,
   * for which one warp takes all lines. */
  __device__ __forceinline__ void fill () const
  {
    const int count = grid.n_terms * per_term;

    with_spline (grid.across.shift, [&] (auto spline) {
#pragma unroll 1
      for (int line = threadIdx.x / 32 * 4 + threadIdx.x % 4; line < count;
          line += blockDim.x / 8)
        fill_run<decltype (spline)> (line, threadIdx.x % 32 / 4);
#pragma unroll 1
      for (int line = blockDim.x - 1 - threadIdx.x;
          segment.margin > 0 && line < count; line += blockDim.x)
        fill_run<decltype (spline)> (line, WIDTH / RUN);
    });
  }

  /* A column of a term, with its gain. It has its start too, unless the
   * source's share has. */
  template <int ROWS>
  __device__ __forceinline__ void interpolate (
      int term, int step, int x, float (&samples)[ROWS]) const
  {
    const int line = term * per_term +
        (STEP * (step - segment.first_blurred ()) >> grid.down.shift);
    const float *column =
        memory + line * PITCH + (segment.blurred_left () & (RUN - 1)) + x;

    with_spline (grid.down.shift, [&] (auto spline) {
      float values[decltype (spline)::count_values (ROWS)];

      unrolled<decltype (spline)::count_values (ROWS)> (
          [&] (int i) { values[i] = column[i * PITCH]; });
      spline.interpolate (values, samples);
    });
  }

private:
  static constexpr int PITCH = CONV_EXPAND_PITCH;

  template <typename Spline>
  __device__ __forceinline__ void fill_run (int line, int run) const
  {
    const int index = divide (line, per_term);
    const ConvStripTerm &term = segment.piece.source.terms[index];
    const int top = (STEP * segment.first_blurred () >> grid.down.shift) -
        OVERLAP - grid.down.first_filtered;
    const int left = ((segment.blurred_left () & -RUN) >> grid.across.shift) -
        OVERLAP - grid.across.first_filtered;
    const int row = top + line + index * (grid.down.n_filtered - per_term);
    const float *from = grid.filtered +
        (unsigned) (row * grid.pitch + left + run * (RUN / Spline::CELL));
    const float start = term.source_gain != 0 ? 0 : term.start;
    auto *to = reinterpret_cast<float4 *> (memory + line * PITCH + RUN * run);
    float values[Spline::count_values (RUN)];
    float samples[RUN];

    unrolled<Spline::count_values (RUN)> (
        [&] (int i) { values[i] = fmaf (from[i], term.blur_gain, start); });
    Spline::interpolate (values, samples);
    unrolled<RUN / 4> ([&] (int i) {
      to[i] = { samples[4 * i], samples[4 * i + 1], samples[4 * i + 2],
        samples[4 * i + 3] };
    });
  }

  const ConvDownsampledGrid &grid;
  const Segment &segment;
  float *const memory;
  const int per_term;
};
