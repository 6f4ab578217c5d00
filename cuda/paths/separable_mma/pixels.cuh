/* SPDX-License-Identifier: MIT */

/* Converts between samples and the tensor cores' registers.
 *
 * In a matrix fragment the four lanes of a quad hold 16 samples of a row, and
 * the eight quads hold eight rows. Here a lane's four samples are one channel
 * of four neighbouring pixels, which is a "group". */
#pragma once

#include "cuda/common/halves.cuh"
#include "cuda/common/pixels.cuh"
#include "cuda/paths/separable_mma/params.h"

/* BytePixels and WordPixels both have these functions:
 * - `split` gives each channel of a group as 1024 + code.
 * - `centred` gives one code, less the middle one.
 * - `join` makes a group of codes or of rounding residuals, where
 *   code (pixel, channel) gives an unrounded code. */
template <int CHANNELS>
struct BytePixels {
  using Four = Group<CHANNELS>;

  static __device__ __forceinline__ void split (
      const ConvSeparableMmaPlane & /*plane*/, const Four &group,
      Halves (&channels)[CHANNELS])
  {
#pragma unroll
    for (int i = 0; i < 2 * CHANNELS; i++)
      channels[i / 2].pairs[i % 2] = split_pair (group, i % 2, i / 2);
  }

  static __device__ __forceinline__ float centred (
      const ConvSeparableMmaPlane & /*plane*/, const Four &group, int pixel,
      int channel)
  {
    const int byte = pixel * CHANNELS + channel;

    return __uint_as_float (__byte_perm (group.words[byte / 4],
               __float_as_uint (WHOLE), 0x7440 + byte % 4)) -
        (WHOLE + 128);
  }

  template <bool RESIDUALS, typename Code>
  static __device__ __forceinline__ Four join (
      const ConvSeparableMmaPlane & /*plane*/, Code code)
  {
    auto by_byte = [&] (int byte) {
      return code (byte / CHANNELS, byte % CHANNELS);
    };
    Four group;

#pragma unroll
    for (int i = 0; i < CHANNELS; i++) {
      group.words[i] = RESIDUALS ? residuals_to_word (4 * i, by_byte)
                                 : round_to_word (4 * i, by_byte);
    }
    return group;
  }

private:
  static __device__ __forceinline__ uint32_t split_pair (
      const Four &group, int pair, int channel)
  {
    /* The pair's pixels start at byte `first` of this word. */
    const int word = 2 * pair * CHANNELS / 4;
    const int first = 2 * pair * CHANNELS % 4;

    if constexpr (CHANNELS <= 2) {
      return bytes_to_halves (
          group.words[word], first + channel, first + channel + CHANNELS);
    } else {
      /* Two channels share this shuffle. */
      const int left = first + channel / 2 * 2;
      const int right = left + CHANNELS;
      const uint32_t two_channels =
          __byte_perm (group.words[word], group.words[word + 1],
              left | right << 4 | (left + 1) << 8 | (right + 1) % 8 << 12);

      return bytes_to_halves (
          two_channels, channel % 2 * 2, channel % 2 * 2 + 1);
    }
  }
};

struct WordPixels {
  using Four = Group<2>;

  static __device__ __forceinline__ void split (
      const ConvSeparableMmaPlane &plane, const Four &group,
      Halves (&channels)[1])
  {
#pragma unroll
    for (int pair = 0; pair < 2; pair++)
      channels[0].pairs[pair] = codes (plane, group, pair) | 0x64006400;
  }

  static __device__ __forceinline__ float centred (
      const ConvSeparableMmaPlane &plane, const Four &group, int pixel,
      int /*channel*/)
  {
    return __uint_as_float (__byte_perm (codes (plane, group, pixel / 2),
               __float_as_uint (WHOLE), 0x7410 + 0x22 * (pixel % 2))) -
        (WHOLE + (MAX + 1) / 2.0F);
  }

  template <bool RESIDUALS, typename Code>
  static __device__ __forceinline__ Four join (
      const ConvSeparableMmaPlane &plane, Code code)
  {
    auto pair = [&] (int pixel) {
      return RESIDUALS
          ? residuals_to_pair (code (pixel, 0), code (pixel + 1, 0), MAX)
          : round_to_pair (code (pixel, 0), code (pixel + 1, 0), MAX)
              << plane.shift;
    };

    return { pair (0), pair (2) };
  }

private:
  static constexpr int MAX = CONV_SEPARABLE_MMA_WORD_MAX;

  static __device__ __forceinline__ uint32_t codes (
      const ConvSeparableMmaPlane &plane, const Four &group, int pair)
  {
    return group.words[pair] >> plane.shift & MAX * 0x10001;
  }
};
