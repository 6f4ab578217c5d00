/* SPDX-License-Identifier: MIT */

/* region-effect=obscure, pixelate and fill. */

#include "tests/support/marks.h"
#include "tests/support/painted.h"

static void
assert_row (
    const gchar *properties, const guint8 in_row[8], const guint8 out_row[8])
{
  g_autoptr (Filter) filter = filter_new_on_route_with (properties);
  const GstVideoInfo info = video_info ("GRAY8", 8, 1);
  g_autoptr (Picture) in = picture_new (&info);

  memcpy (picture_row (in, 0, 0), in_row, 8);

  g_autoptr (Picture) out = filter_apply (filter, in);

  for (gint x = 0; x < 8; x++)
    fail_unless (picture_row (out, 0, 0)[x] == out_row[x], "%s: %d at %d",
        properties, picture_row (out, 0, 0)[x], x);
  filter_assert_no_warning (filter);
}

GST_START_TEST (worked_rows)
{
  static const guint8 in[] = { 0, 20, 40, 60, 100, 140, 180, 220 };
  static const struct {
    const gchar *properties;
    guint8 out[8];
  } rows[] = {
    { "region-effect=pixelate", { 10, 10, 50, 50, 120, 120, 200, 200 } },
    { "region-effect=pixelate region-cells=3",
        { 10, 10, 67, 67, 67, 180, 180, 180 } },
    { "region-effect=pixelate region-cells=1024",
        { 0, 20, 40, 60, 100, 140, 180, 220 } },
    { "region-effect=obscure region-cells=1",
        { 95, 95, 95, 95, 95, 95, 95, 95 } },
    { "region-effect=obscure region-cells=2",
        { 30, 30, 36, 71, 119, 154, 160, 160 } },
    /* The box is cut to the frame, and its outer cells go on in the feather. */
    { "region-effect=pixelate region-cells=2 region=inside rectangles=\"-4 0 8 1\" region-feather=1",
        { 10, 10, 50, 50, 75, 140, 180, 220 } },
    { "region-effect=pixelate region-cells=2 region=outside rectangles=\"0 0 2 1\"",
        { 0, 20, 30, 30, 160, 160, 160, 160 } },
    /* The larger box wins, in either order. */
    { "region-effect=pixelate region-cells=1 region=inside rectangles=\"0 0 4 1; 3 0 2 1\"",
        { 30, 30, 30, 30, 80, 140, 180, 220 } },
    { "region-effect=pixelate region-cells=1 region=inside rectangles=\"3 0 2 1; 0 0 4 1\"",
        { 30, 30, 30, 30, 80, 140, 180, 220 } },
    /* But not against a larger weight. */
    { "region-effect=pixelate region-cells=1 region=inside rectangles=\"0 0 4 1; 4 0 2 1\" region-feather=1",
        { 30, 30, 30, 30, 120, 120, 150, 220 } },
    { "region-effect=fill region=inside rectangles=\"2 0 3 1\"",
        { 0, 20, 0, 0, 0, 140, 180, 220 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    assert_row (rows[i].properties, in, rows[i].out);
}
GST_END_TEST

static const struct {
  const gchar *format, *colorimetry;
  guint color;
  gint codes[4];
} fills[] = {
  { "NV12", "bt601", 0xffff0000, { 81, 90, 240 } },
  { "NV12", "bt709", 0xffff0000, { 63, 102, 240 } },
  { "I420", "1:4:0:0", 0xffff0000, { 76, 85, 255 } },
  { "P010_10LE", "bt2020", 0xff00ff00, { 658, 189, 100 } },
  { "YUY2", "bt709", 0xff000000, { 16, 128, 128 } },
  { "GRAY8", NULL, 0xff808080, { 128 } },
  /* Without alpha in the color, the input must not show through. */
  { "BGRx", NULL, 0x00102030, { 16, 32, 48 } },
  { "ARGB", NULL, 0x40102030, { 16, 32, 48, 64 } },
  { "RGBA64_LE", NULL, 0xff0180ff, { 257, 32896, 65535, 65535 } },
};

GST_START_TEST (the_fill_color_follows_the_caps)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("region-effect=fill");
  GstVideoInfo info = video_info (fills[__i__].format, 6, 4);

  if (fills[__i__].colorimetry)
    gst_video_colorimetry_from_string (
        &info.colorimetry, fills[__i__].colorimetry);
  g_object_set (filter->element, "fill-color", fills[__i__].color, NULL);

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = filter_apply (filter, in);

  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_COMPONENTS (&info); i++) {
    const Component component = picture_component (out, i);

    assert_equals_int (
        component_code (&component, 1, 1), fills[__i__].codes[i]);
  }
}
GST_END_TEST

/* That goes for padding bytes, unused bits and spare samples too. */
GST_START_TEST (fill_says_nothing_of_the_input)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "region-effect=fill fill-color=0x80c04020 region=inside polygons=\"0,0 99,0 0,99\"");
  const GstVideoInfo info = video_info (formats[__i__], 37, 19);
  g_autoptr (Picture) noise = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) flat = picture_new (&info);
  g_autoptr (Picture) first = filter_apply (filter, noise);
  g_autoptr (Picture) second = filter_apply (filter, flat);

  fail_unless (pictures_equal (first, second));
}
GST_END_TEST

