/* SPDX-License-Identifier: MIT */

/* The shapes that are properties, and their mask. */
#pragma once

#include <gst/gst.h>

#include "core/region/bitmap.h"

/* It owns a reference to each pointer, and what they point to never changes. A
 * property that is unset or bad has NULL. */
typedef struct {
  GArray *rectangles;  /* of ConvRectangle */
  GPtrArray *polygons; /* as conv_polygons_read makes them */
  ConvBitmap bitmap;
} GstCudaConvShapes;

/* `to` takes each kind of shape that `from` has and that it lacks. */
void gst_cuda_conv_shapes_add (
    GstCudaConvShapes *to, const GstCudaConvShapes *from);
void gst_cuda_conv_shapes_clear (GstCudaConvShapes *shapes);

gboolean gst_cuda_conv_shapes_equal (
    const GstCudaConvShapes *a, const GstCudaConvShapes *b);

static inline gboolean
gst_cuda_conv_shapes_are_set (const GstCudaConvShapes *shapes)
{
  return shapes->rectangles || shapes->polygons || shapes->bitmap.codes;
}

/* Keeps their mask from frame to frame. Start it zeroed. */
typedef struct {
  ConvMask *mask;           /* or NULL before the first frame */
  GstCudaConvShapes shapes; /* that it was made of */
  ConvRegions regions;      /* and with */
  ConvSize size;            /* of its frame */

  gchar *warning; /* that some lie outside it, while that is true */
  gboolean has_warned_of_size; /* that it changed under shapes in pixels */
} GstCudaConvFixedMask;

/* Makes `mask` anew if need be. It posts a warning about shapes that do not
 * suit the frame. */
void gst_cuda_conv_fixed_mask_update (GstCudaConvFixedMask *fixed,
    GstElement *element, const GstCudaConvShapes *shapes,
    const ConvRegions *regions, ConvSize size);

void gst_cuda_conv_fixed_mask_clear (GstCudaConvFixedMask *fixed);
