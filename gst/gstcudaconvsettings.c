/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvsettings.h"

#include "gst/gstcudaconvframe.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_settings_init (GstCudaConvSettings *self, GstVideoFilter *filter,
    GstCudaConvProperties *properties)
{
  *self = (GstCudaConvSettings) {
    .filter = filter,
    .properties = properties,
    .stream_time = GST_CLOCK_TIME_NONE,
  };
  gst_cuda_conv_negotiation_init (&self->negotiation, filter, properties);
}

void
gst_cuda_conv_settings_reset (GstCudaConvSettings *self)
{
  gst_cuda_conv_negotiation_reset (&self->negotiation);
  g_clear_pointer (&self->parse_error, g_ref_string_release);
  g_clear_pointer (&self->conflict, g_free);
  self->posted_warnings = 0;
  self->has_warned_of_idle_filter = self->is_blank = FALSE;
  gst_cuda_conv_regions_clear (&self->regions);
  gst_cuda_conv_request_clear (&self->request);
  gst_cuda_conv_box_request_clear (&self->accepted_boxes);
  conv_settings_clear (&self->current);
  g_clear_pointer (&self->masks, g_ptr_array_unref);
  self->stream_time = GST_CLOCK_TIME_NONE;
  self->has_current = self->was_filtering = FALSE;
}

static GstCudaConvRequest
take_snapshot (GstCudaConvSettings *self)
{
  return gst_cuda_conv_properties_snapshot (
      self->properties, self->stream_time);
}

gboolean
gst_cuda_conv_settings_are_idle (GstCudaConvSettings *self)
{
  g_auto (GstCudaConvRequest) request = take_snapshot (self);

  return conv_settings_are_neutral (&request.settings) &&
      !gst_object_has_active_control_bindings (GST_OBJECT (self->filter));
}

/* A frame without a timestamp keeps the time of the last one. After a seek, the
 * first frame may start before the segment and still be shown, so its time is
 * clamped. */
static void
update_stream_time (GstCudaConvSettings *self, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self->filter)->segment;

  if (segment->format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID (buffer))
    return;

  const GstClockTime time =
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
          CLAMP (GST_BUFFER_PTS (buffer), segment->start, segment->stop));

  if (GST_CLOCK_TIME_IS_VALID (time))
    self->stream_time = time;
}

/* Returns FALSE. */
static gboolean
fail (const GstCudaConvSettings *self, const gchar *cause)
{
  GST_ELEMENT_ERROR (self->filter, LIBRARY, SETTINGS, ("%s.", cause), (NULL));
  return FALSE;
}

static void
reject (const GstCudaConvSettings *self, const gchar *cause)
{
  GST_ELEMENT_WARNING (self->filter, LIBRARY, SETTINGS,
      ("%s. The last good setting stays in force.", cause), (NULL));
}

/* Each bad value has its own string, so the same one set twice warns twice. */
static void
report_parse_error (GstCudaConvSettings *self, gchar *parse_error)
{
  if (!parse_error || parse_error == self->parse_error)
    return;
  g_clear_pointer (&self->parse_error, g_ref_string_release);
  self->parse_error = g_ref_string_acquire (parse_error);
  reject (self, parse_error);
}

/* Warns once for as long as the same conflict lasts. NULL ends it. */
static void
report_conflict (GstCudaConvSettings *self, const gchar *conflict)
{
  if (g_strcmp0 (conflict, self->conflict) == 0)
    return;
  g_free (self->conflict);
  self->conflict = g_strdup (conflict);
  if (conflict)
    reject (self, conflict);
}

/* Finds as much of the request as is valid, takes the rest from the last frame,
 * and warns of what it rejects. For the first frame all of it must be valid.
 * The result borrows its kernel. Returns FALSE after posting an error. */
static gboolean
validate_request (
    GstCudaConvSettings *self, ConvInput input, ConvSettings *result)
{
  const GstCudaConvRequest *request = &self->request;
  g_autoptr (GError) conflict = NULL;

  *result = request->settings;
  if (request->parse_error && !self->has_current)
    return fail (self, request->parse_error);
  if (!conv_settings_check (result, input, &conflict) &&
      (!self->has_current ||
          !conv_settings_reconcile (
              &request->settings, &self->current, input, NULL, result)))
    return fail (self, conflict->message);

  report_parse_error (self, request->parse_error);
  report_conflict (self, conflict ? conflict->message : NULL);
  return TRUE;
}

/* An animated property may only be passing through the value in question. */
static gboolean
depends_on_animation (const GstCudaConvSettings *self, ConvWarning warning)
{
  return (warning == CONV_WARNING_IDLE_RADIUS ||
             warning == CONV_WARNING_BRIGHT_KERNEL) &&
      gst_object_has_active_control_bindings (GST_OBJECT (self->filter));
}

