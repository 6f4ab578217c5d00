/* SPDX-License-Identifier: MIT */

/* Worked values, and faults that other filters have shipped, on every route.
 * Kernels are given as users write them. */

#include <locale.h>

#include "tests/support/filter.h"

#define T "1/4 1/2 1/4"

/* From the rows of its first plane. */
static Picture *
picture_from_bytes (const GstVideoInfo *info, const guint8 *bytes)
{
  Picture *picture = picture_new (info);
  const gint row_bytes = picture_row_bytes (info, 0);

  memset (picture->frame.map[0].data, 255, picture->frame.map[0].size);
  for (gint y = 0; y < info->height; y++, bytes += row_bytes)
    memcpy (picture_row (picture, 0, y), bytes, row_bytes);
  return picture;
}

/* The first plane's rows, as in "1 2; 3 4". */
static gchar *
spell_picture (const Picture *picture)
{
  const GstVideoInfo *info = &picture->frame.info;
  GString *text = g_string_new (NULL);

  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < picture_row_bytes (info, 0); x++) {
      g_string_append (text, x == 0 && y > 0 ? "; " : "");
      g_string_append_printf (
          text, x > 0 ? " %d" : "%d", picture_row (picture, 0, y)[x]);
    }
  }
  return g_string_free (text, FALSE);
}

static void
check_picture (const gchar *properties, const GstVideoInfo *info,
    const guint8 *bytes, const gchar *expected)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (properties);
  g_autoptr (Picture) in = picture_from_bytes (info, bytes);
  g_autoptr (Picture) out = filter_apply (filter, in);
  g_autofree gchar *found = spell_picture (out);

  fail_unless (g_str_equal (found, expected), "%s gives %s", properties, found);
}

static void
check_gray (const gchar *properties, gint width, gint height,
    const guint8 *bytes, const gchar *expected)
{
  const GstVideoInfo info = video_info ("GRAY8", width, height);

  check_picture (properties, &info, bytes, expected);
}

/* From Octave's conv2 and SciPy's convolve2d. */
GST_START_TEST (conv2_in_each_shape)
{
  static const guint8 picture[] = { 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 0, 3, 4, 5,
    6, 7, 8, 1, 2, 3, 4, 5, 6 };
  static const gchar *const cases[][2] = {
    { "shape=full",
        "1 4 7 10 13 16 12; 8 24 28 32 36 40 24; 23 58 65 72 79 86 52; "
        "42 100 114 128 142 156 92; 53 116 119 122 125 128 72; "
        "26 68 94 120 146 172 100; 7 22 37 52 67 82 48" },
    { "shape=same",
        "58 65 72 79 86 52; 100 114 128 142 156 92; 116 119 122 125 128 72; 68 94 120 146 172 100" },
    { "anchor-x=0 anchor-y=1",
        "8 24 28 32 36 40; 23 58 65 72 79 86; 42 100 114 128 142 156; 53 116 119 122 125 128" },
    { "shape=valid", "100 114 128 142 156" },
  };
  g_autofree gchar *properties = g_strconcat (
      "kernel=\"1 2; 3 4; 5 6; 7 8\" border=zero ", cases[__i__][0], NULL);

  check_gray (properties, 6, 4, picture, cases[__i__][1]);
}
GST_END_TEST

GST_START_TEST (rounds_instead_of_truncating)
{
  check_gray ("kernel-x=\"" T "\"", 4, 1, (guint8[]) { 0, 3, 3, 0 }, "1 2 2 1");
  check_gray (
      "kernel-y=\"" T "\"", 1, 4, (guint8[]) { 0, 3, 3, 0 }, "1; 2; 2; 1");
}
GST_END_TEST

GST_START_TEST (a_kernel_wider_than_the_frame)
{
  static const gchar *const expected[N_BORDERS] = { "28 33 39", "10 10 10",
    "36 30 24", "26 27 31", "30 30 30" };
  g_autofree gchar *properties =
      g_strconcat ("kernel-x=\"1/9 1/9 1/9 1/9 1/9 1/9 1/9 1/9 1/9\" border=",
          borders[__i__], NULL);

  check_gray (properties, 3, 1, (guint8[]) { 10, 20, 60 }, expected[__i__]);
}
GST_END_TEST

GST_START_TEST (flips_both_axes_or_neither)
{
  static const guint8 dot[] = { 0, 0, 0, 0, 1, 0, 0, 0, 0 };

  check_gray (
      "kernel=\"1 2 3; 4 5 6; 7 8 9\"", 3, 3, dot, "1 2 3; 4 5 6; 7 8 9");
  check_gray ("kernel=\"1 2 3; 4 5 6; 7 8 9\" correlate=true", 3, 3, dot,
      "9 8 7; 6 5 4; 3 2 1");
}
GST_END_TEST

GST_START_TEST (sobel_is_positive_where_it_brightens_whatever_correlate_says)
{
  static const guint8 ramp[] = { 0, 10, 20 };

  check_gray ("kernel=sobel-x", 3, 1, ramp, "40 80 40");
  check_gray ("kernel=sobel-x correlate=true", 3, 1, ramp, "40 80 40");
  check_gray ("kernel=sobel-y", 1, 3, ramp, "40; 80; 40");
  check_gray ("kernel=sobel-x response=magnitude", 1, 3, ramp, "40; 80; 40");
}
GST_END_TEST

