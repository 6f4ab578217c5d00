/* SPDX-License-Identifier: MIT */

/* Both passes of a separable filter in one kernel, on the tensor cores. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/separable_mma/filter.cuh"
#include "cuda/paths/separable_mma/segment.cuh"

/* Behind a few boxes, the blend works out its weights meanwhile. Behind the
 * weighted kernels, which fill the card, that takes a tenth longer. */
#define INSTANCE(name, sample_bytes, channels, bands, is_narrow) \
  extern "C" __global__ void __launch_bounds__ ( \
      CONV_SEPARABLE_MMA_THREADS, resident_blocks (bands)) \
      name (const __grid_constant__ ConvSeparableMmaParams params) \
  { \
    wait_for_prior_kernel (); \
    if (params.n_listed > 0) \
      release_next_kernel (); \
    using Shape = MmaShape<(sample_bytes), (channels), (bands), \
        (is_narrow) ? CONV_SEPARABLE_MMA_NARROW : conv_warp_bytes (channels)>; \
    filter_segment<Shape, Filter<Shape>> (params); \
  }

INSTANCE (bytes_channels1_bands2, 1, 1, 2, false)
INSTANCE (bytes_channels1_bands3, 1, 1, 3, false)
INSTANCE (bytes_channels1_bands4, 1, 1, 4, false)
INSTANCE (bytes_channels1_bands5, 1, 1, 5, false)
INSTANCE (bytes_channels1_bands7, 1, 1, 7, false)
INSTANCE (bytes_channels2_bands2, 1, 2, 2, false)
INSTANCE (bytes_channels2_bands3, 1, 2, 3, false)
INSTANCE (bytes_channels2_bands4, 1, 2, 4, false)
INSTANCE (bytes_channels2_bands5, 1, 2, 5, false)
INSTANCE (bytes_channels2_bands7, 1, 2, 7, false)
INSTANCE (bytes_channels3_bands2, 1, 3, 2, false)
INSTANCE (bytes_channels3_bands3, 1, 3, 3, false)
INSTANCE (bytes_channels3_bands4, 1, 3, 4, false)
INSTANCE (bytes_channels3_bands5, 1, 3, 5, false)
INSTANCE (bytes_channels3_bands7, 1, 3, 7, false)
INSTANCE (bytes_channels4_bands2, 1, 4, 2, false)
INSTANCE (bytes_channels4_bands3, 1, 4, 3, false)
INSTANCE (bytes_channels4_bands4, 1, 4, 4, false)
INSTANCE (bytes_channels4_bands5, 1, 4, 5, false)
INSTANCE (bytes_channels4_bands7, 1, 4, 7, false)
INSTANCE (words_channels1_bands2, 2, 1, 2, false)
INSTANCE (words_channels1_bands3, 2, 1, 3, false)
INSTANCE (words_channels1_bands4, 2, 1, 4, false)
INSTANCE (words_channels1_bands5, 2, 1, 5, false)
INSTANCE (words_channels1_bands7, 2, 1, 7, false)
INSTANCE (bytes_channels1_bands5_narrow, 1, 1, 5, true)
INSTANCE (bytes_channels1_bands7_narrow, 1, 1, 7, true)
