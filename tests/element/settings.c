/* SPDX-License-Identifier: MIT */

/* Properties, and how their changes reach the frames. */

#include "tests/support/filter.h"

GST_START_TEST (properties_read_back)
{
  static const gchar *const settings[][2] = { { "sigma", "-3.5" },
    { "sigma-y", "2.25" }, { "radius", "9" }, { "amount", "0.5" },
    { "border", "mirror" }, { "alpha-mode", "keep" }, { "backend", "cpu" },
    { "cuda-device-id", "3" }, { "n-threads", "5" }, { "kernel", "emboss" },
    { "normalize", "true" }, { "correlate", "false" }, { "anchor-x", "1" },
    { "anchor-y", "2" }, { "shape", "valid" }, { "response", "absolute" },
    { "gain", "-2.5" }, { "bias", "0.25" }, { "region", "outside" },
    { "region-source", "meta" }, { "rectangles", "unreadable" },
    { "region-labels", "Face" }, { "region-padding-ratio", "0.5" },
    { "region-feather", "7" }, { "region-hold", "90000000000" } };
  g_autoptr (Filter) filter = filter_new ("");
  GObject *object = G_OBJECT (filter->element);

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    gst_util_set_object_arg (object, settings[i][0], settings[i][1]);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    g_object_get_property (object, settings[i][0], &value);

    g_autofree gchar *text = gst_value_serialize (&value);

    assert_equals_string (text, settings[i][1]);
  }
}
GST_END_TEST

static gboolean
is_passthrough (const Filter *filter)
{
  return gst_base_transform_is_passthrough (
      GST_BASE_TRANSFORM (filter->element));
}

/* Whether the very buffer that goes in comes out. */
static gboolean
forwards (Filter *filter, const Picture *picture)
{
  g_autoptr (GstBuffer) in = picture_to_buffer (picture);
  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  return in == out;
}

GST_START_TEST (neutral_settings_pass_through)
{
  static const gchar *const neutral[] = { "", "sigma=2 amount=0",
    "sigma=2 radius=0", "sigma-y=0 border=zero" };
  g_autoptr (Filter) filter = filter_new (neutral[__i__]);
  const GstVideoInfo info = video_info ("RGBA", 9, 7);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_start (filter);
  filter_set_info (filter, &info);
  fail_unless (forwards (filter, in));
  fail_unless (is_passthrough (filter));
}
GST_END_TEST

GST_START_TEST (sigma_swings_through_zero_on_one_pool)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("RGBA", 9, 7);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (GstBufferPool) pool = NULL;

  filter_set_info (filter, &info);
  for (gint sigma = 1; sigma < 4; sigma++) {
    const Effect blur = blur_with_sigma (sigma);

    fail_unless (forwards (filter, in));
    filter_set_effect (filter, &blur);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&blur, in, out);
    if (!pool)
      pool = gst_object_ref (out->frame.buffer->pool);
    fail_unless (out->frame.buffer->pool == pool);
    g_object_set (filter->element, "sigma", 0.0, NULL);
  }
}
GST_END_TEST

/* Upstream was told that we read GstVideoMeta, but downstream may not. */
GST_START_TEST (a_neutral_frame_keeps_its_padding_only_if_downstream_can_tell)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  GstVideoInfo info = video_info ("NV12", 10, 6);
  const gboolean downstream_reads_meta = __i__;

  if (downstream_reads_meta)
    gst_harness_add_propose_allocation_meta (
        filter->harness, GST_VIDEO_META_API_TYPE, NULL);
  video_info_pad (&info, 7, FALSE);

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  g_object_set (filter->element, "sigma", 1.0, NULL);
  picture_free (filter_apply (filter, in));
  g_object_set (filter->element, "sigma", 0.0, NULL);

  g_autoptr (Picture) out = filter_apply (filter, in);

  fail_unless (pictures_equal (in, out));
  assert_equals_int (
      out->frame.info.stride[0], downstream_reads_meta ? 17 : 12);
}
GST_END_TEST

static void
set_either (GstElement *element, gboolean second)
{
  g_object_set (element, "sigma", second ? -3.0 : 1.0, "sigma-y",
      second ? 0.5 : 2.0, "amount", second ? 2.0 : 1.0, "radius",
      second ? 2 : 5, NULL);
}

GST_START_TEST (one_call_changes_settings_on_one_frame)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 16, 16);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  assert_equals_int (filter_count_torn_frames (filter, in, set_either), 0);
}
GST_END_TEST

static void
check_effect_at (Filter *filter, GstClockTime pts, const Effect *effect)
{
  g_autoptr (Picture) in = picture_new_noise (&filter->info, 0, 255);
  GstBuffer *buffer = picture_to_buffer (in);

  GST_BUFFER_PTS (buffer) = pts;

  g_autoptr (Picture) out =
      picture_from_buffer (&filter->info, filter_push (filter, buffer));

  assert_within_a_code (effect, in, out);
}

