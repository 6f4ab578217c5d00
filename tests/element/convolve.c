/* SPDX-License-Identifier: MIT */

/* The kernel step, responses and alpha modes against the reference, on every
 * route. */

#include <math.h>

#include "tests/support/filter.h"

GST_START_TEST (random_sizes_kernels_shapes_borders_and_anchors)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 40; i++) {
    const gint width = g_rand_int_range (rand, 1, i % 4 == 0 ? 12 : 300);
    GstVideoInfo info =
        video_info (formats[__i__], width, g_rand_int_range (rand, 1, 70));
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    const Effect effect = random_effect (rand, kernel);

    info.colorimetry.range =
        i % 2 ? info.colorimetry.range : GST_VIDEO_COLOR_RANGE_0_255;
    video_info_pad (&info, g_rand_int_range (rand, 0, 20), i % 5 == 3);
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (every_shape_border_and_flip)
{
  static const gint sizes[][2] = { { 3, 3 }, { 4, 2 }, { 5, 5 }, { 6, 11 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 37, 19);

  for (gint i = 0; i < 2 * 4 * 2 * N_SHAPES * N_BORDERS; i++) {
    const gint *size = sizes[i / 2 % 4];
    g_autoptr (Kernel) kernel = i % 2
        ? kernel_new_noise (size[0], size[1])
        : kernel_new_noise_axes (size[0], size[1]);
    Effect effect = effect_with_kernel (kernel);

    kernel->correlate = i / 8 % 2;
    kernel->shape = shapes[i / 16 % N_SHAPES];
    effect.border = borders[i / 16 / N_SHAPES];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (every_anchor)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 21, 13);
  g_autoptr (Kernel) kernel = kernel_new_noise (4, 4);
  const Effect effect = effect_with_kernel (kernel);

  for (gint i = 0; i < 4 * 5 * 5; i++) {
    kernel->anchor_x = i % 5 - 1;
    kernel->anchor_y = i / 5 % 5 - 1;
    kernel->correlate = i / 25 % 2;
    kernel->response = i / 50 ? "magnitude" : "linear";
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (every_response_and_alpha_mode)
{
  static const gchar *const responses[] = { "linear", "absolute", "magnitude" };
  static const gdouble taps[] = { 0.6, -0.3, 0.1, 0.9, 0.2, -1.1, 0.4, 0.3,
    -0.5 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (formats[__i__], 35, 18);
  g_autoptr (Kernel) kernel = kernel_new (3, 3, taps);

  kernel->gain = 0.7;
  kernel->bias = 0.2;
  for (gint i = 0; i < 2 * 3 * N_ALPHA_MODES * N_SHAPES; i++) {
    Effect effect = effect_with_kernel (kernel);

    effect.sigma = i % 2 ? 0.7 : 0;
    kernel->response = responses[i / 2 % 3];
    effect.alpha_mode = alpha_modes[i / 6 % N_ALPHA_MODES];
    kernel->shape = shapes[i / 6 / N_ALPHA_MODES];
    effect.border = borders[i % N_BORDERS];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (gain_bias_and_alpha_modes_need_no_kernel)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 35, 18);
  g_autoptr (Kernel) none = kernel_new (0, 0, NULL);

  for (gint i = 0; i < 16 * N_ALPHA_MODES; i++) {
    Effect effect = effect_with_kernel (none);

    effect.sigma = i & 1 ? -1.5 : 0;
    none->response = i & 2 ? "absolute" : "linear";
    none->gain = i & 4 ? -0.8 : 1;
    none->bias = i & 8 ? 0.9 : 0;
    effect.alpha_mode = alpha_modes[i / 16];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

/* To both sides of each size at which another kernel, band or chunk begins. */
GST_START_TEST (sizes_of_matrices)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 2 }, { 7, 7 }, { 15, 3 },
    { 16, 3 }, { 17, 4 }, { 18, 2 }, { 49, 3 }, { 50, 2 }, { 2, 120 },
    { 255, 7 }, { 3, 255 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 291, 37);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Kernel) kernel =
        kernel_new_noise (sizes[i / 2][0], sizes[i / 2][1]);
    Effect effect = effect_with_kernel (kernel);

    kernel->shape = shapes[i % 2];
    effect.border = borders[i % N_BORDERS];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

/* A full output may have whole tiles that lie past the input. */
GST_START_TEST (outputs_that_outgrow_a_tile)
{
  static const gint widths[] = { 60, 64, 250, 256, 511 };
  g_autoptr (Filter) filter = filter_new_on_route ();

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (widths) * N_BORDERS; i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], widths[i / 2 / N_BORDERS], 14);
    g_autoptr (Kernel) kernel =
        i % 2 ? kernel_new_noise (20, 6) : kernel_new_noise_axes (20, 23);
    Effect effect = effect_with_kernel (kernel);

    kernel->shape = "full";
    effect.border = borders[i / 2 % N_BORDERS];
    effect.alpha_mode = "filter";
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (the_largest_kernels)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 19, 9);
  g_autoptr (Kernel) matrix = kernel_new_noise (255, 255);
  g_autoptr (Kernel) row = kernel_new_noise_axes (4095, 1);
  g_autoptr (Kernel) column = kernel_new_noise_axes (2, 4095);
  const Kernel *kernels[] = { matrix, row, column };

  row->anchor_x = 4094;
  column->anchor_y = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (kernels); i++) {
    Effect effect = effect_with_kernel (kernels[i]);

    effect.border = borders[(i + __i__) % N_BORDERS];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

/* Alternating signs: the whole gain is just under 2^18 / 255, and the sums of a
 * nearly flat picture stay in range. */
GST_START_TEST (huge_taps_with_a_tiny_gain)
{
  static const gint sides[] = { 3, 3, 5, 9, 13 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 67, 35);

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++) {
    g_autoptr (Kernel) kernel = kernel_new_noise (sides[i], sides[i]);
    const Effect effect = effect_with_kernel (kernel);

    kernel->taps[1] = 1e9;
    kernel->gain = 1e-9;
    kernel->response = i == 0 ? "magnitude" : "linear";
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (the_highest_gain_that_is_promised)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 70, 40);
  g_autoptr (Picture) in = picture_new_noise (&info, 254, 255);

  for (gint side = 2; side <= 20; side += 6) {
    g_autoptr (Kernel) kernel = kernel_new_noise (side, side);
    const Effect effect = effect_with_kernel (kernel);
    gdouble magnitudes = 0;

    for (gint i = 0; i < side * side; i++) {
      kernel->taps[i] -= 1.0 / side / side;
      magnitudes += fabs (kernel->taps[i]);
    }
    for (gint i = 0; i < side * side; i++)
      kernel->taps[i] /= magnitudes;
    kernel->gain = 1000;
    kernel->bias = 0.5;
    filter_set_effect (filter, &effect);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

/* Whole numbers are less than a code from a whole result only if they are it.
 */
GST_START_TEST (whole_taps_give_exact_results)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (layouts[__i__], 70, 40);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 3);

  for (gint side = 2; side <= 9; side++) {
    g_autoptr (Kernel) kernel = kernel_new (side, side, NULL);
    const Effect effect = effect_with_kernel (kernel);

    for (gint i = 0; i < side * side; i++)
      kernel->taps[i] = g_rand_int_range (rand, -4, 6);
    filter_set_effect (filter, &effect);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_within_a_code (&effect, in, out);
  }
}
GST_END_TEST

GST_START_TEST (noise_gets_the_nearest_code_without_drift)
{
  static const gint codes[][2] = { { 0, 255 }, { 0, 15 }, { 240, 255 } };
  static const gdouble ties[] = { 0.25, 0.5, 0.25, 0.25, 0, 0.25, 0, 0.5, 0 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 160, 100);
  Kernel *kernels[] = { kernel_new (3, 1, ties), kernel_new (3, 2, ties + 3),
    kernel_new_noise (3, 3), kernel_new_noise (5, 5), kernel_new_noise (7, 7),
    kernel_new_noise (21, 15), kernel_new_noise_axes (3, 3),
    kernel_new_noise_axes (14, 30) };

  for (gsize i = 0; i < G_N_ELEMENTS (kernels); i++) {
    const Effect effect = effect_with_kernel (kernels[i]);

    filter_set_effect (filter, &effect);
    for (gsize j = 0; j < G_N_ELEMENTS (codes); j++) {
      g_autoptr (Picture) in =
          picture_new_noise (&info, codes[j][0], codes[j][1]);
      g_autoptr (Picture) out = filter_apply (filter, in);

      assert_accurate_on_noise (&effect, in, out);
    }
    kernel_free (kernels[i]);
  }
}
GST_END_TEST

/* Rounding the blur to codes would be many codes off after this gain. */
GST_START_TEST (nothing_is_rounded_between_blur_and_kernel)
{
  static const gdouble laplacian[] = { 0, 1, 0, 1, -4, 1, 0, 1, 0 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 90, 60);
  g_autoptr (Kernel) kernel = kernel_new (3, 3, laplacian);
  Effect effect = effect_with_kernel (kernel);

  effect.sigma = 3;
  kernel->gain = 20;
  kernel->bias = 0.5;
  filter_check (filter, &effect, &info);
}
GST_END_TEST

/* One pass each, so together they look like a separable filter. */
GST_START_TEST (a_blur_and_a_kernel_each_extend_their_own_input)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 9, 7);

  for (gint i = 0; i < 2 * 9 * N_SHAPES * N_BORDERS; i++) {
    g_autoptr (Kernel) kernel = kernel_new (3, 3, NULL);
    Effect effect = effect_with_kernel (kernel);

    effect.sigma = i % 2;
    effect.sigma_y = 1 - i % 2;
    kernel->taps[i / 2 % 9] = 1;
    kernel->shape = shapes[i / 18 % N_SHAPES];
    effect.border = borders[i / 18 / N_SHAPES];
    filter_check (filter, &effect, &info);
  }
}
GST_END_TEST

