/* SPDX-License-Identifier: MIT */

/* Loads groups of four pixels as they lie in memory. In both classes `fetch`
 * only starts the loads, and `sample` gives WHOLE plus the bits of one input of
 * one pixel. */
#pragma once

#include <type_traits>

#include "cuda/common/pixels.cuh"
#include "cuda/paths/pixel/params.h"

constexpr int GROUP = CONV_PIXEL_GROUP;

__device__ __forceinline__ float
select_sample (const ConvPixelSource &source, uint32_t low, uint32_t high,
    uint32_t selector)
{
  return __uint_as_float (
      (select_bytes (low, high, selector) & source.code_bits) |
      __float_as_uint (WHOLE));
}

/* Pixels left of this can be read in groups, without reading past a row. */
__device__ __forceinline__ int
grouped_width (const ConvPixelSource &source)
{
  return source.width & -16;
}

/* The left edge of this block's `cell` pixels. Blocks lie on a grid fixed to
 * the plane, so a pixel is read the same way whatever the window. */
__device__ __forceinline__ int
find_left (const ConvRect &window, int cell)
{
  return (window.x / cell + (int) blockIdx.x) * cell;
}

__device__ __forceinline__ bool
has_map (const ConvPixelSource &source)
{
  return source.map.kind != CONV_MAP_NONE;
}

/* For formats with all inputs in one plane, of 3, 4 or 8 bytes a pixel. */
template <int BYTES>
class PackedGroup {
public:
  __device__ __forceinline__ void fetch (
      const ConvPixelSource &source, int x, int y)
  {
    using Unit = std::conditional_t<BYTES == 3, uint32_t, uint4>;
    const ConvPixelInput &input = source.inputs[0];
    const auto *from = reinterpret_cast<const Unit *> (
        input.rows + (unsigned) (x * BYTES) + (int64_t) y * input.stride);

#pragma unroll
    for (int i = 0; i < GROUP * BYTES / (int) sizeof (Unit); i++)
      reinterpret_cast<Unit *> (words)[i] = __ldg (from + i);
  }

  __device__ __forceinline__ float sample (
      const ConvPixelSource &source, int input, int pixel) const
  {
    const uint32_t selector =
        source.inputs[input].selectors[BYTES == 3 ? pixel : 0];

    if (BYTES == 4) {
      return __uint_as_float (select_bytes (
          words[pixel] & source.word_bits, __float_as_uint (WHOLE), selector));
    }
    return select_sample (source, words[pixel * BYTES / 4],
        words[(pixel * BYTES + BYTES - 1) / 4], selector);
  }

private:
  alignas (16) uint32_t words[BYTES];
};

/* For formats in which a group's samples of each input lie within 8 aligned
 * bytes: planar, semi-planar and packed 4:2:2. Without a color step it reads
 * OWN inputs, and with one all three. */
template <int OWN>
class NarrowGroup {
public:
  __device__ __forceinline__ void fetch (
      const ConvPixelSource &source, int x, int y)
  {
#pragma unroll
    for (int i = 0; i < 3; i++) {
      const ConvPixelInput &input = source.inputs[i];
      const unsigned byte = (x >> input.x_shift) * input.step;
      const int row =
          i == 0 ? y : conv_subsampled_row (&input.view, y, input.y_shift);

      skews[i] = 0x3210 + 0x1111 * (byte % 8);
      pairs[i] = i < OWN || has_map (source)
          ? __ldg (reinterpret_cast<const uint2 *> (
                input.rows + (byte & ~7U) + (int64_t) row * input.stride))
          : uint2{};
    }
  }

  /* A group that does not start at the first of its 8 bytes is at most 4 bytes
   * long. */
  __device__ __forceinline__ float sample (
      const ConvPixelSource &source, int input, int pixel) const
  {
    const uint2 pair = pairs[input];

    return select_sample (source, select_bytes (pair.x, pair.y, skews[input]),
        pair.y, source.inputs[input].selectors[pixel]);
  }

private:
  uint2 pairs[3];
  uint32_t skews[3]; /* selectors of the group's first word */
};

/* Two channels go with a color step only if the second is alpha, which no
 * narrow format has. */
template <typename Fetch>
constexpr bool can_map = !std::is_same_v<Fetch, NarrowGroup<2>>;
