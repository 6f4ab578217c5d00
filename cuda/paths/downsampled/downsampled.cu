/* SPDX-License-Identifier: MIT */

/* Long separable filters on a downsampled grid (core/precision/downsampled.h),
 * in float32, for every card. The grid's cells are fixed to the plane, so a
 * sample is summed in the same order whatever the window. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/downsampled/expand.cuh"
#include "cuda/paths/downsampled/reduce.cuh"

namespace {

constexpr int RUN = CONV_PASS_RUN;

/* Slides a window of registers along the taps, for the outputs from `first` on.
 */
__device__ __forceinline__ void
sum_run (const ConvDownsampledPass &pass, const float *taps, int line,
    int first, float (&sums)[RUN])
{
  /* Values past the last one are only multiplied by zeros, but must be
   * finite. */
  const int last = pass.outputs + pass.n_taps - 2;
  auto read = [&] (int i) {
    return pass.in[min (first + i, last) * pass.in_pitch + line];
  };
  float window[2 * RUN];

#pragma unroll
  for (int i = 0; i < RUN; i++)
    window[RUN + i] = read (i);
#pragma unroll 2
  for (int tap = 0; tap < pass.n_taps; tap += RUN) {
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      window[i] = window[RUN + i];
      window[RUN + i] = read (tap + RUN + i);
    }
#pragma unroll
    for (int i = 0; i < RUN * RUN; i++)
      sums[i % RUN] =
          fmaf (taps[tap + i / RUN], window[i / RUN + i % RUN], sums[i % RUN]);
  }
}

/* Neighbouring lines lie side by side in the input, for the lanes of a warp.
 * The first pass transposes, so that the second finds them that way too. */
template <bool TRANSPOSES>
__device__ __forceinline__ void
filter_lines (const ConvPassParams &params)
{
  const ConvDownsampledPass &pass = params.passes[blockIdx.z];
  const int line = (int) (blockIdx.x * 32 + threadIdx.x % 32);
  const int first =
      RUN * (int) (blockIdx.y * CONV_PASS_WARPS + threadIdx.x / 32);
  float sums[RUN] = {};

  if (line >= pass.lines || first >= pass.outputs)
    return;
  sum_run (pass, params.taps[pass.tap_set], line, first, sums);
#pragma unroll
  for (int i = 0; TRANSPOSES && i < RUN; i += 4) {
    *reinterpret_cast<float4 *> (
        &pass.out[line * pass.out_pitch + first + i]) = { sums[i], sums[i + 1],
      sums[i + 2], sums[i + 3] };
  }
#pragma unroll
  for (int i = 0; !TRANSPOSES && i < RUN; i++) {
    if (first + i < pass.outputs)
      pass.out[(first + i) * pass.out_pitch + line] = sums[i];
  }
}

} // namespace

#define INSTANCE(name, threads, Params, call) \
  extern "C" __global__ void __launch_bounds__ (threads) \
      name (const __grid_constant__ Params params) \
  { \
    wait_for_prior_kernel (); \
    call; \
  }

INSTANCE (reduce_bytes, CONV_REDUCE_THREADS, ConvDownsampledParams,
    reduce_tile<1> (params.planes[blockIdx.z]))
INSTANCE (reduce_words, CONV_REDUCE_THREADS, ConvDownsampledParams,
    reduce_tile<2> (params.planes[blockIdx.z]))
INSTANCE (pass_rows, 32 * CONV_PASS_WARPS, ConvPassParams,
    filter_lines<true> (params))
INSTANCE (pass_columns, 32 * CONV_PASS_WARPS, ConvPassParams,
    filter_lines<false> (params))
INSTANCE (expand_bytes, CONV_EXPAND_THREADS, ConvDownsampledParams,
    expand_tile<1> (params.planes[blockIdx.z]))
INSTANCE (expand_words, CONV_EXPAND_THREADS, ConvDownsampledParams,
    expand_tile<2> (params.planes[blockIdx.z]))
