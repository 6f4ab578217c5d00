/* SPDX-License-Identifier: MIT */

/* Negotiation, where shape changes the frame's size. */

#include "tests/support/filter.h"

#define GRAY \
  "video/x-raw,format=GRAY8,framerate=25/1,interlace-mode=progressive,"

/* The kernel is 5x3, so the output grows or shrinks by 4x2. */
static const struct {
  const gchar *shape;
  gboolean from_downstream;
  const gchar *given, *expected;
} queries[] = {
  { "same", FALSE, "width=20,height=10", "width=20,height=10" },
  { "full", FALSE, "width=20,height=10", "width=24,height=12" },
  { "full", TRUE, "width=20,height=10", "width=16,height=8" },
  { "valid", FALSE, "width=20,height=10", "width=16,height=8" },
  { "valid", TRUE, "width=20,height=10", "width=24,height=12" },
  { "full", FALSE, "width=[1,16384],height={4,8}",
      "width=[5,16388],height={6,10}" },
  { "full", TRUE, "width=[2,50],height={2,8,9}", "width=[1,46],height={6,7}" },
  { "full", TRUE, "width=[8,40,4],height=[8,40,2]",
      "width=[4,36,4],height=[6,38,2]" },
  { "full", TRUE, "width=4,height=10", NULL },
  { "valid", FALSE, "width=[1,50],height=[2,3]", "width=[1,46],height=1" },
  { "valid", TRUE, "width=[16,2147483647],height=[1,9]",
      "width=[20,16384],height=[1,11]" },
};

static GstCaps *
gray_caps (const gchar *fields)
{
  g_autofree gchar *text = g_strconcat (GRAY, fields, NULL);

  return fields ? gst_caps_from_string (text) : gst_caps_new_empty ();
}

GST_START_TEST (caps_queries_work_both_ways)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GstCaps) given = gray_caps (queries[__i__].given);
  g_autoptr (GstCaps) expected = gray_caps (queries[__i__].expected);
  GstHarness *harness = filter->harness;
  const gboolean from_downstream = queries[__i__].from_downstream;

  g_object_set (
      filter->element, "kernel-x", "1 1 1 1 1", "kernel-y", "1 1 1", NULL);
  gst_util_set_object_arg (
      G_OBJECT (filter->element), "shape", queries[__i__].shape);
  if (from_downstream)
    gst_harness_set_sink_caps (harness, gst_caps_ref (given));
  else
    filter_answer_upstream_caps (filter, given);

  g_autoptr (GstCaps) found = gst_pad_peer_query_caps (
      from_downstream ? harness->srcpad : harness->sinkpad, NULL);

  fail_unless (
      gst_caps_is_equal (found, expected), "%s", gst_caps_to_string (found));
}
GST_END_TEST

GST_START_TEST (the_size_changes_while_playing)
{
  static const gint sides[] = { 0, 3, 3, 8, 1, 4, 0, 5 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 33, 20);

  for (gsize i = 0; i < N_SHAPES * G_N_ELEMENTS (sides); i++) {
    const gint side = sides[i % G_N_ELEMENTS (sides)];
    g_autoptr (Kernel) kernel = side ? kernel_new_noise (side, side + 1) : NULL;
    const Effect effect = effect_with_kernel (kernel);

    if (kernel)
      kernel->shape = shapes[i % N_SHAPES];
    filter_check (filter, &effect, &info);
  }
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (a_size_that_no_neighbour_allows_is_rejected)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 20, 10);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Kernel) small = kernel_new_noise (3, 3);
  g_autoptr (Kernel) large = kernel_new_noise (5, 5);
  const Effect first = effect_with_kernel (small);
  const Effect second = effect_with_kernel (large);

  small->shape = large->shape = "full";
  gst_harness_set_sink_caps_str (
      filter->harness, "video/x-raw,width=22,height=12");
  filter_check (filter, &first, &info);

  small->gain = large->gain = 0.5;
  filter_set_effect (filter, &second);
  for (gint i = 0; i < 2; i++) {
    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&first, in, out);
  }
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "frames of 24x14, which downstream does not take");

  gst_harness_set_sink_caps_str (filter->harness, "video/x-raw");

  g_autoptr (Picture) out = filter_apply (filter, in);

  assert_within_a_code (&second, in, out);
}
GST_END_TEST

/* The square that upstream would send now. */
static GstVideoInfo
upstream_choice (Filter *filter)
{
  g_autoptr (GstCaps) caps =
      gst_caps_fixate (gst_pad_peer_query_caps (filter->harness->srcpad, NULL));
  gint side = 0;

  fail_unless (
      gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &side));
  return video_info ("GRAY8", side, side);
}

