/* SPDX-License-Identifier: MIT */

/* Turns a fusion into the parameters of kernels/tensor.cu. */
#pragma once

#include "core/plan/plane.h"
#include "cuda/paths/separable_mma/params.h"

#define CONV_TENSOR_MAX_BANDS 7

/* The smallest instance that takes the fusion. It has no bands if none does. */
ConvTensorShape conv_tensor_plane_shape (const ConvFusion *fusion);

/* Whether it needs the kernel's mixing. */
gboolean conv_tensor_plane_mixes (const ConvFusion *fusion);

/* Fills in all but the frames, and for a paired fusion the next plane too.
 * Returns FALSE if half precision is not enough. */
gboolean conv_tensor_plane_describe (
    ConvTensorPlane *plane, const ConvFusion *fusion);
