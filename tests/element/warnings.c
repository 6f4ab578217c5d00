/* SPDX-License-Identifier: MIT */

/* Regions that hold, but hide less than the user most likely thinks. */

#include "tests/support/marks.h"

GST_START_TEST (a_region_without_a_filter_warns_once)
{
  g_autoptr (Filter) filter = marking_filter ("bias=0 region=outside");

  assert_marks (filter, "0 0 0 0");
  assert_marks (filter, "0 0 0 0");
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "region=outside has no effect");
}
GST_END_TEST

static void
push_frames (Filter *filter, gint count, const gchar *label)
{
  for (gint i = 0; i < count; i++) {
    GstBuffer *in = black_frame (&filter->info);

    gst_buffer_unref (
        filter_push (filter, label ? with_box (in, label, 0, 0) : in));
  }
}

GST_START_TEST (a_hundred_frames_without_a_box_warn_once)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-labels=faces");

  push_frames (filter, 50, __i__ ? "person" : NULL);
  push_frames (filter, 49, __i__ ? "face" : NULL);
  filter_assert_no_warning (filter);
  push_frames (filter, 1, NULL);
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      __i__
          ? "100 frames, so nothing has been filtered. The labels seen were \"face\", \"person\"."
          : "No metadata with a label has arrived");
  push_frames (filter, 150, NULL);
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (new_labels_start_the_wait_for_a_box_anew)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  push_frames (filter, 5, "face");
  g_object_set (filter->element, "region-labels", "faces", NULL);
  push_frames (filter, 100, "face");
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "The labels seen were \"face\"");
}
GST_END_TEST

/* The properties, the label of each frame's box, and the warning. */
static const gchar *const short_streams[][3] = {
  { "region-labels=face", NULL,
      "in its first 99 frames, so nothing has been filtered. No metadata" },
  { "region-labels=face", "car", "The labels seen were \"car\"" },
  { "region-labels=face rectangles=\"1 1 5 5\"", NULL,
      "so nothing but the fixed shapes has been filtered. No metadata" },
  { "region-source=meta rectangles=\"1 1 5 5\"", NULL,
      "so nothing has been filtered. No metadata" },
  { "region-source=rectangles region-labels=face rectangles=\"1 1 5 5\"",
      "face", "region-labels has no effect" },
  { "region-source=rectangles", "face",
      "No rectangles, polygons or mask are set" },
  { "rectangles=\"1 1 0 5\"", NULL, "The fixed shapes are empty" },
  { "rectangles=\"1 1 5 5\"" },
  { "region-labels=face", "Face" },
  { "region=outside" },
};

GST_START_TEST (a_short_stream_without_a_box_warns_at_its_end)
{
  g_autofree gchar *properties =
      g_strconcat ("region=inside ", short_streams[__i__][0], NULL);
  g_autoptr (Filter) filter = marking_filter (properties);

  push_frames (filter, 99, short_streams[__i__][1]);
  filter_assert_no_warning (filter);
  gst_harness_push_event (filter->harness, gst_event_new_eos ());
  if (short_streams[__i__][2])
    filter_assert_message (
        filter, GST_MESSAGE_WARNING, short_streams[__i__][2]);
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (rectangles_outside_the_frame_are_named_at_once)
{
  g_autoptr (Filter) filter =
      marking_filter (__i__ ? "region=outside" : "region=inside");

  g_object_set (
      filter->element, "rectangles", "0 0 8 8; 900 40 200 80; 39 29 5 5", NULL);
  push_frames (filter, 1, NULL);
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "outside the frame of 40x30, and cover nothing: rectangle 2, \"900 40 200 80\".");
  g_object_set (filter->element, "rectangles", "1 1 8 8; 900 40 200 80", NULL);
  push_frames (filter, 120, NULL);
  filter_assert_no_warning (filter);

  g_object_set (
      filter->element, "rectangles", "-5 0 5 5; 0 0 1 1; 0 100% 2.5 5", NULL);
  push_frames (filter, 2, NULL);
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "rectangle 1, \"-5 0 5 5\"; rectangle 3, \"0 100% 2.5 5\".");
}
GST_END_TEST

GST_START_TEST (a_wrapped_box_has_its_frame_filtered_whole)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-labels=face region-hold=0");

  for (gint i = 0; i < 2; i++) {
    assert_marks_on (filter,
        with_box (black_frame (&filter->info), "face", __i__ ? 3 : 131073,
            __i__ ? 6710881 : 3),
        WHOLE);
    assert_marks_on (filter,
        with_box (black_frame (&filter->info), "face", 131072, 3), NOTHING);
    assert_marks_on (filter,
        with_box (black_frame (&filter->info), "car", 6710881, 3), NOTHING);
  }
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "has wrapped its negative position");
}
GST_END_TEST

GST_START_TEST (one_box_or_the_outside_needs_no_warning)
{
  g_autoptr (Filter) filter =
      marking_filter (__i__ ? "region=outside" : "region=inside");

  push_frames (filter, 99, NULL);
  push_frames (filter, !__i__, "face");
  push_frames (filter, 150, NULL);
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (a_new_size_under_pixels_warns_once)
{
  g_autoptr (Filter) filter =
      marking_filter (__i__ ? "region=inside rectangles=\"0 0 50% 50%\""
                            : "region=inside rectangles=\"0 0 50% 5\"");

  for (gint i = 1; i <= 3; i++) {
    const GstVideoInfo info = video_info ("GRAY8", WIDTH * i, HEIGHT * i);

    filter_set_info (filter, &info);
    push_frames (filter, 2, NULL);
  }
  if (__i__)
    filter_assert_no_warning (filter);
  else
    filter_assert_message (filter, GST_MESSAGE_WARNING, "from 40x30 to 80x60");
}
GST_END_TEST

static Suite *
warnings_suite (void)
{
  Suite *suite = suite_create ("warnings");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, new_labels_start_the_wait_for_a_box_anew);
  tcase_add_test (tcase, a_region_without_a_filter_warns_once);
  tcase_add_loop_test (tcase, a_hundred_frames_without_a_box_warn_once, 0, 2);
  tcase_add_loop_test (tcase, a_short_stream_without_a_box_warns_at_its_end, 0,
      G_N_ELEMENTS (short_streams));
  tcase_add_loop_test (
      tcase, rectangles_outside_the_frame_are_named_at_once, 0, 2);
  tcase_add_loop_test (tcase, a_wrapped_box_has_its_frame_filtered_whole, 0, 2);
  tcase_add_loop_test (tcase, one_box_or_the_outside_needs_no_warning, 0, 2);
  tcase_add_loop_test (tcase, a_new_size_under_pixels_warns_once, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, warnings_suite);
}
