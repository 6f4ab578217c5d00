/* SPDX-License-Identifier: MIT */

/* From GStreamer's formats and buffers to the core's layouts and frames. */
#pragma once

#include <gst/video/video.h>

#include "core/frame.h"

#define GST_CUDA_CONV_CAPS \
  "video/x-raw, format = (string) { RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, " \
  "xRGB, xBGR, RGB, BGR, NV12, I420, GRAY8 }, " \
  "width = (int) [ 1, 16384 ], height = (int) [ 1, 16384 ], " \
  "framerate = " GST_VIDEO_FPS_RANGE ", interlace-mode = (string) progressive"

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
