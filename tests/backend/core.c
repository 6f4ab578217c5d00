/* SPDX-License-Identifier: MIT */

/* The parts of core/ whose faults no picture on a CPU would show. */

#include "core/general/schedule.h"
#include "core/precision/fixed.h"
#include "core/precision/half.h"
#include "core/region/boxes.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"

GST_START_TEST (halves_have_their_ieee_bits)
{
  static const struct {
    gdouble value;
    guint16 bits;
  } cases[] = {
    { 0, 0x0000 },
    { 1, 0x3c00 },
    { -2, 0xc000 },
    { 1.0 / 3, 0x3555 },
    { 65504, 0x7bff },
    { 0x1p-14, 0x0400 },
    { 0x1p-24, 0x0001 },
    { 0x1p-26, 0x0000 },
    { 0x1p-14 - 0x1p-26, 0x0400 }, /* rounds up to a normal number */
    { 1 - 0x1p-13, 0x3c00 },       /* rounds up to the next exponent */
    { 1 + 0x1p-11, 0x3c00 },       /* ties go to even */
    { 1 + 0x3p-11, 0x3c02 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_equals_int_hex (
        conv_half_bits (conv_half_round (cases[i].value)), cases[i].bits);
}
GST_END_TEST

static gboolean
half_suffices (gdouble sigma, gdouble amount)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  Effect blur = blur_with_sigma (sigma);
  ConvHalfTaps taps;

  blur.amount = amount;

  const ConvPlaneOperation *op = backend_plan_gray (backend, &blur);

  return conv_half_round_taps (op, &op->filter, &taps);
}

GST_START_TEST (half_precision_serves_blurs_but_not_strong_sharpening)
{
  for (gint tenths = 1; tenths <= 160; tenths++) {
    fail_unless (half_suffices (tenths / 10.0, 1));
    fail_unless (half_suffices (-tenths / 10.0, 2));
    fail_if (half_suffices (-MAX (tenths, 2) / 10.0, 16));
  }
}
GST_END_TEST

static gboolean
runs_as_two_passes (const Kernel *kernel)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const Effect effect = effect_with_kernel (kernel);
  const ConvPlaneOperation *op = backend_plan_gray (backend, &effect);

  return conv_filter_is_separable (&op->filter);
}

GST_START_TEST (a_product_is_found_unless_that_would_show)
{
  g_autoptr (Kernel) kernel =
      kernel_multiply_out (kernel_new_noise_axes (20, 15));

  fail_unless (runs_as_two_passes (kernel));
  for (gint i = 0; i < 20 * 15; i++)
    kernel->taps[i] = (gfloat) kernel->taps[i];
  fail_unless (runs_as_two_passes (kernel));
  kernel->taps[0] += 1e-6;
  fail_unless (runs_as_two_passes (kernel));
  kernel->gain = 500;
  fail_if (runs_as_two_passes (kernel));
}
GST_END_TEST

GST_START_TEST (fixed_taps_get_the_digits_that_they_need)
{
  static const gdouble whole[] = { 3, -7, 0, 126 };
  static const gdouble real[] = { 0.31831, -0.27183, 0.14142, 0.81206 };
  static const struct {
    const gdouble *weights;
    gdouble gain;
    gint digits;
  } cases[] = { { whole, 1, 1 }, { real, 1, 2 }, { real, 100, 3 },
    { real, 1e6, 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ConvTaps) taps = conv_taps_new (0, 0, 2, 2);

    memcpy (taps->weights, cases[i].weights, sizeof whole);

    g_autoptr (ConvFixed) fixed = conv_fixed_new (taps, cases[i].gain);

    assert_equals_int (fixed ? fixed->digits : 0, cases[i].digits);
    for (gint j = 0; fixed && j < 4; j++) {
      gdouble tap = 0;

      for (gint digit = 0; digit < fixed->digits; digit++)
        tap +=
            ldexp (conv_fixed_digit (fixed->multiples[j], digit) * fixed->unit,
                8 * digit);
      fail_unless (fabs (tap - taps->weights[j]) * 255 * cases[i].gain < 0.01);
    }
  }
}
GST_END_TEST

GST_START_TEST (rounding_clamps_and_ties_go_to_even)
{
  static const gfloat values[] = { -7, 0.5F, 1.5F, 2.5F, 2.51F, 254.5F, 300 };
  static const gint codes[] = { 0, 0, 2, 2, 3, 254, 255 };

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    assert_equals_int (conv_round_code (values[i], 255), codes[i]);
}
GST_END_TEST

/* With the wrap border too, where the band's input lies at both ends. */
GST_START_TEST (a_band_needs_only_its_own_rows)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("GRAY8", 500, 1000);
  Effect blur = blur_with_sigma (-2);
  ConvStages stages = { 0 };
  ConvSchedule schedule;

  blur.border = borders[__i__];
  backend_set_effect (backend, &blur, &info);
  conv_stages_add (&stages, backend->plan, backend->plan->operations);
  conv_schedule_init (
      &schedule, &stages, stages.count - 1, (ConvRect) { 0, 0, 500, 50 }, 1);

  assert_equals_int (stages.at[0].kind, CONV_STAGE_LOAD);
  assert_equals_int (schedule.windows[0].width, 500);
  assert_equals_int (schedule.windows[0].height,
      g_str_equal (blur.border, "wrap") ? 6 + 50 + 6 : 50 + 6);
  conv_stages_clear (&stages);
}
GST_END_TEST

