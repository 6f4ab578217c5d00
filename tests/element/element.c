/* SPDX-License-Identifier: MIT */

/* The element among others: states, caps, metadata and its log. */

#include "tests/support/filter.h"

static Filter *
blurring_filter (const GstVideoInfo *info)
{
  Filter *filter = filter_new_on_route ();

  g_object_set (filter->element, "sigma", 2.0, NULL);
  filter_set_info (filter, info);
  return filter;
}

static GstBuffer *
noise_buffer (const GstVideoInfo *info)
{
  g_autoptr (Picture) picture = picture_new_noise (info, 0, 255);

  return picture_to_buffer (picture);
}

static void
count_notification (gint *count)
{
  (*count)++;
}

GST_START_TEST (active_backend_follows_the_state)
{
  g_autoptr (Filter) filter =
      filter_new (route_is_cuda () ? "" : "backend=cpu");
  gint notifications = 0;

  g_signal_connect_swapped (filter->element, "notify::active-backend",
      G_CALLBACK (count_notification), &notifications);
  for (gint i = 0; i < 2; i++) {
    filter_assert_active_backend (filter, "none");
    gst_element_set_state (filter->element, GST_STATE_PAUSED);
    filter_assert_active_backend (filter, route_is_cuda () ? "cuda" : "cpu");
    gst_element_set_state (filter->element, GST_STATE_READY);
  }
  assert_equals_int (notifications, 4);
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (auto_warns_once_and_uses_the_cpu_without_its_gpu)
{
  g_autoptr (Filter) filter = filter_new ("sigma=2 cuda-device-id=999");
  const GstVideoInfo info = video_info ("NV12", 33, 17);
  const Effect blur = blur_with_sigma (2);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_start (filter);
  for (gint i = 0; i < 3; i++) {
    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&blur, in, out);
  }
  filter_assert_active_backend (filter, "cpu");
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      route_is_cuda () ? "no device 999" : "Filtering on the CPU: ");
}
GST_END_TEST

GST_START_TEST (filters_after_a_restart_on_another_backend)
{
  const GstVideoInfo info = video_info ("I420", 33, 17);
  const Effect blur = blur_with_sigma (2);
  g_autoptr (Filter) filter = blurring_filter (&info);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  picture_free (filter_apply (filter, in));
  gst_element_set_state (filter->element, GST_STATE_READY);
  gst_util_set_object_arg (G_OBJECT (filter->element), "backend", "cpu");
  g_object_set (filter->element, "n-threads", G_MAXUINT, NULL);
  filter_restart (filter);

  g_autoptr (Picture) out = filter_apply (filter, in);

  filter_assert_active_backend (filter, "cpu");
  assert_within_a_code (&blur, in, out);
}
GST_END_TEST

GST_START_TEST (accepts_only_what_it_can_filter)
{
  static const struct {
    const gchar *fields;
    gboolean accepted;
  } cases[] = {
    { "format=NV12,width=1,height=16384", TRUE },
    { "format=RGB,width=8,height=8,interlace-mode=progressive", TRUE },
    { "format=NV12,width=16385,height=8", FALSE },
    { "format=NV12,width=8,height=8,interlace-mode=interleaved", TRUE },
    { "format=NV12,width=8,height=8,interlace-mode=mixed", TRUE },
    { "format=NV12,width=8,height=8,interlace-mode=fields", FALSE },
    { "format=NV12,width=8,height=8,interlace-mode=alternate", FALSE },
    { "format=RGB16,width=8,height=8", FALSE },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *text =
        g_strconcat ("video/x-raw,framerate=25/1,", cases[i].fields, NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);

    fail_unless (gst_pad_peer_query_accept_caps (
                     filter->harness->srcpad, caps) == cases[i].accepted,
        "%s", text);
  }
}
GST_END_TEST

