/* SPDX-License-Identifier: MIT */

#include "lib/status.h"

#include "core/base/error.h"

static GPrivate last_message = G_PRIVATE_INIT (g_free);

const char *
cudaconv_error_message (void)
{
  const gchar *message = g_private_get (&last_message);

  return message ? message : "";
}

static CudaconvStatus
find_status (const GError *error)
{
  /* What is not ours comes from starting threads. */
  if (error->domain != CONV_ERROR)
    return CUDACONV_ERROR_UNAVAILABLE;
  switch (error->code) {
    case CONV_ERROR_UNAVAILABLE:
      return CUDACONV_ERROR_UNAVAILABLE;
    case CONV_ERROR_NO_MEMORY:
      return CUDACONV_ERROR_NO_MEMORY;
    case CONV_ERROR_CUDA:
      return CUDACONV_ERROR_CUDA;
    default:
      return CUDACONV_ERROR_ARGUMENT;
  }
}

CudaconvStatus
conv_status_take (GError *error)
{
  g_autoptr (GError) taken = error;

  if (!taken)
    return CUDACONV_OK;
  g_private_replace (&last_message, g_strdup (taken->message));
  return find_status (taken);
}

gboolean
conv_require (gboolean condition, GError **error, const gchar *format, ...)
{
  va_list values;

  if (condition)
    return TRUE;
  va_start (values, format);
  g_propagate_error (error,
      g_error_new_valist (CONV_ERROR, CONV_ERROR_INVALID, format, values));
  va_end (values);
  return FALSE;
}