GST_START_TEST (any_format_with_any_effect)
{
  static const gint sizes[][2] = { { 267, 75 }, { 290, 138 }, { 1, 1 },
    { 3, 6 }, { 33, 131 } };
  static const gint cells[] = { 4, 4, 1, 2, 7, 50, 1024 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (sizes); i++) {
    GstVideoInfo info =
        video_info (formats[__i__], sizes[i / 4][0], sizes[i / 4][1]);
    g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);
    Effect effect =
        effect_named (region_effects[(i + __i__) % N_REGION_EFFECTS]);

    if (i % 4 == 2)
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video_info_pad (&info, (gint) i % 3 * 2, i % 5 == 1);
    effect.boxes = i % 7 == 3 ? NULL : boxes;
    effect.cells = cells[g_rand_int_range (rand, 0, G_N_ELEMENTS (cells))];
    effect.fill_color = g_rand_int (rand);
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

static void
shuffle_samples (const Component *component, Box cell, GRand *rand)
{
  for (gint i = cell.width * cell.height - 1; i > 0; i--) {
    const gint j = g_rand_int_range (rand, 0, i + 1);
    const ConvPoint a = { cell.x + i % cell.width, cell.y + i / cell.width };
    const ConvPoint b = { cell.x + j % cell.width, cell.y + j / cell.width };
    const gint code = component_code (component, a.x, a.y);

    component_set_code (
        component, a.x, a.y, component_code (component, b.x, b.y));
    component_set_code (component, b.x, b.y, code);
  }
}

static void
shuffle_cells (const Picture *picture, Box box, gint cells, GRand *rand)
{
  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (&picture->frame);
      i++) {
    const Component component = picture_component (picture, i);

    for (gint j = 0; j < cells * cells; j++)
      shuffle_samples (&component,
          cell_samples (box, &component, cells, j % cells, j / cells), rand);
  }
}

/* The number of samples of weight 1. None of them may differ. */
static gint
count_equal_covered (
    const Boxes *boxes, const Picture *first, const Picture *second)
{
  g_autoptr (Coverage) coverage = coverage_new (boxes, &first->frame.info);
  const Field field = { &first->frame, 0, 1 };
  gint count = 0;

  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (&first->frame);
      i++) {
    const Component a = picture_component (first, i);
    const Component b = picture_component (second, i);

    for (gint j = 0; j < a.width * a.height; j++) {
      const gint x = j % a.width;
      const gint y = j / a.width;

      if (coverage->weights[coverage_find_pixel (coverage, field, &a, x, y)] <
          1)
        continue;
      if (component_word (&a, x, y) != component_word (&b, x, y))
        fail ("component %d differs at %d,%d", i, x, y);
      count++;
    }
  }
  return count;
}

