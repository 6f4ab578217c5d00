/* SPDX-License-Identifier: MIT */

/* Where boxes come from, and what becomes of bad regions. */

#include "tests/support/marks.h"
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

static const gchar *const good_rectangles[][2] = {
  { "3 4 5 6", "3 4 5 6" },
  { " 3\t4  5.0 6e0 ;; ", "3 4 5 6" },
  { "3,4, 5 ,6", "3 4 5 6" },
  { "3 4 1 1\r\n7 9 1 1\n", "3 4 5 6" },
  { "-3 \u22124 5 6", "0 0 2 2" },
  { "10% 10% 30% 70%", "4 3 12 21" },
  { "11% 11% 1% 1%", "4 3 1 1" },
  { "12.4% 0 0.2% 100%", "4 0 2 30" },
  { "11% 11% 0% 50%", "0 0 0 0" },
  { "10% 2 1e-9% 1", "4 2 1 1" },
  { "-9999999999 -9999999999 1e10 1e10", "0 0 1 1" },
  { "0.5 2 3 4", "0 2 4 4" },
  { "-5e9 -5e9 1e10 1e10", WHOLE },
};

GST_START_TEST (rectangles_in_pixels_and_percent)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  g_object_set (filter->element, "rectangles", good_rectangles[__i__][0], NULL);
  assert_marks (filter, good_rectangles[__i__][1]);
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (fractions_of_pixels_round_outward)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside rectangles=\"10.6 20.2 30.1 9.9\"");
  const GstVideoInfo info = video_info ("GRAY8", 64, 48);

  filter_set_info (filter, &info);
  assert_marks (filter, "10 20 31 11");
}
GST_END_TEST

GST_START_TEST (padding_is_rounded_up)
{
  g_autoptr (Filter) filter = marking_filter (
      "region=inside rectangles=\"5 9 30 11\" region-padding-ratio=0.1");

  assert_marks (filter, "2 7 36 15");
  g_object_set (filter->element, "rectangles", "-9 5 4 1; 20 20 0 5",
      "region-padding-ratio", 2.0, NULL);
  assert_marks (filter, "0 3 3 5");
}
GST_END_TEST

static const gchar *const choices[][2] = {
  { "", "1 1 31 21" },
  { "region-source=rectangles", "1 1 1 1" },
  { "region-source=meta", "10 5 22 17" },
  { "region-source=meta region-labels=face", "10 5 2 2" },
  { "region-source=meta region-labels=\" tür , FACE\"", "10 5 12 7" },
  { "region-source=meta region-labels=fac", "0 0 0 0" },
  { "region-source=meta region-labels=\" ,\"", "10 5 22 17" },
  { "region-labels=Face", "1 1 11 6" },
};

GST_START_TEST (source_and_labels_choose_the_boxes)
{
  g_autofree gchar *properties = g_strconcat (
      "region=inside rectangles=\"1 1 1 1\" ", choices[__i__][0], NULL);
  g_autoptr (Filter) filter = marking_filter (properties);
  GstBuffer *in = with_box (black_frame (&filter->info), "Face", 10, 5);

  with_box (in, "TÜR", 20, 10);
  with_box (in, NULL, 30, 20);
  assert_marks_on (filter, in, choices[__i__][1]);
}
GST_END_TEST

GST_START_TEST (labels_are_also_found_in_a_regions_parameters)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-labels=person");
  GstBuffer *in = black_frame (&filter->info);

  for (guint i = 0; i < 2; i++) {
    GstVideoRegionOfInterestMeta *box =
        gst_buffer_add_video_region_of_interest_meta (
            in, "onnx-object_detector", 10 * i, 5, 2, 2);

    gst_video_region_of_interest_meta_add_param (
        box, gst_structure_new ("other", "label", G_TYPE_INT, 1, NULL));
    gst_video_region_of_interest_meta_add_param (box,
        gst_structure_new (
            "extra-data", "label", G_TYPE_STRING, i ? "Person" : "car", NULL));
  }
  assert_marks_on (filter, in, "10 5 2 2");
}
GST_END_TEST

