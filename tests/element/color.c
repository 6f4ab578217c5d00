/* SPDX-License-Identifier: MIT */

/* The color step's pictures, on every route. */

#include <math.h>

#include "tests/support/filter.h"

/* As signals times 255. */
static const struct {
  guint8 rgb[3];
  gdouble luminance, rounded_ntsc, rg, by;
} worked[] = {
  { { 255, 0, 0 }, 85, 76, 255, 0 },
  { { 0, 255, 0 }, 85, 150, -255, 0 },
  { { 0, 0, 255 }, 85, 29, 0, 255 },
  { { 255, 255, 0 }, 170, 226, 0, -255 },
  { { 0, 255, 255 }, 170, 179, -63.75, 63.75 },
  { { 255, 128, 0 }, 127.667, 151, 126.834, -85.888 },
  { { 200, 100, 50 }, 116.667, 124, 91.071, 0 },
  { { 30, 10, 10 }, 16.667, 16, 0, 0 }, /* under the threshold */
};

/* Of one pixel of RGB, which is wide enough to be read in groups. */
static Picture *
map_color (const guint8 *rgb, const gchar *properties, const gchar *format)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (properties);
  const GstVideoInfo info = video_info ("RGB", 17, 1);
  g_autoptr (Picture) in = picture_new (&info);

  for (gint i = 0; i < 3 * info.width; i++)
    picture_row (in, 0, 0)[i] = rgb[i % 3];
  filter_ask_for_format (filter, format);
  return filter_apply (filter, in);
}

/* The table's three decimals are good to 0.13 of a code of 16 bits. */
static void
assert_nearest (const Picture *picture, gint index, gdouble code)
{
  const Component out = picture_component (picture, index);
  const gdouble slack = out.max > 255 ? 0.13 : 1e-3;

  for (gint x = 0; x < out.width; x++) {
    fail_unless (fabs (component_code (&out, x, 0) -
                     CLAMP (code, 0, out.max)) <= 0.5 + slack,
        "%d instead of %g", component_code (&out, x, 0), code);
  }
}

static void
check_channel (const guint8 *rgb, const gchar *properties, const gchar *format,
    gdouble code)
{
  g_autoptr (Picture) out = map_color (rgb, properties, format);

  assert_equals_string (
      GST_VIDEO_INFO_NAME (&out->frame.info), format ? format : "RGB");
  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (&out->frame); i++)
    assert_nearest (out, i, code);
}

GST_START_TEST (worked_values)
{
  const guint8 *rgb = worked[__i__].rgb;
  const gdouble rg = worked[__i__].rg;
  const gdouble by = worked[__i__].by;
  g_autoptr (Picture) three = map_color (rgb, "color=rgby", NULL);

  assert_nearest (three, 0, worked[__i__].luminance);
  assert_nearest (three, 1, 128 + rg / 2);
  assert_nearest (three, 2, 128 + by / 2);
  check_channel (rgb, "color=luminance", NULL, worked[__i__].luminance);
  check_channel (
      rgb, "color=luminance", "GRAY16_LE", 257 * worked[__i__].luminance);
  check_channel (
      rgb, "color=luminance-ntsc", "GRAY8", worked[__i__].rounded_ntsc);
  check_channel (rgb, "color=rg", "GRAY16_LE", 32768 + 257 * rg / 2);
  check_channel (rgb, "color=by", "GRAY16_LE", 32768 + 257 * by / 2);
  check_channel (rgb, "color=rg response=absolute", NULL, fabs (rg));
  check_channel (
      rgb, "color=by gain=-0.5 bias=0.2", "GRAY8", 128 - by / 4 + 51);
  check_channel (rgb, "color=green", NULL, rgb[1]);
}
GST_END_TEST

GST_START_TEST (the_threshold_decides_on_dark_pixels)
{
  static const guint8 dark[] = { 30, 10, 10 };
  static const guint8 black[] = { 0, 0, 0 };

  check_channel (
      dark, "color=rg color-threshold=0.065", NULL, 128 + 0.4 * 255 / 2);
  check_channel (dark, "color=rg color-threshold=0.066", NULL, 128);
  check_channel (black, "color=rg color-threshold=0", NULL, 128);
  check_channel (black, "color=by color-threshold=0", NULL, 128);
}
GST_END_TEST

