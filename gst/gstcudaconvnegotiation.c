/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvnegotiation.h"

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvinterop.h"

/* How long a change waits for upstream. Some elements say that they can make
 * any size, and never change theirs. */
#define MAX_FRAMES_TO_WAIT 30

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_negotiation_init (GstCudaConvNegotiation *self,
    GstVideoFilter *filter, GstCudaConvProperties *properties)
{
  *self = (GstCudaConvNegotiation) {
    .filter = filter,
    .properties = properties,
    .frames_waited = -1,
  };
}

void
gst_cuda_conv_negotiation_reset (GstCudaConvNegotiation *self)
{
  GST_OBJECT_LOCK (self->filter);
  conv_settings_clear (&self->wanted);
  conv_settings_clear (&self->applied);
  conv_settings_clear (&self->requested);
  self->has_settings = self->has_request = FALSE;
  GST_OBJECT_UNLOCK (self->filter);
  self->refused_size = (ConvSize) { 0 };
  self->must_ask = FALSE;
  self->frames_waited = -1;
}

static ConvSize
size_change_between (const GstVideoInfo *in, const GstVideoInfo *out)
{
  return (ConvSize) { out->width - in->width, out->height - in->height };
}

/* Whether the settings turn frames of `in` into frames of `out`. */
static gboolean
leads_to (const ConvSettings *settings, const GstVideoInfo *in,
    const GstVideoInfo *out)
{
  return conv_size_equal (conv_settings_size_change (settings),
             size_change_between (in, out)) &&
      gst_cuda_conv_output_format_fits (
          conv_settings_color_channels (settings), in, out);
}

static gboolean
has_wanted_format (const GstCudaConvNegotiation *self)
{
  return gst_cuda_conv_output_format_fits (
      conv_settings_color_channels (&self->wanted), &self->filter->in_info,
      &self->filter->out_info);
}

static gboolean
has_wanted_output (const GstCudaConvNegotiation *self)
{
  return leads_to (
      &self->wanted, &self->filter->in_info, &self->filter->out_info);
}

/* Whether frames of another size may be on their way. */
static gboolean
awaits_size (const GstCudaConvNegotiation *self)
{
  return self->has_request &&
      !conv_size_equal (conv_settings_size_change (&self->requested),
          conv_settings_size_change (&self->applied));
}

/* If downstream refuses the format of a new color step, the other settings
 * still apply. The result borrows its kernel. */
static ConvSettings
wanted_with_last_color (const GstCudaConvNegotiation *self)
{
  ConvSettings settings = self->wanted;

  settings.color = self->applied.color;
  return settings;
}

static GstCudaConvRequest
latest_request (const GstCudaConvNegotiation *self)
{
  return gst_cuda_conv_properties_snapshot (
      self->properties, GST_CLOCK_TIME_NONE);
}

gint
gst_cuda_conv_negotiation_predict_gpu (const GstCudaConvNegotiation *self)
{
  const GstCudaConvBackendChoice choice =
      gst_cuda_conv_properties_get_choice (self->properties);
  const GstCudaConvActiveBackend active =
      gst_cuda_conv_properties_get_active (self->properties);
  const gboolean has_gpu = active == GST_CUDA_CONV_ACTIVE_BACKEND_NONE
      ? choice.backend != GST_CUDA_CONV_BACKEND_CPU &&
          conv_cuda_has_device (choice.cuda_device_id)
      : active == GST_CUDA_CONV_ACTIVE_BACKEND_CUDA;

  return has_gpu ? MAX (choice.cuda_device_id, 0) : GST_CUDA_CONV_NO_GPU;
}

static GstCudaConvCandidates
no_candidates (const GstCudaConvNegotiation *self)
{
  return (GstCudaConvCandidates) {
    .trans = GST_BASE_TRANSFORM (self->filter),
    .with_cuda =
        gst_cuda_conv_negotiation_predict_gpu (self) != GST_CUDA_CONV_NO_GPU &&
        gst_cuda_conv_interop_is_possible (),
  };
}

/* There is always at least one. Towards upstream an open request comes first,
 * so that upstream keeps to it until it has answered. The latest properties
 * come last: no frame has had them yet, but caps that suit them may arrive
 * before that frame. */
