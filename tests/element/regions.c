/* SPDX-License-Identifier: MIT */

/* The pictures that regions give, against the reference. */

#include "tests/support/direct.h"
#include "tests/support/filter.h"

static const gchar *const regions[] = { "inside", "outside" };

static void
check_boxes (
    Filter *filter, const GstVideoInfo *info, gdouble sigma, const Boxes *boxes)
{
  Effect effect = blur_with_sigma (sigma);

  effect.boxes = boxes;
  filter_check (filter, &effect, info);
}

/* Black goes to white wherever the weight is 1, so codes are weights. */
GST_START_TEST (worked_weights)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "bias=1 region=inside rectangles=\"4 4 1 1\" region-feather=4");
  const GstVideoInfo info = video_info ("GRAY8", 12, 12);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 0);
  g_autoptr (Picture) out = filter_apply (filter, in);
  static const guint8 row[] = { 51, 102, 153, 204, 255, 204, 153, 102, 51, 0 };

  fail_unless (memcmp (picture_row (out, 0, 4), row, sizeof row) == 0);
  assert_equals_int (picture_row (out, 0, 5)[5], 183); /* 1 - sqrt (2) / 5 */
  assert_equals_int (picture_row (out, 0, 8)[7], 0);   /* 3, 4 and 5 */
}
GST_END_TEST

GST_START_TEST (overlapping_boxes_are_filtered_once)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 150, 90);

  for (gint i = 0; i < 4; i++) {
    g_autoptr (Boxes) boxes = boxes_new (regions[i % 2], i / 2 * 9);

    boxes_add (boxes, 10, 10, 60, 40);
    boxes_add (boxes, 41, 31, 99, 45);
    boxes_add (boxes, 41, 31, 99, 45);
    boxes_add (boxes, 50, 35, 5, 5);
    check_boxes (filter, &info, 3, boxes);
  }
}
GST_END_TEST

GST_START_TEST (boxes_may_lie_outside_the_frame)
{
  static const Box places[] = { { -10, -10, 20, 20 }, { 60, 30, 500, 500 },
    { -1000, 7, 3000, 3 }, { -9, 5, 6, 9 }, { 74, 42, 5, 5 },
    { 20, -20, 9, 15 }, { 20, -20, 9, 14 }, { 5000, 5000, 9, 9 },
    { -70000, -70000, 140000, 140000 }, { 9, 9, 0, 9 }, { 9, 9, 9, 0 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("I420", 71, 39);

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (places); i++) {
    g_autoptr (Boxes) boxes = boxes_new (regions[i % 2], i % 4 < 2 ? 0 : 6);

    g_array_append_val (boxes->list, places[i / 4]);
    check_boxes (filter, &info, 2, boxes);
  }
}
GST_END_TEST

GST_START_TEST (odd_coordinates_on_nv12)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  GstVideoInfo info = video_info ("NV12", 141, 43);

  if (__i__)
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  for (gint i = 0; i < 256; i++) {
    g_autoptr (Boxes) boxes = boxes_new (regions[i >> 6 & 1], i >> 7);

    /* Around the corner that tiles meet in. */
    boxes_add (boxes, 125 + (i & 1), 27 + (i >> 1 & 3), 3 + (i >> 3 & 1),
        2 + (i >> 4 & 3));
    boxes_add (boxes, 140, 42, 1, 1);
    check_boxes (filter, &info, 1.5, boxes);
  }
}
GST_END_TEST

GST_START_TEST (five_thousand_boxes)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info ("NV12", 1280, 720);
  g_autoptr (Boxes) boxes = boxes_new (regions[__i__ % 2], __i__ / 2 * 3);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect effect = blur_with_sigma (2);

  boxes_scatter (boxes, rand, 5000, 12, &info);
  effect.boxes = boxes;
  filter_set_effect (filter, &effect);

  g_autoptr (Picture) from_text = filter_apply (filter, in);
  GstBuffer *buffer = picture_to_buffer (in);

  assert_accurate_on_noise (&effect, in, from_text);
  g_object_set (filter->element, "rectangles", NULL, NULL);
  boxes_add_as_meta (boxes, buffer, "face");

  g_autoptr (Picture) from_meta = filter_apply_buffer (filter, &info, buffer);

  fail_unless (pictures_equal (from_text, from_meta));
}
GST_END_TEST