/* As an encoder does. */
GST_START_TEST (downstream_may_need_a_frame_rate_that_upstream_lacks)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (__i__ ? "sigma=2" : "");

  gst_harness_set_caps_str (filter->harness,
      "video/x-raw,format=GRAY8,width=8,height=8",
      "video/x-raw,framerate=[0/1,100/1]");
  assert_equals_int (gst_harness_push (filter->harness,
                         gst_buffer_new_memdup ((guint8[64]) { 0 }, 64)),
      GST_FLOW_OK);

  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (filter->harness->sinkpad);

  fail_unless (
      gst_structure_has_field (gst_caps_get_structure (caps, 0), "framerate"));
}
GST_END_TEST

/* Elements such as textoverlay ask whether their caps are a subset of those
 * that the next one takes. Caps may lack any field that is optional. */
GST_START_TEST (caps_need_no_field_that_videobalance_does_not)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ((const gchar *[]) {
      "", "sigma=2", "color=rgby", "kernel=box:3 shape=full" }[__i__]);
  g_autoptr (GstCaps) bare = gst_caps_from_string (
      "video/x-raw,format=I420,width=32,height=24,framerate=25/1");
  g_autoptr (GstCaps) taken =
      gst_pad_peer_query_caps (filter->harness->srcpad, NULL);
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (
      GST_BASE_TRANSFORM_SINK_PAD (filter->element));

  fail_unless (gst_caps_is_subset (bare, taken));
  fail_unless (gst_caps_is_subset (bare, template));
}
GST_END_TEST

GST_START_TEST (a_late_frame_is_dropped_only_with_qos)
{
  g_autoptr (Filter) filter =
      filter_new_on_route_with (__i__ ? "sigma=2 qos=true" : "sigma=2");
  const GstVideoInfo info = video_info ("NV12", 32, 24);

  filter_set_info (filter, &info);
  gst_harness_push_upstream_event (filter->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 9, 10 * GST_SECOND, 0));
  for (gint i = 0; i < 40; i++) {
    GstBuffer *frame = noise_buffer (&info);

    GST_BUFFER_PTS (frame) = i * GST_SECOND / 25;
    assert_equals_int (gst_harness_push (filter->harness, frame), GST_FLOW_OK);
  }
  assert_equals_int (
      gst_harness_buffers_received (filter->harness), __i__ ? 0 : 40);
}
GST_END_TEST

GST_START_TEST (caps_name_no_cuda_memory_without_a_gpu)
{
  g_autoptr (Filter) filter =
      filter_new (__i__ ? "backend=cpu" : "cuda-device-id=999");
  g_autoptr (GstCaps) cuda =
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");

  for (gint i = 0; i < 4; i++) {
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (filter->element, i % 2 ? "src" : "sink");
    g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);

    fail_if (gst_caps_is_empty (caps) || gst_caps_can_intersect (caps, cuda));
    if (i == 1)
      filter_start (filter);
  }
}
GST_END_TEST

GST_START_TEST (caps_timing_and_metadata_pass_through)
{
  GstVideoInfo info = video_info ("NV12", 64, 48);

  info.par_n = 4;
  info.par_d = 3;
  gst_video_colorimetry_from_string (&info.colorimetry, "bt2020");

  g_autoptr (Filter) filter = blurring_filter (&info);
  GstBuffer *in = noise_buffer (&info);

  GST_BUFFER_PTS (in) = 7 * GST_SECOND;
  GST_BUFFER_DURATION (in) = GST_MSECOND;
  gst_buffer_add_video_region_of_interest_meta (in, "face", 3, 4, 5, 6);
  gst_buffer_add_video_crop_meta (in)->x = 2;

  g_autoptr (GstBuffer) out = filter_push (filter, in);
  g_autoptr (GstCaps) sent = gst_pad_get_current_caps (filter->harness->srcpad);
  g_autoptr (GstCaps) got = gst_pad_get_current_caps (filter->harness->sinkpad);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta (out);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (out);

  fail_unless (gst_caps_is_equal (sent, got));
  assert_equals_uint64 (GST_BUFFER_PTS (out), 7 * GST_SECOND);
  assert_equals_uint64 (GST_BUFFER_DURATION (out), GST_MSECOND);
  fail_unless (box && box->x == 3 && box->h == 6);
  fail_unless (crop && crop->x == 2);
  assert_equals_int (gst_buffer_get_n_meta (out, GST_VIDEO_META_API_TYPE), 1);
  assert_equals_uint64 (gst_harness_query_latency (filter->harness), 0);
}
GST_END_TEST

