/* SPDX-License-Identifier: MIT */

/* Where a frame's boxes come from: the `rectangles`, and its metadata. */
#pragma once

#include <gst/video/video.h>

#include "core/region/mask.h"
#include "gst/gstcudaconvproperties.h"

/* NULL if no rectangles count. */
GArray *gst_cuda_conv_boxes_get_rectangles (
    const GstCudaConvBoxRequest *request);

/* Those that count, for a frame of that size. */
void gst_cuda_conv_boxes_add_rectangles (
    const GstCudaConvBoxRequest *request, ConvSize size, ConvMask *mask);

/* The boxes of a buffer's metadata that count. */
typedef struct {
  GArray *list;         /* of ConvDetection; the caller frees it */
  gboolean has_wrapped; /* a converter has spoilt the position of one */
} GstCudaConvDetections;

#define GST_CUDA_CONV_MAX_LABELS_SEEN 32

/* For a buffer with caps of `info`. Copies of the labels that it meets are
 * added to the set `seen`, unless that is NULL or has more than the maximum. */
GstCudaConvDetections gst_cuda_conv_boxes_collect (
    const GstCudaConvBoxRequest *request, GstBuffer *buffer,
    const GstVideoInfo *info, GHashTable *seen);
