/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for separable filters: launches kernels/tensor.cu.
 * Except for reset and take, calls need the context entered. */
#pragma once

#include "cuda/common/binding.h"
#include "cuda/runtime/device.h"

typedef struct ConvSeparableMma ConvSeparableMma;

/* On a card without the kernels' instructions it declines every plane. */
ConvSeparableMma *conv_separable_mma_new (
    const ConvCudaDevice *device, GError **error);
void conv_separable_mma_free (ConvSeparableMma *tensor);

/* Forgets the planes that it has taken. */
void conv_separable_mma_reset (
    ConvSeparableMma *tensor, gboolean writes_residuals);

/* Returns FALSE if it declines. */
gboolean conv_separable_mma_take (
    ConvSeparableMma *tensor, const ConvPlaneOperation *fusion);

/* Writes those planes. */
gboolean conv_separable_mma_run (
    ConvSeparableMma *tensor, const ConvCudaJob *job, GError **error);
