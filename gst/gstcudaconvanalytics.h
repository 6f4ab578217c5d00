/* SPDX-License-Identifier: MIT */

/* Reads the object detections of GStreamer 1.24 and later, and the segmentation
 * masks of 1.26. A build without libgstanalytics finds none. */
#pragma once

#include "gst/gstcudaconvbox.h"

/* Calls `func` for each detection, and for each mask without one. For the shape
 * `mask`, a detection's masks take its place. */
void gst_cuda_conv_analytics_each_box (GstBuffer *buffer, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data);

/* `shift` leads from an output pixel to the input's. */
void gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift);

/* Why this build cannot read the buffer's detections, or NULL. */
const gchar *gst_cuda_conv_analytics_explain_unreadable (GstBuffer *buffer);

static inline gint
gst_cuda_conv_shift_position (gint position, gint shift)
{
  return (gint) CLAMP ((gint64) position - shift, G_MININT, G_MAXINT);
}
