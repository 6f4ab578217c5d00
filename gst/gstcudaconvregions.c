/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvregions.h"

#include "core/text/rectangles.h"
#include "gst/gstcudaconvanalytics.h"
#include "gst/gstcudaconvlayout.h"

#define PATIENCE_FRAMES 100
#define MAX_LABELS_SHOWN 32

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

typedef GstCudaConvRegionFrame Frame;

void
gst_cuda_conv_regions_clear (GstCudaConvRegions *regions)
{
  g_clear_pointer (&regions->fault, g_ref_string_release);
  g_clear_pointer (&regions->seen, g_hash_table_unref);
  g_free (regions->conflict);
  *regions = (GstCudaConvRegions) { 0 };
}

static const gchar *
region_name (const Frame *frame)
{
  return frame->request->regions.region == CONV_REGION_INSIDE ? "inside"
                                                              : "outside";
}

static gchar *
find_conflict (const Frame *frame)
{
  const GstVideoInfo *in = &frame->filter->in_info;
  const GstVideoInfo *out = &frame->filter->out_info;

  if (!conv_size_equal (
          gst_cuda_conv_info_size (in), gst_cuda_conv_info_size (out))) {
    return g_strdup_printf (
        "region=%s needs an output of the input's size, and shape=%s makes %dx%d of %dx%d",
        region_name (frame),
        frame->settings->shape == CONV_SHAPE_FULL ? "full" : "valid",
        out->width, out->height, in->width, in->height);
  }
  if (GST_VIDEO_INFO_FORMAT (in) != GST_VIDEO_INFO_FORMAT (out)) {
    return g_strdup_printf (
        "region=%s needs an output of the input's format, and the color setting makes %s of %s. Put videoconvert before or after the element",
        region_name (frame), GST_VIDEO_INFO_NAME (out),
        GST_VIDEO_INFO_NAME (in));
  }
  return NULL;
}

static gboolean
has_hidden_boxes (const Frame *frame)
{
  return frame->request->regions.source != CONV_REGION_SOURCE_RECTANGLES &&
      gst_cuda_conv_analytics_are_hidden (frame->buffer);
}

/* Returns FALSE after posting an error. */
static gboolean
report_failure (const Frame *frame, const gchar *cause)
{
  if (frame->is_first) {
    GST_ELEMENT_ERROR (
        frame->filter, LIBRARY, SETTINGS, ("%s.", cause), (NULL));
  } else {
    GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
        ("%s. Meanwhile the whole frame is filtered.", cause), (NULL));
  }
  return !frame->is_first;
}

/* Each bad value has its own string, so the same one set twice warns twice. */
static gboolean
report_fault (GstCudaConvRegions *regions, const Frame *frame)
{
  gchar *fault = frame->request->fault;

  if (fault == regions->fault && !frame->is_first)
    return TRUE;
  g_clear_pointer (&regions->fault, g_ref_string_release);
  regions->fault = g_ref_string_acquire (fault);
  return report_failure (frame, fault);
}

static gboolean
report_conflict (
    GstCudaConvRegions *regions, const Frame *frame, const gchar *conflict)
{
  if (g_strcmp0 (conflict, regions->conflict) == 0 && !frame->is_first)
    return TRUE;
  g_free (regions->conflict);
  regions->conflict = g_strdup (conflict);
  return !conflict || report_failure (frame, conflict);
}

static gboolean
report_hidden_boxes (GstCudaConvRegions *regions, const Frame *frame)
{
  if (regions->has_met_hidden_boxes && !frame->is_first)
    return TRUE;
  regions->has_met_hidden_boxes = TRUE;
  return report_failure (frame,
      "region cannot read analytics metadata, since the plugin was built without gstreamer-analytics-1.0");
}

static void
doubt_filter (GstCudaConvRegions *regions, const Frame *frame)
{
  /* A curve only passes through neutral settings. */
  if (regions->has_doubted_filter ||
      !conv_settings_are_neutral (frame->settings) ||
      gst_object_has_active_control_bindings (GST_OBJECT (frame->filter)))
    return;
  regions->has_doubted_filter = TRUE;
  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("region=%s has no effect, since nothing is filtered. Set sigma to blur.",
          region_name (frame)),
      (NULL));
}

