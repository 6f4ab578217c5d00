/* SPDX-License-Identifier: MIT */

/* Converts a pixel operation's channels to pixels of any format. */
#pragma once

#include "cuda/paths/pixel/fetch.cuh"

/* The codes of one group of pixels in each of ROWS rows. */
template <int ROWS>
class Codes {
public:
  static constexpr int N = GROUP * ROWS;

  __device__ explicit Codes (const ConvPixelTarget &target) : target (target)
  {
#pragma unroll
    for (int i = 0; i < 2 * N; i++)
      words[i / 2][i % 2] = target.constants[i % 2];
  }

  /* Rounds one channel. For the magnitude response, `values` must be magnitudes
   * already. */
  __device__ __forceinline__ void set (int channel, const float (&values)[N])
  {
    const ConvFinish &finish = target.finishes[channel];

    if (finish.response == CONV_RESPONSE_LINEAR)
      round (channel, [&] (int i) { return values[i]; });
    else
      round (channel, [&] (int i) { return fabsf (values[i]); });
  }

  /* Writes the groups from (x, y) down, as far as they lie in the window. */
  __device__ __forceinline__ void write (int x, int y, int bottom)
  {
    const ConvRect &window = target.window;
    const bool is_inside =
        x >= window.x && x + GROUP <= window.x + window.width;

#pragma unroll 1
    for (int i = 0; i < target.n_planes; i++) {
      const ConvPixelPlane &plane = target.planes[i];
      const Place place = { plane,
        plane.rows + (unsigned) (x * plane.pixel_bytes) +
            (int64_t) y * plane.stride,
        bottom - y };

      if (is_inside && plane.is_whole)
        write_groups (place);
      else
        write_bytes (place, x);
    }
  }

private:
  struct Place {
    const ConvPixelPlane &plane;
    uint8_t *corner;
    int rows;
  };

  /* Adding WHOLE rounds to the nearest code, ties to even. */
  template <typename Response>
  __device__ __forceinline__ void round (int channel, Response response)
  {
    const ConvFinish &finish = target.finishes[channel];

#pragma unroll
    for (int i = 0; i < N; i++) {
      const float share =
          __saturatef (fmaf (response (i), finish.gain, finish.bias));
      const float code = fmaf (fminf (share, target.top), target.levels, WHOLE);
      uint32_t &word = words[i][channel / 2];

      word = __byte_perm (word, __float_as_uint (code) * target.unit,
          channel % 2 == 0 ? 0x3254 : 0x5410);
    }
  }

  __device__ __forceinline__ uint32_t pick (int pixel, uint32_t selector) const
  {
    return select_bytes (words[pixel][0], words[pixel][1], selector);
  }

  /* pack (to, row, words) gets the first word of each of the group's pixels. */
  template <typename Pack>
  __device__ __forceinline__ void each_group (
      const Place &place, Pack pack) const
  {
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      uint8_t *to = place.corner + (int64_t) row * place.plane.stride;
      auto first_word = [&] (int i) {
        return pick (GROUP * row + i, place.plane.selector);
      };

      __builtin_assume (__isGlobal (to));
      if (row < place.rows)
        pack (to, row,
            uint4{ first_word (0), first_word (1), first_word (2),
                first_word (3) });
    }
  }

  __device__ __forceinline__ void write_groups (const Place &place) const
  {
    const int bytes = place.plane.pixel_bytes;

    if (bytes == 4) {
      each_group (place, [] (uint8_t *to, int, uint4 p) {
        *reinterpret_cast<uint4 *> (to) = p;
      });
    } else if (bytes == 1) {
      each_group (place, [] (uint8_t *to, int, uint4 p) {
        *reinterpret_cast<uint32_t *> (to) = __byte_perm (
            __byte_perm (p.x, p.y, 0x40), __byte_perm (p.z, p.w, 0x40), 0x5410);
      });
    } else if (bytes == 2) {
      each_group (place, [] (uint8_t *to, int, uint4 p) {
        *reinterpret_cast<uint2 *> (to) = { __byte_perm (p.x, p.y, 0x5410),
          __byte_perm (p.z, p.w, 0x5410) };
      });
    } else if (bytes == 3) {
      each_group (place, [] (uint8_t *to, int, uint4 p) {
        *reinterpret_cast<uint3 *> (to) = { __byte_perm (p.x, p.y, 0x4210),
          __byte_perm (p.y, p.z, 0x5421), __byte_perm (p.z, p.w, 0x6542) };
      });
    } else {
      write_long_pixels (place);
    }
  }

  __device__ __forceinline__ void write_long_pixels (const Place &place) const
  {
    each_group (place, [&] (uint8_t *to, int row, uint4 p) {
      auto second_word = [&] (int i) {
        return pick (GROUP * row + i, place.plane.selector >> 16);
      };

      reinterpret_cast<uint4 *> (
          to)[0] = { p.x, second_word (0), p.y, second_word (1) };
      reinterpret_cast<uint4 *> (
          to)[1] = { p.z, second_word (2), p.w, second_word (3) };
    });
  }

  /* The slow way: for the window's sides, and for pixels of which this
   * operation writes only some bytes. */
  __device__ __forceinline__ void write_bytes (const Place &place, int x) const
  {
    const ConvPixelPlane &plane = place.plane;

    /* The shuffle changes nothing, but keeps the compiler from moving the
     * comparisons below into the fast path. */
    const int begin = target.window.x - __shfl_xor_sync (__activemask (), x, 0);
    const int end = begin + target.window.width;

#pragma unroll 1
    for (uint32_t left = plane.written; left != 0; left &= left - 1) {
      const int byte = __ffs ((int) left) - 1;

#pragma unroll
      for (int row = 0; row < ROWS; row++) {
        uint8_t *to = place.corner + byte + (int64_t) row * plane.stride;

#pragma unroll
        for (int i = 0; i < GROUP; i++, to += plane.pixel_bytes) {
          if (row < place.rows && i >= begin && i < end)
            *to = pick (GROUP * row + i, plane.selector >> 4 * byte);
        }
      }
    }
  }

  const ConvPixelTarget &target;
  uint32_t words[N][2]; /* of each pixel, with two channels in each */
};
