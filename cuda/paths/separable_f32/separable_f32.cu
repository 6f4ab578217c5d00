/* SPDX-License-Identifier: MIT */

/* A separable filter with a short column and a short row of taps, in float32,
 * for every card.
 *
 * In the column pass a thread walks down four bytes of each row, and keeps the
 * rows within the radius in its registers. Only eight rows of those sums are
 * ever in shared memory, so several blocks fit the little that a T4 has. In the
 * row pass a thread computes a 16-byte vector of the output. Channels stay
 * interleaved, so neighbouring taps read samples that are a pixel apart. */

#include "cuda/common/column.cuh"
#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/tiled_border.cuh"
#include "cuda/common/tiled_store.cuh"
#include "cuda/paths/separable_f32/params.h"

namespace {

constexpr int THREADS = CONV_SEPARABLE_F32_THREADS;
constexpr int STEP = 8; /* rows */

/* What the column pass hands to the row pass. Rows are an odd number of vectors
 * apart, which avoids bank conflicts. */
struct Between {
  float4 sums[STEP][THREADS + 1];
  uint32_t sources[STEP][THREADS + 4];
};

template <int CHANNELS, int RADIUS>
class Filter {
public:
  static constexpr int MARGIN = conv_separable_f32_margin (CHANNELS, RADIUS);
  static constexpr int STRIP = conv_separable_f32_strip (CHANNELS, RADIUS);
  /* The rows that are read before those of the first step. */
  static constexpr int LEAD = (2 * RADIUS + STEP - 1) / STEP * STEP;

  __device__ Filter (const ConvSeparableF32Params &params, Between &between)
      : params (params), between (between)
  {
  }

  __device__ __forceinline__ void advance (const Group<1> (&next)[STEP])
  {
#pragma unroll
    for (int i = 0; i < LEAD + STEP; i++)
      words[i] = i < LEAD ? words[i + STEP] : next[i - LEAD].words[0];
  }

  __device__ __forceinline__ void pass_column () const
  {
    const uint32_t *first = words + (LEAD - 2 * RADIUS);
    float sums[STEP][4] = {};

#pragma unroll
    for (int i = 0; i < 4 * (STEP + 2 * RADIUS); i++) {
      const float value = code_as_subnormal (first[i / 4], i % 4);

#pragma unroll
      for (int row = 0; row < STEP; row++) {
        const int tap = i / 4 - row;

        if (tap >= 0 && tap <= 2 * RADIUS)
          sums[row][i % 4] = fmaf (params.down[tap], value, sums[row][i % 4]);
      }
    }
#pragma unroll
    for (int row = 0; row < STEP; row++) {
      between.sums[row][threadIdx.x] = { sums[row][0], sums[row][1],
        sums[row][2], sums[row][3] };
      between.sources[row][SKEW / 4 + threadIdx.x] = first[row + RADIUS];
    }
  }

  /* Writes the step's rows, from byte `left` of row `top` on. */
  __device__ __forceinline__ void pass_rows (int left, int top) const
  {
    const int row = threadIdx.x % STEP;

#pragma unroll 1
    for (int x = 16 * (int) (threadIdx.x / STEP); x < STRIP;
        x += 16 * THREADS / STEP) {
      const uint32_t *source = &between.sources[row][(SKEW + MARGIN + x) / 4];
      float sums[16];

      start (sums, *reinterpret_cast<const Group<4> *> (source));
      add_row (sums, &between.sums[row][x / 4]);
      finish_vector<CHANNELS> (params.plane, left + x, top + row,
          reinterpret_cast<const uint8_t *> (source),
          [&] (int byte) { return sums[byte]; });
    }
  }

private:
  static constexpr int SKEW = MARGIN % 16; /* aligns the sources' vectors */

  __device__ __forceinline__ void start (
      float (&sums)[16], const Group<4> &source) const
  {
#pragma unroll
    for (int i = 0; i < 16; i++)
      sums[i] = params.plane.start[i % 4];
    if (params.source_gain == 0)
      return;
#pragma unroll
    for (int i = 0; i < 16; i++)
      sums[i] = fmaf (params.source_gain,
          code_as_subnormal (source.words[i / 4], i % 4), sums[i]);
  }

  /* `groups` starts a margin before the vector. */
  __device__ __forceinline__ void add_row (
      float (&sums)[16], const float4 *groups) const
  {
    float values[16 + 2 * MARGIN];

#pragma unroll
    for (int i = 0; i < 16 + 2 * MARGIN; i += 4) {
      const float4 four = groups[i / 4];

      values[i] = four.x;
      values[i + 1] = four.y;
      values[i + 2] = four.z;
      values[i + 3] = four.w;
    }
#pragma unroll
    for (int tap = 0; tap <= 2 * RADIUS; tap++) {
#pragma unroll
      for (int i = 0; i < 16; i++)
        sums[i] = fmaf (params.across[tap],
            values[MARGIN + (tap - RADIUS) * CHANNELS + i], sums[i]);
    }
  }

  const ConvSeparableF32Params &params;
  Between &between;
  uint32_t words[LEAD + STEP] = {};
};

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

template <int CHANNELS, int RADIUS>
__device__ __forceinline__ void
filter_strip (const ConvSeparableF32Params &params)
{
  using Own = Filter<CHANNELS, RADIUS>;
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

#define INSTANCE(channels, radius) \
  extern "C" __global__ void __launch_bounds__ (THREADS, 4) \
      separable_channels##channels##_radius##radius ( \
          const __grid_constant__ ConvSeparableF32Params params) \
  { \
    wait_for_prior_kernel (); \
    filter_strip<channels, radius> (params); \
  }

#define INSTANCES(radius) \
  INSTANCE (1, radius) \
  INSTANCE (2, radius) INSTANCE (3, radius) INSTANCE (4, radius)

INSTANCES (3)
INSTANCES (6)
INSTANCES (9)
INSTANCES (12)
INSTANCES (16)
INSTANCES (24)
