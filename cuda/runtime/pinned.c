/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/pinned.h"

#include <unistd.h>

#include "cuda/runtime/driver.h"

#define PINNED_SHARE 8

static gssize pinned_bytes; /* atomic */

static gssize
pinned_cap (void)
{
  const gchar *text = g_getenv ("CUDACONV_PINNED_MIB");
  guint64 mebibytes = 0;

  if (text &&
      g_ascii_string_to_unsigned (
          text, 10, 0, G_MAXSSIZE >> 20, &mebibytes, NULL))
    return (gssize) mebibytes << 20;
  return sysconf (_SC_PHYS_PAGES) / PINNED_SHARE * sysconf (_SC_PAGESIZE);
}

static gpointer
allocate_pinned (const ConvCudaContext *context, gsize size)
{
  const ConvCudaDriver *driver = conv_cuda_context_get_driver (context);
  CUcontext left = NULL;
  gpointer data = NULL;

  if (driver->cuCtxPushCurrent_v2 (conv_cuda_context_get_handle (context)) !=
      CUDA_SUCCESS)
    return NULL;
  if (driver->cuMemHostAlloc (&data, size, CU_MEMHOSTALLOC_PORTABLE) !=
      CUDA_SUCCESS)
    data = NULL;
  driver->cuCtxPopCurrent_v2 (&left);
  return data;
}

ConvPinned *
conv_pinned_new (ConvCudaContext *context, gsize size)
{
  const gssize before = g_atomic_pointer_add (&pinned_bytes, (gssize) size);
  ConvPinned pinned = { .size = size };

  if (before + (gssize) size <= pinned_cap ())
    pinned.data = allocate_pinned (context, size);
  if (!pinned.data) {
    g_atomic_pointer_add (&pinned_bytes, -(gssize) size);
    return NULL;
  }
  pinned.context = conv_cuda_context_ref (context);
  return g_memdup2 (&pinned, sizeof pinned);
}

void
conv_pinned_free (ConvPinned *pinned)
{
  const ConvCudaDriver *driver = conv_cuda_context_get_driver (pinned->context);
  const gboolean entered =
      driver->cuCtxPushCurrent_v2 (
          conv_cuda_context_get_handle (pinned->context)) == CUDA_SUCCESS;
  CUcontext left = NULL;

  driver->cuMemFreeHost (pinned->data);
  if (entered)
    driver->cuCtxPopCurrent_v2 (&left);
  g_atomic_pointer_add (&pinned_bytes, -(gssize) pinned->size);
  conv_cuda_context_unref (pinned->context);
  g_free (pinned);
}
