/* SPDX-License-Identifier: MIT */

/* Warns of regions that hold but hide less than the user most likely thinks.
 * Only for the streaming thread. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvboxes.h"

/* What it knows of the stream. Start it zeroed. */
typedef struct {
  GArray *rectangles; /* those of the last frame, or NULL */
  ConvSize size;      /* of that frame */
  gchar *outside;     /* the last warning about them, while it is true */
  gboolean has_warned_of_size;

  GHashTable *labels; /* that it waits for, or NULL */
  ConvRegionSource source;
  gboolean is_satisfied; /* by a box, or by the warning that there is none */
  gint frames;           /* without a box, until then */
  GHashTable *seen;      /* those frames' labels */
} GstCudaConvWatch;

void gst_cuda_conv_watch_clear (GstCudaConvWatch *watch);

void gst_cuda_conv_watch_rectangles (GstCudaConvWatch *watch,
    GstVideoFilter *filter, const GstCudaConvBoxRequest *request);

/* Before a frame's boxes are collected. Other labels or another source start
 * the wait for a box anew. Returns the set that takes the frame's labels, or
 * NULL. */
GHashTable *gst_cuda_conv_watch_expect (
    GstCudaConvWatch *watch, const GstCudaConvBoxRequest *request);

/* For each frame with region=inside, its own detections and its mask. */
void gst_cuda_conv_watch_boxes (GstCudaConvWatch *watch, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request, const GArray *detections,
    const ConvMask *mask);

/* At the end of a stream. */
void gst_cuda_conv_watch_finish (GstCudaConvWatch *watch,
    GstVideoFilter *filter, const GstCudaConvBoxRequest *request);