/* As videocrop sends it: the whole frame, with caps of the crop's size. */
static GstBuffer *
cropped_buffer (
    const Picture *whole, guint x, guint y, const GstVideoInfo *info)
{
  GstBuffer *buffer = picture_to_buffer (whole);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  crop->x = x;
  crop->y = y;
  crop->width = info->width;
  crop->height = info->height;
  return buffer;
}

GST_START_TEST (applies_a_crop_from_a_larger_frame)
{
  const GstVideoInfo large = video_info (layouts[__i__], 50, 40);
  const GstVideoInfo corner = video_info (layouts[__i__], 20, 10);
  const GstVideoInfo info = video_info (layouts[__i__], 30, 30);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = blurring_filter (&info);
  g_autoptr (Picture) whole = picture_new_noise (&large, 0, 255);
  g_autoptr (Picture) part = picture_new (&info);

  for (gint plane = 0; plane < (gint) info.finfo->n_planes; plane++) {
    for (gint y = 0; y < picture_rows (&info, plane); y++) {
      memcpy (picture_row (part, plane, y),
          picture_row (whole, plane, picture_rows (&corner, plane) + y) +
              picture_row_bytes (&corner, plane),
          picture_row_bytes (&info, plane));
    }
  }

  g_autoptr (Picture) out = picture_from_buffer (
      &info, filter_push (filter, cropped_buffer (whole, 20, 10, &info)));

  assert_within_a_code (&blur, part, out);
  fail_if (gst_buffer_get_video_crop_meta (out->frame.buffer));

  assert_equals_int (
      gst_harness_push (filter->harness, cropped_buffer (whole, 21, 10, &info)),
      GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "crop of 30x30 at 21,10");
}
GST_END_TEST

#ifndef GST_DISABLE_GST_DEBUG

/* Takes the element's log while a test reads it. It needs no lock, since only
 * that test's thread makes the element log. */
static GString *captured_log;

static void
route_log_line (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer unused)
{
  if (captured_log &&
      g_str_equal (gst_debug_category_get_name (category), "cudaconvfilter"))
    g_string_append_printf (
        captured_log, "%s\n", gst_debug_message_get (message));
  else
    gst_debug_log_default (
        category, level, file, function, line, object, message, NULL);
}

static GString *
start_log (void)
{
  captured_log = g_string_new (NULL);
  gst_debug_set_threshold_for_name ("cudaconvfilter", GST_LEVEL_DEBUG);
  return captured_log;
}

static void
stop_log (void)
{
  gst_debug_unset_threshold_for_name ("cudaconvfilter");
  captured_log = NULL;
}

static void
assert_logged (const GString *log, const gchar *part)
{
  fail_unless (strstr (log->str, part), "the log lacks \"%s\"", part);
}

GST_START_TEST (the_log_tells_each_decision_once)
{
  static const gchar *const decisions[] = { "starting in passthrough",
    "fixated to video/x-raw", "caps set: input video/x-raw",
    "forwarding frames without a copy", "leaving passthrough",
    "applying settings: color=none sigma=2 ",
    "downstream proposes: ", "allocator GstCudaConvAllocator",
    "decided for the output: pool Gst", "filtering frames",
    "the input is in system memory" };
  const GstVideoInfo info = video_info ("NV12", 32, 24);
  g_autoptr (GString) log = start_log ();
  g_autoptr (Filter) filter = filter_new_on_route ();

  filter_set_info (filter, &info);
  gst_buffer_unref (filter_push (filter, noise_buffer (&info)));
  g_object_set (filter->element, "sigma", 2.0, NULL);
  gst_buffer_unref (filter_push (filter, noise_buffer (&info)));
  assert_logged (log,
      route_is_cuda ()
          ? "started the CUDA backend in the device's primary context"
          : "started the CPU backend, because backend=cpu");
  for (gsize i = 0; i < G_N_ELEMENTS (decisions); i++)
    assert_logged (log, decisions[i]);

  g_string_truncate (log, 0);
  gst_buffer_unref (filter_push (filter, noise_buffer (&info)));
  assert_equals_string (log->str, "");
  stop_log ();
}
GST_END_TEST

