/* SPDX-License-Identifier: MIT */

/* Stores the properties that give fixed shapes. The caller does the locking. */
#pragma once

#include "gst/gstcudaconvparamspecs.h"
#include "gst/gstcudaconvshapes.h"

#define GST_CUDA_CONV_N_SHAPE_PROPERTIES (PROP_MASK - PROP_RECTANGLES + 1)

/* The value of one of them. It is zeroed if that is unset. */
typedef struct {
  GValue given;             /* as it was set */
  GstCudaConvShapes shapes; /* if it could be read */
  gchar *parse_error;       /* if not: a GRefString */
} GstCudaConvShapeValue;

typedef struct {
  GstCudaConvShapeValue values[GST_CUDA_CONV_N_SHAPE_PROPERTIES];
} GstCudaConvShapeProperties;

static inline gboolean
gst_cuda_conv_is_shape_property (guint id)
{
  return id >= PROP_RECTANGLES && id <= PROP_MASK;
}

/* Starts a change: the result holds only this value. It may read a file. `name`
 * is the property's, for the error. */
GstCudaConvShapeProperties gst_cuda_conv_shape_properties_parse (
    guint id, const gchar *name, const GValue *value);

/* Stores it, and leaves the values that it replaces in `change`. */
void gst_cuda_conv_shape_properties_swap (
    GstCudaConvShapeProperties *properties, guint id,
    GstCudaConvShapeProperties *change);

/* Leaves `value` as it is if the property is unset. */
void gst_cuda_conv_shape_properties_get (
    const GstCudaConvShapeProperties *properties, guint id, GValue *value);

/* Adds all shapes to `shapes`. Returns a reference to the error of the property
 * `id` if it has one, else to that of another, or NULL. */
gchar *gst_cuda_conv_shape_properties_collect (
    const GstCudaConvShapeProperties *properties, guint id,
    GstCudaConvShapes *shapes);

void gst_cuda_conv_shape_properties_clear (
    GstCudaConvShapeProperties *properties);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCudaConvShapeProperties, gst_cuda_conv_shape_properties_clear)