/* Warns once for each kind of mistake. */
static void
warn_of_likely_mistakes (GstCudaConvSettings *self)
{
  for (ConvWarning warning = 0; warning < CONV_N_WARNINGS; warning++) {
    g_autofree gchar *text = self->posted_warnings & 1U << warning
        ? NULL
        : conv_settings_warning (&self->current, warning);

    if (text && !depends_on_animation (self, warning)) {
      self->posted_warnings |= 1U << warning;
      GST_ELEMENT_WARNING (
          self->filter, LIBRARY, SETTINGS, ("%s", text), (NULL));
    }
  }
}

/* Whether a frame with `settings` gets less than the request. */
static gboolean
is_partly_rejected (
    const GstCudaConvSettings *self, const ConvSettings *settings)
{
  return self->request.parse_error || self->request.boxes.parse_error ||
      !conv_settings_equal (settings, &self->request.settings);
}

/* One change may turn a filter off and set another in its place. If the new
 * filter is rejected, the frame would show what was meant to stay hidden. */
static gboolean
would_lose_filter (
    const GstCudaConvSettings *self, const ConvSettings *settings)
{
  const gboolean has_asked_kernel = !self->request.parse_error &&
      conv_kernel_spreads (settings->kernel) &&
      settings->kernel == self->request.settings.kernel;

  return self->has_current && is_partly_rejected (self, settings) &&
      !has_asked_kernel && conv_settings_lose_filter (&self->current, settings);
}

gboolean
gst_cuda_conv_settings_request (
    GstCudaConvSettings *self, GstBuffer *buffer, gboolean *is_neutral)
{
  const ConvInput input = gst_cuda_conv_info_as_input (&self->filter->in_info);
  ConvSettings wanted;

  update_stream_time (self, buffer);
  gst_cuda_conv_request_clear (&self->request);
  self->request = take_snapshot (self);
  if (!validate_request (self, input, &wanted))
    return FALSE;
  if (would_lose_filter (self, &wanted) &&
      conv_settings_check (&self->current, input, NULL)) {
    GST_LOG_OBJECT (
        self->filter, "keeping the last filter: its replacement was rejected");
    wanted = self->current;
  }
  gst_cuda_conv_negotiation_want (&self->negotiation, &wanted);
  *is_neutral = conv_settings_are_neutral (&wanted);
  return TRUE;
}

