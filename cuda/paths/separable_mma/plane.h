/* SPDX-License-Identifier: MIT */

/* Turns a fusion into the parameters of kernels/tensor.cu. */
#pragma once

#include "core/plan/plane.h"
#include "cuda/paths/separable_mma/params.h"

#define CONV_SEPARABLE_MMA_MAX_BANDS 7

/* The smallest instance that takes the fusion. It has no bands if none does. */
ConvSeparableMmaShape conv_separable_mma_plane_shape (
    const ConvPlaneOperation *fusion);

/* Whether it needs the kernel's mixing. */
gboolean conv_separable_mma_plane_mixes (const ConvPlaneOperation *fusion);

/* Fills in all but the frames, and for a paired fusion the next plane too.
 * Returns FALSE if half precision is not enough. */
gboolean conv_separable_mma_plane_describe (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *fusion);