static void
check_frame (Filter *filter, const Kernel *kernel, const GstVideoInfo *info)
{
  const Effect effect = effect_with_kernel (kernel);
  g_autoptr (Picture) in = picture_new_noise (info, 0, 255);
  g_autoptr (Picture) out = filter_apply (filter, in);

  assert_within_a_code (&effect, in, out);
}

/* With caps of 20x20 on both sides, and no frame yet. */
static Filter *
filter_before_fixed_downstream (gboolean upstream_claims_any_size)
{
  Filter *filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 20, 20);
  g_autoptr (GstCaps) any_size = gst_caps_from_string ("video/x-raw");

  gst_harness_set_sink_caps_str (
      filter->harness, "video/x-raw,width=20,height=20");
  if (upstream_claims_any_size)
    filter_answer_upstream_caps (filter, any_size);
  filter_set_info (filter, &info);
  return filter;
}

static Kernel *
set_valid_kernel (Filter *filter, gint side)
{
  Kernel *kernel = kernel_new_noise (side, side);
  const Effect effect = effect_with_kernel (kernel);

  kernel->shape = "valid";
  filter_set_effect (filter, &effect);
  return kernel;
}

/* With a kernel of 1x1 in force. */
static Kernel *
start_with_valid_kernel (Filter *filter)
{
  Kernel *kernel = set_valid_kernel (filter, 1);

  check_frame (filter, kernel, &filter->info);
  return kernel;
}

/* Upstream was asked, chooses that size, and sends a frame of it. */
static void
check_answer (Filter *filter, gint side, const Kernel *kernel)
{
  const GstVideoInfo info = upstream_choice (filter);

  fail_unless (filter_upstream_was_asked (filter));
  assert_equals_int (info.width, side);
  check_frame (filter, kernel, &info);
}

/* Many changes overtake the frames in a queue. Each frame must get the kernel
 * that its size was negotiated for. */
GST_START_TEST (upstream_makes_up_for_a_fixed_downstream)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (TRUE);
  g_autoptr (Kernel) first = start_with_valid_kernel (filter);
  g_autoptr (Kernel) second = set_valid_kernel (filter, 3);
  g_autoptr (Kernel) last = NULL;

  check_frame (filter, first, &filter->info);
  for (gint i = 0; i < 300; i++) {
    g_clear_pointer (&last, kernel_free);
    last = set_valid_kernel (filter, 4 + i % 4);
    check_frame (filter, first, &filter->info);
  }
  check_answer (filter, 22, second);
  check_answer (filter, 26, last);
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (a_late_answer_brings_back_only_its_kernel_and_says_so)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (TRUE);
  g_autoptr (Kernel) first = start_with_valid_kernel (filter);
  g_autoptr (Kernel) withdrawn = set_valid_kernel (filter, 3);

  check_frame (filter, first, &filter->info);
  kernel_free (set_valid_kernel (filter, 1));
  first->gain = withdrawn->gain = 0.5;
  g_object_set (filter->element, "gain", 0.5, NULL);
  check_frame (filter, first, &filter->info);
  check_answer (filter, 22, withdrawn);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "for an earlier kernel");
  check_answer (filter, 20, first);
}
GST_END_TEST

GST_START_TEST (an_old_size_does_not_bring_back_its_kernel)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (TRUE);
  g_autoptr (Kernel) first = start_with_valid_kernel (filter);
  g_autoptr (Kernel) small = set_valid_kernel (filter, 3);
  const GstVideoInfo old = video_info ("GRAY8", 22, 22);
  g_autoptr (Picture) in = picture_new (&old);

  check_frame (filter, first, &filter->info);
  check_answer (filter, 22, small);

  g_autoptr (Kernel) large = set_valid_kernel (filter, 5);

  check_frame (filter, small, &old);
  check_answer (filter, 24, large);
  filter_set_info (filter, &old);
  assert_equals_int (gst_harness_push (filter->harness, picture_to_buffer (in)),
      GST_FLOW_NOT_NEGOTIATED);
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "Frames of 22x22 are refused: the kernel and shape make 18x18");
}
GST_END_TEST

GST_START_TEST (an_upstream_that_never_delivers_gets_a_warning)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (TRUE);
  g_autoptr (Kernel) kernel = set_valid_kernel (filter, 3);
  const GstVideoInfo late = video_info ("GRAY8", 22, 22);

  for (gint i = 0; i < 30; i++)
    check_frame (filter, NULL, &filter->info);
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));

  /* Then only the shape is rejected. */
  kernel->shape = "same";
  for (gint i = 0; i < 40; i++)
    check_frame (filter, kernel, &filter->info);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "frames of 18x18");
  kernel->shape = "valid";
  check_frame (filter, kernel, &late);
}
GST_END_TEST