static void
check_sigma_at (Filter *filter, GstClockTime pts, gdouble sigma)
{
  const Effect blur = blur_with_sigma (sigma);

  check_effect_at (filter, pts, &blur);
}

GST_START_TEST (control_bindings_follow_stream_time)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 24, 16);
  GstSegment segment;

  filter_bind_ramp (filter, "sigma");
  filter_set_info (filter, &info);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 100 * GST_SECOND;
  gst_harness_push_event (filter->harness, gst_event_new_segment (&segment));

  check_sigma_at (filter, segment.start, 0);
  check_sigma_at (filter, segment.start + GST_SECOND / 2, 0.5);
  check_sigma_at (filter, segment.start + 2 * GST_SECOND, 2);
  check_sigma_at (filter, GST_CLOCK_TIME_NONE, 2);
  check_sigma_at (filter, segment.start + 2000 * GST_SECOND, 1024);

  gst_object_set_control_binding_disabled (
      GST_OBJECT (filter->element), "sigma", TRUE);
  g_object_set (filter->element, "sigma", 1.0, NULL);
  check_sigma_at (filter, segment.start + 2001 * GST_SECOND, 1);
}
GST_END_TEST

GST_START_TEST (gain_and_bias_follow_control_bindings)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 24, 16);
  g_autoptr (Kernel) none = kernel_new (0, 0, NULL);
  const Effect effect = effect_with_kernel (none);

  filter_bind_ramp (filter, "gain");
  filter_bind_ramp (filter, "bias");
  filter_set_info (filter, &info);
  none->gain = none->bias = 0.25;
  check_effect_at (filter, GST_SECOND / 4, &effect);
}
GST_END_TEST

GST_START_TEST (padding_and_feather_follow_control_bindings)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 48, 40);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 0);
  Effect effect = blur_with_sigma (2);

  boxes_add (boxes, 20, 17, 3, 4);
  effect.boxes = boxes;
  filter_set_effect (filter, &effect);
  filter_bind_ramp (filter, "region-padding-ratio");
  filter_bind_ramp (filter, "region-feather");
  filter_set_info (filter, &info);
  for (gint second = 0; second < 7; second++) {
    boxes->padding_ratio = MIN (second, 4);
    boxes->feather = second;
    check_effect_at (filter, second * GST_SECOND, &effect);
  }
}
GST_END_TEST

GST_START_TEST (a_fade_from_zero_negotiates_once)
{
  g_autoptr (Filter) filter =
      filter_new (route_is_cuda () ? "backend=cuda" : "backend=cpu");
  const GstVideoInfo info = video_info ("GRAY8", 24, 16);

  filter_bind_ramp (filter, "sigma");
  filter_start (filter);
  filter_set_info (filter, &info);
  check_sigma_at (filter, 0, 0);
  filter_upstream_was_asked (filter);

  g_autoptr (GstBufferPool) first =
      gst_base_transform_get_buffer_pool (GST_BASE_TRANSFORM (filter->element));

  for (gint second = 1; second < 4; second++)
    check_sigma_at (filter, second * GST_SECOND, second);

  g_autoptr (GstBufferPool) last =
      gst_base_transform_get_buffer_pool (GST_BASE_TRANSFORM (filter->element));

  fail_unless (first != NULL && first == last);
  fail_if (filter_upstream_was_asked (filter));
}
GST_END_TEST

GST_START_TEST (radius_without_sigma_warns_once)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 8, 8);

  filter_set_info (filter, &info);
  g_object_set (filter->element, "radius", 6, "sigma", 2.0, NULL);
  check_sigma_at (filter, 0, 2);
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));

  g_object_set (filter->element, "sigma", 0.0, NULL);
  check_sigma_at (filter, 1, 0);
  check_sigma_at (filter, 2, 0);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "radius=6 has no effect");
}
GST_END_TEST

static Suite *
settings_suite (void)
{
  Suite *suite = suite_create ("settings");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, properties_read_back);
  tcase_add_loop_test (tcase, neutral_settings_pass_through, 0, 4);
  tcase_add_test (tcase, sigma_swings_through_zero_on_one_pool);
  tcase_add_loop_test (tcase,
      a_neutral_frame_keeps_its_padding_only_if_downstream_can_tell, 0, 2);
  tcase_add_test (tcase, one_call_changes_settings_on_one_frame);
  tcase_add_test (tcase, control_bindings_follow_stream_time);
  tcase_add_test (tcase, gain_and_bias_follow_control_bindings);
  tcase_add_test (tcase, padding_and_feather_follow_control_bindings);
  tcase_add_test (tcase, a_fade_from_zero_negotiates_once);
  tcase_add_test (tcase, radius_without_sigma_warns_once);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, settings_suite);
}
