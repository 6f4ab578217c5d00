/* SPDX-License-Identifier: MIT */

/* Matrices of up to 9x9 in float32, for every card.
 *
 * A thread walks down a column of pieces. It unpacks each row of input once,
 * and adds it to the sums of all the rows of output that it reaches. Channels
 * stay interleaved: they only space the taps out. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/tiled_square.cuh"

namespace {

using Taps = float[CONV_SMALL_MAX_SIDE][CONV_SMALL_MAX_SIDE];

/* A piece, and HALO bytes to either side, each as a float. */
template <int HALO>
struct Samples {
  float values[16 + 2 * HALO];

  __device__ __forceinline__ explicit Samples (const uint8_t *piece)
  {
    using Side = Group<HALO <= 8 ? 2 : 4>;
    constexpr int SIDE = sizeof (Side);
    const Side before = *reinterpret_cast<const Side *> (piece - SIDE);
    const Group<4> own = *reinterpret_cast<const Group<4> *> (piece);
    const Side after = *reinterpret_cast<const Side *> (piece + 16);

#pragma unroll
    for (int i = 0; i < HALO; i++) {
      const int byte = SIDE - HALO + i;

      values[i] = code_as_subnormal (before.words[byte / 4], byte % 4);
      values[HALO + 16 + i] = code_as_subnormal (after.words[i / 4], i % 4);
    }
#pragma unroll
    for (int i = 0; i < 16; i++)
      values[HALO + i] = code_as_subnormal (own.words[i / 4], i % 4);
  }
};

/* The sums of a thread's rows. Only those that the taps span are live. */
template <int CHANNELS, int RADIUS, ConvPairs PAIRS>
struct Sums {
  static constexpr int ROWS = conv_small_warp_rows (RADIUS);
  static constexpr int HALO = PAIRS == CONV_PAIRS_NONE
      ? RADIUS * CHANNELS
      : 4 * conv_chroma_radius (RADIUS);

  float of[ROWS][16];

  template <int REACH, int SPACING>
  static __device__ __forceinline__ float add_taps (
      float sum, const float *taps, const float *centre)
  {
#pragma unroll
    for (int i = -REACH; i <= REACH; i++)
      sum = fmaf (taps[RADIUS + i], centre[i * SPACING], sum);
    return sum;
  }

  __device__ __forceinline__ void add_row (const ConvSmallParams &params,
      const Taps &taps, int row, const Samples<HALO> &samples)
  {
#pragma unroll
    for (int j = 0; j <= 2 * RADIUS; j++) {
      if (row - j < 0 || row - j >= ROWS)
        continue;
#pragma unroll
      for (int x = 0; x < 16; x++) {
        const float sum = j == 0 ? params.plane.start[x % 4] : of[row - j][x];
        const float *centre = &samples.values[HALO + x];

        of[row - j][x] = conv_is_chroma (PAIRS, x)
            ? add_taps<HALO / 4, 4> (sum, params.chroma_taps[j], centre)
            : add_taps<RADIUS, CHANNELS> (sum, taps[j], centre);
      }
    }
  }
};

template <int CHANNELS, int RADIUS, bool CROSS, ConvPairs PAIRS>
__device__ __forceinline__ void
filter_column (
    const ConvSmallParams &params, const uint8_t *column, int x, int y)
{
  const ConvDensePlane &plane = params.plane;
  using Own = Sums<CHANNELS, RADIUS, PAIRS>;
  Own sums;
  Own cross;

#pragma unroll
  for (int row = 0; row < conv_small_warp_rows (RADIUS) + 2 * RADIUS; row++) {
    const Samples<Own::HALO> samples (column + row * PITCH);
    const int done = row - 2 * RADIUS;

    sums.add_row (params, params.taps, row, samples);
    if (CROSS)
      cross.add_row (params, params.cross_taps, row, samples);
    if (done < 0)
      continue;

    finish_piece<CHANNELS> (
        plane, x, y + done, column + (done + RADIUS) * PITCH, [&] (int byte) {
          const float v = sums.of[done][byte];

          return CROSS ? magnitude (v, cross.of[done][byte]) : v;
        });
  }
}

template <int CHANNELS, int RADIUS, bool CROSS, ConvPairs PAIRS>
__device__ __forceinline__ void
filter_strip (const ConvSmallParams &params)
{
  constexpr int WARP_ROWS = conv_small_warp_rows (RADIUS);
  const int x = 16 * (int) (threadIdx.x % 32);
  const int y = (int) threadIdx.x / 32 * WARP_ROWS;

  walk_strip<CHANNELS, RADIUS, CONV_SQUARE_WARPS * WARP_ROWS> (
      params.plane, [&] (const uint8_t *corner, int left, int top) {
        filter_column<CHANNELS, RADIUS, CROSS, PAIRS> (
            params, corner + (y * PITCH + x), left + x, top + y);
      });
}

} // namespace

#define INSTANCE(name, ...) \
  extern "C" __global__ void __launch_bounds__ (THREADS) \
      name (const __grid_constant__ ConvSmallParams params) \
  { \
    wait_for_turn (); \
    filter_strip<__VA_ARGS__> (params); \
  }

#define INSTANCES(radius) \
  INSTANCE (small_channels1_radius##radius, 1, radius, false, CONV_PAIRS_NONE) \
  INSTANCE (small_channels2_radius##radius, 2, radius, false, CONV_PAIRS_NONE) \
  INSTANCE (small_channels3_radius##radius, 3, radius, false, CONV_PAIRS_NONE) \
  INSTANCE (small_channels4_radius##radius, 4, radius, false, CONV_PAIRS_NONE) \
  INSTANCE ( \
      small_yuyv_radius##radius, 2, radius, false, CONV_PAIRS_LUMA_FIRST) \
  INSTANCE ( \
      small_uyvy_radius##radius, 2, radius, false, CONV_PAIRS_CHROMA_FIRST)

INSTANCES (1)
INSTANCES (2)
INSTANCES (3)
INSTANCES (4)
INSTANCE (small_channels1_magnitude, 1, 1, true, CONV_PAIRS_NONE)
INSTANCE (small_channels3_magnitude, 3, 1, true, CONV_PAIRS_NONE)
INSTANCE (small_channels4_magnitude, 4, 1, true, CONV_PAIRS_NONE)
