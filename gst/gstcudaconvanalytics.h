/* SPDX-License-Identifier: MIT */

/* The object detections of GStreamer 1.24 and later. A build without
 * libgstanalytics finds none. */
#pragma once

#include "gst/gstcudaconvmeta.h"

void gst_cuda_conv_analytics_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data);

/* As gst_cuda_conv_meta_move, but no box is cut. */
void gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift);

/* Whether the buffer may hold detections that this build cannot read. */
gboolean gst_cuda_conv_analytics_are_hidden (GstBuffer *buffer);
