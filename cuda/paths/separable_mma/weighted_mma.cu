/* SPDX-License-Identifier: MIT */

/* separable_mma.cu with a weight for each sample, for 8 bits. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/separable_mma/segment.cuh"
#include "cuda/paths/separable_mma/weighted.cuh"

template <int BANDS>
__device__ __forceinline__ void
filter_by_alpha (const ConvSeparableMmaParams &params)
{
  using Shape = MmaShape<1, 4, BANDS, conv_warp_bytes (4)>;

  filter_segment<Shape, WeightedFilter<Shape>, WeightedFilter<Shape, true>> (
      params);
}

template <int CHANNELS, int BANDS>
__device__ __forceinline__ void
filter_by_region (const ConvSeparableMmaParams &params)
{
  using Shape = MmaShape<1, CHANNELS, BANDS,
      conv_separable_mma_warp_bytes (CHANNELS, true), true>;

  filter_segment<Shape, WeightedFilter<Shape>> (params);
}

#define INSTANCE(name, blocks, ...) \
  extern "C" __global__ void __launch_bounds__ (CONV_SEPARABLE_MMA_THREADS, \
      blocks) name (const __grid_constant__ ConvSeparableMmaParams params) \
  { \
    wait_for_prior_kernel (); \
    __VA_ARGS__ (params); \
  }

INSTANCE (alpha_channels4_bands2, resident_blocks (2), filter_by_alpha<2>)
INSTANCE (alpha_channels4_bands3, resident_blocks (3), filter_by_alpha<3>)
INSTANCE (alpha_channels4_bands4, resident_blocks (4), filter_by_alpha<4>)
INSTANCE (alpha_channels4_bands5, resident_blocks (5), filter_by_alpha<5>)
INSTANCE (alpha_channels4_bands7, resident_blocks (7), filter_by_alpha<7>)

/* These run only along a region's edges, so they come in fewer sizes. */
INSTANCE (region_channels1_bands2_narrow, 4, filter_by_region<1, 2>)
INSTANCE (region_channels1_bands4_narrow, 4, filter_by_region<1, 4>)
INSTANCE (region_channels1_bands7_narrow, 3, filter_by_region<1, 7>)
INSTANCE (region_channels3_bands2, 2, filter_by_region<3, 2>)
INSTANCE (region_channels3_bands4, 2, filter_by_region<3, 4>)
INSTANCE (region_channels3_bands7, 2, filter_by_region<3, 7>)
INSTANCE (region_channels4_bands2, 2, filter_by_region<4, 2>)
INSTANCE (region_channels4_bands4, 2, filter_by_region<4, 4>)
INSTANCE (region_channels4_bands7, 2, filter_by_region<4, 7>)