GST_START_TEST (without_a_hold_a_box_is_for_its_own_frame)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside region-hold=0");

  for (gint i = 0; i < 5; i++) {
    g_autofree gchar *place = g_strdup_printf ("%d 3 2 2", 7 * i);
    g_autoptr (GstBuffer) plain = black_frame (&filter->info);

    assert_marks_on (
        filter, with_box (black_frame (&filter->info), "a", 7 * i, 3), place);

    g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (plain));

    fail_unless (out == plain);
  }
}
GST_END_TEST

GST_START_TEST (metadata_of_any_size_is_safe)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-padding-ratio=4 region-hold=0");
  GstBuffer *in = black_frame (&filter->info);

  gst_buffer_add_video_region_of_interest_meta (
      in, "a", 131072, 131072, G_MAXUINT, G_MAXUINT);
  assert_marks_on (filter, in, WHOLE);
  g_object_set (filter->element, "region-padding-ratio", 0.0, NULL);
  assert_marks_on (
      filter, with_box (black_frame (&filter->info), "a", -1, -1), "0 0 1 1");
}
GST_END_TEST

GST_START_TEST (metadata_counts_from_before_an_outer_crop)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  const GstVideoInfo large = video_info ("GRAY8", 100, 80);
  GstBuffer *in = with_box (black_frame (&large), "face", 55, 27);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);

  *crop = (GstVideoCropMeta) { crop->meta, 50, 20, WIDTH, HEIGHT };

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta (out);

  fail_unless (box->x == 5 && box->y == 7);
  assert_marks_on (filter, in, "5 7 2 2");
}
GST_END_TEST

#ifdef HAVE_ANALYTICS

static GstBuffer *
with_detection (GstBuffer *buffer, const gchar *label, gint x, gint y)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd added;

  gst_analytics_relation_meta_add_one_cls_mtd (
      meta, 1, g_quark_from_static_string ("no box"), &added);
  gst_analytics_relation_meta_add_od_mtd (
      meta, g_quark_from_string (label), x, y, 4, 3, 1, &added);
  return buffer;
}

GST_START_TEST (detections_are_boxes)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-labels=plate");
  GstBuffer *in = black_frame (&filter->info);

  gst_buffer_add_analytics_relation_meta (in);
  with_detection (in, "Plate", -2, 5);
  with_detection (in, "car", 30, 20);
  assert_marks_on (filter, with_detection (in, "plate", 9, 9), "0 5 13 7");
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 26, 0)
GST_START_TEST (a_rotated_detection_is_covered)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstBuffer *in = black_frame (&filter->info);
  GstAnalyticsMtd added;

  gst_analytics_relation_meta_add_oriented_od_mtd (
      gst_buffer_add_analytics_relation_meta (in), 0, 10, 14, 20, 2, G_PI_2, 1,
      &added);
  assert_marks_on (filter, in, "19 5 2 20");
}
GST_END_TEST
#endif

static void
assert_detection (GstBuffer *buffer, const gchar *expected)
{
  GstAnalyticsODMtd found;
  gfloat confidence = 0;
  Box box;

  fail_unless (gst_analytics_relation_meta_get_od_mtd (
      gst_buffer_get_analytics_relation_meta (buffer), 1, &found));
  gst_analytics_od_mtd_get_location (
      &found, &box.x, &box.y, &box.width, &box.height, &confidence);

  g_autofree gchar *place =
      g_strdup_printf ("%d %d %d %d", box.x, box.y, box.width, box.height);

  assert_equals_string (place, expected);
}

GST_START_TEST (detections_survive_and_move_with_the_picture)
{
  static const gchar *const cases[][2] = { { "sigma=1", "1 7 4 3" },
    { "kernel=box:5 shape=full", "3 9 4 3" },
    { "kernel=box:5 shape=valid", "-1 5 4 3" } };
  g_autoptr (Filter) filter = marking_filter (cases[__i__][0]);
  g_autoptr (GstBuffer) in =
      with_detection (black_frame (&filter->info), "face", 1, 7);
  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  assert_detection (out, cases[__i__][1]);
  assert_detection (in, "1 7 4 3");
}
GST_END_TEST

