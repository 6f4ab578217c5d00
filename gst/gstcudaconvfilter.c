/* SPDX-License-Identifier: MIT */

/**
 * SECTION:element-cudaconvfilter
 * @title: cudaconvfilter
 * @short_description: Blurs, sharpens and convolves video
 *
 * Blurs, sharpens and convolves video, and computes its luminance and color
 * opponency. It filters the whole frame, or only the inside or the outside of
 * shapes: a detector's boxes, ellipses, polygons and masks. It can also
 * obscure, pixelate or fill them. With no property set it is in passthrough.
 *
 * It runs on an NVIDIA GPU, or on the CPU where there is none. Frames may be in
 * system memory, in CUDA memory or in DeepStream's NVMM. Each frame passes
 * these steps, and is rounded once at the end: #GstCudaConvFilter:color, the
 * blur of #GstCudaConvFilter:sigma, #GstCudaConvFilter:kernel,
 * #GstCudaConvFilter:response, #GstCudaConvFilter:gain and
 * #GstCudaConvFilter:bias.
 *
 * The filter's properties may change while playing. A bad setting is an error
 * for the first frame. Later it is a warning, and the last good one stays.
 * `GST_DEBUG=cudaconvfilter:5` logs what the element decides, and why.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 videotestsrc ! cudaconvfilter sigma=4 ! videoconvert ! \
 *     autovideosink
 * ]| Blurs the picture.
 * |[
 * gst-launch-1.0 videotestsrc ! cudaconvfilter color=luminance \
 *     kernel=sobel-x response=magnitude ! video/x-raw,format=GRAY8 ! \
 *     videoconvert ! autovideosink
 * ]| Shows the edges of the luminance.
 * |[
 * gst-launch-1.0 videotestsrc ! cudaconvfilter sigma=20 region=inside \
 *     rectangles="25% 25% 50% 50%" ! videoconvert ! autovideosink
 * ]| Blurs the middle of the picture.
 * |[
 * gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! videoconvert ! \
 *     facedetect display=false ! cudaconvfilter region=inside \
 *     region-effect=obscure ! videoconvert ! autovideosink
 * ]| Hides faces.
 */

#include "gst/gstcudaconvfilter.h"

#include "gst/gstcudaconvallocator.h"
#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvmeta.h"
#include "gst/gstcudaconvrun.h"
#include "gst/gstcudaconvsettings.h"

GST_DEBUG_CATEGORY (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

struct _GstCudaConvFilter {
  GstVideoFilter parent;
  GstCudaConvProperties *properties; /* what the application has set */
  GstCudaConvSettings settings;      /* what each frame gets of that */
  GstCudaConvEngine engine;          /* filters the frames */

  /* Only for the streaming thread. */
  gboolean downstream_reads_video_meta; /* so it takes any strides */
  const gchar *last_action;             /* that was logged for a frame */
};

G_DEFINE_TYPE (GstCudaConvFilter, gst_cuda_conv_filter, GST_TYPE_VIDEO_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudaconvfilter, "cudaconvfilter", GST_RANK_NONE, GST_TYPE_CUDA_CONV_FILTER)

#define parent_class gst_cuda_conv_filter_parent_class

static void
gst_cuda_conv_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  if (!gst_cuda_conv_properties_set (self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
gst_cuda_conv_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  if (!gst_cuda_conv_properties_get (self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
gst_cuda_conv_filter_dispatch_properties_changed (
    GObject *object, guint n_changed, GParamSpec **changed)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  gst_cuda_conv_properties_publish (self->properties, n_changed, changed);
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, n_changed, changed);
}

static void
gst_cuda_conv_filter_set_context (GstElement *element, GstContext *context)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (element);

  gst_cuda_conv_interop_set_context (self->engine.interop, context,
      gst_cuda_conv_properties_get_choice (self->properties).cuda_device_id);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_conv_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK) {
    gst_cuda_conv_caps_answer_sink_query (trans, query,
        gst_cuda_conv_negotiation_predict_gpu (
            &GST_CUDA_CONV_FILTER (trans)->settings.negotiation));
    return TRUE;
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      gst_cuda_conv_interop_answer_query (
          GST_CUDA_CONV_FILTER (trans)->engine.interop, query))
    return TRUE;
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->query (trans, direction, query);
}

static gboolean
gst_cuda_conv_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);
  g_autoptr (GstCaps) caps = NULL;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_ref (caps);
      break;
    case GST_EVENT_EOS:
      /* The last frames' kernels may still run, and fail. */
      gst_cuda_conv_engine_drain (&self->engine);
      gst_cuda_conv_regions_finish (&self->settings.regions, &self->parent,
          &self->settings.request.boxes);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_cuda_conv_regions_flush (&self->settings.regions);
      break;
    default:
      break;
  }
  if (GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event))
    return TRUE;
  if (caps) {
    GST_WARNING_OBJECT (
        self, "cannot negotiate input caps %" GST_PTR_FORMAT, caps);
    gst_cuda_conv_negotiation_explain_refusal (
        &self->settings.negotiation, caps);
  }
  return FALSE;
}

