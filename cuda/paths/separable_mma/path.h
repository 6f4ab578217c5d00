/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for separable filters: launches kernels/tensor.cu.
 * Except for reset and take, calls need the context entered. */
#pragma once

#include "cuda/common/binding.h"
#include "cuda/runtime/device.h"

typedef struct ConvTensor ConvTensor;

/* On a card without the kernels' instructions it declines every plane. */
ConvTensor *conv_tensor_new (const ConvCudaDevice *device, GError **error);
void conv_tensor_free (ConvTensor *tensor);

/* Forgets the planes that it has taken. */
void conv_tensor_reset (ConvTensor *tensor, gboolean writes_fractions);

/* Returns FALSE if it declines. */
gboolean conv_tensor_take (ConvTensor *tensor, const ConvFusion *fusion);

/* Writes those planes. */
gboolean conv_tensor_run (
    ConvTensor *tensor, const ConvCudaJob *job, GError **error);
