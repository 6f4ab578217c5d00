/* SPDX-License-Identifier: MIT */

/* The element's pictures against the reference, on every route. */

#include "tests/support/filter.h"

static Picture *
blur_picture (Filter *filter, const Effect *blur, const Picture *in)
{
  filter_set_effect (filter, blur);
  return filter_apply (filter, in);
}

GST_START_TEST (every_format_border_and_alpha_mode)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (formats[__i__], 67, 35);
  Effect blur = blur_with_sigma (1.7);

  for (gint i = 0; i < 2 * N_BORDERS; i++) {
    blur.border = borders[i / 2];
    blur.alpha_mode = i % 2 ? "keep" : "blur";
    filter_check (filter, &blur, &info);
  }
}
GST_END_TEST

/* Around the sizes of vectors, tiles and strips. */
GST_START_TEST (sizes_from_one_pixel)
{
  static const gint sizes[][2] = { { 1, 1 }, { 1, 37 }, { 41, 1 }, { 2, 2 },
    { 3, 5 }, { 15, 17 }, { 16, 16 }, { 64, 32 }, { 65, 33 }, { 255, 15 },
    { 257, 66 }, { 515, 19 } };
  g_autoptr (Filter) filter = filter_new_on_route ();

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], sizes[i][0], sizes[i][1]);

    for (gint j = 0; j < 2 * N_BORDERS; j++) {
      Effect blur = blur_with_sigma (j % 2 ? 2 : 7.5);

      blur.border = borders[j / 2];
      filter_check (filter, &blur, &info);
    }
  }
}
GST_END_TEST

/* To both sides of each radius at which another kernel or path takes over. The
 * wide sigma makes the outermost taps count. */
GST_START_TEST (every_radius)
{
  static const gint radii[] = { 1, 3, 4, 6, 7, 8, 9, 10, 12, 13, 16, 17, 24, 25,
    31, 32, 33, 47, 48, 49, 192, 193 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 291, 75);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (radii); i++) {
    Effect blur = blur_with_sigma (i % 2 ? -200 : 200);

    blur.radius = radii[i / 2];
    blur.border = borders[i % N_BORDERS];
    filter_check (filter, &blur, &info);
  }
}
GST_END_TEST

GST_START_TEST (random_settings_sizes_and_strides)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 12; i++) {
    const Effect blur = random_blur (rand);
    const gint width = g_rand_int_range (rand, 1, 330);
    GstVideoInfo info =
        video_info (formats[__i__], width, g_rand_int_range (rand, 1, 120));

    video_info_pad (&info, g_rand_int_range (rand, 0, 20), i % 4 == 3);
    filter_check (filter, &blur, &info);
  }
}
GST_END_TEST

GST_START_TEST (ends_of_the_ranges)
{
  static const Effect blurs[] = {
    { 1024, -1, -1, 1, "replicate", "blur" },
    { -1024, 1024, 3072, 16, "mirror", "keep" },
    { 1024, 0, -1, 1, "wrap", "blur" },
    { 0, 1024, -1, 1, "reflect", "blur" },
    { 30, 30, -1, 1, "zero", "blur" },
    { 1, -1, 3072, 1, "wrap", "blur" },
    { 1e-300, -1, -1, 1, "zero", "blur" },
    { -0.01, -0.5, 5, 16, "zero", "blur" },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 37, 21);

  for (gsize i = 0; i < G_N_ELEMENTS (blurs); i++)
    filter_check (filter, &blurs[i], &info);
}
GST_END_TEST

/* The zero border is black, which is another code in each range. */
GST_START_TEST (yuv_ranges)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  GstVideoInfo info = video_info (__i__ ? "NV12" : "I420", 33, 19);
  Effect blur = blur_with_sigma (3);

  blur.border = "zero";
  info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  filter_check (filter, &blur, &info);
  info.colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
  filter_check (filter, &blur, &info);
}
GST_END_TEST

GST_START_TEST (noise_gets_the_nearest_code_without_drift)
{
  static const gint codes[][2] = { { 0, 255 }, { 0, 15 }, { 240, 255 } };
  static const Effect blurs[] = {
    { 0.5, -1, -1, 1, "replicate", "blur" },
    { 2, -1, -1, 1, "replicate", "blur" },
    { 5, -1, -1, 0.5, "reflect", "keep" },
    { 16, -1, -1, 1, "mirror", "blur" },
    { 40, -1, -1, 1, "wrap", "blur" },
    { 100, -1, 1, 1, "replicate", "blur" },
    { 100, -1, 1, 4, "replicate", "blur" },
    { -2, -1, -1, 4, "replicate", "blur" },
    { -0.6, 0, -1, 3, "replicate", "blur" },
    { -1, 0, -1, 4, "replicate", "blur" },
    { -1, -1, -1, 16, "replicate", "blur" },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 200, 150);

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++) {
    g_autoptr (Picture) in =
        picture_new_noise (&info, codes[i][0], codes[i][1]);

    for (gsize j = 0; j < G_N_ELEMENTS (blurs); j++) {
      g_autoptr (Picture) out = blur_picture (filter, &blurs[j], in);

      assert_accurate_on_noise (&blurs[j], in, out);
    }
  }
}
GST_END_TEST