static Effect
random_effect_in_place (GRand *rand, Kernel *kernel, const GstVideoInfo *info)
{
  Effect effect =
      g_rand_boolean (rand) ? random_blur (rand) : random_effect (rand, kernel);

  kernel->shape = "same";
  if (g_rand_int_range (rand, 0, 4) == 0)
    random_add_color (rand, &effect);
  effect.format = NULL;
  if (!g_str_equal (
          reference_format (&effect, info), GST_VIDEO_INFO_NAME (info)))
    effect.color = "luminance";
  return effect;
}

static Boxes *
random_boxes (GRand *rand, const GstVideoInfo *info)
{
  static const gint feathers[] = { 0, 0, 1, 5, 40, 1024 };
  const gchar *region = regions[g_rand_int_range (rand, 0, 3) / 2];
  Boxes *boxes = boxes_new (
      region, feathers[g_rand_int_range (rand, 0, G_N_ELEMENTS (feathers))]);

  boxes->padding_ratio = g_rand_int_range (rand, 0, 3) * 0.15;
  boxes_scatter (boxes, rand, g_rand_int_range (rand, 0, 12),
      MAX (info->width, info->height) / 3 + 2, info);
  return boxes;
}

GST_START_TEST (any_format_with_any_filter)
{
  static const gint sizes[][2] = { { 167, 75 }, { 290, 38 }, { 1, 1 }, { 3, 6 },
    { 33, 131 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sizes); i++) {
    GstVideoInfo info =
        video_info (formats[__i__], sizes[i / 3][0], sizes[i / 3][1]);
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    g_autoptr (Boxes) boxes = random_boxes (rand, &info);
    Effect effect = random_effect_in_place (rand, kernel, &info);

    if (i % 3 == 2)
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video_info_pad (&info, (gint) i % 4 * 2, i % 5 == 1);
    effect.boxes = boxes;
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

/* Blending rounded codes would miss the nearest one too often. */
GST_START_TEST (a_soft_edge_is_rounded_once)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 200, 120);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 1024);
  g_autoptr (Kernel) kernel = kernel_new_noise (5, 5);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect effects[] = { blur_with_sigma (2), blur_with_sigma (-1),
    blur_with_sigma (20), effect_with_kernel (kernel),
    effect_with_color ("luminance") };

  boxes_add (boxes, -100, -100, 1, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (effects); i++) {
    effects[i].boxes = boxes;
    filter_set_effect (filter, &effects[i]);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_accurate_on_noise (&effects[i], in, out);
  }
}
GST_END_TEST

/* The GPU takes these in narrow strips. */
GST_START_TEST (wide_blurs_at_every_border)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 259 + __i__, 121);

  for (gint i = 0; i < 2 * N_BORDERS; i++) {
    g_autoptr (Boxes) boxes = boxes_new ("inside", i % 3);
    Effect effect = blur_with_sigma (i % 2 ? 16 : -10);

    boxes_add (boxes, 0, 0, 70, 20);
    boxes_add (boxes, 190, 100, 99, 30);
    effect.border = borders[i / 2];
    effect.boxes = boxes;
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (windows_and_bands_change_no_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 12; i++) {
    GstVideoInfo info = video_info (layouts[__i__], 301, 142);
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    g_autoptr (Boxes) boxes = random_boxes (rand, &info);
    Effect effect = random_effect_in_place (rand, kernel, &info);

    if (i % 3 == 2)
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    effect.boxes = boxes;
    backend_set_effect (backend, &effect, &info);

    g_autoptr (Picture) in = picture_new_noise (&info, i, 255);
    g_autoptr (Picture) tiled =
        backend_run_in_tiles (backend, in, 77 + i, 29 + i);

    g_setenv ("CUDACONV_BAND_ROWS", "13", TRUE);

    g_autoptr (Picture) whole = backend_run_in_tiles (backend, in, 301, 142);

    g_unsetenv ("CUDACONV_BAND_ROWS");
    assert_within_a_code (&effect, in, whole);
    fail_unless (
        pictures_equal (tiled, whole), "%s", effect_describe (&effect));
  }
}
GST_END_TEST

/* The filter reads only rows far below, and the blend those of the band. */
GST_START_TEST (a_band_has_its_own_rows)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 64, 300);
  g_autoptr (Kernel) shift = kernel_new (1, 201, NULL);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 3);
  Effect effect = effect_with_kernel (shift);

  shift->taps[__i__ ? 200 : 0] = 1;
  boxes_add (boxes, 10, 0, 20, 300);
  effect.boxes = boxes;
  g_setenv ("CUDACONV_BAND_ROWS", "16", TRUE);
  filter_check (filter, &effect, &info);
  g_unsetenv ("CUDACONV_BAND_ROWS");
}
GST_END_TEST

