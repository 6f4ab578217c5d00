/* SPDX-License-Identifier: MIT */

/* The formats that the element takes, and the core's layouts for them. */
#pragma once

#include <gst/video/video.h>

#include "core/filter/validate.h"

static inline ConvSize
gst_cuda_conv_info_size (const GstVideoInfo *info)
{
  return (ConvSize) { info->width, info->height };
}

static inline ConvInput
gst_cuda_conv_info_as_input (const GstVideoInfo *info)
{
  return (ConvInput) { gst_cuda_conv_info_size (info),
    GST_VIDEO_INFO_IS_INTERLACED (info) };
}

/* With `as_fields` a frame is two pictures, whatever the interlace mode. */
ConvLayout gst_cuda_conv_layout_from_info (
    const GstVideoInfo *info, gboolean as_fields);
