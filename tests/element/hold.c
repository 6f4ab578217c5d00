/* SPDX-License-Identifier: MIT */

/* Boxes that stay in force after the detector has lost them. */

#include <math.h>

#include "core/region/islands.h"
#include "core/region/matching.h"
#include "tests/support/marks.h"
#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define FACE "10 10 10 10"

static GstBuffer *
frame_at (const Filter *filter, gint milliseconds)
{
  GstBuffer *frame = black_frame (&filter->info);

  if (milliseconds >= 0)
    GST_BUFFER_PTS (frame) = milliseconds * GST_MSECOND;
  return frame;
}

/* Of 10x10 pixels. */
static GstBuffer *
with_square (GstBuffer *buffer, const gchar *label, gint x, gint y)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, x, y, 10, 10);
  return buffer;
}

static Filter *
filter_after_a_face (const gchar *properties, gint milliseconds)
{
  g_autofree gchar *all = g_strconcat ("region=inside ", properties, NULL);
  Filter *filter = marking_filter (all);

  assert_marks_on (filter,
      with_square (frame_at (filter, milliseconds), "face", 10, 10), FACE);
  return filter;
}

static void
push_segment (Filter *filter, gdouble rate, gint start, gint base)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.start = start * GST_MSECOND;
  segment.base = base * GST_MSECOND;
  gst_harness_push_event (filter->harness, gst_event_new_segment (&segment));
}

static const struct {
  const gchar *properties;
  gint step;       /* between timestamps, in milliseconds, or -1 for none */
  gint frame_rate; /* in the caps */
  gint held;       /* frames */
} clocks[] = {
  { "", 40, 25, 12 },
  { "", 100, 25, 5 },
  { "", -1, 10, 5 },
  { "", -1, 0, 15 },
  { "region-hold=40000000", 40, 25, 1 },
  { "region-hold=39999999", 40, 25, 0 },
  { "region-hold=0", 0, 25, 0 },
  { "region-hold=18446744073709551615", 1000000, 25, 40 },
};

GST_START_TEST (a_lost_box_stays_for_its_time)
{
  g_autofree gchar *properties =
      g_strconcat ("region=inside ", clocks[__i__].properties, NULL);
  g_autoptr (Filter) filter = marking_filter (properties);
  GstVideoInfo info = filter->info;

  info.fps_n = clocks[__i__].frame_rate;
  info.fps_d = 1;
  filter_set_info (filter, &info);
  for (gint i = 0; i < 40; i++) {
    GstBuffer *in =
        frame_at (filter, clocks[__i__].step < 0 ? -1 : i * clocks[__i__].step);

    assert_marks_on (filter, i < 3 ? with_square (in, "face", 10, 10) : in,
        i < 3 + clocks[__i__].held ? FACE : NOTHING);
  }
}
GST_END_TEST

GST_START_TEST (time_is_running_time)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  push_segment (filter, 4, 60000, 100);
  assert_marks_on (filter, frame_at (filter, 60000), FACE);
  assert_marks_on (filter, frame_at (filter, 61600), FACE);
  assert_marks_on (filter, frame_at (filter, 61604), NOTHING);
}
GST_END_TEST

GST_START_TEST (a_jump_backwards_takes_no_time)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 9000);

  assert_marks_on (filter, frame_at (filter, 1000), FACE);
  assert_marks_on (filter, frame_at (filter, 1500), FACE);
  assert_marks_on (filter, frame_at (filter, 1501), NOTHING);
}
GST_END_TEST

GST_START_TEST (frames_out_of_order_do_not_shorten_the_hold)
{
  static const gint times[] = { 160, 40, 80, 120, 320, 200, 240, 280, 480, 360,
    400, 440 };
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    assert_marks_on (filter, frame_at (filter, times[i]), FACE);
  assert_marks_on (filter, frame_at (filter, 640), NOTHING);
}
GST_END_TEST

GST_START_TEST (a_half_rejected_change_of_the_selection_uncovers_no_face)
{
  g_autoptr (Filter) filter = filter_after_a_face ("region-hold=0", 0);
  g_autofree gchar *whole =
      g_strdup_printf ("0 0 %d %d", filter->info.width, filter->info.height);

  g_object_set (filter->element, "kernel", "box:x", NULL);
  assert_marks_on (filter, frame_at (filter, 40), NOTHING);
  gst_util_set_object_arg (G_OBJECT (filter->element),
      __i__ ? "region-labels" : "region-source", __i__ ? "car" : "rectangles");
  assert_marks_on (
      filter, with_square (frame_at (filter, 80), "face", 10, 10), whole);
}
GST_END_TEST

