/* SPDX-License-Identifier: MIT */

#include "cuda/common/scratch.h"

/* The rest is for taps and other small tables. */
#define ALL_FRAMES 2.95

/* With less, a small frame would have no room for a wide border. */
#define LEAST_BYTES (16 << 20)

/* A region's weights and residuals leave nothing of three frames of GRAY8. */
#define LEAST_FRAMES 0.25

gdouble
conv_cuda_count_bytes (const ConvLayout *layout)
{
  gdouble bytes = 0;

  for (gint i = 0; i < layout->n_planes; i++)
    bytes += conv_rect_area (
        conv_layout_plane_window (layout, i, conv_layout_rect (layout)));
  return bytes;
}

gsize
conv_cuda_scratch_limit (const ConvCudaState *state, gdouble other_bytes)
{
  const gdouble frame = MAX (conv_cuda_count_bytes (&state->plan->in),
      conv_cuda_count_bytes (&state->plan->out));
  const gdouble taken = other_bytes + (state->blend_is_soft ? frame : 0);

  return (gsize) MAX (
      MAX (ALL_FRAMES * frame, LEAST_BYTES) - taken, LEAST_FRAMES * frame);
}
