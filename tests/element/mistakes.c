/* SPDX-License-Identifier: MIT */

/* Bad settings and likely mistakes: at the start of a stream, and while it
 * plays. */

#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/support/filter.h"

#define FLAT 10

/* Started, with caps of GRAY8 8x6. */
static Filter *
filter_with (const gchar *properties)
{
  Filter *filter = filter_new_on_route_with (properties);
  const GstVideoInfo info = video_info ("GRAY8", 8, 6);

  filter_set_info (filter, &info);
  return filter;
}

/* What the settings in force make of a flat picture, as a multiple of it. */
static gint
flat_gain (Filter *filter)
{
  g_autoptr (Picture) in = picture_new_noise (&filter->info, FLAT, FLAT);
  g_autoptr (Picture) out = filter_apply (filter, in);

  return picture_row (out, 0, 0)[0] / FLAT;
}

static GstFlowReturn
push_frame (Filter *filter)
{
  g_autoptr (Picture) in = picture_new (&filter->info);

  return gst_harness_push (filter->harness, picture_to_buffer (in));
}

static void
set (Filter *filter, const gchar *name, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (filter->element), name, value);
}

static const gchar *const bad_starts[][2] = {
  { "kernel=\"1 2; 3\"",
      "Bad kernel: row 2, column 2: the rows are of unequal length" },
  { "kernel=blur shape=full", "Bad kernel: \"blur\" is an unknown name" },
  { "kernel-x=\"1 x\" kernel-y=1", "Bad kernel-x: row 1, column 2: \"x\"" },
  { "kernel-y=sharpen", "Bad kernel-y: " },
  { "kernel-location=no/such.csv",
      "Bad kernel-location: no/such.csv: cannot read" },
  { "kernel=box:3 anchor-x=3", "anchor-x=3 lies outside the kernel of 3x3" },
  { "kernel-x=\"1 1\" anchor-y=1",
      "anchor-y=1 lies outside the kernel of 2x1" },
  { "kernel=box:7 shape=valid",
      "shape=valid leaves no picture: the kernel of 7x7 is larger than the frame of 8x6" },
  { "kernel=\"1 -1\" response=magnitude",
      "response=magnitude needs a square kernel, and this one is 2x1" },
  { "sigma=2 response=magnitude", "and none is set" },
};