GST_START_TEST (a_half_rejected_end_of_the_hold_uncovers_no_face)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  assert_marks_on (filter, frame_at (filter, 40), FACE);
  g_object_set (filter->element, "kernel", "box:x", "region-hold",
      G_GUINT64_CONSTANT (0), NULL);
  assert_marks_on (filter, frame_at (filter, 80), WHOLE);
}
GST_END_TEST

/* Squares that are 5 pixels apart have an overlap of 0.33, and 6 of 0.25. */
static const struct {
  const gchar *label;
  gint x;
  const gchar *marks;
} successors[] = {
  { "face", 15, "15 10 10 10" },
  { "face", 16, "10 10 16 10" },
  { "face", 20, "10 10 20 10" },
  { "car", 11, "10 10 11 10" },
};

GST_START_TEST (only_its_own_successor_ends_a_box)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  assert_marks_on (filter, frame_at (filter, 40), FACE);
  assert_marks_on (filter,
      with_square (frame_at (filter, 80), successors[__i__].label,
          successors[__i__].x, 10),
      successors[__i__].marks);
}
GST_END_TEST

/* Detectors number each frame's regions anew. */
GST_START_TEST (the_id_of_a_region_is_no_tracking_id)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  for (gint i = 0; i < 2; i++) {
    GstBuffer *in = with_square (frame_at (filter, 40 * i), "face", 20 * i, 10);

    gst_buffer_get_video_region_of_interest_meta (in)->id = 7;
    assert_marks_on (filter, in, i ? "0 10 30 10" : "0 10 10 10");
  }
}
GST_END_TEST

#ifdef HAVE_ANALYTICS
/* Beside an entry for another detection, which comes first. */
static GstBuffer *
with_track (GstBuffer *buffer, gint x, guint64 id)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd detection;
  GstAnalyticsMtd track;

  gst_analytics_relation_meta_add_tracking_mtd (meta, 99, 0, &track);
  gst_analytics_relation_meta_add_od_mtd (
      meta, g_quark_from_static_string ("face"), x, 10, 10, 10, 1, &detection);
  gst_analytics_relation_meta_add_tracking_mtd (meta, id, 0, &track);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
  return buffer;
}

GST_START_TEST (a_tracking_id_continues_a_box_anywhere)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  assert_marks_on (
      filter, with_track (frame_at (filter, 0), 0, 0), "0 10 10 10");
  assert_marks_on (filter, with_track (frame_at (filter, 40), 25, __i__),
      __i__ ? "0 10 35 10" : "25 10 10 10");
}
GST_END_TEST
#endif

GST_START_TEST (a_held_box_stretches_the_way_that_it_moved)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  assert_marks_on (
      filter, with_square (frame_at (filter, 40), "face", 8, 11), "8 11 10 10");
  assert_marks_on (filter, frame_at (filter, 80), "6 11 12 11");
  assert_marks_on (filter, frame_at (filter, 160), "2 11 16 13");
}
GST_END_TEST

GST_START_TEST (a_wrapped_box_is_held_at_the_edge)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  assert_marks_on (
      filter, with_square (frame_at (filter, 0), "face", 6710881, 10), WHOLE);
  assert_marks_on (filter, frame_at (filter, 40), "0 10 10 10");
}
GST_END_TEST

GST_START_TEST (a_flush_forgets_held_boxes)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);

  gst_harness_push_event (filter->harness, gst_event_new_flush_start ());
  gst_harness_push_event (filter->harness, gst_event_new_flush_stop (TRUE));
  push_segment (filter, 1, 0, 0);
  assert_marks_on (filter, frame_at (filter, 40), NOTHING);
}
GST_END_TEST

GST_START_TEST (a_new_size_scales_held_boxes)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);
  const GstVideoInfo info = video_info ("GRAY8", 2 * WIDTH, 3 * HEIGHT);

  filter_set_info (filter, &info);
  assert_marks_on (filter, frame_at (filter, 40), "20 30 20 30");
  assert_marks_on (filter, frame_at (filter, 80), "20 30 20 30");
}
GST_END_TEST

