/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvboxes.h"

#include "core/parse/rectangles.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"

typedef struct {
  GstCudaConvDetections *found;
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
  g_autofree gchar *valid = g_utf8_make_valid (label, -1);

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

GArray *
gst_cuda_conv_boxes_get_rectangles (const GstCudaConvBoxRequest *request)
{
  return request->regions.source == CONV_REGION_SOURCE_META
      ? NULL
      : request->rectangles;
}

/* Also notes that the label was seen. */
static gboolean
selects (const Collector *collector, const gchar *label)
{
  g_autofree gchar *folded = collector->labels ? fold_label (label) : NULL;

  if (collector->seen &&
      g_hash_table_size (collector->seen) <= GST_CUDA_CONV_MAX_LABELS_SEEN)
    g_hash_table_add (collector->seen, g_strdup (label));
  return !folded || g_hash_table_contains (collector->labels, folded);
}

/* onnxobjectdetector gives all its boxes one type, and the class in `label`. */
static void
add_box (gpointer data, const GstCudaConvBox *box)
{
  const Collector *collector = data;
  const gchar *type = box->type ? g_quark_to_string (box->type) : "";
  const gchar *class_name = NULL;
  gboolean is_selected = selects (collector, type);
  ConvDetection detection = box->detection;

  for (const GList *at = box->params; at; at = at->next) {
    const gchar *label = gst_structure_get_string (at->data, "label");

    is_selected |= label && selects (collector, label);
    class_name = class_name ? class_name : label;
  }
  if (!is_selected || conv_area_is_empty (detection.area))
    return;
  detection.label = g_str_hash (class_name ? class_name : type);
  detection.area.x -= collector->origin.x;
  detection.area.y -= collector->origin.y;
  g_array_append_val (collector->found->list, detection);
  collector->found->has_wrapped |= box->is_wrapped;
}

GstCudaConvDetections
gst_cuda_conv_boxes_collect (const GstCudaConvBoxRequest *request,
    GstBuffer *buffer, const GstVideoInfo *info, GHashTable *seen)
{
  GstCudaConvDetections found = { .list = g_array_new (
                                      FALSE, FALSE, sizeof (ConvDetection)) };
  Collector collector = { .found = &found,
    .labels = request->labels,
    .seen = seen,
    .origin = gst_cuda_conv_buffer_get_origin (buffer, info) };

  if (request->regions.source != CONV_REGION_SOURCE_RECTANGLES)
    gst_cuda_conv_meta_each_box (buffer, add_box, &collector);
  return found;
}

void
gst_cuda_conv_boxes_add_rectangles (
    const GstCudaConvBoxRequest *request, ConvSize size, ConvMask *mask)
{
  const GArray *rectangles = gst_cuda_conv_boxes_get_rectangles (request);

  for (guint i = 0; rectangles && i < rectangles->len; i++)
    conv_mask_add (mask,
        conv_rectangle_place (
            &g_array_index (rectangles, ConvRectangle, i), size));
}