#endif

#if !defined(HAVE_ANALYTICS) || !defined(HAVE_DEEPSTREAM)

static const gchar *const unreadable[][2] = {
#ifndef HAVE_ANALYTICS
  { "GstAnalyticsRelationMetaAPI", "built without gstreamer-analytics" },
#endif
#ifndef HAVE_DEEPSTREAM
  { "NvDsMetaAPI", "Build it with -Ddeepstream=enabled" },
#endif
};

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

static GstBuffer *
frame_with (const Filter *filter, const GstMetaInfo *kind)
{
  GstBuffer *frame = black_frame (&filter->info);

  gst_buffer_add_meta (frame, kind, NULL);
  return frame;
}

GST_START_TEST (detections_that_cannot_be_read_fail_closed)
{
  static const gchar *tags[] = { NULL };
  const gchar *api = unreadable[__i__][0];
  g_autofree gchar *name = g_strconcat (api, "Kind", NULL);
  const GstMetaInfo *kind =
      gst_meta_register (gst_meta_api_type_register (api, tags), name,
          sizeof (GstMeta), init_meta, NULL, NULL);
  g_autoptr (Filter) starting = marking_filter ("region=inside");
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  assert_equals_int (
      gst_harness_push (starting->harness, frame_with (starting, kind)),
      GST_FLOW_ERROR);
  filter_assert_message (starting, GST_MESSAGE_ERROR, unreadable[__i__][1]);
  for (gint i = 0; i < 2; i++) {
    assert_marks (filter, NOTHING);
    assert_marks_on (filter, frame_with (filter, kind), WHOLE);
  }
  filter_assert_message (filter, GST_MESSAGE_WARNING, unreadable[__i__][1]);
  gst_util_set_object_arg (
      G_OBJECT (filter->element), "region-source", "rectangles");
  assert_marks_on (filter, frame_with (filter, kind), NOTHING);
}
GST_END_TEST

#endif

static const gchar *const bad_rectangles[][2] = {
  { "1 2 3", "row 1 has 3 value(s)" },
  { "1 2 3 4; 1 2 3 4 5", "row 2 has 5 value(s)" },
  { "1 2 3 4\n1 two 3 4", "row 2, column 2: \"two\" is not a number" },
  { "1 2 NaN 4", "row 1, column 3: \"NaN\" is not a number" },
  { "inf 2 3 4", "row 1, column 1: \"inf\" is beyond the limit" },
  { "1 2 3 -4%", "row 1, column 4: \"-4%\" is a negative size" },
  { "1 1 1 1; 0.1 0.25 0.3 1",
      "row 2 has fractions and no value above 1, so it is hardly in pixels. As shares of the frame it is \"10% 25% 30% 100%\"" },
  { "1,,3,4", "row 1, column 2: the cell is empty" },
  { "12,5% 3 4", "row 1, column 2: \"5% 3 4\" is not a number" },
  { "1 2 3 %", "row 1, column 4: \"%\" is not a number" },
  { " ; ", "the text is empty" },
};

static void
assert_refused (Filter *filter, const gchar *part)
{
  for (gint i = 0; i < 2; i++) {
    assert_equals_int (
        gst_harness_push (filter->harness, black_frame (&filter->info)),
        GST_FLOW_ERROR);
    filter_assert_message (filter, GST_MESSAGE_ERROR, part);
  }
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
}

GST_START_TEST (bad_rectangles_stop_the_start)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  g_autofree gchar *message =
      g_strconcat ("Bad rectangles: ", bad_rectangles[__i__][1], NULL);

  g_object_set (filter->element, "rectangles", bad_rectangles[__i__][0], NULL);
  assert_refused (filter, message);
}
GST_END_TEST

GST_START_TEST (a_text_may_have_4_mib)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  g_autoptr (GString) text = g_string_new (NULL);

  while (text->len < 4 << 20)
    g_string_append (text, "1 2 3 4;");
  g_object_set (filter->element, "rectangles", text->str, NULL);
  assert_marks (filter, "1 2 3 4");
  g_object_set (
      filter->element, "rectangles", g_string_append_c (text, ' ')->str, NULL);
  assert_marks (filter, WHOLE);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "the limit is 4 MiB");
}
GST_END_TEST

