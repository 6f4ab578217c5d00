/* SPDX-License-Identifier: MIT */

/* Frames as the tuned kernels take them. */
#pragma once

#include "core/plan/plane.h"
#include "core/region/mask.h"
#include "cuda/common/plane_params.h"

/* The least alignment of rows that the kernels for bytes take. */
#define CONV_CUDA_BYTE_ALIGNMENT 4

/* Both frames are in device memory, and can be bound. With a mask, samples of
 * weight 0 may be left out. */
typedef struct {
  const ConvFrame *in, *out;
  ConvRect pixels;
  const ConvMask *mask; /* or NULL */
} ConvCudaJob;

gboolean conv_cuda_can_bind (
    const ConvFrame *frame, gint n_planes, guint alignment);

/* For a window of frame pixels. */
ConvPlaneFrames conv_cuda_bind (const ConvPlaneOperation *fusion,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels);
