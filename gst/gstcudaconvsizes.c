/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvsizes.h"

#include "core/rules.h"
#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvformat.h"

/* Sizes that upstream may have agreed to while its caps are still on their way.
 * A queue holds 200 frames by default, and each may have a size of its own. */
#define MAX_OFFERS 256

/* Some elements say that they can make any size, and never change theirs. */
#define PATIENCE_FRAMES 30

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_sizes_init (GstCudaConvSizes *sizes, GstVideoFilter *filter,
    GstCudaConvProperties *properties)
{
  *sizes = (GstCudaConvSizes) { filter, properties,
    g_array_new (FALSE, TRUE, sizeof (ConvSettings)), .frames_waited = -1 };
  g_array_set_clear_func (sizes->offers, (GDestroyNotify) conv_settings_clear);
}

void
gst_cuda_conv_sizes_clear (GstCudaConvSizes *sizes)
{
  g_clear_pointer (&sizes->offers, g_array_unref);
}

static void
keep_offers (GstCudaConvSizes *sizes, guint count)
{
  GST_OBJECT_LOCK (sizes->filter);
  g_array_set_size (sizes->offers, MIN (sizes->offers->len, count));
  GST_OBJECT_UNLOCK (sizes->filter);
}

void
gst_cuda_conv_sizes_reset (GstCudaConvSizes *sizes)
{
  keep_offers (sizes, 0);
  sizes->is_asking_downstream = sizes->has_asked_upstream = FALSE;
  sizes->frames_waited = -1;
  gst_base_transform_set_prefer_passthrough (
      GST_BASE_TRANSFORM (sizes->filter), TRUE);
}

static const ConvSettings *
offer_at (const GstCudaConvSizes *sizes, guint index)
{
  return &g_array_index (sizes->offers, ConvSettings, index);
}

/* The number of offers if none has that growth. */
static guint
find_offer (const GstCudaConvSizes *sizes, ConvSize growth)
{
  guint index = 0;

  while (index < sizes->offers->len &&
      !conv_size_equal (conv_settings_growth (offer_at (sizes, index)), growth))
    index++;
  return index;
}

static GstCudaConvRequest
latest_request (const GstCudaConvSizes *sizes)
{
  return gst_cuda_conv_properties_snapshot (
      sizes->properties, GST_OBJECT (sizes->filter), GST_CLOCK_TIME_NONE);
}

/* The offers, and last a change that no frame has met yet, since caps that go
 * with it may come first. Returns their number, which is 0 if a stream is to
 * start with a kernel text that cannot be read. */
static guint
list_growths (GstCudaConvSizes *sizes, ConvSize growths[MAX_OFFERS + 1])
{
  g_auto (GstCudaConvRequest) request = latest_request (sizes);
  const ConvSize latest = conv_settings_growth (&request.settings);
  guint count = 0;

  GST_OBJECT_LOCK (sizes->filter);
  for (; count < sizes->offers->len; count++)
    growths[count] = conv_settings_growth (offer_at (sizes, count));
  if (!request.fault && find_offer (sizes, latest) == count)
    growths[count++] = latest;
  GST_OBJECT_UNLOCK (sizes->filter);
  return count;
}

GstCaps *
gst_cuda_conv_sizes_transform_caps (GstCudaConvSizes *sizes,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  ConvSize growths[MAX_OFFERS + 1];
  const guint count = list_growths (sizes, growths);
  g_autoptr (GstCaps) all =
      gst_cuda_conv_caps_resize (caps, direction, count > 0 ? growths : NULL);

  for (guint i = 1; i < count; i++)
    gst_caps_append (
        all, gst_cuda_conv_caps_resize (caps, direction, &growths[i]));
  return filter
      ? gst_caps_intersect_full (filter, all, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&all);
}

/* Downstream's order must not decide between the offers. */
GstCaps *
gst_cuda_conv_sizes_fixate_caps (GstCudaConvSizes *sizes,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  ConvSize growths[MAX_OFFERS + 1];
  const guint count = list_growths (sizes, growths);
  ConvSize size = { 1, 1 };

  for (guint i = 0; i < count; i++) {
    g_autoptr (GstCaps) offer =
        gst_cuda_conv_caps_resize (caps, direction, &growths[i]);
    g_autoptr (GstCaps) common = gst_caps_intersect (choices, offer);

    if (!gst_caps_is_empty (common)) {
      gst_caps_replace (&choices, common);
      break;
    }
  }

  /* The size is still open only for settings that cannot hold. */
  choices = gst_caps_make_writable (gst_caps_truncate (choices));
  gst_structure_get (given, "width", G_TYPE_INT, &size.width, "height",
      G_TYPE_INT, &size.height, NULL);
  gst_structure_fixate_field_nearest_int (
      gst_caps_get_structure (choices, 0), "width", size.width);
  gst_structure_fixate_field_nearest_int (
      gst_caps_get_structure (choices, 0), "height", size.height);
  return gst_caps_fixate (choices);
}

static ConvSize
growth_between (const GstVideoInfo *in, const GstVideoInfo *out)
{
  return (ConvSize) { out->width - in->width, out->height - in->height };
}

static ConvSize
negotiated_growth (const GstVideoFilter *filter)
{
  return growth_between (&filter->in_info, &filter->out_info);
}

/* The settings may change again before the first frame, which upstream has by
 * then made for these caps. */