GST_START_TEST (bad_rectangles_fail_closed_while_playing)
{
  g_autoptr (Filter) filter =
      marking_filter (__i__ ? "region=outside rectangles=\"0 9 40 99\""
                            : "region=inside rectangles=\"0 0 40 9\"");

  assert_marks (filter, "0 0 40 9");
  g_object_set (filter->element, "rectangles", "1 2 3", NULL);
  assert_marks (filter, WHOLE);
  assert_marks (filter, WHOLE);
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "whole frame is filtered");
  g_object_set (filter->element, "rectangles", "", NULL);
  assert_marks (filter, __i__ ? WHOLE : "0 0 0 0");
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (another_size_or_format_stops_the_start)
{
  g_autoptr (Filter) sized =
      marking_filter ("region=inside kernel=box:3 shape=full");
  g_autoptr (Filter) mapped = marking_filter ("region=outside color=rgby");

  assert_refused (sized,
      "region=inside needs an output of the input's size, and shape=full makes 42x32 of 40x30");
  assert_refused (mapped,
      "region=outside needs an output of the input's format, and the color setting makes RGBA of GRAY8");
}
GST_END_TEST

GST_START_TEST (another_size_fails_closed_while_playing)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside kernel=box:3 rectangles=\"1 2 3 4\"");

  for (gint i = 0; i < 2; i++) {
    assert_marks (filter, "1 2 3 4");
    gst_util_set_object_arg (G_OBJECT (filter->element), "shape", "valid");
    assert_marks (filter, "0 0 38 28");
    assert_marks (filter, "0 0 38 28");
    filter_assert_message (filter, GST_MESSAGE_WARNING, "shape=valid makes");
    gst_util_set_object_arg (G_OBJECT (filter->element), "shape", "same");
  }
}
GST_END_TEST

/* Upstream says that it can make up for the shape, and never does. */
GST_START_TEST (no_box_waits_for_upstream)
{
  g_autoptr (Filter) filter = marking_filter ("bias=0");
  g_autoptr (GstCaps) any = gst_caps_from_string ("video/x-raw");

  filter_answer_upstream_caps (filter, any);
  gst_harness_set_sink_caps (
      filter->harness, gst_video_info_to_caps (&filter->info));
  assert_marks (filter, "0 0 0 0");
  g_object_set (filter->element, "bias", 1.0, "kernel", "box:3", "shape", 2,
      "region", 1, "rectangles", "1 2 3 4", NULL);
  assert_marks (filter, "1 2 3 4");
  fail_unless (filter_upstream_was_asked (filter));
}
GST_END_TEST

GST_START_TEST (a_half_rejected_change_uncovers_no_box)
{
  static const gchar *const refused[][2] = { { "kernel", "box:" },
    { "color", "rgby" }, { "response", "magnitude" } };
  g_autoptr (Filter) filter =
      marking_filter ("region=inside rectangles=\"1 2 3 4\"");
  GObject *object = G_OBJECT (filter->element);

  filter_ask_for_format (filter, "GRAY8");
  assert_marks (filter, "1 2 3 4");
  gst_util_set_object_arg (object, refused[__i__][0], refused[__i__][1]);
  g_object_set (object, "bias", 0.0, "rectangles", "5 6 7 8", NULL);
  assert_marks (filter, "5 6 7 8");
  assert_marks (filter, "5 6 7 8");
  g_object_set (object, "kernel", NULL, "color", 0, "response", 0, NULL);
  assert_marks (filter, "0 0 0 0");
}
GST_END_TEST

/* The first settings, what they mark, and a change after which nothing is. */
static const gchar *const emptying_changes[][4] = {
  { "region=outside rectangles=\"0 0 30 30\"", "30 0 10 30",
      "region-padding-ratio", "1" },
  { "region=inside rectangles=\"-5 0 4 2\" region-padding-ratio=1", "0 0 3 4",
      "region-padding-ratio", "0" },
  { "region=inside rectangles=\"-5 0 5 30\" region-feather=3", "0 0 3 30",
      "region-feather", "0" },
};

