/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvregions.h"

#include "core/parse/rectangles.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* region=inside warns after this many frames without any box. */
#define MAX_FRAMES_WITHOUT_BOX 100

/* The most that a warning lists. */
#define MAX_RECTANGLES_SHOWN 8
#define MAX_LABELS_SHOWN 32

/* For frames without timestamps, in caps without a frame rate. */
#define DEFAULT_FRAME_RATE 30

/* A longer step backwards in time means that the clock has restarted. */
#define MAX_DISORDER ((GstClockTimeDiff) GST_SECOND)

typedef GstCudaConvRegionFrame Frame;

/* A frame's boxes: the rectangles, and those in its metadata. */

typedef struct {
  GHashTable *labels;   /* that count, or NULL for all */
  ConvPoint origin;     /* of the frame, in the metadata's coordinates */
  GHashTable *seen;     /* gets a copy of each label that is met; may be NULL */
  GArray *detections;   /* gets the ConvDetection of each box that counts */
  gboolean has_wrapped; /* the position of one of them has wrapped round */
} Collector;

/* NULL if there are none, or if region-source leaves them out. */
static GArray *
active_rectangles (const GstCudaConvBoxRequest *request)
{
  return request->regions.source == CONV_REGION_SOURCE_META
      ? NULL
      : request->rectangles;
}

/* Also notes that the label was seen. */
static gboolean
selects_label (const Collector *collector, const gchar *label)
{
  g_autofree gchar *folded =
      collector->labels ? gst_cuda_conv_fold_label (label) : NULL;

  if (collector->seen &&
      g_hash_table_size (collector->seen) <= MAX_LABELS_SHOWN)
    g_hash_table_add (collector->seen, g_strdup (label));
  return !folded || g_hash_table_contains (collector->labels, folded);
}

/* onnxobjectdetector gives all its boxes one type, and the class in `label`. */
static void
add_box (gpointer data, const GstCudaConvBox *box)
{
  Collector *collector = data;
  const gchar *type = box->type ? g_quark_to_string (box->type) : "";
  const gchar *class_name = NULL;
  gboolean is_selected = selects_label (collector, type);
  ConvDetection detection = box->detection;

  for (const GList *at = box->params; at; at = at->next) {
    const gchar *label = gst_structure_get_string (at->data, "label");

    is_selected |= label && selects_label (collector, label);
    class_name = class_name ? class_name : label;
  }
  if (!is_selected || conv_area_is_empty (detection.area))
    return;
  detection.label = g_str_hash (class_name ? class_name : type);
  detection.area.x -= collector->origin.x;
  detection.area.y -= collector->origin.y;
  g_array_append_val (collector->detections, detection);
  collector->has_wrapped |= box->is_wrapped;
}

/* Fills the collector with the boxes of the frame's metadata that count. */
static void
collect_detections (Collector *collector, const Frame *frame)
{
  collector->labels = frame->request->labels;
  collector->origin =
      gst_cuda_conv_buffer_get_origin (frame->buffer, &frame->filter->in_info);
  if (frame->request->regions.source != CONV_REGION_SOURCE_RECTANGLES)
    gst_cuda_conv_meta_each_box (frame->buffer, add_box, collector);
}

static void
add_rectangles (
    const GstCudaConvBoxRequest *request, ConvSize size, ConvMask *mask)
{
  const GArray *rectangles = active_rectangles (request);

  for (guint i = 0; rectangles && i < rectangles->len; i++)
    conv_mask_add (mask,
        conv_rectangle_place (
            &g_array_index (rectangles, ConvRectangle, i), size));
}

/* Warnings about regions that are valid, but hide less than the user most
 * likely expects. */

/* The warning about the rectangles that miss the frame, or NULL if none does.
 */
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
warn_of_outside (GstCudaConvRectangleCheck *check, GstVideoFilter *filter)
{
  g_autofree gchar *before = check->warning;

  check->warning = list_outside (check->rectangles, check->size);
  if (check->warning && g_strcmp0 (check->warning, before) != 0)
    GST_ELEMENT_WARNING (
        filter, LIBRARY, SETTINGS, ("%s", check->warning), (NULL));
}

static gboolean
are_in_pixels (const GArray *rectangles)
{
  return rectangles && conv_rectangles_use_pixels (rectangles);
}