/* The last frame's settings, as far as they give the output of `negotiated`. */
static ConvSettings
keep_last_filter (
    const GstCudaConvSettings *self, const ConvSettings *negotiated)
{
  const GstVideoInfo *in = &self->filter->in_info;
  const ConvSize size_change = conv_settings_size_change (negotiated);
  ConvSettings last = self->current;
  ConvSettings result;

  if (!gst_cuda_conv_output_format_fits (
          conv_settings_color_channels (&last), in, &self->filter->out_info))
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
may_have_had_boxes (
    const GstCudaConvBoxRequest *before, const GstCudaConvBoxRequest *now)
{
  return !conv_regions_equal (&before->regions, &now->regions) ||
      !gst_cuda_conv_shapes_equal (&before->shapes, &now->shapes) ||
      before->labels != now->labels;
}

/* The accepted part of a partly rejected change may take all boxes away. Then
 * the whole frame is filtered, so that nothing shows by mistake. */
static void
keep_frame_filtered (GstCudaConvSettings *self)
{
  if (!is_partly_rejected (self, &self->current)) {
    gst_cuda_conv_box_request_copy (
        &self->accepted_boxes, &self->request.boxes);
    self->was_filtering = !conv_settings_are_neutral (&self->current);
    return;
  }
  if (!self->was_filtering ||
      !may_have_had_boxes (&self->accepted_boxes, &self->request.boxes))
    return;
  for (guint i = 0; i < self->masks->len; i++) {
    if (!conv_mask_is_clear (self->masks->pdata[i]))
      continue;
    GST_LOG_OBJECT (self->filter,
        "filtering the whole frame: a partly rejected change left no box");
    conv_mask_unref (g_steal_pointer (&self->masks->pdata[i]));
  }
}

static const gchar *
nick (GType type, gint value)
{
  return g_enum_get_value (g_type_class_peek (type), value)->value_nick;
}

static const gchar *
effect_name (const ConvSettings *settings)
{
  return nick (gst_cuda_conv_region_effect_get_type (), settings->effect.kind);
}

static void
warn_of_idle_filter (GstCudaConvSettings *self)
{
  if (!self->request.has_idle_filter || self->has_warned_of_idle_filter)
    return;
  self->has_warned_of_idle_filter = TRUE;
  GST_ELEMENT_WARNING (self->filter, LIBRARY, SETTINGS,
      ("region-effect=%s replaces the filter, so sigma, kernel, color, gain and the like have no effect.",
          effect_name (&self->request.settings)),
      (NULL));
}

static void
log_current (const GstCudaConvSettings *self)
{
  const ConvSettings *now = &self->current;

  GST_DEBUG_OBJECT (self->filter,
      "applying %s: color=%s sigma=%g sigma-y=%g radius=%d amount=%g kernel=%dx%d shape=%s border=%s response=%s gain=%g bias=%g alpha-mode=%s region-effect=%s",
      is_partly_rejected (self, now)
          ? "settings that differ from the properties"
          : "settings",
      nick (gst_cuda_conv_color_get_type (), now->color), now->sigma,
      now->sigma_y, now->radius, now->amount,
      now->kernel ? now->kernel->columns : 0,
      now->kernel ? now->kernel->rows : 0,
      nick (gst_cuda_conv_shape_get_type (), now->shape),
      nick (gst_cuda_conv_border_get_type (), now->border),
      nick (gst_cuda_conv_response_get_type (), now->response), now->gain,
      now->bias, nick (gst_cuda_conv_alpha_mode_get_type (), now->alpha_mode),
      effect_name (now));
}

static gboolean
output_is_like_input (const GstVideoFilter *filter)
{
  return filter->in_info.finfo == filter->out_info.finfo &&
      conv_size_equal (gst_cuda_conv_info_size (&filter->in_info),
          gst_cuda_conv_info_size (&filter->out_info));
}

/* Downstream may keep the size or the format that an earlier filter gave, which
 * no effect can make. That filter would show what is meant to be hidden, so it
 * gets a gain of 0. */
static void
blank_if_effect_cannot_run (GstCudaConvSettings *self, ConvSettings *settings)
{
  const gboolean was_blank = self->is_blank;

  self->is_blank = !output_is_like_input (self->filter) &&
      (conv_settings_have_effect (settings) ||
          conv_settings_have_effect (&self->request.settings));
  if (!self->is_blank)
    return;
  settings->effect.kind = CONV_EFFECT_FILTER;
  settings->gain = settings->bias = 0;
  if (!was_blank)
    GST_ELEMENT_WARNING (self->filter, CORE, NEGOTIATION,
        ("region-effect needs an output of the input's size and format. Until downstream takes that, the frames are blank. Put videoconvert and videoscale after the element."),
        (NULL));
}

/* Regions and effects may hide people, so with them no change waits for
 * upstream.
 */
gboolean
gst_cuda_conv_settings_settle (GstCudaConvSettings *self, GstBuffer *buffer,
    guint n_frames, gboolean *has_changed)
{
  const GstCudaConvRegionFrame frame = {
    .filter = self->filter,
    .request = &self->request.boxes,
    .settings = &self->current,
    .buffer = buffer,
    .count = n_frames,
    .is_first = !self->has_current,
  };
  const gboolean may_wait =
      self->request.boxes.regions.region == CONV_REGION_FRAME &&
      !conv_settings_have_effect (&self->request.settings);
  ConvSettings settings;

  if (!gst_cuda_conv_negotiation_settle (
          &self->negotiation, frame.is_first, may_wait, &settings))
    return FALSE;
  if (would_lose_filter (self, &settings))
    settings = keep_last_filter (self, &settings);
  blank_if_effect_cannot_run (self, &settings);
  *has_changed =
      frame.is_first || !conv_settings_equal (&settings, &self->current);
  conv_settings_copy (&self->current, &settings);
  gst_cuda_conv_negotiation_apply (&self->negotiation, &self->current);
  if (*has_changed) {
    log_current (self);
    warn_of_likely_mistakes (self);
  }
  warn_of_idle_filter (self);
  g_clear_pointer (&self->masks, g_ptr_array_unref);
  if (!gst_cuda_conv_regions_find_masks (&self->regions, &frame, &self->masks))
    return FALSE;
  keep_frame_filtered (self);
  self->has_current = TRUE;
  return TRUE;
}

gboolean
gst_cuda_conv_settings_leave_frame (const GstCudaConvSettings *self)
{
  gboolean all_are_clear = self->masks->len > 0;

  for (guint i = 0; i < self->masks->len; i++)
    all_are_clear &= conv_mask_is_clear (self->masks->pdata[i]);
  return all_are_clear || conv_settings_are_neutral (&self->current);
}