static gboolean
gst_cuda_conv_filter_start (GstBaseTransform *trans)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  if (self->engine.backend)
    return TRUE;

  const GstCudaConvBackendChoice choice =
      gst_cuda_conv_properties_get_choice (self->properties);
  const GstCudaConvActiveBackend active =
      gst_cuda_conv_engine_start (&self->engine, &choice);

  if (active == GST_CUDA_CONV_ACTIVE_BACKEND_NONE)
    return FALSE;

  const gboolean is_idle = gst_cuda_conv_settings_are_idle (&self->settings);

  GST_INFO_OBJECT (self, "%s",
      is_idle ? "starting in passthrough: the settings filter nothing"
              : "starting without passthrough");
  self->downstream_reads_video_meta = FALSE;
  self->last_action = NULL;
  gst_base_transform_set_passthrough (trans, is_idle);
  gst_cuda_conv_properties_set_active (self->properties, active);
  return TRUE;
}

static gboolean
gst_cuda_conv_filter_stop (GstBaseTransform *trans)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  GST_DEBUG_OBJECT (self, "stopping");
  gst_cuda_conv_engine_stop (&self->engine);
  gst_cuda_conv_settings_reset (&self->settings);
  gst_cuda_conv_properties_set_active (
      self->properties, GST_CUDA_CONV_ACTIVE_BACKEND_NONE);
  return TRUE;
}

/* The base class starts only once the sink pad is open, and a running upstream
 * would push into a backend that is still being made. */
static GstStateChangeReturn
gst_cuda_conv_filter_change_state (GstElement *element, GstStateChange change)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (element);
  const gboolean starts = change == GST_STATE_CHANGE_READY_TO_PAUSED;

  if (starts && !gst_cuda_conv_filter_start (trans))
    return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, change);

  if (starts && result == GST_STATE_CHANGE_FAILURE)
    gst_cuda_conv_filter_stop (trans);
  return result;
}

static GstCaps *
gst_cuda_conv_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  const GstCudaConvCandidates candidates =
      gst_cuda_conv_negotiation_get_candidates (
          &GST_CUDA_CONV_FILTER (trans)->settings.negotiation, direction);

  return gst_cuda_conv_candidates_transform_caps (
      &candidates, direction, caps, filter);
}

static gboolean
gst_cuda_conv_filter_accept_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps)
{
  const gboolean has_whole_frames = gst_cuda_conv_caps_hold_whole_frames (caps);

  if (has_whole_frames &&
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->accept_caps (trans, direction, caps))
    return TRUE;
  GST_DEBUG_OBJECT (trans, "refusing caps for their %s: %" GST_PTR_FORMAT,
      has_whole_frames ? "format, size or memory"
                       : "media type or interlace mode",
      caps);
  return FALSE;
}

static GstCaps *
gst_cuda_conv_filter_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  const GstCudaConvCandidates candidates =
      gst_cuda_conv_negotiation_get_candidates (
          &GST_CUDA_CONV_FILTER (trans)->settings.negotiation, direction);

  return gst_cuda_conv_candidates_fixate_caps (
      &candidates, direction, caps, choices);
}

