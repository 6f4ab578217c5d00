/* SPDX-License-Identifier: MIT */

/* The weights of ellipses, polygons and masks, against the reference. */

#include <math.h>

#include "tests/support/coverage.h"
#include "tests/support/direct.h"
#include "tests/support/filter.h"

/* Black goes to white wherever the weight is 1, so codes are weights. */
static Picture *
show_weights (const gchar *properties, const GstVideoInfo *info)
{
  g_autofree gchar *all =
      g_strconcat ("bias=1 region=inside ", properties, NULL);
  g_autoptr (Filter) filter = filter_new_on_route_with (all);
  g_autoptr (Picture) in = picture_new_noise (info, 0, 0);

  return filter_apply (filter, in);
}

static const gchar *const drawings[][2] = {
  { "region-shape=ellipse rectangles=\"0 0 7 5\"",
      ".#####.. #######. #######. #######. .#####.. ........" },
  { "region-shape=ellipse rectangles=\"3 2 2 2\" region-padding-ratio=1",
      "..####.. .######. .######. .######. .######. ..####.." },
  { "polygons=\"1,1 5,1 5,3 1,3\"",
      "........ .####... .####... ........ ........ ........" },
  { "polygons=\"0,0 4,0 0,4\" region-padding-ratio=1",
      "####.... ###..... ##...... #....... ........ ........" },
  { "polygons=\"0,0 100%,0 8,50% 6,3 6,1 2,1 2,100% 0,6\"",
      "######## ##....## ##....## ##...... ##...... ##......" },
  /* Thinner than a pixel, and between the centres. */
  { "polygons=\"1.1,2.1 6.2,2.1 6.2,2.2\"",
      "........ ........ .######. ........ ........ ........" },
  /* Twice around, which an even-odd rule would leave out. */
  { "polygons=\"1,1 7,1 7,5 1,5 1,1 7,1 7,5 1,5\"",
      "........ .######. .######. .######. .######. ........" },
  { "polygons=\"-1e10,-1e10 1e10,1e10 -1e10,1e10\"",
      "#....... ##...... ###..... ####.... #####... ######.." },
};

GST_START_TEST (worked_shapes)
{
  const GstVideoInfo info = video_info ("GRAY8", 8, 6);
  g_autoptr (Picture) out = show_weights (drawings[__i__][0], &info);
  g_autoptr (GString) drawn = g_string_new (NULL);

  for (gint y = 0; y < info.height; y++) {
    for (gint x = 0; x < info.width; x++) {
      const guint8 code = picture_row (out, 0, y)[x];

      g_string_append_c (drawn, ".?#"[(code > 0) + (code == 255)]);
    }
    g_string_append_c (drawn, ' ');
  }
  assert_equals_string (g_strchomp (drawn->str), drawings[__i__][1]);
}
GST_END_TEST

/* Two codes over eight pixels, with neither the padding nor the feather. */
GST_START_TEST (a_worked_mask)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "bias=1 region=inside region-feather=9 region-padding-ratio=1");
  const GstVideoInfo info = video_info ("GRAY8", 8, 1);
  g_autoptr (GstSample) mask =
      matte_to_sample (&(Matte) { (guint8[]) { 0, 240 }, 2, 1 });
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 0);

  g_object_set (filter->element, "mask", mask, NULL);

  g_autoptr (Picture) out = filter_apply (filter, in);
  static const guint8 row[] = { 0, 0, 30, 90, 150, 210, 240, 240 };

  fail_unless (memcmp (picture_row (out, 0, 0), row, sizeof row) == 0);
}
GST_END_TEST

static Picture *
weigh_in_16_bits (const Boxes *boxes, const GstVideoInfo *info)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("bias=1");
  g_autoptr (Picture) in = picture_new_noise (info, 0, 0);
  const Component black = picture_component (in, 0);

  for (gint i = 0; i < info->width * info->height; i++)
    component_set_code (&black, i % info->width, i / info->width, 0);
  filter_set_boxes (filter, boxes);
  return filter_apply (filter, in);
}

/* This takes nothing from how a polygon becomes pixels. */
GST_START_TEST (weights_follow_the_true_distance_to_a_polygon)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info ("GRAY16_LE", 200, 110);
  g_autoptr (Boxes) boxes = boxes_new ("inside", __i__ % 3 * 11);
  GArray *polygon = boxes_add_polygon (boxes);

  for (gint i = 0; i < 3 + __i__; i++) {
    const Corner corner = { g_rand_double_range (rand, -40, 240),
      g_rand_double_range (rand, -40, 150) };

    g_array_append_val (polygon, corner);
  }

  g_autoptr (Picture) out = weigh_in_16_bits (boxes, &info);
  const Component weights = picture_component (out, 0);
  gdouble worst = 0;

  for (gint y = 0; y < info.height; y++) {
    for (gint x = 0; x < info.width; x++) {
      const gdouble exact =
          polygon_distance (polygon, (Corner) { x + 0.5, y + 0.5 });
      const gint code = component_code (&weights, x, y);
      const gdouble shown = (1 - code / 65535.0) * (boxes->feather + 1);

      worst = MAX (worst, fabs (shown - MIN (exact, boxes->feather + 1)));
      worst = exact == 0 && code < 65535 ? INFINITY : worst;
    }
  }
  fail_unless (worst < (boxes->feather ? 0.71 : 1), "%g pixels off", worst);
}
GST_END_TEST

