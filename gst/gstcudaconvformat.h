/* SPDX-License-Identifier: MIT */

/* From GStreamer's formats and buffers to the core's layouts and frames. */
#pragma once

#include <gst/video/video.h>

#include "core/frame.h"

#define GST_CUDA_CONV_CAPS(side) \
  "video/x-raw, format = (string) { RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, " \
  "xRGB, xBGR, RGB, BGR, NV12, I420, GRAY8 }, " \
  "width = (int) [ 1, " side " ], height = (int) [ 1, " side " ], " \
  "framerate = " GST_VIDEO_FPS_RANGE ", interlace-mode = (string) progressive"

#define GST_CUDA_CONV_SINK_CAPS GST_CUDA_CONV_CAPS ("16384")
/* shape=full adds up to 4094. */
#define GST_CUDA_CONV_SRC_CAPS GST_CUDA_CONV_CAPS ("20478")

static inline ConvSize
gst_cuda_conv_info_size (const GstVideoInfo *info)
{
  return (ConvSize) { info->width, info->height };
}

ConvLayout gst_cuda_conv_layout_from_info (const GstVideoInfo *info);

ConvFrame gst_cuda_conv_frame_from_mapped (const GstVideoFrame *mapped);

/* The buffer's crop, if the caps describe what it selects from a larger frame.
 * NULL if there is none, or if it lies within the frame of the caps. */
const GstVideoCropMeta *gst_cuda_conv_buffer_get_outer_crop (
    GstBuffer *buffer, const GstVideoInfo *info);

/* gst_video_frame_map that also makes sure that the buffer holds every row.
 * The planes start at an outer crop. It takes no reference to the buffer. */
gboolean gst_cuda_conv_frame_map (GstVideoFrame *mapped,
    const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags,
    GError **error);

/* Whether an element that ignores GstVideoMeta reads the buffer right. */
gboolean gst_cuda_conv_buffer_has_default_layout (
    GstBuffer *buffer, const GstVideoInfo *info);
