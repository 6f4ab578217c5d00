/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvbackend.h"

#include "core/error.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

static ConvBackend *
open_cuda (GstElement *element, const GstCudaConvBackendChoice *choice)
{
  const ConvCudaOptions options = { .device_id = choice->cuda_device_id };
  g_autoptr (GError) error = NULL;
  ConvBackend *backend = conv_cuda_backend_new (&options, &error);

  if (backend)
    return backend;
  if (choice->backend == GST_CUDA_CONV_BACKEND_CUDA) {
    GST_ELEMENT_ERROR (element, LIBRARY, INIT,
        ("backend=cuda cannot run: %s.", error->message), (NULL));
  } else {
    GST_ELEMENT_WARNING (element, LIBRARY, INIT,
        ("Filtering on the CPU: %s.", error->message),
        ("Set backend=cpu to choose the CPU without this warning."));
  }
  return NULL;
}

static ConvBackend *
open_cpu (GstElement *element, const GstCudaConvBackendChoice *choice)
{
  g_autoptr (GError) error = NULL;
  ConvBackend *backend = conv_cpu_backend_new (choice->n_threads, &error);

  if (!backend) {
    GST_ELEMENT_ERROR (element, RESOURCE, FAILED,
        ("The CPU backend cannot run: %s.", error->message), (NULL));
  }
  return backend;
}

ConvBackend *
gst_cuda_conv_backend_open (GstElement *element,
    const GstCudaConvBackendChoice *choice, GstCudaConvActiveBackend *active)
{
  ConvBackend *backend = NULL;

  if (choice->backend != GST_CUDA_CONV_BACKEND_CPU)
    backend = open_cuda (element, choice);
  if (backend) {
    *active = GST_CUDA_CONV_ACTIVE_BACKEND_CUDA;
    return backend;
  }

  if (choice->backend != GST_CUDA_CONV_BACKEND_CUDA)
    backend = open_cpu (element, choice);
  if (backend)
    *active = GST_CUDA_CONV_ACTIVE_BACKEND_CPU;
  return backend;
}

void
gst_cuda_conv_backend_post_error (GstElement *element, const GError *error)
{
  if (g_error_matches (error, CONV_ERROR, CONV_ERROR_NO_MEMORY)) {
    GST_ELEMENT_ERROR (element, RESOURCE, NO_SPACE_LEFT,
        ("Cannot filter the frame: %s.", error->message), (NULL));
  } else {
    GST_ELEMENT_ERROR (element, LIBRARY, FAILED,
        ("Cannot filter the frame: %s.", error->message), (NULL));
  }
}
