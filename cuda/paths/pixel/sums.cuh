/* SPDX-License-Identifier: MIT */

/* The two passes over a pixel operation's rings. Both slide a window of
 * registers along their taps. */
#pragma once

#include "cuda/paths/pixel/rings.cuh"

constexpr int RUN = CONV_PIXEL_RUN;

static_assert (CONV_PIXEL_STRIP / RUN * CONV_PIXEL_STEP == CONV_PIXEL_THREADS,
    "a run each");

/* Taps of 0 are skipped, since their samples may be uninitialized, and so
 * NaN. */
__device__ __forceinline__ void
add_tap_row (
    float (&sums)[RUN], const float *samples, const float *taps, int n_taps)
{
  constexpr int BLOCK = 16;

#pragma unroll 1
  for (int first = 0; first < n_taps; first += BLOCK) {
    float window[RUN + BLOCK];
    float four[GROUP];

#pragma unroll
    for (int i = 0; i < RUN; i += GROUP)
      load_group (&window[i], samples + first + i);
#pragma unroll
    for (int k = 0; k < BLOCK; k++) {
      if (k % GROUP == 0) {
        if (first + k >= n_taps)
          break;
        load_group (four, taps + first + k);
        load_group (&window[RUN + k], samples + first + RUN + k);
      }
      if (four[k % GROUP] != 0) {
#pragma unroll
        for (int i = 0; i < RUN; i++)
          sums[i] = fmaf (four[k % GROUP], window[k + i], sums[i]);
      }
    }
  }
}

/* Neighbouring lanes take different rows, which avoids bank conflicts. */
__device__ __forceinline__ void
pass_matrix (const ConvPixelParams &params, const ConvPixelTerm &term,
    const Ring &input, const Ring &sums)
{
  const ConvPixelPass &pass = term.matrix;
  const int row = threadIdx.x % CONV_PIXEL_STEP;
  const int x = threadIdx.x / CONV_PIXEL_STEP * RUN;
  const int tap_pitch = (pass.columns + GROUP - 1) & -GROUP;
  float totals[RUN] = {};

#pragma unroll 1
  for (int j = 0; j < pass.rows; j++) {
    add_tap_row (totals,
        ring_memory (
            term.input + pass.left + x, input.row (pass.top + j + row)),
        params.taps + (pass.first_tap + j * tap_pitch), pass.columns);
  }
#pragma unroll
  for (int i = 0; i < RUN; i += GROUP)
    store_group (
        ring_memory (term.sums + x + i, sums.new_row (row)), &totals[i]);
}

/* Sums this thread's group of pixels in each of its warp's rows. */
__device__ __forceinline__ void
pass_column (const ConvPixelParams &params, const ConvPixelTerm &term,
    const Ring &sums, float (&totals)[GROUP * WARP_ROWS])
{
  const ConvPixelPass &pass = term.column;
  const int x = term.sums + GROUP * (int) (threadIdx.x % 32);
  unsigned place = sums.row (pass.top + (int) threadIdx.x / 32 * WARP_ROWS);
  float window[WARP_ROWS][GROUP];
  auto take_row = [&] (int slot) {
    load_group (window[slot % WARP_ROWS], ring_memory (x, place));
    place = sums.below (place);
  };
  auto add_taps = [&] (int first, int count) {
    float four[GROUP];

    load_group (four, params.taps + (pass.first_tap + first));
#pragma unroll
    for (int k = 0; k < GROUP && k < count; k++) {
      take_row (k + WARP_ROWS - 1);
#pragma unroll
      for (int i = 0; i < GROUP * WARP_ROWS; i++)
        totals[i] = fmaf (
            four[k], window[(k + i / GROUP) % WARP_ROWS][i % GROUP], totals[i]);
    }
  };

  static_assert (
      WARP_ROWS == GROUP, "the window rotates once for a group of taps");
#pragma unroll
  for (int i = 0; i < WARP_ROWS - 1; i++)
    take_row (i);
#pragma unroll 1
  for (int first = 0; first + GROUP <= pass.rows; first += GROUP)
    add_taps (first, GROUP);
  if (pass.rows % GROUP != 0)
    add_taps (pass.rows & -GROUP, pass.rows & (GROUP - 1));
}
