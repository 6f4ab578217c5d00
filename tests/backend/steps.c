/* SPDX-License-Identifier: MIT */

/* A color step, weights, a blur and a small kernel together, which run
 * in one pass, or in one that reads and one that writes. */

#include "tests/support/direct.h"
#include "tests/support/suite.h"

#define DRAWS_ON_GPU 48
#define DRAWS_ON_CPU 16

/* Some are as wide as three strips, and some smaller than a cell. */
static GstVideoInfo
draw_frame (GRand *rand, const gchar *format)
{
  static const gint most[] = { 3, 20, 140, 140, 400, 400 };
  const gint width =
      1 + g_rand_int_range (rand, 0, most[g_rand_int_range (rand, 0, 6)]);
  const gint height =
      1 + g_rand_int_range (rand, 0, most[g_rand_int_range (rand, 0, 4)]);
  GstVideoInfo info = video_info (format, width, height);

  if (one_in (rand, 6))
    info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  return info;
}

/* Its magnitudes sum to `gain`. */
static Kernel *
draw_kernel (GRand *rand, gdouble gain)
{
  const gint side = g_rand_int_range (rand, 1, 6);
  Kernel *kernel = kernel_new (side, side, NULL);
  gdouble sum = 0;

  for (gint i = 0; i < side * side; i++) {
    kernel->taps[i] = g_rand_double_range (rand, -0.8, 1);
    sum += fabs (kernel->taps[i]);
  }
  for (gint i = 0; i < side * side; i++)
    kernel->taps[i] *= gain / sum;
  if (one_in (rand, 2))
    kernel->response = one_in (rand, 2) ? "magnitude" : "absolute";
  else
    kernel->bias = 0.5;
  return kernel;
}

static Effect
draw_blur (GRand *rand)
{
  Effect blur = blur_by_default (
      one_in (rand, 12) ? 0 : 0.5 * pow (200, g_rand_double (rand)));

  if (one_in (rand, 3))
    blur.sigma = -blur.sigma;
  if (one_in (rand, 3))
    blur.amount = g_rand_double_range (rand, 0.1, 1.4);
  if (one_in (rand, 6))
    blur.sigma_y = one_in (rand, 3) ? 0 : g_rand_double_range (rand, 0, 40);
  if (one_in (rand, 3))
    blur.alpha_mode = alpha_modes[g_rand_int_range (rand, 0, N_ALPHA_MODES)];
  if (one_in (rand, 2))
    random_add_color (rand, &blur);
  blur.border = borders[g_rand_int_range (rand, 0, N_BORDERS)];
  return blur;
}

/* What is left for a kernel of the gain for which accuracy is promised. */
static gdouble
find_spare_gain (const Effect *blur, const GstVideoInfo *info)
{
  const GstVideoInfo out = video_info_after (blur, info);
  const gdouble own =
      blur->sigma < 0 ? 1 + 2 * blur->amount : MAX (2 * blur->amount - 1, 1);

  return MIN (
      ldexp (1 / own, 18 - (gint) GST_VIDEO_INFO_COMP_DEPTH (&out, 0)), 40);
}

/* Stripes near a cell's width look flat on a grid, and steps show its ripple.
 */
static Picture *
draw_picture (GRand *rand, const GstVideoInfo *info)
{
  static const gint sides[] = { 1, 2, 4, 5, 8, 16, 17, 70, 999 };
  const gint width = sides[g_rand_int_range (rand, 0, G_N_ELEMENTS (sides))];
  const gint height = sides[g_rand_int_range (rand, 0, G_N_ELEMENTS (sides))];

  return one_in (rand, 3) ? picture_new_logo (info)
                          : picture_new_checkers (info, width, height);
}

static Kernel *
draw_box_or_kernel (GRand *rand, gdouble gain)
{
  return one_in (rand, 4) ? kernel_new_box (g_rand_int_range (rand, 2, 6))
                          : draw_kernel (rand, gain);
}

static void
check_draw (ConvBackend *backend, GRand *rand, const gchar *format)
{
  const GstVideoInfo info = draw_frame (rand, format);
  Effect effect = draw_blur (rand);
  const gdouble gain =
      pow (find_spare_gain (&effect, &info), g_rand_double (rand));
  g_autoptr (Kernel) kernel =
      one_in (rand, 2) ? NULL : draw_box_or_kernel (rand, gain);
  g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);
  g_autoptr (Picture) in = draw_picture (rand, &info);

  effect.kernel = kernel;
  if (one_in (rand, 3) &&
      g_str_equal (reference_format (&effect, &info), format))
    effect.boxes = boxes;
  backend_set_effect (backend, &effect, &info);

  const GstVideoInfo out = video_info_after (&effect, &info);
  g_autoptr (Picture) whole =
      backend_fill_in_tiles (backend, in, picture_new (&out), 1000, 1000);
  g_autoptr (Picture) cut =
      backend_fill_in_tiles (backend, in, picture_new (&out), 132, 52);
  g_autofree gchar *text = effect_describe (&effect);

  assert_within_a_code (&effect, in, whole);
  fail_unless (pictures_equal (whole, cut), "windows change %s", text);
}

GST_START_TEST (any_steps_hold_on_stripes_and_edges)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < (route_is_cuda () ? DRAWS_ON_GPU : DRAWS_ON_CPU); i++)
    check_draw (backend, rand, formats[__i__]);
}
GST_END_TEST

