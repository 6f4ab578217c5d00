/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvcaps.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

#define RGB_FORMATS \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, GBR, RGBP, RGBA64_LE"
#define YUV_FORMATS \
  "NV12, NV21, I420, YV12, Y42B, Y444, YUY2, UYVY, AYUV, VUYA, P010_10LE, " \
  "P016_LE, I420_10LE, I422_10LE, Y444_10LE, Y444_16LE"
#define GRAY_FORMATS "GRAY8, GRAY16_LE"
#define ALL_FORMATS RGB_FORMATS ", " YUV_FORMATS ", " GRAY_FORMATS

/* There is no interlace-mode here: elements such as textoverlay ask whether
 * their caps are a subset of ours, and caps that lack the field would not be.
 */
#define SYSTEM_CAPS(side) \
  "video/x-raw, format = (string) { " ALL_FORMATS " }, " \
  "width = (int) [ 1, " side " ], height = (int) [ 1, " side " ], " \
  "framerate = " GST_VIDEO_FPS_RANGE

#define SINK_CAPS SYSTEM_CAPS ("16384")
/* shape=full adds up to 4094. */
#define SRC_CAPS SYSTEM_CAPS ("20478")

#define LIST(formats) "{ " formats " }"
#define ALL LIST (ALL_FORMATS)
#define RGB LIST (RGB_FORMATS)
#define DEEP_RGB "RGBA64_LE"
#define GRAY LIST (GRAY_FORMATS)
#define NOT_RGB LIST (YUV_FORMATS ", " GRAY_FORMATS)

/* The format, which the color step may change. */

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

/* Takes the caps that have one of the formats `from`, and gives them the
 * formats `to` instead. Fields that depend on the format are dropped. */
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

/* Returns FALSE unless the caps fix a format and a size. */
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

/* Gives an output whose format differs from the input's its colorimetry, as far
 * as downstream leaves that open. `out_caps` are writable and have one format.
 * This is not done in transform_caps, because an encoder would hand the field
 * back on all its formats. */
static void
set_colorimetry (GstCaps *out_caps, const GstCaps *in_caps, GstPad *src)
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
outputs_for_one_channel (const GstCaps *caps)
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
transform_for_three_channels (const GstCaps *caps, gboolean is_input)
{
  return gst_caps_merge (gst_caps_merge (select_formats (caps, RGB),
                             is_input ? change_formats (caps, NOT_RGB, "RGBA")
                                      : change_formats (caps, "RGBA", NOT_RGB)),
      is_input ? change_formats (caps, ALL, DEEP_RGB)
               : change_formats (caps, DEEP_RGB, ALL));
}

/* The formats on the other pad, best first, for `caps` on a pad of that
 * direction. */
static GstCaps *
transform_format (
    const GstCaps *caps, GstPadDirection direction, gint n_channels)
{
  const gboolean is_input = direction == GST_PAD_SINK;

  if (n_channels == 0)
    return gst_caps_copy (caps);
  if (n_channels == 3)
    return transform_for_three_channels (caps, is_input);
  /* An input that is gray already is the last resort. */
  return is_input
      ? outputs_for_one_channel (caps)
      : gst_caps_merge (change_formats (caps, GRAY, ALL), gst_caps_copy (caps));
}

static const gchar *
default_output_format (gint n_channels, const GstVideoInfo *in)
{
  return n_channels == 3 && !GST_VIDEO_INFO_IS_RGB (in)
      ? "RGBA"
      : GST_VIDEO_INFO_NAME (in);
}

gboolean
gst_cuda_conv_output_format_fits (
    gint n_channels, const GstVideoInfo *in, const GstVideoInfo *out)
{
  return g_str_equal (GST_VIDEO_INFO_NAME (out),
             default_output_format (n_channels, in)) ||
      (n_channels == 1 && GST_VIDEO_INFO_IS_GRAY (out)) ||
      (n_channels == 3 && g_str_equal (GST_VIDEO_INFO_NAME (out), DEEP_RGB));
}

gchar *
gst_cuda_conv_output_format_names (gint n_channels, const GstVideoInfo *in)
{
  if (n_channels == 3 && !g_str_equal (GST_VIDEO_INFO_NAME (in), DEEP_RGB))
    return g_strconcat (
        default_output_format (n_channels, in), " or " DEEP_RGB, NULL);
  if (n_channels != 1)
    return g_strdup (default_output_format (n_channels, in));
  return g_strdup_printf ("%s%sGRAY8 or GRAY16_LE",
      GST_VIDEO_INFO_IS_GRAY (in) ? "" : GST_VIDEO_INFO_NAME (in),
      GST_VIDEO_INFO_IS_GRAY (in) ? "" : ", ");
}

