/* SPDX-License-Identifier: MIT */

/* A warp's sums on the tensor cores, in integers.
 *
 * Applying one row of taps is a product with a banded (Toeplitz) matrix. Each
 * tap is split into one to three digits of 8 bits (core/precision/fixed.h), and
 * each digit has its own sums. Those are exact, so the order of summing cannot
 * change the output. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/common/tiled_fetch.cuh"
#include "cuda/common/tiled_store.cuh"
#include "cuda/paths/conv2d_mma_i8/params.h"

/* The bytes from row to row of a warp's output in shared memory. An odd number
 * of 16-byte vectors avoids bank conflicts. */
constexpr int EXCHANGE_PITCH = 80;

/* One channel of the group's four pixels. */
template <int CHANNELS>
__device__ __forceinline__ uint32_t
pick_channel (const Group<CHANNELS> &group, int channel)
{
  const uint32_t *words = group.words;

  if constexpr (CHANNELS == 1) {
    return words[0];
  } else if constexpr (CHANNELS == 2) {
    return __byte_perm (words[0], words[1], 0x6420 + 0x1111 * channel);
  } else if constexpr (CHANNELS == 3) {
    return __byte_perm (
        __byte_perm (words[0], words[1], (0x630 + 0x111 * channel) & 0x777),
        words[2], channel == 2 ? 0x7410 : 0x5210 + 0x1000 * channel);
  } else {
    /* Two channels share the inner shuffles. */
    const int pair = channel < 2 ? 0x5140 : 0x7362;

    return __byte_perm (__byte_perm (words[0], words[1], pair),
        __byte_perm (words[2], words[3], pair),
        channel % 2 == 0 ? 0x5410 : 0x7632);
  }
}

/* Adds the product of an 8x16 matrix and a 16x8 one. */
__device__ __forceinline__ void
multiply_add (int &first, int &second, uint32_t taps, uint32_t samples)
{
  asm ("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 "
       "{%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(first), "+r"(second)
      : "r"(taps), "r"(samples));
}

/* Adds the product of a 16x32 matrix and a 32x8 one. */
__device__ __forceinline__ void
multiply_add (
    int (&sums)[4], const uint4 &taps, uint32_t first, uint32_t second)
{
#if __CUDA_ARCH__ < 800
  multiply_add (sums[0], sums[1], taps.x, first);
  multiply_add (sums[2], sums[3], taps.y, first);
  multiply_add (sums[0], sums[1], taps.z, second);
  multiply_add (sums[2], sums[3], taps.w, second);
#else
  asm ("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
       "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(taps.x), "r"(taps.y), "r"(taps.z), "r"(taps.w), "r"(first),
      "r"(second));
#endif
}

/* Filters one warp's 16 rows, each of BLOCKS blocks of 16 pixels.
 *
 * A product takes one row from each quad, which is four neighbouring lanes.
 * Quad q computes the rows 2q and 2q + 1, so each row that it reads serves
 * both, with successive rows of taps. */
template <int CHANNELS, int DIGITS>
class Filter {
public:
  static constexpr int BYTES = conv_warp_bytes (CHANNELS);

  /* `input` is the warp's first byte of a band, in its first row. */
  __device__ __forceinline__ void add_band (const uint8_t *input, int pitch,
      const ConvMmaI8Fragment *fragments, int tap_rows)
  {
    const uint4 *taps =
        reinterpret_cast<const uint4 *> (fragments) + threadIdx.x % 32;
    const uint8_t *row = input + (2 * quad () * pitch + 4 * CHANNELS * lane ());
    Samples upper (row);

#pragma unroll 2
    for (int j = 0; j < tap_rows; j++) {
      row += pitch;

      const Samples lower (row);

#pragma unroll
      for (int digit = 0; digit < DIGITS; digit++, taps += 32) {
        const uint4 fragment = __ldg (taps);

        add_samples (sums[digit][0], fragment, upper);
        add_samples (sums[digit][1], fragment, lower);
      }
      upper = lower;
    }
  }

  /* Rounds the sums into rows of shared memory. */
  __device__ __forceinline__ void round (
      const ConvMmaI8Params &params, uint8_t *rows) const
  {
    uint8_t *corner =
        rows + (4 * lane () * EXCHANGE_PITCH + 2 * CHANNELS * quad ());

#pragma unroll
    for (int i = 0; i < 4 * BLOCKS; i++) {
      const int row = i / BLOCKS;
      const int block = i % BLOCKS;

      write_two_pixels (corner + (row * EXCHANGE_PITCH + 16 * CHANNELS * block),
          [&] (int byte) { return code (params, row, block, byte); });
    }
  }

private:
  static constexpr int BLOCKS = BYTES / (16 * CHANNELS);

  using Sums = int[BLOCKS][CHANNELS][4];

  /* A band of 32 pixels for each block, which overlaps the next by half. */
  struct Samples {
    uint32_t of[BLOCKS + 1][CHANNELS];

    __device__ __forceinline__ explicit Samples (const uint8_t *first)
    {
#pragma unroll
      for (int block = 0; block <= BLOCKS; block++) {
        const Group<CHANNELS> group =
            *reinterpret_cast<const Group<CHANNELS> *> (
                first + 16 * CHANNELS * block);

#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++)
          of[block][channel] = pick_channel (group, channel);
      }
    }
  };

  static __device__ int quad ()
  {
    return threadIdx.x % 32 / 4;
  }

  static __device__ int lane ()
  {
    return threadIdx.x % 4;
  }

  static __device__ __forceinline__ void add_samples (
      Sums &sums, const uint4 &taps, const Samples &samples)
  {
#pragma unroll
    for (int i = 0; i < BLOCKS * CHANNELS; i++) {
      const int block = i / CHANNELS;
      const int channel = i % CHANNELS;

      multiply_add (sums[block][channel], taps, samples.of[block][channel],
          samples.of[block + 1][channel]);
    }
  }

  /* The results are transposed: a lane has four rows, and in each block the two
   * pixels that belong to its quad. */
  __device__ __forceinline__ float code (
      const ConvMmaI8Params &params, int row, int block, int byte) const
  {
    const int channel = byte % CHANNELS;
    float value = params.plane.start[channel];

#pragma unroll
    for (int digit = DIGITS - 1; digit >= 0; digit--) {
      const int sum =
          sums[digit][row % 2][block][channel][byte / CHANNELS * 2 + row / 2];

      value = fmaf ((float) sum, params.digit_weights[digit], value);
    }
    return finish (params.plane, channel, value);
  }

  template <typename Code>
  static __device__ __forceinline__ void write_two_pixels (
      uint8_t *to, Code code)
  {
    if constexpr (CHANNELS == 4) {
      *reinterpret_cast<uint2 *> (
          to) = { round_to_word (0, code), round_to_word (4, code) };
    } else {
#pragma unroll
      for (int i = 0; i < CHANNELS; i++)
        reinterpret_cast<uint16_t *> (to)[i] =
            push_codes (code (2 * i), code (2 * i + 1), 0);
    }
  }

  Sums sums[DIGITS][2] = {};
};
