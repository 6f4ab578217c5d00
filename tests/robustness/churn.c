/* SPDX-License-Identifier: MIT */

/* States, properties, events, seeks and caps that never stop changing. */

#include "tests/support/filter.h"
#ifdef HAVE_CUDA
#include "tests/support/fake_driver.h"
#endif
#ifdef HAVE_GST_CUDA
#include "tests/support/pipeline.h"
#endif

#define FRAMES 1000
#define RESTARTS 40
#define FRAMES_PER_FLUSH 10

#ifdef __SANITIZE_THREAD__
#define MICROSECONDS_TO_RESTART 300000 /* or few frames would get through */
#else
#define MICROSECONDS_TO_RESTART 50000
#endif

/* The picture is noise whose R, G and B have this sum. Every setting below
 * keeps the sum, and the gain halves it. So a frame that is unfiltered or half
 * written shows, whichever settings it met. */
#define SUM_IN 600
#define SUM_OUT 300

/* After so many changes the settings rest, until some frames have been compared
 * with the reference. That shows what is left over from earlier settings. */
#define CHANGES_PER_REST 40
#define FRAMES_PER_REST 2
#define RESTS 12

static const gchar *const settings[][2] = { { "sigma", "0" }, { "sigma", "2" },
  { "sigma", "-1" }, { "sigma", "9" }, { "kernel", "" }, { "kernel", "box:4" },
  { "kernel", "disk:3" }, { "kernel", "no such kernel" },
  { "kernel-x", ".25 .5 .25" }, { "shape", "same" }, { "shape", "same" },
  { "shape", "full" }, { "shape", "valid" }, { "anchor-x", "-1" },
  { "anchor-x", "0" }, { "anchor-y", "-1" }, { "anchor-y", "-1" },
  { "anchor-y", "3" }, { "border", "wrap" }, { "border", "mirror" },
  { "color", "none" }, { "color", "luminance" }, { "alpha-mode", "keep" },
  { "alpha-mode", "premultiply" }, { "region", "frame" },
  { "region", "inside" }, { "rectangles", "0 0 100% 100%" },
  { "rectangles", "-9 -9 999 999" }, { "rectangles", "bad" },
  { "polygons", "0,0 9,0 0,9" }, { "polygons", "bad" }, { "mask-location", "" },
  { "region-feather", "0" }, { "region-feather", "9" }, { "n-threads", "1" },
  { "n-threads", "3" } };

typedef enum {
  ON_ROUTE,
  ON_ROUTE_INTO_CUDA_MEMORY,
  ON_FAKE_DRIVER,
} Place;

typedef struct {
  Filter *filter;
  Place place;
  GRand *rand;                         /* of the thread that sets properties */
  gint frames, wrong_frames, restarts; /* atomic */
  gint flushed_at;                     /* of the thread that flushes */

  Picture *in;
  Effect effects[3];
  gint changes; /* of the thread that sets properties */
  gint rest;    /* atomic: its number from 1, or 0 while settings change */
  gint rest_at_entry;         /* of the streaming thread's frame */
  gint frames_at_rest, rests; /* atomic */
} Stress;

/* It goes by the meta, since a restart takes the caps away. */
static Picture *
picture_from_meta (GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo info =
      video_info ("RGBA", (gint) meta->width, (gint) meta->height);

  return picture_from_buffer (&info, gst_buffer_ref (buffer));
}

