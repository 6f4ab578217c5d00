/* SPDX-License-Identifier: MIT */

#include "tests/support/filter.h"

#include <gst/controller/controller.h>

#include "gst/gstcudaconvparamspecs.h"

Filter *
filter_new (const gchar *properties)
{
  g_autofree gchar *line = g_strconcat ("cudaconvfilter ", properties, NULL);
  Filter *filter = g_new0 (Filter, 1);
  GError *error = NULL;

  filter->element = gst_object_ref_sink (gst_parse_launch (line, &error));
  g_assert_no_error (error);
  filter->bus = gst_bus_new ();
  gst_element_set_bus (filter->element, filter->bus);
  gst_video_info_init (&filter->info);
  return filter;
}

void
filter_start (Filter *filter)
{
  filter->harness =
      gst_harness_new_with_element (filter->element, "sink", "src");
  gst_harness_play (filter->harness);
}

void
filter_restart (Filter *filter)
{
  gst_element_set_state (filter->element, GST_STATE_NULL);
  gst_harness_play (filter->harness);
  gst_harness_push_event (
      filter->harness, gst_event_new_stream_start ("again"));
  gst_video_info_init (&filter->info);
}

Filter *
filter_new_on_route_with (const gchar *properties)
{
  g_autofree gchar *all = g_strconcat (
      route_is_cuda () ? "backend=cuda " : "backend=cpu n-threads=3 ",
      properties, NULL);
  Filter *filter = filter_new (all);

  filter_start (filter);
  return filter;
}

Filter *
filter_new_on_route (void)
{
  return filter_new_on_route_with ("");
}

void
filter_free (Filter *filter)
{
  g_clear_pointer (&filter->harness, gst_harness_teardown);
  gst_element_set_state (filter->element, GST_STATE_NULL);
  gst_bus_set_flushing (filter->bus, TRUE);
  gst_object_unref (filter->element);
  gst_object_unref (filter->bus);
  g_free (filter);
}

void
filter_set_boxes (Filter *filter, const Boxes *boxes)
{
  GObject *object = G_OBJECT (filter->element);
  g_autofree gchar *text = boxes ? boxes_to_text (boxes) : NULL;
  g_autofree gchar *polygons = boxes ? boxes_polygons_to_text (boxes) : NULL;
  g_autoptr (GstSample) mask = boxes ? matte_to_sample (&boxes->matte) : NULL;

  gst_util_set_object_arg (
      object, "region-shape", boxes && boxes->are_ellipses ? "ellipse" : "box");
  gst_util_set_object_arg (object, "region", boxes ? boxes->region : "frame");
  g_object_set (object, "rectangles", text, "polygons", polygons, "mask", mask,
      "region-padding-ratio", boxes ? boxes->padding_ratio : 0,
      "region-feather", boxes ? boxes->feather : 0, NULL);
}

void
filter_set_effect (Filter *filter, const Effect *effect)
{
  GObject *object = G_OBJECT (filter->element);
  const Kernel *kernel = effect_kernel (effect);
  g_autofree gchar *matrix =
      taps_to_text (kernel->taps, kernel->columns, kernel->rows);
  g_autofree gchar *across = taps_to_text (kernel->across, kernel->columns, 1);
  g_autofree gchar *down = taps_to_text (kernel->down, kernel->rows, 1);

  g_object_set (object, "sigma", effect->sigma, "sigma-y", effect->sigma_y,
      "radius", effect->radius, "amount", effect->amount, "kernel", matrix,
      "kernel-x", across, "kernel-y", down, "normalize", kernel->normalize,
      "correlate", kernel->correlate, "anchor-x", kernel->anchor_x, "anchor-y",
      kernel->anchor_y, "gain", kernel->gain, "bias", kernel->bias, NULL);
  gst_util_set_object_arg (object, "shape", kernel->shape);
  gst_util_set_object_arg (object, "response", kernel->response);
  gst_util_set_object_arg (object, "border", effect->border);
  gst_util_set_object_arg (object, "alpha-mode", effect->alpha_mode);
  gst_util_set_object_arg (
      object, "color", effect->color ? effect->color : "none");
  gst_util_set_object_arg (object, "region-effect",
      effect->region_effect ? effect->region_effect : "filter");
  g_object_set (object, "color-threshold", effect->threshold, NULL);
  if (effect->region_effect)
    g_object_set (object, "region-cells", effect->cells, "fill-color",
        effect->fill_color, NULL);
  filter_set_boxes (filter, effect->boxes);
}

void
filter_ask_for_format (Filter *filter, const gchar *format)
{
  GstCaps *caps = gst_caps_new_empty_simple ("video/x-raw");

  if (format)
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, format, NULL);
  gst_harness_set_sink_caps (filter->harness, caps);
}

void
filter_set_info (Filter *filter, const GstVideoInfo *info)
{
  GstCaps *caps = gst_video_info_to_caps (info);

  /* By way of the caps, which forget padded strides. */
  fail_unless (gst_video_info_from_caps (&filter->info, caps));
  gst_harness_set_src_caps (filter->harness, caps);
}

static GstPadProbeReturn
answer_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer caps)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);
  GstCaps *wanted = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_parse_caps (query, &wanted);

  g_autoptr (GstCaps) answer =
      gst_caps_intersect (wanted ? wanted : caps, caps);

  gst_query_set_caps_result (query, answer);
  return GST_PAD_PROBE_HANDLED;
}

void
filter_answer_upstream_caps (Filter *filter, GstCaps *caps)
{
  gst_pad_add_probe (filter->harness->srcpad,
      GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH, answer_caps,
      gst_caps_ref (caps), (GDestroyNotify) gst_caps_unref);
}