GST_START_TEST (normalize_leaves_a_zero_sum_alone)
{
  static const guint8 row[] = { 0, 30, 90 };

  check_gray ("kernel=\"1 1 1\" normalize=true", 3, 1, row, "10 40 70");
  check_gray ("kernel=\"-2 -2 -2\" normalize=true", 3, 1, row, "10 40 70");
  check_gray (
      "kernel=\"1.0000001 0 -1\" normalize=true", 3, 1, row, "30 90 60");
  check_gray ("kernel-x=\"1e-30 1e-30 1e-30\" kernel-y=1e-30 normalize=true", 3,
      1, row, "10 40 70");
}
GST_END_TEST

GST_START_TEST (the_largest_taps_clamp)
{
  static const guint8 row[] = { 0, 0, 1, 0 };

  check_gray ("kernel=\"1e9 0 -1e9\" gain=1000", 4, 1, row, "0 255 0 0");
  check_gray ("kernel-x=\"1e9 0 -1e9\" kernel-y=\"0 1e9 0\" response=magnitude",
      4, 1, row, "0 255 0 255");
}
GST_END_TEST

GST_START_TEST (invisible_pixels_lend_no_color)
{
  static const guint8 pixels[] = { 255, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 0,
    0, 255, 0, 0 };
  const GstVideoInfo info = video_info ("RGBA", 4, 1);

  check_picture ("kernel-x=\"" T "\" alpha-mode=premultiply", &info, pixels,
      "255 0 0 255 255 0 0 191 255 0 0 64 0 0 0 0");
  check_picture ("kernel-x=\"" T "\"", &info, pixels,
      "255 0 0 255 255 0 0 191 255 0 0 64 0 255 0 0");
  check_picture ("kernel-x=\"" T "\" alpha-mode=filter", &info, pixels,
      "255 0 0 255 191 64 0 191 64 191 0 64 0 255 0 0");
}
GST_END_TEST

GST_START_TEST (white_letters_on_transparent_black_stay_white)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=6");
  const GstVideoInfo info = video_info ("RGBA", 96, 64);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 0);
  gint soft = 0;

  for (gint y = 20; y < 44; y++)
    memset (picture_row (in, 0, y) + 160, 255, 48);

  g_autoptr (Picture) out = filter_apply (filter, in);

  for (gint i = 0; i < info.width * info.height; i++) {
    const guint8 *pixel =
        picture_row (out, 0, i / info.width) + (gsize) 4 * (i % info.width);

    soft += pixel[3] > 0 && pixel[3] < 255;
    for (gint j = 0; pixel[3] > 0 && j < 3; j++)
      fail_unless (pixel[j] >= 254, "%d at alpha %d", pixel[j], pixel[3]);
  }
  fail_unless (soft > 1000);
}
GST_END_TEST

GST_START_TEST (a_bright_subject_has_no_halo)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "region=outside sigma=12 rectangles=\"40 20 50 44\"");
  const GstVideoInfo info = video_info (__i__ ? "NV12" : "GRAY8", 128, 64);
  g_autoptr (Picture) in = picture_new_noise (&info, 20, 20);

  for (gint y = 20; y < 64; y++)
    memset (picture_row (in, 0, y) + 40, 235, 50);

  g_autoptr (Picture) out = filter_apply (filter, in);

  fail_unless (pictures_equal (in, out), "%d beside the subject",
      picture_row (out, 0, 50)[39]);
}
GST_END_TEST

GST_START_TEST (honours_the_stride)
{
  static const gint strides[] = { 5, 8, 64 };
  static const guint8 rows[] = { 0, 40, 80, 120, 160, 0, 40, 80, 120, 160, 0,
    40, 80, 120, 160 };
  GstVideoInfo info = video_info ("GRAY8", 5, 3);

  video_info_pad (&info, strides[__i__] - 5, FALSE);
  check_picture ("kernel-x=\"" T "\"", &info, rows,
      "10 40 80 120 150; 10 40 80 120 150; 10 40 80 120 150");
}
GST_END_TEST

GST_START_TEST (a_zero_sum_does_not_turn_yuv_green)
{
  g_autoptr (Filter) filter =
      filter_new_on_route_with ("kernel=laplacian shape=full");
  const GstVideoInfo info = video_info ("NV12", 5, 3);
  g_autoptr (Picture) in = picture_new_noise (&info, 90, 90);
  g_autoptr (Picture) out = filter_apply (filter, in);

  for (gint i = 0; i < 7 * 5; i++)
    assert_equals_int (picture_row (out, 0, i / 7)[i % 7], 16);
  for (gint i = 0; i < 8 * 3; i++)
    assert_equals_int (picture_row (out, 1, i / 8)[i % 8], 128);
}
GST_END_TEST

