/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmemories.h"

#include "cuda/runtime/context.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

#define CUDA_FEATURE "memory:CUDAMemory"
#define NVMM_FEATURE "memory:NVMM"

#if GST_CHECK_VERSION(1, 26, 0)
#define NEWER_CUDA_FORMATS ", Y444_10LE, VUYA"
#elif GST_CHECK_VERSION(1, 24, 0)
#define NEWER_CUDA_FORMATS ", Y444_10LE"
#else
#define NEWER_CUDA_FORMATS ""
#endif

/* With an odd height, libgstcuda allocates one row too few for NV21, and
 * before 1.24.4 it lets the V plane of I420 overlap the U plane. */
#if GST_CHECK_VERSION(1, 24, 4)
#define ANY_HEIGHT_FORMATS ", I420, YV12, I420_10LE"
#define EVEN_HEIGHT_FORMATS "NV21"
#else
#define ANY_HEIGHT_FORMATS ""
#define EVEN_HEIGHT_FORMATS "{ NV21, I420, YV12, I420_10LE }"
#endif

/* What libgstcuda can allocate. */
#define CUDA_CAPS \
  "video/x-raw(" CUDA_FEATURE \
  "), format = (string) { RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, RGB, BGR, " \
  "GBR, RGBP, NV12, Y42B, Y444, YUY2, UYVY, P010_10LE, P016_LE, " \
  "I422_10LE, Y444_16LE" ANY_HEIGHT_FORMATS NEWER_CUDA_FORMATS " }; " \
  "video/x-raw(" CUDA_FEATURE "), format = (string) " EVEN_HEIGHT_FORMATS \
  ", height = (int) [ 2, 32768, 2 ]"

/* What DeepStream can allocate, and lays out as GStreamer does. */
#define NVMM_CAPS \
  "video/x-raw(" NVMM_FEATURE \
  "), format = (string) { NV12, P010_10LE, I420, Y444, UYVY, RGBA, BGRx, RGB, BGR, GRAY8, GRAY16_LE }"

static GstStaticCaps system_caps = GST_STATIC_CAPS ("video/x-raw");
static GstStaticCaps cuda_caps = GST_STATIC_CAPS (CUDA_CAPS);
static GstStaticCaps nvmm_caps = GST_STATIC_CAPS (NVMM_CAPS);

/* Features of ANY do not count: they come from elements that hand on whatever
 * they get. */
static gboolean
names_at (const GstCaps *caps, guint index, const gchar *feature)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, feature);
}

static gboolean
starts_with (const GstCaps *caps, const gchar *feature)
{
  return caps && gst_caps_get_size (caps) > 0 && names_at (caps, 0, feature);
}

gboolean
gst_cuda_conv_caps_are_cuda (const GstCaps *caps)
{
  return starts_with (caps, CUDA_FEATURE);
}

gboolean
gst_cuda_conv_caps_are_nvmm (const GstCaps *caps)
{
  return starts_with (caps, NVMM_FEATURE);
}

static gboolean
names (const GstCaps *caps, const gchar *feature)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (names_at (caps, i, feature))
      return TRUE;
  }
  return FALSE;
}

static GstCaps *
copy_without (const GstCaps *caps, const gchar *feature)
{
  GstCaps *rest = gst_caps_copy (caps);

  for (guint i = gst_caps_get_size (rest); i-- > 0;) {
    if (names_at (rest, i, feature))
      gst_caps_remove_structure (rest, i);
  }
  return rest;
}

static GstCaps *
select_memory (GstCaps *caps, GstStaticCaps *kind)
{
  g_autoptr (GstCaps) allowed = gst_static_caps_get (kind);

  return gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST);
}

/* The same formats and sizes in that kind of memory, as far as it can hold
 * them. */
static GstCaps *
move_to_memory (const GstCaps *caps, GstStaticCaps *kind)
{
  g_autoptr (GstCaps) anywhere = gst_caps_copy (caps);

  gst_caps_set_features_simple (anywhere, gst_caps_features_new_any ());
  return select_memory (anywhere, kind);
}

GstCaps *
gst_cuda_conv_caps_in_all_memories (const GstCaps *caps)
{
  GstCaps *all = gst_caps_copy (caps);

#ifdef HAVE_GST_CUDA
  gst_caps_append (all, move_to_memory (caps, &cuda_caps));
#endif
#ifdef HAVE_DEEPSTREAM
  gst_caps_append (all, move_to_memory (caps, &nvmm_caps));
#endif
  return all;
}

/* `caps` in their own kind of memory first, and then in the other kind. */
static GstCaps *
in_system_and_cuda (const GstCaps *caps)
{
  GstCaps *in_system = move_to_memory (caps, &system_caps);
  GstCaps *in_cuda = move_to_memory (caps, &cuda_caps);

  return gst_cuda_conv_caps_are_cuda (caps)
      ? gst_caps_merge (in_cuda, in_system)
      : gst_caps_merge (in_system, in_cuda);
}

GstCaps *
gst_cuda_conv_caps_transform_memory (GstCaps *caps, gboolean with_cuda)
{
  g_autoptr (GstCaps) rest = copy_without (caps, NVMM_FEATURE);
  GstCaps *in_nvmm = select_memory (caps, &nvmm_caps);
  GstCaps *in_others = with_cuda ? in_system_and_cuda (rest)
                                 : select_memory (rest, &system_caps);

  /* nvvideoconvert takes the first that it is offered. */
  return gst_caps_merge (in_nvmm, in_others);
}

static gboolean
upstream_has_system_memory (GstBaseTransform *trans)
{
  g_autoptr (GstCaps) upstream = gst_pad_peer_query_caps (trans->sinkpad, NULL);
  g_autoptr (GstCaps) in_system = select_memory (upstream, &system_caps);

  return !gst_caps_is_any (upstream) && !gst_caps_is_empty (in_system);
}

GstCudaConvUser
gst_cuda_conv_find_user (gint gpu)
{
  if (gpu == GST_CUDA_CONV_NO_GPU)
    return GST_CUDA_CONV_USER_CPU;
  return conv_cuda_is_integrated (gpu) ? GST_CUDA_CONV_USER_INTEGRATED_GPU
                                       : GST_CUDA_CONV_USER_DISCRETE_GPU;
}

/* Only a discrete card can use the surfaces that DeepStream makes by default.
 * For the others NVMM is the last resort, so that the first frame can say what
 * to change. */
GstCaps *
gst_cuda_conv_caps_hide_memories (GstBaseTransform *trans, GstCaps *inputs,
    const GstCaps *downstream, gint gpu)
{
  const struct {
    const gchar *feature;
    gboolean is_wanted;
  } kinds[] = {
    { CUDA_FEATURE, names (downstream, CUDA_FEATURE) },
    { NVMM_FEATURE,
        names (downstream, NVMM_FEATURE) &&
            gst_cuda_conv_find_user (gpu) == GST_CUDA_CONV_USER_DISCRETE_GPU },
  };
  GstCaps *answer = gst_caps_ref (inputs);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autoptr (GstCaps) rest = copy_without (answer, kinds[i].feature);

    if (kinds[i].is_wanted || !names (answer, kinds[i].feature) ||
        gst_caps_is_empty (rest) || !upstream_has_system_memory (trans))
      continue;
    GST_DEBUG_OBJECT (trans,
        "leaving out %s: nothing calls for it, and upstream has system memory",
        kinds[i].feature);
    gst_caps_replace (&answer, rest);
  }
  return answer;
}