GST_START_TEST (four_k)
{
  static const gint sides[N_LAYOUTS] = { 7, 3, 15, 5, 4, 3, 5, 2 };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 3840, 2160);
  g_autoptr (Kernel) kernel = kernel_new_noise (sides[__i__], sides[__i__]);
  const Effect effect = effect_with_kernel (kernel);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  kernel->shape = shapes[__i__ % N_SHAPES];
  filter_set_effect (filter, &effect);

  g_autoptr (Picture) out = filter_apply (filter, in);

  fail_unless (accuracy_holds_on_noise (
      reference_compare (&effect, &in->frame, &out->frame, 11)));
}
GST_END_TEST

GST_START_TEST (the_longest_sides_can_grow)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo wide = video_info (layouts[__i__], 16384, 2);
  const GstVideoInfo tall = video_info (layouts[__i__], 2, 16384);
  g_autoptr (Kernel) matrix = kernel_new_noise (4, 4);
  g_autoptr (Kernel) axes = kernel_new_noise_axes (4, 4);

  matrix->shape = axes->shape = "full";
  for (gint i = 0; i < 4; i++) {
    const Effect effect = effect_with_kernel (i % 2 ? matrix : axes);

    filter_check (filter, &effect, i / 2 ? &tall : &wide);
  }
}
GST_END_TEST

