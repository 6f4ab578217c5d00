/* SPDX-License-Identifier: MIT */

/* Frames as the tuned kernels take them. */
#pragma once

#include "core/fusion.h"
#include "cuda/kernels/plane_params.h"

/* The least alignment of rows that the kernels for bytes take. */
#define CONV_CUDA_BYTE_ALIGNMENT 4

gboolean conv_cuda_can_bind (
    const ConvFrame *frame, gint n_planes, guint alignment);

/* For a window of frame pixels. */
ConvPlaneFrames conv_cuda_bind (const ConvFusion *fusion, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels);

/* How many cells of a grid that starts at 0 the span begin..end-1 touches. */
static inline gint
conv_cells_touched (gint begin, gint end, gint cell)
{
  return conv_divide_up (end, cell) - begin / cell;
}
