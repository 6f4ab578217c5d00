/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path: launches kernels/tensor.cu. Except for prepare, calls
 * need the context entered. */
#pragma once

#include "cuda/device.h"

typedef struct ConvTensor ConvTensor;

/* On a card without the kernels' instructions it declines every plan. */
ConvTensor *conv_tensor_new (const ConvCudaDevice *device, GError **error);
void conv_tensor_free (ConvTensor *tensor);

/* Returns the planes of the output that it takes, as bits. NULL takes none. */
guint conv_tensor_prepare (ConvTensor *tensor, const ConvPlan *plan);

/* Whether those planes of a frame are aligned well enough, to 4 bytes. */
gboolean conv_tensor_can_address (
    const ConvTensor *tensor, const ConvFrame *frame);

/* Writes those planes. Both frames are in device memory, and addressable. */
gboolean conv_tensor_run (ConvTensor *tensor, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error);
