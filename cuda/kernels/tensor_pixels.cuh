/* SPDX-License-Identifier: MIT */

/* Between bytes and the tensor cores' registers.
 *
 * In a matrix fragment the four lanes of a quad hold 16 samples of a row, and
 * the eight quads hold eight rows. Here a lane's four samples are one channel
 * of four neighbouring pixels, which is a "group". */
#pragma once

#include "cuda/kernels/tensor_params.h"

/* Four pixels, as they lie in memory. */
template <int CHANNELS>
struct alignas (CHANNELS == 4 ? 16 : 4) Group {
  uint32_t words[CHANNELS];
};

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

/* Floats from 2^23 on are whole numbers. Adding this rounds to nearest even and
 * leaves the code in the lowest byte. */
constexpr float WHOLE = 8388608.0F;

template <int CHANNELS>
__device__ __forceinline__ float
centred_code (const Group<CHANNELS> &group, int pixel, int channel)
{
  const int byte = pixel * CHANNELS + channel;

  return __uint_as_float (__byte_perm (group.words[byte / 4],
             __float_as_uint (WHOLE), 0x7440 + byte % 4)) -
      (WHOLE + 128);
}

/* code (pixel, channel) gives a code plus WHOLE. */
template <int CHANNELS, typename Code>
__device__ __forceinline__ Group<CHANNELS>
join_channels (Code code)
{
  auto bits = [&] (int byte) {
    return __float_as_uint (code (byte / CHANNELS, byte % CHANNELS));
  };
  Group<CHANNELS> group;

#pragma unroll
  for (int i = 0; i < CHANNELS; i++) {
    group.words[i] =
        __byte_perm (__byte_perm (bits (4 * i), bits (4 * i + 1), 0x40),
            __byte_perm (bits (4 * i + 2), bits (4 * i + 3), 0x40), 0x5410);
  }
  return group;
}
