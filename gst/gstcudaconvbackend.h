/* SPDX-License-Identifier: MIT */

/* Where an element is asked to compute, and where it does. */
#pragma once

#include <glib.h>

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
