/* SPDX-License-Identifier: MIT */

/* Notes whether each cell of a frame is opaque, transparent or neither. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/survey/params.h"

extern "C" __global__ void
__launch_bounds__ (CONV_SURVEY_CELL_WIDTH)
    survey_cells (const __grid_constant__ ConvSurveyParams params)
{
  wait_for_prior_kernel ();

  const int column = params.left + (int) blockIdx.x;
  const int row = params.top + (int) blockIdx.y;
  /* Past the frame's edge the last pixel is read again. */
  const int x = min (
      column * CONV_SURVEY_CELL_WIDTH + (int) threadIdx.x, params.width - 1);
  const uint8_t *word =
      params.in + sizeof (uint32_t) * ((x + 1) * params.pixel_words - 1);
  uint32_t all = ~0U;
  uint32_t any = 0;

#pragma unroll
  for (int i = 0; i < CONV_SURVEY_CELL_HEIGHT; i++) {
    const int y = min (row * CONV_SURVEY_CELL_HEIGHT + i, params.height - 1);
    const uint32_t bits =
        __ldg (reinterpret_cast<const uint32_t *> (word + y * params.stride));

    all &= bits;
    any |= bits;
  }

  const uint8_t own = conv_alpha_notes (all, any, params.bits);
  const bool is_not_opaque = __syncthreads_or (own & CONV_ALPHA_NOT_OPAQUE);
  const bool is_not_clear = __syncthreads_or (own & CONV_ALPHA_NOT_CLEAR);

  if (threadIdx.x == 0) {
    params.notes[row * params.pitch + column] =
        (is_not_opaque ? CONV_ALPHA_NOT_OPAQUE : 0) |
        (is_not_clear ? CONV_ALPHA_NOT_CLEAR : 0);
  }
}
