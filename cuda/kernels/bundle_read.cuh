/* SPDX-License-Identifier: MIT */

/* From pixels of any format to a bundle's channels. */
#pragma once

#include <type_traits>

#include "cuda/kernels/bundle_params.h"

constexpr int GROUP = CONV_BUNDLE_GROUP;

/* The inputs of N pixels, and after `map` their channels. */
template <int N>
struct Channels {
  float of[CONV_MAX_CHANNELS][N];

  __device__ __forceinline__ void map (const ConvBundleSource &source)
  {
    const ConvMap &map = source.map;

    if (map.is_yuv) {
      each ([&] (ConvRgb c) {
        return conv_yuv_to_rgb (&map.matrix, c.r, c.g, c.b);
      });
    }
    if (source.has_opponencies) {
      each ([&] (ConvRgb c) {
        return ConvRgb{ conv_map_mix (&map, c), conv_map_rg (&map, c),
          conv_map_by (&map, c) };
      });
    } else if (map.kind == CONV_MAP_MIX) {
      first ([&] (ConvRgb c) { return conv_map_mix (&map, c); });
    } else if (map.kind == CONV_MAP_RG) {
      first ([&] (ConvRgb c) { return conv_map_rg (&map, c); });
    } else if (map.kind == CONV_MAP_BY) {
      first ([&] (ConvRgb c) { return conv_map_by (&map, c); });
    }
  }

private:
  template <typename Function>
  __device__ __forceinline__ void each (Function function)
  {
#pragma unroll
    for (int i = 0; i < N; i++) {
      const ConvRgb c = function (ConvRgb{ of[0][i], of[1][i], of[2][i] });

      of[0][i] = c.r;
      of[1][i] = c.g;
      of[2][i] = c.b;
    }
  }

  template <typename Function>
  __device__ __forceinline__ void first (Function function)
  {
    each ([&] (ConvRgb c) { return ConvRgb{ function (c), c.g, c.b }; });
  }
};

__device__ __forceinline__ bool
has_bit (uint32_t bits, int bit)
{
  return (bits & 1U << bit) != 0;
}

/* __byte_perm, without its masking of the selector. */
__device__ __forceinline__ uint32_t
select_bytes (uint32_t low, uint32_t high, uint32_t selector)
{
  uint32_t word = 0;

  asm ("prmt.b32 %0, %1, %2, %3;"
      : "=r"(word)
      : "r"(low), "r"(high), "r"(selector));
  return word;
}

/* Pixels left of this can be read in groups, without reading past a row. */
__device__ __forceinline__ int
grouped_width (const ConvBundleSource &source)
{
  return source.width & -16;
}

/* A group in a plane of 3, 4 or 8 bytes a pixel, which holds all inputs. */
template <int BYTES>
class PackedGroup {
public:
  __device__ __forceinline__ void fetch (
      const ConvBundleSource &source, int x, int y)
  {
    using Unit = std::conditional_t<BYTES == 3, uint32_t, uint4>;
    const ConvBundleInput &input = source.inputs[0];
    const auto *from = reinterpret_cast<const Unit *> (
        input.rows + y * input.view.step_y + x * BYTES);

#pragma unroll
    for (int i = 0; i < sizeof words / sizeof (Unit); i++)
      reinterpret_cast<Unit *> (words)[i] = __ldg (from + i);
  }

  __device__ __forceinline__ uint32_t sample (
      const ConvBundleSource &source, int input, int pixel) const
  {
    return select_bytes (words[pixel * BYTES / 4],
        words[(pixel * BYTES + BYTES - 1) / 4],
        source.inputs[input].selectors[BYTES == 3 ? pixel : 0]);
  }

  static constexpr int INPUTS = BYTES == 3 ? 3 : 4;

private:
  alignas (16) uint32_t words[BYTES];
};

/* A group whose samples of each input lie within an aligned pair of words:
 * planes, interleaved chroma, and YUY2. */
class NarrowGroup {
public:
  __device__ __forceinline__ void fetch (
      const ConvBundleSource &source, int x, int y)
  {
#pragma unroll
    for (int i = 0; i < INPUTS; i++) {
      const ConvBundleInput &input = source.inputs[i];
      const int byte = (x >> input.x_shift) * (int) input.view.step_x;
      const int row = conv_subsampled_row (&input.view, y, input.y_shift);

      skews[i] = 0x11 * (byte & 7);
      if (has_bit (source.used, i)) {
        pairs[i] = __ldg (reinterpret_cast<const uint2 *> (
            input.rows + row * input.view.step_y + (byte & -8)));
      }
    }
  }

  __device__ __forceinline__ uint32_t sample (
      const ConvBundleSource &source, int input, int pixel) const
  {
    return select_bytes (pairs[input].x, pairs[input].y,
        source.inputs[input].selectors[pixel] + skews[input]);
  }

  static constexpr int INPUTS = 3;

private:
  uint2 pairs[INPUTS] = {};
  uint32_t skews[INPUTS];
};

/* The inputs of one group in each of some rows. */
template <typename Fetch, int ROWS>
__device__ __forceinline__ void
unpack_groups (const ConvBundleSource &source, const Fetch (&groups)[ROWS],
    Channels<GROUP * ROWS> &channels)
{
#pragma unroll
  for (int input = 0; input < Fetch::INPUTS; input++) {
    if (!has_bit (source.used, input))
      continue;
#pragma unroll
    for (int i = 0; i < GROUP * ROWS; i++) {
      const uint32_t bits =
          groups[i / GROUP].sample (source, input, i % GROUP) &
          source.code_bits;

      channels.of[input][i] =
          fmaf (__uint_as_float (bits | __float_as_uint (0x1p23F)),
              source.scale, source.starts[input]);
    }
  }
}

/* The slow way, for any pixel in the frame. It reads all inputs, used or not,
 * so that no branch keeps their latencies apart. */
template <typename Fetch, int N>
__device__ __forceinline__ void
read_pixel (
    const ConvBundleSource &source, int x, int y, Channels<N> &channels, int at)
{
#pragma unroll
  for (int i = 0; i < Fetch::INPUTS; i++) {
    const ConvBundleInput &input = source.inputs[i];

    channels.of[i][at] = conv_view_read (&input.view, x >> input.x_shift,
        conv_subsampled_row (&input.view, y, input.y_shift));
  }
}
