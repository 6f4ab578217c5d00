/* SPDX-License-Identifier: MIT */

/* The GTypes of the properties' enums. */
#pragma once

#include <gst/gst.h>

/* The values of the `backend` property. */
typedef enum {
  GST_CUDA_CONV_BACKEND_AUTO,
  GST_CUDA_CONV_BACKEND_CUDA,
  GST_CUDA_CONV_BACKEND_CPU,
} GstCudaConvBackend;

/* The values of the `active-backend` property. */
typedef enum {
  GST_CUDA_CONV_ACTIVE_BACKEND_NONE,
  GST_CUDA_CONV_ACTIVE_BACKEND_CUDA,
  GST_CUDA_CONV_ACTIVE_BACKEND_CPU,
} GstCudaConvActiveBackend;

GType gst_cuda_conv_border_get_type (void);
GType gst_cuda_conv_shape_get_type (void);
GType gst_cuda_conv_response_get_type (void);
GType gst_cuda_conv_alpha_mode_get_type (void);
GType gst_cuda_conv_color_get_type (void);
GType gst_cuda_conv_region_get_type (void);
GType gst_cuda_conv_region_source_get_type (void);
GType gst_cuda_conv_region_shape_get_type (void);
GType gst_cuda_conv_region_effect_get_type (void);
GType gst_cuda_conv_backend_get_type (void);
GType gst_cuda_conv_active_backend_get_type (void);
