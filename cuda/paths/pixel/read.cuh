/* SPDX-License-Identifier: MIT */

/* Converts pixels of any format to a pixel operation's computed channels. */
#pragma once

#include "cuda/paths/pixel/fetch.cuh"

/* The channels of one group of pixels in each of ROWS rows. */
template <typename Fetch, int CHANNELS, int ROWS>
struct Channels {
  static constexpr int N = GROUP * ROWS;

  float of[CHANNELS][N];

  __device__ __forceinline__ void unpack (
      const ConvPixelSource &source, const Fetch (&groups)[ROWS])
  {
    convert (source, [&] (int input, int i) {
      return fmaf (groups[i / GROUP].sample (source, input, i % GROUP),
          source.scale, source.starts[input]);
    });
  }

  /* The slow way, for one row and any columns in it. */
  __device__ __forceinline__ void read (
      const ConvPixelSource &source, const int (&columns)[GROUP], int y)
  {
    static_assert (ROWS == 1, "one row");
    convert (source, [&] (int index, int i) {
      const ConvPixelInput &input = source.inputs[index];

      return conv_view_read (&input.view, columns[i] >> input.x_shift,
          conv_subsampled_row (&input.view, y, input.y_shift));
    });
  }

private:
  /* value (input, i) gives an input of pixel i. The branches are outside the
   * loops over the pixels, where they cost least. */
  template <typename Value>
  __device__ __forceinline__ void convert (
      const ConvPixelSource &source, Value value)
  {
    if constexpr (can_map<Fetch>) {
      if (has_map (source)) {
        map_inputs (source, value);
        return;
      }
    }
#pragma unroll
    for (int i = 0; i < CHANNELS * N; i++)
      of[i / N][i % N] = value (i / N, i % N);
  }

  template <typename Value>
  __device__ __forceinline__ void map_inputs (
      const ConvPixelSource &source, Value value)
  {
    ConvRgb colors[N];

#pragma unroll
    for (int i = 0; i < N; i++) {
      colors[i] = { value (0, i), value (1, i), value (2, i) };
      if (CHANNELS % 2 == 0)
        of[CHANNELS - 1][i] = value (3, i);
    }
    if (source.map.is_yuv) {
#pragma unroll
      for (ConvRgb &c : colors)
        c = conv_yuv_to_rgb (&source.map.matrix, c.r, c.g, c.b);
    }
    map_colors (source.map, colors);
  }

  __device__ __forceinline__ void map_colors (
      const ConvMap &map, const ConvRgb (&colors)[N])
  {
    auto fill = [&] (int channel, auto function) {
#pragma unroll
      for (int i = 0; i < N; i++)
        of[channel][i] = function (&map, colors[i]);
    };

    if constexpr (CHANNELS >= 3) {
      fill (0, conv_map_mix);
      fill (1, conv_map_rg);
      fill (2, conv_map_by);
    } else if (map.kind == CONV_MAP_MIX) {
      fill (0, conv_map_mix);
    } else if (map.kind == CONV_MAP_RG) {
      fill (0, conv_map_rg);
    } else {
      fill (0, conv_map_by);
    }
  }
};
