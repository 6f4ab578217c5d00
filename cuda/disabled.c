/* SPDX-License-Identifier: MIT */

/* The whole of this folder in a build without CUDA. */

#include "core/error.h"
#include "cuda/backend.h"

ConvBackend *
conv_cuda_backend_new (const ConvCudaOptions *options, GError **error)
{
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "the plugin was built without CUDA");
  return NULL;
}
