/* SPDX-License-Identifier: MIT */

/* Reduces and interpolates runs of samples in registers. There is code for each
 * size of cell, in which the weights are constants.
 *
 * A cell's weights are symmetric. So the sums of samples that lie opposite each
 * other, and their differences, each need only three of them. */
#pragma once

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/downsampled/params.h"
#include "cuda/strip/tile.cuh"

constexpr int RUN = CONV_DOWNSAMPLED_RUN;
constexpr int OVERLAP = CONV_SPLINE_OVERLAP;

template <int SHIFT>
class Spline {
public:
  static constexpr int CELL = 1 << SHIFT;

  /* Of so many samples. The first are those of the cells before them. */
  static __host__ __device__ constexpr int count_values (int samples)
  {
    return samples / CELL + OVERLAP;
  }

  /* Adds sample (i), times 2^EXPONENT, to the values. */
  template <int SAMPLES, int EXPONENT = 0, typename Sample>
  static __device__ __forceinline__ void reduce (Sample sample, float *values)
  {
    unrolled<SAMPLES / CELL> ([&] (int cell) {
      reduce_cell<EXPONENT> (
          [&] (int i) { return sample (cell * CELL + i); }, values + cell);
    });
  }

  /* What reduce () makes of samples that are 1. */
  template <int SAMPLES>
  static __device__ __forceinline__ float reduce_ones (int value)
  {
    constexpr Weights WEIGHTS (0);
    float sum = 0;

    unrolled<CONV_SPLINE_CELLS> ([&] (int back) {
      const int cell = value - OVERLAP + back;

      sum += cell >= 0 && cell < SAMPLES / CELL ? WEIGHTS.sums[back] : 0;
    });
    return sum;
  }

  template <int SAMPLES>
  static __device__ __forceinline__ void interpolate (
      const float *values, float (&samples)[SAMPLES])
  {
    unrolled<SAMPLES / CELL> ([&] (int cell) {
      interpolate_cell (values + cell, samples + cell * CELL);
    });
  }

private:
  static constexpr int PAIRS = CONV_SPLINE_CELLS / 2;

  struct Weights {
    __host__ __device__ constexpr explicit Weights (int exponent)
    {
      double half = 0.5;

      for (int i = 0; i < exponent; i++)
        half *= 2;
      for (int i = 0; i < CELL * CONV_SPLINE_CELLS; i++)
        sums[i / CELL] += conv_spline_weight (CELL, i % CELL, i / CELL);
      for (int i = 0; i < CELL * PAIRS; i++) {
        const double near = conv_spline_weight (CELL, i / PAIRS, i % PAIRS);
        const double far =
            conv_spline_weight (CELL, i / PAIRS, OVERLAP - i % PAIRS);

        even[i / PAIRS][i % PAIRS] = (float) (half * (near + far));
        odd[i / PAIRS][i % PAIRS] = (float) (half * (near - far));
      }
    }

    float even[CELL][PAIRS] = {}, odd[CELL][PAIRS] = {}; /* by phase */
    float sums[CONV_SPLINE_CELLS] = {};
  };

  template <int EXPONENT, typename Sample>
  static __device__ __forceinline__ void reduce_cell (
      Sample sample, float *values)
  {
    constexpr Weights WEIGHTS (EXPONENT);
    /* Adding -0 changes no number, so the compiler leaves it out. */
    float even[PAIRS] = { -0.0F, -0.0F, -0.0F };
    float odd[PAIRS] = { -0.0F, -0.0F, -0.0F };

    if constexpr (CELL == 1) {
      values[OVERLAP] += sample (0) * (2 * WEIGHTS.even[0][0]);
    } else {
      unrolled<CELL / 2> ([&] (int phase) {
        const float first = sample (phase);
        const float last = sample (CELL - 1 - phase);

        unrolled<PAIRS> ([&] (int i) {
          even[i] = fmaf (WEIGHTS.even[phase][i], first + last, even[i]);
          odd[i] = fmaf (WEIGHTS.odd[phase][i], first - last, odd[i]);
        });
      });
      unrolled<PAIRS> ([&] (int i) {
        values[OVERLAP - i] += even[i] + odd[i];
        values[i] += even[i] - odd[i];
      });
    }
  }

  static __device__ __forceinline__ void interpolate_cell (
      const float *values, float *samples)
  {
    constexpr Weights WEIGHTS (0);

    samples[0] = values[OVERLAP];
    unrolled<CELL / 2> ([&] (int phase) {
      float even = -0.0F;
      float odd = -0.0F;

      unrolled<PAIRS> ([&] (int i) {
        even = fmaf (
            WEIGHTS.even[phase][i], values[OVERLAP - i] + values[i], even);
        odd =
            fmaf (WEIGHTS.odd[phase][i], values[OVERLAP - i] - values[i], odd);
      });
      samples[phase] = even + odd;
      samples[CELL - 1 - phase] = even - odd;
    });
  }
};

/* Calls action (spline) with the one for that shift. */
template <typename Action>
__device__ __forceinline__ void
with_spline (int shift, Action action)
{
  if (shift >= 3)
    shift == 3 ? action (Spline<3> ()) : action (Spline<4> ());
  else if (shift == 2)
    action (Spline<2> ());
  else
    shift == 1 ? action (Spline<1> ()) : action (Spline<0> ());
}

__device__ __forceinline__ bool
holds_tile (const ConvTileSet &tiles, int width, int x, int y)
{
  const unsigned index = y * width + x;

  return tiles.words[index / 32] >> index % 32 & 1;
}

/* For a block that reduces. */
__device__ __forceinline__ bool
needs_own_tile (const ConvPassParams &params)
{
  const ConvDownsampledGrid &grid = params.grids[blockIdx.z];

  return (int) blockIdx.x < grid.across.n_tiles &&
      (int) blockIdx.y < grid.down.n_tiles &&
      (grid.set_use != CONV_TILES_TO_READ ||
          holds_tile (params.tiles[blockIdx.z], grid.across.n_tiles, blockIdx.x,
              blockIdx.y));
}

/* For numbers below 2^20. */
__device__ __forceinline__ int
divide (int value, int divisor)
{
  return (int) __fdividef ((float) value + 0.5F, (float) divisor);
}

/* The launches are short, so each lets the next get ready at once. */
__device__ __forceinline__ void
take_turn ()
{
  wait_for_prior_kernel ();
  release_next_kernel ();
}