/* The reference does not look at padding bytes and spare samples. */
GST_START_TEST (weight_zero_keeps_every_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info (formats[__i__], 135, 37);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect effect = blur_with_sigma (2);

  for (gint i = 0; i < 2; i++) {
    g_autoptr (Boxes) boxes = boxes_new (regions[i], 0);

    if (i == 1) {
      boxes_add (boxes, 0, 0, 71, 37);
      boxes_add (boxes, 71, 0, 64, 37);
    }
    effect.boxes = boxes;
    backend_set_effect (backend, &effect, &info);

    g_autoptr (Picture) out = backend_run_in_tiles (backend, in, 135, 37);

    fail_unless (pictures_equal (in, out));
  }
}
GST_END_TEST

/* Only in a large frame do the GPU's paths leave parts of it out. */
GST_START_TEST (few_boxes_in_a_large_frame)
{
  g_autoptr (ConvBackend) backend = route_backend_new (0);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  GstVideoInfo info = video_info (layouts[__i__], 3001, 2003);
  g_autoptr (Kernel) kernel = kernel_new_noise (7, 7);
  Effect effects[] = { blur_with_sigma (__i__ % 2 ? 16 : 9),
    blur_with_sigma (-2), effect_with_kernel (kernel) };

  if (__i__ % 3 == 1)
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  for (gsize i = 0; i < G_N_ELEMENTS (effects); i++) {
    g_autoptr (Boxes) boxes = boxes_new ("inside", (gint) (i + __i__) % 2 * 7);

    boxes_add (boxes, -5, -5, 70, 70);
    boxes_add (boxes, 2950, 1901, 99, 199);
    boxes_scatter (boxes, rand, i < 2 ? 9 : 0, 200, &info);
    effects[i].boxes = boxes;
    backend_set_effect (backend, &effects[i], &info);
    g_setenv ("CUDACONV_BAND_ROWS", i == 1 ? "500" : "9999", TRUE);

    g_autoptr (Picture) out = backend_run_in_tiles (backend, in, 3001, 2003);

    g_unsetenv ("CUDACONV_BAND_ROWS");
    fail_unless (accuracy_holds_on_noise (reference_compare (
                     &effects[i], &in->frame, &out->frame, 31)),
        "%s", effect_describe (&effects[i]));
  }
}
GST_END_TEST

GST_START_TEST (both_ends_of_the_longest_sides)
{
  g_autoptr (Filter) filter = filter_new_on_route ();

  g_setenv ("CUDACONV_BAND_ROWS", "16384", TRUE);
  for (gint i = 0; i < 2; i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], i ? 16384 : 40, i ? 40 : 16384);
    g_autoptr (Boxes) boxes = boxes_new ("inside", 2);

    boxes_add (boxes, 0, 0, 9, 9);
    boxes_add (boxes, info.width - 9, info.height - 9, 99, 99);
    check_boxes (filter, &info, 9, boxes);
  }
  g_unsetenv ("CUDACONV_BAND_ROWS");
}
GST_END_TEST

static Suite *
regions_suite (void)
{
  Suite *suite = suite_create ("regions");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_test (small, worked_weights);
  tcase_add_loop_test (
      small, overlapping_boxes_are_filtered_once, 0, N_LAYOUTS);
  tcase_add_test (small, boxes_may_lie_outside_the_frame);
  tcase_add_loop_test (small, odd_coordinates_on_nv12, 0, 2);
  tcase_add_loop_test (small, any_format_with_any_filter, 0, N_FORMATS);
  tcase_add_loop_test (small, a_soft_edge_is_rounded_once, 0, N_LAYOUTS);
  tcase_add_loop_test (small, wide_blurs_at_every_border, 0, N_LAYOUTS);
  tcase_add_loop_test (small, windows_and_bands_change_no_byte, 0, N_LAYOUTS);
  tcase_add_loop_test (small, a_band_has_its_own_rows, 0, 2);
  tcase_add_loop_test (small, weight_zero_keeps_every_byte, 0, N_FORMATS);
  tcase_add_loop_test (large, five_thousand_boxes, 0, 4);
  tcase_add_loop_test (large, few_boxes_in_a_large_frame, 0, N_LAYOUTS);
  tcase_add_loop_test (large, both_ends_of_the_longest_sides, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, regions_suite);
}
