/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvengine.h"

#include "core/base/error.h"
#include "cpu/backend.h"
#include "gst/gstcudaconvallocator.h"
#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvframe.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_engine_init (GstCudaConvEngine *engine, GstVideoFilter *filter)
{
  *engine = (GstCudaConvEngine) {
    .filter = filter,
    .interop = gst_cuda_conv_interop_new (GST_ELEMENT (filter)),
  };
}

void
gst_cuda_conv_engine_clear (GstCudaConvEngine *engine)
{
  gst_cuda_conv_interop_free (engine->interop);
}

static void
close_backend (GstCudaConvEngine *engine)
{
  g_clear_pointer (&engine->backend, conv_backend_free);
  g_clear_pointer (&engine->context, conv_cuda_context_unref);
  gst_clear_object (&engine->allocator);
  engine->context_is_shared = FALSE;
  engine->plan_is_current = FALSE;
}

static void
log_path (gpointer data, const ConvPlan *plan, const ConvOperation *op,
    const ConvPath *path, const gchar *reason)
{
  const GstCudaConvEngine *engine = data;

  if (gst_debug_category_get_threshold (GST_CAT_DEFAULT) < GST_LEVEL_DEBUG)
    return;

  g_autofree gchar *work = conv_plan_describe (plan, op);

  if (reason)
    GST_DEBUG_OBJECT (
        engine->filter, "%s: path %s declines: %s", work, path->name, reason);
  else
    GST_DEBUG_OBJECT (engine->filter, "%s: runs on path %s", work, path->name);
}

static void
log_paths (GstCudaConvEngine *engine)
{
  const gchar *name = g_getenv ("CUDACONV_PATH");

  engine->backend->log = (ConvPathLog) { .func = log_path, .data = engine };
  if (name && *name && !engine->backend->forced)
    GST_WARNING_OBJECT (engine->filter,
        "CUDACONV_PATH=%s names no path of this backend, and has no effect",
        name);
}

/* Starts a CUDA backend in place of the present one, in a `shared` context or
 * else in the device's primary one. A context for each element would cost
 * hundreds of megabytes. A failure leaves the engine as it was. */
static gboolean
open_cuda_in (GstCudaConvEngine *engine, ConvCudaContext *shared,
    gint device_id, GError **error)
{
  g_autoptr (ConvCudaContext) context = shared
      ? conv_cuda_context_ref (shared)
      : conv_cuda_context_new_primary (device_id, error);
  ConvBackend *backend = context
      ? conv_cuda_backend_new (context, engine->choice.n_threads, error)
      : NULL;

  if (!backend)
    return FALSE;
  close_backend (engine);
  engine->backend = backend;
  log_paths (engine);
  engine->allocator = gst_cuda_conv_allocator_new (context);
  engine->context = g_steal_pointer (&context);
  engine->context_is_shared = shared != NULL;
  engine->device_id = MAX (device_id, 0);
  GST_INFO_OBJECT (engine->filter, "started the CUDA backend in %s context",
      shared ? "the pipeline's shared" : "the device's primary");
  return TRUE;
}

static gboolean
open_cuda (GstCudaConvEngine *engine, GError **error)
{
  g_autoptr (ConvCudaContext) shared = gst_cuda_conv_interop_borrow_context (
      engine->interop, engine->choice.cuda_device_id);

  return open_cuda_in (engine, shared, engine->choice.cuda_device_id, error);
}

static gboolean
start_cuda (GstCudaConvEngine *engine)
{
  g_autoptr (GError) error = NULL;

  if (open_cuda (engine, &error))
    return TRUE;
  if (engine->choice.backend == GST_CUDA_CONV_BACKEND_CUDA) {
    GST_ELEMENT_ERROR (engine->filter, LIBRARY, INIT,
        ("backend=cuda cannot run: %s.", error->message), (NULL));
  } else {
    GST_ELEMENT_WARNING (engine->filter, LIBRARY, INIT,
        ("Filtering on the CPU: %s.", error->message),
        ("Set backend=cpu to choose the CPU without this warning."));
  }
  return FALSE;
}

/* A seek and a change to READY both set the flag before they wait for the
 * frame. Every thread checks it for every row, so it is read without the pad's
 * lock. */
static gboolean
is_flushing (gpointer pad)
{
  return (g_atomic_int_get (&GST_OBJECT_FLAGS (pad)) & GST_PAD_FLAG_FLUSHING) !=
      0;
}

