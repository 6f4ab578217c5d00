/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvwatch.h"

#include "core/parse/rectangles.h"
#include "gst/gstcudaconvframe.h"

#define PATIENCE_FRAMES 100
#define MAX_RECTANGLES_SHOWN 8

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_watch_clear (GstCudaConvWatch *watch)
{
  g_clear_pointer (&watch->rectangles, g_array_unref);
  g_clear_pointer (&watch->seen, g_hash_table_unref);
  g_clear_pointer (&watch->labels, g_hash_table_unref);
  g_free (watch->outside);
  *watch = (GstCudaConvWatch) { 0 };
}

/* NULL if there are none. */
static gchar *
list_outside (const GArray *rectangles, ConvSize size)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; rectangles && i < rectangles->len; i++) {
    const ConvRectangle *rectangle =
        &g_array_index (rectangles, ConvRectangle, i);
    const ConvArea area = conv_rectangle_place (rectangle, size);

    if (conv_area_is_empty (area) || conv_area_meets_frame (area, size) ||
        count++ >= MAX_RECTANGLES_SHOWN)
      continue;

    g_autofree gchar *values = conv_rectangle_to_text (rectangle);

    g_string_append_printf (
        text, "%srectangle %u, \"%s\"", count > 1 ? "; " : "", i + 1, values);
  }
  if (count > MAX_RECTANGLES_SHOWN)
    g_string_append_printf (
        text, "; and %u more", count - MAX_RECTANGLES_SHOWN);
  return count == 0
      ? NULL
      : g_strdup_printf (
            "These rectangles lie outside the frame of %dx%d, and cover nothing: %s.",
            size.width, size.height, text->str);
}

static void
warn_of_outside (GstCudaConvWatch *watch, GstVideoFilter *filter)
{
  g_autofree gchar *before = watch->outside;

  watch->outside = list_outside (watch->rectangles, watch->size);
  if (watch->outside && g_strcmp0 (watch->outside, before) != 0)
    GST_ELEMENT_WARNING (
        filter, LIBRARY, SETTINGS, ("%s", watch->outside), (NULL));
}

static gboolean
are_in_pixels (const GArray *rectangles)
{
  return rectangles && conv_rectangles_use_pixels (rectangles);
}

void
gst_cuda_conv_watch_rectangles (GstCudaConvWatch *watch, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  GArray *rectangles = gst_cuda_conv_boxes_get_rectangles (request);
  const ConvSize size = gst_cuda_conv_info_size (&filter->in_info);
  const gboolean has_new_size = !conv_size_equal (size, watch->size);

  if (rectangles == watch->rectangles && !has_new_size)
    return;
  if (has_new_size && !watch->has_warned_of_size &&
      are_in_pixels (watch->rectangles) && are_in_pixels (rectangles)) {
    watch->has_warned_of_size = TRUE;
    GST_ELEMENT_WARNING (filter, LIBRARY, SETTINGS,
        ("The frame size has changed from %dx%d to %dx%d, and the rectangles are in pixels, so they cover other parts of the picture now. Give them as shares of the frame, such as 12.5%%.",
            watch->size.width, watch->size.height, size.width, size.height),
        (NULL));
  }
  g_clear_pointer (&watch->rectangles, g_array_unref);
  watch->rectangles = rectangles ? g_array_ref (rectangles) : NULL;
  watch->size = size;
  warn_of_outside (watch, filter);
}

GHashTable *
gst_cuda_conv_watch_expect (
    GstCudaConvWatch *watch, const GstCudaConvBoxRequest *request)
{
  if (request->labels != watch->labels ||
      request->regions.source != watch->source) {
    g_clear_pointer (&watch->labels, g_hash_table_unref);
    watch->labels = request->labels ? g_hash_table_ref (request->labels) : NULL;
    watch->source = request->regions.source;
    watch->is_satisfied = FALSE;
    watch->frames = 0;
  }
  if (watch->is_satisfied)
    return NULL;
  if (!watch->seen)
    watch->seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return watch->seen;
}

static gchar *
list_labels (GHashTable *seen)
{
  g_autoptr (GList) labels =
      g_list_sort (g_hash_table_get_keys (seen), (GCompareFunc) g_strcmp0);
  g_autoptr (GString) text = g_string_new ("The labels seen were");
  gint count = 0;

  for (const GList *at = labels; at && count < GST_CUDA_CONV_MAX_LABELS_SEEN;
      at = at->next)
    g_string_append_printf (
        text, "%s \"%s\"", count++ > 0 ? "," : "", (const gchar *) at->data);
  if (g_hash_table_size (seen) > GST_CUDA_CONV_MAX_LABELS_SEEN)
    g_string_append (text, " and more");
  return g_utf8_make_valid (text->str, -1);
}

/* Then the user counts on a detector, whatever rectangles there are. */
static gboolean
expects_metadata (const GstCudaConvBoxRequest *request)
{
  return request->labels || request->regions.source == CONV_REGION_SOURCE_META;
}

static gchar *
explain_no_box (
    const GstCudaConvWatch *watch, const GstCudaConvBoxRequest *request)
{
  const gboolean takes_metadata =
      request->regions.source != CONV_REGION_SOURCE_RECTANGLES;

  if (watch->seen && g_hash_table_size (watch->seen) > 0)
    return list_labels (watch->seen);
  if (request->labels && !takes_metadata)
    return g_strdup (
        "region-labels has no effect with region-source=rectangles");
  if (watch->rectangles && !expects_metadata (request))
    return g_strdup_printf (
        "The rectangles are empty, or lie outside the frame of %dx%d",
        watch->size.width, watch->size.height);
  return g_strdup (takes_metadata
          ? "No metadata with a label has arrived: the detector has found nothing, or an element after it drops the boxes"
          : "No rectangles are set");
}

static void
warn_of_no_box (GstCudaConvWatch *watch, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  g_autofree gchar *hint = explain_no_box (watch, request);
  const gboolean has_filtered_some =
      watch->rectangles && expects_metadata (request);

  watch->is_satisfied = TRUE;
  GST_ELEMENT_WARNING (filter, LIBRARY, SETTINGS,
      ("region=inside has seen no box in its first %d frame%s, so nothing%s has been filtered. %s.",
          watch->frames, watch->frames == 1 ? "" : "s",
          has_filtered_some ? " but the rectangles" : "", hint),
      (NULL));
}

static gboolean
any_meets_frame (const GArray *detections, ConvSize size)
{
  for (guint i = 0; i < detections->len; i++) {
    if (conv_area_meets_frame (
            g_array_index (detections, ConvDetection, i).area, size))
      return TRUE;
  }
  return FALSE;
}

void
gst_cuda_conv_watch_boxes (GstCudaConvWatch *watch, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request, const GArray *detections,
    const ConvMask *mask)
{
  if (watch->is_satisfied)
    return;
  watch->is_satisfied = expects_metadata (request)
      ? any_meets_frame (detections, gst_cuda_conv_info_size (&filter->in_info))
      : !conv_mask_is_clear (mask);
  if (!watch->is_satisfied && ++watch->frames == PATIENCE_FRAMES)
    warn_of_no_box (watch, filter, request);
}

void
gst_cuda_conv_watch_finish (GstCudaConvWatch *watch, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  if (!watch->is_satisfied && watch->frames > 0)
    warn_of_no_box (watch, filter, request);
}
