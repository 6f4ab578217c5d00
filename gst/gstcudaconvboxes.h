/* SPDX-License-Identifier: MIT */

/* Where a frame's boxes come from: the `rectangles`, and its metadata. */
#pragma once

#include <gst/video/video.h>

#include "core/mask.h"

/* What the application asks for. It owns a reference to each pointer, and what
 * they point to does not change. */
typedef struct {
  ConvRegions regions;
  GArray *rectangles; /* of ConvRectangle; NULL if unset or bad */
  gchar *fault;       /* a GRefString: why they cannot be read, or NULL */
  GHashTable *labels; /* case-folded; NULL for all */
} GstCudaConvBoxRequest;

void gst_cuda_conv_box_request_copy (
    GstCudaConvBoxRequest *to, const GstCudaConvBoxRequest *from);
void gst_cuda_conv_box_request_clear (GstCudaConvBoxRequest *request);

/* `text` may be NULL. The first gives a request with nothing but the rectangles
 * or their fault. */
GstCudaConvBoxRequest gst_cuda_conv_boxes_read_rectangles (const gchar *text);
GHashTable *gst_cuda_conv_boxes_read_labels (const gchar *text);

/* NULL if no rectangles count. */
const GArray *gst_cuda_conv_boxes_get_rectangles (
    const GstCudaConvBoxRequest *request);

/* The mask of a buffer with caps of `info`. The quarks of the labels that it
 * meets are added to the set `seen`, unless that is NULL. */
ConvMask *gst_cuda_conv_boxes_collect (const GstCudaConvBoxRequest *request,
    GstBuffer *buffer, const GstVideoInfo *info, GHashTable *seen);
