/* SPDX-License-Identifier: MIT */

/* From GStreamer's buffers to the core's frames. */
#pragma once

#include "gst/gstcudaconvlayout.h"

ConvFrame gst_cuda_conv_frame_from_mapped (const GstVideoFrame *mapped);

/* The buffer's crop, if the caps describe what it selects from a larger frame.
 * NULL if there is none, or if it lies within the frame of the caps. */
const GstVideoCropMeta *gst_cuda_conv_buffer_get_outer_crop (
    GstBuffer *buffer, const GstVideoInfo *info);

/* Where the frame of the caps starts in the buffer's: at an outer crop. */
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

/* Whether its owner may have only so many, and would run out if downstream held
 * more of them than upstream was told. */
gboolean gst_cuda_conv_buffer_may_be_scarce (GstBuffer *buffer);

/* Whether the buffer's frame is two fields. */
gboolean gst_cuda_conv_buffer_has_fields (
    GstBuffer *buffer, const GstVideoInfo *info);

/* GStreamer rounds the chroma rows of interlaced 4:2:0 up to an even number,
 * and its converters read the added row. This repeats that field's last row
 * into it. */
void gst_cuda_conv_frame_fill_added_row (
    GstVideoFrame *mapped, const GstVideoInfo *info);
