/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvshapeproperties.h"

#include "core/parse/polygons.h"
#include "core/parse/rectangles.h"
#include "gst/gstcudaconvmask.h"

#define COUNT GST_CUDA_CONV_N_SHAPE_PROPERTIES

static gboolean
is_unset (const GValue *value)
{
  const gchar *text =
      G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;

  return !g_value_peek_pointer (value) || (text && !*text);
}

static void
read_shapes (
    guint id, const GValue *value, GstCudaConvShapes *shapes, GError **error)
{
  if (id == PROP_RECTANGLES)
    shapes->rectangles =
        conv_rectangles_read (g_value_get_string (value), error);
  else if (id == PROP_POLYGONS)
    shapes->polygons = conv_polygons_read (g_value_get_string (value), error);
  else if (id == PROP_MASK_LOCATION)
    gst_cuda_conv_mask_read_file (
        g_value_get_string (value), &shapes->bitmap, error);
  else
    gst_cuda_conv_mask_read_sample (
        g_value_get_boxed (value), &shapes->bitmap, error);
}

GstCudaConvShapeProperties
gst_cuda_conv_shape_properties_parse (
    guint id, const gchar *name, const GValue *value)
{
  GstCudaConvShapeProperties change = { 0 };
  GstCudaConvShapeValue *own = &change.values[id - PROP_RECTANGLES];
  g_autoptr (GError) error = NULL;

  if (is_unset (value))
    return change;
  g_value_copy (value, g_value_init (&own->given, G_VALUE_TYPE (value)));
  read_shapes (id, value, &own->shapes, &error);
  g_prefix_error (&error, "Bad %s: ", name);
  own->parse_error = error ? g_ref_string_new (error->message) : NULL;
  return change;
}

static void
swap_value (
    GstCudaConvShapeProperties *a, GstCudaConvShapeProperties *b, guint id)
{
  const GstCudaConvShapeValue first = a->values[id - PROP_RECTANGLES];

  a->values[id - PROP_RECTANGLES] = b->values[id - PROP_RECTANGLES];
  b->values[id - PROP_RECTANGLES] = first;
}

void
gst_cuda_conv_shape_properties_swap (GstCudaConvShapeProperties *properties,
    guint id, GstCudaConvShapeProperties *change)
{
  if (id >= PROP_MASK_LOCATION &&
      G_IS_VALUE (&change->values[id - PROP_RECTANGLES].given))
    swap_value (
        properties, change, id == PROP_MASK ? PROP_MASK_LOCATION : PROP_MASK);
  swap_value (properties, change, id);
}

void
gst_cuda_conv_shape_properties_get (
    const GstCudaConvShapeProperties *properties, guint id, GValue *value)
{
  const GValue *given = &properties->values[id - PROP_RECTANGLES].given;

  if (G_IS_VALUE (given))
    g_value_copy (given, value);
}

gchar *
gst_cuda_conv_shape_properties_collect (
    const GstCudaConvShapeProperties *properties, guint id,
    GstCudaConvShapes *shapes)
{
  gchar *parse_error = NULL;

  for (guint i = 0; i < COUNT; i++) {
    const GstCudaConvShapeValue *value =
        &properties->values[(id - PROP_RECTANGLES + i) % COUNT];

    gst_cuda_conv_shapes_add (shapes, &value->shapes);
    parse_error = parse_error ? parse_error : value->parse_error;
  }
  return parse_error ? g_ref_string_acquire (parse_error) : NULL;
}

void
gst_cuda_conv_shape_properties_clear (GstCudaConvShapeProperties *properties)
{
  for (guint i = 0; i < COUNT; i++) {
    GstCudaConvShapeValue *value = &properties->values[i];

    g_value_unset (&value->given);
    gst_cuda_conv_shapes_clear (&value->shapes);
    g_clear_pointer (&value->parse_error, g_ref_string_release);
  }
}
