/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvboxes.h"

#include "core/text/rectangles.h"
#include "gst/gstcudaconvanalytics.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"

typedef struct {
  ConvMask *mask;
  GHashTable *labels, *seen;
  ConvPoint origin; /* of the frame, as metadata counts */
} Collector;

void
gst_cuda_conv_box_request_copy (
    GstCudaConvBoxRequest *to, const GstCudaConvBoxRequest *from)
{
  gst_cuda_conv_box_request_clear (to);
  *to = (GstCudaConvBoxRequest) {
    from->regions,
    from->rectangles ? g_array_ref (from->rectangles) : NULL,
    from->fault ? g_ref_string_acquire (from->fault) : NULL,
    from->labels ? g_hash_table_ref (from->labels) : NULL,
  };
}

void
gst_cuda_conv_box_request_clear (GstCudaConvBoxRequest *request)
{
  g_clear_pointer (&request->rectangles, g_array_unref);
  g_clear_pointer (&request->fault, g_ref_string_release);
  g_clear_pointer (&request->labels, g_hash_table_unref);
}

GstCudaConvBoxRequest
gst_cuda_conv_boxes_read_rectangles (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  GstCudaConvBoxRequest request = {
    .rectangles = text ? conv_rectangles_read (text, &error) : NULL,
  };

  if (error) {
    g_prefix_error (&error, "Bad rectangles: ");
    request.fault = g_ref_string_new (error->message);
  }
  return request;
}

static gchar *
fold_label (const gchar *label)
{
  g_autofree gchar *valid = g_utf8_make_valid (label ? label : "", -1);

  return g_utf8_casefold (g_strstrip (valid), -1);
}

GHashTable *
gst_cuda_conv_boxes_read_labels (const gchar *text)
{
  g_auto (GStrv) names = g_strsplit (text ? text : "", ",", -1);
  GHashTable *labels =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gchar **name = names; *name; name++)
    g_hash_table_add (labels, fold_label (*name));
  g_hash_table_remove (labels, "");
  if (g_hash_table_size (labels) == 0)
    g_clear_pointer (&labels, g_hash_table_unref);
  return labels;
}

const GArray *
gst_cuda_conv_boxes_get_rectangles (const GstCudaConvBoxRequest *request)
{
  return request->regions.source == CONV_REGION_SOURCE_META
      ? NULL
      : request->rectangles;
}

static void
add_labelled (gpointer data, GQuark label, ConvArea area)
{
  const Collector *collector = data;
  g_autofree gchar *folded =
      collector->labels ? fold_label (g_quark_to_string (label)) : NULL;

  if (collector->seen)
    g_hash_table_add (collector->seen, GUINT_TO_POINTER (label));
  if (folded && !g_hash_table_contains (collector->labels, folded))
    return;
  area.x -= collector->origin.x;
  area.y -= collector->origin.y;
  conv_mask_add (collector->mask, area);
}

ConvMask *
gst_cuda_conv_boxes_collect (const GstCudaConvBoxRequest *request,
    GstBuffer *buffer, const GstVideoInfo *info, GHashTable *seen)
{
  const ConvSize size = gst_cuda_conv_info_size (info);
  const GArray *rectangles = gst_cuda_conv_boxes_get_rectangles (request);
  Collector collector = { conv_mask_new (&request->regions, size),
    request->labels, seen, gst_cuda_conv_buffer_get_origin (buffer, info) };

  for (guint i = 0; rectangles && i < rectangles->len; i++)
    conv_mask_add (collector.mask,
        conv_rectangle_place (
            &g_array_index (rectangles, ConvRectangle, i), size));
  if (request->regions.source != CONV_REGION_SOURCE_RECTANGLES) {
    gst_cuda_conv_meta_each_box (buffer, add_labelled, &collector);
    gst_cuda_conv_analytics_each_box (buffer, add_labelled, &collector);
  }
  return collector.mask;
}
