/* SPDX-License-Identifier: MIT */

/* Matrices of up to 9x9 in float32.
 *
 * A thread walks down a column of 16-byte vectors. It unpacks each row of input
 * once, and adds it to the sums of all the output rows that read it. Channels
 * stay interleaved, so neighbouring taps read samples that are a pixel
 * apart. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/tiled_square.cuh"
#include "cuda/paths/conv2d_f32/params.h"

namespace {

using Taps = float[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];

/* A vector, and HALO samples to either side, each as a subnormal float. */
template <int BYTES, int HALO>
struct Samples {
  static constexpr int COUNT = 16 / BYTES;

  float values[COUNT + 2 * HALO];

  __device__ __forceinline__ Samples (
      const Conv2dF32Params &params, const uint8_t *vector)
  {
    using Side = Group<BYTES * HALO <= 8 ? 2 : 4>;
    constexpr int SIDE = sizeof (Side);
    const Side before = *reinterpret_cast<const Side *> (vector - SIDE);
    const Group<4> own = *reinterpret_cast<const Group<4> *> (vector);
    const Side after = *reinterpret_cast<const Side *> (vector + 16);
    auto pick = [&] (const uint32_t *words, int byte) {
      return BYTES == 1
          ? code_as_subnormal (words[byte / 4], byte % 4)
          : __uint_as_float (words[byte / 4] >> byte % 4 * 8 & params.bits);
    };

#pragma unroll
    for (int i = 0; i < HALO; i++) {
      values[i] = pick (before.words, SIDE + BYTES * (i - HALO));
      values[HALO + COUNT + i] = pick (after.words, BYTES * i);
    }
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      values[HALO + i] = pick (own.words, BYTES * i);
  }
};

/* The sums for a thread's rows of output. Only the rows that have been started
 * and not yet written take registers. */
template <int BYTES, int CHANNELS, int RADIUS, ConvPacking422 PACKING>
struct Sums {
  static constexpr int ROWS = conv_2d_f32_warp_rows (RADIUS);
  static constexpr int HALO = PACKING == CONV_NOT_422
      ? RADIUS * CHANNELS
      : 4 * conv_chroma_radius (RADIUS);

  using Row = Samples<BYTES, HALO>;

  float of[ROWS][Row::COUNT];

  template <int TAP_RADIUS, int SPACING>
  static __device__ __forceinline__ float add_taps (
      float sum, const float *taps, const float *centre)
  {
#pragma unroll
    for (int i = -TAP_RADIUS; i <= TAP_RADIUS; i++)
      sum = fmaf (taps[RADIUS + i], centre[i * SPACING], sum);
    return sum;
  }

  __device__ __forceinline__ void add_row (const Conv2dF32Params &params,
      const Taps &taps, int row, const Row &samples)
  {
#pragma unroll
    for (int j = 0; j <= 2 * RADIUS; j++) {
      if (row - j < 0 || row - j >= ROWS)
        continue;
#pragma unroll
      for (int x = 0; x < Row::COUNT; x++) {
        const float sum = j == 0 ? params.plane.start[x % 4] : of[row - j][x];
        const float *centre = &samples.values[HALO + x];

        of[row - j][x] = conv_is_chroma (PACKING, x)
            ? add_taps<HALO / 4, 4> (sum, params.chroma_taps[j], centre)
            : add_taps<RADIUS, CHANNELS> (sum, taps[j], centre);
      }
    }
  }
};

/* As finish_vector, for samples of two bytes. */
__device__ __forceinline__ void
finish_words (
    const Conv2dF32Params &params, int x, int y, const float (&sums)[8])
{
  auto pair = [&] (int i) {
    return round_to_pair (finish (params.plane, i, sums[i]),
               finish (params.plane, i + 1, sums[i + 1]), params.max)
        << params.shift;
  };

  write_vector (
      params.plane.frames, x, y, { pair (0), pair (2), pair (4), pair (6) });
}

template <int BYTES, int CHANNELS, int RADIUS, bool CROSS,
    ConvPacking422 PACKING>
__device__ __forceinline__ void
filter_column (
    const Conv2dF32Params &params, const uint8_t *column, int x, int y)
{
  const ConvTiledPlane &plane = params.plane;
  using Own = Sums<BYTES, CHANNELS, RADIUS, PACKING>;
  Own sums;
  Own cross;

#pragma unroll
  for (int row = 0; row < conv_2d_f32_warp_rows (RADIUS) + 2 * RADIUS; row++) {
    const typename Own::Row samples (params, column + row * PITCH);
    const int done = row - 2 * RADIUS;

    sums.add_row (params, params.taps, row, samples);
    if (CROSS)
      cross.add_row (params, params.cross_taps, row, samples);
    if (done < 0)
      continue;

    if constexpr (BYTES == 2)
      finish_words (params, x, y + done, sums.of[done]);
    else
      finish_vector<CHANNELS> (
          plane, x, y + done, column + (done + RADIUS) * PITCH, [&] (int byte) {
            const float v = sums.of[done][byte];

            return CROSS ? magnitude (v, cross.of[done][byte]) : v;
          });
  }
}

template <int BYTES, int CHANNELS, int RADIUS, bool CROSS,
    ConvPacking422 PACKING>
__device__ __forceinline__ void
filter_strip (const Conv2dF32Params &params)
{
  constexpr int WARP_ROWS = conv_2d_f32_warp_rows (RADIUS);
  const int x = 16 * (int) (threadIdx.x % 32);
  const int y = (int) threadIdx.x / 32 * WARP_ROWS;

  walk_strip<BYTES * CHANNELS, RADIUS, CONV_SQUARE_WARPS * WARP_ROWS> (
      params.plane, [&] (const uint8_t *corner, int left, int top) {
        filter_column<BYTES, CHANNELS, RADIUS, CROSS, PACKING> (
            params, corner + (y * PITCH + x), left + x, top + y);
      });
}

} // namespace

#define INSTANCE(name, ...) \
  extern "C" __global__ void __launch_bounds__ (THREADS) \
      name (const __grid_constant__ Conv2dF32Params params) \
  { \
    wait_for_prior_kernel (); \
    filter_strip<__VA_ARGS__> (params); \
  }

#define INSTANCES(radius) \
  INSTANCE (f32_channels1_radius##radius, 1, 1, radius, false, CONV_NOT_422) \
  INSTANCE (f32_channels2_radius##radius, 1, 2, radius, false, CONV_NOT_422) \
  INSTANCE (f32_channels3_radius##radius, 1, 3, radius, false, CONV_NOT_422) \
  INSTANCE (f32_channels4_radius##radius, 1, 4, radius, false, CONV_NOT_422) \
  INSTANCE (f32_yuyv_radius##radius, 1, 2, radius, false, CONV_422_LUMA_FIRST) \
  INSTANCE ( \
      f32_uyvy_radius##radius, 1, 2, radius, false, CONV_422_CHROMA_FIRST) \
  INSTANCE (f32_words1_radius##radius, 2, 1, radius, false, CONV_NOT_422) \
  INSTANCE (f32_words2_radius##radius, 2, 2, radius, false, CONV_NOT_422)

INSTANCES (1)
INSTANCES (2)
INSTANCES (3)
INSTANCES (4)
INSTANCE (f32_channels1_magnitude, 1, 1, 1, true, CONV_NOT_422)
INSTANCE (f32_channels3_magnitude, 1, 3, 1, true, CONV_NOT_422)
INSTANCE (f32_channels4_magnitude, 1, 4, 1, true, CONV_NOT_422)