GST_START_TEST (a_bad_start_gets_an_error_and_no_frame)
{
  g_autoptr (Filter) filter = filter_with (bad_starts[__i__][0]);

  assert_equals_int (push_frame (filter), GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
  filter_assert_message (filter, GST_MESSAGE_ERROR, bad_starts[__i__][1]);
}
GST_END_TEST

GST_START_TEST (the_stream_starts_with_its_first_frame)
{
  g_autoptr (Filter) filter = filter_with ("");

  set (filter, "kernel", "oops");
  assert_equals_int (push_frame (filter), GST_FLOW_ERROR);
  set (filter, "kernel", "[-1 3]");
  set (filter, "shape", "full");
  assert_equals_int (flat_gain (filter), 2);
}
GST_END_TEST

static const gchar *const bad_changes[][3] = {
  { "kernel", "1 2; 3", "Bad kernel: row 2" },
  { "kernel-x", "1,2", "Bad kernel-x: row 1, column 1: the comma" },
  { "kernel-location", "no/such.csv", "Bad kernel-location" },
  { "anchor-x", "9", "anchor-x=9 lies outside" },
  { "kernel", "identity", "anchor-x=1 lies outside" },
  { "response", "magnitude", "needs a square kernel" },
  { "shape", "valid", "leaves no picture" },
};

GST_START_TEST (a_bad_change_warns_once_and_is_rejected)
{
  g_autoptr (Filter) filter =
      filter_with ("kernel=\"[-1 3 0 0 0 0 0 0 0]\" anchor-x=1");

  assert_equals_int (flat_gain (filter), 2);
  set (filter, bad_changes[__i__][0], bad_changes[__i__][1]);
  assert_equals_int (flat_gain (filter), 2);
  set (filter, "gain", "3");
  assert_equals_int (flat_gain (filter), 6);
  assert_equals_int (flat_gain (filter), 6);
  filter_assert_message (filter, GST_MESSAGE_WARNING, bad_changes[__i__][2]);

  set (filter, "kernel", "[-1 5]");
  assert_equals_int (flat_gain (filter), 12);
}
GST_END_TEST

/* The first settings, then a change of which one part is rejected. */
static const struct {
  const gchar *first, *change[3][2];
} half_rejected_changes[] = {
  { "sigma=8", { { "sigma", "0" }, { "kernel", "box:x" } } },
  { "sigma=8 gain=0.9", { { "sigma", "0" }, { "kernel", "box:x" } } },
  { "sigma=8", { { "sigma", "-1" }, { "kernel-x", "1,2" } } },
  { "sigma=8 kernel=sharpen",
      { { "amount", "0" }, { "kernel-location", "no/such.csv" } } },
  { "sigma=8", { { "sigma", "0" }, { "response", "magnitude" } } },
  { "sigma=8", { { "sigma", "0" }, { "color", "rgby" } } },
  { "kernel=box:3 gain=0.9", { { "kernel", "" }, { "color", "rgby" } } },
  { "kernel=box:3 shape=valid",
      { { "kernel", "" }, { "response", "magnitude" } } },
  { "color=rg", { { "color", "none" }, { "kernel", "box:x" } } },
  { "sigma=8", { { "region", "inside" }, { "kernel", "box:x" } } },
  { "sigma=8", { { "sigma", "0.1" }, { "kernel", "box:x" } } },
  { "sigma=8", { { "amount", "0.001" }, { "kernel", "box:x" } } },
  { "kernel-x=\"1 1 1\" normalize=true",
      { { "kernel-x", "1" }, { "kernel-y", "1 x" } } },
  { "sigma=8",
      { { "sigma", "0" }, { "region", "inside" }, { "rectangles", "x" } } },
  { "kernel=box:3",
      { { "kernel", "0 1 0" }, { "region", "inside" },
          { "rectangles", "x" } } },
  { "sigma=8",
      { { "kernel", "box:x" }, { "region", "outside" },
          { "rectangles", "0 0 100% 100%" } } },
  { "sigma=8",
      { { "kernel", "box:x" }, { "region", "outside" },
          { "rectangles", "0 0 50% 100%; 50% 0 50% 100%" } } },
  { "sigma=8 region=outside", { { "sigma", "0" }, { "kernel", "box:x" } } },
  { "sigma=8 region=inside rectangles=\"0 0 8 6\"",
      { { "rectangles", "" }, { "kernel", "box:x" } } },
};

GST_START_TEST (a_change_that_is_half_rejected_uncovers_nothing)
{
  g_autoptr (Filter) filter = filter_with (half_rejected_changes[__i__].first);
  g_autoptr (Picture) in = picture_new_noise (&filter->info, 0, 255);

  filter_ask_for_format (filter, "GRAY8");

  g_autoptr (Picture) before = filter_apply (filter, in);

  fail_if (before->frame.info.width == in->frame.info.width &&
      pictures_equal (before, in));
  for (gint i = 0; i < 3 && half_rejected_changes[__i__].change[i][0]; i++)
    set (filter, half_rejected_changes[__i__].change[i][0],
        half_rejected_changes[__i__].change[i][1]);
  for (gint i = 0; i < 3; i++) {
    g_autoptr (Picture) after = filter_apply (filter, in);

    fail_unless (
        gst_video_info_is_equal (&after->frame.info, &before->frame.info));
    fail_unless (pictures_equal (after, before));
  }

  g_autofree gchar *warning = filter_pop_message (filter, GST_MESSAGE_WARNING);

  fail_unless (g_regex_match_simple (
      "stays in force|whole frame is filtered", warning, 0, 0));
}
GST_END_TEST

GST_START_TEST (a_mended_change_applies_whole)
{
  g_autoptr (Filter) filter = filter_with ("sigma=8");
  g_autoptr (Picture) in = picture_new_noise (&filter->info, 0, 255);

  flat_gain (filter);
  g_object_set (filter->element, "sigma", 0.0, "kernel", "box:x", NULL);
  flat_gain (filter);
  set (filter, "kernel", "identity");

  g_autoptr (Picture) out = filter_apply (filter, in);

  fail_unless (pictures_equal (out, in));
}
GST_END_TEST

GST_START_TEST (a_value_that_was_rejected_applies_once_it_can)
{
  g_autoptr (Filter) filter = filter_with ("kernel=\"-1 4\"");

  assert_equals_int (flat_gain (filter), 3);
  set (filter, "response", "magnitude");
  assert_equals_int (flat_gain (filter), 3);
  set (filter, "kernel", "-1 4; 0 0");
  assert_equals_int (flat_gain (filter), 4); /* 3 times the root of 2 */
}
GST_END_TEST

GST_START_TEST (a_bad_axis_leaves_the_other_free)
{
  g_autoptr (Filter) filter = filter_with ("kernel-x=2 kernel-y=3");

  assert_equals_int (flat_gain (filter), 6);
  set (filter, "kernel-y", "oops");
  set (filter, "kernel-x", "4");
  assert_equals_int (flat_gain (filter), 12);
  set (filter, "kernel-x", "");
  assert_equals_int (flat_gain (filter), 3);
  set (filter, "kernel", "oops");
  assert_equals_int (flat_gain (filter), 3);
  set (filter, "kernel", "");
  assert_equals_int (flat_gain (filter), 1);
}
GST_END_TEST

GST_START_TEST (a_restart_refuses_what_was_rejected)
{
  g_autoptr (Filter) filter = filter_with ("kernel=identity");
  const GstVideoInfo info = filter->info;

  flat_gain (filter);
  set (filter, "kernel", "oops");
  flat_gain (filter);
  gst_element_set_state (filter->element, GST_STATE_READY);
  gst_harness_play (filter->harness);
  gst_harness_push_event (
      filter->harness, gst_event_new_stream_start ("again"));
  filter_set_info (filter, &info);
  assert_equals_int (push_frame (filter), GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "unknown name");
}
GST_END_TEST

GST_START_TEST (a_frame_that_shrinks_under_the_kernel_is_an_error)
{
  g_autoptr (Filter) filter = filter_with ("kernel=box:5 shape=valid");
  const GstVideoInfo small = video_info ("GRAY8", 8, 4);

  assert_equals_int (flat_gain (filter), 1);
  filter_set_info (filter, &small);
  assert_equals_int (push_frame (filter), GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "the frame of 8x4");
}
GST_END_TEST

static void
assert_kernel_properties (Filter *filter, const gchar *expected)
{
  gchar *values[5] = { NULL };

  g_object_get (filter->element, "kernel", &values[0], "kernel-location",
      &values[1], "kernel-x", &values[2], "kernel-y", &values[3], NULL);
  for (gint i = 0; i < 4; i++)
    values[i] = values[i] ? values[i] : g_strdup ("-");

  g_autofree gchar *found = g_strjoinv (" ", values);

  assert_equals_string (found, expected);
  for (gint i = 0; i < 4; i++)
    g_free (values[i]);
}

GST_START_TEST (kernel_properties_replace_each_other)
{
  g_autoptr (Filter) filter = filter_with ("kernel=2");

  set (filter, "kernel-x", "");
  g_object_set (filter->element, "kernel-location", NULL, NULL);
  assert_kernel_properties (filter, "2 - - -");
  assert_equals_int (flat_gain (filter), 2);
  set (filter, "kernel-x", "3");
  set (filter, "kernel-y", "4");
  assert_kernel_properties (filter, "- - 3 4");
  assert_equals_int (flat_gain (filter), 12);
  set (filter, "kernel-location", "file");
  assert_kernel_properties (filter, "- file - -");
  set (filter, "kernel", "5");
  assert_kernel_properties (filter, "5 - - -");
  assert_equals_int (flat_gain (filter), 5);
}
GST_END_TEST

GST_START_TEST (a_file_is_read_each_time_that_it_is_set)
{
  g_autoptr (Filter) filter = filter_with ("");
  g_autofree gchar *path = NULL;

  close (g_file_open_tmp (NULL, &path, NULL));
  for (gint i = 2; i <= 3; i++) {
    fail_unless (g_file_set_contents (path, i == 2 ? "2" : "3", -1, NULL));
    g_object_set (filter->element, "kernel-location", path, NULL);
    assert_equals_int (g_unlink (path), 0);
    assert_equals_int (flat_gain (filter), i);
  }
}
GST_END_TEST

static const gchar *const likely_mistakes[][2] = {
  { "sigma=2 shape=full", "shape=full has no effect without a kernel" },
  { "anchor-y=2", "anchor-y=2 has no effect without a kernel" },
  { "kernel=box:3 shape=valid anchor-x=0",
      "anchor-x=0 has no effect without shape=same" },
  { "kernel=\"1 2 1; 2 4 2; 1 2 1\"", "sum to 16" },
  { "kernel-x=\"1 0 1\"", "Set normalize=true" },
  { "kernel=\"1 2 1\" normalize=true" },
  { "kernel=\"1 2 1\" gain=0.25" },
  { "kernel=\"0.5 1\"" },
  { "kernel=\"-1 4 -1\" anchor-x=0" },
};

GST_START_TEST (a_likely_mistake_warns_once)
{
  g_autoptr (Filter) filter = filter_with (likely_mistakes[__i__][0]);

  flat_gain (filter);
  set (filter, "bias", "0.1");
  flat_gain (filter);
  if (likely_mistakes[__i__][1])
    filter_assert_message (
        filter, GST_MESSAGE_WARNING, likely_mistakes[__i__][1]);
  filter_assert_no_warning (filter);
}
GST_END_TEST

static Suite *
mistakes_suite (void)
{
  Suite *suite = suite_create ("mistakes");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, a_bad_start_gets_an_error_and_no_frame, 0,
      G_N_ELEMENTS (bad_starts));
  tcase_add_test (tcase, the_stream_starts_with_its_first_frame);
  tcase_add_loop_test (tcase, a_bad_change_warns_once_and_is_rejected, 0,
      G_N_ELEMENTS (bad_changes));
  tcase_add_loop_test (tcase, a_change_that_is_half_rejected_uncovers_nothing,
      0, G_N_ELEMENTS (half_rejected_changes));
  tcase_add_test (tcase, a_mended_change_applies_whole);
  tcase_add_test (tcase, a_value_that_was_rejected_applies_once_it_can);
  tcase_add_test (tcase, a_bad_axis_leaves_the_other_free);
  tcase_add_test (tcase, a_restart_refuses_what_was_rejected);
  tcase_add_test (tcase, a_frame_that_shrinks_under_the_kernel_is_an_error);
  tcase_add_test (tcase, kernel_properties_replace_each_other);
  tcase_add_test (tcase, a_file_is_read_each_time_that_it_is_set);
  tcase_add_loop_test (
      tcase, a_likely_mistake_warns_once, 0, G_N_ELEMENTS (likely_mistakes));
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, mistakes_suite);
}
