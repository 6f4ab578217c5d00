/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/context.h"

#include "core/base/error.h"
#include "cuda/runtime/driver.h"

struct ConvCudaContext {
  const ConvCudaDriver *driver;
  CUcontext handle;
  gboolean is_primary;
  CUdevice device; /* of a primary one */
  gpointer owner;
  GDestroyNotify release;
};

static gboolean
find_device (const ConvCudaDriver *driver, gint ordinal, CUdevice *device,
    GError **error)
{
  gint count = 0;

  if (!CONV_CUDA_CALL (driver, error, cuDeviceGetCount, &count))
    return FALSE;
  if (ordinal < count)
    return CONV_CUDA_CALL (
        driver, error, cuDeviceGet, device, MAX (ordinal, 0));
  g_set_error (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "there is no device %d: the NVIDIA driver finds %d", ordinal, count);
  return FALSE;
}

gboolean
conv_cuda_has_device (gint device_id)
{
  const ConvCudaDriver *driver = conv_cuda_driver_get (NULL);
  CUdevice device = 0;

  return driver && find_device (driver, device_id, &device, NULL);
}

gboolean
conv_cuda_is_integrated (gint device_id)
{
  const ConvCudaDriver *driver = conv_cuda_driver_get (NULL);
  CUdevice device = 0;
  gint is_integrated = FALSE;

  return driver && find_device (driver, device_id, &device, NULL) &&
      CONV_CUDA_CALL (driver, NULL, cuDeviceGetAttribute, &is_integrated,
          CU_DEVICE_ATTRIBUTE_INTEGRATED, device) &&
      is_integrated;
}

ConvCudaContext *
conv_cuda_context_new_primary (gint device_id, GError **error)
{
  ConvCudaContext context = { .driver = conv_cuda_driver_get (error),
    .is_primary = TRUE };

  if (!context.driver ||
      !find_device (context.driver, device_id, &context.device, error) ||
      !CONV_CUDA_CALL (context.driver, error, cuDevicePrimaryCtxRetain,
          &context.handle, context.device))
    return NULL;
  return g_atomic_rc_box_dup (sizeof context, &context);
}

ConvCudaContext *
conv_cuda_context_new_borrowed (
    gpointer handle, gpointer owner, GDestroyNotify release, GError **error)
{
  ConvCudaContext fields = {
    .driver = conv_cuda_driver_get (error),
    .handle = handle,
    .owner = owner,
    .release = release,
  };
  g_autoptr (ConvCudaContext) context =
      g_atomic_rc_box_dup (sizeof fields, &fields);

  return fields.driver ? g_steal_pointer (&context) : NULL;
}

ConvCudaContext *
conv_cuda_context_ref (ConvCudaContext *context)
{
  return g_atomic_rc_box_acquire (context);
}

static void
context_clear (gpointer data)
{
  const ConvCudaContext *context = data;

  if (context->is_primary)
    context->driver->cuDevicePrimaryCtxRelease_v2 (context->device);
  if (context->release)
    context->release (context->owner);
}

void
conv_cuda_context_unref (ConvCudaContext *context)
{
  g_atomic_rc_box_release_full (context, context_clear);
}

gpointer
conv_cuda_context_get_handle (const ConvCudaContext *context)
{
  return context->handle;
}

const ConvCudaDriver *
conv_cuda_context_get_driver (const ConvCudaContext *context)
{
  return context->driver;
}
