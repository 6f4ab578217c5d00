/* SPDX-License-Identifier: MIT */

#include "lib/context.h"

#include "cpu/backend.h"
#include "cuda/backend.h"
#include "lib/arguments.h"

static gboolean
check_params (const CudaconvContextParams *params, GError **error)
{
  return conv_check_range (
             "backend", params->backend, 0, CUDACONV_BACKEND_CPU, error) &&
      conv_check_range ("device", params->device, 0, G_MAXINT, error);
}

static ConvMatrixBackend *
open_cuda (const CudaconvContextParams *params, GError **error)
{
  g_autoptr (ConvCudaContext) context = params->cuda_context
      ? conv_cuda_context_new_borrowed (params->cuda_context, NULL, NULL, error)
      : conv_cuda_context_new_primary (params->device, error);

  return context ? conv_cuda_matrix_backend_new (context, error) : NULL;
}

static CudaconvContext *
open_context (const CudaconvContextParams *params, GError **error)
{
  CudaconvContext context = { .kind = CUDACONV_BACKEND_CUDA };

  if (params->backend != CUDACONV_BACKEND_CPU)
    context.backend = open_cuda (params, error);
  if (!context.backend && params->backend != CUDACONV_BACKEND_CUDA) {
    /* Keeps the reason for cudaconv_error_message. */
    conv_status_take (g_steal_pointer (error));
    context.kind = CUDACONV_BACKEND_CPU;
    context.backend =
        conv_cpu_matrix_backend_new (MIN (params->threads, G_MAXUINT), error);
  }
  return context.backend ? g_memdup2 (&context, sizeof context) : NULL;
}

CudaconvStatus
cudaconv_context_new (
    const CudaconvContextParams *params, CudaconvContext **context)
{
  CudaconvContextParams wanted = CUDACONV_CONTEXT_PARAMS_INIT;
  GError *error = NULL;

  if (context) {
    *context = conv_read_params (&wanted, params, &error) &&
            check_params (&wanted, &error)
        ? open_context (&wanted, &error)
        : NULL;
  } else {
    conv_check_given ("context", context, &error);
  }
  return conv_status_take (error);
}

void
cudaconv_context_free (CudaconvContext *context)
{
  if (!context)
    return;
  context->backend->funcs->free (context->backend);
  conv_scratch_clear (&context->taps);
  g_free (context);
}

CudaconvBackend
cudaconv_context_get_backend (const CudaconvContext *context)
{
  return context ? context->kind : CUDACONV_BACKEND_AUTO;
}

CudaconvStatus
cudaconv_context_set_stream (CudaconvContext *context, void *stream)
{
  GError *error = NULL;

  if (conv_check_given ("context", context, &error))
    context->backend->funcs->set_stream (context->backend, stream, &error);
  return conv_status_take (error);
}