static void
check_rectangles (GstCudaConvRectangleCheck *check, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  GArray *rectangles = active_rectangles (request);
  const ConvSize size = gst_cuda_conv_info_size (&filter->in_info);
  const gboolean has_new_size = !conv_size_equal (size, check->size);

  if (rectangles == check->rectangles && !has_new_size)
    return;
  if (has_new_size && !check->has_warned_of_size &&
      are_in_pixels (check->rectangles) && are_in_pixels (rectangles)) {
    check->has_warned_of_size = TRUE;
    GST_ELEMENT_WARNING (filter, LIBRARY, SETTINGS,
        ("The frame size has changed from %dx%d to %dx%d, and the rectangles are in pixels, so they cover other parts of the picture now. Give them as shares of the frame, such as 12.5%%.",
            check->size.width, check->size.height, size.width, size.height),
        (NULL));
  }
  g_clear_pointer (&check->rectangles, g_array_unref);
  check->rectangles = rectangles ? g_array_ref (rectangles) : NULL;
  check->size = size;
  warn_of_outside (check, filter);
}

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

  for (const GList *at = labels; at && count < MAX_LABELS_SHOWN; at = at->next)
    g_string_append_printf (
        text, "%s \"%s\"", count++ > 0 ? "," : "", (const gchar *) at->data);
  if (g_hash_table_size (seen) > MAX_LABELS_SHOWN)
    g_string_append (text, " and more");
  return g_utf8_make_valid (text->str, -1);
}

/* Whether the user counts on a detector, whatever rectangles there are. */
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
  if (regions->check.rectangles && !expects_metadata (request))
    return g_strdup_printf (
        "The rectangles are empty, or lie outside the frame of %dx%d",
        regions->check.size.width, regions->check.size.height);
  return g_strdup (takes_metadata
          ? "No metadata with a label has arrived: the detector has found nothing, or an element after it drops the boxes"
          : "No rectangles are set");
}