static gboolean
has_sum (const Picture *picture, gint sum, gint tolerance)
{
  const GstVideoInfo *info = &picture->frame.info;

  for (gint i = 0; i < info->width * info->height; i++) {
    const guint8 *pixel = picture_row (picture, 0, i / info->width) +
        4 * (gsize) (i % info->width);

    if (ABS (pixel[0] + pixel[1] + pixel[2] - sum) > tolerance)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_flat (GstBuffer *buffer, gint code)
{
  g_autoptr (Picture) picture = picture_from_meta (buffer);

  return has_sum (picture, 3 * code, 0);
}

static Picture *
new_noise_of_one_sum (const GstVideoInfo *info)
{
  Picture *picture = picture_new_noise (info, 180, 220);

  for (gint i = 0; i < info->width * info->height; i++) {
    guint8 *pixel = picture_row (picture, 0, i / info->width) +
        4 * (gsize) (i % info->width);

    pixel[2] = SUM_IN - pixel[0] - pixel[1];
    pixel[3] = 255;
  }
  return picture;
}

static const Effect *
effect_of_rest (const Stress *stress, gint rest)
{
  return &stress->effects[rest % G_N_ELEMENTS (stress->effects)];
}

static GstPadProbeReturn
note_entry (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stress *stress = data;

  stress->rest_at_entry = g_atomic_int_get (&stress->rest);
  return GST_PAD_PROBE_OK;
}

/* `rest` is 0 if the settings may have changed while the frame was made. */
static gboolean
is_right (const Stress *stress, GstBuffer *buffer, gint rest)
{
  g_autoptr (Picture) out = picture_from_meta (buffer);
  const Effect *effect = effect_of_rest (stress, rest);
  const GstVideoInfo info = video_info_after (effect, &stress->in->frame.info);

  if (rest == 0)
    return has_sum (out, SUM_OUT, 3);
  return out->frame.info.width == info.width &&
      out->frame.info.height == info.height &&
      accuracy_is_within_a_code (picture_compare (effect, stress->in, out));
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stress *stress = data;
  const gint rest = stress->rest_at_entry == g_atomic_int_get (&stress->rest)
      ? stress->rest_at_entry
      : 0;

  if (stress->place != ON_FAKE_DRIVER && !is_right (stress, probe->data, rest))
    g_atomic_int_inc (&stress->wrong_frames);
  g_atomic_int_inc (&stress->frames);
  g_atomic_int_add (&stress->frames_at_rest, rest > 0);
  return GST_PAD_PROBE_DROP;
}

static GstBusSyncReply
count_restart (GstBus *bus, GstMessage *message, gpointer data)
{
  Stress *stress = data;
  GstState state = GST_STATE_VOID_PENDING;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_STATE_CHANGED)
    gst_message_parse_state_changed (message, NULL, &state, NULL);
  if (state == GST_STATE_PLAYING)
    g_atomic_int_inc (&stress->restarts);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
begin_rest (Stress *stress, gint rest)
{
  filter_set_effect (stress->filter, effect_of_rest (stress, rest));
  g_object_set (stress->filter->element, "rectangles", "0 0 100% 100%", NULL);
  g_atomic_int_set (&stress->rest, rest);
}

static void
set_something (gpointer thread, gpointer data)
{
  Stress *stress = data;
  const gint rest = g_atomic_int_get (&stress->rest);

  if (rest > 0) {
    if (g_atomic_int_get (&stress->frames_at_rest) < FRAMES_PER_REST)
      return;
    g_atomic_int_set (&stress->rest, 0);
    g_atomic_int_set (&stress->frames_at_rest, 0);
    g_atomic_int_inc (&stress->rests);
  }

  const gchar *const *setting =
      settings[g_rand_int_range (stress->rand, 0, G_N_ELEMENTS (settings))];

  gst_util_set_object_arg (
      G_OBJECT (stress->filter->element), setting[0], setting[1]);
  if (++stress->changes % CHANGES_PER_REST == 0)
    begin_rest (stress, stress->changes / CHANGES_PER_REST);
}

/* A flush breaks a frame off, so on a slow machine it waits for some. Its end
 * is sent every time, since a restart may swallow it and leave the harness
 * flushing. */
static void
flush (gpointer thread, gpointer data)
{
  Stress *stress = data;
  GstHarness *harness = stress->filter->harness;
  const gint frames = g_atomic_int_get (&stress->frames);
  GstSegment segment;

  if (frames >= stress->flushed_at + FRAMES_PER_FLUSH) {
    stress->flushed_at = frames;
    gst_harness_push_event (harness, gst_event_new_flush_start ());
  }
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
}

static void
ask_both_pads (gpointer thread, gpointer data)
{
  const GstHarness *harness = data;
  g_autoptr (GstQuery) context = gst_query_new_context ("gst.cuda.context");

  gst_caps_unref (gst_pad_peer_query_caps (harness->srcpad, NULL));
  gst_caps_unref (gst_pad_peer_query_caps (harness->sinkpad, NULL));
  gst_pad_peer_query (harness->sinkpad, context);
}

static void
run_threads (Stress *stress)
{
  GstHarness *harness = stress->filter->harness;
  g_autoptr (GstBuffer) frame = picture_to_buffer (stress->in);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&stress->in->frame.info);
  g_autoptr (GstEvent) reconfigure = gst_event_new_reconfigure ();
  g_autoptr (GstEvent) gap = gst_event_new_gap (0, GST_MSECOND);
  g_auto (GValue) amount = G_VALUE_INIT;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_value_set_double (g_value_init (&amount, G_TYPE_DOUBLE), 0.5);
  gst_harness_set_src_caps (harness, gst_caps_ref (caps));

  GstHarnessThread *threads[] = {
    gst_harness_stress_push_buffer_start_full (
        harness, caps, &segment, frame, 50),
    gst_harness_stress_statechange_start_full (
        harness, MICROSECONDS_TO_RESTART),
    gst_harness_stress_property_start (harness, "amount", &amount),
    gst_harness_stress_push_event_start_full (harness, gap, 3000),
    gst_harness_stress_push_upstream_event_start_full (
        harness, reconfigure, 7000),
    gst_harness_stress_custom_start (harness, NULL, set_something, stress, 500),
    gst_harness_stress_custom_start (harness, NULL, flush, stress, 3000),
    gst_harness_stress_custom_start (
        harness, NULL, ask_both_pads, harness, 5000),
  };

  while (g_atomic_int_get (&stress->frames) < FRAMES ||
      g_atomic_int_get (&stress->restarts) < RESTARTS ||
      g_atomic_int_get (&stress->rests) < RESTS)
    g_usleep (10000);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    fail_unless (gst_harness_stress_thread_stop (threads[i]) > 0);
}

/* A blur, a matrix that shrinks the frame, and both together. Their
 * gain and amount are those of the other threads. */
static void
choose_effects (Stress *stress, Kernel *gain, Kernel *matrix)
{
  gain->gain = matrix->gain = 0.5;
  matrix->shape = "valid";
  for (gsize i = 0; i < G_N_ELEMENTS (stress->effects); i++) {
    stress->effects[i] = effect_with_kernel (i == 0 ? gain : matrix);
    stress->effects[i].sigma = i == 1 ? 0 : 1.5;
    stress->effects[i].amount = 0.5;
  }
}

static void
check_stress (Place place)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (place);
  g_autoptr (Filter) filter = filter_new ("gain=0.5");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter->element, "src");
  g_autoptr (GstPad) sink =
      gst_element_get_static_pad (filter->element, "sink");
  const GstVideoInfo info = video_info ("RGBA", 24, 20);
  g_autoptr (Picture) in = new_noise_of_one_sum (&info);
  g_autoptr (Kernel) gain = kernel_new (0, 0, NULL);
  g_autoptr (Kernel) matrix =
      kernel_new (3, 2, (gdouble[]) { 0.5, 0, 0.125, 0, 0.25, 0.125 });
  Stress stress = { filter, place, rand, .in = in };

  choose_effects (&stress, gain, matrix);
  gst_pad_add_probe (
      sink, GST_PAD_PROBE_TYPE_BUFFER, note_entry, &stress, NULL);

  /* The threads take no care of the order of events, and GStreamer says so. */
  gst_check_add_log_filter ("GStreamer", G_LOG_LEVEL_WARNING,
      g_regex_new ("Got data flow before|Sticky event misordering", 0, 0, NULL),
      NULL, NULL, NULL);
  g_object_set (filter->element, "rectangles", "0 0 100% 100%", NULL);
  gst_util_set_object_arg (G_OBJECT (filter->element), "backend",
      route_is_cuda () || place == ON_FAKE_DRIVER ? "cuda" : "cpu");
  gst_bus_set_sync_handler (filter->bus, count_restart, &stress, NULL);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, check_frame, &stress, NULL);
