/* SPDX-License-Identifier: MIT */

/* Reads the boxes in a buffer's metadata, and carries metadata over to the
 * output. */
#pragma once

#include <gst/video/video.h>

#include "gst/gstcudaconvanalytics.h"

/* Whether `meta` of the input `buffer` belongs on the output too. */
gboolean gst_cuda_conv_meta_is_kept (
    const GstMeta *meta, GstBuffer *buffer, const GstVideoInfo *info);

/* Moves the output's crop, regions of interest, overlays, detections and masks
 * with the picture, and clips the first two to its `size`. `shift` leads from
 * an output pixel to the input's. */
void gst_cuda_conv_meta_move (
    GstBuffer *buffer, ConvPoint shift, ConvSize size);

/* Calls `func` for each region of interest, and as
 * gst_cuda_conv_analytics_each_box does. */
void gst_cuda_conv_meta_each_box (GstBuffer *buffer, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data);
