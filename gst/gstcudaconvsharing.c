/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvsharing.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "core/base/error.h"
#include "gst/gstcudaconvstreams.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

struct GstCudaConvSharing {
  GstElement *element;
  /* Under the element's lock. While a thread searches, only it sets `context`.
   */
  GstCudaContext *context;
  GThread *searcher;
  /* Only for the streaming thread. */
  GstMiniObject *pool_stream;    /* that both pads' pools get */
  GstMiniObject *backend_stream; /* that the backend was last put on */
};

static gpointer
load_library (gpointer unused)
{
  guint version[4] = { 0 };

  gst_version (&version[0], &version[1], &version[2], &version[3]);
  if (!GST_CUDA_CONV_HAS_STREAMS && version[1] > 22) {
    GST_WARNING (
        "built for GStreamer 1.22, whose CUDA memory has no streams: rebuild to use it");
    return NULL;
  }
  if (!gst_cuda_load_library ())
    return NULL;
  gst_cuda_memory_init_once ();
  return GINT_TO_POINTER (TRUE);
}

gboolean
gst_cuda_conv_sharing_is_possible (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load_library, NULL) != NULL;
}

GstCudaConvSharing *
gst_cuda_conv_sharing_new (GstElement *element)
{
  GstCudaConvSharing *sharing = g_new0 (GstCudaConvSharing, 1);

  sharing->element = element;
  return sharing;
}

static GstCudaContext *
get_context (const GstCudaConvSharing *sharing)
{
  GST_OBJECT_LOCK (sharing->element);
  GstCudaContext *context =
      sharing->context ? gst_object_ref (sharing->context) : NULL;
  GST_OBJECT_UNLOCK (sharing->element);

  return context;
}

static void
replace_context (GstCudaConvSharing *sharing, GstCudaContext *context)
{
  GST_OBJECT_LOCK (sharing->element);
  GstCudaContext *previous = sharing->context;

  sharing->context = context ? gst_object_ref (context) : NULL;
  GST_OBJECT_UNLOCK (sharing->element);

  gst_clear_mini_object (&sharing->pool_stream);
  gst_clear_object (&previous);
}

void
gst_cuda_conv_sharing_reset (GstCudaConvSharing *sharing)
{
  gst_clear_mini_object (&sharing->backend_stream);
  replace_context (sharing, NULL);
}

void
gst_cuda_conv_sharing_free (GstCudaConvSharing *sharing)
{
  gst_cuda_conv_sharing_reset (sharing);
  g_free (sharing);
}

void
gst_cuda_conv_sharing_offer (
    GstCudaConvSharing *sharing, GstContext *context, gint device_id)
{
  GstCudaContext *offered = NULL;

  gst_cuda_handle_set_context (sharing->element, context, device_id, &offered);
  GST_OBJECT_LOCK (sharing->element);
  if (!sharing->context &&
      (!sharing->searcher || sharing->searcher == g_thread_self ()))
    sharing->context = g_steal_pointer (&offered);
  GST_OBJECT_UNLOCK (sharing->element);
  gst_clear_object (&offered);
}

gboolean
gst_cuda_conv_sharing_answer (GstCudaConvSharing *sharing, GstQuery *query)
{
  GstCudaContext *context = get_context (sharing);
  const gboolean answered =
      gst_cuda_handle_context_query (sharing->element, query, context);

  gst_clear_object (&context);
  return answered;
}

static void
set_searcher (GstCudaConvSharing *sharing, GThread *thread)
{
  GST_OBJECT_LOCK (sharing->element);
  sharing->searcher = thread;
  GST_OBJECT_UNLOCK (sharing->element);
}

/* Without the lock, since the search ends in set_context. */
gboolean
gst_cuda_conv_sharing_find_context (
    GstCudaConvSharing *sharing, gint device_id, GError **error)
{
  set_searcher (sharing, g_thread_self ());

  const gboolean is_found = gst_cuda_conv_sharing_is_possible () &&
      gst_cuda_ensure_element_context (
          sharing->element, device_id, &sharing->context);

  set_searcher (sharing, NULL);
  if (is_found)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "GStreamer cannot make a context for CUDA memory");
  return FALSE;
}

/* NULL unless the whole frame is one memory of that kind. */
static GstCudaMemory *
peek_cuda_memory (GstBuffer *buffer)
{
  GstMemory *memory = buffer && gst_buffer_n_memory (buffer) == 1
      ? gst_buffer_peek_memory (buffer, 0)
      : NULL;

  return memory && gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory)
                                               : NULL;
}

static gboolean
suits (GstCudaContext *context, gint device_id)
{
  guint its_device = 0;

  g_object_get (context, "cuda-device-id", &its_device, NULL);
  return device_id < 0 || its_device == (guint) device_id;
}

