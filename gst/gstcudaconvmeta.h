/* SPDX-License-Identifier: MIT */

/* Reads the boxes in a buffer's metadata, and carries metadata over to the
 * output. */
#pragma once

#include <gst/video/video.h>

#include "gst/gstcudaconvbox.h"

/* Whether `meta` of the input `buffer` belongs on the output too. */
gboolean gst_cuda_conv_meta_is_kept (
    const GstMeta *meta, GstBuffer *buffer, const GstVideoInfo *info);

/* Moves the output's crop, regions of interest, overlays, detections and masks
 * with the picture, and clips the first two to its `size`. `shift` leads from
 * an output pixel to the input's. */
void gst_cuda_conv_meta_move (
    GstBuffer *buffer, ConvPoint shift, ConvSize size);

/* Calls `func` for each region of interest, detection, mask and DeepStream
 * object. Only the last say which frame of a batch they belong to, so the
 * others count for all. */
void gst_cuda_conv_meta_each_box (GstCudaConvFrameRef frame,
    ConvRegionShape shape, GstCudaConvBoxFunc func, gpointer data);

/* Why that would miss boxes in a buffer of `n_frames`, or NULL. */
const gchar *gst_cuda_conv_meta_explain_unreadable (
    GstBuffer *buffer, guint n_frames);
