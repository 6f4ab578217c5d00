/* SPDX-License-Identifier: MIT */

/* Turns a plane operation into the parameters of separable_mma.cu. */
#pragma once

#include "core/backend/path.h"
#include "core/precision/half.h"
#include "cuda/paths/separable_mma/params.h"

/* Finds the smallest kernel that takes the operation, or declines. */
gboolean conv_separable_mma_find_shape (const ConvPlaneOperation *op,
    gboolean has_region, ConvSeparableMmaShape *shape, const gchar **reason);

/* Whether it needs the kernel's mixing. */
gboolean conv_separable_mma_mixes (const ConvPlaneOperation *op);

/* Fills in all but the frames, and for packed 4:2:2 the next plane too. Returns
 * FALSE if half precision is not enough. */
gboolean conv_separable_mma_describe (
    ConvSeparableMmaPlane *plane, const ConvPlaneOperation *op);

/* Two parts of that, which filters with weights share: how the input is read,
 * with at least that radius across, and then the taps of one row pass. */
void conv_separable_mma_describe_input (ConvSeparableMmaPlane *plane,
    const ConvPlaneOperation *op, gint least_radius);
void conv_separable_mma_place_taps (ConvSeparableMmaPlane *plane,
    const ConvPlaneOperation *op, gint index, const ConvHalfTaps *taps);