GstCudaConvCandidates
gst_cuda_conv_negotiation_get_candidates (
    GstCudaConvNegotiation *self, GstPadDirection direction)
{
  g_auto (GstCudaConvRequest) latest = latest_request (self);
  GstCudaConvCandidates list = no_candidates (self);

  GST_OBJECT_LOCK (self->filter);
  if (direction == GST_PAD_SRC && awaits_size (self))
    gst_cuda_conv_candidates_add (&list, &self->requested);
  if (self->has_settings) {
    const ConvSettings without_color = wanted_with_last_color (self);

    gst_cuda_conv_candidates_add (&list, &self->wanted);
    gst_cuda_conv_candidates_add (&list, &without_color);
    gst_cuda_conv_candidates_add (&list, &self->applied);
  }
  if (self->has_request)
    gst_cuda_conv_candidates_add (&list, &self->requested);
  gst_cuda_conv_candidates_add (&list, &latest.settings);
  list.geometries[0].knows_size_change =
      self->has_settings || !latest.parse_error;
  GST_OBJECT_UNLOCK (self->filter);
  return list;
}

static gboolean
downstream_takes_size (const GstCudaConvNegotiation *self, ConvSize size)
{
  g_autoptr (GstCaps) sized = gst_caps_from_string ("video/x-raw(ANY)");

  gst_caps_set_simple (sized, "width", G_TYPE_INT, size.width, "height",
      G_TYPE_INT, size.height, NULL);

  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (
      GST_BASE_TRANSFORM_SRC_PAD (self->filter), sized);

  return gst_caps_can_intersect (taken, sized);
}

void
gst_cuda_conv_negotiation_explain_refusal (
    GstCudaConvNegotiation *self, const GstCaps *caps)
{
  const ConvSize size_change = conv_settings_size_change (&self->wanted);
  GstVideoInfo info;

  if (!self->has_settings || self->wanted.shape == CONV_SHAPE_SAME ||
      !gst_video_info_from_caps (&info, caps))
    return;

  const ConvSize in = gst_cuda_conv_info_size (&info);

  /* Upstream tries the same caps again with its next frame. */
  if (!conv_size_equal (in, self->refused_size) &&
      !downstream_takes_size (self, conv_size_add (in, size_change))) {
    self->refused_size = in;
    GST_ELEMENT_WARNING (self->filter, CORE, NEGOTIATION,
        ("Frames of %dx%d are refused: the kernel and shape make %dx%d of them, which downstream does not take. Put videoscale after the element to allow any size.",
            in.width, in.height, in.width + size_change.width,
            in.height + size_change.height),
        (NULL));
  }
}

/* Copies `from` to one of the three settings. The first call of a stream also
 * fills `wanted` and `applied`. */
static void
store (GstCudaConvNegotiation *self, ConvSettings *to, const ConvSettings *from)
{
  GST_OBJECT_LOCK (self->filter);
  if (!self->has_settings) {
    conv_settings_copy (&self->wanted, from);
    conv_settings_copy (&self->applied, from);
    self->has_settings = TRUE;
  }
  conv_settings_copy (to, from);
  GST_OBJECT_UNLOCK (self->filter);
}

/* Finds the first of the known settings that lead from `in` to `out`. */
static gboolean
find_fitting (const GstCudaConvNegotiation *self, const GstVideoInfo *in,
    const GstVideoInfo *out, ConvSettings *result)
{
  const ConvSettings all[] = { self->wanted, wanted_with_last_color (self),
    self->applied, self->requested };
  const guint count = G_N_ELEMENTS (all) - !self->has_request;

  for (guint i = 0; self->has_settings && i < count; i++) {
    *result = all[i];
    if (leads_to (result, in, out))
      return TRUE;
  }
  return FALSE;
}

/* Remembers the latest properties if only they suit these caps. They may change
 * again before the next frame, which upstream will have made for these caps. */
void
gst_cuda_conv_negotiation_set_info (GstCudaConvNegotiation *self,
    const GstVideoInfo *in, const GstVideoInfo *out)
{
  g_auto (GstCudaConvRequest) latest = latest_request (self);
  ConvSettings known;

  if (!find_fitting (self, in, out, &known) && !latest.parse_error &&
      conv_settings_check (
          &latest.settings, gst_cuda_conv_info_as_input (in), NULL) &&
      leads_to (&latest.settings, in, out))
    store (self, &self->applied, &latest.settings);
}

