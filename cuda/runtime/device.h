/* SPDX-License-Identifier: MIT */

/* A context and a stream, and memory on them.
 * Except for open, close, enter, drain and set_stream, calls need the context
 * entered. */
#pragma once

#include "cuda/runtime/context.h"
#include "cuda/runtime/driver.h"

typedef struct {
  const ConvCudaDriver *driver;
  CUdevice id;
  ConvCudaContext *context;
  CUstream stream; /* that work is queued on: its own, or a borrowed one */
  CUstream own_stream;
  gint capability;   /* 90 for sm_90 */
  gint compiled_for; /* the same for the code that it runs, once that is probed
                      */
  gint multiprocessors;
  gint max_shared_bytes; /* of a block */
  /* Under a T4's limits, the shared memory that a multiprocessor really has.
   * Otherwise 0. */
  gint unlimited_shared_bytes;
} ConvCudaDevice;

/* Device memory that only grows. Start it zeroed. */
typedef struct {
  guint8 *data;
  gsize size;
} ConvCudaBuffer;

/* `device` starts zeroed. Close it even if this fails. It heeds
 * CUDACONV_LIMITS=t4. */
gboolean conv_cuda_device_open (
    ConvCudaDevice *device, ConvCudaContext *context, GError **error);
void conv_cuda_device_close (ConvCudaDevice *device);

/* The shared memory to give a block that needs `shared_bytes`. Under a T4's
 * limits it is so much that no more blocks run at once than there. */
gint conv_cuda_device_pad_block (
    const ConvCudaDevice *device, gint threads, gint shared_bytes);

gboolean conv_cuda_device_enter (const ConvCudaDevice *device, GError **error);
void conv_cuda_device_leave (const ConvCudaDevice *device);

gboolean conv_cuda_device_wait (const ConvCudaDevice *device, GError **error);

/* The same, with the context entered for the time. */
gboolean conv_cuda_device_drain (const ConvCudaDevice *device, GError **error);

/* NULL stands for its own. A change drains the stream before. */
gboolean conv_cuda_device_set_stream (
    ConvCudaDevice *device, CUstream stream, GError **error);

/* A stream beside the device's, and an event without timing. A failure leaves
 * the handle as it was. */
gboolean conv_cuda_device_new_stream (
    const ConvCudaDevice *device, CUstream *stream, GError **error);
gboolean conv_cuda_device_new_event (
    const ConvCudaDevice *device, CUevent *event, GError **error);

/* What is queued on `later` from now on follows what is on `earlier`. */
gboolean conv_cuda_device_link (const ConvCudaDevice *device, CUevent event,
    CUstream earlier, CUstream later, GError **error);

/* Growing waits for the stream, and loses the contents. */
gboolean conv_cuda_buffer_reserve (ConvCudaBuffer *buffer,
    const ConvCudaDevice *device, gsize size, GError **error);

/* No queued work may use the buffer any more. */
void conv_cuda_buffer_clear (
    ConvCudaBuffer *buffer, const ConvCudaDevice *device);