#ifdef HAVE_GST_CUDA
  if (place == ON_ROUTE_INTO_CUDA_MEMORY)
    filter_give_context (filter);
#endif
  filter_start (filter);
  gst_harness_set_sink_caps_str (filter->harness,
      place == ON_ROUTE_INTO_CUDA_MEMORY ? "video/x-raw(memory:CUDAMemory)"
                                         : "video/x-raw");
  run_threads (&stress);
  gst_bus_set_sync_handler (filter->bus, NULL, NULL, NULL);
  gst_check_clear_log_filter ();
  assert_equals_int (stress.wrong_frames, 0);
}

GST_START_TEST (every_frame_is_right_under_stress)
{
  check_stress (__i__);
}
GST_END_TEST

#ifdef HAVE_CUDA
GST_START_TEST (stress_leaks_nothing_of_cuda)
{
  fake_driver_install ();
  g_setenv ("CUDACONV_BAND_ROWS", "8", TRUE);
  check_stress (ON_FAKE_DRIVER);
  fake_driver_assert_nothing_held ();
  fake_driver_remove ();
}
GST_END_TEST
#endif

GST_START_TEST (each_frame_may_have_a_new_size_and_format)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  const Effect blur = blur_by_default (1.5);

  for (gint i = 0; i < 300; i++) {
    const gchar *format = formats[g_rand_int_range (rand, 0, N_FORMATS)];
    const gint width = g_rand_int_range (rand, 1, 90);
    const GstVideoInfo info =
        video_info (format, width, g_rand_int_range (rand, 1, 60));

    filter_check (filter, &blur, &info);
  }
}
GST_END_TEST

