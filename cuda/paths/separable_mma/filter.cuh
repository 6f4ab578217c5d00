/* SPDX-License-Identifier: MIT */

/* A filter without weights, whose terms are the channels themselves. */
#pragma once

#include "cuda/paths/separable_mma/passes.cuh"

template <typename Shape>
class Filter : public Passes<Shape> {
public:
  static constexpr bool NEEDS_OPAQUE = false;

  __device__ Filter (const ConvSeparableMmaParams &params,
      const ConvSeparableMmaPlane &plane, const ConvSeparableMmaTables *tables)
      : Base (plane, tables), params (params)
  {
  }

  __device__ __forceinline__ void pass_rows (int tile)
  {
    this->forget_oldest ();
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const Four *input = this->groups (tile, 8 * half) - Shape::HALO / 4;
      Sums sums[Base::OPERANDS];

#pragma unroll
      for (int i = 0; i < 4 * Base::OPERANDS; i++)
        sums[i / 4][i % 4] = (&plane)[i / 4 % TABLES].row_start;
      this->sum_rows (sums, [&] (int block, auto &terms) {
        const Four group = input[4 * block];

        Pixels::split (plane, group, terms);
      });
      this->keep_rows (sums, half);
    }
  }

  /* Rounds eight rows if there is no mixing (see ConvSeparableMmaParams).
   * Channels with the same taps then have the same gain and offset. */
  __device__ __forceinline__ uint4 round (int half) const
  {
    return this->gather ([&] (int block) {
      return Pixels::template join<false> (plane, [&] (int pixel, int channel) {
        return fmaf (this->result (half, block, pixel, channel),
            plane.gain[channel % TABLES], plane.offset[channel % TABLES]);
      });
    });
  }

  /* Rounds eight rows with mixing, to codes or to rounding residuals. Their
   * input starts at `row` of `tile`. */
  template <bool RESIDUALS>
  __device__ __forceinline__ uint4 mix (int half, int tile, int row) const
  {
    return this->gather ([&] (int block) {
      const Four source = this->groups (tile, row)[4 * block];
      float codes[4][CHANNELS];

#pragma unroll
      for (int i = 0; i < 4 * CHANNELS; i++) {
        const int pixel = i / CHANNELS;
        const int channel = i % CHANNELS;

        codes[pixel][channel] = fmaf (
            this->result (half, block, pixel, channel), plane.gain[channel],
            fmaf (Pixels::centred (plane, source, pixel, channel),
                plane.source_gain[channel], plane.offset[channel]));
      }
      if constexpr (CHANNELS >= 3)
        make_gray (codes, params.gray_channels);
      return Pixels::template join<RESIDUALS> (plane,
          [&] (int pixel, int channel) { return codes[pixel][channel]; });
    });
  }

private:
  using Base = Passes<Shape>;
  using Pixels = typename Shape::Pixels;
  using Four = typename Pixels::Four;
  using Base::CHANNELS;
  using Base::plane;
  using Base::TABLES;

  const ConvSeparableMmaParams &params;
};
