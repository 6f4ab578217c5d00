/* SPDX-License-Identifier: MIT */

/* A bundle's channels in shared memory, on their way through two passes.
 *
 * Each step adds CONV_BUNDLE_STEP rows to the rings of input, turns as many
 * into rows of sums, and as many of those into output. */
#pragma once

#include "cuda/kernels/bundle_read.cuh"
#include "cuda/kernels/pieces.cuh"

/* The rows of a step that one warp reads and writes. */
constexpr int WARP_ROWS = CONV_BUNDLE_STEP / CONV_BUNDLE_WARPS;

/* Where the rows of equal rings lie: those that a pass needs for one step. */
class Ring {
public:
  __device__ Ring (int tap_rows, int pitch) : kept (tap_rows - 1), pitch (pitch)
  {
  }

  /* In floats, counting from the oldest row and from the step's first. */
  __device__ __forceinline__ int row (int index) const
  {
    return wrap (oldest + index) * pitch;
  }

  __device__ __forceinline__ int new_row (int index) const
  {
    return row (kept + index);
  }

  __device__ __forceinline__ void advance ()
  {
    oldest = wrap (oldest + CONV_BUNDLE_STEP);
  }

private:
  __device__ __forceinline__ int wrap (int position) const
  {
    const int rows = kept + CONV_BUNDLE_STEP;

    return position >= rows ? position - rows : position;
  }

  const int kept, pitch;
  int oldest = 0;
};

__device__ __forceinline__ float *
ring_memory ()
{
  return reinterpret_cast<float *> (tile_memory ());
}

__device__ __forceinline__ void
load_group (float *registers, const float *memory)
{
  const float4 group = *reinterpret_cast<const float4 *> (memory);

  registers[0] = group.x;
  registers[1] = group.y;
  registers[2] = group.z;
  registers[3] = group.w;
}

__device__ __forceinline__ void
store_group (float *memory, const float *registers)
{
  *reinterpret_cast<float4 *> (
      memory) = { registers[0], registers[1], registers[2], registers[3] };
}

/* Fills the rings of input for the strip that starts at `left`. */
template <typename Fetch>
class Reader {
public:
  /* Rows outside top..bottom-1 reach no output. */
  __device__ Reader (
      const ConvBundleParams &params, int left, int top, int bottom)
      : params (params), source (params.ends.source), left (left), top (top),
        bottom (bottom), grouped (min (max (grouped_width (source) - left, 0),
                             CONV_BUNDLE_STRIP))
  {
  }

  /* The step's rows start at `y`. */
  __device__ __forceinline__ void read (const Ring &ring, int y) const
  {
    const int x = GROUP * (int) (threadIdx.x % 32);
    const int row = (int) threadIdx.x / 32 * WARP_ROWS;
    Fetch groups[WARP_ROWS];
    int rows[WARP_ROWS];

#pragma unroll
    for (int i = 0; i < WARP_ROWS; i++) {
      rows[i] = source_row (y + row + i);
      if (x < grouped)
        groups[i].fetch (source, left + x, max (rows[i], 0));
    }
    read_sides (ring, y);
    if (x < grouped)
      place_groups (ring, groups, rows, x, row);
  }

private:
  static constexpr int PER_ROW = CONV_BUNDLE_THREADS / CONV_BUNDLE_STEP;

  __device__ __forceinline__ int source_row (int y) const
  {
    return conv_border_position (
        params.border, min (max (y, top), bottom - 1), source.height);
  }

  __device__ __forceinline__ float *at (int channel, int ring_row, int x) const
  {
    return ring_memory () +
        (params.channels[channel].input + ring_row + x - params.origin);
  }

  __device__ __forceinline__ void place_groups (const Ring &ring,
      const Fetch (&groups)[WARP_ROWS], const int (&rows)[WARP_ROWS], int x,
      int row) const
  {
    Channels<GROUP * WARP_ROWS> channels = {};

    unpack_groups (source, groups, channels);
    channels.map (source);
#pragma unroll
    for (int channel = 0; channel < Fetch::INPUTS; channel++) {
      if (!has_bit (params.ends.target.computed, channel))
        continue;
#pragma unroll
      for (int i = 0; i < WARP_ROWS; i++) {
        float *to = at (channel, ring.new_row (row + i), x);

        if (UNLIKELY (rows[i] == CONV_OUTSIDE))
          *reinterpret_cast<float4 *> (to) = {};
        else
          store_group (to, &channels.of[channel][GROUP * i]);
      }
    }
  }

  /* What the taps reach to either side of the groups, two pixels at a time. */
  __device__ __forceinline__ void read_sides (const Ring &ring, int y) const
  {
    const ConvRect &window = params.ends.target.window;
    const int outputs = min (window.x + window.width - left, CONV_BUNDLE_STRIP);
    const int before = -params.reach.x;
    const int count = max (outputs + params.reach.width - 1 - grouped, before);
    const int ring_row = ring.new_row (threadIdx.x / PER_ROW);
    const int row = source_row (y + (int) threadIdx.x / PER_ROW);

#pragma unroll 1
    for (int first = threadIdx.x % PER_ROW; first < count;
        first += 2 * PER_ROW) {
      auto position = [&] (int i) {
        return i - before + (i < before ? 0 : grouped);
      };
      const int xs[] = { position (first),
        position (first + PER_ROW < count ? first + PER_ROW : first) };

      read_two (ring_row, row, xs);
    }
  }

  __device__ __forceinline__ void read_two (
      int ring_row, int row, const int (&xs)[2]) const
  {
    Channels<2> channels;
    bool is_zero[2];

#pragma unroll
    for (int i = 0; i < 2; i++) {
      const int column =
          conv_border_position (params.border, left + xs[i], source.width);

      is_zero[i] = column == CONV_OUTSIDE || row == CONV_OUTSIDE;
      read_pixel<Fetch> (source, max (column, 0), max (row, 0), channels, i);
    }
    channels.map (source);
#pragma unroll
    for (int i = 0; i < 2 * Fetch::INPUTS; i++) {
      if (has_bit (params.ends.target.computed, i / 2))
        *at (i / 2, ring_row, xs[i % 2]) =
            is_zero[i % 2] ? 0 : channels.of[i / 2][i % 2];
    }
  }

  const ConvBundleParams &params;
  const ConvBundleSource &source;
  const int left, top, bottom;
  const int grouped; /* the strip's pixels that are read in groups */
};