GST_START_TEST (an_ellipse_of_any_proportions_has_a_true_feather)
{
  static const Box places[] = { { 90, 50, 20, 20 }, { 40, 55, 120, 1 },
    { 99, 20, 2, 70 }, { 60, 40, 90, 9 }, { -3900, 50, 4000, 7 },
    { -2000, -2900, 3000, 3000 }, { 100, 50, 1, 1 },
    { -7900, -3900, 8000, 4000 }, { -15900, 20, 16000, 60 } };
  const GstVideoInfo info = video_info ("GRAY16_LE", 200, 110);
  g_autoptr (Boxes) boxes = boxes_new ("inside", __i__ % 2 ? 100 : 3);

  boxes->are_ellipses = TRUE;
  g_array_append_val (boxes->list, places[__i__ / 2]);

  g_autoptr (Picture) out = weigh_in_16_bits (boxes, &info);
  g_autoptr (Coverage) exact = coverage_new (boxes, &info);
  const Component weights = picture_component (out, 0);
  gdouble worst = 0;

  for (gint i = 0; i < info.width * info.height; i++) {
    const gint code = component_code (&weights, i % info.width, i / info.width);

    worst = MAX (worst, fabs (code / 65535.0 - exact->weights[i]));
  }
  fail_unless (worst * (boxes->feather + 1) < 0.01, "%g off",
      worst * (boxes->feather + 1));
}
GST_END_TEST

GST_START_TEST (any_format_with_any_shapes)
{
  static const gint sizes[][2] = { { 267, 75 }, { 140, 98 }, { 1, 1 },
    { 3, 6 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sizes); i++) {
    GstVideoInfo info =
        video_info (formats[__i__], sizes[i / 3][0], sizes[i / 3][1]);
    g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);
    Effect effect = random_blur (rand);

    if (i % 3 == 2)
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video_info_pad (&info, (gint) i % 4 * 2, i % 5 == 1);
    effect.boxes = boxes;
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (windows_and_bands_change_no_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 8; i++) {
    GstVideoInfo info = video_info (layouts[__i__], 301, 142);
    g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);
    Effect effect =
        i % 2 ? blur_by_default (3) : effect_named (region_effects[i / 2 % 3]);

    if (i % 3 == 2)
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    effect.boxes = boxes;
    backend_set_effect (backend, &effect, &info);

    g_autoptr (Picture) in = picture_new_noise (&info, i, 255);
    g_autoptr (Picture) tiled =
        backend_run_in_tiles (backend, in, 77 + i, 29 + i);

    g_setenv ("CUDACONV_BAND_ROWS", "13", TRUE);

    /* Other rows, so that none left on the device can stand in for them. */
    g_autoptr (Picture) black = picture_new_noise (&info, 0, 0);
    g_autoptr (Picture) between =
        backend_run_in_tiles (backend, black, 301, 142);
    g_autoptr (Picture) whole = backend_run_in_tiles (backend, in, 301, 142);

    g_unsetenv ("CUDACONV_BAND_ROWS");
    assert_within_a_code (&effect, in, whole);
    fail_unless (
        pictures_equal (tiled, whole), "%s", effect_describe (&effect));
  }
}
GST_END_TEST

/* The GPU keeps a region's weights from frame to frame, and writes only the
 * tiles that have changed. */
GST_START_TEST (changing_shapes_leave_no_trace)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info ("NV12", 640, 200);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect effect = blur_by_default (2);

  filter_set_effect (filter, &effect);
  for (gint i = 0; i < 8; i++) {
    g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);

    boxes->region = "outside";
    boxes->feather = 2;
    if (i % 4 < 2)
      boxes_set_figure (boxes, 32 + i / 4);
    effect.boxes = boxes;
    filter_set_boxes (filter, boxes);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

/* Only here are there tiles deep inside a shape, and more parts than a launch
 * holds. */
GST_START_TEST (large_shapes_in_a_large_frame)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 1921, 1083);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  static const Corner corners[] = { { 100, 50 }, { 1300, 250 }, { 500, 400 },
    { 1000, 1200 }, { -30, 700 } };

  for (gint i = 0; i < 4; i++) {
    g_autoptr (Boxes) boxes =
        boxes_new (i % 2 ? "outside" : "inside", (i + __i__) % 2 * 2);
    Effect effect =
        i < 2 ? blur_by_default (2) : effect_named (region_effects[__i__ % 3]);

    boxes->are_ellipses = GST_VIDEO_INFO_COMP_DEPTH (&info, 0) < 16;
    boxes_add (boxes, 1400, 100, 600, 500);
    g_array_append_vals (
        boxes_add_polygon (boxes), corners, G_N_ELEMENTS (corners));
    boxes_set_figure (boxes, 256);
    effect.boxes = boxes;
    filter_set_effect (filter, &effect);

    g_autoptr (Picture) out = filter_apply (filter, in);

    fail_unless (accuracy_is_within_a_code (
                     reference_compare (&effect, &in->frame, &out->frame, 7)),
        "%s", effect_describe (&effect));
  }
}
GST_END_TEST

static Suite *
shapes_suite (void)
{
  Suite *suite = suite_create ("shapes");
  TCase *small = suite_add_case (suite, "small");

  tcase_add_loop_test (small, worked_shapes, 0, G_N_ELEMENTS (drawings));
  tcase_add_test (small, a_worked_mask);
  tcase_add_loop_test (
      small, weights_follow_the_true_distance_to_a_polygon, 0, 12);
  tcase_add_loop_test (
      small, an_ellipse_of_any_proportions_has_a_true_feather, 0, 18);
  tcase_add_loop_test (small, any_format_with_any_shapes, 0, N_FORMATS);
  tcase_add_loop_test (small, windows_and_bands_change_no_byte, 0, N_LAYOUTS);
  tcase_add_loop_test (small, changing_shapes_leave_no_trace, 0, 2);
  tcase_add_loop_test (suite_add_case (suite, "large"),
      large_shapes_in_a_large_frame, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, shapes_suite);
}
