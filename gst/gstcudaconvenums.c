/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvenums.h"

#include "core/filter/settings.h"
#include "core/region/regions.h"

static GType
register_once (gsize *type, const gchar *name, const GEnumValue *values)
{
  if (g_once_init_enter (type)) {
    const GType registered = g_enum_register_static (name, values);

    gst_type_mark_as_plugin_api (registered, 0);
    g_once_init_leave (type, registered);
  }
  return *type;
}

GType
gst_cuda_conv_border_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_BORDER_REPLICATE, "The edge pixel: aaa|abcd|ddd", "replicate" },
    { CONV_BORDER_ZERO, "Transparent black: 000|abcd|000", "zero" },
    { CONV_BORDER_REFLECT, "Reflected at the edge: cba|abcd|dcb", "reflect" },
    { CONV_BORDER_MIRROR, "Reflected at the edge pixel: dcb|abcd|cba",
        "mirror" },
    { CONV_BORDER_WRAP, "The opposite side: bcd|abcd|abc", "wrap" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvBorder", values);
}

GType
gst_cuda_conv_shape_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_SHAPE_SAME, "The input's size", "same" },
    { CONV_SHAPE_FULL, "Wherever the kernel touches the frame", "full" },
    { CONV_SHAPE_VALID, "Only where the kernel lies within the frame",
        "valid" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvShape", values);
}

GType
gst_cuda_conv_response_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_RESPONSE_LINEAR, "The filtered value", "linear" },
    { CONV_RESPONSE_ABSOLUTE, "Its absolute value", "absolute" },
    { CONV_RESPONSE_MAGNITUDE,
        "The length of the gradient from the kernel and its transpose",
        "magnitude" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvResponse", values);
}

GType
gst_cuda_conv_alpha_mode_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_ALPHA_BLUR, "Blur alpha like a color, but keep it from the kernel",
        "blur" },
    { CONV_ALPHA_KEEP, "Leave alpha as it is", "keep" },
    { CONV_ALPHA_FILTER, "Filter alpha like a color", "filter" },
    { CONV_ALPHA_PREMULTIPLY,
        "Filter alpha, and let invisible pixels lend no color", "premultiply" },
    { CONV_ALPHA_AUTO,
        "Like premultiply if the filter smooths, and else like blur", "auto" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvAlphaMode", values);
}

GType
gst_cuda_conv_color_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_COLOR_NONE, "The format's own components", "none" },
    { CONV_COLOR_LUMINANCE, "The mean of R, G and B", "luminance" },
    { CONV_COLOR_LUMINANCE_NTSC, "R, G and B with the NTSC weights",
        "luminance-ntsc" },
    { CONV_COLOR_LUMA, "Y, or R, G and B with the BT.709 weights", "luma" },
    { CONV_COLOR_RED, "R", "red" },
    { CONV_COLOR_GREEN, "G", "green" },
    { CONV_COLOR_BLUE, "B", "blue" },
    { CONV_COLOR_RG, "Red-green opponency", "rg" },
    { CONV_COLOR_BY, "Blue-yellow opponency", "by" },
    { CONV_COLOR_RGBY, "Luminance and both opponencies, as R, G and B",
        "rgby" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvColor", values);
}

GType
gst_cuda_conv_region_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_REGION_FRAME, "The whole frame", "frame" },
    { CONV_REGION_INSIDE, "Only the shapes", "inside" },
    { CONV_REGION_OUTSIDE, "All but the shapes", "outside" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvRegion", values);
}

GType
gst_cuda_conv_region_source_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_REGION_SOURCE_ALL, "The properties and the metadata", "all" },
    { CONV_REGION_SOURCE_RECTANGLES,
        "Only the rectangles, the polygons and the mask", "rectangles" },
    { CONV_REGION_SOURCE_META,
        "Only regions of interest, object detections and segmentation masks",
        "meta" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvRegionSource", values);
}

GType
gst_cuda_conv_region_shape_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_REGION_SHAPE_BOX, "The whole box", "box" },
    { CONV_REGION_SHAPE_ELLIPSE, "The ellipse inside the padded box",
        "ellipse" },
    { CONV_REGION_SHAPE_MASK,
        "The detection's segmentation mask, or else the box", "mask" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvRegionShape", values);
}

GType
gst_cuda_conv_region_effect_get_type (void)
{
  static const GEnumValue values[] = {
    { CONV_EFFECT_FILTER, "The color step, the blur and the kernel", "filter" },
    { CONV_EFFECT_OBSCURE, "A smooth blend of the cells' mean colors",
        "obscure" },
    { CONV_EFFECT_PIXELATE, "The mean color of each cell", "pixelate" },
    { CONV_EFFECT_FILL, "The fill color", "fill" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvRegionEffect", values);
}

GType
gst_cuda_conv_backend_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CUDA_CONV_BACKEND_AUTO, "A GPU if one is usable, else the CPU",
        "auto" },
    { GST_CUDA_CONV_BACKEND_CUDA, "A GPU, or fail", "cuda" },
    { GST_CUDA_CONV_BACKEND_CPU, "The CPU", "cpu" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvBackend", values);
}

GType
gst_cuda_conv_active_backend_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CUDA_CONV_ACTIVE_BACKEND_NONE, "The element is stopped", "none" },
    { GST_CUDA_CONV_ACTIVE_BACKEND_CUDA, "A GPU", "cuda" },
    { GST_CUDA_CONV_ACTIVE_BACKEND_CPU, "The CPU", "cpu" },
    { 0 },
  };
  static gsize type;

  return register_once (&type, "GstCudaConvActiveBackend", values);
}
