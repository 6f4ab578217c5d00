/* SPDX-License-Identifier: MIT */

/* Long separable filters on a downsampled grid (core/precision/downsampled.h).
 * The grid's cells and tiles are fixed to the plane, so a sample is summed in
 * the same order whatever the window. */

#include <algorithm>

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

INSTANCE (pass_rows, WIDTH, 10, ConvPassParams, filter_row)
INSTANCE (pass_columns, WIDTH, 6, ConvGridParams, filter_columns)

#define WITHOUT_KERNEL(name, ...) \
  INSTANCE (reduce_##name, WIDTH, (REDUCING_BLOCKS<Form<__VA_ARGS__>>), \
      ConvReduceParams, reduce_tile<Form<__VA_ARGS__>>) \
  INSTANCE (expand_##name, WIDTH, 4, ConvExpandParams, \
      expand_segment<Form<__VA_ARGS__>, false>) \
  INSTANCE (expand_source_##name, WIDTH, 4, ConvExpandParams, \
      expand_segment<Form<__VA_ARGS__>, true>)

#define WITH_KERNEL(name, ...) \
  INSTANCE (expand_kernel_##name, WIDTH, 4, ConvExpandParams, \
      expand_segment<Form<__VA_ARGS__>, true, true>)

CONV_STRIP_ALL_FORMS (WITHOUT_KERNEL)
CONV_STRIP_SINGLE_FORMS (WITH_KERNEL)