/* So the output says nothing about the covered pixels but their means. */
GST_START_TEST (shuffling_each_cell_changes_no_byte_at_full_weight)
{
  static const Box box = { 21, 9, 271, 150 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (formats[__i__], 301, 170);

  for (gint i = 0; i < 4; i++) {
    g_autoptr (Boxes) boxes = boxes_new ("inside", i / 2 * 3);
    g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
    Effect effect = effect_named (region_effects[i % 2]);

    g_array_append_val (boxes->list, box);
    boxes->are_ellipses = (i + __i__) % 3 == 0;
    effect.boxes = boxes;
    effect.cells = i < 2 ? 4 : 7;
    filter_set_effect (filter, &effect);

    g_autoptr (Picture) first = filter_apply (filter, in);

    shuffle_cells (in, box, effect.cells, rand);

    g_autoptr (Picture) second = filter_apply (filter, in);

    fail_unless (count_equal_covered (boxes, first, second) > 30000);
    /* The box's corners show that the shuffle has reached the element. */
    fail_if (boxes->are_ellipses && pictures_equal (first, second));
  }
}
GST_END_TEST

/* The cells are worked out only around the shape, so no part may reach further.
 */
GST_START_TEST (a_small_spot_in_a_mask_has_cells_of_its_own_size)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("RGBA", 128, 64);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 0);
  Effect effect = effect_named ("pixelate");

  boxes->matte = (Matte) { g_malloc0_n (128, 64), 128, 64 };
  for (gsize y = 2; y < 10; y++)
    memset (boxes->matte.codes + 128 * y + (__i__ ? 110 : 70), 255, 8);
  effect.boxes = boxes;
  filter_check (filter, &effect, &info);
}
GST_END_TEST

GST_START_TEST (thousands_of_shapes_keep_their_own_cells)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info ("NV12", 640, 360);
  g_autoptr (Boxes) boxes = boxes_new ("inside", __i__ % 2 * 2);
  Effect effect = effect_named (region_effects[__i__ % 2]);

  boxes_scatter (boxes, rand, 3000, 14, &info);
  boxes_scatter (boxes, rand, 5, 300, &info);
  effect.boxes = boxes;
  filter_check (filter, &effect, &info);
}
GST_END_TEST

/* One bright cell has a sum of more than 32 bits. */
GST_START_TEST (the_longest_sides_and_the_largest_sums)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info =
      video_info ("GRAY16_LE", __i__ ? 16384 : 70, __i__ ? 70 : 16384);
  g_autoptr (Picture) in = picture_new_noise (&info, 240, 255);
  Effect effect = effect_named ("obscure");

  for (effect.cells = 1; effect.cells <= 1024; effect.cells *= 32) {
    filter_set_effect (filter, &effect);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

GST_START_TEST (an_effect_replaces_the_filter_and_warns_once)
{
  static const gchar *const filters[] = { "sigma=3", "kernel=box:5 shape=full",
    "color=rgby", "gain=2" };
  g_autofree gchar *properties =
      g_strconcat ("region-effect=obscure ", filters[__i__], NULL);
  g_autoptr (Filter) filter = filter_new_on_route_with (properties);
  const GstVideoInfo info = video_info ("NV12", 40, 30);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  const Effect alone = effect_named ("obscure");

  for (gint i = 0; i < 3; i++) {
    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&alone, in, out);
  }
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "region-effect=obscure replaces the filter");
}
GST_END_TEST

static Filter *
filling_filter (const gchar *properties)
{
  g_autofree gchar *all = g_strconcat (
      "bias=0 region-effect=fill fill-color=0xffffffff ", properties, NULL);

  return marking_filter (all);
}

GST_START_TEST (an_effect_takes_and_holds_boxes_from_metadata)
{
  g_autoptr (Filter) filter = filling_filter ("region=inside");

  assert_marks (filter, NOTHING);
  assert_marks_on (
      filter, with_box (black_frame (&filter->info), "face", 7, 9), "7 9 2 2");
  assert_marks (filter, "7 9 2 2");
  filter_assert_no_warning (filter);
}
GST_END_TEST

