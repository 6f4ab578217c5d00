/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmemory.h"

#include "gst/gstcudaconvlayout.h"

#define FEATURE "memory:CUDAMemory"

#if GST_CHECK_VERSION(1, 26, 0)
#define LATER_FORMATS ", Y444_10LE, VUYA"
#elif GST_CHECK_VERSION(1, 24, 0)
#define LATER_FORMATS ", Y444_10LE"
#else
#define LATER_FORMATS ""
#endif

/* For an odd height, libgstcuda's NV21 lacks a row, and its older I420 lets V
 * overlap U. */
#if GST_CHECK_VERSION(1, 24, 4)
#define MENDED_FORMATS ", I420, YV12, I420_10LE"
#define EVEN_FORMATS "NV21"
#else
#define MENDED_FORMATS ""
#define EVEN_FORMATS "{ NV21, I420, YV12, I420_10LE }"
#endif

/* What libgstcuda can allocate. */
#define CUDA_CAPS \
  "video/x-raw(" FEATURE \
  "), format = (string) { RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, RGB, BGR, " \
  "GBR, RGBP, NV12, Y42B, Y444, YUY2, UYVY, P010_10LE, P016_LE, " \
  "I422_10LE, Y444_16LE" MENDED_FORMATS LATER_FORMATS " }; " \
  "video/x-raw(" FEATURE "), format = (string) " EVEN_FORMATS \
  ", height = (int) [ 2, 32768, 2 ]"

static GstStaticCaps system_caps = GST_STATIC_CAPS ("video/x-raw");
static GstStaticCaps cuda_caps = GST_STATIC_CAPS (CUDA_CAPS);

gboolean
gst_cuda_conv_caps_are_cuda (const GstCaps *caps)
{
  return caps && gst_caps_get_size (caps) > 0 &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0), FEATURE);
}

static GstCaps *
select_kind (GstCaps *caps, GstStaticCaps *kind)
{
  g_autoptr (GstCaps) allowed = gst_static_caps_get (kind);

  return gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST);
}

/* In whatever memory they were. */
static GstCaps *
move_to_kind (const GstCaps *caps, GstStaticCaps *kind)
{
  g_autoptr (GstCaps) anywhere = gst_caps_copy (caps);

  gst_caps_set_features_simple (anywhere, gst_caps_features_new_any ());
  return select_kind (anywhere, kind);
}

GstCaps *
gst_cuda_conv_memory_template_caps (GstPadDirection direction)
{
  GstCaps *caps =
      gst_caps_from_string (direction == GST_PAD_SINK ? GST_CUDA_CONV_SINK_CAPS
                                                      : GST_CUDA_CONV_SRC_CAPS);

#ifdef HAVE_GST_CUDA
  gst_caps_append (caps, move_to_kind (caps, &cuda_caps));
#endif
  return caps;
}

GstCaps *
gst_cuda_conv_memory_transform_caps (GstCaps *caps, gboolean has_cuda)
{
  if (!has_cuda)
    return select_kind (caps, &system_caps);

  GstCaps *in_system = move_to_kind (caps, &system_caps);
  GstCaps *in_cuda = move_to_kind (caps, &cuda_caps);

  return gst_cuda_conv_caps_are_cuda (caps)
      ? gst_caps_merge (in_cuda, in_system)
      : gst_caps_merge (in_system, in_cuda);
}

GstCaps *
gst_cuda_conv_memory_narrow_choices (
    GstCaps *choices, GstPad *sink, GstPad *src)
{
  if (!gst_cuda_conv_caps_are_cuda (choices))
    return choices;

  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (src, NULL);

  if (!gst_caps_is_any (downstream))
    return choices;

  g_autoptr (GstCaps) upstream = gst_pad_peer_query_caps (sink, NULL);
  g_autoptr (GstCaps) upstream_system = select_kind (upstream, &system_caps);
  g_autoptr (GstCaps) in_system = select_kind (choices, &system_caps);

  if (!gst_caps_is_any (upstream) && !gst_caps_is_empty (upstream_system) &&
      !gst_caps_is_empty (in_system))
    gst_caps_replace (&choices, in_system);
  return choices;
}