static GstPadProbeReturn
add_own_pool (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);
  static gsize type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  if (g_once_init_enter (&type)) {
    g_once_init_leave (&type,
        g_type_register_static_simple (GST_TYPE_VIDEO_BUFFER_POOL, "OwnPool",
            sizeof (GstVideoBufferPoolClass), NULL, sizeof (GstVideoBufferPool),
            NULL, 0));
  }

  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (type, NULL));
  GstCaps *caps = NULL;
  GstVideoInfo info;

  gst_query_parse_allocation (query, &caps, NULL);
  gst_video_info_from_caps (&info, caps);
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

void
harness_propose_own_pool (GstHarness *harness)
{
  gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      add_own_pool, NULL, NULL);
}

GstBufferPool *
harness_get_pool (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  if (!gst_pad_peer_query (harness->srcpad, query) ||
      gst_query_get_n_allocation_pools (query) == 0)
    g_error ("no pool is proposed");
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (!gst_buffer_pool_set_active (pool, TRUE))
    g_error ("the proposed pool does not start");
  return pool;
}

GstBuffer *
pool_get_buffer (GstBufferPool *pool)
{
  GstBuffer *buffer = NULL;

  if (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK)
    g_error ("the pool gives no buffer");
  return buffer;
}

void
pool_free (GstBufferPool *pool)
{
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
}

gboolean
filter_upstream_was_asked (Filter *filter)
{
  gboolean asked = FALSE;

  for (GstEvent *event;
      (event = gst_harness_try_pull_upstream_event (filter->harness));) {
    asked |= GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE;
    gst_event_unref (event);
  }
  return asked;
}

GstBuffer *
filter_push (Filter *filter, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_harness_push (filter->harness, buffer);

  fail_unless (flow == GST_FLOW_OK, "%s: %s", gst_flow_get_name (flow),
      filter_pop_message (filter, GST_MESSAGE_ERROR));

  GstBuffer *out = gst_harness_try_pull (filter->harness);

  fail_unless (out != NULL);
  return out;
}

Picture *
filter_apply_buffer (Filter *filter, const GstVideoInfo *in_info, GstBuffer *in)
{
  if (!gst_video_info_is_equal (&filter->info, in_info))
    filter_set_info (filter, in_info);

  GstBuffer *out = filter_push (filter, in);
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (filter->harness->sinkpad);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  return picture_from_buffer (&info, out);
}

Picture *
filter_apply (Filter *filter, const Picture *in)
{
  return filter_apply_buffer (filter, &in->frame.info, picture_to_buffer (in));
}

void
filter_check (Filter *filter, const Effect *effect, const GstVideoInfo *info)
{
  g_autoptr (Picture) in = picture_new_noise (info, 0, 255);

  filter_set_effect (filter, effect);

  g_autoptr (Picture) out = filter_apply (filter, in);

  assert_within_a_code (effect, in, out);
}

typedef struct {
  GstElement *element;
  SetEitherFunc set;
  gint done; /* atomic */
} Setter;

static gpointer
keep_setting (gpointer data)
{
  Setter *setter = data;

  for (guint i = 0; !g_atomic_int_get (&setter->done); i++)
    setter->set (setter->element, i % 2 == 0);
  return NULL;
}

gint
filter_count_torn_frames (Filter *filter, const Picture *in, SetEitherFunc set)
{
  Setter setter = { .element = filter->element, .set = set };
  Picture *whole[2];
  gint seen[2] = { 0, 0 };
  gint torn = 0;

  for (gint i = 0; i < 2; i++) {
    set (filter->element, i);
    whole[i] = filter_apply (filter, in);
  }

  GThread *thread = g_thread_new (NULL, keep_setting, &setter);

  while (seen[0] + torn < 500 || seen[1] + torn < 500) {
    g_autoptr (Picture) out = filter_apply (filter, in);

    if (pictures_equal (out, whole[0]))
      seen[0]++;
    else if (pictures_equal (out, whole[1]))
      seen[1]++;
    else
      torn++;
  }
  g_atomic_int_set (&setter.done, TRUE);
  g_thread_join (thread);
  picture_free (whole[0]);
  picture_free (whole[1]);
  return torn;
}

void
filter_bind_ramp (Filter *filter, const gchar *property)
{
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (source);

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, 0, 0);
  gst_timed_value_control_source_set (points, 2048 * GST_SECOND, 2048);
  gst_object_add_control_binding (GST_OBJECT (filter->element),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (filter->element), property, source));
}

gchar *
filter_pop_message (Filter *filter, GstMessageType type)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (filter->bus, type);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  if (type == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return g_strdup (error->message);
}

void
filter_assert_message (Filter *filter, GstMessageType type, const gchar *part)
{
  g_autofree gchar *first = filter_pop_message (filter, type);
  g_autofree gchar *second = filter_pop_message (filter, type);

  fail_unless (first != NULL, "no message with \"%s\"", part);
  assert_contains (first, part);
  fail_unless (second == NULL, "a second message: %s", second);
}

void
filter_assert_no_warning (Filter *filter)
{
  g_autofree gchar *warning = filter_pop_message (filter, GST_MESSAGE_WARNING);

  fail_if (warning, "%s", warning);
}

void
filter_assert_active_backend (Filter *filter, const gchar *nick)
{
  GEnumClass *klass =
      g_type_class_peek (gst_cuda_conv_active_backend_get_type ());
  gint active = -1;

  g_object_get (filter->element, "active-backend", &active, NULL);
  assert_equals_string (g_enum_get_value (klass, active)->value_nick, nick);
}