/* The size, which the kernel and its shape may change. */

/* Sets `out` to a range of sizes, or to a number if there is only one. */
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
shift_field (GstStructure *structure, const gchar *name, gint size_change,
    GstPadDirection direction)
{
  const GValue *in = gst_structure_get_value (structure, name);
  const gint shift = direction == GST_PAD_SINK ? size_change : -size_change;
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

/* The sizes on the other pad, for `caps` on a pad of that direction.
 * `size_change` is NULL if it is unknown. Then any size is allowed, as it is
 * for an input that is too small for the kernel. That way the pipeline links
 * and starts, and the first frame can post an error that names the cause. */
static GstCaps *
transform_size (
    const GstCaps *caps, GstPadDirection direction, const ConvSize *size_change)
{
  GstCaps *resized = gst_caps_copy (caps);

  for (guint i = gst_caps_get_size (resized); i-- > 0;) {
    GstStructure *structure = gst_caps_get_structure (resized, i);

    if (!size_change) {
      gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT,
          "height", GST_TYPE_INT_RANGE, 1, G_MAXINT, NULL);
    } else if (!shift_field (
                   structure, "width", size_change->width, direction) ||
        !shift_field (structure, "height", size_change->height, direction)) {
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

/* The pads. */

GstCaps *
gst_cuda_conv_caps_new_template (GstPadDirection direction)
{
  g_autoptr (GstCaps) in_system =
      gst_caps_from_string (direction == GST_PAD_SINK ? SINK_CAPS : SRC_CAPS);

  return gst_cuda_conv_caps_in_all_memories (in_system);
}

static GstCaps *
limit_to_template (GstCaps *caps, GstPad *pad)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);

  return gst_caps_intersect_full (caps, all, GST_CAPS_INTERSECT_FIRST);
}

void
gst_cuda_conv_caps_answer_sink_query (
    GstBaseTransform *trans, GstQuery *query, gint gpu)
{
  g_autoptr (GstCaps) downstream =
      gst_pad_peer_query_caps (trans->srcpad, NULL);
  g_autoptr (GstCaps) outputs = limit_to_template (downstream, trans->srcpad);
  GstCaps *filter = NULL;

  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) possible =
      GST_BASE_TRANSFORM_GET_CLASS (trans)->transform_caps (
          trans, GST_PAD_SRC, outputs, filter);
  g_autoptr (GstCaps) inputs = limit_to_template (possible, trans->sinkpad);
  g_autoptr (GstCaps) answer =
      gst_cuda_conv_caps_hide_memories (trans, inputs, downstream, gpu);

  GST_DEBUG_OBJECT (trans, "downstream takes %" GST_PTR_FORMAT, downstream);
  if (gst_caps_is_empty (outputs))
    GST_INFO_OBJECT (
        trans, "downstream takes nothing that the element can write");
  GST_DEBUG_OBJECT (trans, "answering upstream with %" GST_PTR_FORMAT, answer);
  gst_query_set_caps_result (query, answer);
}

/* All three together, for each candidate. */

static GstCudaConvGeometry
geometry_of (const ConvSettings *settings)
{
  return (GstCudaConvGeometry) { .knows_size_change = TRUE,
    .size_change = conv_settings_size_change (settings),
    .n_channels = conv_settings_color_channels (settings) };
}

static gboolean
has_geometry (const ConvSettings *settings, GstCudaConvGeometry geometry)
{
  return conv_size_equal (
             conv_settings_size_change (settings), geometry.size_change) &&
      conv_settings_color_channels (settings) == geometry.n_channels;
}

gboolean
gst_cuda_conv_geometries_equal (const ConvSettings *a, const ConvSettings *b)
{
  return has_geometry (a, geometry_of (b));
}

void
gst_cuda_conv_candidates_add (
    GstCudaConvCandidates *candidates, const ConvSettings *settings)
{
  for (guint i = 0; i < candidates->count; i++) {
    if (has_geometry (settings, candidates->geometries[i]))
      return;
  }
  g_return_if_fail (candidates->count < GST_CUDA_CONV_MAX_CANDIDATES);
  candidates->geometries[candidates->count++] = geometry_of (settings);
}