static Suite *
convolve_suite (void)
{
  Suite *suite = suite_create ("convolve");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (
      small, random_sizes_kernels_shapes_borders_and_anchors, 0, N_FORMATS);
  tcase_add_loop_test (small, every_shape_border_and_flip, 0, N_LAYOUTS);
  tcase_add_loop_test (small, every_anchor, 0, N_LAYOUTS);
  tcase_add_loop_test (small, every_response_and_alpha_mode, 0, N_FORMATS);
  tcase_add_loop_test (
      small, gain_bias_and_alpha_modes_need_no_kernel, 0, N_LAYOUTS);
  tcase_add_loop_test (small, sizes_of_matrices, 0, N_LAYOUTS);
  tcase_add_loop_test (small, outputs_that_outgrow_a_tile, 0, N_LAYOUTS);
  tcase_add_loop_test (small, the_largest_kernels, 0, N_LAYOUTS);
  tcase_add_loop_test (small, huge_taps_with_a_tiny_gain, 0, N_BYTE_LAYOUTS);
  tcase_add_loop_test (
      small, the_highest_gain_that_is_promised, 0, N_BYTE_LAYOUTS);
  tcase_add_loop_test (small, whole_taps_give_exact_results, 0, N_LAYOUTS);
  tcase_add_loop_test (
      small, nothing_is_rounded_between_blur_and_kernel, 0, N_BYTE_LAYOUTS);
  tcase_add_loop_test (
      large, noise_gets_the_nearest_code_without_drift, 0, N_LAYOUTS);
  tcase_add_loop_test (
      large, a_blur_and_a_kernel_each_extend_their_own_input, 0, N_LAYOUTS);
  tcase_add_loop_test (large, four_k, 0, N_LAYOUTS);
  tcase_add_loop_test (large, the_longest_sides_can_grow, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, convolve_suite);
}
