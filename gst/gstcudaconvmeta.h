/* SPDX-License-Identifier: MIT */

/* What becomes of a buffer's metadata. */
#pragma once

#include <gst/video/video.h>

#include "core/region/regions.h"

/* A box in a buffer's metadata. */
typedef struct {
  ConvDetection detection; /* without its label */
  GQuark type;
  const GList *params; /* of GstStructure, which may hold more labels */
  /* A converter has spoilt its position. The area is then where it may be. */
  gboolean is_wrapped;
} GstCudaConvBox;

typedef void (*GstCudaConvBoxFunc) (gpointer data, const GstCudaConvBox *box);

/* Whether `meta` of the input `buffer` belongs on the output too. */
gboolean gst_cuda_conv_meta_is_kept (
    const GstMeta *meta, GstBuffer *buffer, const GstVideoInfo *info);

/* Moves the output's crop, regions of interest and overlays with the picture,
 * and cuts the first two to its `size`. `shift` leads from an output pixel to
 * the input's. */
void gst_cuda_conv_meta_move (
    GstBuffer *buffer, ConvPoint shift, ConvSize size);

/* For each region of interest. */
void gst_cuda_conv_meta_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data);
