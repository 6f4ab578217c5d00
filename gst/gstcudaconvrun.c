/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvrun.h"

#include "core/base/error.h"
#include "core/plan/planner.h"
#include "gst/gstcudaconvframe.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

/* A buffer as the backend gets it. */
typedef struct {
  GstVideoFrame video; /* the mapping */
  ConvFrame frame;     /* its planes */

  GstBuffer *on_device; /* the buffer, if it is mapped as device memory */
} Mapped;

/* Frames with the same caps can differ only in their fields, and in a batch
 * also in range and matrix. */
static gboolean
is_coded_alike (const ConvLayout *a, const ConvLayout *b)
{
  return a->kr == b->kr && a->kb == b->kb &&
      a->components[0].coding.range == b->components[0].coding.range;
}

static void
update_plan (GstCudaConvEngine *engine, const ConvSettings *settings,
    const ConvLayout *in, const ConvLayout *out, gboolean has_fields)
{
  const ConvPlan *present = engine->backend->plan;

  if (engine->plan_is_current && present->in.is_interlaced == has_fields &&
      is_coded_alike (&present->in, in) && is_coded_alike (&present->out, out))
    return;

  const ConvLayout from = has_fields ? conv_layout_interlaced (in) : *in;
  const ConvLayout to = has_fields ? conv_layout_interlaced (out) : *out;
  g_autoptr (ConvPlan) plan = conv_plan_new_for_settings (settings, &from, &to);

  conv_backend_set_plan (engine->backend, plan);
  engine->plan_is_current = TRUE;
}

/* Logs how a pad's buffers are mapped, whenever that changes. */
static void
log_mapping (GstCudaConvEngine *engine, GstBuffer *buffer, gboolean is_output,
    gboolean on_device)
{
  if (gst_debug_category_get_threshold (GST_CAT_DEFAULT) < GST_LEVEL_WARNING)
    return;

  const gboolean is_slow =
      !on_device && gst_cuda_conv_interop_has_cuda_memory (buffer);
  const GstDebugLevel level = is_slow ? GST_LEVEL_WARNING : GST_LEVEL_DEBUG;
  const gchar *how = "is in system memory";

  if (is_slow)
    how =
        "is CUDA memory but is mapped to the host, which is slow: it is not one memory in the backend's context";
  else if (on_device)
    how = "stays in CUDA memory";
  else if (engine->context)
    how = "is in system memory, so each frame is transferred";
  if (how == engine->last_mapping[is_output])
    return;
  engine->last_mapping[is_output] = how;
  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT, level, engine->filter, "the %s %s",
      is_output ? "output" : "input", how);
}

/* CUDA memory of another context is mapped to the host, like any other memory.
 */
static gboolean
map_buffer (GstCudaConvEngine *engine, Mapped *mapped, GstBuffer *buffer,
    const GstVideoInfo *info, GstMapFlags access)
{
  const GstMapFlags device =
      gst_cuda_conv_interop_map_flag (buffer, engine->context);
  g_autoptr (GError) error = NULL;

  if (!gst_cuda_conv_frame_map (
          &mapped->video, info, buffer, access | device, &error))
    return gst_cuda_conv_engine_refuse_buffer (engine, access, error);
  mapped->frame = gst_cuda_conv_frame_from_mapped (&mapped->video);
  mapped->frame.memory = device ? CONV_MEMORY_DEVICE : CONV_MEMORY_HOST;
  mapped->on_device = device ? buffer : NULL;
  log_mapping (engine, buffer, access == GST_MAP_WRITE, device != 0);
  return TRUE;
}

