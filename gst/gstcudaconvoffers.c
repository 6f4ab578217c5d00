/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvoffers.h"

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvsharing.h"

/* Some elements say that they can make any size, and never change theirs. */
#define PATIENCE_FRAMES 30

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_offers_init (GstCudaConvOffers *offers, GstVideoFilter *filter,
    GstCudaConvProperties *properties)
{
  *offers = (GstCudaConvOffers) {
    .filter = filter, .properties = properties, .frames_waited = -1
  };
}

void
gst_cuda_conv_offers_reset (GstCudaConvOffers *offers)
{
  GST_OBJECT_LOCK (offers->filter);
  conv_settings_clear (&offers->wanted);
  conv_settings_clear (&offers->applied);
  conv_settings_clear (&offers->requested);
  offers->has_settings = offers->has_request = FALSE;
  GST_OBJECT_UNLOCK (offers->filter);
  offers->refused_size = (ConvSize) { 0 };
  offers->must_ask = FALSE;
  offers->frames_waited = -1;
}

static ConvSize
size_change_between (const GstVideoInfo *in, const GstVideoInfo *out)
{
  return (ConvSize) { out->width - in->width, out->height - in->height };
}

static gboolean
leads_to (const ConvSettings *settings, const GstVideoInfo *in,
    const GstVideoInfo *out)
{
  return conv_size_equal (conv_settings_size_change (settings),
             size_change_between (in, out)) &&
      gst_cuda_conv_output_format_fits (conv_settings_maps (settings), in, out);
}

static gboolean
has_wanted_format (const GstCudaConvOffers *offers)
{
  return gst_cuda_conv_output_format_fits (conv_settings_maps (&offers->wanted),
      &offers->filter->in_info, &offers->filter->out_info);
}

static gboolean
has_wanted_output (const GstCudaConvOffers *offers)
{
  return leads_to (
      &offers->wanted, &offers->filter->in_info, &offers->filter->out_info);
}

/* Whether frames of another size may be on their way. */
static gboolean
awaits_size (const GstCudaConvOffers *offers)
{
  return offers->has_request &&
      !conv_size_equal (conv_settings_size_change (&offers->requested),
          conv_settings_size_change (&offers->applied));
}

/* Where a color step is refused, the other settings apply without it. */
static ConvSettings
wanted_with_last_color (const GstCudaConvOffers *offers)
{
  ConvSettings settings = offers->wanted;

  settings.color = offers->applied.color;
  return settings;
}

static GstCudaConvRequest
latest_request (const GstCudaConvOffers *offers)
{
  return gst_cuda_conv_properties_snapshot (
      offers->properties, GST_CLOCK_TIME_NONE);
}

/* Before the start, it can only tell what is likely. */
static gboolean
can_use_cuda_memory (const GstCudaConvOffers *offers)
{
  const GstCudaConvBackendChoice choice =
      gst_cuda_conv_properties_get_choice (offers->properties);
  const GstCudaConvActiveBackend active =
      gst_cuda_conv_properties_get_active (offers->properties);
  const gboolean has_gpu = active == GST_CUDA_CONV_ACTIVE_BACKEND_NONE
      ? choice.backend != GST_CUDA_CONV_BACKEND_CPU &&
          conv_cuda_has_device (choice.cuda_device_id)
      : active == GST_CUDA_CONV_ACTIVE_BACKEND_CUDA;

  return has_gpu && gst_cuda_conv_sharing_is_possible ();
}

/* At least one. Upstream is to keep to its request until it has answered. Last
 * comes a change that no frame has met yet, since caps that go with it may come
 * first. */
GstCudaConvCandidates
gst_cuda_conv_offers_list (GstCudaConvOffers *offers, GstPadDirection direction)
{
  g_auto (GstCudaConvRequest) latest = latest_request (offers);
  GstCudaConvCandidates list = { .with_cuda = can_use_cuda_memory (offers) };

  GST_OBJECT_LOCK (offers->filter);
  if (direction == GST_PAD_SRC && awaits_size (offers))
    gst_cuda_conv_candidates_add (&list, &offers->requested);
  if (offers->has_settings) {
    const ConvSettings without_color = wanted_with_last_color (offers);

    gst_cuda_conv_candidates_add (&list, &offers->wanted);
    gst_cuda_conv_candidates_add (&list, &without_color);
    gst_cuda_conv_candidates_add (&list, &offers->applied);
  }
  if (offers->has_request)
    gst_cuda_conv_candidates_add (&list, &offers->requested);
  gst_cuda_conv_candidates_add (&list, &latest.settings);
  list.geometries[0].knows_size_change =
      offers->has_settings || !latest.parse_error;
  GST_OBJECT_UNLOCK (offers->filter);
  return list;
}

static gboolean
downstream_takes_size (const GstCudaConvOffers *offers, ConvSize size)
{
  g_autoptr (GstCaps) sized = gst_caps_from_string ("video/x-raw(ANY)");

  gst_caps_set_simple (sized, "width", G_TYPE_INT, size.width, "height",
      G_TYPE_INT, size.height, NULL);

  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (
      GST_BASE_TRANSFORM_SRC_PAD (offers->filter), sized);

  return gst_caps_can_intersect (taken, sized);
}

