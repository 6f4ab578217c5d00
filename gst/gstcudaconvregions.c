/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvregions.h"

#include "gst/gstcudaconvanalytics.h"
#include "gst/gstcudaconvdetections.h"
#include "gst/gstcudaconvframe.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* region=inside warns after this many frames without any box. */
#define MAX_FRAMES_WITHOUT_BOX 100

/* For frames without timestamps, in caps without a frame rate. */
#define DEFAULT_FRAME_RATE 30

/* A longer step backwards in time means that the clock has restarted. */
#define MAX_DISORDER ((GstClockTimeDiff) GST_SECOND)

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

static gboolean
has_unreadable_boxes (const Frame *frame)
{
  return frame->request->regions.source != CONV_REGION_SOURCE_RECTANGLES &&
      gst_cuda_conv_analytics_are_unreadable (frame->buffer);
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

/* Without shapes from metadata it is the last frame's, which the backend has
 * prepared already. */
static ConvMask *
join_shapes (GstCudaConvRegions *regions, const Frame *frame)
{
  static const GstCudaConvShapes none = { 0 };
  const GstCudaConvBoxRequest *request = frame->request;

  gst_cuda_conv_fixed_mask_update (&regions->fixed, GST_ELEMENT (frame->filter),
      request->regions.source == CONV_REGION_SOURCE_META ? &none
                                                         : &request->shapes,
      &request->regions, gst_cuda_conv_info_size (&frame->filter->in_info));
  if (conv_hold_is_empty (&regions->hold))
    return conv_mask_ref (regions->fixed.all.mask);

  ConvMask *mask = conv_mask_copy (regions->fixed.all.mask);

  conv_hold_add_to_mask (&regions->hold, mask);
  return mask;
}

/* Returns NULL if the whole frame must be filtered. If that is a failure, it
 * sets `conflict`. */
static ConvMask *
make_mask (GstCudaConvRegions *regions, const Frame *frame,
    const GstCudaConvDetections *found, gchar **conflict)
{
  warn_if_neutral (regions, frame);

  g_autoptr (ConvMask) mask = join_shapes (regions, frame);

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

static gboolean
find_partial_mask (
    GstCudaConvRegions *regions, const Frame *frame, ConvMask **mask)
{
  g_auto (GstCudaConvDetections) found = gst_cuda_conv_detections_collect (
      frame->buffer, frame->request,
      gst_cuda_conv_buffer_get_origin (frame->buffer, &frame->filter->in_info),
      update_wait (&regions->wait, frame->request));
  g_autofree gchar *conflict = find_conflict (frame);

  /* Also while the whole frame is filtered, because later frames need them. */
  hold_boxes (regions, frame, found.list);
  if (frame->request->parse_error)
    return report_parse_error (regions, frame);
  if (!conflict && has_unreadable_boxes (frame))
    return report_conflict (regions, frame, NULL) &&
        report_unreadable_boxes (regions, frame);
  if (!conflict)
    *mask = make_mask (regions, frame, &found, &conflict);
  return report_conflict (regions, frame, conflict);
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
  gst_cuda_conv_fixed_mask_clear (&regions->fixed);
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