/* The reference that all other tests rely on must be able to fail them. */
GST_START_TEST (the_reference_notices_faults)
{
  const GstVideoInfo info = video_info ("GRAY8", 64, 64);
  const Effect none = blur_with_sigma (0);
  const Effect slight = blur_with_sigma (0.3);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 200);
  g_autoptr (Picture) out = picture_new_noise (&info, 0, 200);

  fail_unless (accuracy_holds_on_noise (picture_compare (&none, in, out)));
  fail_if (accuracy_is_within_a_code (picture_compare (&slight, in, out)));
  picture_row (out, 0, 63)[63]++;
  fail_if (accuracy_is_within_a_code (picture_compare (&none, in, out)));
}
GST_END_TEST

GST_START_TEST (the_reference_notices_unused_bits_and_tinted_gray)
{
  const GstVideoInfo info = video_info ("P010_10LE", 8, 8);
  const Effect luma = effect_with_color ("luma");
  g_autoptr (Picture) in = picture_new_noise (&info, 128, 128);
  g_autoptr (Picture) out = picture_new_noise (&info, 128, 128);
  const Component cr = picture_component (out, 2);

  fail_unless (accuracy_holds_on_noise (picture_compare (&luma, in, out)));
  component_set_code (&cr, 3, 3, 513);
  fail_if (accuracy_is_within_a_code (picture_compare (&luma, in, out)));
  component_set_code (&cr, 3, 3, 512);
  picture_row (out, 0, 7)[14]++;
  fail_if (accuracy_is_within_a_code (picture_compare (&luma, in, out)));
}
GST_END_TEST

/* A path that lists a conversion must not be handed what it does not list. */
GST_START_TEST (a_conversion_has_its_other_features_too)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Kernel) kernel = kernel_new_noise (3, 3);
  const GstVideoInfo info = video_info ("RGBA64_LE", 8, 8);
  Effect effect = effect_with_color ("rgby");

  kernel->response = "magnitude";
  effect.kernel = kernel;
  backend_set_effect (backend, &effect, &info);
  assert_equals_int_hex (backend->plan->operations[0].features,
      CONV_FEATURE_CONVERSION | CONV_FEATURE_WORDS | CONV_FEATURE_MATRIX |
          CONV_FEATURE_MAGNITUDE);
}
GST_END_TEST

static gboolean
is_in_a_box (const ConvMask *mask, gint x, gint y)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const ConvBox box = conv_mask_part (mask, i)->box;

    if (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)
      return TRUE;
  }
  return FALSE;
}

GST_START_TEST (an_outside_mask_is_clear_once_each_pixel_is_in_a_box)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const ConvSize size = { 1 + __i__ % 7, 1 + __i__ / 7 };
  const ConvRegions regions = { CONV_REGION_OUTSIDE, .feather = __i__ % 3 };
  g_autoptr (ConvMask) mask = conv_mask_new (&regions, size);

  for (gboolean is_full = FALSE; !is_full;) {
    ConvArea area;

    fail_if (conv_mask_is_clear (mask));
    area.x = g_rand_int_range (rand, -4, size.width + 2);
    area.y = g_rand_int_range (rand, -4, size.height + 2);
    area.width = g_rand_int_range (rand, 1, 6);
    area.height = g_rand_int_range (rand, 1, 6);
    conv_mask_add (mask, area);
    is_full = TRUE;
    for (gint i = 0; i < size.width * size.height; i++)
      is_full &= is_in_a_box (mask, i % size.width, i / size.width);
  }
  fail_unless (conv_mask_is_clear (mask));
}
GST_END_TEST

static Suite *
core_suite (void)
{
  Suite *suite = suite_create ("core");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, halves_have_their_ieee_bits);
  tcase_add_test (tcase, half_precision_serves_blurs_but_not_strong_sharpening);
  tcase_add_test (tcase, a_product_is_found_unless_that_would_show);
  tcase_add_test (tcase, fixed_taps_get_the_digits_that_they_need);
  tcase_add_test (tcase, rounding_clamps_and_ties_go_to_even);
  tcase_add_loop_test (tcase, a_band_needs_only_its_own_rows, 0, N_BORDERS);
  tcase_add_loop_test (
      tcase, an_outside_mask_is_clear_once_each_pixel_is_in_a_box, 0, 49);
  tcase_add_test (tcase, a_conversion_has_its_other_features_too);
  tcase_add_test (tcase, the_reference_notices_faults);
  tcase_add_test (tcase, the_reference_notices_unused_bits_and_tinted_gray);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, core_suite);
}
