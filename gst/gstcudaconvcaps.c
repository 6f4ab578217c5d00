/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvcaps.h"

static void
set_span (GValue *out, gint64 low, gint64 high, gint step)
{
  const gint first = (gint) CLAMP (low, 1, G_MAXINT);
  const gint last = (gint) CLAMP (high, 1, G_MAXINT);

  if (first == last) {
    g_value_set_int (g_value_init (out, G_TYPE_INT), first);
  } else {
    /* A range can only hold multiples of its step. */
    gst_value_set_int_range_step (g_value_init (out, GST_TYPE_INT_RANGE), first,
        last, first % step == 0 && last % step == 0 ? step : 1);
  }
}

/* For a number or a range. Leaves `out` unset if no size is left. */
static void
shift_span (
    const GValue *in, gint shift, GstPadDirection direction, GValue *out)
{
  const gboolean is_range = GST_VALUE_HOLDS_INT_RANGE (in);

  if (!is_range && !G_VALUE_HOLDS_INT (in))
    return;

  const gint64 low =
      is_range ? gst_value_get_int_range_min (in) : g_value_get_int (in);
  const gint64 high = is_range ? gst_value_get_int_range_max (in) : low;

  if (high + shift < 1) {
    if (direction == GST_PAD_SINK)
      set_span (out, 1, G_MAXINT, 1);
  } else if (is_range && low == 1 && direction == GST_PAD_SRC) {
    set_span (out, 1, high + shift, 1);
  } else {
    set_span (out, low + shift, high + shift,
        is_range ? gst_value_get_int_range_step (in) : 1);
  }
}

static void
shift_list (
    const GValue *in, gint shift, GstPadDirection direction, GValue *out)
{
  gst_value_list_init (out, 0);
  for (guint i = 0; i < gst_value_list_get_size (in); i++) {
    GValue item = G_VALUE_INIT;

    shift_span (gst_value_list_get_value (in, i), shift, direction, &item);
    if (G_IS_VALUE (&item))
      gst_value_list_append_and_take_value (out, &item);
  }
  if (gst_value_list_get_size (out) == 0)
    g_value_unset (out);
}

/* Returns whether any size is left. */
static gboolean
shift_field (GstStructure *structure, const gchar *name, gint growth,
    GstPadDirection direction)
{
  const GValue *in = gst_structure_get_value (structure, name);
  const gint shift = direction == GST_PAD_SINK ? growth : -growth;
  GValue out = G_VALUE_INIT;

  if (!in || shift == 0)
    return TRUE;
  if (GST_VALUE_HOLDS_LIST (in))
    shift_list (in, shift, direction, &out);
  else
    shift_span (in, shift, direction, &out);
  if (!G_IS_VALUE (&out))
    return FALSE;
  gst_structure_take_value (structure, name, &out);
  return TRUE;
}

GstCaps *
gst_cuda_conv_caps_resize (
    const GstCaps *caps, GstPadDirection direction, const ConvSize *growth)
{
  GstCaps *resized = gst_caps_copy (caps);

  for (guint i = gst_caps_get_size (resized); i-- > 0;) {
    GstStructure *structure = gst_caps_get_structure (resized, i);

    if (!growth) {
      gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT,
          "height", GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
    } else if (!shift_field (structure, "width", growth->width, direction) ||
        !shift_field (structure, "height", growth->height, direction)) {
      gst_caps_remove_structure (resized, i);
    }
  }
  return resized;
}

gboolean
gst_cuda_conv_caps_hold_whole_frames (const GstCaps *caps)
{
  static GstStaticCaps modes = GST_STATIC_CAPS (
      "video/x-raw(ANY), interlace-mode = { progressive, interleaved, mixed }");
  g_autoptr (GstCaps) allowed = gst_static_caps_get (&modes);

  return gst_caps_can_intersect (caps, allowed);
}