gboolean
gst_cuda_conv_sharing_adopt_context (
    GstCudaConvSharing *sharing, GstBuffer *buffer, gint device_id)
{
  const GstCudaMemory *memory = peek_cuda_memory (buffer);

  if (!memory || memory->context == g_atomic_pointer_get (&sharing->context) ||
      !suits (memory->context, device_id))
    return FALSE;
  replace_context (sharing, memory->context);
  return TRUE;
}

ConvCudaContext *
gst_cuda_conv_sharing_borrow_context (
    GstCudaConvSharing *sharing, gint device_id)
{
  /* The element keeps what it was given from one start to the next. */
  g_autoptr (GstContext) given =
      gst_element_get_context (sharing->element, GST_CUDA_CONTEXT_TYPE);

  if (given)
    gst_cuda_conv_sharing_offer (sharing, given, device_id);

  GstCudaContext *context = get_context (sharing);

  /* cuda-device-id may have changed since the context was offered. */
  if (context && !suits (context, device_id)) {
    gst_clear_object (&context);
    replace_context (sharing, NULL);
  }
  if (!context)
    return NULL;
  return conv_cuda_context_new_borrowed (
      gst_cuda_context_get_handle (context), context, gst_object_unref, NULL);
}

/* The buffers' size comes from the pool, which knows their pitch. Downstream's
 * stream goes on upstream, so that a chain of elements ends up on one. */
static gboolean
configure_pool (GstCudaConvSharing *sharing, GstBufferPool *pool,
    GstQuery *query, guint *size)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstCaps *caps = NULL;
  GstVideoInfo info;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_video_info_from_caps (&info, caps)) {
    gst_structure_free (config);
    return FALSE;
  }
  gst_cuda_conv_stream_share (&sharing->pool_stream, sharing->context, config);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config))
    return FALSE;

  g_autoptr (GstStructure) result = gst_buffer_pool_get_config (pool);

  return gst_buffer_pool_config_get_params (result, NULL, size, NULL, NULL);
}

gboolean
gst_cuda_conv_sharing_propose_pool (
    GstCudaConvSharing *sharing, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool =
      sharing->context ? gst_cuda_buffer_pool_new (sharing->context) : NULL;
  guint size = 0;

  if (!pool || !configure_pool (sharing, pool, query, &size))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, size, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

gboolean
gst_cuda_conv_sharing_decide_pool (GstCudaConvSharing *sharing, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0;
  guint least = 0;
  guint most = 0;

  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, 0, 0, 0);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, &least, &most);
  if (!GST_IS_CUDA_BUFFER_POOL (pool) || gst_buffer_pool_is_active (pool) ||
      GST_CUDA_BUFFER_POOL (pool)->context != sharing->context) {
    gst_clear_object (&pool);
    pool = gst_cuda_buffer_pool_new (sharing->context);
  }
  if (!pool || !configure_pool (sharing, pool, query, &size))
    return FALSE;
  gst_query_set_nth_allocation_pool (query, 0, pool, size, least, most);
  return TRUE;
}

GstMapFlags
gst_cuda_conv_sharing_map_flag (
    GstBuffer *buffer, const ConvCudaContext *context)
{
  const GstCudaMemory *memory = peek_cuda_memory (buffer);

  return memory && context &&
          gst_cuda_context_get_handle (memory->context) ==
              conv_cuda_context_get_handle (context)
      ? GST_MAP_CUDA
      : 0;
}

gboolean
gst_cuda_conv_sharing_begin (GstCudaConvSharing *sharing, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  GstCudaMemory *source = peek_cuda_memory (in);
  GstMiniObject *stream =
      gst_cuda_conv_stream_of (peek_cuda_memory (out ? out : in));

  if (source && gst_cuda_conv_stream_of (source) != stream)
    gst_cuda_conv_stream_wait_for (source);
  if (!stream && !sharing->backend_stream)
    return TRUE;

  const gboolean ok = conv_cuda_backend_set_stream (
      backend, gst_cuda_conv_stream_get_handle (stream), error);

  gst_mini_object_replace (&sharing->backend_stream, stream);
  return ok;
}

/* Nothing tracks pending reads, so an input of another stream must not go back
 * to its pool yet. With a frame in host memory the backend has waited. */
gboolean
gst_cuda_conv_sharing_end (
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error)
{
  const GstMiniObject *stream =
      gst_cuda_conv_stream_of (peek_cuda_memory (out));

  if (!in || !out ||
      (stream && stream == gst_cuda_conv_stream_of (peek_cuda_memory (in))))
    return TRUE;
  return conv_cuda_backend_wait (backend, error);
}