static gboolean
start_cpu (GstCudaConvEngine *engine)
{
  g_autoptr (GError) error = NULL;

  engine->backend = conv_cpu_backend_new (engine->choice.n_threads, &error);
  if (!engine->backend) {
    GST_ELEMENT_ERROR (engine->filter, RESOURCE, FAILED,
        ("The CPU backend cannot run: %s.", error->message), (NULL));
    return FALSE;
  }
  log_paths (engine);
  engine->backend->stop = (ConvStop) {
    .is_asked = is_flushing,
    .data = GST_BASE_TRANSFORM_SINK_PAD (engine->filter),
  };
  engine->allocator = gst_cuda_conv_allocator_new (NULL);
  GST_INFO_OBJECT (engine->filter, "started the CPU backend, because %s",
      engine->choice.backend == GST_CUDA_CONV_BACKEND_CPU
          ? "backend=cpu is set"
          : "CUDA cannot be used");
  return TRUE;
}

GstCudaConvActiveBackend
gst_cuda_conv_engine_start (
    GstCudaConvEngine *engine, const GstCudaConvBackendChoice *choice)
{
  engine->choice = *choice;
  engine->last_mapping[0] = engine->last_mapping[1] = NULL;
  GST_DEBUG_OBJECT (engine->filter,
      "starting with cuda-device-id=%d n-threads=%u", choice->cuda_device_id,
      choice->n_threads);
  if (choice->backend != GST_CUDA_CONV_BACKEND_CPU && start_cuda (engine))
    return GST_CUDA_CONV_ACTIVE_BACKEND_CUDA;
  if (choice->backend != GST_CUDA_CONV_BACKEND_CUDA && start_cpu (engine))
    return GST_CUDA_CONV_ACTIVE_BACKEND_CPU;
  return GST_CUDA_CONV_ACTIVE_BACKEND_NONE;
}

void
gst_cuda_conv_engine_stop (GstCudaConvEngine *engine)
{
  close_backend (engine);
  gst_cuda_conv_nvmm_pool_clear (&engine->nvmm_pool);
  gst_cuda_conv_interop_reset (engine->interop);
}

gboolean
gst_cuda_conv_engine_post_error (
    const GstCudaConvEngine *engine, const gchar *task, const GError *error)
{
  if (g_error_matches (error, CONV_ERROR, CONV_ERROR_NO_MEMORY)) {
    GST_ELEMENT_ERROR (engine->filter, RESOURCE, NO_SPACE_LEFT,
        ("Cannot %s: %s.", task, error->message), (NULL));
  } else {
    GST_ELEMENT_ERROR (engine->filter, LIBRARY, FAILED,
        ("Cannot %s: %s.", task, error->message), (NULL));
  }
  return FALSE;
}

gboolean
gst_cuda_conv_engine_refuse_buffer (
    const GstCudaConvEngine *engine, GstMapFlags access, const GError *error)
{
  GST_ELEMENT_ERROR (engine->filter, STREAM, FORMAT,
      ("Cannot use the %s buffer: %s.",
          access == GST_MAP_READ ? "input" : "output", error->message),
      (NULL));
  return FALSE;
}

GstCudaConvUser
gst_cuda_conv_engine_find_user (const GstCudaConvEngine *engine)
{
  return gst_cuda_conv_find_user (
      engine->context ? engine->device_id : GST_CUDA_CONV_NO_GPU);
}

/* Moves to the CUDA context of the neighbouring elements. */
static gboolean
join_neighbours (GstCudaConvEngine *engine)
{
  g_autoptr (GError) error = NULL;

  return engine->context_is_shared ||
      (gst_cuda_conv_interop_find_context (
           engine->interop, engine->choice.cuda_device_id, &error) &&
          open_cuda (engine, &error)) ||
      gst_cuda_conv_engine_post_error (engine, "use CUDA memory", error);
}

gboolean
gst_cuda_conv_engine_set_info (GstCudaConvEngine *engine,
    const GstCaps *in_caps, const GstVideoInfo *in_info,
    const GstCaps *out_caps, const GstVideoInfo *out_info)
{
  engine->plan_is_current = FALSE;
  engine->in_layout = gst_cuda_conv_layout_from_info (in_info, FALSE);
  engine->out_layout = gst_cuda_conv_layout_from_info (out_info, FALSE);
  engine->in_is_cuda = gst_cuda_conv_caps_are_cuda (in_caps);
  engine->out_is_cuda = gst_cuda_conv_caps_are_cuda (out_caps);
  engine->is_nvmm = gst_cuda_conv_caps_are_nvmm (in_caps);
  gst_cuda_conv_nvmm_pool_clear (&engine->nvmm_pool);
  return !(engine->in_is_cuda || engine->out_is_cuda) ||
      join_neighbours (engine);
}

