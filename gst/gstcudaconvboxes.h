/* SPDX-License-Identifier: MIT */

/* Where a frame's boxes come from: the `rectangles`, and its metadata. */
#pragma once

#include <gst/video/video.h>

#include "core/region/mask.h"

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
