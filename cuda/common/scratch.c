/* SPDX-License-Identifier: MIT */

#include "cuda/common/scratch.h"

/* The rest is for taps and other small tables. */
#define ALL_FRAMES 2.95

/* With less, a small frame would have no room for a wide border. */
#define LEAST_BYTES (16 << 20)

/* Weights and residuals may leave the general path nothing of three frames. */
#define LEAST_FRAMES 0.25

#define GRAY_BANDS 4

static gdouble
count_bytes (const ConvLayout *layout)
{
  gdouble bytes = 0;

  for (gint i = 0; i < layout->n_planes; i++)
    bytes += conv_rect_area (
        conv_layout_plane_window (layout, i, conv_layout_rect (layout)));
  return bytes;
}

/* A region's weights take two frames of gray by themselves. */
gint
conv_cuda_residual_rows (const ConvPlan *plan)
{
  const ConvLayout *layout = &plan->out;

  if (plan->weights & CONV_WEIGHT_REGION &&
      conv_layout_channels (layout) == 1 &&
      ALL_FRAMES * count_bytes (layout) > LEAST_BYTES)
    return conv_round_up (
        conv_divide_up (layout->height, GRAY_BANDS), CONV_BLEND_GRID);
  return layout->height;
}

gdouble
conv_cuda_residual_bytes (const ConvPlan *plan)
{
  return count_bytes (&plan->out) * conv_cuda_residual_rows (plan) /
      plan->out.height;
}

gsize
conv_cuda_scratch_limit (const ConvCudaState *state, gdouble other_bytes)
{
  const gdouble frame =
      MAX (count_bytes (&state->plan->in), count_bytes (&state->plan->out));
  const gdouble taken = other_bytes +
      (state->blend_is_soft ? conv_cuda_residual_bytes (state->plan) : 0);

  return (gsize) MAX (
      MAX (ALL_FRAMES * frame, LEAST_BYTES) - taken, LEAST_FRAMES * frame);
}
