/* SPDX-License-Identifier: MIT */

/* Reads the boxes in a buffer's metadata, and carries metadata over to the
 * output. A build without libgstanalytics finds no object detections. */
#pragma once

#include <gst/video/video.h>

#include "core/region/regions.h"

/* A box in a buffer's metadata. */
typedef struct {
  ConvDetection detection; /* without its label */
  GQuark type;             /* its main label, or 0 */
  const GList *params;     /* of GstStructure, which may hold more labels */
  /* A converter has wrapped its negative position round to a huge one. The area
   * is then only where the box may be. */
  gboolean is_wrapped;
} GstCudaConvBox;

typedef void (*GstCudaConvBoxFunc) (gpointer data, const GstCudaConvBox *box);

/* Whether `meta` of the input `buffer` belongs on the output too. */
gboolean gst_cuda_conv_meta_is_kept (
    const GstMeta *meta, GstBuffer *buffer, const GstVideoInfo *info);

/* Moves the output's crop, regions of interest, overlays and object detections
 * with the picture, and clips the first two to its `size`. `shift` leads from
 * an output pixel to the input's. */
void gst_cuda_conv_meta_move (
    GstBuffer *buffer, ConvPoint shift, ConvSize size);

/* Calls `func` for each region of interest and each object detection. */
void gst_cuda_conv_meta_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data);

/* Whether the buffer may hold detections that this build cannot read. */
gboolean gst_cuda_conv_meta_has_unreadable_boxes (GstBuffer *buffer);
