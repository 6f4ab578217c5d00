/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvinterop.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "core/base/error.h"
#include "gst/gstcudaconvstreams.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

struct GstCudaConvInterop {
  GstElement *element; /* which owns it */

  /* Under the element's lock. */
  GstCudaContext *context; /* shared with the neighbours, or NULL */
  GThread *searcher;       /* while it looks for one, only it sets `context` */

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
  if (!gst_cuda_load_library ()) {
    GST_INFO ("no CUDA memory: libgstcuda cannot load the driver");
    return NULL;
  }
  gst_cuda_memory_init_once ();
  return GINT_TO_POINTER (TRUE);
}

gboolean
gst_cuda_conv_interop_is_possible (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load_library, NULL) != NULL;
}

GstCudaConvInterop *
gst_cuda_conv_interop_new (GstElement *element)
{
  GstCudaConvInterop *interop = g_new0 (GstCudaConvInterop, 1);

  interop->element = element;
  return interop;
}

static GstCudaContext *
get_context (const GstCudaConvInterop *interop)
{
  GST_OBJECT_LOCK (interop->element);
  GstCudaContext *context =
      interop->context ? gst_object_ref (interop->context) : NULL;
  GST_OBJECT_UNLOCK (interop->element);

  return context;
}

static void
replace_context (GstCudaConvInterop *interop, GstCudaContext *context)
{
  GST_OBJECT_LOCK (interop->element);
  GstCudaContext *previous = interop->context;

  interop->context = context ? gst_object_ref (context) : NULL;
  GST_OBJECT_UNLOCK (interop->element);

  gst_clear_mini_object (&interop->pool_stream);
  gst_clear_object (&previous);
}

void
gst_cuda_conv_interop_reset (GstCudaConvInterop *interop)
{
  gst_clear_mini_object (&interop->backend_stream);
  replace_context (interop, NULL);
}

void
gst_cuda_conv_interop_free (GstCudaConvInterop *interop)
{
  gst_cuda_conv_interop_reset (interop);
  g_free (interop);
}

void
gst_cuda_conv_interop_set_context (
    GstCudaConvInterop *interop, GstContext *context, gint device_id)
{
  GstCudaContext *given = NULL;

  gst_cuda_handle_set_context (interop->element, context, device_id, &given);
  GST_OBJECT_LOCK (interop->element);
  if (!interop->context &&
      (!interop->searcher || interop->searcher == g_thread_self ()))
    interop->context = g_steal_pointer (&given);
  GST_OBJECT_UNLOCK (interop->element);
  gst_clear_object (&given);
}

gboolean
gst_cuda_conv_interop_answer_query (
    GstCudaConvInterop *interop, GstQuery *query)
{
  GstCudaContext *context = get_context (interop);
  const gboolean answered =
      gst_cuda_handle_context_query (interop->element, query, context);

  gst_clear_object (&context);
  return answered;
}

static void
set_searcher (GstCudaConvInterop *interop, GThread *thread)
{
  GST_OBJECT_LOCK (interop->element);
  interop->searcher = thread;
  GST_OBJECT_UNLOCK (interop->element);
}

/* Without the lock, since the search ends in set_context. */
gboolean
gst_cuda_conv_interop_find_context (
    GstCudaConvInterop *interop, gint device_id, GError **error)
{
  set_searcher (interop, g_thread_self ());

  const gboolean is_found = gst_cuda_conv_interop_is_possible () &&
      gst_cuda_ensure_element_context (
          interop->element, device_id, &interop->context);

  set_searcher (interop, NULL);
  if (is_found)
    return TRUE;
  g_set_error_literal (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "GStreamer cannot make a context for CUDA memory");
  return FALSE;
}

/* NULL unless the whole frame is one CUDA memory. `buffer` may be NULL. */
static GstCudaMemory *
peek_cuda_memory (GstBuffer *buffer)
{
  GstMemory *memory = buffer && gst_buffer_n_memory (buffer) == 1
      ? gst_buffer_peek_memory (buffer, 0)
      : NULL;

  return memory && gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory)
                                               : NULL;
}

/* A negative id allows any device. */
static gboolean
is_on_device (GstCudaContext *context, gint device_id)
{
  guint its_device = 0;

  g_object_get (context, "cuda-device-id", &its_device, NULL);
  return device_id < 0 || its_device == (guint) device_id;
}

gboolean
gst_cuda_conv_interop_adopt_context (
    GstCudaConvInterop *interop, GstBuffer *buffer, gint device_id)
{
  const GstCudaMemory *memory = peek_cuda_memory (buffer);

  if (!memory || memory->context == g_atomic_pointer_get (&interop->context) ||
      !is_on_device (memory->context, device_id))
    return FALSE;
  GST_INFO_OBJECT (interop->element,
      "moving to the input's context %" GST_PTR_FORMAT, memory->context);
  replace_context (interop, memory->context);
  return TRUE;
}