/* DeepStream works in the primary context of the batch's device. */
static gboolean
follow_batch (GstCudaConvEngine *engine, GstBuffer *in, guint *n_frames)
{
  const gint chosen = engine->choice.cuda_device_id;
  g_autoptr (GError) error = NULL;
  GstCudaConvBatch batch;

  if (!gst_cuda_conv_nvmm_describe (in, &batch, &error))
    return gst_cuda_conv_engine_refuse_buffer (engine, GST_MAP_READ, error);
  *n_frames = batch.count;
  if (!engine->context || batch.count == 0 ||
      (!engine->context_is_shared && engine->device_id == batch.device_id))
    return TRUE;
  if (chosen < 0 || chosen == batch.device_id)
    return open_cuda_in (engine, NULL, batch.device_id, &error) ||
        gst_cuda_conv_engine_post_error (
            engine, "move to the input's GPU", error);
  g_set_error (&error, CONV_ERROR, CONV_ERROR_INVALID,
      "it is on GPU %d, but cuda-device-id is %d. Leave cuda-device-id unset, or put nvvideoconvert gpu-id=%d before the element",
      batch.device_id, chosen, chosen);
  return gst_cuda_conv_engine_refuse_buffer (engine, GST_MAP_READ, error);
}

gboolean
gst_cuda_conv_engine_follow_input (
    GstCudaConvEngine *engine, GstBuffer *in, guint *n_frames)
{
  g_autoptr (GError) error = NULL;

  *n_frames = 1;
  if (engine->is_nvmm)
    return follow_batch (engine, in, n_frames);
  if (!engine->in_is_cuda ||
      !gst_cuda_conv_interop_adopt_context (
          engine->interop, in, engine->choice.cuda_device_id))
    return TRUE;
  if (!open_cuda (engine, &error))
    return gst_cuda_conv_engine_post_error (
        engine, "move to the input's CUDA context", error);
  /* The output's pool belongs to the old context. */
  gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (engine->filter));
  return TRUE;
}

void
gst_cuda_conv_engine_drain (GstCudaConvEngine *engine)
{
  g_autoptr (GError) error = NULL;

  if (engine->context && !conv_cuda_backend_wait (engine->backend, &error))
    gst_cuda_conv_engine_post_error (engine, "filter the last frames", error);
}

/* libgstcuda does not pass CUDA's error on, so the cause is a guess. */
void
gst_cuda_conv_engine_report_empty_pool (
    GstCudaConvEngine *engine, gboolean is_cuda)
{
  if (is_cuda) {
    GST_ELEMENT_ERROR (engine->filter, RESOURCE, NO_SPACE_LEFT,
        ("Cannot allocate a frame in CUDA memory: the GPU is probably out of memory."),
        ("GST_DEBUG=cuda*:2 shows the call that failed."));
  } else {
    GST_ELEMENT_ERROR (engine->filter, RESOURCE, NO_SPACE_LEFT,
        ("Cannot allocate a frame: the process is probably out of memory."),
        (NULL));
  }
}

GstBuffer *
gst_cuda_conv_engine_acquire_nvmm (GstCudaConvEngine *engine, GstBuffer *in)
{
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (engine->filter));
  g_autoptr (GError) error = NULL;
  /* The pool would fail less clearly on memory that we cannot use. */
  g_autoptr (GArray) surfaces =
      gst_cuda_conv_nvmm_list_surfaces (in, &engine->filter->in_info,
          gst_cuda_conv_engine_find_user (engine), &error);

  if (!surfaces) {
    gst_cuda_conv_engine_refuse_buffer (engine, GST_MAP_READ, error);
    return NULL;
  }

  GstBuffer *out =
      gst_cuda_conv_nvmm_pool_acquire (&engine->nvmm_pool, caps, in, &error);

  if (!out)
    gst_cuda_conv_engine_post_error (engine, "allocate an NVMM buffer", error);
  return out;
}

gboolean
gst_cuda_conv_engine_fill_allocation (
    GstCudaConvEngine *engine, GstQuery *query, GstPadDirection direction)
{
  GstCaps *caps = NULL;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!gst_cuda_conv_caps_are_cuda (caps)) {
    if (engine->context || direction == GST_PAD_SRC)
      gst_cuda_conv_allocator_put_in_query (engine->allocator, query);
    return TRUE;
  }
  if (direction == GST_PAD_SINK)
    return gst_cuda_conv_interop_propose_pool (engine->interop, query);
  if (gst_cuda_conv_interop_decide_pool (engine->interop, query))
    return TRUE;
  gst_cuda_conv_engine_report_empty_pool (engine, TRUE);
  return FALSE;
}