GST_START_TEST (fields_do_not_bleed)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("kernel-y=\"" T "\"");
  GstVideoInfo info = video_info ("I420", 6, 12);

  info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

  g_autoptr (Picture) in = picture_new (&info);

  for (gint plane = 0; plane < 3; plane++) {
    for (gint y = 0; y < picture_rows (&info, plane); y++)
      memset (picture_row (in, plane, y), y % 2 ? 40 : 200,
          picture_row_bytes (&info, plane));
  }

  g_autoptr (Picture) out = filter_apply (filter, in);

  fail_unless (pictures_equal (in, out));
}
GST_END_TEST

/* The words 4096 4096 4160 4160, which as 16 bits would give 4112 and 4144. */
GST_START_TEST (ten_bits_are_not_sixteen)
{
  const GstVideoInfo info = video_info ("P010_10LE", 4, 1);

  check_picture ("kernel-x=\"" T "\"", &info,
      (guint8[]) { 0, 16, 0, 16, 64, 16, 64, 16 }, "0 16 0 16 64 16 64 16");
}
GST_END_TEST

GST_START_TEST (the_locale_does_not_change_the_kernel)
{
  fail_unless (
      setlocale (LC_NUMERIC, g_getenv ("CUDACONV_TEST_LOCALE")) != NULL);
  assert_equals_string (localeconv ()->decimal_point, ",");
  check_gray (
      "kernel=0.25,0.5,0.25", 4, 1, (guint8[]) { 0, 3, 3, 0 }, "1 2 2 1");
  fail_unless (setlocale (LC_NUMERIC, "C") != NULL);
}
GST_END_TEST

typedef struct {
  Filter *filter;
  gint expected, wrong;
} Stream;

static gpointer
filter_flat_frames (gpointer data)
{
  Stream *stream = data;
  const GstVideoInfo *info = &stream->filter->info;
  g_autoptr (Picture) in = picture_new_noise (info, 50, 50);
  g_autoptr (Picture) expected =
      picture_new_noise (info, stream->expected, stream->expected);

  for (gint i = 0; i < 1000; i++) {
    g_autoptr (Picture) out = picture_from_buffer (info,
        gst_harness_push_and_pull (
            stream->filter->harness, picture_to_buffer (in)));

    stream->wrong += !pictures_equal (out, expected);
  }
  return NULL;
}

/* With a centre alone, and with taps that each kernel for matrices takes. */
GST_START_TEST (instances_do_not_share_their_taps)
{
  static const gchar *const kernels[] = { "0 0 0; 0 N 0; 0 0 0",
    "1 0 0; 0 N 0; 0 0 -1", "1 0 0 0 0 0 0; 0 0 0 N 0 0 -1" };
  const GstVideoInfo info = video_info ("GRAY8", 32, 16);
  Stream streams[2];
  GThread *threads[2];

  for (gint i = 0; i < 2; i++) {
    g_autofree gchar *kernel =
        g_strdelimit (g_strdup (kernels[__i__]), "N", (gchar) ('1' + i));

    streams[i] = (Stream) { filter_new_on_route (), 50 * (i + 1) };
    g_object_set (streams[i].filter->element, "kernel", kernel, NULL);
    filter_set_info (streams[i].filter, &info);
  }
  for (gint i = 0; i < 2; i++)
    threads[i] = g_thread_new (NULL, filter_flat_frames, &streams[i]);
  for (gint i = 0; i < 2; i++) {
    g_thread_join (threads[i]);
    assert_equals_int (streams[i].wrong, 0);
    filter_free (streams[i].filter);
  }
}
GST_END_TEST

static Suite *
worked_suite (void)
{
  Suite *suite = suite_create ("worked");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, conv2_in_each_shape, 0, 4);
  tcase_add_test (tcase, rounds_instead_of_truncating);
  tcase_add_loop_test (tcase, a_kernel_wider_than_the_frame, 0, N_BORDERS);
  tcase_add_test (tcase, flips_both_axes_or_neither);
  tcase_add_test (
      tcase, sobel_is_positive_where_it_brightens_whatever_correlate_says);
  tcase_add_test (tcase, normalize_leaves_a_zero_sum_alone);
  tcase_add_test (tcase, the_largest_taps_clamp);
  tcase_add_test (tcase, invisible_pixels_lend_no_color);
  tcase_add_test (tcase, white_letters_on_transparent_black_stay_white);
  tcase_add_loop_test (tcase, a_bright_subject_has_no_halo, 0, 2);
  tcase_add_loop_test (tcase, honours_the_stride, 0, 3);
  tcase_add_test (tcase, a_zero_sum_does_not_turn_yuv_green);
  tcase_add_test (tcase, fields_do_not_bleed);
  tcase_add_test (tcase, ten_bits_are_not_sixteen);
  tcase_add_loop_test (
      suite_add_case (suite, "large"), instances_do_not_share_their_taps, 0, 3);
  if (g_getenv ("CUDACONV_TEST_LOCALE"))
    tcase_add_test (tcase, the_locale_does_not_change_the_kernel);
  else
    g_printerr (
        "CUDACONV_TEST_LOCALE names no locale with a decimal comma: one test is left out\n");
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, worked_suite);
}
