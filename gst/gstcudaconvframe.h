/* SPDX-License-Identifier: MIT */

/* Describes GStreamer's video formats and buffers in the core's terms: a
 * ConvLayout for the caps, and a ConvFrame for each mapped buffer. */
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
  return (ConvInput) {
    .size = gst_cuda_conv_info_size (info),
    .is_interlaced = GST_VIDEO_INFO_IS_INTERLACED (info),
  };
}

/* With `as_fields` a frame is two pictures, whatever the interlace mode. */
ConvLayout gst_cuda_conv_layout_from_info (
    const GstVideoInfo *info, gboolean as_fields);

ConvFrame gst_cuda_conv_frame_from_mapped (const GstVideoFrame *mapped);

/* An outer crop selects the frame that the caps describe from a larger one in
 * the buffer, as videocrop may send it. Returns NULL if the buffer has no crop,
 * or one that lies within the frame of the caps. */
const GstVideoCropMeta *gst_cuda_conv_buffer_get_outer_crop (
    GstBuffer *buffer, const GstVideoInfo *info);

/* The top left corner of the outer crop, or 0,0 without one. */
ConvPoint gst_cuda_conv_buffer_get_origin (
    GstBuffer *buffer, const GstVideoInfo *info);

/* gst_video_frame_map that also makes sure that the buffer holds every row.
 * The planes start at an outer crop. It takes no reference to the buffer. */
gboolean gst_cuda_conv_frame_map (GstVideoFrame *mapped,
    const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags,
    GError **error);

/* Whether an element that ignores GstVideoMeta reads the buffer right. */
gboolean gst_cuda_conv_buffer_has_default_layout (
    GstBuffer *buffer, const GstVideoInfo *info);

/* Whether the buffer's owner may have only a few, and would run out if
 * downstream held on to them. */
gboolean gst_cuda_conv_buffer_may_be_scarce (GstBuffer *buffer);

/* Whether the buffer's frame is two fields. */
gboolean gst_cuda_conv_buffer_has_fields (
    GstBuffer *buffer, const GstVideoInfo *info);

/* GStreamer rounds the chroma rows of interlaced 4:2:0 up to an even number,
 * and its converters read the added row. This repeats that field's last row
 * into it. */
void gst_cuda_conv_frame_fill_added_row (
    GstVideoFrame *mapped, const GstVideoInfo *info);