GST_START_TEST (the_log_tells_which_path_ran_and_why_others_declined)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (GString) log = start_log ();

  g_object_set (filter->element, "sigma", 2.0, "kernel", "box:11", NULL);
  picture_free (filter_apply (filter, in));
  assert_logged (log,
      route_is_cuda ()
          ? "path pixel_filter declines: it cannot run a blur and then a kernel"
          : "path lines_f32 declines: it cannot run a blur and then a kernel");
  assert_logged (log,
      "plane 0, 64x48, separable 13x13, separable 11x11: runs on path general");
  assert_logged (log,
      "plane 1, 32x24, separable 7x7, separable 7x7: runs on path general");
  stop_log ();
}
GST_END_TEST

GST_START_TEST (the_log_tells_of_a_misspelt_path)
{
  g_autofree gchar *route = g_strdup (g_getenv ("CUDACONV_PATH"));
  g_autoptr (GString) log = start_log ();

  g_setenv ("CUDACONV_PATH", "line_f32", TRUE);
  filter_free (filter_new_on_route ());
  g_setenv ("CUDACONV_PATH", route, TRUE);
  assert_logged (log, "CUDACONV_PATH=line_f32 names no path");
  stop_log ();
}
GST_END_TEST

GST_START_TEST (the_log_tells_what_was_refused_and_why)
{
  static guint8 pixels[32 * 24];
  const GstVideoInfo info = video_info ("GRAY8", 32, 24);
  g_autoptr (GString) log = start_log ();
  g_autoptr (Filter) filter = blurring_filter (&info);

  filter_ask_for_format (filter, "GRAY8");
  gst_buffer_unref (filter_push (filter, noise_buffer (&info)));
  gst_util_set_object_arg (G_OBJECT (filter->element), "color", "rgby");
  gst_buffer_unref (filter_push (filter, noise_buffer (&info)));
  assert_logged (log, "color channels 3");
  assert_logged (log, "is refused by the peer");
  assert_logged (log, "The last good setting stays in force");

  g_object_set (filter->element, "color", 0, "sigma", 0.0, NULL);
  gst_buffer_unref (filter_push (filter,
      gst_buffer_new_wrapped_full (
          0, pixels, sizeof pixels, 0, sizeof pixels, NULL, NULL)));
  assert_logged (log, "copying unfiltered frames: upstream may run out");
  stop_log ();
}
GST_END_TEST

#endif

static Suite *
element_suite (void)
{
  Suite *suite = suite_create ("element");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, active_backend_follows_the_state);
  tcase_add_test (tcase, auto_warns_once_and_uses_the_cpu_without_its_gpu);
  tcase_add_test (tcase, filters_after_a_restart_on_another_backend);
  tcase_add_loop_test (
      tcase, downstream_may_need_a_frame_rate_that_upstream_lacks, 0, 2);
  tcase_add_test (tcase, accepts_only_what_it_can_filter);
  tcase_add_loop_test (
      tcase, caps_need_no_field_that_videobalance_does_not, 0, 4);
  tcase_add_loop_test (tcase, a_late_frame_is_dropped_only_with_qos, 0, 2);
  tcase_add_loop_test (tcase, caps_name_no_cuda_memory_without_a_gpu, 0, 2);
  tcase_add_test (tcase, caps_timing_and_metadata_pass_through);
  tcase_add_loop_test (tcase, applies_a_crop_from_a_larger_frame, 0, N_LAYOUTS);
#ifndef GST_DISABLE_GST_DEBUG
  tcase_add_test (tcase, the_log_tells_each_decision_once);
  tcase_add_test (tcase, the_log_tells_of_a_misspelt_path);
  tcase_add_test (tcase, the_log_tells_which_path_ran_and_why_others_declined);
  tcase_add_test (tcase, the_log_tells_what_was_refused_and_why);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
#ifndef GST_DISABLE_GST_DEBUG
  /* Before gst_init, since a later change leaks GStreamer's list of log
   * functions. */
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (route_log_line, NULL, NULL);
#endif
  return run_suite (argc, argv, element_suite);
}