void
gst_cuda_conv_offers_explain_refusal (
    GstCudaConvOffers *offers, const GstCaps *caps)
{
  const ConvSize size_change = conv_settings_size_change (&offers->wanted);
  GstVideoInfo info;

  if (!offers->has_settings || offers->wanted.shape == CONV_SHAPE_SAME ||
      !gst_video_info_from_caps (&info, caps))
    return;

  const ConvSize in = gst_cuda_conv_info_size (&info);

  /* Upstream tries the same caps again with its next frame. */
  if (!conv_size_equal (in, offers->refused_size) &&
      !downstream_takes_size (offers, conv_size_add (in, size_change))) {
    offers->refused_size = in;
    GST_ELEMENT_WARNING (offers->filter, CORE, NEGOTIATION,
        ("Frames of %dx%d are refused: the kernel and shape make %dx%d of them, which downstream does not take. Put videoscale after the element to allow any size.",
            in.width, in.height, in.width + size_change.width,
            in.height + size_change.height),
        (NULL));
  }
}

static void
store (GstCudaConvOffers *offers, ConvSettings *to, const ConvSettings *from)
{
  GST_OBJECT_LOCK (offers->filter);
  if (!offers->has_settings) {
    conv_settings_copy (&offers->wanted, from);
    conv_settings_copy (&offers->applied, from);
    offers->has_settings = TRUE;
  }
  conv_settings_copy (to, from);
  GST_OBJECT_UNLOCK (offers->filter);
}

/* The first of the settings on offer that lead from `in` to `out`. */
static gboolean
find_fitting (const GstCudaConvOffers *offers, const GstVideoInfo *in,
    const GstVideoInfo *out, ConvSettings *result)
{
  const ConvSettings all[] = { offers->wanted, wanted_with_last_color (offers),
    offers->applied, offers->requested };
  const guint count = G_N_ELEMENTS (all) - !offers->has_request;

  for (guint i = 0; offers->has_settings && i < count; i++) {
    *result = all[i];
    if (leads_to (result, in, out))
      return TRUE;
  }
  return FALSE;
}

/* The settings may change again before the next frame, which upstream has by
 * then made for these caps. */
void
gst_cuda_conv_offers_set_info (
    GstCudaConvOffers *offers, const GstVideoInfo *in, const GstVideoInfo *out)
{
  g_auto (GstCudaConvRequest) latest = latest_request (offers);
  ConvSettings known;

  if (!find_fitting (offers, in, out, &known) && !latest.parse_error &&
      conv_settings_check (
          &latest.settings, gst_cuda_conv_info_as_input (in), NULL) &&
      leads_to (&latest.settings, in, out))
    store (offers, &offers->applied, &latest.settings);
}

static void
request_input (GstCudaConvOffers *offers)
{
  const GstVideoInfo *in = &offers->filter->in_info;

  if (!awaits_size (offers)) {
    GST_OBJECT_LOCK (offers->filter);
    conv_settings_copy (&offers->requested, &offers->wanted);
    offers->has_request = TRUE;
    GST_OBJECT_UNLOCK (offers->filter);
    offers->size_at_request = gst_cuda_conv_info_size (in);
    offers->format_at_request = GST_VIDEO_INFO_FORMAT (in);
  }
  GST_DEBUG_OBJECT (offers->filter, "asking upstream for other frames");
  gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (offers->filter));
}

/* Upstream may have dropped the color only because downstream wants gray. */
static gboolean
needs_color (const GstCudaConvOffers *offers)
{
  return conv_settings_maps (&offers->applied) == 0 &&
      conv_settings_maps (&offers->wanted) == 1 &&
      GST_VIDEO_INFO_IS_GRAY (&offers->filter->in_info);
}

void
gst_cuda_conv_offers_want (
    GstCudaConvOffers *offers, const ConvSettings *wanted)
{
  const gboolean is_new = !offers->has_settings ||
      !gst_cuda_conv_geometries_equal (wanted, &offers->wanted);

  store (offers, &offers->wanted, wanted);
  if (is_new && needs_color (offers))
    request_input (offers);
  if (is_new && !has_wanted_output (offers)) {
    offers->must_ask = TRUE;
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (offers->filter));
  }
}

/* Returns whether upstream says that it can make up for the wanted size_change.
 */
static gboolean
ask_upstream (GstCudaConvOffers *offers)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (offers->filter);
  GstCudaConvCandidates wanted = { .with_cuda = can_use_cuda_memory (offers) };

  gst_cuda_conv_candidates_add (&wanted, &offers->wanted);

  g_autoptr (GstCaps) current =
      gst_video_info_to_caps (&offers->filter->out_info);
  g_autoptr (GstCaps) needed = gst_cuda_conv_candidates_transform_caps (
      &wanted, GST_PAD_SRC, current, NULL);
  g_autoptr (GstCaps) possible =
      gst_pad_peer_query_caps (trans->sinkpad, needed);

  if (!gst_caps_can_intersect (possible, needed))
    return FALSE;
  request_input (offers);
  return TRUE;
}

