/* SPDX-License-Identifier: MIT */

/* The two passes over one step of a term, on the tensor cores.
 *
 * As in separable_mma, the row pass is computed transposed, so that its result
 * has the register layout that the column pass takes. Here a lane keeps earlier
 * results in shared memory, which leaves its registers to the color step and
 * the kernel. */
#pragma once

#include "cuda/common/halves.cuh"
#include "cuda/paths/fused_mma/params.h"
#include "cuda/strip/tile.cuh"

/* A warp has this many columns: two blocks of 16x16, side by side. */
constexpr int WARP_COLUMNS = 32;

/* A lane's offsets in shared memory. */
struct Lane {
  int row_taps, column_taps;
  uint32_t halves; /* an address */
  int history;
  int result; /* in a window's rows */
};

/* Four matrices of 8x8, whose rows the lanes name in turn. */
__device__ __forceinline__ uint4
load_transposed (uint32_t address)
{
  uint4 values;

  asm volatile (
      "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(values.x), "=r"(values.y), "=r"(values.z), "=r"(values.w)
      : "r"(address)
      : "memory");
  return values;
}

template <int BANDS, int PARTS>
class Passes {
public:
  /* `slot` is the offset of the step's halves. */
  __device__ Passes (const Lane &lane, int slot)
      : lane (lane), halves (lane.halves + slot)
  {
  }

  __device__ __forceinline__ void pass_rows (float gain, int value_parts)
  {
    uint4 blocks[PARTS][BANDS + 1];
    auto values = [&] (int part, int band, int block) {
      if (band == 0 || block == 1)
        blocks[part][band + block] = load_values (part, band + block);
      return blocks[part][band + block];
    };

    if (PARTS == 1 || value_parts == 1)
      add_bands<1> (lane.row_taps, values);
    else
      add_bands<PARTS> (lane.row_taps, values);
    unrolled<2> ([&] (int block) { round_block (gain, block); });
  }

  __device__ __forceinline__ void pass_columns (int oldest)
  {
    add_bands<PARTS> (lane.column_taps, [&] (int part, int band, int block) {
      const int slot =
          oldest + band - (oldest + band >= BANDS - 1 ? BANDS - 1 : 0);

      return band == BANDS - 1 ? newest[part][block]
                               : history_at (slot, part, block);
    });
  }

  /* take (row, column, first, second) gets two neighbouring results, by their
   * distance from the lane's first. */
  template <typename Take>
  __device__ __forceinline__ void each_pair (Take take) const
  {
    unrolled<8> ([&] (int i) {
      const Sums &four = sums[i / 4][i / 2 % 2];

      take (i % 2 * 8, i / 2 * 8, four[i % 2 * 2], four[i % 2 * 2 + 1]);
    });
  }

  /* The newest rows take the place of the oldest. */
  __device__ __forceinline__ void keep_rows (int oldest) const
  {
    unrolled<2 * PARTS> ([&] (int i) {
      history_at (oldest, i / 2, i % 2) = newest[i / 2][i % 2];
    });
  }

private:
  using Block = Sums[2];

  __device__ uint4 &history_at (int slot, int part, int block) const
  {
    return shared_at<uint4> (
        lane.history + 16 * WIDTH * (2 * (PARTS * slot + part) + block));
  }

  __device__ __forceinline__ uint4 load_values (int part, int block) const
  {
    return load_transposed (
        halves + 16 * (16 * block + 2 * part * conv_fused_columns (BANDS)));
  }

  static __device__ __forceinline__ void add_product (
      Block &sums, const uint4 &left, const uint4 &right)
  {
    multiply_add (sums[0], left, { { right.x, right.y } });
    multiply_add (sums[1], left, { { right.z, right.w } });
  }

  /* values (part, band, block) gives two operands of 16x8. Products with a low
   * half have sums of their own, since the tensor cores cut off what is added
   * to a large one. */
  template <int VALUE_PARTS, typename Values>
  __device__ __forceinline__ void add_bands (int taps, Values values)
  {
    Block small[2] = {};

    unrolled<16> ([&] (int i) { sums[i / 8][i / 4 % 2][i % 4] = 0; });
    unrolled<BANDS> ([&] (int band) {
      auto fragment = [&] (int part) {
        return shared_at<uint4> (
            taps + (int) sizeof (ConvFragment) * (BANDS * part + band));
      };

      unrolled<2> ([&] (int block) {
        const uint4 high = values (0, band, block);

        add_product (sums[block], fragment (0), high);
        if (PARTS == 2)
          add_product (small[block], fragment (1), high);
        if (VALUE_PARTS == 2)
          add_product (small[block], fragment (0),
              values (VALUE_PARTS - 1, band, block));
      });
    });
    if (PARTS == 2)
      unrolled<16> ([&] (int i) {
        sums[i / 8][i / 4 % 2][i % 4] += small[i / 8][i / 4 % 2][i % 4];
      });
  }

  /* The sums are by eight rows, and the operands by eight columns. */
  __device__ __forceinline__ void round_block (float gain, int block)
  {
    const Block &own = sums[block];
    uint32_t pairs[4][PARTS];

    unrolled<4> ([&] (int i) {
      split (gain * own[i % 2][i / 2 * 2], gain * own[i % 2][i / 2 * 2 + 1],
          pairs[i]);
    });
    unrolled<PARTS> ([&] (int part) {
      newest[part][block] = { pairs[0][part], pairs[1][part], pairs[2][part],
        pairs[3][part] };
    });
  }

  const Lane &lane;
  const uint32_t halves;
  Block sums[2];
  uint4 newest[PARTS][2];
};
