/* SPDX-License-Identifier: MIT */

/* Picks the shapes of a frame's metadata that count, by their labels. */
#pragma once

#include "gst/gstcudaconvbox.h"
#include "gst/gstcudaconvproperties.h"

/* A warning lists no more. */
#define GST_CUDA_CONV_MAX_LABELS_SHOWN 32

typedef struct {
  GArray *list;         /* of ConvDetection, in the frame's coordinates */
  gboolean has_wrapped; /* the position of one of them has wrapped round */
  GError *bad_mask;     /* what is wrong with the first mask that is left out */
} GstCudaConvDetections;

/* `origin` is the frame's, in the metadata's coordinates. The set `seen` gets a
 * copy of each label that is met, and may be NULL. */
GstCudaConvDetections gst_cuda_conv_detections_collect (
    GstCudaConvFrameRef frame, const GstCudaConvBoxRequest *request,
    ConvPoint origin, GHashTable *seen);

void gst_cuda_conv_detections_clear (GstCudaConvDetections *detections);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCudaConvDetections, gst_cuda_conv_detections_clear)
