/* SPDX-License-Identifier: MIT */

/* A color step, weights, a blur and a small kernel in one pass, in any format,
 * for sm_80 and later. */

#include "cuda/paths/fused_mma/blur.cuh"
#include "cuda/strip/walk.cuh"

/* With one term, all that describes it is at a known place. `blocks` are
 * resident at once. */
#define INSTANCE(name, terms, parts, maps, blocks) \
  extern "C" __global__ void __launch_bounds__ ((terms) * WIDTH, blocks) \
      name (const __grid_constant__ ConvFusedParams params) \
  { \
    walk<maps, (terms) == 1, Blur<parts, maps, (maps) && (terms) != 1>> ( \
        params.walk, params); \
  }

INSTANCE (fused_term_parts1, 1, 1, false, 5)
INSTANCE (fused_term_parts2, 1, 2, false, 4)
INSTANCE (fused_term_maps_parts1, 1, 1, true, 4)
INSTANCE (fused_term_maps_parts2, 1, 2, true, 4)
INSTANCE (fused_terms_parts1, CONV_FUSED_MAX_TERMS, 1, false, 1)
INSTANCE (fused_terms_parts2, CONV_FUSED_MAX_TERMS, 2, false, 1)
INSTANCE (fused_terms_maps_parts1, CONV_FUSED_MAX_TERMS, 1, true, 1)
INSTANCE (fused_terms_maps_parts2, CONV_FUSED_MAX_TERMS, 2, true, 1)

/* Three teams alone leave the SM idle at each barrier. A second block gains
 * more than the registers that it spills cost. */
INSTANCE (fused_three_parts1, 3, 1, false, 2)
INSTANCE (fused_three_parts2, 3, 2, false, 2)
INSTANCE (fused_three_maps_parts1, 3, 1, true, 2)
INSTANCE (fused_three_maps_parts2, 3, 2, true, 2)