/* Black and white at random: rounded taps err most, and sharpening clamps. */
GST_START_TEST (hard_edges)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 160, 120);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 1);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gint i = 0; i < info.width * info.height; i++)
    picture_row (in, 0, i / info.width)[i % info.width] *= 255;
  for (gint i = 0; i < 40; i++) {
    const Effect blur = random_blur (rand);
    g_autoptr (Picture) out = blur_picture (filter, &blur, in);

    assert_within_a_code (&blur, in, out);
  }
}
GST_END_TEST

GST_START_TEST (flat_stays_flat)
{
  static const gint codes[] = { 0, 1, 128, 200, 255 };
  static const gdouble sigmas[] = { 1, 1.5, -3, 16, 70 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo infos[] = { video_info (layouts[__i__], 300, 200),
    video_info (layouts[__i__], 5, 3) };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (codes); i++) {
    g_autoptr (Picture) in =
        picture_new_noise (&infos[i % 2], codes[i / 2], codes[i / 2]);

    for (gsize j = 0; j < G_N_ELEMENTS (sigmas); j++) {
      const Effect blur = blur_with_sigma (sigmas[j]);
      g_autoptr (Picture) out = blur_picture (filter, &blur, in);

      fail_unless (pictures_equal (in, out), "code %d, sigma %g", codes[i / 2],
          sigmas[j]);
    }
  }
}
GST_END_TEST

typedef struct {
  Filter *filter;
  const Picture *in;
  Picture *first;
  gint differing;
} Stream;

static gpointer
repeat_frame (gpointer data)
{
  Stream *stream = data;

  for (gint i = 0; i < 200; i++) {
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (
        stream->filter->harness, picture_to_buffer (stream->in));
    g_autoptr (Picture) picture =
        picture_from_buffer (&stream->filter->info, gst_buffer_ref (out));

    stream->differing += !pictures_equal (picture, stream->first);
  }
  return NULL;
}

GST_START_TEST (instances_repeat_their_own_bytes)
{
  const GstVideoInfo info = video_info ("RGBA", 70, 40);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Stream streams[2];
  GThread *threads[2];

  for (gint i = 0; i < 2; i++) {
    const Effect blur = blur_with_sigma (1 + i);

    streams[i] = (Stream) { filter_new_on_route (), in };
    streams[i].first = blur_picture (streams[i].filter, &blur, in);
    assert_within_a_code (&blur, in, streams[i].first);
  }
  for (gint i = 0; i < 2; i++)
    threads[i] = g_thread_new (NULL, repeat_frame, &streams[i]);
  for (gint i = 0; i < 2; i++) {
    g_thread_join (threads[i]);
    assert_equals_int (streams[i].differing, 0);
    picture_free (streams[i].first);
    filter_free (streams[i].filter);
  }
}
GST_END_TEST

GST_START_TEST (four_k)
{
  static const gdouble sigmas[N_LAYOUTS] = { 2, -1, 8, 2, 4, 1, 2, 3 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 3840, 2160);
  const Effect blur = blur_with_sigma (sigmas[__i__]);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = blur_picture (filter, &blur, in);

  assert_accurate_on_noise (&blur, in, out);
}
GST_END_TEST

GST_START_TEST (longest_sides)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo wide = video_info (layouts[__i__], 16384, 3);
  const GstVideoInfo tall = video_info (layouts[__i__], 3, 16384);
  const Effect blur = blur_with_sigma (3);

  filter_check (filter, &blur, &wide);
  filter_check (filter, &blur, &tall);
}
GST_END_TEST

static Suite *
blur_suite (void)
{
  Suite *suite = suite_create ("blur");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (small, every_format_border_and_alpha_mode, 0, N_FORMATS);
  tcase_add_loop_test (small, sizes_from_one_pixel, 0, N_LAYOUTS);
  tcase_add_loop_test (small, every_radius, 0, N_LAYOUTS);
  tcase_add_loop_test (small, random_settings_sizes_and_strides, 0, N_FORMATS);
  tcase_add_loop_test (small, ends_of_the_ranges, 0, N_LAYOUTS);
  tcase_add_loop_test (small, yuv_ranges, 0, 2);
  tcase_add_test (small, hard_edges);
  tcase_add_loop_test (
      large, noise_gets_the_nearest_code_without_drift, 0, N_LAYOUTS);
  tcase_add_loop_test (large, flat_stays_flat, 0, N_LAYOUTS);
  tcase_add_test (large, instances_repeat_their_own_bytes);
  tcase_add_loop_test (large, four_k, 0, N_LAYOUTS);
  tcase_add_loop_test (large, longest_sides, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, blur_suite);
}
