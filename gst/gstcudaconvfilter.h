/* SPDX-License-Identifier: MIT */

#pragma once

#include <gst/video/gstvideofilter.h>

#define GST_TYPE_CUDA_CONV_FILTER (gst_cuda_conv_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCudaConvFilter, gst_cuda_conv_filter, GST,
    CUDA_CONV_FILTER, GstVideoFilter)

GST_ELEMENT_REGISTER_DECLARE (cudaconvfilter);