/* The tensor cores cut their sums off, which would show here first. */
GST_START_TEST (deep_blurs_do_not_drift_on_dark_or_bright_noise)
{
  static const gchar *const deep[] = { "GRAY16_LE", "P016_LE", "P010_10LE" };
  static const gdouble sigmas[] = { 0.8, 2, -5, 11, 16, 17, -40, 200 };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Kernel) box = kernel_new_box (3);
  const GstVideoInfo info = video_info (deep[__i__ / 2], 260, 130);
  g_autoptr (Picture) in =
      picture_new_noise (&info, __i__ % 2 * 230, __i__ % 2 * 230 + 25);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sigmas); i++) {
    Effect effect = blur_with_sigma (sigmas[i / 2]);

    effect.border = "wrap";
    effect.kernel = i % 2 ? box : NULL;
    backend_set_effect (backend, &effect, &info);

    g_autoptr (Picture) out = backend_run_in_tiles (backend, in, 1000, 1000);

    assert_accurate_on_noise (&effect, in, out);
  }
}
GST_END_TEST

/* The splines reach further than the taps, and a pixel that is all transparent
 * there must not show it. */
GST_START_TEST (a_wide_blur_lends_no_color_beyond_its_radius)
{
  static const gdouble sigmas[] = { 16.5, 20, 24, 31, 40 };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("RGBA", 700, 440);
  const gint hole = 2 * (gint) ceil (5 * sigmas[__i__ / 2]) + 9;
  g_autoptr (Picture) in = picture_new_checkers (&info, 999, 999);
  Effect effect = blur_by_default (sigmas[__i__ / 2]);

  for (gint i = 0; i < 3; i++) {
    const Component color = picture_component (in, i);

    for (gint at = 0; at < hole * hole; at++)
      component_set_code (&color, 13 + at % hole, 13 + at / hole, 255);
  }
  picture_make_opaque (in);
  picture_fill_alpha (in, (Box) { 13, 13, hole, hole }, 0);
  effect.alpha_mode = __i__ % 2 ? "premultiply" : "auto";
  backend_set_effect (backend, &effect, &info);

  g_autoptr (Picture) out = backend_run_in_tiles (backend, in, 1000, 1000);

  assert_within_a_code (&effect, in, out);
}
GST_END_TEST

/* With a black or a white box at the top left. */
static Picture *
blur_beside_box (ConvBackend *backend, const GstVideoInfo *info, Box box,
    gint code, gboolean is_clear)
{
  g_autoptr (Picture) in = picture_new_noise (info, 0, 255);
  const Component light = picture_component (in, 0);

  picture_make_opaque (in);
  picture_fill_alpha (in, box, is_clear ? 0 : 255);
  for (gint at = 0; at < box.width * box.height; at++)
    component_set_code (&light, at % box.width, at / box.width, code);
  return backend_run_in_tiles (backend, in, 1000, 1000);
}

/* Some of these blurs are downsampled only without weights, and the splines
 * reach further than the taps. */
static void
check_no_byte_changes (gint index, const gchar *alpha_mode)
{
  static const gint blurs[][2] = { { 9, -1 }, { 16, -1 }, { 20, 60 },
    { 40, 110 } };
  const gboolean is_clear = index % 3 == 0;
  const GstVideoInfo info =
      video_info (index % 3 < 2 ? "RGBA" : "NV12", 800, 600);
  const Box box = { 0, 0, 256, 256 + 3 * index };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Boxes) boxes = boxes_new ("outside", 0);
  const gint *blur = blurs[index / 3];
  Effect effect = blur_by_default (blur[0]);

  boxes_add (boxes, box.x, box.y, box.width, box.height);
  effect.radius = blur[1];
  effect.alpha_mode = alpha_mode;
  effect.boxes = is_clear ? NULL : boxes;
  backend_set_effect (backend, &effect, &info);

  g_autoptr (Picture) dark = blur_beside_box (backend, &info, box, 0, is_clear);
  g_autoptr (Picture) bright =
      blur_beside_box (backend, &info, box, 255, is_clear);
  const Component first = picture_component (dark, 0);
  const Component second = picture_component (bright, 0);
  gint changed = 0;

  for (gint at = 0; at < info.width * info.height; at++) {
    const ConvPoint p = { at % info.width, at / info.width };

    changed += (p.x >= box.width || p.y >= box.height) &&
        component_code (&first, p.x, p.y) != component_code (&second, p.x, p.y);
  }
  assert_equals_int (changed, 0);
}

GST_START_TEST (pixels_without_weight_change_no_byte_elsewhere)
{
  check_no_byte_changes (__i__, "premultiply");
  /* `auto` gives transparent pixels a trace of weight, which may tip a rounding
   * unless the CPU runs the blur in two sweeps. */
  if (!route_is_cuda () && __i__ < 9)
    check_no_byte_changes (__i__, "auto");
}
GST_END_TEST

static Suite *
steps_suite (void)
{
  Suite *suite = suite_create ("steps");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, any_steps_hold_on_stripes_and_edges, 0, N_FORMATS);
  tcase_add_loop_test (
      tcase, deep_blurs_do_not_drift_on_dark_or_bright_noise, 0, 6);
  tcase_add_loop_test (
      tcase, a_wide_blur_lends_no_color_beyond_its_radius, 0, 10);
  tcase_add_loop_test (suite_add_case (suite, "large"),
      pixels_without_weight_change_no_byte_elsewhere, 0, 12);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, steps_suite);
}
