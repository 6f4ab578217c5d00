/* SPDX-License-Identifier: MIT */

#include "tests/support/gpu.h"

#include <gmodule.h>

ConvCudaDevice *
gpu_open (void)
{
  ConvCudaDevice *gpu = g_new0 (ConvCudaDevice, 1);
  GError *error = NULL;
  g_autoptr (ConvCudaContext) context =
      conv_cuda_context_new_primary (0, &error);

  if (!context || !conv_cuda_device_open (gpu, context, &error) ||
      !conv_cuda_device_enter (gpu, &error))
    g_error ("%s", error->message);
  return gpu;
}

void
gpu_close (ConvCudaDevice *gpu)
{
  conv_cuda_device_leave (gpu);
  conv_cuda_device_close (gpu);
  g_free (gpu);
}

ConvBackend *
gpu_lend_to_backend (const ConvCudaDevice *gpu)
{
  GError *error = NULL;
  ConvBackend *backend = conv_cuda_backend_new (gpu->context, 0, &error);

  g_assert_no_error (error);
  conv_cuda_backend_set_stream (backend, gpu->stream, &error);
  g_assert_no_error (error);
  return backend;
}

gpointer
gpu_driver_symbol (const gchar *name)
{
  GModule *module = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);
  gpointer symbol = NULL;

  if (!g_module_symbol (module, name, &symbol))
    g_error ("the driver lacks %s", name);
  return symbol;
}

void
gpu_check (const ConvCudaDevice *gpu, CUresult result)
{
  GError *error = NULL;

  conv_cuda_check (gpu->driver, result, "a CUDA call", &error);
  g_assert_no_error (error);
}

ConvCudaBuffer
gpu_buffer_new (const ConvCudaDevice *gpu, gconstpointer data, gsize size)
{
  ConvCudaBuffer buffer = { 0 };
  GError *error = NULL;

  conv_cuda_buffer_reserve (&buffer, gpu, size, &error);
  g_assert_no_error (error);
  if (data) {
    gpu_check (gpu,
        gpu->driver->cuMemcpyHtoDAsync_v2 (
            (CUdeviceptr) buffer.data, data, size, gpu->stream));
  }
  return buffer;
}

GpuPicture
gpu_upload (const ConvCudaDevice *gpu, const Picture *picture)
{
  const GstMapInfo *map = &picture->frame.map[0];
  GpuPicture copy = {
    .buffer = gpu_buffer_new (gpu, map->data, map->size),
    .frame = picture_as_frame (picture),
  };

  copy.frame.memory = CONV_MEMORY_DEVICE;
  for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES (&picture->frame); i++)
    copy.frame.data[i] = copy.buffer.data + (copy.frame.data[i] - map->data);
  return copy;
}

void
gpu_read (
    const ConvCudaDevice *gpu, gconstpointer from, gpointer to, gsize size)
{
  __typeof__ (cuMemcpyDtoHAsync_v2) *copy =
      gpu_driver_symbol ("cuMemcpyDtoHAsync_v2");

  gpu_check (gpu, copy (to, (CUdeviceptr) from, size, gpu->stream));
  gpu_check (gpu, gpu->driver->cuStreamSynchronize (gpu->stream));
}

void
gpu_download (
    const ConvCudaDevice *gpu, const GpuPicture *source, Picture *picture)
{
  const GstMapInfo *map = &picture->frame.map[0];

  gpu_read (gpu, source->buffer.data, map->data, map->size);
}

void
gpu_picture_clear (const ConvCudaDevice *gpu, GpuPicture *picture)
{
  gpu_check (gpu, gpu->driver->cuStreamSynchronize (gpu->stream));
  conv_cuda_buffer_clear (&picture->buffer, gpu);
}