static GstCaps *
transform_for_geometry (const GstCudaConvGeometry *geometry,
    const GstCaps *caps, GstPadDirection direction, gboolean with_cuda)
{
  g_autoptr (GstCaps) reformatted =
      transform_format (caps, direction, geometry->n_channels);
  g_autoptr (GstCaps) resized = transform_size (reformatted, direction,
      geometry->knows_size_change ? &geometry->size_change : NULL);

  return gst_cuda_conv_caps_transform_memory (resized, with_cuda);
}

/* `caps` are what the candidate makes of those on the other pad. */
static void
log_candidate (const GstCudaConvCandidates *candidates, guint index,
    const GstCaps *caps, const GstCaps *filter)
{
  const GstCudaConvGeometry *geometry = &candidates->geometries[index];

  if (gst_debug_category_get_threshold (GST_CAT_DEFAULT) < GST_LEVEL_DEBUG)
    return;

  const gchar *verdict = "possible";

  if (gst_caps_is_empty (caps))
    verdict = "refused, since no format, size or memory suits it";
  else if (filter && !gst_caps_can_intersect (caps, filter))
    verdict = "refused by the peer";
  GST_DEBUG_OBJECT (candidates->trans,
      "candidate %u (size change %+dx%+d%s, color channels %d, %s CUDA memory) is %s",
      index + 1, geometry->size_change.width, geometry->size_change.height,
      geometry->knows_size_change ? "" : " or any", geometry->n_channels,
      candidates->with_cuda ? "with" : "without", verdict);
}

GstCaps *
gst_cuda_conv_candidates_transform_caps (
    const GstCudaConvCandidates *candidates, GstPadDirection direction,
    const GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_caps_new_empty ();

  GST_DEBUG_OBJECT (candidates->trans,
      "transforming %s caps %" GST_PTR_FORMAT " with filter %" GST_PTR_FORMAT,
      direction == GST_PAD_SINK ? "input" : "output", caps, filter);
  for (guint i = 0; i < candidates->count; i++) {
    GstCaps *one = transform_for_geometry (
        &candidates->geometries[i], caps, direction, candidates->with_cuda);

    log_candidate (candidates, i, one, filter);
    gst_caps_append (all, one);
  }

  GstCaps *result = filter
      ? gst_caps_intersect_full (all, filter, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&all);

  GST_DEBUG_OBJECT (
      candidates->trans, "transformed to %" GST_PTR_FORMAT, result);
  return result;
}

/* The element's order of candidates and of their formats decides, not
 * downstream's. */
GstCaps *
gst_cuda_conv_candidates_fixate_caps (const GstCudaConvCandidates *candidates,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  GstBaseTransform *trans = candidates->trans;
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstPad *other = direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad;
  /* Without a peer, the base class leaves no choice but the same caps. */
  g_autoptr (GstCaps) allowed = gst_pad_is_linked (other)
      ? gst_caps_ref (choices)
      : gst_pad_get_pad_template_caps (other);
  g_autoptr (GstCaps) ordered = gst_cuda_conv_candidates_transform_caps (
      candidates, direction, caps, allowed);
  ConvSize size = { 1, 1 };

  /* It is empty if another thread has undone the change of properties that
   * `choices` were made for. */
  if (!gst_caps_is_empty (ordered))
    gst_caps_replace (&choices, ordered);

  choices = gst_caps_make_writable (gst_caps_truncate (choices));

  GstStructure *chosen = gst_caps_get_structure (choices, 0);

  /* The size is still a range only if the settings are invalid. */
  gst_structure_get (given, "width", G_TYPE_INT, &size.width, "height",
      G_TYPE_INT, &size.height, NULL);
  gst_structure_fixate_field_nearest_int (chosen, "width", size.width);
  gst_structure_fixate_field_nearest_int (chosen, "height", size.height);
  gst_structure_fixate_field (chosen, "format");
  /* Caps without the field are progressive, whatever the peer would prefer. */
  if (gst_structure_has_field (chosen, "interlace-mode"))
    gst_structure_fixate_field_string (chosen, "interlace-mode", "progressive");
  if (direction == GST_PAD_SINK)
    set_colorimetry (choices, caps, other);
  choices = gst_caps_fixate (choices);
  GST_DEBUG_OBJECT (other, "fixated to %" GST_PTR_FORMAT, choices);
  return choices;
}