GST_START_TEST (a_held_box_is_padded_and_stays_out_of_the_metadata)
{
  g_autoptr (Filter) filter = filter_after_a_face ("", 0);
  g_autoptr (GstBuffer) out = filter_push (filter, frame_at (filter, 40));

  fail_if (gst_buffer_get_video_region_of_interest_meta (out));
  g_object_set (filter->element, "region-padding-ratio", 0.2, NULL);
  assert_marks_on (filter, frame_at (filter, 80), "8 8 14 14");
}
GST_END_TEST

GST_START_TEST (a_box_is_held_from_a_frame_that_was_filtered_whole)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  assert_marks_on (filter, frame_at (filter, 0), NOTHING);
  g_object_set (filter->element, "rectangles", "bad", NULL);
  assert_marks_on (
      filter, with_square (frame_at (filter, 40), "face", 10, 10), WHOLE);
  g_object_set (filter->element, "rectangles", NULL, NULL);
  assert_marks_on (filter, frame_at (filter, 80), FACE);
}
GST_END_TEST

/* It would keep the background sharp where the person was. */
GST_START_TEST (no_box_is_held_for_the_outside)
{
  g_autoptr (Filter) filter = marking_filter ("region=outside");
  GstBuffer *in = frame_at (filter, 0);

  gst_buffer_add_video_region_of_interest_meta (in, "person", 0, 0, 10, HEIGHT);
  assert_marks_on (filter, in, "10 0 30 30");
  assert_marks_on (filter, frame_at (filter, 40), WHOLE);
}
GST_END_TEST

GST_START_TEST (no_rectangle_is_held)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside rectangles=\"1 2 3 4\"");

  assert_marks_on (filter, frame_at (filter, 0), "1 2 3 4");
  g_object_set (filter->element, "rectangles", FACE, NULL);
  assert_marks_on (filter, frame_at (filter, 40), FACE);
}
GST_END_TEST

/* Of any size up to `scale`, and thin ones too. */
static ConvDetection
random_detection (GRand *rand, gdouble scale)
{
  ConvDetection detection = { .label = g_rand_int_range (rand, 0, 2) };

  detection.area.x = g_rand_double_range (rand, -scale, scale);
  detection.area.y = g_rand_double_range (rand, -scale, scale);
  detection.area.width = scale * exp2 (g_rand_double_range (rand, -5, 0));
  detection.area.height = scale * exp2 (g_rand_double_range (rand, -5, 0));
  detection.has_tracking_id = g_rand_int_range (rand, 0, 4) == 0;
  detection.tracking_id = g_rand_int_range (rand, 0, 999);
  return detection;
}

static gboolean
continues (const ConvDetection *later, const ConvDetection *earlier)
{
  const ConvArea a = later->area;
  const ConvArea b = earlier->area;
  const gdouble both =
      fdim (fmin (a.x + a.width, b.x + b.width), fmax (a.x, b.x)) *
      fdim (fmin (a.y + a.height, b.y + b.height), fmax (a.y, b.y));

  return (later->has_tracking_id && earlier->has_tracking_id &&
             later->tracking_id == earlier->tracking_id) ||
      (later->label == earlier->label &&
          both >= 0.3 * (a.width * a.height + b.width * b.height - both));
}

GST_START_TEST (the_matcher_finds_what_comparing_all_pairs_finds)
{
  const gdouble scale = 3 * pow (7, __i__);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  g_autoptr (GArray) later = g_array_new (FALSE, FALSE, sizeof (ConvDetection));
  gint matches = 0;

  for (gint i = 0; i < 400; i++) {
    const ConvDetection detection = random_detection (rand, scale);

    g_array_append_val (later, detection);
  }

  g_autoptr (ConvMatcher) matcher = conv_matcher_new (later);

  for (gint i = 0; i < 4000; i++) {
    const ConvDetection earlier = random_detection (rand, scale);
    const gint found = conv_matcher_find (matcher, &earlier);
    gboolean exists = FALSE;

    for (guint j = 0; j < later->len; j++)
      exists |= continues (&g_array_index (later, ConvDetection, j), &earlier);
    assert_equals_int (found != CONV_NO_MATCH, exists);
    fail_unless (!exists ||
        continues (&g_array_index (later, ConvDetection, found), &earlier));
    matches += exists;
  }
  fail_unless (matches > 400 && matches < 3600);
}
GST_END_TEST

