/* SPDX-License-Identifier: MIT */

/**
 * SECTION:element-cudaconvfilter
 * @title: cudaconvfilter
 *
 * Blurs, sharpens and convolves video, and makes luminance and color opponency
 * maps of it, on an NVIDIA GPU or on the CPU where there is none. With no
 * property set it is in passthrough.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 videotestsrc ! cudaconvfilter sigma=2 ! autovideosink
 * gst-launch-1.0 videotestsrc ! cudaconvfilter kernel=emboss ! autovideosink
 * gst-launch-1.0 videotestsrc ! cudaconvfilter color=rgby ! autovideosink
 * ]|
 */

#include "gst/gstcudaconvfilter.h"

#include "core/planner.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvjudge.h"
#include "gst/gstcudaconvmeta.h"
#include "gst/gstcudaconvoffers.h"

GST_DEBUG_CATEGORY (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

struct _GstCudaConvFilter {
  GstVideoFilter parent;
  GstCudaConvProperties properties;
  GstCudaConvOffers offers;

  /* Between start and stop, and only for the streaming thread. */
  ConvBackend *backend;
  GstCudaConvJudge judge;
  GstClockTime stream_time;
  gboolean has_settings; /* from the first frame on */
  ConvSettings settings; /* of the frame at hand */
  gboolean plan_is_current;
  gboolean downstream_reads_video_meta;
};

G_DEFINE_TYPE (GstCudaConvFilter, gst_cuda_conv_filter, GST_TYPE_VIDEO_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudaconvfilter, "cudaconvfilter", GST_RANK_NONE, GST_TYPE_CUDA_CONV_FILTER)

#define parent_class gst_cuda_conv_filter_parent_class

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CUDA_CONV_SINK_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CUDA_CONV_SRC_CAPS));

static void
gst_cuda_conv_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  if (!gst_cuda_conv_properties_set (&self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
gst_cuda_conv_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  if (!gst_cuda_conv_properties_get (&self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
}

static void
gst_cuda_conv_filter_dispatch_properties_changed (
    GObject *object, guint n_changed, GParamSpec **changed)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  gst_cuda_conv_properties_publish (&self->properties, n_changed, changed);
  G_OBJECT_CLASS (parent_class)
      ->dispatch_properties_changed (object, n_changed, changed);
}

static gboolean
gst_cuda_conv_filter_start (GstBaseTransform *trans)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);
  const GstCudaConvBackendChoice choice =
      gst_cuda_conv_properties_get_choice (&self->properties);
  GstCudaConvActiveBackend active = GST_CUDA_CONV_ACTIVE_BACKEND_NONE;

  self->backend =
      gst_cuda_conv_backend_open (GST_ELEMENT (self), &choice, &active);
  if (!self->backend)
    return FALSE;

  g_auto (GstCudaConvRequest) request = gst_cuda_conv_properties_snapshot (
      &self->properties, GST_OBJECT (self), GST_CLOCK_TIME_NONE);

  self->stream_time = GST_CLOCK_TIME_NONE;
  self->has_settings = FALSE;
  self->plan_is_current = FALSE;
  self->downstream_reads_video_meta = FALSE;
  gst_base_transform_set_passthrough (
      trans, conv_settings_are_neutral (&request.settings));
  gst_cuda_conv_properties_set_active (
      &self->properties, G_OBJECT (self), active);
  return TRUE;
}

static gboolean
gst_cuda_conv_filter_stop (GstBaseTransform *trans)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  g_clear_pointer (&self->backend, conv_backend_free);
  conv_settings_clear (&self->settings);
  gst_cuda_conv_judge_clear (&self->judge);
  gst_cuda_conv_offers_reset (&self->offers);
  gst_cuda_conv_properties_set_active (
      &self->properties, G_OBJECT (self), GST_CUDA_CONV_ACTIVE_BACKEND_NONE);
  return TRUE;
}

static GstCaps *
gst_cuda_conv_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return gst_cuda_conv_offers_transform_caps (
      &GST_CUDA_CONV_FILTER (trans)->offers, direction, caps, filter);
}

static GstCaps *
gst_cuda_conv_filter_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  return gst_cuda_conv_offers_fixate_caps (
      &GST_CUDA_CONV_FILTER (trans)->offers, direction, caps, choices);
}

