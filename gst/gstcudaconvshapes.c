/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvshapes.h"

#include "core/parse/polygons.h"
#include "core/parse/rectangles.h"
#include "core/region/boxes.h"
#include "core/region/polygon.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* The most that a warning lists. */
#define MAX_SHAPES_SHOWN 8

void
gst_cuda_conv_shapes_add (GstCudaConvShapes *to, const GstCudaConvShapes *from)
{
  if (from->rectangles && !to->rectangles)
    to->rectangles = g_array_ref (from->rectangles);
  if (from->polygons && !to->polygons)
    to->polygons = g_ptr_array_ref (from->polygons);
  if (from->bitmap.codes && !to->bitmap.codes)
    to->bitmap =
        (ConvBitmap) { g_bytes_ref (from->bitmap.codes), from->bitmap.size };
}

void
gst_cuda_conv_shapes_clear (GstCudaConvShapes *shapes)
{
  g_clear_pointer (&shapes->rectangles, g_array_unref);
  g_clear_pointer (&shapes->polygons, g_ptr_array_unref);
  g_clear_pointer (&shapes->bitmap.codes, g_bytes_unref);
}

gboolean
gst_cuda_conv_shapes_equal (
    const GstCudaConvShapes *a, const GstCudaConvShapes *b)
{
  return a->rectangles == b->rectangles && a->polygons == b->polygons &&
      a->bitmap.codes == b->bitmap.codes;
}

/* The shapes that miss the frame. */
typedef struct {
  GString *names;
  guint count;
} Misses;

/* Takes `values`. */
static void
note_miss (Misses *misses, const gchar *kind, guint index, gchar *values)
{
  if (misses->count++ < MAX_SHAPES_SHOWN)
    g_string_append_printf (misses->names, "%s%s %u, \"%s\"",
        misses->count > 1 ? "; " : "", kind, index + 1, values);
  g_free (values);
}

static void
add_rectangles (const GstCudaConvFixedMask *fixed, Misses *misses)
{
  const GArray *rectangles = fixed->shapes.rectangles;

  for (guint i = 0; rectangles && i < rectangles->len; i++) {
    const ConvRectangle *rectangle =
        &g_array_index (rectangles, ConvRectangle, i);
    const ConvArea area = conv_rectangle_place (rectangle, fixed->size);

    conv_mask_add (fixed->mask, area);
    if (!conv_area_is_empty (area) &&
        !conv_area_meets_frame (area, fixed->size))
      note_miss (misses, "rectangle", i, conv_rectangle_to_text (rectangle));
  }
}

static void
add_polygons (const GstCudaConvFixedMask *fixed, Misses *misses)
{
  const GPtrArray *polygons = fixed->shapes.polygons;

  for (guint i = 0; polygons && i < polygons->len; i++) {
    g_autoptr (GArray) corners =
        conv_polygon_place (polygons->pdata[i], fixed->size);

    if (!conv_mask_add_polygon (
            fixed->mask, (gpointer) corners->data, corners->len) &&
        !fixed->mask->has_overflowed)
      note_miss (
          misses, "polygon", i, conv_polygon_to_text (polygons->pdata[i]));
  }
}

static void
warn_of_misses (
    GstCudaConvFixedMask *fixed, GstElement *element, const Misses *misses)
{
  g_autofree gchar *before = g_steal_pointer (&fixed->warning);

  if (misses->count == 0)
    return;
  if (misses->count > MAX_SHAPES_SHOWN)
    g_string_append_printf (
        misses->names, "; and %u more", misses->count - MAX_SHAPES_SHOWN);
  fixed->warning = g_strdup_printf (
      "These shapes lie outside the frame of %dx%d, and cover nothing: %s.",
      fixed->size.width, fixed->size.height, misses->names->str);
  if (g_strcmp0 (fixed->warning, before) != 0)
    GST_ELEMENT_WARNING (
        element, LIBRARY, SETTINGS, ("%s", fixed->warning), (NULL));
}

/* The property that has values in pixels, or NULL. */
static const gchar *
find_pixels (const GstCudaConvShapes *shapes)
{
  if (shapes->rectangles && conv_rectangles_use_pixels (shapes->rectangles))
    return "rectangles";
  return shapes->polygons && conv_polygons_use_pixels (shapes->polygons)
      ? "polygons"
      : NULL;
}

static void
warn_of_new_size (GstCudaConvFixedMask *fixed, GstElement *element,
    const GstCudaConvShapes *shapes, ConvSize size)
{
  if (fixed->has_warned_of_size || !find_pixels (&fixed->shapes) ||
      !find_pixels (shapes))
    return;
  fixed->has_warned_of_size = TRUE;
  GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
      ("The frame size has changed from %dx%d to %dx%d, and the %s are in pixels, so they cover other parts of the picture now. Give them as shares of the frame, such as 12.5%%.",
          fixed->size.width, fixed->size.height, size.width, size.height,
          find_pixels (shapes)),
      (NULL));
}

static void
make_mask (GstCudaConvFixedMask *fixed, GstElement *element)
{
  g_autoptr (GString) names = g_string_new (NULL);
  Misses misses = { names };

  g_clear_pointer (&fixed->mask, conv_mask_unref);
  fixed->mask = conv_mask_new (&fixed->regions, fixed->size);
  add_rectangles (fixed, &misses);
  add_polygons (fixed, &misses);
  if (fixed->shapes.bitmap.codes)
    conv_mask_add_bitmap (fixed->mask, &fixed->shapes.bitmap);
  warn_of_misses (fixed, element, &misses);
}

void
gst_cuda_conv_fixed_mask_update (GstCudaConvFixedMask *fixed,
    GstElement *element, const GstCudaConvShapes *shapes,
    const ConvRegions *regions, ConvSize size)
{
  if (!conv_size_equal (size, fixed->size))
    warn_of_new_size (fixed, element, shapes, size);
  else if (gst_cuda_conv_shapes_equal (shapes, &fixed->shapes) &&
      conv_regions_equal (regions, &fixed->regions))
    return;
  gst_cuda_conv_shapes_clear (&fixed->shapes);
  gst_cuda_conv_shapes_add (&fixed->shapes, shapes);
  fixed->regions = *regions;
  fixed->size = size;
  make_mask (fixed, element);
}

void
gst_cuda_conv_fixed_mask_clear (GstCudaConvFixedMask *fixed)
{
  g_clear_pointer (&fixed->mask, conv_mask_unref);
  gst_cuda_conv_shapes_clear (&fixed->shapes);
  g_free (fixed->warning);
  *fixed = (GstCudaConvFixedMask) { 0 };
}