GST_START_TEST (a_frame_outlives_the_element)
{
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  const Effect blur = blur_by_default (2);
  Filter *filter = filter_new_on_route_with ("sigma=2");
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = filter_apply (filter, in);
  gpointer element = filter->element;

  g_object_add_weak_pointer (element, &element);
  filter_free (filter);
  fail_if (element);
  assert_within_a_code (&blur, in, out);
}
GST_END_TEST

static void
note_open_pad (GstElement *element, GParamSpec *spec, gpointer was_open)
{
  *(gboolean *) was_open |= !GST_PAD_IS_FLUSHING (element->sinkpads->data);
}

/* A running tee pushes as soon as the pad lets it. */
GST_START_TEST (no_frame_can_come_before_the_backend_is_there)
{
  g_autoptr (Filter) filter =
      filter_new (route_is_cuda () ? "backend=cuda" : "backend=cpu");
  gboolean was_open = FALSE;

  g_signal_connect (filter->element, "notify::active-backend",
      G_CALLBACK (note_open_pad), &was_open);
  filter_start (filter);
  fail_if (was_open);
  g_signal_handlers_disconnect_by_data (filter->element, &was_open);
}
GST_END_TEST

/* Sinks show such a frame, for the time after the segment's start. */
GST_START_TEST (a_frame_that_starts_before_a_seeks_target_follows_the_binding)
{
  const GstVideoInfo info = video_info ("RGBA", 8, 8);
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (Picture) in = picture_new_noise (&info, 10, 10);
  GstSegment segment;

  filter_bind_ramp (filter, "gain");
  filter_set_info (filter, &info);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 7 * GST_SECOND;
  gst_harness_push_event (filter->harness, gst_event_new_segment (&segment));

  GstBuffer *buffer = picture_to_buffer (in);

  GST_BUFFER_PTS (buffer) = segment.start - GST_MSECOND;

  g_autoptr (GstBuffer) out = filter_push (filter, buffer);

  fail_unless (is_flat (out, 70));
}
GST_END_TEST

