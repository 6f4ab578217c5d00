/* SPDX-License-Identifier: MIT */

/* Fills a pixel operation's ring buffers of input, border included. */
#pragma once

#include "cuda/paths/pixel/read.cuh"
#include "cuda/paths/pixel/rings.cuh"

/* Fills the rings for the strip that starts at `left`. Positions `x` count from
 * there. */
template <typename Fetch, int CHANNELS>
class Filler {
public:
  /* No output reads a row outside top..bottom-1. */
  __device__ Filler (
      const ConvPixelParams &params, int left, int top, int bottom)
      : params (params), source (params.ends.source), left (left), top (top),
        bottom (bottom),
        inner (min (max (grouped_width (source) - left, 0), CONV_PIXEL_STRIP))
  {
  }

  /* The step's rows start at `y`. */
  __device__ __forceinline__ void fill (const Ring &ring, int y) const
  {
    const int x = GROUP * (int) (threadIdx.x % 32);
    const int row = (int) threadIdx.x / 32 * WARP_ROWS;

    fill_sides (ring, y);
    if (x >= inner)
      return;

    Fetch groups[WARP_ROWS];
    Rows<WARP_ROWS> channels;
    int rows[WARP_ROWS];

    find_rows (y + row, rows);
#pragma unroll
    for (int i = 0; i < WARP_ROWS; i++)
      groups[i].fetch (source, left + x, max (rows[i], 0));
    channels.unpack (source, groups);
    place (ring, channels, rows, x, row);
  }

private:
  template <int ROWS>
  using Rows = Channels<Fetch, CHANNELS, ROWS>;

  template <int ROWS>
  __device__ __forceinline__ void find_rows (int y, int (&rows)[ROWS]) const
  {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      rows[i] = min (max (y + i, top), bottom - 1);
    if (UNLIKELY (rows[0] < 0 || rows[ROWS - 1] >= source.height)) {
#pragma unroll
      for (int i = 0; i < ROWS; i++)
        rows[i] = conv_border_position (params.border, rows[i], source.height);
    }
  }

  /* Stores groups from the step's row `row` down. Those that stand for a row of
   * the zero border are 0. */
  template <int ROWS>
  __device__ __forceinline__ void place (const Ring &ring,
      const Rows<ROWS> &channels, const int (&rows)[ROWS], int x, int row) const
  {
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        float *to =
            ring_memory (params.channels[channel].input + x - params.origin,
                ring.new_row (row + i));

        store_group (to, &channels.of[channel][GROUP * i]);
        if (UNLIKELY (rows[i] == CONV_OUTSIDE))
          *reinterpret_cast<float4 *> (to) = {};
      }
    }
  }

  /* Fills the groups that the taps read left and right of the inner ones. */
  __device__ __forceinline__ void fill_sides (const Ring &ring, int y) const
  {
    constexpr int AT_ONCE = GROUP * CONV_PIXEL_THREADS / CONV_PIXEL_STEP;
    const ConvRect &window = params.ends.target.window;
    const int end = min (window.x + window.width - left, CONV_PIXEL_STRIP) +
        params.extent.x + params.extent.width - 1;
    const int row = threadIdx.x % CONV_PIXEL_STEP;

#pragma unroll 1
    for (int i = params.origin + (int) threadIdx.x / CONV_PIXEL_STEP * GROUP;
        i < max (end - inner, 0); i += AT_ONCE) {
      const int x = i < 0 ? i : inner + i;
      Rows<1> channels;
      int rows[1];

      find_rows (y + row, rows);
      read_side_group (left + x, max (rows[0], 0), channels);
      place (ring, channels, rows, x, row);
    }
  }

  __device__ __forceinline__ void read_side_group (
      int x, int y, Rows<1> &channels) const
  {
    if (x >= 0 && x < grouped_width (source)) {
      Fetch groups[1];

      groups[0].fetch (source, x, y);
      channels.unpack (source, groups);
      return;
    }

    int columns[GROUP];

#pragma unroll
    for (int i = 0; i < GROUP; i++)
      columns[i] =
          max (conv_border_position (params.border, x + i, source.width), 0);
    channels.read (source, columns, y);
#pragma unroll
    for (int i = 0; i < CHANNELS * GROUP; i++) {
      if (params.border == CONV_BORDER_ZERO &&
          (unsigned) (x + i % GROUP) >= (unsigned) source.width)
        channels.of[i / GROUP][i % GROUP] = 0;
    }
  }

  const ConvPixelParams &params;
  const ConvPixelSource &source;
  const int left, top, bottom;
  /* How many of the strip's pixels can be fetched in whole groups. */
  const int inner;
};
