/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/device.h"

#define TENSOR_CAPABILITY 80
#define DEPENDENT_LAUNCH_CAPABILITY 90
#define T4_SHARED_BYTES (64 << 10)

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
  device->has_tensor_cores = device->capability >= TENSOR_CAPABILITY;
  if (g_strcmp0 (g_getenv ("CUDACONV_PATH"), "float32") == 0) {
    device->has_tensor_cores = FALSE;
    device->max_shared_bytes = MIN (device->max_shared_bytes, T4_SHARED_BYTES);
  }
  return ok;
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
conv_cuda_device_load (const ConvCudaDevice *device, gconstpointer fatbin,
    CUmodule *module, GError **error)
{
  if (CONV_CUDA_CALL (device->driver, error, cuModuleLoadData, module, fatbin))
    return TRUE;
  g_prefix_error (error,
      "cannot load the kernels on a GPU of compute capability %d.%d: ",
      device->capability / 10, device->capability % 10);
  return FALSE;
}

void
conv_cuda_device_unload (const ConvCudaDevice *device, CUmodule module)
{
  if (module)
    device->driver->cuModuleUnload (module);
}

/* What counts is what the code was compiled for: a new card may run old code.
 */
gboolean
conv_cuda_device_find_kernel (const ConvCudaDevice *device, CUmodule module,
    const gchar *name, gint shared_bytes, ConvCudaKernel *kernel,
    GError **error)
{
  CUfunction function = NULL;
  gint compiled_for = 0;

  if (!CONV_CUDA_CALL (device->driver, error, cuModuleGetFunction, &function,
          module, name) ||
      !CONV_CUDA_CALL (device->driver, error, cuFuncGetAttribute, &compiled_for,
          CU_FUNC_ATTRIBUTE_PTX_VERSION, function) ||
      (shared_bytes > 0 &&
          !CONV_CUDA_CALL (device->driver, error, cuFuncSetAttribute, function,
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes)))
    return FALSE;
  *kernel = (ConvCudaKernel) { function,
    compiled_for >= DEPENDENT_LAUNCH_CAPABILITY };
  return TRUE;
}

gboolean
conv_cuda_device_count_blocks (const ConvCudaDevice *device,
    ConvCudaKernel kernel, gint threads, gint shared_bytes, gint *blocks,
    GError **error)
{
  const gboolean ok = CONV_CUDA_CALL (device->driver, error,
      cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel.function,
      threads, shared_bytes);

  *blocks *= device->multiprocessors;
  return ok;
}

gboolean
conv_cuda_device_launch (const ConvCudaDevice *device,
    const ConvCudaLaunch *launch, gpointer params, GError **error)
{
  CUlaunchAttribute dependent_launch = {
    .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
    .value.programmaticStreamSerializationAllowed = 1,
  };
  const CUlaunchConfig config = {
    .gridDimX = launch->grid[0],
    .gridDimY = launch->grid[1],
    .gridDimZ = launch->grid[2],
    .blockDimX = launch->threads,
    .blockDimY = 1,
    .blockDimZ = 1,
    .sharedMemBytes = launch->shared_bytes,
    .hStream = device->stream,
    .attrs = &dependent_launch,
    .numAttrs = launch->kernel.has_dependent_launch ? 1 : 0,
  };

  return CONV_CUDA_CALL (device->driver, error, cuLaunchKernelEx, &config,
      launch->kernel.function, &params, NULL);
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
