/* SPDX-License-Identifier: MIT */

/* Frames as the kernels for plane operations take them. */
#pragma once

#include "cuda/common/path.h"
#include "cuda/common/plane_params.h"

/* The least alignment of rows that those kernels take. */
#define CONV_CUDA_PLANE_ALIGNMENT 4

gboolean conv_cuda_can_bind (
    const ConvFrame *frame, gint n_planes, guint alignment);

ConvPlaneFrames conv_cuda_bind (
    const ConvPlaneOperation *op, const ConvCudaJob *job);

/* In bytes and rows. */
static inline ConvRect
conv_plane_frames_window (const ConvPlaneFrames *frames)
{
  return (ConvRect) { frames->left, frames->top, frames->right - frames->left,
    frames->bottom - frames->top };
}

static inline gboolean
conv_rows_are_aligned (ConvRows rows, guint alignment)
{
  return ((guintptr) rows.data | rows.stride) % alignment == 0;
}
