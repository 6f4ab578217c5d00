/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvcontrol.h"

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvframe.h"

void
gst_cuda_conv_control_init (GstCudaConvControl *control, GstVideoFilter *filter,
    GstCudaConvProperties *properties)
{
  *control = (GstCudaConvControl) { filter, properties,
    .stream_time = GST_CLOCK_TIME_NONE };
  gst_cuda_conv_negotiation_init (&control->negotiation, filter, properties);
}

void
gst_cuda_conv_control_reset (GstCudaConvControl *control)
{
  gst_cuda_conv_negotiation_reset (&control->negotiation);
  gst_cuda_conv_judge_clear (&control->judge);
  gst_cuda_conv_regions_clear (&control->regions);
  gst_cuda_conv_box_request_clear (&control->boxes);
  gst_cuda_conv_box_request_clear (&control->accepted_boxes);
  conv_settings_clear (&control->asked);
  conv_settings_clear (&control->settings);
  g_clear_pointer (&control->mask, conv_mask_unref);
  control->stream_time = GST_CLOCK_TIME_NONE;
  control->has_settings = control->was_filtering = FALSE;
}

static GstCudaConvRequest
take_snapshot (GstCudaConvControl *control)
{
  return gst_cuda_conv_properties_snapshot (
      control->properties, control->stream_time);
}

gboolean
gst_cuda_conv_control_is_idle (GstCudaConvControl *control)
{
  g_auto (GstCudaConvRequest) request = take_snapshot (control);

  return conv_settings_are_neutral (&request.settings) &&
      !gst_object_has_active_control_bindings (GST_OBJECT (control->filter));
}

/* A frame without a time leaves control curves where they are. After a seek,
 * the first frame may start before the segment, and is still shown. */
static void
update_stream_time (GstCudaConvControl *control, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (control->filter)->segment;

  if (segment->format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID (buffer))
    return;

  const GstClockTime time =
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
          CLAMP (GST_BUFFER_PTS (buffer), segment->start, segment->stop));

  if (GST_CLOCK_TIME_IS_VALID (time))
    control->stream_time = time;
}

static gboolean
is_partly_rejected (
    const GstCudaConvControl *control, const ConvSettings *settings)
{
  return control->has_parse_error || control->boxes.parse_error ||
      !conv_settings_equal (settings, &control->asked);
}

/* A change may turn one filter off, and have the one in its place rejected. */
static gboolean
would_uncover (const GstCudaConvControl *control, const ConvSettings *settings)
{
  const gboolean has_asked_kernel = !control->has_parse_error &&
      conv_kernel_spreads (settings->kernel) &&
      settings->kernel == control->asked.kernel;

  return control->has_settings && is_partly_rejected (control, settings) &&
      !has_asked_kernel &&
      conv_settings_lose_filter (&control->settings, settings);
}

gboolean
gst_cuda_conv_control_ask (
    GstCudaConvControl *control, GstBuffer *buffer, gboolean *is_neutral)
{
  update_stream_time (control, buffer);

  g_auto (GstCudaConvRequest) request = take_snapshot (control);
  const ConvInput input =
      gst_cuda_conv_info_as_input (&control->filter->in_info);
  ConvSettings wanted;

  if (!gst_cuda_conv_judge_request (&control->judge,
          GST_ELEMENT (control->filter), &request,
          control->has_settings ? &control->settings : NULL, input, &wanted))
    return FALSE;
  conv_settings_copy (&control->asked, &request.settings);
  control->has_parse_error = request.parse_error != NULL;
  gst_cuda_conv_box_request_copy (&control->boxes, &request.boxes);
  if (would_uncover (control, &wanted) &&
      conv_settings_check (&control->settings, input, NULL))
    wanted = control->settings;
  gst_cuda_conv_negotiation_want (&control->negotiation, &wanted);
  *is_neutral = conv_settings_are_neutral (&wanted);
  return TRUE;
}

/* The last frame's settings, as far as they give the output of `negotiated`. */
static ConvSettings
keep_last_filter (
    const GstCudaConvControl *control, const ConvSettings *negotiated)
{
  const GstVideoInfo *in = &control->filter->in_info;
  const ConvSize size_change = conv_settings_size_change (negotiated);
  ConvSettings last = control->settings;
  ConvSettings result;

  if (!gst_cuda_conv_output_format_fits (
          conv_settings_maps (&last), in, &control->filter->out_info))
    last.color = negotiated->color;
  if (last.kernel && conv_size_equal (size_change, (ConvSize) { 0, 0 }))
    last.shape = CONV_SHAPE_SAME;
  return conv_settings_reconcile (&last, negotiated,
             gst_cuda_conv_info_as_input (in), &size_change, &result)
      ? result
      : *negotiated;
}

/* Whether a frame that `now` leaves unfiltered may have had a box `before`. */
static gboolean
may_have_covered (
    const GstCudaConvBoxRequest *before, const GstCudaConvBoxRequest *now)
{
  return !conv_regions_equal (&before->regions, &now->regions) ||
      before->rectangles != now->rectangles || before->labels != now->labels;
}

/* The part of a change that holds may take a frame's boxes away. */
static void
keep_frame_covered (GstCudaConvControl *control)
{
  if (!is_partly_rejected (control, &control->settings)) {
    gst_cuda_conv_box_request_copy (&control->accepted_boxes, &control->boxes);
    control->was_filtering = !conv_settings_are_neutral (&control->settings);
  } else if (control->was_filtering && conv_mask_is_clear (control->mask) &&
      may_have_covered (&control->accepted_boxes, &control->boxes)) {
    g_clear_pointer (&control->mask, conv_mask_unref);
  }
}

/* Regions may hide people, so with them no change waits for upstream. */
gboolean
gst_cuda_conv_control_settle (
    GstCudaConvControl *control, GstBuffer *buffer, gboolean *has_changed)
{
  const GstCudaConvRegionFrame frame = { control->filter, &control->boxes,
    &control->settings, buffer, !control->has_settings };
  const gboolean may_wait = control->boxes.regions.region == CONV_REGION_FRAME;
  ConvSettings settings;

  if (!gst_cuda_conv_negotiation_settle (
          &control->negotiation, frame.is_first, may_wait, &settings))
    return FALSE;
  if (would_uncover (control, &settings))
    settings = keep_last_filter (control, &settings);
  *has_changed =
      frame.is_first || !conv_settings_equal (&settings, &control->settings);
  conv_settings_copy (&control->settings, &settings);
  gst_cuda_conv_negotiation_apply (&control->negotiation, &control->settings);
  if (*has_changed) {
    gst_cuda_conv_judge_doubts (
        &control->judge, GST_ELEMENT (control->filter), &control->settings);
  }
  g_clear_pointer (&control->mask, conv_mask_unref);
  if (!gst_cuda_conv_regions_find_mask (
          &control->regions, &frame, &control->mask))
    return FALSE;
  keep_frame_covered (control);
  control->has_settings = TRUE;
  return TRUE;
}

gboolean
gst_cuda_conv_control_leaves_frame (const GstCudaConvControl *control)
{
  return conv_settings_are_neutral (&control->settings) ||
      conv_mask_is_clear (control->mask);
}