GST_START_TEST (a_half_rejected_change_of_the_margins_leaves_no_frame_sharp)
{
  const gchar *const *row = emptying_changes[__i__];
  g_autoptr (Filter) filter = marking_filter (row[0]);

  assert_marks (filter, row[1]);
  g_object_set (filter->element, "kernel", "box:x", NULL);
  gst_util_set_object_arg (G_OBJECT (filter->element), row[2], row[3]);
  assert_marks (filter, WHOLE);
  g_object_set (filter->element, "kernel", NULL, NULL);
  assert_marks (filter, NOTHING);
}
GST_END_TEST

/* Any mixture of the two looks like neither. */
static void
set_either (GstElement *element, gboolean second)
{
  g_object_set (element, "region", second ? 2 : 1, "rectangles",
      second ? "30 10 2 10" : "0 0 50% 100%", "region-padding-ratio",
      second ? 4.0 : 0.0, "bias", second ? 0.5 : 1.0, NULL);
}

GST_START_TEST (no_change_from_another_thread_uncovers_a_box)
{
  g_autoptr (Filter) filter = marking_filter ("");
  g_autoptr (Picture) in = picture_new_noise (&filter->info, 0, 0);

  assert_equals_int (filter_count_torn_frames (filter, in, set_either), 0);
}
GST_END_TEST

static void
add_sources (TCase *tcase)
{
  tcase_add_loop_test (tcase, rectangles_in_pixels_and_percent, 0,
      G_N_ELEMENTS (good_rectangles));
  tcase_add_test (tcase, fractions_of_pixels_round_outward);
  tcase_add_test (tcase, padding_is_rounded_up);
  tcase_add_loop_test (
      tcase, source_and_labels_choose_the_boxes, 0, G_N_ELEMENTS (choices));
  tcase_add_test (tcase, labels_are_also_found_in_a_regions_parameters);
  tcase_add_test (tcase, without_a_hold_a_box_is_for_its_own_frame);
  tcase_add_test (tcase, metadata_of_any_size_is_safe);
  tcase_add_test (tcase, metadata_counts_from_before_an_outer_crop);
#ifdef HAVE_ANALYTICS
  tcase_add_test (tcase, detections_are_boxes);
#if GST_CHECK_VERSION(1, 26, 0)
  tcase_add_test (tcase, a_rotated_detection_is_covered);
#endif
  tcase_add_loop_test (
      tcase, detections_survive_and_move_with_the_picture, 0, 3);
#endif
#if !defined(HAVE_ANALYTICS) || !defined(HAVE_DEEPSTREAM)
  tcase_add_loop_test (tcase, detections_that_cannot_be_read_fail_closed, 0,
      G_N_ELEMENTS (unreadable));
#endif
}

static void
add_mistakes (TCase *tcase)
{
  tcase_add_loop_test (
      tcase, bad_rectangles_stop_the_start, 0, G_N_ELEMENTS (bad_rectangles));
  tcase_add_test (tcase, a_text_may_have_4_mib);
  tcase_add_loop_test (tcase, bad_rectangles_fail_closed_while_playing, 0, 2);
  tcase_add_test (tcase, another_size_or_format_stops_the_start);
  tcase_add_test (tcase, another_size_fails_closed_while_playing);
  tcase_add_test (tcase, no_box_waits_for_upstream);
  tcase_add_loop_test (tcase, a_half_rejected_change_uncovers_no_box, 0, 3);
  tcase_add_loop_test (tcase,
      a_half_rejected_change_of_the_margins_leaves_no_frame_sharp, 0,
      G_N_ELEMENTS (emptying_changes));
  tcase_add_test (tcase, no_change_from_another_thread_uncovers_a_box);
}

static Suite *
boxes_suite (void)
{
  Suite *suite = suite_create ("boxes");
  TCase *tcase = suite_add_case (suite, "small");

  add_sources (tcase);
  add_mistakes (tcase);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, boxes_suite);
}