/* 75% red, as each standard's color bars have it. */
GST_START_TEST (color_bars_give_their_red)
{
  static const struct {
    const gchar *format, *colorimetry;
    gint codes[3];
  } bars[] = {
    { "NV12", "bt601", { 65, 100, 212 } },
    { "YUY2", "bt709", { 51, 109, 212 } },
    { "P010_10LE", "bt2020", { 237, 418, 848 } },
    { "I420", "1:4:0:0", { 57, 96, 224 } },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();
  GstVideoInfo info = video_info (bars[__i__].format, 2, 2);

  fail_unless (gst_video_colorimetry_from_string (
      &info.colorimetry, bars[__i__].colorimetry));
  filter_ask_for_format (filter, "GRAY8");

  g_autoptr (Picture) in = picture_new (&info);

  for (gint i = 0; i < 3; i++) {
    const Component part = picture_component (in, i);

    for (gint j = 0; j < part.width * part.height; j++)
      component_set_code (
          &part, j % part.width, j / part.width, bars[__i__].codes[i]);
  }
  for (gint i = 0; i < 3; i++) {
    gst_util_set_object_arg (
        G_OBJECT (filter->element), "color", colors[3 + i]);

    g_autoptr (Picture) out = filter_apply (filter, in);

    fail_unless (ABS (picture_row (out, 0, 1)[1] - (i == 0 ? 191 : 0)) <= 1);
  }
}
GST_END_TEST

GST_START_TEST (every_matrix_and_range)
{
  static const gchar *const yuv[] = { "NV12", "Y444_10LE", "P016_LE" };
  static const GstVideoColorMatrix matrices[] = { GST_VIDEO_COLOR_MATRIX_BT601,
    GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  GstVideoInfo info = video_info (yuv[__i__], 35, 9);

  for (gint i = 0; i < 2 * 3 * N_COLORS; i++) {
    Effect effect = effect_with_color (colors[i / 6]);

    effect.sigma = i % 5 == 0;
    effect.border = "zero";
    info.colorimetry.matrix = matrices[i % 3];
    info.colorimetry.range =
        i % 2 ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

/* A sixteenth of all colors in each frame. */
GST_START_TEST (all_colors_of_24_bits)
{
  static const gchar *const steps[] = { "luminance", "luminance-ntsc", "rgby" };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info =
      video_info (__i__ < 3 ? "RGBx" : "VUYA", 1024, 1024);
  g_autoptr (Picture) in = picture_new (&info);
  Effect effect = effect_with_color (steps[__i__ % 3]);

  effect.format = __i__ % 3 < 2 ? "GRAY8" : NULL;
  filter_set_effect (filter, &effect);
  filter_ask_for_format (filter, effect.format);
  for (guint32 frame = 0; frame < 16; frame++) {
    guint8 *pixel = picture_row (in, 0, 0);

    for (guint32 i = 0; i < 1 << 20; i++, pixel += 4)
      GST_WRITE_UINT32_LE (pixel, frame << 20 | i);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_accurate_on_noise (&effect, in, out);
  }
}
GST_END_TEST

GST_START_TEST (noise_gets_the_nearest_code_without_drift)
{
  static const gint codes[][2] = { { 0, 255 }, { 0, 40 }, { 240, 255 } };
  const GstVideoInfo info = video_info (layouts[__i__], 160, 100);

  for (gint i = 0; i < 4 * N_COLORS; i++) {
    g_autoptr (Filter) filter = filter_new_on_route ();
    Effect effect = effect_with_color (colors[i / 4]);

    effect.sigma = 2 * (i % 2);
    effect.format = i % 4 > 1 && i / 4 < N_COLORS - 1 ? "GRAY16_LE" : NULL;
    filter_set_effect (filter, &effect);
    filter_ask_for_format (filter, effect.format);
    for (gsize j = 0; j < G_N_ELEMENTS (codes); j++) {
      g_autoptr (Picture) in =
          picture_new_noise (&info, codes[j][0], codes[j][1]);
      g_autoptr (Picture) out = filter_apply (filter, in);

      assert_accurate_on_noise (&effect, in, out);
    }
  }
}
GST_END_TEST

GST_START_TEST (four_k)
{
  static const gdouble sobel[] = { 1, 0, -1, 2, 0, -2, 1, 0, -1 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 3840, 2160);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Kernel) edges = kernel_new (3, 3, sobel);
  Effect effects[] = { effect_with_color ("rgby"),
    effect_with_color ("luminance"), effect_with_color ("luminance") };

  edges->response = "magnitude";
  edges->gain = 0.25;
  effects[1].sigma = 2;
  effects[2].kernel = edges;
  for (gsize i = 0; i < G_N_ELEMENTS (effects); i++) {
    filter_set_effect (filter, &effects[i]);

    g_autoptr (Picture) out = filter_apply (filter, in);

    fail_unless (accuracy_holds_on_noise (
        reference_compare (&effects[i], &in->frame, &out->frame, 29)));
  }
}
GST_END_TEST

static Suite *
color_suite (void)
{
  Suite *suite = suite_create ("color");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (small, worked_values, 0, G_N_ELEMENTS (worked));
  tcase_add_test (small, the_threshold_decides_on_dark_pixels);
  tcase_add_loop_test (small, color_bars_give_their_red, 0, 4);
  tcase_add_loop_test (small, every_matrix_and_range, 0, 3);
  tcase_add_loop_test (large, all_colors_of_24_bits, 0, 6);
  tcase_add_loop_test (
      large, noise_gets_the_nearest_code_without_drift, 0, N_LAYOUTS);
  tcase_add_loop_test (large, four_k, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, color_suite);
}
