/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/upload.h"

#include <string.h>

#include "core/base/error.h"

#define LEAST_BYTES ((gsize) 16 << 10)

/* Our own copy of the data. CUDA may read the source of an asynchronous copy as
 * late as when the stream gets to it, even from pageable memory. */
typedef struct {
  CUevent was_read;
  guint8 bytes[];
} Source;

static Source *
source_new (const ConvCudaDevice *device, gconstpointer data, gsize size,
    GError **error)
{
  g_autofree Source *source = g_try_malloc (sizeof *source + size);

  if (!source) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_NO_MEMORY,
        "out of memory for an upload of %" G_GSIZE_FORMAT " bytes", size);
    return NULL;
  }
  if (!CONV_CUDA_CALL (device->driver, error, cuEventCreate, &source->was_read,
          CU_EVENT_DISABLE_TIMING))
    return NULL;
  if (size > 0)
    memcpy (source->bytes, data, size);
  return g_steal_pointer (&source);
}

static void
source_free (Source *source, const ConvCudaDevice *device)
{
  device->driver->cuEventDestroy_v2 (source->was_read);
  g_free (source);
}

static gboolean
source_queue (const Source *source, const ConvCudaDevice *device, guint8 *to,
    gsize size, GError **error)
{
  if (!CONV_CUDA_CALL (device->driver, error, cuMemcpyHtoDAsync_v2,
          (CUdeviceptr) to, source->bytes, size, device->stream))
    return FALSE;
  if (CONV_CUDA_CALL (device->driver, error, cuEventRecord, source->was_read,
          device->stream))
    return TRUE;
  /* Nothing else can tell when the source may go. */
  conv_cuda_device_wait (device, NULL);
  return FALSE;
}

static gboolean
free_read_sources (
    ConvCudaUpload *upload, const ConvCudaDevice *device, GError **error)
{
  while (!g_queue_is_empty (&upload->sources)) {
    const Source *oldest = g_queue_peek_head (&upload->sources);
    const CUresult result = device->driver->cuEventQuery (oldest->was_read);

    if (result == CUDA_ERROR_NOT_READY)
      break;
    if (!conv_cuda_check (device->driver, result, "cuEventQuery", error))
      return FALSE;
    source_free (g_queue_pop_head (&upload->sources), device);
  }
  return TRUE;
}

gboolean
conv_cuda_upload_send (ConvCudaUpload *upload, const ConvCudaDevice *device,
    gconstpointer data, gsize size, GError **error)
{
  /* Rounded up, so that growing taps seldom have to wait for the stream. */
  const gsize capacity = (gsize) 1 << g_bit_storage (MAX (size, LEAST_BYTES));

  if (!conv_cuda_buffer_reserve (&upload->buffer, device, capacity, error) ||
      !free_read_sources (upload, device, error))
    return FALSE;

  Source *source = source_new (device, data, size, error);

  if (!source)
    return FALSE;
  if (!source_queue (source, device, upload->buffer.data, size, error)) {
    source_free (source, device);
    return FALSE;
  }
  g_queue_push_tail (&upload->sources, source);
  return TRUE;
}

gboolean
conv_cuda_upload_table (ConvCudaUpload *upload, const ConvCudaDevice *device,
    gconstpointer data, gsize size, ConvLaunchTable *table, GError **error)
{
  table->many = NULL;
  if (size <= sizeof table->few) {
    if (size > 0)
      memcpy (table->few, data, size);
    return TRUE;
  }
  if (!conv_cuda_upload_send (upload, device, data, size, error))
    return FALSE;
  table->many = upload->buffer.data;
  return TRUE;
}

void
conv_cuda_upload_clear (ConvCudaUpload *upload, const ConvCudaDevice *device)
{
  conv_cuda_buffer_clear (&upload->buffer, device);
  while (!g_queue_is_empty (&upload->sources))
    source_free (g_queue_pop_head (&upload->sources), device);
}
