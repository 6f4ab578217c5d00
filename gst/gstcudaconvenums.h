/* SPDX-License-Identifier: MIT */

/* The types of the element's enum properties. */
#pragma once

#include <glib-object.h>

GType gst_cuda_conv_border_get_type (void);
GType gst_cuda_conv_shape_get_type (void);
GType gst_cuda_conv_response_get_type (void);
GType gst_cuda_conv_alpha_mode_get_type (void);
GType gst_cuda_conv_color_get_type (void);
GType gst_cuda_conv_region_get_type (void);
GType gst_cuda_conv_region_source_get_type (void);
GType gst_cuda_conv_backend_get_type (void);
GType gst_cuda_conv_active_backend_get_type (void);
