/* SPDX-License-Identifier: MIT */

/* GStreamer's own elements in front of ours. Each claim that docs/regions.md
 * makes about them is a row here. */

#include "tests/support/filter.h"
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 160
#define HEIGHT 120
#define SIDE 30 /* of a face */

/* In the middle, at each edge, and then over each edge. */
static const ConvPoint places[] = { { 61, 43 }, { 0, 43 }, { 61, 0 },
  { WIDTH - SIDE, 43 }, { 61, HEIGHT - SIDE }, { -5, 43 }, { 61, -5 },
  { WIDTH - SIDE + 5, 43 }, { 61, HEIGHT - SIDE + 5 } };

#define LETTERBOX "videoscale ! video/x-raw,pixel-aspect-ratio=1/1,"

static const struct {
  const gchar *elements;
  gboolean keeps_boxes;
} claims[] = {
  { "queue", TRUE },
  { "tee", TRUE },
  { "videorate drop-only=true", TRUE },
  { "videoconvert ! video/x-raw,format=RGB", TRUE },
  { LETTERBOX "width=160,height=240" },
  { LETTERBOX "width=320,height=120" },
  { "videocrop left=10 top=10 right=10 bottom=10" },
  { "videobox left=10 top=10 right=10 bottom=10" },
  { "videoflip video-direction=horiz" },
  { "compositor background=black ! video/x-raw,width=150,height=110" },
  { "deinterlace mode=interlaced method=linear" },
};

/* A white face on black, with its box. */
static GstBuffer *
frame_with_face (
    const GstVideoInfo *info, ConvPoint place, gboolean as_detection)
{
  g_autoptr (Picture) picture = picture_new_noise (info, 0, 0);
  const ConvRect face =
      conv_rect_intersect ((ConvRect) { place.x, place.y, SIDE, SIDE },
          (ConvRect) { 0, 0, WIDTH, HEIGHT });

  for (gint y = face.y; y < face.y + face.height; y++)
    memset (picture_row (picture, 0, y) + 4 * (gsize) face.x, 255,
        4 * (gsize) face.width);

  GstBuffer *frame = picture_to_buffer (picture);

  GST_BUFFER_PTS (frame) = 0;
  GST_BUFFER_DURATION (frame) = GST_SECOND / 25;
#ifdef HAVE_ANALYTICS
  if (as_detection) {
    gst_analytics_relation_meta_add_od_mtd (
        gst_buffer_add_analytics_relation_meta (frame), 0, place.x, place.y,
        SIDE, SIDE, 1, NULL);
    return frame;
  }
#endif
  gst_buffer_add_video_region_of_interest_meta (
      frame, "face", place.x, place.y, SIDE, SIDE);
  return frame;
}

static GstHarness *
harness_new (const gchar *elements, const gchar *properties)
{
  g_autofree gchar *line = g_strdup_printf (
      "identity ! %s ! cudaconvfilter backend=cpu %s", elements, properties);

  return gst_harness_new_parse (line);
}

/* The white pixels that come out. */
static gint
count_sharp (const gchar *elements, const gchar *properties, ConvPoint place,
    gboolean as_detection)
{
  GstHarness *harness = harness_new (elements, properties);
  GstVideoInfo info = video_info ("RGBx", WIDTH, HEIGHT);
  gint count = 0;

  info.fps_n = 25;
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
  assert_equals_int (
      gst_harness_push (harness, frame_with_face (&info, place, as_detection)),
      GST_FLOW_OK);
  gst_harness_push_event (harness, gst_event_new_eos ());

  GstBuffer *buffer = gst_harness_pull (harness);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);

  fail_unless (buffer && gst_video_info_from_caps (&info, caps));

  g_autoptr (Picture) out = picture_from_buffer (&info, buffer);
  const Component light = picture_component (out, 0);

  for (gint i = 0; i < info.width * info.height; i++)
    count +=
        component_code (&light, i % info.width, i / info.width) > light.max / 2;
  gst_harness_teardown (harness);
  return count;
}

/* At how many places a face stays sharp, in part or whole. */
static gint
count_failures (const gchar *elements, gboolean as_detection)
{
  gint failures = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++) {
    fail_unless (count_sharp (elements, "", places[i], as_detection) > 0);
    failures += count_sharp (elements, "region=inside gain=0", places[i],
                    as_detection) > 0;
  }
  return failures;
}

GST_START_TEST (an_element_keeps_or_loses_boxes_as_documented)
{
  const gchar *elements = claims[__i__].elements;

  assert_equals_int (
      count_failures (elements, FALSE) == 0, claims[__i__].keeps_boxes);
#ifdef HAVE_ANALYTICS
  if (claims[__i__].keeps_boxes)
    assert_equals_int (count_failures (elements, TRUE), 0);
#endif
}
GST_END_TEST

GST_START_TEST (caps_without_an_interlace_mode_pass_textoverlay)
{
  const GstVideoInfo info = video_info ("RGBx", WIDTH, HEIGHT);
  g_autofree gchar *line = g_strdup_printf (
      "appsrc name=source format=time caps=video/x-raw,format=RGBx,width=160,height=120,framerate=25/1 ! "
      "textoverlay text=a ! cudaconvfilter backend=cpu %s ! fakesink",
      __i__ ? "sigma=2" : "");
  g_autoptr (GstElement) pipeline =
      gst_object_ref_sink (gst_parse_launch (line, NULL));
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstBuffer) frame = frame_with_face (&info, places[0], FALSE);
  GstFlowReturn flow = GST_FLOW_ERROR;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (source, "push-buffer", frame, &flow);
  g_signal_emit_by_name (source, "end-of-stream", &flow);

  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  assert_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

/* Most of them are not in GStreamer's base set. CI has them all. */
static gboolean
can_run (const gchar *elements)
{
  g_autofree gchar *name = g_strndup (elements, strcspn (elements, " "));

  if (gst_registry_check_feature_version (gst_registry_get (), name, 1, 0, 0) ||
      g_strcmp0 (g_getenv ("CUDACONV_REQUIRE_ELEMENTS"), "1") == 0)
    return TRUE;
  g_printerr ("%s is not installed, and its test is skipped\n", name);
  return FALSE;
}

static Suite *
neighbours_suite (void)
{
  Suite *suite = suite_create ("neighbours");
  TCase *tcase = suite_add_case (suite, "small");

  for (gint i = 0; i < (gint) G_N_ELEMENTS (claims); i++) {
    /* A later GStreamer may have learnt to keep them. */
    if ((claims[i].keeps_boxes || !GST_CHECK_VERSION (1, 29, 0)) &&
        can_run (claims[i].elements))
      tcase_add_loop_test (
          tcase, an_element_keeps_or_loses_boxes_as_documented, i, i + 1);
  }
  if (can_run ("textoverlay"))
    tcase_add_loop_test (
        tcase, caps_without_an_interlace_mode_pass_textoverlay, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, neighbours_suite);
}
