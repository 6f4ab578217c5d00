/* SPDX-License-Identifier: MIT */

/* Matrices of 3x3 and 5x5 in float32, for every card.
 *
 * A thread walks down a column of pieces. It unpacks each row of input once,
 * and adds it to the sums of all the rows of output that it reaches. Channels
 * stay interleaved: they only space the taps out. */

#include "cuda/kernels/dense_tile.cuh"
#include "cuda/kernels/pixels.cuh"

namespace {

constexpr int THREADS = 32 * CONV_SMALL_WARPS;
constexpr int MARGIN = 16;
constexpr int PITCH = CONV_SMALL_TILE_BYTES + 2 * MARGIN;

using Taps = float[CONV_SMALL_MAX_SIDE][CONV_SMALL_MAX_SIDE];

/* A piece, and HALO bytes to either side, each as a float. */
template <int HALO>
struct Samples {
  float values[16 + 2 * HALO];

  __device__ __forceinline__ explicit Samples (const uint8_t *piece)
  {
    const uint4 own = *reinterpret_cast<const uint4 *> (piece);
    const uint2 before = *reinterpret_cast<const uint2 *> (piece - 8);
    const uint2 after = *reinterpret_cast<const uint2 *> (piece + 16);
    const uint32_t words[] = { before.x, before.y, own.x, own.y, own.z, own.w,
      after.x, after.y };

#pragma unroll
    for (int i = 0; i < 16 + 2 * HALO; i++) {
      const int byte = 8 - HALO + i;

      values[i] =
          __uint_as_float (__byte_perm (words[byte / 4], 0, 0x4440 + byte % 4));
    }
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

    auto code = [&] (int byte) {
      const float v = sums.of[done][byte];

      return finish (
          plane, byte, CROSS ? magnitude (v, cross.of[done][byte]) : v);
    };
    uint4 piece = { round_to_word (0, code), round_to_word (4, code),
      round_to_word (8, code), round_to_word (12, code) };

    if (CHANNELS == 4) {
      piece = keep_channel (plane, piece,
          *reinterpret_cast<const uint4 *> (column + (done + RADIUS) * PITCH));
    }
    write_piece (plane.frames, x, y + done, piece);
  }
}

/* The plane's reach is the whole square, and a kept channel stays in place. */
template <int CHANNELS, int RADIUS, bool CROSS>
__device__ __forceinline__ void
filter_strip (const ConvSmallParams &params)
{
  constexpr int WARP_ROWS = conv_small_warp_rows (RADIUS);
  constexpr int ROWS = CONV_SMALL_WARPS * WARP_ROWS;
  constexpr int TILE_BYTES = (ROWS + 2 * RADIUS) * PITCH;
  __shared__ uint4 two_tiles[2 * TILE_BYTES / 16];
  auto *memory = reinterpret_cast<uint8_t *> (two_tiles);
  const ConvRect strip =
      find_strip (params.plane.frames, CONV_SMALL_TILE_BYTES, ROWS);
  const Fetcher<CHANNELS, THREADS> fetcher (
      params.plane, strip, strip.x - MARGIN, PITCH);
  const int x = 16 * (int) (threadIdx.x % 32);
  const int y = (int) threadIdx.x / 32 * WARP_ROWS;
  int current = TILE_BYTES;

  /* Each turn asks for the tile after the one that it filters. */
#pragma unroll 1
  for (int next = 0; next < strip.height + ROWS; next += ROWS) {
    if (next < strip.height) {
      fetcher.request (memory + (TILE_BYTES - current), strip.y + next - RADIUS,
          min (ROWS, strip.height - next) + 2 * RADIUS);
    }
    if (next > 0) {
      filter_column<CHANNELS, RADIUS, CROSS> (params,
          memory + (current + y * PITCH + MARGIN + x), strip.x + x,
          strip.y + next - ROWS + y);
    }
    fetcher.wait ();
    current = TILE_BYTES - current;
  }
}

} // namespace

#define INSTANCE(name, channels, radius, cross) \
  extern "C" __global__ void __launch_bounds__ (THREADS) \
      name (const __grid_constant__ ConvSmallParams params) \
  { \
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
INSTANCE (small_channels1_magnitude, 1, 1, true)
INSTANCE (small_channels3_magnitude, 3, 1, true)
INSTANCE (small_channels4_magnitude, 4, 1, true)