static GstFlowReturn
report_failure (GstCudaConvEngine *engine, const GError *error)
{
  if (g_error_matches (error, CONV_ERROR, CONV_ERROR_STOPPED)) {
    GST_DEBUG_OBJECT (engine->filter, "broke off the frame: flushing");
    return GST_FLOW_FLUSHING;
  }
  /* Kernels that were queued before the failure may still use the buffers. */
  if (engine->context)
    conv_cuda_backend_wait (engine->backend, NULL);
  gst_cuda_conv_engine_post_error (engine, "filter the frame", error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
run_mapped (GstCudaConvEngine *engine, const Mapped *in, const Mapped *out)
{
  ConvBackend *backend = engine->backend;
  g_autoptr (GError) error = NULL;

  if (gst_cuda_conv_interop_begin (
          engine->interop, backend, in->on_device, out->on_device, &error) &&
      conv_backend_run (backend, &in->frame, &out->frame,
          conv_layout_rect (&backend->plan->out), &error) &&
      gst_cuda_conv_interop_end (
          engine->interop, backend, in->on_device, out->on_device, &error))
    return GST_FLOW_OK;
  return report_failure (engine, error);
}

static GstFlowReturn
run_frame (GstCudaConvEngine *engine, const ConvSettings *settings,
    ConvMask *mask, GstBuffer *in, GstBuffer *out)
{
  const GstVideoInfo *in_info = &engine->filter->in_info;
  const GstVideoInfo *out_info = &engine->filter->out_info;
  GstFlowReturn flow = GST_FLOW_ERROR;
  Mapped source;
  Mapped target;

  conv_backend_set_mask (engine->backend, mask);
  update_plan (engine, settings, &engine->in_layout, &engine->out_layout,
      gst_cuda_conv_buffer_has_fields (in, in_info));
  if (!map_buffer (engine, &source, in, in_info, GST_MAP_READ))
    return GST_FLOW_ERROR;
  if (map_buffer (engine, &target, out, out_info, GST_MAP_WRITE)) {
    flow = run_mapped (engine, &source, &target);
    if (flow == GST_FLOW_OK && !target.on_device &&
        GST_VIDEO_INFO_IS_INTERLACED (out_info))
      gst_cuda_conv_frame_fill_added_row (&target.video, out_info);
    gst_video_frame_unmap (&target.video);
  }
  gst_video_frame_unmap (&source.video);
  return flow;
}

/* DeepStream's elements share no stream, so each hands on finished surfaces.
 */
static GstFlowReturn
run_batch (GstCudaConvEngine *engine, const ConvSettings *settings,
    const GPtrArray *masks, GstBuffer *in, GstBuffer *out)
{
  const GstVideoFilter *filter = engine->filter;
  const GstCudaConvUser user = gst_cuda_conv_engine_find_user (engine);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) sources =
      gst_cuda_conv_nvmm_list_surfaces (in, &filter->in_info, user, &error);
  g_autoptr (GArray) targets = sources
      ? gst_cuda_conv_nvmm_list_surfaces (out, &filter->out_info, user, &error)
      : NULL;
  gboolean ok = targets != NULL;

  for (guint i = 0; ok && i < masks->len; i++) {
    const GstCudaConvSurface *from =
        &g_array_index (sources, GstCudaConvSurface, i);
    const GstCudaConvSurface *to =
        &g_array_index (targets, GstCudaConvSurface, i);

    conv_backend_set_mask (engine->backend, masks->pdata[i]);
    update_plan (engine, settings, &from->layout, &to->layout,
        gst_cuda_conv_buffer_has_fields (in, &filter->in_info));
    ok = conv_backend_run (engine->backend, &from->frame, &to->frame,
        conv_layout_rect (&to->layout), &error);
  }
  if (ok &&
      (!engine->context || conv_cuda_backend_wait (engine->backend, &error)))
    return GST_FLOW_OK;
  return report_failure (engine, error);
}

GstFlowReturn
gst_cuda_conv_run (GstCudaConvEngine *engine, const ConvSettings *settings,
    const GPtrArray *masks, GstBuffer *in, GstBuffer *out)
{
  return engine->is_nvmm
      ? run_batch (engine, settings, masks, in, out)
      : run_frame (engine, settings, masks->pdata[0], in, out);
}
