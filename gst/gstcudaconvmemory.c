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

/* Features of ANY do not count: they come from elements that hand on whatever
 * they get. */
static gboolean
names_cuda_memory (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);

    if (!gst_caps_features_is_any (features) &&
        gst_caps_features_contains (features, FEATURE))
      return TRUE;
  }
  return FALSE;
}

static gboolean
upstream_has_system_memory (GstBaseTransform *trans)
{
  g_autoptr (GstCaps) upstream = gst_pad_peer_query_caps (trans->sinkpad, NULL);
  g_autoptr (GstCaps) in_system = select_kind (upstream, &system_caps);

  return !gst_caps_is_any (upstream) && !gst_caps_is_empty (in_system);
}

static GstCaps *
limit_to_template (GstCaps *caps, GstPad *pad)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);

  return gst_caps_intersect_full (caps, all, GST_CAPS_INTERSECT_FIRST);
}

void
gst_cuda_conv_memory_answer_sink_query (
    GstBaseTransform *trans, GstQuery *query)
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
  const gboolean hides_cuda = names_cuda_memory (inputs) &&
      !names_cuda_memory (downstream) && upstream_has_system_memory (trans);
  g_autoptr (GstCaps) answer =
      hides_cuda ? select_kind (inputs, &system_caps) : gst_caps_ref (inputs);

  gst_query_set_caps_result (query, answer);
}