ConvCudaContext *
gst_cuda_conv_interop_borrow_context (
    GstCudaConvInterop *interop, gint device_id)
{
  /* The element keeps what it was given from one start to the next. */
  g_autoptr (GstContext) given =
      gst_element_get_context (interop->element, GST_CUDA_CONTEXT_TYPE);

  if (given)
    gst_cuda_conv_interop_set_context (interop, given, device_id);

  GstCudaContext *context = get_context (interop);

  /* cuda-device-id may have changed since the context was set. */
  if (context && !is_on_device (context, device_id)) {
    GST_INFO_OBJECT (interop->element,
        "dropping %" GST_PTR_FORMAT ": it is not on device %d", context,
        device_id);
    gst_clear_object (&context);
    replace_context (interop, NULL);
  }
  if (!context)
    return NULL;
  GST_INFO_OBJECT (
      interop->element, "using the shared context %" GST_PTR_FORMAT, context);
  return conv_cuda_context_new_borrowed (
      gst_cuda_context_get_handle (context), context, gst_object_unref, NULL);
}

/* The buffers' size comes from the pool, which knows their pitch. Downstream's
 * stream goes on upstream, so that elements in a row end up on one stream. */
static gboolean
configure_pool (GstCudaConvInterop *interop, GstBufferPool *pool,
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
  gst_cuda_conv_stream_share (&interop->pool_stream, interop->context, config);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config))
    return FALSE;

  g_autoptr (GstStructure) result = gst_buffer_pool_get_config (pool);

  return gst_buffer_pool_config_get_params (result, NULL, size, NULL, NULL);
}

gboolean
gst_cuda_conv_interop_propose_pool (
    GstCudaConvInterop *interop, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool =
      interop->context ? gst_cuda_buffer_pool_new (interop->context) : NULL;
  guint size = 0;

  if (!pool || !configure_pool (interop, pool, query, &size))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, size, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

gboolean
gst_cuda_conv_interop_decide_pool (GstCudaConvInterop *interop, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0;
  guint least = 0;
  guint most = 0;

  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, 0, 0, 0);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, &least, &most);
  if (!GST_IS_CUDA_BUFFER_POOL (pool) || gst_buffer_pool_is_active (pool) ||
      GST_CUDA_BUFFER_POOL (pool)->context != interop->context) {
    GST_DEBUG_OBJECT (interop->element,
        "making a CUDA pool: downstream has no unused one in this context");
    gst_clear_object (&pool);
    pool = gst_cuda_buffer_pool_new (interop->context);
  }
  if (!pool || !configure_pool (interop, pool, query, &size))
    return FALSE;
  gst_query_set_nth_allocation_pool (query, 0, pool, size, least, most);
  return TRUE;
}

gboolean
gst_cuda_conv_interop_has_cuda_memory (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) > 0 &&
      gst_is_cuda_memory (gst_buffer_peek_memory (buffer, 0));
}

GstMapFlags
gst_cuda_conv_interop_map_flag (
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
gst_cuda_conv_interop_begin (GstCudaConvInterop *interop, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  GstCudaMemory *source = peek_cuda_memory (in);
  GstMiniObject *stream =
      gst_cuda_conv_stream_of (peek_cuda_memory (out ? out : in));

  if (source && gst_cuda_conv_stream_of (source) != stream) {
    GST_LOG_OBJECT (
        interop->element, "waiting for the input, which is on another stream");
    gst_cuda_conv_stream_wait_for (source);
  }
  if (!stream && !interop->backend_stream)
    return TRUE;

  const gboolean ok = conv_cuda_backend_set_stream (
      backend, gst_cuda_conv_stream_get_handle (stream), error);

  gst_mini_object_replace (&interop->backend_stream, stream);
  return ok;
}

/* Nothing tracks pending reads, so an input of another stream must not go back
 * to its pool yet. With a frame in host memory the backend has waited. */
gboolean
gst_cuda_conv_interop_end (GstCudaConvInterop *interop, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  const GstMiniObject *stream =
      gst_cuda_conv_stream_of (peek_cuda_memory (out));

  if (!in || !out ||
      (stream && stream == gst_cuda_conv_stream_of (peek_cuda_memory (in))))
    return TRUE;
  GST_LOG_OBJECT (interop->element,
      "waiting for the kernels: input and output share no stream");
  return conv_cuda_backend_wait (backend, error);
}
