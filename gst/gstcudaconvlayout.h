/* SPDX-License-Identifier: MIT */

/* The formats that the element takes, and the core's layouts for them. */
#pragma once

#include <gst/video/video.h>

#include "core/filter/validate.h"

#define GST_CUDA_CONV_RGB_FORMATS \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, GBR, RGBP, RGBA64_LE"
#define GST_CUDA_CONV_YUV_FORMATS \
  "NV12, NV21, I420, YV12, Y42B, Y444, YUY2, UYVY, AYUV, VUYA, P010_10LE, " \
  "P016_LE, I420_10LE, I422_10LE, Y444_10LE, Y444_16LE"
#define GST_CUDA_CONV_GRAY_FORMATS "GRAY8, GRAY16_LE"
#define GST_CUDA_CONV_FORMATS \
  GST_CUDA_CONV_RGB_FORMATS ", " GST_CUDA_CONV_YUV_FORMATS \
                            ", " GST_CUDA_CONV_GRAY_FORMATS

/* Without interlace-mode: elements such as textoverlay ask whether their caps
 * are a subset of ours, and caps that lack the field would not be. */
#define GST_CUDA_CONV_CAPS(side) \
  "video/x-raw, format = (string) { " GST_CUDA_CONV_FORMATS " }, " \
  "width = (int) [ 1, " side " ], height = (int) [ 1, " side " ], " \
  "framerate = " GST_VIDEO_FPS_RANGE

#define GST_CUDA_CONV_SINK_CAPS GST_CUDA_CONV_CAPS ("16384")
/* shape=full adds up to 4094. */
#define GST_CUDA_CONV_SRC_CAPS GST_CUDA_CONV_CAPS ("20478")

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