static gboolean
gst_cuda_conv_filter_set_info (GstVideoFilter *filter, GstCaps *in_caps,
    GstVideoInfo *in_info, GstCaps *out_caps, GstVideoInfo *out_info)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (filter);

  gst_cuda_conv_offers_set_info (&self->offers, in_info, out_info);
  self->plan_is_current = FALSE;
  if (GST_VIDEO_INFO_FORMAT (in_info) != GST_VIDEO_INFO_FORMAT (out_info) ||
      !conv_size_equal (gst_cuda_conv_info_size (in_info),
          gst_cuda_conv_info_size (out_info)))
    gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), FALSE);
  return TRUE;
}

static gboolean
gst_cuda_conv_filter_decide_allocation (
    GstBaseTransform *trans, GstQuery *query)
{
  GST_CUDA_CONV_FILTER (trans)->downstream_reads_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->decide_allocation (trans, query);
}

static gboolean
gst_cuda_conv_filter_transform_meta (
    GstBaseTransform *trans, GstBuffer *out, GstMeta *meta, GstBuffer *in)
{
  return gst_cuda_conv_meta_is_kept (
      meta, in, &GST_VIDEO_FILTER (trans)->in_info);
}

/* A frame without a time leaves control curves where they are. */
static void
update_stream_time (GstCudaConvFilter *self, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;

  if (segment->format != GST_FORMAT_TIME)
    return;

  const GstClockTime time = gst_segment_to_stream_time (
      segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

  if (GST_CLOCK_TIME_IS_VALID (time))
    self->stream_time = time;
}

/* Returns FALSE after posting an error. */
static gboolean
ask_for_settings (GstCudaConvFilter *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  g_auto (GstCudaConvRequest) request = gst_cuda_conv_properties_snapshot (
      &self->properties, GST_OBJECT (self), self->stream_time);
  ConvSettings wanted;

  if (!gst_cuda_conv_judge_request (&self->judge, GST_ELEMENT (self), &request,
          self->has_settings ? &self->settings : NULL,
          gst_cuda_conv_info_as_input (&self->parent.in_info), &wanted))
    return FALSE;
  gst_cuda_conv_offers_want (&self->offers, &wanted);

  /* There is no way back, or a sigma that swings through 0 would rebuild the
   * pools each time. Neutral frames are forwarded instead. */
  if (gst_base_transform_is_passthrough (trans) &&
      !conv_settings_are_neutral (&wanted)) {
    gst_base_transform_set_passthrough (trans, FALSE);
    gst_base_transform_reconfigure_src (trans);
  }
  return TRUE;
}

static gboolean
adopt_settings (GstCudaConvFilter *self)
{
  ConvSettings settings;

  if (!gst_cuda_conv_offers_settle (
          &self->offers, !self->has_settings, &settings))
    return FALSE;
  if (!self->has_settings ||
      !conv_settings_equal (&settings, &self->settings)) {
    conv_settings_copy (&self->settings, &settings);
    self->has_settings = TRUE;
    self->plan_is_current = FALSE;
    gst_cuda_conv_judge_doubts (&self->judge, GST_ELEMENT (self), &settings);
  }
  return TRUE;
}

/* The base class negotiates here, so this is where a frame gets its settings.
 * Unlike before_transform it can also refuse the frame. */
static GstFlowReturn
gst_cuda_conv_filter_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *buffer)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  update_stream_time (self, buffer);
  if (!ask_for_settings (self)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }

  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->submit_input_buffer (trans, is_discont, buffer);

  if (flow != GST_FLOW_OK || adopt_settings (self))
    return flow;
  gst_clear_buffer (&trans->queued_buf);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
gst_cuda_conv_filter_prepare_output_buffer (
    GstBaseTransform *trans, GstBuffer *in, GstBuffer **out)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (trans);

  if (conv_settings_are_neutral (&self->settings) &&
      (self->downstream_reads_video_meta ||
          gst_cuda_conv_buffer_has_default_layout (
              in, &self->parent.in_info))) {
    *out = in;
    return GST_FLOW_OK;
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->prepare_output_buffer (trans, in, out);
}

static void
update_plan (GstCudaConvFilter *self, gboolean has_fields)
{
  if (self->plan_is_current &&
      self->backend->plan->in.is_interlaced == has_fields)
    return;

  const ConvLayout in =
      gst_cuda_conv_layout_from_info (&self->parent.in_info, has_fields);
  const ConvLayout out =
      gst_cuda_conv_layout_from_info (&self->parent.out_info, has_fields);
  g_autoptr (ConvPlan) plan =
      conv_plan_new_for_settings (&self->settings, &in, &out);

  conv_backend_set_plan (self->backend, plan);
  self->plan_is_current = TRUE;
  GST_DEBUG_OBJECT (self, "%d stages, %d of %d stores on the general path",
      plan->n_stages, __builtin_popcountll (self->backend->general_stores),
      __builtin_popcountll (conv_plan_stores (plan)));
}