static void
doubt_size (GstCudaConvRegions *regions, const Frame *frame)
{
  const GArray *rectangles =
      gst_cuda_conv_boxes_get_rectangles (frame->request);
  const ConvSize size = gst_cuda_conv_info_size (&frame->filter->in_info);
  const ConvSize before = regions->size;

  regions->size = rectangles && conv_rectangles_use_pixels (rectangles)
      ? size
      : (ConvSize) { 0 };
  if (regions->has_doubted_size || before.width == 0 ||
      regions->size.width == 0 || conv_size_equal (size, before))
    return;
  regions->has_doubted_size = TRUE;
  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("The frame size has changed from %dx%d to %dx%d, and the rectangles are in pixels, so they cover other parts of the picture now. Give them as shares of the frame, such as 12.5%%.",
          before.width, before.height, size.width, size.height),
      (NULL));
}

static gint
compare_labels (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (g_quark_to_string (GPOINTER_TO_UINT (a)),
      g_quark_to_string (GPOINTER_TO_UINT (b)));
}

static gchar *
list_labels (GHashTable *seen)
{
  g_autoptr (GList) quarks =
      g_list_sort (g_hash_table_get_keys (seen), compare_labels);
  g_autoptr (GString) text = g_string_new ("The labels seen were");
  gint count = 0;

  for (const GList *at = quarks; at && count < MAX_LABELS_SHOWN;
      at = at->next) {
    const gchar *label = g_quark_to_string (GPOINTER_TO_UINT (at->data));

    g_string_append_printf (
        text, "%s \"%s\"", count++ > 0 ? "," : "", label ? label : "");
  }
  if (g_hash_table_size (seen) > MAX_LABELS_SHOWN)
    g_string_append (text, " and more");
  return g_utf8_make_valid (text->str, -1);
}

static gchar *
explain_no_box (const GstCudaConvRegions *regions, const Frame *frame)
{
  const GstVideoInfo *info = &frame->filter->in_info;

  if (g_hash_table_size (regions->seen) > 0)
    return list_labels (regions->seen);
  if (gst_cuda_conv_boxes_get_rectangles (frame->request))
    return g_strdup_printf (
        "The rectangles are empty, or lie outside the frame of %dx%d",
        info->width, info->height);
  return g_strdup (
      frame->request->regions.source == CONV_REGION_SOURCE_RECTANGLES
          ? "No rectangles are set"
          : "No metadata with a label has arrived: the detector has found nothing, or an element after it drops the boxes");
}

static void
report_no_box (const GstCudaConvRegions *regions, const Frame *frame)
{
  g_autofree gchar *hint = explain_no_box (regions, frame);

  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("region=inside has seen no box in its first %d frames, so nothing has been filtered. %s.",
          PATIENCE_FRAMES, hint),
      (NULL));
}

static ConvMask *
collect_and_watch (GstCudaConvRegions *regions, const Frame *frame)
{
  const gboolean watches = regions->frames < PATIENCE_FRAMES &&
      frame->request->regions.region == CONV_REGION_INSIDE;

  if (watches && !regions->seen)
    regions->seen = g_hash_table_new (NULL, NULL);

  ConvMask *mask = gst_cuda_conv_boxes_collect (frame->request, frame->buffer,
      &frame->filter->in_info, watches ? regions->seen : NULL);

  if (watches && !conv_mask_is_clear (mask))
    regions->frames = PATIENCE_FRAMES;
  else if (watches && ++regions->frames == PATIENCE_FRAMES)
    report_no_box (regions, frame);
  return mask;
}

gboolean
gst_cuda_conv_regions_find_mask (GstCudaConvRegions *regions,
    const GstCudaConvRegionFrame *frame, ConvMask **mask)
{
  const gboolean is_whole = frame->request->regions.region == CONV_REGION_FRAME;
  g_autofree gchar *conflict = is_whole ? NULL : find_conflict (frame);

  *mask = NULL;
  if (frame->request->fault)
    return report_fault (regions, frame);
  if (!report_conflict (regions, frame, conflict))
    return FALSE;
  if (is_whole || conflict)
    return TRUE;
  if (has_hidden_boxes (frame))
    return report_hidden_boxes (regions, frame);
  doubt_filter (regions, frame);
  doubt_size (regions, frame);
  *mask = collect_and_watch (regions, frame);
  return TRUE;
}
