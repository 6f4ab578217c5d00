/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvregions.h"

#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"

/* For frames without timestamps, in caps without a frame rate. */
#define DEFAULT_FRAME_RATE 30

/* A longer step backwards is a new start of the clock. */
#define MAX_DISORDER ((GstClockTimeDiff) GST_SECOND)

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

typedef GstCudaConvRegionFrame Frame;

void
gst_cuda_conv_regions_clear (GstCudaConvRegions *regions)
{
  g_clear_pointer (&regions->parse_error, g_ref_string_release);
  gst_cuda_conv_watch_clear (&regions->watch);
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
      gst_cuda_conv_meta_has_unreadable_boxes (frame->buffer);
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

/* Never an error: one face at the frame's edge must not end the stream. */
static void
report_wrapped_box (GstCudaConvRegions *regions, const Frame *frame)
{
  if (regions->has_met_wrapped_box)
    return;
  regions->has_met_wrapped_box = TRUE;
  GST_ELEMENT_WARNING (frame->filter, LIBRARY, SETTINGS,
      ("A box lies far beyond the frame: videoconvert or videoscale has wrapped its negative position round. For such a box the whole frame is filtered. Put the element straight after the detector."),
      (NULL));
}

/* It is negative for a frame that starts before the segment. */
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

/* The time since the last frame. A jump backwards takes none, so that boxes
 * neither end at it nor stay until the old time comes again. */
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

static ConvMask *
make_mask (GstCudaConvRegions *regions, const Frame *frame,
    const GstCudaConvDetections *found)
{
  const GstCudaConvBoxRequest *request = frame->request;
  const ConvSize size = gst_cuda_conv_info_size (&frame->filter->in_info);
  g_autoptr (ConvMask) mask = conv_mask_new (&request->regions, size);

  gst_cuda_conv_boxes_add_rectangles (request, size, mask);
  conv_hold_add_to_mask (&regions->hold, mask);
  doubt_filter (regions, frame);
  gst_cuda_conv_watch_rectangles (&regions->watch, frame->filter, request);
  if (request->regions.region == CONV_REGION_INSIDE)
    gst_cuda_conv_watch_boxes (
        &regions->watch, frame->filter, request, found->list, mask);
  if (!found->has_wrapped)
    return g_steal_pointer (&mask);
  report_wrapped_box (regions, frame);
  return NULL;
}

static gboolean
find_partial_mask (
    GstCudaConvRegions *regions, const Frame *frame, ConvMask **mask)
{
  const GstCudaConvDetections found = gst_cuda_conv_boxes_collect (
      frame->request, frame->buffer, &frame->filter->in_info,
      gst_cuda_conv_watch_expect (&regions->watch, frame->request));
  g_autoptr (GArray) detections = found.list;
  g_autofree gchar *conflict = find_conflict (frame);

  /* Also while the whole frame is filtered, for the frames after that. */
  hold_boxes (regions, frame, detections);
  if (frame->request->parse_error)
    return report_parse_error (regions, frame);
  if (!report_conflict (regions, frame, conflict))
    return FALSE;
  if (conflict)
    return TRUE;
  if (has_hidden_boxes (frame))
    return report_hidden_boxes (regions, frame);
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
