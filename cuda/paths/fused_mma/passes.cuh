/* SPDX-License-Identifier: MIT */

/* The two passes over a block of a term, on the tensor cores.
 *
 * As in separable_mma, the row pass is computed transposed, so that its result
 * has the register layout that the column pass takes. Here a lane keeps earlier
 * results in shared memory, which leaves its registers to the color step and
 * the kernel. */
#pragma once

#include "cuda/paths/fused_mma/params.h"
#include "cuda/strip/patch.cuh"

/* By 16 columns, and then by eight. */
using BlockSums = Sums[2][2];

template <typename Action>
__device__ __forceinline__ void
each_sum (BlockSums &sums, Action action)
{
  unrolled<16> ([&] (int i) { action (sums[i / 8][i / 4 % 2][i % 4]); });
}

struct Places {
  int halves, history; /* this lane's offsets in shared memory */
  int oldest;          /* the slot of the history */
};

/* With IS_EXACT the values have one part. */
template <int BANDS, int PARTS, bool IS_EXACT>
class Passes {
public:
  __device__ Passes (const ConvFusedParams &params, Places places)
      : params (params), places (places)
  {
  }

  /* The newest rows take the place of the oldest. */
  __device__ __forceinline__ void run (bool has_result, BlockSums &sums)
  {
    pass_rows ();
    if (has_result)
      pass_columns (sums);
    unrolled<2 * PARTS> ([&] (int i) {
      history_at (places.oldest, i / 2, i % 2) = newest[i / 2][i % 2];
    });
  }

private:
  __device__ uint4 &history_at (int slot, int part, int half) const
  {
    return shared_at<uint4> (
        places.history + 16 * 32 * (2 * (PARTS * slot + part) + half));
  }

  __device__ __forceinline__ void pass_rows ()
  {
    BlockSums sums;
    uint4 loaded[PARTS][BANDS + 1];
    auto values = [&] (int part, int band, int half) {
      if (band == 0 || half == 1)
        loaded[part][band + half] = load_matrices<false> (places.halves +
            STEP * part * params.pitch + 2 * 16 * (band + half));
      return loaded[part][band + half];
    };

    if (PARTS == 1 || IS_EXACT || params.value_parts == 1)
      add_bands<1> (params.row_fragments, values, sums);
    else
      add_bands<PARTS> (params.row_fragments, values, sums);
    unrolled<2> ([&] (int half) { round_rows (sums[half], half); });
  }

  __device__ __forceinline__ void pass_columns (BlockSums &sums) const
  {
    auto values = [&] (int part, int band, int half) {
      const int slot = places.oldest + band;

      return band == BANDS - 1
          ? newest[part][half]
          : history_at (slot - (slot >= BANDS - 1 ? BANDS - 1 : 0), part, half);
    };

    add_bands<PARTS> (params.column_fragments, values, sums);
  }

  /* values (part, band, half) gives two operands of 16x8. Products with a low
   * half have sums of their own, since the tensor cores cut off what is added
   * to a large one. */
  template <int VALUE_PARTS, typename Values>
  static __device__ __forceinline__ void add_bands (
      int taps, Values values, BlockSums &sums)
  {
    BlockSums small = {};

    each_sum (sums, [] (float &sum) { sum = 0; });
    unrolled<BANDS> ([&] (int band) {
      uint4 fragments[PARTS];

      set_all (fragments, [&] (int part) {
        return shared_at<uint4> (taps + 16 * lane_index () +
            (int) sizeof (ConvFragment) * (BANDS * part + band));
      });
      unrolled<2> ([&] (int half) {
        const uint4 high = values (0, band, half);

        multiply_add (sums[half], fragments[0], high);
        if (PARTS == 2)
          multiply_add (small[half], fragments[PARTS - 1], high);
        if (VALUE_PARTS == 2)
          multiply_add (
              small[half], fragments[0], values (VALUE_PARTS - 1, band, half));
      });
    });
    if (PARTS == 2)
      unrolled<16> ([&] (int i) {
        sums[i / 8][i / 4 % 2][i % 4] += small[i / 8][i / 4 % 2][i % 4];
      });
  }

  /* The sums are by eight rows, and the operands by eight columns. */
  __device__ __forceinline__ void round_rows (const Sums (&sums)[2], int half)
  {
    uint4 parts[PARTS];

    split_sums (
        params.row_gain, [&] (int i) { return &sums[i % 2][i / 2 * 2]; },
        parts);
    unrolled<PARTS> ([&] (int part) { newest[part][half] = parts[part]; });
  }

  const ConvFusedParams &params;
  const Places places;
  uint4 newest[PARTS][2];
};