/* Asks upstream to negotiate again, for the wanted settings unless a request
 * for another size is still open. */
static void
request_input (GstCudaConvNegotiation *self)
{
  const GstVideoInfo *in = &self->filter->in_info;

  if (!awaits_size (self)) {
    GST_OBJECT_LOCK (self->filter);
    conv_settings_copy (&self->requested, &self->wanted);
    self->has_request = TRUE;
    GST_OBJECT_UNLOCK (self->filter);
    self->size_at_request = gst_cuda_conv_info_size (in);
    self->format_at_request = GST_VIDEO_INFO_FORMAT (in);
  }
  GST_DEBUG_OBJECT (self->filter, "asking upstream for other frames");
  gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self->filter));
}

/* Upstream may have dropped the color only because downstream wants gray. */
static gboolean
needs_color (const GstCudaConvNegotiation *self)
{
  return conv_settings_color_channels (&self->applied) == 0 &&
      conv_settings_color_channels (&self->wanted) == 1 &&
      GST_VIDEO_INFO_IS_GRAY (&self->filter->in_info);
}

void
gst_cuda_conv_negotiation_want (
    GstCudaConvNegotiation *self, const ConvSettings *wanted)
{
  const gboolean is_new = !self->has_settings ||
      !gst_cuda_conv_geometries_equal (wanted, &self->wanted);

  store (self, &self->wanted, wanted);
  if (is_new && needs_color (self))
    request_input (self);
  if (is_new && !has_wanted_output (self)) {
    GST_DEBUG_OBJECT (self->filter,
        "the settings need another output size or format: negotiating again");
    self->must_ask = TRUE;
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self->filter));
  }
}

/* In the present kind of memory, without the fields that others have added. */
static GstCaps *
describe_output (const GstCudaConvNegotiation *self)
{
  g_autoptr (GstCaps) present =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self->filter));
  GstCaps *caps = gst_video_info_to_caps (&self->filter->out_info);

  if (present)
    gst_caps_set_features_simple (
        caps, gst_caps_features_copy (gst_caps_get_features (present, 0)));
  return caps;
}

/* Asks upstream for the input size from which the wanted settings make the
 * present output size. Returns FALSE if it says that it cannot. */
static gboolean
ask_upstream (GstCudaConvNegotiation *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self->filter);
  GstCudaConvCandidates wanted = no_candidates (self);

  gst_cuda_conv_candidates_add (&wanted, &self->wanted);

  g_autoptr (GstCaps) current = describe_output (self);
  g_autoptr (GstCaps) needed = gst_cuda_conv_candidates_transform_caps (
      &wanted, GST_PAD_SRC, current, NULL);
  g_autoptr (GstCaps) possible =
      gst_pad_peer_query_caps (trans->sinkpad, needed);

  if (!gst_caps_can_intersect (possible, needed)) {
    GST_DEBUG_OBJECT (
        self->filter, "upstream cannot send %" GST_PTR_FORMAT, needed);
    return FALSE;
  }
  request_input (self);
  return TRUE;
}

static gchar *
describe_refusal (const GstCudaConvNegotiation *self)
{
  const GstVideoInfo *in = &self->filter->in_info;
  const ConvSize out = conv_size_add (
      gst_cuda_conv_info_size (in), conv_settings_size_change (&self->wanted));
  g_autofree gchar *formats = gst_cuda_conv_output_format_names (
      conv_settings_color_channels (&self->wanted), in);

  if (!has_wanted_format (self) &&
      conv_size_equal (
          out, gst_cuda_conv_info_size (&self->filter->out_info))) {
    return g_strdup_printf (
        "The color setting gives %s, which downstream does not take. Put videoconvert after the element to allow any format.",
        formats);
  }
  return g_strdup_printf (
      "The kernel and shape give frames of %dx%d, which downstream does not take, and upstream sends no size that makes up for it. Put videoscale after the element to allow any size.",
      out.width, out.height);
}

static void
report_refusal (const GstCudaConvNegotiation *self, gboolean is_fatal)
{
  g_autofree gchar *cause = describe_refusal (self);

  if (is_fatal) {
    GST_ELEMENT_ERROR (self->filter, CORE, NEGOTIATION, ("%s", cause), (NULL));
  } else {
    GST_ELEMENT_WARNING (self->filter, CORE, NEGOTIATION,
        ("%s The last good setting stays in force.", cause), (NULL));
  }
}

