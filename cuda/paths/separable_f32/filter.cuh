/* SPDX-License-Identifier: MIT */

/* In the column pass a thread walks down four bytes of each row, and keeps the
 * rows within the radius in its registers. Only eight rows of those sums are
 * ever in shared memory, so several blocks fit the little that a T4 has. In the
 * row pass a thread computes a 16-byte vector of the output. Channels stay
 * interleaved, so neighbouring taps read samples that are a pixel apart. */
#pragma once

#include "cuda/common/tiled_store.cuh"
#include "cuda/paths/separable_f32/params.h"

constexpr int THREADS = CONV_SEPARABLE_F32_THREADS;
constexpr int STEP = 8; /* rows */

/* What the column pass hands to the row pass. Rows are an odd number of vectors
 * apart, which avoids bank conflicts. */
struct Between {
  float4 sums[STEP][THREADS + 1];
  uint32_t sources[STEP][THREADS + 4];
};

struct Code {
  __device__ float operator() (uint32_t word, int byte) const
  {
    return code_as_subnormal (word, byte);
  }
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
    float sums[STEP][4] = {};

    add_column (sums, params.down, Code ());
    hand_over (sums);
  }

  /* Writes the step's rows, from byte `left` of row `top` on. */
  __device__ __forceinline__ void pass_rows (int left, int top) const
  {
    sum_rows (left, top, Code (),
        [&] (int x, int y, const uint32_t *source, const float (&sums)[16]) {
          finish_vector<CHANNELS> (params.plane, x, y,
              reinterpret_cast<const uint8_t *> (source),
              [&] (int byte) { return sums[byte]; });
        });
  }

protected:
  /* The rows that the step's taps read. */
  static constexpr int ROWS = STEP + 2 * RADIUS;

  __device__ __forceinline__ uint32_t word (int row) const
  {
    return words[LEAD - 2 * RADIUS + row];
  }

  /* Here and below, value (word, byte) gives what is filtered. */
  template <typename Value>
  __device__ __forceinline__ void add_column (
      float (&sums)[STEP][4], const float *taps, Value value) const
  {
#pragma unroll
    for (int i = 0; i < 4 * ROWS; i++) {
      const float own = value (word (i / 4), i % 4);

#pragma unroll
      for (int row = 0; row < STEP; row++) {
        const int tap = i / 4 - row;

        if (tap >= 0 && tap <= 2 * RADIUS)
          sums[row][i % 4] = fmaf (taps[tap], own, sums[row][i % 4]);
      }
    }
  }

  __device__ __forceinline__ void hand_over (const float (&sums)[STEP][4]) const
  {
#pragma unroll
    for (int row = 0; row < STEP; row++) {
      between.sums[row][threadIdx.x] = { sums[row][0], sums[row][1],
        sums[row][2], sums[row][3] };
      between.sources[row][SKEW / 4 + threadIdx.x] = word (row + RADIUS);
    }
  }

  /* write (x, y, source, sums) gets each of this thread's vectors. */
  template <typename Value, typename Write>
  __device__ __forceinline__ void sum_rows (
      int left, int top, Value value, Write write) const
  {
    const int row = threadIdx.x % STEP;

#pragma unroll 1
    for (int x = 16 * (int) (threadIdx.x / STEP); x < STRIP;
        x += 16 * THREADS / STEP) {
      const uint32_t *source = &between.sources[row][(SKEW + MARGIN + x) / 4];
      float sums[16];

      start (sums, *reinterpret_cast<const Group<4> *> (source), value);
      add_row (sums, &between.sums[row][x / 4]);
      write (left + x, top + row, source, sums);
    }
  }

  const ConvSeparableF32Params &params;

private:
  static constexpr int SKEW = MARGIN % 16; /* aligns the sources' vectors */

  template <typename Value>
  __device__ __forceinline__ void start (
      float (&sums)[16], const Group<4> &source, Value value) const
  {
#pragma unroll
    for (int i = 0; i < 16; i++)
      sums[i] = params.plane.start[i % 4];
    if (params.source_gain == 0)
      return;
#pragma unroll
    for (int i = 0; i < 16; i++)
      sums[i] = fmaf (
          params.source_gain, value (source.words[i / 4], i % 4), sums[i]);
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

  Between &between;
  uint32_t words[LEAD + STEP] = {};
};
