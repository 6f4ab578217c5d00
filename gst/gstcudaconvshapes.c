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

static void
drawing_clear (GstCudaConvDrawing *drawing)
{
  g_clear_pointer (&drawing->mask, conv_mask_unref);
  if (drawing->names)
    g_string_free (drawing->names, TRUE);
  *drawing = (GstCudaConvDrawing) { 0 };
}

/* Takes `values`. */
static void
note_miss (
    GstCudaConvDrawing *drawing, const gchar *kind, guint index, gchar *values)
{
  if (drawing->n_misses++ < MAX_SHAPES_SHOWN)
    g_string_append_printf (drawing->names, "%s%s %u, \"%s\"",
        drawing->n_misses > 1 ? "; " : "", kind, index + 1, values);
  g_free (values);
}

/* For the box that was added last. Its ellipse may leave out the frame's
 * corner. */
static gboolean
meets_frame (const ConvMask *mask, ConvArea area, ConvSize frame)
{
  if (!conv_area_meets_frame (area, frame) || mask->parts->len == 0)
    return FALSE;

  const ConvPart *part = conv_mask_part (mask, mask->parts->len - 1);

  if (part->kind != CONV_PART_ELLIPSE)
    return TRUE;

  const ConvPartDetail *axes =
      &g_array_index (mask->details, ConvPartDetail, part->detail);

  return conv_ellipse_holds (axes,
      CLAMP ((gint) axes[0].axis.centre, 0, frame.width - 1),
      CLAMP ((gint) axes[1].axis.centre, 0, frame.height - 1));
}

static void
add_rectangles (
    GstCudaConvDrawing *drawing, const GArray *rectangles, ConvSize size)
{
  for (guint i = 0; rectangles && i < rectangles->len; i++) {
    const ConvRectangle *rectangle =
        &g_array_index (rectangles, ConvRectangle, i);
    const ConvArea area = conv_rectangle_place (rectangle, size);

    conv_mask_add (drawing->mask, area);
    if (!conv_area_is_empty (area) && !meets_frame (drawing->mask, area, size))
      note_miss (drawing, "rectangle", i, conv_rectangle_to_text (rectangle));
  }
}

static void
draw_polygons (GstCudaConvFixedMask *fixed)
{
  const GPtrArray *polygons = fixed->shapes.polygons;
  GstCudaConvDrawing *drawing = &fixed->polygons;

  drawing_clear (drawing);
  drawing->mask = conv_mask_new (&fixed->regions, fixed->size);
  drawing->names = g_string_new (NULL);
  for (guint i = 0;
      polygons && i < polygons->len && !drawing->mask->has_overflowed; i++) {
    g_autoptr (GArray) corners =
        conv_polygon_place (polygons->pdata[i], fixed->size);

    if (!conv_mask_add_polygon (
            drawing->mask, (gpointer) corners->data, corners->len) &&
        !drawing->mask->has_overflowed)
      note_miss (
          drawing, "polygon", i, conv_polygon_to_text (polygons->pdata[i]));
  }
}

static void
draw_all (GstCudaConvFixedMask *fixed)
{
  drawing_clear (&fixed->all);
  fixed->all = (GstCudaConvDrawing) { conv_mask_copy (fixed->polygons.mask),
    g_string_new (fixed->polygons.names->str), fixed->polygons.n_misses };
  add_rectangles (&fixed->all, fixed->shapes.rectangles, fixed->size);
  if (fixed->shapes.bitmap.codes)
    conv_mask_add_bitmap (fixed->all.mask, &fixed->shapes.bitmap);
}

static void
warn_of_misses (GstCudaConvFixedMask *fixed, GstElement *element)
{
  const GstCudaConvDrawing *all = &fixed->all;
  g_autofree gchar *before = g_steal_pointer (&fixed->warning);

  if (all->n_misses == 0)
    return;
  if (all->n_misses > MAX_SHAPES_SHOWN)
    g_string_append_printf (
        all->names, "; and %u more", all->n_misses - MAX_SHAPES_SHOWN);
  fixed->warning = g_strdup_printf (
      "These shapes lie outside the frame of %dx%d, and cover nothing: %s.",
      fixed->size.width, fixed->size.height, all->names->str);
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

void
gst_cuda_conv_fixed_mask_update (GstCudaConvFixedMask *fixed,
    GstElement *element, const GstCudaConvShapes *shapes,
    const ConvRegions *regions, ConvSize size)
{
  const gboolean keeps_polygons = conv_size_equal (size, fixed->size) &&
      conv_regions_equal (regions, &fixed->regions) &&
      shapes->polygons == fixed->shapes.polygons;

  if (keeps_polygons && gst_cuda_conv_shapes_equal (shapes, &fixed->shapes))
    return;
  if (!conv_size_equal (size, fixed->size))
    warn_of_new_size (fixed, element, shapes, size);
  gst_cuda_conv_shapes_clear (&fixed->shapes);
  gst_cuda_conv_shapes_add (&fixed->shapes, shapes);
  fixed->regions = *regions;
  fixed->size = size;
  if (!keeps_polygons)
    draw_polygons (fixed);
  draw_all (fixed);
  warn_of_misses (fixed, element);
}

void
gst_cuda_conv_fixed_mask_clear (GstCudaConvFixedMask *fixed)
{
  drawing_clear (&fixed->all);
  drawing_clear (&fixed->polygons);
  gst_cuda_conv_shapes_clear (&fixed->shapes);
  g_free (fixed->warning);
  *fixed = (GstCudaConvFixedMask) { 0 };
}
