/* SPDX-License-Identifier: MIT */

/* A separable filter with a short column and a short row of taps, in float32,
 * for every card. A block walks down a strip. */

#include "cuda/common/column.cuh"
#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/tiled_border.cuh"
#include "cuda/paths/separable_f32/weighted.cuh"

namespace {

/* `x` is the word's first byte, and may lie outside the plane. */
template <int CHANNELS>
__device__ __forceinline__ Column<1, CHANNELS == 4>
find_column (const ConvTiledPlane &plane, int x)
{
  /* Any word will do for one that no output needs. */
  if (x >= plane.frames.right - plane.extent.x * CHANNELS)
    x = 0;

  const bool is_inside = x >= 0 && x + 4 <= plane.width * CHANNELS;

  return { plane.frames, { plane.zero_word }, [&] (int i) {
            return is_inside ? x + i
                             : find_source_byte<CHANNELS> (plane, x + i);
          } };
}

__device__ __noinline__ int
find_row (ConvBorder border, int y, int height)
{
  return conv_border_position (border, y, height);
}

__device__ __forceinline__ void
find_rows (const ConvTiledPlane &plane, int top, int (&rows)[STEP])
{
#pragma unroll
  for (int i = 0; i < STEP; i++)
    rows[i] = top + i;
  if (UNLIKELY (top < 0 || top + STEP > plane.height)) {
#pragma unroll
    for (int &row : rows)
      row = find_row (plane.border, row, plane.height);
  }
}

template <typename Own, int CHANNELS, int RADIUS>
__device__ __forceinline__ void
filter_strip (const ConvSeparableF32Params &params)
{
  __shared__ Between between;
  const ConvRect strip = find_strip (
      params.plane.frames, Own::STRIP, CONV_SEPARABLE_F32_TILE_ROWS);
  const int bottom = strip.y + strip.height;
  const auto column = find_column<CHANNELS> (
      params.plane, strip.x - Own::MARGIN + 4 * (int) threadIdx.x);
  Own filter (params, between);
  Group<1> next[STEP] = {};

  /* Each iteration starts the loads for the next one. */
#pragma unroll 1
  for (int y = strip.y - Own::LEAD - STEP; y < bottom; y += STEP) {
    filter.advance (next);
    if (y + STEP < bottom) {
      int rows[STEP];

      find_rows (params.plane, y + STEP + RADIUS, rows);
      column.read (rows, next);
    }
    if (y < strip.y)
      continue;
    filter.pass_column ();
    __syncthreads ();
    filter.pass_rows (strip.x, y);
    __syncthreads ();
  }
}

} // namespace

#define KERNEL(name, ...) \
  extern "C" __global__ void __launch_bounds__ (THREADS, 4) \
      name (const __grid_constant__ ConvSeparableF32Params params) \
  { \
    wait_for_prior_kernel (); \
    filter_strip<__VA_ARGS__> (params); \
  }

#define INSTANCE(channels, radius) \
  KERNEL (separable_channels##channels##_radius##radius, \
      Filter<channels, radius>, channels, radius)

#define INSTANCES(radius) \
  INSTANCE (1, radius) \
  INSTANCE (2, radius) \
  INSTANCE (3, radius) \
  INSTANCE (4, radius) \
  KERNEL (separable_alpha4_radius##radius, WeightedFilter<radius>, 4, radius)

INSTANCES (3)
INSTANCES (6)
INSTANCES (9)
INSTANCES (12)
INSTANCES (16)
INSTANCES (24)
