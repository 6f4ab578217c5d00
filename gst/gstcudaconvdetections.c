/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvdetections.h"

#include "gst/gstcudaconvmeta.h"

typedef struct {
  GHashTable *labels; /* that count, or NULL for all */
  gboolean hides;     /* what the shapes cover, as region=inside does */
  ConvPoint origin;
  GHashTable *seen;
  GstCudaConvDetections found;
} Collector;

/* Also notes that the label was seen. */
static gboolean
selects_label (const Collector *collector, const gchar *label)
{
  g_autofree gchar *folded =
      collector->labels ? gst_cuda_conv_fold_label (label) : NULL;

  if (collector->seen &&
      g_hash_table_size (collector->seen) <= GST_CUDA_CONV_MAX_LABELS_SHOWN)
    g_hash_table_add (collector->seen, g_strdup (label));
  return !folded || g_hash_table_contains (collector->labels, folded);
}

static const gchar *
quark_text (GQuark quark)
{
  return quark ? g_quark_to_string (quark) : "";
}

static const gchar *
main_label (const GstCudaConvBox *box)
{
  return box->label ? box->label : "";
}

/* Returns whether a class is selected, and lists the ids of the others. */
static gboolean
selects_class (
    const Collector *collector, const GArray *classes, GArray *left_out)
{
  gboolean is_selected = FALSE;

  for (guint i = 0; i < classes->len; i++) {
    const GstCudaConvClass *class =
        &g_array_index (classes, GstCudaConvClass, i);

    if (selects_label (collector, quark_text (class->label)))
      is_selected = TRUE;
    else if (class->has_id)
      g_array_append_val (left_out, class->id);
  }
  return is_selected;
}

/* NULL unless it counts and marks some pixel. If its detection is selected, all
 * of its ids count. */
static ConvSegmentation *
read_mask (
    Collector *collector, const GstCudaConvBox *box, gboolean is_selected)
{
  g_autoptr (GArray) left_out = g_array_new (FALSE, FALSE, sizeof (guint));
  GError **error =
      collector->found.bad_mask ? NULL : &collector->found.bad_mask;

  if (!is_selected &&
      !(box->ids && selects_class (collector, box->classes, left_out)))
    return NULL;

  ConvSegmentation *segmentation = box->ids
      ? gst_cuda_conv_mask_read_ids (box->ids, left_out, error)
      : gst_cuda_conv_mask_read_scores (box->scores, error);

  if (segmentation && conv_segmentation_is_empty (segmentation))
    g_clear_pointer (&segmentation, conv_segmentation_unref);
  return segmentation;
}

/* The label that tells it from other objects when it is held. */
static const gchar *
find_class_name (const GstCudaConvBox *box)
{
  for (const GList *at = box->params; at; at = at->next) {
    const gchar *label = gst_structure_get_string (at->data, "label");

    if (label)
      return label;
  }
  return !box->label && box->ids && box->classes->len > 0
      ? quark_text (g_array_index (box->classes, GstCudaConvClass, 0).label)
      : main_label (box);
}

static void
append (Collector *collector, ConvDetection detection)
{
  detection.area.x -= collector->origin.x;
  detection.area.y -= collector->origin.y;
  g_array_append_val (collector->found.list, detection);
}

/* A mask without a detection may mark a crowd. Its bounds would not show that
 * one person is missing, so each island becomes a detection. */
static void
append_islands (Collector *collector, const GstCudaConvBox *box,
    ConvDetection detection, ConvSegmentation *segmentation)
{
  if (conv_area_is_empty (box->detection.area))
    conv_segmentation_split (segmentation);
  for (guint i = 0; i < conv_segmentation_count_islands (segmentation); i++) {
    detection.segmentation = conv_segmentation_ref (segmentation);
    detection.island = i;
    detection.area = conv_segmentation_place (segmentation, i, box->mask_area);
    append (collector, detection);
  }
}

/* onnxobjectdetector gives all its boxes one type, and the class in `label`. */
static void
add_box (gpointer data, const GstCudaConvBox *box)
{
  Collector *collector = data;
  const gboolean has_mask = box->ids || box->scores;
  gboolean is_selected = selects_label (collector, main_label (box));
  ConvDetection detection = box->detection;

  for (const GList *at = box->params; at; at = at->next) {
    const gchar *label = gst_structure_get_string (at->data, "label");

    is_selected |= label && selects_label (collector, label);
  }

  g_autoptr (ConvSegmentation) segmentation =
      has_mask ? read_mask (collector, box, is_selected) : NULL;

  /* If a mask marks nothing, its detection must still be hidden. */
  if (!segmentation &&
      (!is_selected || conv_area_is_empty (detection.area) ||
          (has_mask && !collector->hides)))
    return;
  detection.label = g_str_hash (find_class_name (box));
  if (segmentation)
    append_islands (collector, box, detection, segmentation);
  else
    append (collector, detection);
  collector->found.has_wrapped |= box->is_wrapped;
}

static void
detection_clear (gpointer data)
{
  g_clear_pointer (
      &((ConvDetection *) data)->segmentation, conv_segmentation_unref);
}

GstCudaConvDetections
gst_cuda_conv_detections_collect (GstCudaConvFrameRef frame,
    const GstCudaConvBoxRequest *request, ConvPoint origin, GHashTable *seen)
{
  Collector collector = {
    .labels = request->labels,
    .hides = request->regions.region == CONV_REGION_INSIDE,
    .origin = origin,
    .seen = seen,
    .found.list = g_array_new (FALSE, FALSE, sizeof (ConvDetection)),
  };

  g_array_set_clear_func (collector.found.list, detection_clear);
  if (request->regions.source != CONV_REGION_SOURCE_RECTANGLES)
    gst_cuda_conv_meta_each_box (
        frame, request->regions.shape, add_box, &collector);
  return collector.found;
}

void
gst_cuda_conv_detections_clear (GstCudaConvDetections *detections)
{
  g_clear_pointer (&detections->list, g_array_unref);
  g_clear_error (&detections->bad_mask);
}