/* Any change of the input's size or format counts as the answer. */
static gboolean
is_answered (const GstCudaConvNegotiation *self)
{
  const GstVideoInfo *in = &self->filter->in_info;

  return self->has_request &&
      (GST_VIDEO_INFO_FORMAT (in) != self->format_at_request ||
          !conv_size_equal (
              gst_cuda_conv_info_size (in), self->size_at_request));
}

/* The properties may have changed again since the request. Then upstream has to
 * be asked for those next. */
static void
close_request (GstCudaConvNegotiation *self, const ConvSettings *fitting)
{
  GST_DEBUG_OBJECT (self->filter, "upstream has answered with %s %dx%d",
      GST_VIDEO_INFO_NAME (&self->filter->in_info), self->filter->in_info.width,
      self->filter->in_info.height);
  GST_OBJECT_LOCK (self->filter);
  conv_settings_copy (&self->applied, fitting);
  self->has_request = FALSE;
  GST_OBJECT_UNLOCK (self->filter);
  self->must_ask = !has_wanted_output (self);
  if (self->must_ask && self->frames_waited < 0 && has_wanted_format (self)) {
    GST_ELEMENT_WARNING (self->filter, CORE, NEGOTIATION,
        ("Upstream has only now sent the size for an earlier kernel and shape. They apply until it follows the latest. Put videoscale after the element to allow any size at once."),
        (NULL));
  }
}

/* For a frame that cannot have the wanted output. Returns FALSE once, when it
 * gives up waiting for later ones that can. Upstream is not asked for another
 * format, since converters keep theirs as long as it is among the candidates.
 */
static gboolean
keep_waiting (GstCudaConvNegotiation *self)
{
  if (self->must_ask) {
    self->frames_waited =
        has_wanted_format (self) && ask_upstream (self) ? 0 : -1;
    return self->frames_waited == 0;
  }
  if (self->frames_waited >= 0)
    self->frames_waited++;
  if (self->frames_waited < MAX_FRAMES_TO_WAIT)
    return TRUE;
  GST_DEBUG_OBJECT (self->filter, "upstream has not answered in %d frames",
      self->frames_waited);
  self->frames_waited = -1;
  return FALSE;
}

/* As much of the wanted settings as leads to the same output as `fitting`. */
static gboolean
fit_wanted (const GstCudaConvNegotiation *self, const ConvSettings *fitting,
    ConvSettings *result)
{
  const ConvSize size_change = conv_settings_size_change (fitting);
  ConvSettings asked = self->wanted;

  if (!has_wanted_format (self))
    asked.color = fitting->color;
  return conv_settings_reconcile (&asked, fitting,
      gst_cuda_conv_info_as_input (&self->filter->in_info), &size_change,
      result);
}

gboolean
gst_cuda_conv_negotiation_settle (GstCudaConvNegotiation *self,
    gboolean is_first_frame, gboolean may_wait, ConvSettings *result)
{
  const GstVideoInfo *in = &self->filter->in_info;
  const gboolean has_answer = is_answered (self);
  ConvSettings fitting;

  if (!find_fitting (self, in, &self->filter->out_info, &fitting) ||
      !conv_settings_check (&fitting, gst_cuda_conv_info_as_input (in), NULL)) {
    report_refusal (self, TRUE);
    return FALSE;
  }
  if (has_answer)
    close_request (self, &fitting);
  if (has_wanted_output (self)) {
    self->frames_waited = -1;
  } else if (!keep_waiting (self)) {
    report_refusal (self, is_first_frame);
    if (is_first_frame)
      return FALSE;
  }
  self->must_ask = FALSE;
  *result = fitting;
  /* While upstream may still answer, the whole change waits, so that it takes
   * effect on one frame. When upstream answers an earlier request, only the
   * settings that this size needs are taken from that request. */
  return (may_wait && self->frames_waited >= 0 && !has_answer) ||
      fit_wanted (self, &fitting, result);
}

void
gst_cuda_conv_negotiation_apply (
    GstCudaConvNegotiation *self, const ConvSettings *settings)
{
  store (self, &self->applied, settings);
}
