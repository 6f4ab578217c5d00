/* SPDX-License-Identifier: MIT */

/* Uploads small data, such as taps, to device memory. Calls need the context
 * entered. */
#pragma once

#include "cuda/runtime/device.h"
#include "cuda/runtime/table.h"

/* Start it zeroed. */
typedef struct {
  ConvCudaBuffer buffer;
  GQueue sources; /* that the stream may still read, oldest first */
} ConvCudaUpload;

/* Fills the buffer with `data`, which the caller may change on return. The copy
 * is queued on the stream, behind kernels that use the old contents. */
gboolean conv_cuda_upload_send (ConvCudaUpload *upload,
    const ConvCudaDevice *device, gconstpointer data, gsize size,
    GError **error);

/* Puts `data` in the table, and uploads it only if it does not fit there. */
gboolean conv_cuda_upload_table (ConvCudaUpload *upload,
    const ConvCudaDevice *device, gconstpointer data, gsize size,
    ConvLaunchTable *table, GError **error);

/* No queued work may use it any more. */
void conv_cuda_upload_clear (
    ConvCudaUpload *upload, const ConvCudaDevice *device);