void
gst_cuda_conv_sizes_set_info (
    GstCudaConvSizes *sizes, const GstVideoInfo *in, const GstVideoInfo *out)
{
  g_auto (GstCudaConvRequest) request = latest_request (sizes);

  if (sizes->offers->len > 0 || request.fault ||
      !conv_settings_check (
          &request.settings, gst_cuda_conv_info_size (in), NULL) ||
      !conv_size_equal (
          conv_settings_growth (&request.settings), growth_between (in, out)))
    return;
  GST_OBJECT_LOCK (sizes->filter);
  g_array_append_val (sizes->offers, request.settings);
  request.settings.kernel = NULL;
  GST_OBJECT_UNLOCK (sizes->filter);
}

void
gst_cuda_conv_sizes_want (GstCudaConvSizes *sizes, const ConvSettings *wanted)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (sizes->filter);
  const ConvSize growth = conv_settings_growth (wanted);
  const guint twin = find_offer (sizes, growth);
  const gboolean is_new = twin > 0 || sizes->offers->len == 0;
  ConvSettings offer = { 0 };

  if (!is_new && conv_settings_equal (wanted, offer_at (sizes, 0)))
    return;
  conv_settings_copy (&offer, wanted);
  GST_OBJECT_LOCK (trans);
  if (twin < sizes->offers->len) {
    g_array_remove_index (sizes->offers, twin);
  } else if (sizes->offers->len == MAX_OFFERS) {
    /* The oldest goes, unless it is the one in force. */
    const guint in_force =
        find_offer (sizes, negotiated_growth (sizes->filter));

    g_array_remove_index (
        sizes->offers, MAX_OFFERS - (in_force == MAX_OFFERS - 1 ? 2 : 1));
  }
  g_array_prepend_val (sizes->offers, offer);
  GST_OBJECT_UNLOCK (trans);

  if (is_new && !conv_size_equal (growth, negotiated_growth (sizes->filter))) {
    sizes->is_asking_downstream = TRUE;
    gst_base_transform_reconfigure_src (trans);
  }
}

/* Returns whether upstream says that it can make up for the wanted growth. */
static gboolean
ask_upstream (GstCudaConvSizes *sizes)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (sizes->filter);
  const ConvSize growth = conv_settings_growth (offer_at (sizes, 0));
  g_autoptr (GstCaps) current =
      gst_video_info_to_caps (&sizes->filter->out_info);
  g_autoptr (GstCaps) needed =
      gst_cuda_conv_caps_resize (current, GST_PAD_SRC, &growth);
  g_autoptr (GstCaps) possible =
      gst_pad_peer_query_caps (trans->sinkpad, needed);

  if (!gst_caps_can_intersect (possible, needed))
    return FALSE;
  sizes->has_asked_upstream = TRUE;
  /* Or the base class would list the offer of no growth first. */
  gst_base_transform_set_prefer_passthrough (trans, FALSE);
  gst_base_transform_reconfigure_sink (trans);
  return TRUE;
}

static void
report_refusal (const GstCudaConvSizes *sizes, gboolean is_fatal)
{
  const ConvSize out =
      conv_size_add (gst_cuda_conv_info_size (&sizes->filter->in_info),
          conv_settings_growth (offer_at (sizes, 0)));
  g_autofree gchar *cause = g_strdup_printf (
      "The kernel and shape give frames of %dx%d, which downstream does not take, and upstream sends no size that makes up for it. Put videoscale after the element to allow any size.",
      out.width, out.height);

  if (is_fatal) {
    GST_ELEMENT_ERROR (sizes->filter, CORE, NEGOTIATION, ("%s", cause), (NULL));
  } else {
    GST_ELEMENT_WARNING (sizes->filter, CORE, NEGOTIATION,
        ("%s The last good setting stays in force.", cause), (NULL));
  }
}

/* For a frame that cannot have the wanted size. Returns FALSE, once, on giving
 * up hope that later ones will. */
static gboolean
keep_waiting (GstCudaConvSizes *sizes)
{
  if (sizes->is_asking_downstream) {
    sizes->frames_waited = ask_upstream (sizes) ? 0 : -1;
    return sizes->frames_waited == 0;
  }
  if (sizes->frames_waited >= 0)
    sizes->frames_waited++;
  if (sizes->frames_waited < PATIENCE_FRAMES)
    return TRUE;
  sizes->frames_waited = -1;
  return FALSE;
}

gboolean
gst_cuda_conv_sizes_settle (
    GstCudaConvSizes *sizes, gboolean is_first_frame, ConvSettings *result)
{
  const ConvSize frame = gst_cuda_conv_info_size (&sizes->filter->in_info);
  const ConvSize growth = negotiated_growth (sizes->filter);
  const guint taken = find_offer (sizes, growth);
  const gboolean gives_up = taken > 0 && !keep_waiting (sizes);

  if (taken == sizes->offers->len || (gives_up && is_first_frame) ||
      !conv_settings_check (offer_at (sizes, taken), frame, NULL)) {
    report_refusal (sizes, TRUE);
    return FALSE;
  }
  if (gives_up)
    report_refusal (sizes, FALSE);
  if (taken == 0)
    sizes->frames_waited = -1;
  if (taken == 0 && !sizes->has_asked_upstream)
    keep_offers (sizes, 1);
  sizes->is_asking_downstream = FALSE;

  /* While there is hope, all of a change waits, so that it lands on one frame.
   */
  *result = *offer_at (sizes, taken);
  return sizes->frames_waited >= 0 ||
      conv_settings_reconcile (
          offer_at (sizes, 0), offer_at (sizes, taken), frame, &growth, result);
}