static void
warn_of_no_box (GstCudaConvRegions *regions, GstVideoFilter *filter,
    const GstCudaConvBoxRequest *request)
{
  g_autofree gchar *hint = explain_no_box (regions, request);
  const gboolean has_filtered_some =
      regions->check.rectangles && expects_metadata (request);

  regions->wait.is_over = TRUE;
  GST_ELEMENT_WARNING (filter, LIBRARY, SETTINGS,
      ("region=inside has seen no box in its first %d frame%s, so nothing%s has been filtered. %s.",
          regions->wait.frames, regions->wait.frames == 1 ? "" : "s",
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

static gboolean
has_unreadable_boxes (const Frame *frame)
{
  return frame->request->regions.source != CONV_REGION_SOURCE_RECTANGLES &&
      gst_cuda_conv_meta_has_unreadable_boxes (frame->buffer);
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
report_unreadable_boxes (GstCudaConvRegions *regions, const Frame *frame)
{
  if (regions->has_warned_of_unreadable && !frame->is_first)
    return TRUE;
  regions->has_warned_of_unreadable = TRUE;
  return report_failure (frame,
      "region cannot read analytics metadata, since the plugin was built without gstreamer-analytics-1.0");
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
      ("region=%s has no effect, since nothing is filtered. Set sigma to blur.",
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

/* The time is negative for a frame that starts before the segment. */
static gboolean
find_running_time (const Frame *frame, GstClockTimeDiff *time)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (frame->filter)->segment;
  guint64 distance = 0;

  if (segment->format != GST_FORMAT_TIME ||
      !GST_BUFFER_PTS_IS_VALID (frame->buffer))
    return FALSE;

  const gint sign = gst_segment_to_running_time_full (
      segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame->buffer), &distance);

  *time = sign * (GstClockTimeDiff) MIN (distance, G_MAXINT64 / 2);
  return sign != 0;
}

static GstClockTime
frame_duration (const GstVideoInfo *info)
{
  return info->fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
      : GST_SECOND / DEFAULT_FRAME_RATE;
}

/* Returns the time since the last frame. A jump backwards counts as no time, so
 * that held boxes neither end at it nor stay until the old time comes again. */
static GstClockTime
advance_clock (GstCudaConvRegions *regions, const Frame *frame)
{
  const gboolean had_time = regions->has_running_time;
  const GstClockTimeDiff before = regions->running_time;

  regions->has_running_time = find_running_time (frame, &regions->running_time);
  if (!had_time || !regions->has_running_time)
    return frame_duration (&frame->filter->in_info);

  const GstClockTimeDiff elapsed = regions->running_time - before;

  /* Frames out of order must not count the same time twice. */
  if (elapsed < 0 && elapsed >= -MAX_DISORDER)
    regions->running_time = before;
  return MAX (elapsed, 0);
}

/* With region=outside a box keeps pixels sharp, so none is held. */
static void
hold_boxes (
    GstCudaConvRegions *regions, const Frame *frame, const GArray *detections)
{
  const ConvRegions *asked = &frame->request->regions;
  const gboolean holds = asked->region == CONV_REGION_INSIDE &&
      asked->source != CONV_REGION_SOURCE_RECTANGLES;
  const ConvHoldFrame next = {
    .detections = detections,
    .size = gst_cuda_conv_info_size (&frame->filter->in_info),
    .elapsed = advance_clock (regions, frame),
  };

  conv_hold_update (&regions->hold, &next, holds ? asked->hold : 0);
}

/* Returns NULL if the whole frame must be filtered. */
static ConvMask *
make_mask (
    GstCudaConvRegions *regions, const Frame *frame, const Collector *found)
{
  const GstCudaConvBoxRequest *request = frame->request;
  const ConvSize size = gst_cuda_conv_info_size (&frame->filter->in_info);
  g_autoptr (ConvMask) mask = conv_mask_new (&request->regions, size);

  add_rectangles (request, size, mask);
  conv_hold_add_to_mask (&regions->hold, mask);
  GST_LOG_OBJECT (frame->filter,
      "region=%s: %u boxes in the mask, %u selected from this frame's metadata",
      region_name (frame), mask->boxes->len, found->detections->len);
  warn_if_neutral (regions, frame);
  check_rectangles (&regions->check, frame->filter, request);
  if (request->regions.region == CONV_REGION_INSIDE)
    wait_for_box (regions, frame, found->detections, mask);
  if (!found->has_wrapped)
    return g_steal_pointer (&mask);
  report_wrapped_box (regions, frame);
  return NULL;
}

static gboolean
find_partial_mask (
    GstCudaConvRegions *regions, const Frame *frame, ConvMask **mask)
{
  g_autoptr (GArray) detections =
      g_array_new (FALSE, FALSE, sizeof (ConvDetection));
  Collector found = {
    .seen = update_wait (&regions->wait, frame->request),
    .detections = detections,
  };
  g_autofree gchar *conflict = find_conflict (frame);

  collect_detections (&found, frame);
  /* Also while the whole frame is filtered, because later frames need them. */
  hold_boxes (regions, frame, detections);
  if (frame->request->parse_error)
    return report_parse_error (regions, frame);
  if (!report_conflict (regions, frame, conflict))
    return FALSE;
  if (conflict)
    return TRUE;
  if (has_unreadable_boxes (frame))
    return report_unreadable_boxes (regions, frame);
  *mask = make_mask (regions, frame, &found);
  return TRUE;
}

gboolean
gst_cuda_conv_regions_find_mask (GstCudaConvRegions *regions,
    const GstCudaConvRegionFrame *frame, ConvMask **mask)
{
  *mask = NULL;
  if (frame->request->regions.region != CONV_REGION_FRAME)
    return find_partial_mask (regions, frame, mask);
  gst_cuda_conv_regions_flush (regions);
  return frame->request->parse_error ? report_parse_error (regions, frame)
                                     : report_conflict (regions, frame, NULL);
}

void
gst_cuda_conv_regions_clear (GstCudaConvRegions *regions)
{
  g_clear_pointer (&regions->parse_error, g_ref_string_release);
  g_clear_pointer (&regions->check.rectangles, g_array_unref);
  g_free (regions->check.warning);
  g_clear_pointer (&regions->wait.labels, g_hash_table_unref);
  g_clear_pointer (&regions->wait.seen, g_hash_table_unref);
  conv_hold_clear (&regions->hold);
  g_free (regions->conflict);
  *regions = (GstCudaConvRegions) { 0 };
}

void
gst_cuda_conv_regions_flush (GstCudaConvRegions *regions)
{
  conv_hold_clear (&regions->hold);
  regions->has_running_time = FALSE;
}

void
gst_cuda_conv_regions_finish (GstCudaConvRegions *regions,
    GstVideoFilter *filter, const GstCudaConvBoxRequest *request)
{
  if (!regions->wait.is_over && regions->wait.frames > 0)
    warn_of_no_box (regions, filter, request);
}
