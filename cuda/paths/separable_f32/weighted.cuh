/* SPDX-License-Identifier: MIT */

/* The same filter with alpha as a weight. params.h describes its terms. */
#pragma once

#include "cuda/paths/separable_f32/filter.cuh"

template <int RADIUS>
class WeightedFilter : public Filter<4, RADIUS> {
public:
  __device__ WeightedFilter (
      const ConvSeparableF32Params &params, Between &between)
      : Base (params, between)
  {
  }

  __device__ __forceinline__ void advance (const Group<1> (&next)[STEP])
  {
    Group<1> rotated[STEP];

#pragma unroll
    for (int i = 0; i < STEP; i++) {
      const uint32_t word = next[i].words[0];

      rotated[i].words[0] = __funnelshift_r (word, word, params.alpha.rotation);
    }
    Base::advance (rotated);
  }

  /* An opaque column needs no products and no sums for alpha. Both ways must
   * give the same bits, since a row that no tap reads may hold anything. */
  __device__ __forceinline__ void pass_column () const
  {
    float sums[STEP][4] = {};

    if (is_opaque ()) {
      this->add_column (sums, params.down, Code ());
#pragma unroll
      for (auto &pixel : sums)
        pixel[ALPHA] = params.alpha.opaque_sum;
    } else {
      this->add_column (sums, params.alpha.down, Term{ params.alpha.floor });
    }
    this->hand_over (sums);
  }

  __device__ __forceinline__ void pass_rows (int left, int top) const
  {
    this->sum_rows (left, top, Term{ params.alpha.floor },
        [&] (int x, int y, const uint32_t *, const float (&sums)[16]) {
          write_vector (params.plane.frames, x, y,
              { divide (sums), divide (sums + 4), divide (sums + 8),
                  divide (sums + 12) });
        });
  }

private:
  using Base = Filter<4, RADIUS>;
  using Base::params;

  static constexpr int ALPHA = 3;

  struct Term {
    float floor;

    __device__ float operator() (uint32_t word, int byte) const
    {
      const float weight = fmaf (
          (float) (word >> 8 * ALPHA), CONV_SEPARABLE_F32_OPAQUE / 255, floor);

      return byte == ALPHA ? weight : weight * code_as_subnormal (word, byte);
    }
  };

  __device__ __forceinline__ bool is_opaque () const
  {
    uint32_t all = ~0U;

#pragma unroll
    for (int row = 0; row < Base::ROWS; row++)
      all &= this->word (row);
    return all >> 8 * ALPHA == 255;
  }

  /* Returns the pixel as it is stored. */
  __device__ __forceinline__ uint32_t divide (const float *sums) const
  {
    const ConvTiledPlane &plane = params.plane;
    const float factor = reciprocal (sums[ALPHA] * code_as_subnormal (1, 0));
    const uint32_t word = round_to_word (0, [&] (int i) {
      return fmaf (i == ALPHA ? sums[i] : sums[i] * factor, plane.gain[i],
          plane.offset[i]);
    });

    return __funnelshift_l (word, word, params.alpha.rotation);
  }
};