static gboolean
gst_cuda_conv_filter_set_info (GstVideoFilter *filter, GstCaps *in_caps,
    GstVideoInfo *in_info, GstCaps *out_caps, GstVideoInfo *out_info)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (filter);

  GST_INFO_OBJECT (self,
      "caps set: input %" GST_PTR_FORMAT ", output %" GST_PTR_FORMAT, in_caps,
      out_caps);
  gst_cuda_conv_negotiation_set_info (
      &self->settings.negotiation, in_info, out_info);
  if (gst_cuda_conv_caps_are_cuda (in_caps) !=
          gst_cuda_conv_caps_are_cuda (out_caps) ||
      GST_VIDEO_INFO_FORMAT (in_info) != GST_VIDEO_INFO_FORMAT (out_info) ||
      !conv_size_equal (gst_cuda_conv_info_size (in_info),
          gst_cuda_conv_info_size (out_info))) {
    GST_DEBUG_OBJECT (
        self, "no passthrough: the pads differ in format, size or memory");
    gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), FALSE);
  }
  return gst_cuda_conv_engine_set_info (
      &self->engine, in_caps, in_info, out_caps, out_info);
}

/* In passthrough `decide_query` is NULL, and the base class asks downstream. */
static gboolean
gst_cuda_conv_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaConvEngine *engine = &GST_CUDA_CONV_FILTER (trans)->engine;

  /* DeepStream's elements make their own pools. */
  if (decide_query && engine->is_nvmm)
    return TRUE;

  const gboolean ok =
      (!decide_query ||
          gst_cuda_conv_engine_fill_allocation (engine, query, GST_PAD_SINK)) &&
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->propose_allocation (trans, decide_query, query);

  gst_cuda_conv_log_allocation (GST_OBJECT (trans),
      ok ? "proposing to upstream" : "failed to propose", query);
  return ok;
}

static gboolean
gst_cuda_conv_filter_decide_allocation (
    GstBaseTransform *trans, GstQuery *query)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  gst_cuda_conv_log_allocation (
      GST_OBJECT (self), "downstream proposes", query);
  /* The pool depends on the batch, so the engine makes it then. */
  if (self->engine.is_nvmm) {
    while (gst_query_get_n_allocation_pools (query) > 0)
      gst_query_remove_nth_allocation_pool (query, 0);
    return TRUE;
  }
  self->downstream_reads_video_meta = self->engine.out_is_cuda ||
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  const gboolean ok = gst_cuda_conv_engine_fill_allocation (
                          &self->engine, query, GST_PAD_SRC) &&
      GST_BASE_TRANSFORM_CLASS (parent_class)->decide_allocation (trans, query);

  gst_cuda_conv_log_allocation (GST_OBJECT (self),
      ok ? "decided for the output" : "failed to decide", query);
  return ok;
}

static gboolean
gst_cuda_conv_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *out, GstMeta *meta, GstBuffer *in)
{
  return gst_cuda_conv_meta_is_kept (
      meta, in, &GST_VIDEO_FILTER (trans)->in_info);
}

/* Returns FALSE after posting an error. */
static gboolean
request_settings (GstCudaConvFilter *self, GstBuffer *buffer)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  gboolean is_neutral = FALSE;

  if (!gst_cuda_conv_settings_request (&self->settings, buffer, &is_neutral))
    return FALSE;

  /* The element never returns to passthrough, because a sigma that swings
   * through 0 would rebuild the pools each time. It forwards neutral frames
   * instead. */
  if (!is_neutral && gst_base_transform_is_passthrough (trans)) {
    GST_INFO_OBJECT (self, "leaving passthrough: a frame needs filtering");
    gst_base_transform_set_passthrough (trans, FALSE);
    gst_base_transform_reconfigure_src (trans);
    /* Upstream still uses downstream's pool, and should get pinned memory. */
    if (self->engine.context)
      gst_base_transform_reconfigure_sink (trans);
  }
  return TRUE;
}

/* Returns FALSE after posting an error. */
static gboolean
settle_settings (GstCudaConvFilter *self, GstBuffer *buffer, guint n_frames)
{
  gboolean has_changed = FALSE;
  const gboolean ok = gst_cuda_conv_settings_settle (
      &self->settings, buffer, n_frames, &has_changed);

  self->engine.plan_is_current &= !has_changed;
  return ok;
}

/* Such a buffer only marks time, and holds no picture. */
static gboolean
is_empty_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0;
}

/* The base class negotiates here, so this is where a frame gets its settings.
 * Unlike before_transform it can also refuse the frame. */
