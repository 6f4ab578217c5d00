/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvlayout.h"

static ConvRole
component_role (const GstVideoInfo *info, gint component)
{
  if (component == GST_VIDEO_COMP_A)
    return CONV_ROLE_ALPHA;
  return GST_VIDEO_INFO_IS_YUV (info) && component != GST_VIDEO_COMP_Y
      ? CONV_ROLE_CHROMA
      : CONV_ROLE_LIGHT;
}

/* RGB and gray are full range whatever the caps say. */
static ConvCoding
component_coding (const GstVideoInfo *info, gint component)
{
  const ConvRole role = component_role (info, component);
  const gint depth = GST_VIDEO_INFO_COMP_DEPTH (info, component);
  const gint unit = 1 << (depth - 8);
  ConvCoding coding = {
    .type = depth > 8 ? CONV_SAMPLE_U16 : CONV_SAMPLE_U8,
    .shift = (gint) info->finfo->shift[component],
    .zero = role == CONV_ROLE_CHROMA ? 128 * unit : 0,
    .range = 256 * unit - 1,
    .max = 256 * unit - 1,
  };

  if (!GST_VIDEO_INFO_IS_YUV (info) || role == CONV_ROLE_ALPHA ||
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255)
    return coding;
  if (role == CONV_ROLE_LIGHT)
    coding.zero = 16 * unit;
  coding.range = (role == CONV_ROLE_LIGHT ? 219 : 224) * unit;
  return coding;
}

static ConvComponent
describe_component (const GstVideoInfo *info, gint index)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gboolean shares_plane_with_cb = index == GST_VIDEO_COMP_Y &&
      GST_VIDEO_INFO_IS_YUV (info) &&
      format->plane[GST_VIDEO_COMP_U] == format->plane[index];
  ConvComponent component = {
    .plane = (gint) format->plane[index],
    .offset = (gint) format->poffset[index],
    .step = format->pixel_stride[index],
    .grid = { (gint) format->w_sub[index], (gint) format->h_sub[index],
        shares_plane_with_cb ? (gint) format->w_sub[GST_VIDEO_COMP_U] : 0 },
    .role = component_role (info, index),
    .coding = component_coding (info, index),
  };

  /* GStreamer's table counts the offset of Cr in P010 and P016 in words. */
  if (component.coding.type == CONV_SAMPLE_U16)
    component.offset = GST_ROUND_UP_2 (component.offset);
  return component;
}

/* The x of RGBx becomes one more color. It may take any value, and filtering it
 * along is faster than leaving it out. */
static void
add_padding_component (ConvLayout *layout)
{
  ConvComponent padding = layout->components[0];

  padding.offset = 0 + 1 + 2 + 3;
  for (gint i = 0; i < layout->n_components; i++)
    padding.offset -= layout->components[i].offset;
  layout->components[layout->n_components++] = padding;
}

ConvLayout
gst_cuda_conv_layout_from_info (const GstVideoInfo *info, gboolean as_fields)
{
  const GstVideoFormatInfo *format = info->finfo;
  ConvLayout layout = {
    .width = info->width,
    .height = info->height,
    .n_planes = (gint) format->n_planes,
    .n_components = (gint) format->n_components,
  };

  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &layout.kr, &layout.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &layout.kr, &layout.kb);
  for (gint i = 0; i < layout.n_components; i++)
    layout.components[i] = describe_component (info, i);
  if (GST_VIDEO_INFO_IS_RGB (info) && layout.n_components == 3 &&
      format->pixel_stride[0] == 4)
    add_padding_component (&layout);
  return as_fields ? conv_layout_interlaced (&layout) : layout;
}
