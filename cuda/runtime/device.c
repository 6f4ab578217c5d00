/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/device.h"

/* What one multiprocessor of a T4 holds. */
#define T4_SHARED_BYTES (64 << 10)
#define T4_THREADS 1024
#define T4_BLOCKS 16

/* From sm_80 on, the driver keeps this much of each block's shared memory. */
#define RESERVED_BYTES 1024

static gboolean
read_attribute (const ConvCudaDevice *device, CUdevice_attribute attribute,
    gint *value, GError **error)
{
  return CONV_CUDA_CALL (device->driver, error, cuDeviceGetAttribute, value,
      attribute, device->id);
}

static gboolean
read_properties (ConvCudaDevice *device, GError **error)
{
  gint major = 0;
  gint minor = 0;
  const gboolean ok =
      CONV_CUDA_CALL (device->driver, error, cuCtxGetDevice, &device->id) &&
      read_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
          &major, error) &&
      read_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
          &minor, error) &&
      read_attribute (device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
          &device->multiprocessors, error) &&
      read_attribute (device,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
          &device->max_shared_bytes, error);

  device->capability = 10 * major + minor;
  if (!ok || g_strcmp0 (g_getenv ("CUDACONV_LIMITS"), "t4") != 0 ||
      device->max_shared_bytes <= T4_SHARED_BYTES)
    return ok;
  device->unlimited_shared_bytes = device->max_shared_bytes + RESERVED_BYTES;
  device->max_shared_bytes = T4_SHARED_BYTES;
  return TRUE;
}

gint
conv_cuda_device_pad_block (
    const ConvCudaDevice *device, gint threads, gint shared_bytes)
{
  if (device->unlimited_shared_bytes == 0)
    return shared_bytes;

  const gint blocks = MIN (MIN (T4_BLOCKS, T4_THREADS / threads),
      T4_SHARED_BYTES / MAX (shared_bytes, 1));

  return MAX (shared_bytes,
      (device->unlimited_shared_bytes / blocks & -RESERVED_BYTES) -
          RESERVED_BYTES);
}

/* A blocking stream, since libgstcuda leaves copies pending on the default one.
 */
gboolean
conv_cuda_device_open (
    ConvCudaDevice *device, ConvCudaContext *context, GError **error)
{
  device->driver = conv_cuda_context_get_driver (context);
  device->context = conv_cuda_context_ref (context);
  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok = read_properties (device, error) &&
      CONV_CUDA_CALL (device->driver, error, cuStreamCreate, &device->stream,
          CU_STREAM_DEFAULT);

  if (ok)
    device->own_stream = device->stream;
  conv_cuda_device_leave (device);
  return ok;
}

void
conv_cuda_device_close (ConvCudaDevice *device)
{
  if (device->own_stream) {
    const gboolean entered = conv_cuda_device_enter (device, NULL);

    device->driver->cuStreamDestroy_v2 (device->own_stream);
    if (entered)
      conv_cuda_device_leave (device);
  }
  g_clear_pointer (&device->context, conv_cuda_context_unref);
  *device = (ConvCudaDevice) { 0 };
}

gboolean
conv_cuda_device_enter (const ConvCudaDevice *device, GError **error)
{
  return conv_cuda_driver_check_process (error) &&
      CONV_CUDA_CALL (device->driver, error, cuCtxPushCurrent_v2,
          conv_cuda_context_get_handle (device->context));
}

void
conv_cuda_device_leave (const ConvCudaDevice *device)
{
  CUcontext context = NULL;

  device->driver->cuCtxPopCurrent_v2 (&context);
}

gboolean
conv_cuda_device_wait (const ConvCudaDevice *device, GError **error)
{
  return CONV_CUDA_CALL (
      device->driver, error, cuStreamSynchronize, device->stream);
}

gboolean
conv_cuda_device_drain (const ConvCudaDevice *device, GError **error)
{
  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok = conv_cuda_device_wait (device, error);

  conv_cuda_device_leave (device);
  return ok;
}

/* Taps and scratch are safe from later work only within one stream. */
gboolean
conv_cuda_device_set_stream (
    ConvCudaDevice *device, CUstream stream, GError **error)
{
  CUstream next = stream ? stream : device->own_stream;
  const gboolean ok =
      next == device->stream || conv_cuda_device_drain (device, error);

  device->stream = next;
  return ok;
}

gboolean
conv_cuda_device_new_event (
    const ConvCudaDevice *device, CUevent *event, GError **error)
{
  CUevent made = NULL;

  if (!CONV_CUDA_CALL (
          device->driver, error, cuEventCreate, &made, CU_EVENT_DISABLE_TIMING))
    return FALSE;
  *event = made;
  return TRUE;
}

gboolean
conv_cuda_device_new_stream (
    const ConvCudaDevice *device, CUstream *stream, GError **error)
{
  CUstream made = NULL;

  if (!CONV_CUDA_CALL (
          device->driver, error, cuStreamCreate, &made, CU_STREAM_NON_BLOCKING))
    return FALSE;
  *stream = made;
  return TRUE;
}

gboolean
conv_cuda_device_link (const ConvCudaDevice *device, CUevent event,
    CUstream earlier, CUstream later, GError **error)
{
  return earlier == later ||
      (CONV_CUDA_CALL (device->driver, error, cuEventRecord, event, earlier) &&
          CONV_CUDA_CALL (
              device->driver, error, cuStreamWaitEvent, later, event, 0));
}

gboolean
conv_cuda_buffer_reserve (ConvCudaBuffer *buffer, const ConvCudaDevice *device,
    gsize size, GError **error)
{
  CUdeviceptr address = 0;

  if (size <= buffer->size)
    return TRUE;
  if (buffer->data && !conv_cuda_device_wait (device, error))
    return FALSE;
  conv_cuda_buffer_clear (buffer, device);
  if (!CONV_CUDA_CALL (device->driver, error, cuMemAlloc_v2, &address, size))
    return FALSE;
  *buffer = (ConvCudaBuffer) { GSIZE_TO_POINTER (address), size };
  return TRUE;
}

void
conv_cuda_buffer_clear (ConvCudaBuffer *buffer, const ConvCudaDevice *device)
{
  if (buffer->data)
    device->driver->cuMemFree_v2 ((CUdeviceptr) buffer->data);
  *buffer = (ConvCudaBuffer) { 0 };
}
