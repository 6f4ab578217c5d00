/* SPDX-License-Identifier: MIT */

#include "cuda/paths/table.h"

/* An operation takes the first path that accepts it, so of two that accept the
 * same one, the faster comes first. */
#define PATHS(ROW) \
  ROW (downsampled) \
  ROW (separable_mma) \
  ROW (weighted_mma) \
  ROW (conv2d_mma_f16) \
  ROW (conv2d_f32_5x5) \
  ROW (fused_mma) \
  ROW (conv2d_mma_i8) \
  ROW (conv2d_f32_9x9) \
  ROW (pixel_pointwise) \
  ROW (pixel_filter) \
  ROW (general)

#define DECLARE(name) extern const ConvCudaPath conv_cuda_path_##name;
PATHS (DECLARE)

#define LIST(name) &conv_cuda_path_##name.parent,
const ConvPath *const conv_cuda_paths[] = { PATHS (LIST) NULL };
const gint conv_cuda_n_paths = G_N_ELEMENTS (conv_cuda_paths) - 1;