static GstFlowReturn
gst_cuda_conv_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *buffer)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);
  guint n_frames = 1;

  if (!gst_pad_has_current_caps (trans->sinkpad)) {
    GST_ELEMENT_WARNING (self, CORE, NEGOTIATION,
        ("A buffer has come before any caps. For a file of raw frames, put rawvideoparse before the element."),
        (NULL));
    gst_buffer_unref (buffer);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (!request_settings (self, buffer) ||
      !(is_empty_gap (buffer) ||
          gst_cuda_conv_engine_follow_input (
              &self->engine, buffer, &n_frames))) {
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }

  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->submit_input_buffer (trans, is_discont, buffer);

  if (flow != GST_FLOW_OK ||
      settle_settings (self, trans->queued_buf, n_frames))
    return flow;
  gst_clear_buffer (&trans->queued_buf);
  return GST_FLOW_ERROR;
}

/* Why the frame needs an output buffer, as a line for the log. Returns NULL if
 * the input itself can be forwarded. */
static const gchar *
find_need_for_output (GstCudaConvFilter *self, GstBuffer *in)
{
  const GstVideoInfo *info = &self->parent.in_info;

  if (!gst_cuda_conv_settings_leave_frame (&self->settings))
    return "filtering frames";
  if (self->engine.is_nvmm)
    return NULL; /* an output would keep its input from upstream all the same */
  if (self->engine.in_is_cuda != self->engine.out_is_cuda)
    return "copying unfiltered frames: the pads have different kinds of memory";
  if (!self->downstream_reads_video_meta &&
      !gst_cuda_conv_buffer_has_default_layout (in, info))
    return "copying unfiltered frames: downstream cannot read their strides or offsets";
  if (gst_cuda_conv_buffer_get_outer_crop (in, info))
    return "copying unfiltered frames: their crop must be applied";
  if (gst_cuda_conv_buffer_may_be_scarce (in))
    return "copying unfiltered frames: upstream may run out of buffers";
  return NULL;
}

/* At DEBUG when the action changes, and at LOG for the frames after that. */
static void
log_action (GstCudaConvFilter *self, const gchar *action, GstBuffer *in)
{
  const GstDebugLevel level =
      action == self->last_action ? GST_LEVEL_LOG : GST_LEVEL_DEBUG;

  self->last_action = action;
  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT, level, self,
      "%s (pts %" GST_TIME_FORMAT ")", action,
      GST_TIME_ARGS (GST_BUFFER_PTS (in)));
}

static GstFlowReturn
make_output (GstCudaConvFilter *self, GstBuffer *in, GstBuffer **out)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  const GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS (parent_class);

  if (self->engine.is_nvmm && !gst_base_transform_is_passthrough (trans)) {
    *out = gst_cuda_conv_engine_acquire_nvmm (&self->engine, in);
    if (*out)
      base->copy_metadata (trans, in, *out);
    return *out ? GST_FLOW_OK : GST_FLOW_ERROR;
  }

  const GstFlowReturn flow = base->prepare_output_buffer (trans, in, out);

  if (flow == GST_FLOW_ERROR)
    gst_cuda_conv_engine_report_empty_pool (
        &self->engine, self->engine.out_is_cuda);
  return flow;
}

static GstFlowReturn
gst_cuda_conv_filter_prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *in, GstBuffer **out)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  if (is_empty_gap (in)) {
    /* Not the buffer itself, which may be a pool's. */
    *out = gst_buffer_new ();
    gst_buffer_copy_into (*out, in, GST_BUFFER_COPY_METADATA, 0, -1);
    return GST_FLOW_OK;
  }

  const gchar *need = find_need_for_output (self, in);
  GstFlowReturn flow = GST_FLOW_OK;

  if (need)
    flow = make_output (self, in, out);
  else
    *out = in;
  /* In passthrough the base class forwards the input too. */
  if (flow == GST_FLOW_OK)
    log_action (
        self, *out == in ? "forwarding frames without a copy" : need, in);
  return flow;
}

static void
move_meta (GstCudaConvFilter *self, GstBuffer *in, GstBuffer *out)
{
  const GstVideoInfo *in_info = &self->parent.in_info;
  const ConvSize size = gst_cuda_conv_info_size (&self->parent.out_info);
  const ConvPoint origin = gst_cuda_conv_buffer_get_origin (in, in_info);
  const ConvPoint by_shape = conv_settings_shift (&self->settings.current);
  const ConvPoint shift = { origin.x + by_shape.x, origin.y + by_shape.y };

  if (conv_size_equal (size, gst_cuda_conv_info_size (in_info)) &&
      !gst_cuda_conv_buffer_get_outer_crop (in, in_info))
    return;
  gst_cuda_conv_meta_move (out, shift, size);
}

