/* SPDX-License-Identifier: MIT */

/* separable_mma.cu with a weight for each sample, for 8 bits. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/separable_mma/segment.cuh"
#include "cuda/paths/separable_mma/weighted.cuh"

/* Kernels for a region run only along its edges, where few blocks are needed.
 * So they come in fewer sizes, and may take all registers. */
#define INSTANCE(name, channels, bands, has_region) \
  extern "C" __global__ void __launch_bounds__ ( \
      CONV_SEPARABLE_MMA_THREADS, (has_region) ? 2 : resident_blocks (bands)) \
      name (const __grid_constant__ ConvSeparableMmaParams params) \
  { \
    wait_for_prior_kernel (); \
    filter_segment<WeightedFilter, \
        MmaShape<1, (channels), (bands), \
            conv_separable_mma_warp_bytes ((channels), (has_region)), \
            (has_region)>> (params); \
  }

INSTANCE (alpha_channels4_bands2, 4, 2, false)
INSTANCE (alpha_channels4_bands3, 4, 3, false)
INSTANCE (alpha_channels4_bands4, 4, 4, false)
INSTANCE (alpha_channels4_bands5, 4, 5, false)
INSTANCE (alpha_channels4_bands7, 4, 7, false)
INSTANCE (region_channels1_bands2, 1, 2, true)
INSTANCE (region_channels1_bands4, 1, 4, true)
INSTANCE (region_channels1_bands7, 1, 7, true)
INSTANCE (region_channels3_bands2, 3, 2, true)
INSTANCE (region_channels3_bands4, 3, 4, true)
INSTANCE (region_channels3_bands7, 3, 7, true)
INSTANCE (region_channels4_bands2, 4, 2, true)
INSTANCE (region_channels4_bands4, 4, 4, true)
INSTANCE (region_channels4_bands7, 4, 7, true)
