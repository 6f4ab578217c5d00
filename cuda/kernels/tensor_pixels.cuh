/* SPDX-License-Identifier: MIT */

/* Between bytes and the tensor cores' registers.
 *
 * In a matrix fragment the four lanes of a quad hold 16 samples of a row, and
 * the eight quads hold eight rows. Here a lane's four samples are one channel
 * of four neighbouring pixels, which is a "group". */
#pragma once

#include "core/sample.h"
#include "cuda/kernels/pixels.cuh"

/* Four samples in half precision. */
struct Halves {
  uint32_t pairs[2];
};

/* The half 0x64vv is 1024 + v, so a shuffle of bytes is all it takes. */
template <int CHANNELS>
__device__ __forceinline__ void
split_channels (const Group<CHANNELS> &group, Halves (&channels)[CHANNELS])
{
  constexpr uint32_t EXPONENTS = 0x64646464;

#pragma unroll
  for (int pair = 0; pair < 2; pair++) {
    if constexpr (CHANNELS == 1) {
      channels[0].pairs[pair] =
          __byte_perm (group.words[0], EXPONENTS, 0x4140 + 0x0202 * pair);
    } else {
      /* Two words hold both pixels of the pair, from byte `first` on. */
      const int word = 2 * pair * CHANNELS / 4;
      const int first = 2 * pair * CHANNELS % 4;

#pragma unroll
      for (int c = 0; c < CHANNELS; c++) {
        const int left = first + c / 2 * 2;
        const int right = left + CHANNELS;
        const uint32_t two_channels =
            __byte_perm (group.words[word], group.words[word + 1],
                left | right << 4 | (left + 1) << 8 | (right + 1) % 8 << 12);

        channels[c].pairs[pair] =
            __byte_perm (two_channels, EXPONENTS, 0x4140 + 0x0202 * (c % 2));
      }
    }
  }
}

/* A code less 128. The float 2^23 + v has v in its lowest byte. */
template <int CHANNELS>
__device__ __forceinline__ float
centred_code (const Group<CHANNELS> &group, int pixel, int channel)
{
  constexpr float WHOLE = 8388608.0F;
  const int byte = pixel * CHANNELS + channel;

  return __uint_as_float (__byte_perm (group.words[byte / 4],
             __float_as_uint (WHOLE), 0x7440 + byte % 4)) -
      (WHOLE + 128);
}

/* What is made of four unrounded codes, given as for round_to_word. */
struct PackCodes {
  template <typename Value>
  static __device__ __forceinline__ uint32_t word (int first, Value value)
  {
    return round_to_word (first, value);
  }
};

struct PackFractions {
  template <typename Value>
  static __device__ __forceinline__ uint32_t word (int first, Value value)
  {
    uint32_t bytes = 0;

#pragma unroll
    for (int i = 0; i < 4; i++)
      bytes |= (uint32_t) conv_fraction (value (first + i), UINT8_MAX) << 8 * i;
    return bytes;
  }
};

/* code (pixel, channel) gives an unrounded code. */
template <int CHANNELS, typename Pack, typename Code>
__device__ __forceinline__ Group<CHANNELS>
join_channels (Code code)
{
  Group<CHANNELS> group;

#pragma unroll
  for (int i = 0; i < CHANNELS; i++) {
    group.words[i] = Pack::word (4 * i,
        [&] (int byte) { return code (byte / CHANNELS, byte % CHANNELS); });
  }
  return group;
}