static gchar *
describe_refusal (const GstCudaConvOffers *offers)
{
  const GstVideoInfo *in = &offers->filter->in_info;
  const ConvSize out = conv_size_add (gst_cuda_conv_info_size (in),
      conv_settings_size_change (&offers->wanted));
  g_autofree gchar *formats = gst_cuda_conv_output_format_names (
      conv_settings_maps (&offers->wanted), in);

  if (!has_wanted_format (offers) &&
      conv_size_equal (
          out, gst_cuda_conv_info_size (&offers->filter->out_info))) {
    return g_strdup_printf (
        "The color setting gives %s, which downstream does not take. Put videoconvert after the element to allow any format.",
        formats);
  }
  return g_strdup_printf (
      "The kernel and shape give frames of %dx%d, which downstream does not take, and upstream sends no size that makes up for it. Put videoscale after the element to allow any size.",
      out.width, out.height);
}

static void
report_refusal (const GstCudaConvOffers *offers, gboolean is_fatal)
{
  g_autofree gchar *cause = describe_refusal (offers);

  if (is_fatal) {
    GST_ELEMENT_ERROR (
        offers->filter, CORE, NEGOTIATION, ("%s", cause), (NULL));
  } else {
    GST_ELEMENT_WARNING (offers->filter, CORE, NEGOTIATION,
        ("%s The last good setting stays in force.", cause), (NULL));
  }
}

static gboolean
is_answered (const GstCudaConvOffers *offers)
{
  const GstVideoInfo *in = &offers->filter->in_info;

  return offers->has_request &&
      (GST_VIDEO_INFO_FORMAT (in) != offers->format_at_request ||
          !conv_size_equal (
              gst_cuda_conv_info_size (in), offers->size_at_request));
}

/* A later change may have overtaken the request. It then has its turn. */
static void
close_request (GstCudaConvOffers *offers, const ConvSettings *fitting)
{
  GST_OBJECT_LOCK (offers->filter);
  conv_settings_copy (&offers->applied, fitting);
  offers->has_request = FALSE;
  GST_OBJECT_UNLOCK (offers->filter);
  offers->must_ask = !has_wanted_output (offers);
  if (offers->must_ask && offers->frames_waited < 0 &&
      has_wanted_format (offers)) {
    GST_ELEMENT_WARNING (offers->filter, CORE, NEGOTIATION,
        ("Upstream has only now sent the size for an earlier kernel and shape. They apply until it follows the latest. Put videoscale after the element to allow any size at once."),
        (NULL));
  }
}

/* For a frame that cannot have the wanted output. Returns FALSE, once, on
 * giving up hope that later ones will. Upstream is not asked for another
 * format: converters keep theirs while it is on offer. */
static gboolean
keep_waiting (GstCudaConvOffers *offers)
{
  if (offers->must_ask) {
    offers->frames_waited =
        has_wanted_format (offers) && ask_upstream (offers) ? 0 : -1;
    return offers->frames_waited == 0;
  }
  if (offers->frames_waited >= 0)
    offers->frames_waited++;
  if (offers->frames_waited < PATIENCE_FRAMES)
    return TRUE;
  offers->frames_waited = -1;
  return FALSE;
}

/* As much of the wanted settings as leads to the same output as `fitting`. */
static gboolean
fit_wanted (const GstCudaConvOffers *offers, const ConvSettings *fitting,
    ConvSettings *result)
{
  const ConvSize size_change = conv_settings_size_change (fitting);
  ConvSettings asked = offers->wanted;

  if (!has_wanted_format (offers))
    asked.color = fitting->color;
  return conv_settings_reconcile (&asked, fitting,
      gst_cuda_conv_info_as_input (&offers->filter->in_info), &size_change,
      result);
}

gboolean
gst_cuda_conv_offers_settle (GstCudaConvOffers *offers, gboolean is_first_frame,
    gboolean may_wait, ConvSettings *result)
{
  const GstVideoInfo *in = &offers->filter->in_info;
  const gboolean has_answer = is_answered (offers);
  ConvSettings fitting;

  if (!find_fitting (offers, in, &offers->filter->out_info, &fitting) ||
      !conv_settings_check (&fitting, gst_cuda_conv_info_as_input (in), NULL)) {
    report_refusal (offers, TRUE);
    return FALSE;
  }
  if (has_answer)
    close_request (offers, &fitting);
  if (has_wanted_output (offers)) {
    offers->frames_waited = -1;
  } else if (!keep_waiting (offers)) {
    report_refusal (offers, is_first_frame);
    if (is_first_frame)
      return FALSE;
  }
  offers->must_ask = FALSE;
  *result = fitting;
  /* While there is hope, all of a change waits, so that it lands on one frame.
   * An answer to an earlier change brings back no more than its size needs. */
  return (may_wait && offers->frames_waited >= 0 && !has_answer) ||
      fit_wanted (offers, &fitting, result);
}

void
gst_cuda_conv_offers_apply (
    GstCudaConvOffers *offers, const ConvSettings *settings)
{
  store (offers, &offers->applied, settings);
}
