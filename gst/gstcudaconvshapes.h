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

/* A mask, and the shapes that it lacks because they miss the frame. */
typedef struct {
  ConvMask *mask; /* or NULL before the first frame */
  GString *names; /* of the first few of those */
  guint n_misses;
} GstCudaConvDrawing;

/* Keeps their mask from frame to frame. Start it zeroed. */
typedef struct {
  GstCudaConvDrawing all;
  /* Kept apart, since they take longest, and others may change with each frame.
   */
  GstCudaConvDrawing polygons;
  GstCudaConvShapes shapes; /* that they were made of */
  ConvRegions regions;      /* and with */
  ConvSize size;            /* of their frame */

  gchar *warning; /* that some lie outside it, while that is true */
  gboolean has_warned_of_size; /* that it changed under shapes in pixels */
} GstCudaConvFixedMask;

/* Makes `all` anew if need be. It posts a warning about shapes that do not
 * suit the frame. */
void gst_cuda_conv_fixed_mask_update (GstCudaConvFixedMask *fixed,
    GstElement *element, const GstCudaConvShapes *shapes,
    const ConvRegions *regions, ConvSize size);

void gst_cuda_conv_fixed_mask_clear (GstCudaConvFixedMask *fixed);