static GstFlowReturn
gst_cuda_conv_filter_transform_frame (
    GstVideoFilter *filter, GstVideoFrame *in, GstVideoFrame *out)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (filter);
  const ConvFrame source = gst_cuda_conv_frame_from_mapped (in);
  const ConvFrame target = gst_cuda_conv_frame_from_mapped (out);
  g_autoptr (GError) error = NULL;

  update_plan (
      self, gst_cuda_conv_buffer_has_fields (in->buffer, &filter->in_info));
  if (!conv_backend_run (self->backend, &source, &target,
          conv_layout_rect (&self->backend->plan->out), &error)) {
    gst_cuda_conv_backend_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }
  if (GST_VIDEO_INFO_IS_INTERLACED (&filter->out_info))
    gst_cuda_conv_frame_fill_added_row (out, &filter->out_info);
  return GST_FLOW_OK;
}

static gboolean
map_frame (GstVideoFilter *filter, GstVideoFrame *frame, GstBuffer *buffer,
    GstMapFlags flags)
{
  const gboolean is_input = flags == GST_MAP_READ;
  g_autoptr (GError) error = NULL;

  if (gst_cuda_conv_frame_map (frame,
          is_input ? &filter->in_info : &filter->out_info, buffer, flags,
          &error))
    return TRUE;
  GST_ELEMENT_ERROR (filter, STREAM, FORMAT,
      ("Cannot use the %s buffer: %s.", is_input ? "input" : "output",
          error->message),
      (NULL));
  return FALSE;
}

/* In place of the base class's, which pushes the unwritten output when a buffer
 * cannot be mapped. */
static GstFlowReturn
gst_cuda_conv_filter_transform (
    GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  GstVideoFilter *filter = GST_VIDEO_FILTER (trans);
  const ConvSize size = gst_cuda_conv_info_size (&filter->out_info);
  GstFlowReturn flow = GST_FLOW_ERROR;
  GstVideoFrame in_frame;
  GstVideoFrame out_frame;

  if (in == out)
    return GST_FLOW_OK;
  if (!conv_size_equal (size, gst_cuda_conv_info_size (&filter->in_info)))
    gst_cuda_conv_meta_move (out,
        conv_settings_shift (&GST_CUDA_CONV_FILTER (trans)->settings), size);
  if (!map_frame (filter, &in_frame, in, GST_MAP_READ))
    return GST_FLOW_ERROR;
  if (map_frame (filter, &out_frame, out, GST_MAP_WRITE)) {
    flow = gst_cuda_conv_filter_transform_frame (filter, &in_frame, &out_frame);
    gst_video_frame_unmap (&out_frame);
  }
  gst_video_frame_unmap (&in_frame);
  return flow;
}

static void
gst_cuda_conv_filter_finalize (GObject *object)
{
  GstCudaConvFilter *self = GST_CUDA_CONV_FILTER (object);

  gst_cuda_conv_offers_clear (&self->offers);
  gst_cuda_conv_properties_clear (&self->properties);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cuda_conv_filter_init (GstCudaConvFilter *self)
{
  gst_cuda_conv_properties_init (&self->properties);
  gst_cuda_conv_offers_init (&self->offers, &self->parent, &self->properties);
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_cuda_conv_filter_class_init (GstCudaConvFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstVideoFilterClass *filter_class = GST_VIDEO_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_cuda_conv_filter_debug, "cudaconvfilter", 0, "cudaconvfilter");

  object_class->set_property = gst_cuda_conv_filter_set_property;
  object_class->get_property = gst_cuda_conv_filter_get_property;
  object_class->dispatch_properties_changed =
      gst_cuda_conv_filter_dispatch_properties_changed;
  object_class->finalize = gst_cuda_conv_filter_finalize;
  gst_cuda_conv_properties_install (object_class);

  gst_element_class_set_static_metadata (element_class,
      "CUDA convolution filter", "Filter/Effect/Video",
      "Blurs, convolves and makes luminance and RGBY maps of video on an NVIDIA GPU or on the CPU",
      "The cudaconvfilter authors");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  trans_class->start = gst_cuda_conv_filter_start;
  trans_class->stop = gst_cuda_conv_filter_stop;
  trans_class->transform_caps = gst_cuda_conv_filter_transform_caps;
  trans_class->fixate_caps = gst_cuda_conv_filter_fixate_caps;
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
