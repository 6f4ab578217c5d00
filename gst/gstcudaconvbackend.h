/* SPDX-License-Identifier: MIT */

/* Chooses where an element computes, and tells the application on the bus. */
#pragma once

#include <gst/gst.h>

#include "core/backend.h"

typedef enum {
  GST_CUDA_CONV_BACKEND_AUTO,
  GST_CUDA_CONV_BACKEND_CUDA,
  GST_CUDA_CONV_BACKEND_CPU,
} GstCudaConvBackend;

typedef enum {
  GST_CUDA_CONV_ACTIVE_BACKEND_NONE,
  GST_CUDA_CONV_ACTIVE_BACKEND_CUDA,
  GST_CUDA_CONV_ACTIVE_BACKEND_CPU,
} GstCudaConvActiveBackend;

typedef struct {
  GstCudaConvBackend backend;
  gint cuda_device_id;
  guint n_threads;
} GstCudaConvBackendChoice;

/* Returns NULL after posting an error. Sets `active` only on success. */
ConvBackend *gst_cuda_conv_backend_open (GstElement *element,
    const GstCudaConvBackendChoice *choice, GstCudaConvActiveBackend *active);

/* Posts an error that a backend returned for a frame. */
void gst_cuda_conv_backend_post_error (
    GstElement *element, const GError *error);
