/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmaps.h"

#include "gst/gstcudaconvlayout.h"

#define LIST(formats) "{ " formats " }"
#define ALL LIST (GST_CUDA_CONV_FORMATS)
#define RGB LIST (GST_CUDA_CONV_RGB_FORMATS)
#define DEEP_RGB "RGBA64_LE"
#define GRAY LIST (GST_CUDA_CONV_GRAY_FORMATS)
#define NOT_RGB LIST (GST_CUDA_CONV_YUV_FORMATS ", " GST_CUDA_CONV_GRAY_FORMATS)

/* Here and below, `formats` is a name or a list, as in caps. */
static GstCaps *
caps_for (const gchar *formats)
{
  g_autofree gchar *text =
      g_strconcat ("video/x-raw(ANY), format=", formats, NULL);

  return gst_caps_from_string (text);
}

static GstCaps *
select_formats (const GstCaps *caps, const gchar *formats)
{
  g_autoptr (GstCaps) wanted = caps_for (formats);

  return gst_caps_intersect_full (
      (GstCaps *) caps, wanted, GST_CAPS_INTERSECT_FIRST);
}

/* Those of `caps` that are in `from`, with the formats `to` instead, and
 * without the fields that go with a format. */
static GstCaps *
change_formats (const GstCaps *caps, const gchar *from, const gchar *to)
{
  g_autoptr (GstCaps) open =
      gst_caps_make_writable (select_formats (caps, from));

  for (guint i = 0; i < gst_caps_get_size (open); i++) {
    gst_structure_remove_fields (gst_caps_get_structure (open, i), "format",
        "colorimetry", "chroma-site", NULL);
  }
  return select_formats (open, to);
}

/* Returns FALSE for caps that leave something open. */
static gboolean
read_info (const GstCaps *caps, GstVideoInfo *info)
{
  static const gchar *const needed[] = { "format", "width", "height" };

  if (!gst_caps_is_fixed (caps))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (needed); i++) {
    if (!gst_structure_has_field (gst_caps_get_structure (caps, 0), needed[i]))
      return FALSE;
  }
  return gst_video_info_from_caps (info, caps);
}

/* The transfer function and the primaries stay. Converters need a YUV matrix
 * for gray, and any gives the same. */
static gchar *
find_colorimetry (const GstVideoInfo *in, gboolean to_rgb)
{
  GstVideoColorimetry colorimetry = in->colorimetry;

  colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  if (to_rgb)
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  else if (!GST_VIDEO_INFO_IS_YUV (in))
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  return gst_video_colorimetry_to_string (&colorimetry);
}

/* Not in the caps on offer: an encoder would hand the field back on all its
 * formats. */
void
gst_cuda_conv_maps_tag (GstCaps *out_caps, const GstCaps *in_caps, GstPad *src)
{
  GstStructure *out = gst_caps_get_structure (out_caps, 0);
  const gchar *format = gst_structure_get_string (out, "format");
  GstVideoInfo in;

  if (!format || !read_info (in_caps, &in) ||
      g_str_equal (format, GST_VIDEO_INFO_NAME (&in)))
    return;

  g_autofree gchar *colorimetry =
      find_colorimetry (&in, g_str_has_prefix (format, "RGBA"));
  g_autoptr (GstCaps) filter = gst_caps_copy (out_caps);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (src, filter);
  const GValue *demanded = gst_caps_get_size (taken) > 0
      ? gst_structure_get_value (
            gst_caps_get_structure (taken, 0), "colorimetry")
      : NULL;
  g_auto (GValue) own = G_VALUE_INIT;

  g_value_set_string (g_value_init (&own, G_TYPE_STRING), colorimetry);
  gst_structure_set_value (out, "colorimetry", demanded ? demanded : &own);
  gst_structure_fixate_field_string (out, "colorimetry", colorimetry);
}

static GstCaps *
outputs_of_one_map (const GstCaps *caps)
{
  GstVideoInfo in;
  const gboolean is_deep =
      read_info (caps, &in) && GST_VIDEO_INFO_COMP_DEPTH (&in, 0) > 8;

  return gst_caps_merge (
      gst_caps_merge (gst_caps_copy (caps),
          change_formats (caps, ALL, is_deep ? "GRAY16_LE" : "GRAY8")),
      change_formats (caps, ALL, is_deep ? "GRAY8" : "GRAY16_LE"));
}

static GstCaps *
transform_for_three_maps (const GstCaps *caps, gboolean is_input)
{
  return gst_caps_merge (gst_caps_merge (select_formats (caps, RGB),
                             is_input ? change_formats (caps, NOT_RGB, "RGBA")
                                      : change_formats (caps, "RGBA", NOT_RGB)),
      is_input ? change_formats (caps, ALL, DEEP_RGB)
               : change_formats (caps, DEEP_RGB, ALL));
}

GstCaps *
gst_cuda_conv_maps_transform_caps (
    const GstCaps *caps, GstPadDirection direction, gint maps)
{
  const gboolean is_input = direction == GST_PAD_SINK;

  if (maps == 0)
    return gst_caps_copy (caps);
  if (maps == 3)
    return transform_for_three_maps (caps, is_input);
  /* An input that is gray already is the last resort. */
  return is_input
      ? outputs_of_one_map (caps)
      : gst_caps_merge (change_formats (caps, GRAY, ALL), gst_caps_copy (caps));
}

static const gchar *
own_format (gint maps, const GstVideoInfo *in)
{
  return maps == 3 && !GST_VIDEO_INFO_IS_RGB (in) ? "RGBA"
                                                  : GST_VIDEO_INFO_NAME (in);
}

gboolean
gst_cuda_conv_maps_fit (
    gint maps, const GstVideoInfo *in, const GstVideoInfo *out)
{
  return g_str_equal (GST_VIDEO_INFO_NAME (out), own_format (maps, in)) ||
      (maps == 1 && GST_VIDEO_INFO_IS_GRAY (out)) ||
      (maps == 3 && g_str_equal (GST_VIDEO_INFO_NAME (out), DEEP_RGB));
}

gchar *
gst_cuda_conv_maps_name_formats (gint maps, const GstVideoInfo *in)
{
  if (maps == 3 && !g_str_equal (GST_VIDEO_INFO_NAME (in), DEEP_RGB))
    return g_strconcat (own_format (maps, in), " or " DEEP_RGB, NULL);
  if (maps != 1)
    return g_strdup (own_format (maps, in));
  return g_strdup_printf ("%s%sGRAY8 or GRAY16_LE",
      GST_VIDEO_INFO_IS_GRAY (in) ? "" : GST_VIDEO_INFO_NAME (in),
      GST_VIDEO_INFO_IS_GRAY (in) ? "" : ", ");
}
