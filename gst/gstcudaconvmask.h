/* SPDX-License-Identifier: MIT */

/* Reads pictures that say where a region is: PNG files, samples, and the masks
 * of segmentation metadata. Each error says what is wrong with "it". */
#pragma once

#include <gst/gst.h>

#include "core/region/bitmap.h"
#include "core/region/segmentation.h"

/* These two fill in `bitmap` with a copy of the weights. */
gboolean gst_cuda_conv_mask_read_file (
    const gchar *path, ConvBitmap *bitmap, GError **error);
gboolean gst_cuda_conv_mask_read_sample (
    GstSample *sample, ConvBitmap *bitmap, GError **error);

/* A picture of region ids. */
typedef struct {
  GstBuffer *buffer; /* with a GstVideoMeta */
  gboolean
      is_packed; /* its rows follow each other, whatever stride that names */
} GstCudaConvIdMask;

/* Marks each pixel whose id is neither 0 nor in `left_out`, an array of guint.
 */
ConvSegmentation *gst_cuda_conv_mask_read_ids (
    const GstCudaConvIdMask *mask, const GArray *left_out, GError **error);

/* A picture of how likely each pixel is to belong to an object. */
typedef struct {
  const gfloat *scores; /* row by row */
  gsize bytes;          /* that it has there */
  guint width, height;
  gfloat threshold;
} GstCudaConvScoreMask;

/* Marks each pixel whose score is above the threshold. */
ConvSegmentation *gst_cuda_conv_mask_read_scores (
    const GstCudaConvScoreMask *mask, GError **error);
