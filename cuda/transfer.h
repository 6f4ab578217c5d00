/* SPDX-License-Identifier: MIT */

/* Frames between host and device. Calls need the context entered. */
#pragma once

#include "cuda/device.h"

#define CONV_CUDA_ROW_ALIGNMENT 128 /* a line of the GPU's cache */

/* Lays a frame out in `buffer`, with rows aligned for the tuned kernels. */
gboolean conv_cuda_frame_reserve (const ConvCudaDevice *device,
    ConvCudaBuffer *buffer, const ConvLayout *layout, ConvFrame *frame,
    GError **error);

/* Queues a copy of a window of pixels, in any direction. */
gboolean conv_cuda_frame_copy (const ConvCudaDevice *device,
    const ConvLayout *layout, const ConvFrame *from, const ConvFrame *to,
    ConvRect pixels, GError **error);