GST_START_TEST (a_stream_does_not_start_with_a_size_that_no_neighbour_allows)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (FALSE);
  g_autoptr (Picture) in = picture_new (&filter->info);

  kernel_free (set_valid_kernel (filter, 3));
  assert_equals_int (gst_harness_push (filter->harness, picture_to_buffer (in)),
      GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "frames of 18x18");
}
GST_END_TEST

GST_START_TEST (kernel_and_input_may_change_size_together)
{
  g_autoptr (Filter) filter = filter_before_fixed_downstream (FALSE);

  for (gint side = 1; side < 5; side++) {
    g_autoptr (Kernel) kernel = set_valid_kernel (filter, side);
    const GstVideoInfo info = video_info ("GRAY8", 19 + side, 19 + side);

    check_frame (filter, kernel, &info);
  }
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (boxes_and_crops_move_with_the_picture)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      __i__ ? "kernel=box:5 shape=valid" : "kernel=box:5 shape=full");
  const GstVideoInfo info = video_info ("GRAY8", 20, 10);
  g_autoptr (Picture) picture = picture_new (&info);
  GstBuffer *in = picture_to_buffer (picture);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);

  crop->x = 4;
  crop->width = 16;
  crop->height = 10;
  gst_buffer_add_video_region_of_interest_meta (in, "face", 1, 3, 5, 4);
  filter_set_info (filter, &info);

  g_autoptr (GstBuffer) out = filter_push (filter, in);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta (out);

  crop = gst_buffer_get_video_crop_meta (out);

  g_autofree gchar *found = g_strdup_printf ("%u %u %u %u, %u %u %u %u", box->x,
      box->y, box->w, box->h, crop->x, crop->y, crop->width, crop->height);

  assert_equals_string (
      found, __i__ ? "0 1 4 4, 2 0 14 6" : "3 5 5 4, 6 2 16 10");
}
GST_END_TEST

static void
add_overlay (GstBuffer *buffer, gint x, gint y)
{
  g_autoptr (GstBuffer) pixels = gst_buffer_new_allocate (NULL, 16, NULL);

  gst_buffer_add_video_meta (
      pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 2, 2);

  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (pixels, x, y, 6, 4, 0);
  g_autoptr (GstVideoOverlayComposition) overlay =
      gst_video_overlay_composition_new (rectangle);

  gst_buffer_add_video_overlay_composition_meta (buffer, overlay);
}

static void
assert_overlay (GstBuffer *buffer, gint x, gint y)
{
  GstVideoOverlayComposition *overlay =
      gst_buffer_get_video_overlay_composition_meta (buffer)->overlay;
  ConvPoint corner = { 0 };
  guint width = 0;
  guint height = 0;

  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (overlay, 0), &corner.x,
      &corner.y, &width, &height);
  assert_equals_int (corner.x, x);
  assert_equals_int (corner.y, y);
  fail_unless (width == 6 && height == 4);
}

GST_START_TEST (overlays_move_with_the_picture_and_stay_on_the_input)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      __i__ ? "kernel=box:5 shape=valid" : "kernel=box:5 shape=full");
  const GstVideoInfo info = video_info ("GRAY8", 20, 10);
  g_autoptr (Picture) picture = picture_new (&info);
  g_autoptr (GstBuffer) in = picture_to_buffer (picture);
  const gint step = __i__ ? -2 : 2;

  add_overlay (in, 1, 5);
  filter_set_info (filter, &info);

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  assert_overlay (out, 1 + step, 5 + step);
  assert_overlay (in, 1, 5);
}
GST_END_TEST

static Suite *
sizes_suite (void)
{
  Suite *suite = suite_create ("sizes");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, caps_queries_work_both_ways, 0, G_N_ELEMENTS (queries));
  tcase_add_loop_test (tcase, the_size_changes_while_playing, 0, N_LAYOUTS);
  tcase_add_test (tcase, a_size_that_no_neighbour_allows_is_rejected);
  tcase_add_test (tcase, upstream_makes_up_for_a_fixed_downstream);
  tcase_add_test (tcase, a_late_answer_brings_back_only_its_kernel_and_says_so);
  tcase_add_test (tcase, an_old_size_does_not_bring_back_its_kernel);
  tcase_add_test (tcase, an_upstream_that_never_delivers_gets_a_warning);
  tcase_add_test (
      tcase, a_stream_does_not_start_with_a_size_that_no_neighbour_allows);
  tcase_add_test (tcase, kernel_and_input_may_change_size_together);
  tcase_add_loop_test (tcase, boxes_and_crops_move_with_the_picture, 0, 2);
  tcase_add_loop_test (
      tcase, overlays_move_with_the_picture_and_stay_on_the_input, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, sizes_suite);
}
