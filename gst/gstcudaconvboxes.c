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
  g_autofree gchar *folded =
      collector->labels ? gst_cuda_conv_fold_label (label) : NULL;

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