/* Replaces GstVideoFilter's, which cannot map device memory, and pushes the
 * unwritten output when a buffer cannot be mapped. */
static GstFlowReturn
gst_cuda_conv_filter_transform (
    GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  if (in == out || is_empty_gap (in))
    return GST_FLOW_OK;
  move_meta (self, in, out);
  return gst_cuda_conv_run (
      &self->engine, &self->settings.current, self->settings.masks, in, out);
}

/* Without this the base class would work in place. */
static GstFlowReturn
gst_cuda_conv_filter_transform_frame (
    GstVideoFilter *filter, GstVideoFrame *in, GstVideoFrame *out)
{
  return gst_cuda_conv_filter_transform (
      GST_BASE_TRANSFORM (filter), in->buffer, out->buffer);
}

static void
gst_cuda_conv_filter_finalize (GObject *object)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  gst_cuda_conv_engine_clear (&self->engine);
  gst_cuda_conv_settings_reset (&self->settings);
  gst_cuda_conv_properties_free (self->properties);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cuda_conv_filter_init (GstCudaConvFilter *self)
{
  self->properties = gst_cuda_conv_properties_new (GST_OBJECT (self));
  gst_cuda_conv_engine_init (&self->engine, &self->parent);
  gst_cuda_conv_settings_init (
      &self->settings, &self->parent, self->properties);
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
  /* GstVideoFilter turns it on, and then a late display behind a tee would cost
   * the recorder beside it its frames. */
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), FALSE);
}

static void
add_pad_template (
    GstElementClass *klass, const gchar *name, GstPadDirection direction)
{
  g_autoptr (GstCaps) caps = gst_cuda_conv_caps_new_template (direction);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
gst_cuda_conv_filter_class_init (GstCudaConvFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstVideoFilterClass *filter_class = GST_VIDEO_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_cuda_conv_filter_debug, "cudaconvfilter", 0,
      "CUDA convolution filter");

  object_class->set_property = gst_cuda_conv_filter_set_property;
  object_class->get_property = gst_cuda_conv_filter_get_property;
  object_class->dispatch_properties_changed =
      gst_cuda_conv_filter_dispatch_properties_changed;
  object_class->finalize = gst_cuda_conv_filter_finalize;
  gst_cuda_conv_properties_install (object_class);

  gst_element_class_set_static_metadata (element_class,
      "CUDA convolution filter", "Filter/Effect/Video",
      "Blurs and convolves video, and computes its luminance and RGBY channels, on an NVIDIA GPU or on the CPU",
      "The cudaconvfilter authors");
  add_pad_template (element_class, "sink", GST_PAD_SINK);
  add_pad_template (element_class, "src", GST_PAD_SRC);
  element_class->change_state = gst_cuda_conv_filter_change_state;
  element_class->set_context = gst_cuda_conv_filter_set_context;

  trans_class->start = gst_cuda_conv_filter_start;
  trans_class->stop = gst_cuda_conv_filter_stop;
  trans_class->transform_caps = gst_cuda_conv_filter_transform_caps;
  trans_class->accept_caps = gst_cuda_conv_filter_accept_caps;
  trans_class->fixate_caps = gst_cuda_conv_filter_fixate_caps;
  trans_class->sink_event = gst_cuda_conv_filter_sink_event;
  trans_class->query = gst_cuda_conv_filter_query;
  trans_class->propose_allocation = gst_cuda_conv_filter_propose_allocation;
  trans_class->decide_allocation = gst_cuda_conv_filter_decide_allocation;
  trans_class->transform_meta = gst_cuda_conv_filter_transform_meta;
  trans_class->submit_input_buffer = gst_cuda_conv_filter_submit_input_buffer;
  trans_class->prepare_output_buffer =
      gst_cuda_conv_filter_prepare_output_buffer;
  trans_class->transform = gst_cuda_conv_filter_transform;
  trans_class->transform_ip = NULL;
  trans_class->transform_ip_on_passthrough = FALSE;

  filter_class->set_info = gst_cuda_conv_filter_set_info;
  filter_class->transform_frame = gst_cuda_conv_filter_transform_frame;
}
