/* SPDX-License-Identifier: MIT */

/* Copies frames between host and device. Calls need the context entered. */
#pragma once

#include "core/picture/frame.h"
#include "cuda/runtime/device.h"

#define CONV_CUDA_ROW_ALIGNMENT 128 /* a line of the GPU's cache */

/* Lays a frame out from `base` on, with rows aligned for the tuned kernels.
 * Returns its size. To ask for only that, pass NULL for `base`. */
gsize conv_cuda_frame_lay_out (
    const ConvLayout *layout, guint8 *base, ConvFrame *frame);

/* The same in `buffer`, which grows as needed. */
gboolean conv_cuda_frame_reserve (const ConvCudaDevice *device,
    ConvCudaBuffer *buffer, const ConvLayout *layout, ConvFrame *frame,
    GError **error);

/* The source and the destination of a frame's copy. */
typedef struct {
  const ConvLayout *layout;
  ConvFrame from, to;
} ConvCopy;

/* Queues a copy of a window of pixels, in any direction. */
gboolean conv_cuda_frame_copy (const ConvCudaDevice *device,
    const ConvCopy *copy, ConvRect pixels, CUstream stream, GError **error);

/* The same for a rectangle of one plane's bytes, which needs no layout. */
gboolean conv_cuda_plane_copy (const ConvCudaDevice *device,
    const ConvCopy *copy, gint plane, ConvRect bytes, CUstream stream,
    GError **error);
