/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvregions.h"

#include "gst/gstcudaconvdetections.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* region=inside warns after this many frames without any box. */
#define MAX_FRAMES_WITHOUT_BOX 100

typedef GstCudaConvRegionFrame Frame;

/* The warning that region=inside gets no box. */

/* Other labels or another source start the wait for a box anew. Returns the set
 * that collects the labels seen, or NULL if the wait is over. */
static GHashTable *
update_wait (GstCudaConvBoxWait *wait, const GstCudaConvBoxRequest *request)
{
  if (request->labels != wait->labels ||
      request->regions.source != wait->source) {
    g_clear_pointer (&wait->labels, g_hash_table_unref);
    wait->labels = request->labels ? g_hash_table_ref (request->labels) : NULL;
    wait->source = request->regions.source;
    wait->is_over = FALSE;
    wait->frames = 0;
  }
  if (wait->is_over)
    return NULL;
  if (!wait->seen)
    wait->seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return wait->seen;
}

static gchar *
list_labels (GHashTable *seen)
{
  g_autoptr (GList) labels =
      g_list_sort (g_hash_table_get_keys (seen), (GCompareFunc) g_strcmp0);
  g_autoptr (GString) text = g_string_new ("The labels seen were");
  gint count = 0;

  for (const GList *at = labels; at && count < GST_CUDA_CONV_MAX_LABELS_SHOWN;
      at = at->next)
    g_string_append_printf (
        text, "%s \"%s\"", count++ > 0 ? "," : "", (const gchar *) at->data);
  if (g_hash_table_size (seen) > GST_CUDA_CONV_MAX_LABELS_SHOWN)
    g_string_append (text, " and more");
  return g_utf8_make_valid (text->str, -1);
}

/* Whether the user counts on a detector, whatever fixed shapes there are. */
static gboolean
expects_metadata (const GstCudaConvBoxRequest *request)
{
  return request->labels || request->regions.source == CONV_REGION_SOURCE_META;
}

static gchar *
explain_no_box (
    const GstCudaConvRegions *regions, const GstCudaConvBoxRequest *request)
{
  const gboolean takes_metadata =
      request->regions.source != CONV_REGION_SOURCE_RECTANGLES;

  if (regions->wait.seen && g_hash_table_size (regions->wait.seen) > 0)
    return list_labels (regions->wait.seen);
  if (request->labels && !takes_metadata)
    return g_strdup (
        "region-labels has no effect with region-source=rectangles");
  if (gst_cuda_conv_shapes_are_set (&regions->fixed.shapes) &&
      !expects_metadata (request))
    return g_strdup_printf (
        "The fixed shapes are empty, or lie outside the frame of %dx%d",
        regions->fixed.size.width, regions->fixed.size.height);
  return g_strdup (takes_metadata
          ? "No metadata with a label has arrived: the detector has found nothing, or an element after it drops the boxes"
          : "No rectangles, polygons or mask are set");
}