GST_START_TEST (an_effect_fails_closed)
{
  g_autoptr (Filter) filter =
      filling_filter ("region=inside rectangles=\"1 2 3 4\"");

  assert_marks (filter, "1 2 3 4");
  g_object_set (filter->element, "polygons", "1,2 3,4", NULL);
  assert_marks (filter, WHOLE);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "Bad polygons");
  g_object_set (filter->element, "polygons", NULL, "region-effect",
      CONV_EFFECT_FILTER, "kernel", "box:x", NULL);
  assert_marks (filter, "1 2 3 4");
  filter_assert_message (filter, GST_MESSAGE_WARNING, "Bad kernel");
  g_object_set (filter->element, "kernel", NULL, NULL);
  assert_marks (filter, NOTHING);
}
GST_END_TEST

/* The effect would read past the input, or take its bytes for another format.
 */
GST_START_TEST (frames_are_blank_while_downstream_keeps_other_caps)
{
  static const gchar *const earlier[][2] = {
    { "kernel=box:3 shape=full", "video/x-raw,format=RGB,width=66,height=66" },
    { "color=luminance", "video/x-raw,format=GRAY8,width=64,height=64" },
  };
  g_autoptr (Filter) filter = filter_new_on_route_with (earlier[__i__][0]);
  const GstVideoInfo info = video_info ("RGB", 64, 64);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  const Effect effect = effect_named ("pixelate");

  gst_harness_set_sink_caps_str (filter->harness, earlier[__i__][1]);
  picture_free (filter_apply (filter, in));
  filter_set_effect (filter, &effect);
  for (gint i = 0; i < 3; i++) {
    g_autoptr (Picture) out = filter_apply (filter, in);
    g_autoptr (Picture) black = picture_new_noise (&out->frame.info, 0, 0);

    fail_unless (pictures_equal (out, black));
  }

  g_autofree gchar *refusal = filter_pop_message (filter, GST_MESSAGE_WARNING);

  assert_contains (refusal, "downstream");
  filter_assert_message (filter, GST_MESSAGE_WARNING, "the frames are blank");
  filter_ask_for_format (filter, NULL);
  filter_check (filter, &effect, &info);
}
GST_END_TEST

GST_START_TEST (an_effect_ends_passthrough)
{
  g_autoptr (Filter) filter = marking_filter ("bias=0 fill-color=0xffffffff");

  assert_marks (filter, NOTHING);
  g_object_set (filter->element, "region-effect", CONV_EFFECT_FILL, NULL);
  assert_marks (filter, WHOLE);
  g_object_set (filter->element, "fill-color", 0xff000000, NULL);
  assert_marks (filter, NOTHING);
}
GST_END_TEST

static Suite *
effects_suite (void)
{
  Suite *suite = suite_create ("effects");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_test (small, worked_rows);
  tcase_add_loop_test (
      small, the_fill_color_follows_the_caps, 0, G_N_ELEMENTS (fills));
  tcase_add_loop_test (small, fill_says_nothing_of_the_input, 0, N_FORMATS);
  tcase_add_loop_test (small, any_format_with_any_effect, 0, N_FORMATS);
  tcase_add_loop_test (
      small, shuffling_each_cell_changes_no_byte_at_full_weight, 0, N_FORMATS);
  tcase_add_loop_test (
      small, a_small_spot_in_a_mask_has_cells_of_its_own_size, 0, 2);
  tcase_add_loop_test (small, thousands_of_shapes_keep_their_own_cells, 0, 2);
  tcase_add_loop_test (
      small, an_effect_replaces_the_filter_and_warns_once, 0, 4);
  tcase_add_test (small, an_effect_takes_and_holds_boxes_from_metadata);
  tcase_add_test (small, an_effect_fails_closed);
  tcase_add_loop_test (
      small, frames_are_blank_while_downstream_keeps_other_caps, 0, 2);
  tcase_add_test (small, an_effect_ends_passthrough);
  tcase_add_loop_test (large, the_longest_sides_and_the_largest_sums, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, effects_suite);
}
