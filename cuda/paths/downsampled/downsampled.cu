/* SPDX-License-Identifier: MIT */

/* Long separable filters on a downsampled grid (core/precision/downsampled.h),
 * in float32, for every card. The grid's cells and tiles are fixed to the
 * plane, so a sample is summed in the same order whatever the window. */

#include <algorithm>

#include "cuda/paths/downsampled/direct_expand.cuh"
#include "cuda/paths/downsampled/direct_reduce.cuh"
#include "cuda/paths/downsampled/expand.cuh"
#include "cuda/paths/downsampled/passes.cuh"
#include "cuda/paths/downsampled/reduce.cuh"

/* How many blocks must fit on a multiprocessor, which limits their registers.
 * Other cards than the A100 and the H100 may hold no more than a T4. */
constexpr int
resident_blocks (int threads, int wanted)
{
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
  const int most = std::min (32, 2048 / threads);
#else
  const int most = std::min (16, 1024 / threads);
#endif

  return std::min (wanted, most);
}

#define INSTANCE(name, threads, blocks, Params, ...) \
  extern "C" __global__ void __launch_bounds__ ( \
      threads, resident_blocks (threads, blocks)) \
      name (const __grid_constant__ Params params) \
  { \
    __VA_ARGS__ (params); \
  }

INSTANCE (reduce_steps2, WIDTH, 7, ConvReduceParams, reduce_tile<2, false>)
INSTANCE (reduce_steps4, WIDTH, 6, ConvReduceParams, reduce_tile<4, false>)
INSTANCE (reduce_maps_steps2, WIDTH, 5, ConvReduceParams, reduce_tile<2, true>)
INSTANCE (reduce_maps_steps4, WIDTH, 5, ConvReduceParams, reduce_tile<4, true>)
INSTANCE (pass_rows, WIDTH, 10, ConvPassParams, filter_row)
INSTANCE (pass_columns, WIDTH, 6, ConvGridParams, filter_columns)
INSTANCE (
    expand, WIDTH, 6, ConvExpandParams, expand_segment<false, false, false>)
INSTANCE (expand_source, WIDTH, 5, ConvExpandParams,
    expand_segment<false, true, false>)
INSTANCE (
    expand_maps, WIDTH, 4, ConvExpandParams, expand_segment<false, true, true>)
INSTANCE (expand_weights, WIDTH, 4, ConvExpandParams,
    expand_segment<true, false, false>)
INSTANCE (expand_weights_source, WIDTH, 3, ConvExpandParams,
    expand_segment<true, true, false>)
INSTANCE (expand_weights_maps, WIDTH, 3, ConvExpandParams,
    expand_segment<true, true, true>)
INSTANCE (expand_kernel, CONV_STRIP_MAX_TERMS *WIDTH, 1, ConvExpandParams,
    expand_and_convolve<false>)
INSTANCE (expand_kernel_maps, CONV_STRIP_MAX_TERMS *WIDTH, 1, ConvExpandParams,
    expand_and_convolve<true>)
INSTANCE (direct_reduce_bytes, 32, 20, ConvDirectReduceParams,
    reduce_directly<1, false>)
INSTANCE (direct_reduce_words, 32, 18, ConvDirectReduceParams,
    reduce_directly<2, false>)
INSTANCE (direct_reduce_four, 32, 12, ConvDirectReduceParams,
    reduce_directly<1, true>)
INSTANCE (direct_reduce_four_alpha, 32, 12, ConvDirectReduceParams,
    reduce_directly<1, true, true>)
INSTANCE (direct_expand_bytes, WIDTH, 5, ConvDirectExpandParams,
    expand_directly<1, false, false>)
INSTANCE (direct_expand_bytes_source, WIDTH, 4, ConvDirectExpandParams,
    expand_directly<1, false, true>)
INSTANCE (direct_expand_words, WIDTH, 5, ConvDirectExpandParams,
    expand_directly<2, false, false>)
INSTANCE (direct_expand_words_source, WIDTH, 4, ConvDirectExpandParams,
    expand_directly<2, false, true>)
INSTANCE (direct_expand_four, WIDTH, 4, ConvDirectExpandParams,
    expand_directly<1, true, false>)
INSTANCE (direct_expand_four_source, WIDTH, 4, ConvDirectExpandParams,
    expand_directly<1, true, true>)
INSTANCE (direct_expand_four_alpha, WIDTH, 4, ConvDirectExpandParams,
    expand_directly<1, true, false, true>)