static void
warn_of_no_box (GstCudaConvRegions *regions, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  g_autofree gchar *hint = explain_no_box (regions, request);
  const gboolean has_filtered_some =
      gst_cuda_conv_shapes_are_set (&regions->fixed.shapes) &&
      expects_metadata (request);

  regions->wait.is_over = TRUE;
  GST_ELEMENT_WARNING (filter, LIBRARY, SETTINGS,
      ("region=inside has seen no box in its first %d frame%s, so nothing%s has been filtered. %s.",
          regions->wait.frames, regions->wait.frames == 1 ? "" : "s",
          has_filtered_some ? " but the fixed shapes" : "", hint),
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

/* For each frame with region=inside. `detections` leave out held boxes. */
static void
wait_for_box (GstCudaConvRegions *regions, const Frame *frame,
    const GArray *detections, const ConvMask *mask)
{
  if (regions->wait.is_over)
    return;
  regions->wait.is_over = expects_metadata (frame->request)
      ? any_meets_frame (
            detections, gst_cuda_conv_info_size (&frame->filter->in_info))
      : !conv_mask_is_clear (mask);
  if (!regions->wait.is_over &&
      ++regions->wait.frames == MAX_FRAMES_WITHOUT_BOX)
    warn_of_no_box (regions, frame->filter, frame->request);
}

/* Regions that cannot be applied. */

static const gchar *
region_name (const Frame *frame)
{
  return frame->request->regions.region == CONV_REGION_INSIDE ? "inside"
                                                              : "outside";
}

/* Why regions do not work with the negotiated caps, or NULL. */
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

static const gchar *
explain_unreadable (const Frame *frame)
{
  return frame->request->regions.source == CONV_REGION_SOURCE_RECTANGLES
      ? NULL
      : gst_cuda_conv_meta_explain_unreadable (frame->buffer, frame->count);
}

/* Posts an error for the first frame and returns FALSE. Later frames only get a
 * warning. */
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
report_parse_error (GstCudaConvRegions *regions, const Frame *frame)
{
  gchar *parse_error = frame->request->parse_error;

  if (parse_error == regions->parse_error && !frame->is_first)
    return TRUE;
  g_clear_pointer (&regions->parse_error, g_ref_string_release);
  regions->parse_error = g_ref_string_acquire (parse_error);
  return report_failure (frame, parse_error);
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
report_unreadable_boxes (
    GstCudaConvRegions *regions, const Frame *frame, const gchar *cause)
{
  if (regions->has_warned_of_unreadable && !frame->is_first)
    return TRUE;
  regions->has_warned_of_unreadable = TRUE;
  return report_failure (frame, cause);
}

static void
warn_if_neutral (GstCudaConvRegions *regions, const Frame *frame)
{
  /* An animated property may only be passing through a neutral value. */
  if (regions->has_warned_of_neutral ||
      !conv_settings_are_neutral (frame->settings) ||
      gst_object_has_active_control_bindings (GST_OBJECT (frame->filter)))
    return;
  regions->has_warned_of_neutral = TRUE;
  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("region=%s has no effect, since nothing is filtered. Set sigma to blur, or region-effect to hide.",
          region_name (frame)),
      (NULL));
}

/* Never an error: one face at the frame's edge must not end the stream. */
static void
report_wrapped_box (GstCudaConvRegions *regions, const Frame *frame)
{
  if (regions->has_warned_of_wrapped)
    return;
  regions->has_warned_of_wrapped = TRUE;
  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("A box lies far beyond the frame: videoconvert or videoscale has wrapped its negative position round. For such a box the whole frame is filtered. Put the element straight after the detector."),
      (NULL));
}

/* The mask. */

/* With region=outside a box keeps pixels sharp, so none is held. */
static guint64
hold_limit (const ConvRegions *asked)
{
  return asked->region == CONV_REGION_INSIDE &&
          asked->source != CONV_REGION_SOURCE_RECTANGLES
      ? asked->hold
      : 0;
}

/* Without shapes from metadata it is the last frame's, which the backend has
 * prepared already. */
static ConvMask *
join_shapes (
    GstCudaConvRegions *regions, const Frame *frame, const ConvHold *hold)
{
  static const GstCudaConvShapes none = { 0 };
  const GstCudaConvBoxRequest *request = frame->request;

  gst_cuda_conv_fixed_mask_update (&regions->fixed, GST_ELEMENT (frame->filter),
      request->regions.source == CONV_REGION_SOURCE_META ? &none
                                                         : &request->shapes,
      &request->regions, gst_cuda_conv_info_size (&frame->filter->in_info));
  if (conv_hold_is_empty (hold))
    return conv_mask_ref (regions->fixed.all.mask);

  ConvMask *mask = conv_mask_copy (regions->fixed.all.mask);

  conv_hold_add_to_mask (hold, mask);
  return mask;
}

/* Returns NULL if the whole frame must be filtered. If that is a failure, it
 * sets `conflict`. */
static ConvMask *
make_mask (GstCudaConvRegions *regions, const Frame *frame,
    const GstCudaConvDetections *found, const ConvHold *hold, gchar **conflict)
{
  warn_if_neutral (regions, frame);

  g_autoptr (ConvMask) mask = join_shapes (regions, frame, hold);

  GST_LOG_OBJECT (frame->filter,
      "region=%s: %d shapes in the mask, %u selected from this frame's metadata",
      region_name (frame), mask->n_shapes, found->list->len);
  if (frame->request->regions.region == CONV_REGION_INSIDE)
    wait_for_box (regions, frame, found->list, mask);
  if (found->bad_mask)
    *conflict =
        g_strconcat ("Bad segmentation mask: ", found->bad_mask->message, NULL);
  else if (mask->has_overflowed)
    *conflict = g_strdup_printf (
        "The polygons and segmentation masks are too intricate: their outlines cut the rows into more than %d runs of pixels, or cross rows more than %d times",
        CONV_MASK_MAX_RUNS, CONV_MASK_MAX_CROSSINGS);
  else if (found->has_wrapped)
    report_wrapped_box (regions, frame);
  else
    return g_steal_pointer (&mask);
  return NULL;
}

/* For one of the buffer's frames. Unless it `can_apply` regions, it only holds
 * the boxes, which later frames need. It sets `conflict` unless that is set. */
static ConvMask *
find_mask (GstCudaConvRegions *regions, const Frame *frame, guint index,
    gboolean can_apply, gchar **conflict)
{
  const GstCudaConvFrameRef ref = { frame->buffer, index, frame->count };
  g_auto (GstCudaConvDetections) found = gst_cuda_conv_detections_collect (ref,
      frame->request,
      gst_cuda_conv_buffer_get_origin (frame->buffer, &frame->filter->in_info),
      update_wait (&regions->wait, frame->request));
  const ConvHold *hold = gst_cuda_conv_holds_update (&regions->holds,
      frame->filter, ref, found.list, hold_limit (&frame->request->regions));
  g_autofree gchar *later_conflict = NULL;

  return can_apply ? make_mask (regions, frame, &found, hold,
                         *conflict ? &later_conflict : conflict)
                   : NULL;
}

static gboolean
find_partial_masks (
    GstCudaConvRegions *regions, const Frame *frame, GPtrArray *masks)
{
  g_autofree gchar *conflict = find_conflict (frame);
  const gchar *unreadable = conflict ? NULL : explain_unreadable (frame);
  const gboolean can_apply =
      !frame->request->parse_error && !conflict && !unreadable;

  for (guint i = 0; i < frame->count; i++)
    masks->pdata[i] = find_mask (regions, frame, i, can_apply, &conflict);
  if (frame->request->parse_error)
    return report_parse_error (regions, frame);
  return report_conflict (regions, frame, conflict) &&
      (!unreadable || report_unreadable_boxes (regions, frame, unreadable));
}

static void
mask_unref (gpointer mask)
{
  if (mask)
    conv_mask_unref (mask);
}

gboolean
gst_cuda_conv_regions_find_masks (GstCudaConvRegions *regions,
    const GstCudaConvRegionFrame *frame, GPtrArray **masks)
{
  *masks = g_ptr_array_new_with_free_func (mask_unref);
  g_ptr_array_set_size (*masks, (gint) frame->count);
  if (frame->request->regions.region != CONV_REGION_FRAME)
    return find_partial_masks (regions, frame, *masks);
  gst_cuda_conv_regions_flush (regions);
  return frame->request->parse_error ? report_parse_error (regions, frame)
                                     : report_conflict (regions, frame, NULL);
}

void
gst_cuda_conv_regions_clear (GstCudaConvRegions *regions)
{
  g_clear_pointer (&regions->parse_error, g_ref_string_release);
  gst_cuda_conv_fixed_mask_clear (&regions->fixed);
  g_clear_pointer (&regions->wait.labels, g_hash_table_unref);
  g_clear_pointer (&regions->wait.seen, g_hash_table_unref);
  gst_cuda_conv_holds_clear (&regions->holds);
  g_free (regions->conflict);
  *regions = (GstCudaConvRegions) { 0 };
}

void
gst_cuda_conv_regions_flush (GstCudaConvRegions *regions)
{
  gst_cuda_conv_holds_clear (&regions->holds);
}

void
gst_cuda_conv_regions_finish (GstCudaConvRegions *regions,
    GstVideoFilter *filter, const GstCudaConvBoxRequest *request)
{
  if (!regions->wait.is_over && regions->wait.frames > 0)
    warn_of_no_box (regions, filter, request);
}
