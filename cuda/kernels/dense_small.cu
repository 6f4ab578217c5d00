/* SPDX-License-Identifier: MIT */

/* Matrices of up to 9x9 in float32, for every card.
 *
 * A thread walks down a column of pieces. It unpacks each row of input once,
 * and adds it to the sums of all the rows of output that it reaches. Channels
 * stay interleaved: they only space the taps out. */

#include "cuda/kernels/dense_square.cuh"
#include "cuda/kernels/turn.cuh"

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
template <int CHANNELS, int RADIUS>
struct Sums {
  static constexpr int ROWS = conv_small_warp_rows (RADIUS);

  float of[ROWS][16];

  __device__ __forceinline__ void add_row (const ConvDensePlane &plane,
      const Taps &taps, int row, const Samples<RADIUS * CHANNELS> &samples)
  {
#pragma unroll
    for (int j = 0; j <= 2 * RADIUS; j++) {
      if (row - j < 0 || row - j >= ROWS)
        continue;
#pragma unroll
      for (int x = 0; x < 16; x++) {
        float sum = j == 0 ? plane.start[x % 4] : of[row - j][x];

#pragma unroll
        for (int i = 0; i <= 2 * RADIUS; i++)
          sum = fmaf (taps[j][i], samples.values[x + i * CHANNELS], sum);
        of[row - j][x] = sum;
      }
    }
  }
};

template <int CHANNELS, int RADIUS, bool CROSS>
__device__ __forceinline__ void
filter_column (
    const ConvSmallParams &params, const uint8_t *column, int x, int y)
{
  const ConvDensePlane &plane = params.plane;
  Sums<CHANNELS, RADIUS> sums;
  Sums<CHANNELS, RADIUS> cross;

#pragma unroll
  for (int row = 0; row < conv_small_warp_rows (RADIUS) + 2 * RADIUS; row++) {
    const Samples<RADIUS * CHANNELS> samples (column + row * PITCH);
    const int done = row - 2 * RADIUS;

    sums.add_row (plane, params.taps, row, samples);
    if (CROSS)
      cross.add_row (plane, params.cross_taps, row, samples);
    if (done < 0)
      continue;

    finish_piece<CHANNELS> (plane, x, y + done, column + (done + RADIUS) * PITCH,
        [&] (int byte) {
          const float v = sums.of[done][byte];

          return CROSS ? magnitude (v, cross.of[done][byte]) : v;
        });
  }
}

template <int CHANNELS, int RADIUS, bool CROSS>
__device__ __forceinline__ void
filter_strip (const ConvSmallParams &params)
{
  constexpr int WARP_ROWS = conv_small_warp_rows (RADIUS);
  const int x = 16 * (int) (threadIdx.x % 32);
  const int y = (int) threadIdx.x / 32 * WARP_ROWS;

  walk_strip<CHANNELS, RADIUS, CONV_SQUARE_WARPS * WARP_ROWS> (
      params.plane, [&] (const uint8_t *corner, int left, int top) {
        filter_column<CHANNELS, RADIUS, CROSS> (
            params, corner + (y * PITCH + x), left + x, top + y);
      });
}

} // namespace

#define INSTANCE(name, channels, radius, cross) \
  extern "C" __global__ void __launch_bounds__ (THREADS) \
      name (const __grid_constant__ ConvSmallParams params) \
  { \
    wait_for_turn (); \
    filter_strip<channels, radius, cross> (params); \
  }

INSTANCE (small_channels1_radius1, 1, 1, false)
INSTANCE (small_channels2_radius1, 2, 1, false)
INSTANCE (small_channels3_radius1, 3, 1, false)
INSTANCE (small_channels4_radius1, 4, 1, false)
INSTANCE (small_channels1_radius2, 1, 2, false)
INSTANCE (small_channels2_radius2, 2, 2, false)
INSTANCE (small_channels3_radius2, 3, 2, false)
INSTANCE (small_channels4_radius2, 4, 2, false)
INSTANCE (small_channels1_radius3, 1, 3, false)
INSTANCE (small_channels2_radius3, 2, 3, false)
INSTANCE (small_channels3_radius3, 3, 3, false)
INSTANCE (small_channels4_radius3, 4, 3, false)
INSTANCE (small_channels1_radius4, 1, 4, false)
INSTANCE (small_channels2_radius4, 2, 4, false)
INSTANCE (small_channels3_radius4, 3, 4, false)
INSTANCE (small_channels4_radius4, 4, 4, false)
INSTANCE (small_channels1_magnitude, 1, 1, true)
INSTANCE (small_channels3_magnitude, 3, 1, true)
INSTANCE (small_channels4_magnitude, 4, 1, true)