/* As while an application swaps its sink. */
GST_START_TEST (an_unlinked_output_gets_the_size_of_the_settings)
{
  const GstVideoInfo info = video_info ("RGBA", 64, 48);
  g_autoptr (Filter) filter =
      filter_new_on_route_with ("kernel=box:3 shape=full color=luminance");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter->element, "src");
  g_autoptr (Picture) in = picture_new_noise (&info, 10, 10);

  gst_pad_unlink (pad, filter->harness->sinkpad);
  filter_set_info (filter, &info);
  assert_equals_int (gst_harness_push (filter->harness, picture_to_buffer (in)),
      GST_FLOW_NOT_LINKED);
  gst_pad_link (pad, filter->harness->sinkpad);

  g_autoptr (Picture) out = filter_apply (filter, in);

  assert_equals_int (out->frame.info.width, 66);
}
GST_END_TEST

/* Its frames are flat 10. */
static GstElement *
new_pipeline (const gchar *source, const gchar *rate)
{
  g_autofree gchar *line = g_strdup_printf (
      "videotestsrc pattern=solid-color foreground-color=0xff0a0a0a %s ! "
      "video/x-raw,format=RGBA,width=64,height=48,framerate=%s ! queue ! "
      "cudaconvfilter name=filter backend=%s sigma=2 gain=3 ! fakesink name=sink",
      source, rate, route_is_cuda () ? "cuda" : "cpu");
  GError *error = NULL;
  GstElement *pipeline = gst_parse_launch (line, &error);

  g_assert_no_error (error);
  return gst_object_ref_sink (pipeline);
}

static void
assert_prerolled (GstElement *pipeline, GstClockTime time, gint code)
{
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = NULL;

  assert_equals_int (
      gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
  g_object_get (sink, "last-sample", &sample, NULL);
  assert_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), time);
  fail_unless (is_flat (gst_sample_get_buffer (sample), code));
}

GST_START_TEST (a_single_still_frame_prerolls)
{
  g_autoptr (GstElement) pipeline = new_pipeline ("num-buffers=1", "0/1");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_prerolled (pipeline, 0, 30);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

static void
seek (GstElement *pipeline, GstClockTime time)
{
  fail_unless (gst_element_seek_simple (
      pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) time));
}

/* The gain follows the stream's time, so a frame from before a seek shows. */
GST_START_TEST (seeks_give_the_frame_of_their_time)
{
  g_autoptr (GstElement) pipeline = new_pipeline ("", "10/1");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  filter_bind_ramp (&(Filter) { element }, "gain");
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_prerolled (pipeline, 0, 0);
  for (gint i = 0; i < 100; i++) {
    const gint tenths = g_rand_int_range (rand, 0, 256);
    const GstClockTime time = tenths * GST_SECOND / 10;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_usleep (g_rand_int_range (rand, 0, 2000));
    seek (pipeline, 0);
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND);
    seek (pipeline, time);
    assert_prerolled (pipeline, time, tenths);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

static Suite *
churn_suite (void)
{
  Suite *suite = suite_create ("churn");
  TCase *tcase = suite_add_case (suite, "small");
  Place last = ON_ROUTE;

#ifdef HAVE_GST_CUDA
  if (route_is_cuda ())
    last = ON_ROUTE_INTO_CUDA_MEMORY;
#endif
  tcase_add_loop_test (tcase, every_frame_is_right_under_stress, 0, last + 1);
#ifdef HAVE_CUDA
  if (!route_is_cuda ())
    tcase_add_test (tcase, stress_leaks_nothing_of_cuda);
#endif
  tcase_add_test (tcase, each_frame_may_have_a_new_size_and_format);
  tcase_add_test (tcase, a_frame_outlives_the_element);
  tcase_add_test (tcase, no_frame_can_come_before_the_backend_is_there);
  tcase_add_test (
      tcase, a_frame_that_starts_before_a_seeks_target_follows_the_binding);
  tcase_add_test (tcase, an_unlinked_output_gets_the_size_of_the_settings);
  tcase_add_test (tcase, a_single_still_frame_prerolls);
  tcase_add_test (tcase, seeks_give_the_frame_of_their_time);
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, churn_suite);
}
