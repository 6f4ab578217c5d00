/* SPDX-License-Identifier: MIT */

/* The whole of this folder in a build without CUDA. No context can be made, and
 * all else needs one. */

#include "core/base/error.h"
#include "cuda/backend.h"
#include "cuda/runtime/pinned.h"

ConvCudaContext *
conv_cuda_context_new_primary (gint device_id, GError **error)
{
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "cudaconv was built without CUDA");
  return NULL;
}

ConvCudaContext *
conv_cuda_context_new_borrowed (
    gpointer handle, gpointer owner, GDestroyNotify release, GError **error)
{
  if (release)
    release (owner);
  return conv_cuda_context_new_primary (-1, error);
}

gboolean
conv_cuda_is_integrated (gint device_id)
{
  return FALSE;
}

gboolean
conv_cuda_has_device (gint device_id)
{
  return FALSE;
}

ConvCudaContext *
conv_cuda_context_ref (ConvCudaContext *context)
{
  g_return_val_if_reached (NULL);
}

void
conv_cuda_context_unref (ConvCudaContext *context)
{
  g_return_if_reached ();
}

ConvBackend *
conv_cuda_backend_new (
    ConvCudaContext *context, guint n_threads, GError **error)
{
  g_return_val_if_reached (NULL);
}

ConvMatrixBackend *
conv_cuda_matrix_backend_new (ConvCudaContext *context, GError **error)
{
  g_return_val_if_reached (NULL);
}

ConvPinned *
conv_pinned_new (ConvCudaContext *context, gsize size)
{
  g_return_val_if_reached (NULL);
}

void
conv_pinned_free (ConvPinned *pinned)
{
  g_return_if_reached ();
}

gboolean
conv_cuda_backend_wait (ConvBackend *backend, GError **error)
{
  g_return_val_if_reached (FALSE);
}
