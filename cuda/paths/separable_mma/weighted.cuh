/* SPDX-License-Identifier: MIT */

/* A filter with weights, whose terms params.h describes. Halves have the same
 * relative error at any size, so small weights lose nothing. */
#pragma once

#include "cuda/paths/separable_mma/passes.cuh"

/* Arithmetic on pairs of halves. As asm, the compiler fuses none of it, and
 * each way to compute a term rounds alike. */
__device__ __forceinline__ uint32_t
fma_pairs (uint32_t a, uint32_t b, uint32_t c)
{
  uint32_t pair = 0;

  asm ("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(a), "r"(b), "r"(c));
  return pair;
}

__device__ __forceinline__ uint32_t
multiply_pairs (uint32_t a, uint32_t b)
{
  uint32_t pair = 0;

  asm ("mul.rn.f16x2 %0, %1, %2;" : "=r"(pair) : "r"(a), "r"(b));
  return pair;
}

__device__ __forceinline__ float
half_of (const Halves &halves, int index)
{
  return __half2float (
      __ushort_as_half (halves.pairs[index / 2] >> index % 2 * 16));
}

/* With IS_OPAQUE it knows alpha's term, and computes just the colors. That
 * gives the same bits, so it does not show which filter a block has used. */
template <typename Shape, bool IS_OPAQUE = false>
class WeightedFilter : public Passes<Shape> {
public:
  static constexpr bool NEEDS_OPAQUE = IS_OPAQUE;

  __device__ WeightedFilter (const ConvSeparableMmaParams &params,
      const ConvSeparableMmaPlane &plane, const ConvSeparableMmaTables *tables)
      : Base (plane, tables), params (params), alpha (params.alpha)
  {
    if constexpr (IS_OPAQUE)
      this->sum_even_columns (opaque_sums, OPAQUE);
  }

  __device__ __forceinline__ void pass_rows (int tile)
  {
    this->forget_oldest ();
    pass_eight_rows (tile, 0);
    pass_eight_rows (tile, 1);
  }

  /* These two are as in Filter. */
  __device__ __forceinline__ uint4 round (int half) const
  {
    return this->gather ([&] (int block) {
      return finish<false, false> ([&] (int pixel, int term) {
        return filtered (half, block, pixel, term);
      });
    });
  }

  template <bool RESIDUALS>
  __device__ __forceinline__ uint4 mix (int half, int tile, int row) const
  {
    return this->gather ([&] (int block) {
      float sums[4][TERMS];

#pragma unroll
      for (int i = 0; i < 4 * TERMS; i++)
        sums[i / TERMS][i % TERMS] =
            filtered (half, block, i / TERMS, i % TERMS);
      if (plane.source_gain[LAST] != 0)
        add_source (sums, tile, row, block);
      return finish<true, RESIDUALS> ([&] (int pixel, int term) {
        return IS_OPAQUE && term == LAST
            ? fmaf (CONV_SEPARABLE_MMA_OPAQUE, plane.source_gain[LAST],
                  opaque_sums[2 * half])
            : sums[pixel][term];
      });
    });
  }

private:
  using Base = Passes<Shape>;
  using Pixels = typename Shape::Pixels;
  using Four = typename Pixels::Four;
  using Base::CHANNELS;
  using Base::plane;
  using Base::TERMS;

  static constexpr int LAST = 3;
  static constexpr bool HAS_ALPHA = CHANNELS == 4;
  static constexpr int COLORS = CHANNELS - HAS_ALPHA;

  /* Pairs of halves. */
  static constexpr uint32_t LESS_BIAS = 0xe400e400;          /* -1024 */
  static constexpr uint32_t LESS_MIDDLE = 0xe480e480;        /* -1152 */
  static constexpr uint32_t OPAQUE = 0x50005000;             /* 32 */
  static constexpr uint32_t OPAQUE_LESS_MIDDLE = 0xf880f880; /* -1152 * 32 */

  static_assert (CONV_SEPARABLE_MMA_OPAQUE == 32, "as above");

  /* Where no tap reads, memory may hold anything. Without these bits it holds
   * no NaN or infinity, and no weight has them. */
  static constexpr uint32_t HUGE_BITS = 0xc000c000;

  /* `group` counts from this lane's in the warp's first block. */
  __device__ __forceinline__ Halves read_region (
      int tile, int row, int group) const
  {
    using Weights = WeightsShape<Shape>;
    const uint8_t *first = tile_memory () + tile +
        CONV_SEPARABLE_MMA_STEP * Shape::PITCH +
        (this->quad + row) * Weights::PITCH + Weights::MARGIN +
        threadIdx.x / 32 * Weights::WARP_BYTES;
    const uint2 four =
        reinterpret_cast<const uint2 *> (first)[this->lane + group];

    return { { four.x & ~HUGE_BITS, four.y & ~HUGE_BITS } };
  }

  /* Gives each channel as 1024 + code, with alpha last. */
  __device__ __forceinline__ void read_channels (
      const Four &group, Halves (&channels)[CHANNELS]) const
  {
    if constexpr (HAS_ALPHA) {
      const uint32_t selectors[] = { alpha.rotation ? 0x6251U : 0x5140U,
        alpha.rotation ? 0x4073U : 0x7362U };

#pragma unroll
      for (int i = 0; i < 2 * CHANNELS; i++) {
        const uint32_t two_channels = select_bytes (group.words[i % 2 * 2],
            group.words[i % 2 * 2 + 1], selectors[i / 4]);

        channels[i / 2].pairs[i % 2] =
            bytes_to_halves (two_channels, i & 2, (i & 2) + 1);
      }
    } else {
      Pixels::split (plane, group, channels);
    }
  }

  /* Sets the terms from alpha's on, for a pair of pixels. Returns the colors'
   * weight. */
  __device__ __forceinline__ uint32_t weigh (
      uint32_t last, uint32_t region, int pair, Halves (&terms)[TERMS]) const
  {
    if constexpr (Shape::HAS_REGION)
      terms[CHANNELS].pairs[pair] = region;
    if constexpr (HAS_ALPHA) {
      const uint32_t own = fma_pairs (
          fma_pairs (last, HALF_ONES, LESS_BIAS), alpha.scale, alpha.floor);

      terms[LAST].pairs[pair] =
          Shape::HAS_REGION ? multiply_pairs (own, region) : own;
      if (alpha_is_weight ())
        return terms[LAST].pairs[pair];
    }
    return region;
  }

  /* Colors count from the middle code, which halves their rounding errors. */
  __device__ __forceinline__ void split (
      int tile, int row, int group, Halves (&terms)[TERMS]) const
  {
    const Four pixels = this->groups (tile, row)[group];
    const Halves region =
        Shape::HAS_REGION ? read_region (tile, row, group) : Halves{};
    Halves channels[CHANNELS];

    read_channels (pixels, channels);
#pragma unroll
    for (int pair = 0; pair < 2; pair++) {
      const uint32_t weight = weigh (
          channels[CHANNELS - 1].pairs[pair], region.pairs[pair], pair, terms);

#pragma unroll
      for (int i = 0; i < COLORS; i++) {
        const uint32_t color = channels[i].pairs[pair];

        terms[i].pairs[pair] = IS_OPAQUE
            ? fma_pairs (color, OPAQUE, OPAQUE_LESS_MIDDLE)
            : multiply_pairs (
                  fma_pairs (color, HALF_ONES, LESS_MIDDLE), weight);
      }
    }
  }

  __device__ __forceinline__ void pass_eight_rows (int tile, int half)
  {
    Sums sums[Base::OPERANDS] = {};

    this->sum_rows (sums, [&] (int block, auto &terms) {
      split (tile, 8 * half, 4 * block - Shape::HALO / 4, terms);
    });
#pragma unroll
    for (int i = 0; i < 4 * Base::OPERANDS; i++) {
      float &sum = sums[i / 4][i % 4];

      if (i / 4 % TERMS >= COLORS)
        sum *= plane.weight_scale;
    }
    this->keep_rows (sums, half);
  }

  /* The compiler drops all work on a term whose result nothing reads. */
  __device__ __forceinline__ float filtered (
      int half, int block, int pixel, int term) const
  {
    return IS_OPAQUE && term == LAST ? opaque_sums[2 * half]
                                     : this->result (half, block, pixel, term);
  }

  __device__ __forceinline__ void add_source (
      float (&sums)[4][TERMS], int tile, int row, int block) const
  {
    Halves source[TERMS];

    split (tile, row, 4 * block, source);
#pragma unroll
    for (int i = 0; i < 4 * TERMS; i++) {
      const int term = i % TERMS;
      float &sum = sums[i / TERMS][term];

      sum = fmaf (half_of (source[term], i / TERMS),
          plane.source_gain[term < COLORS ? term : LAST], sum);
    }
  }

  __device__ bool alpha_is_weight () const
  {
    return !Shape::HAS_REGION || (HAS_ALPHA && alpha.is_weight);
  }

  /* plain_sum (pixel, term) gives a filtered term. */
  template <bool MIXES, bool RESIDUALS, typename Sum>
  __device__ __forceinline__ Four finish (Sum plain_sum) const
  {
    auto sum = [&] (int pixel, int term) {
      return plain_sum (pixel, term) +
          (HAS_ALPHA && !IS_OPAQUE && term <= LAST ? alpha.black[term] : -0.0F);
    };
    float codes[4][CHANNELS];

#pragma unroll
    for (int pixel = 0; pixel < 4; pixel++) {
      const float region =
          Shape::HAS_REGION ? reciprocal (sum (pixel, TERMS - 1)) : 1;
      const float colors =
          alpha_is_weight () ? reciprocal (sum (pixel, CHANNELS - 1)) : region;

#pragma unroll
      for (int i = 0; i < CHANNELS; i++)
        codes[pixel][i] = fmaf (sum (pixel, i),
            i < COLORS ? colors * plane.gain[MIXES ? i : 0]
                       : region * plane.gain[i],
            plane.offset[i]);
    }
    if constexpr (MIXES && CHANNELS >= 3)
      make_gray (codes, params.gray_channels);

    Four group = Pixels::template join<RESIDUALS> (
        plane, [&] (int pixel, int channel) { return codes[pixel][channel]; });

#pragma unroll
    for (int i = 0; HAS_ALPHA && i < CHANNELS; i++)
      group.words[i] =
          __funnelshift_l (group.words[i], group.words[i], alpha.rotation);
    return group;
  }

  const ConvSeparableMmaParams &params;
  const ConvSeparableMmaAlpha &alpha;
  Sums opaque_sums; /* of the column pass */
};