/* In reading order, with two ids. */
static GArray *
random_runs (GRand *rand)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (ConvIdRun));

  for (gint16 y = 0; y < 30; y++) {
    for (gint x = g_rand_int_range (rand, 0, 8) ? 0 : 60; x < 60;) {
      const gint left = x + g_rand_int_range (rand, 0, 3);
      const gint right = left + g_rand_int_range (rand, 0, 5);
      const ConvIdRun run = { { (gint16) left, y, (gint16) right, y },
        g_rand_int_range (rand, 1, 3) };

      g_array_append_val (runs, run);
      x = right + 1;
    }
  }
  return runs;
}

static gboolean
hang_together (ConvIdRun a, ConvIdRun b)
{
  return a.id == b.id && ABS (a.box.top - b.box.top) == 1 &&
      a.box.left <= b.box.right + 1 && b.box.left <= a.box.right + 1;
}

/* For each run, the index of the first one that a path leads to. */
static guint *
flood (const ConvIdRun *runs, guint count)
{
  guint *firsts = g_new0 (guint, count);

  for (guint i = 0; i < count; i++)
    firsts[i] = i;
  for (gboolean has_spread = TRUE; has_spread;) {
    has_spread = FALSE;
    for (guint i = 0; i < count * count; i++) {
      if (firsts[i % count] < firsts[i / count] &&
          hang_together (runs[i % count], runs[i / count])) {
        firsts[i / count] = firsts[i % count];
        has_spread = TRUE;
      }
    }
  }
  return firsts;
}

GST_START_TEST (the_islands_are_those_that_a_flood_finds)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  g_autoptr (GArray) array = random_runs (rand);
  ConvIdRun *runs = (ConvIdRun *) array->data;
  const guint n_islands = conv_islands_number (runs, array->len);
  g_autofree guint *firsts = flood (runs, array->len);
  guint next = 0;

  for (guint i = 0; i < array->len; i++) {
    const guint expected = firsts[i] == i ? next++ : runs[firsts[i]].island;

    assert_equals_int (runs[i].island, expected);
  }
  assert_equals_int (n_islands, next);
  /* The sample has runs that join, and runs that do not. */
  fail_unless (n_islands > 10 && n_islands < array->len - 50);
}
GST_END_TEST

static Suite *
hold_suite (void)
{
  Suite *suite = suite_create ("hold");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, a_lost_box_stays_for_its_time, 0, G_N_ELEMENTS (clocks));
  tcase_add_test (tcase, time_is_running_time);
  tcase_add_test (tcase, frames_out_of_order_do_not_shorten_the_hold);
  tcase_add_loop_test (
      tcase, a_half_rejected_change_of_the_selection_uncovers_no_face, 0, 2);
  tcase_add_test (tcase, a_half_rejected_end_of_the_hold_uncovers_no_face);
  tcase_add_test (tcase, a_jump_backwards_takes_no_time);
  tcase_add_loop_test (
      tcase, only_its_own_successor_ends_a_box, 0, G_N_ELEMENTS (successors));
  tcase_add_test (tcase, the_id_of_a_region_is_no_tracking_id);
#ifdef HAVE_ANALYTICS
  tcase_add_loop_test (tcase, a_tracking_id_continues_a_box_anywhere, 0, 2);
#endif
  tcase_add_test (tcase, a_held_box_stretches_the_way_that_it_moved);
  tcase_add_test (tcase, a_wrapped_box_is_held_at_the_edge);
  tcase_add_test (tcase, a_flush_forgets_held_boxes);
  tcase_add_test (tcase, a_new_size_scales_held_boxes);
  tcase_add_test (tcase, a_held_box_is_padded_and_stays_out_of_the_metadata);
  tcase_add_test (tcase, a_box_is_held_from_a_frame_that_was_filtered_whole);
  tcase_add_test (tcase, no_box_is_held_for_the_outside);
  tcase_add_test (tcase, no_rectangle_is_held);
  tcase_add_loop_test (
      tcase, the_matcher_finds_what_comparing_all_pairs_finds, 0, 11);
  tcase_add_loop_test (tcase, the_islands_are_those_that_a_flood_finds, 0, 20);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, hold_suite);
}
