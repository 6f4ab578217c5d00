/* SPDX-License-Identifier: MIT */

/* The CPU's path in int16 fixed point: what it takes, and where its rounding or
 * its sums could go wrong. */

#include "core/picture/tiling.h"
#include "cpu/paths/int16_taps.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"

static gboolean
processor_has_avx2 (void)
{
  return conv_isa_choose () >= CONV_ISA_AVX2;
}

/* Whether it would on a processor with AVX2. */
static gboolean
takes_int16 (const Effect *effect)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("RGBA", 64, 64);

  backend_set_effect (backend, effect, &info);

  ConvInt16Taps taps;
  const gboolean fits =
      conv_int16_taps_init (&taps, &backend->plan->operations[0].plane);

  if (fits)
    conv_int16_taps_clear (&taps);
  assert_equals_int (
      g_str_equal (
          backend->sweeps[CONV_SWEEP_EVEN].chosen[0]->name, "lines_i16"),
      fits && processor_has_avx2 ());
  return fits;
}

/* In windows of that size. */
static Picture *
apply (const Effect *effect, const Picture *in, gint width, gint height)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  Picture *out = picture_new (&in->frame.info);
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);

  backend_set_effect (backend, effect, &in->frame.info);

  const ConvTiling tiling = { conv_layout_rect (&backend->plan->out), width,
    height };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    backend_run_window (
        backend, &source, &target, conv_tiling_tile (&tiling, i));
  return out;
}

static Picture *
apply_whole (const Effect *effect, const Picture *in)
{
  return apply (effect, in, in->frame.info.width, in->frame.info.height);
}

static void
check_on_noise (const Effect *effect)
{
  static const gint ranges[][2] = { { 0, 255 }, { 0, 11 }, { 244, 255 } };
  const GstVideoInfo info = video_info ("GRAY8", 201, 121);

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++) {
    g_autoptr (Picture) in =
        picture_new_noise (&info, ranges[i][0], ranges[i][1]);
    g_autoptr (Picture) out = apply_whole (effect, in);

    assert_accurate_on_noise (effect, in, out);
  }
}

/* Without this, a path that declined everything would pass all tests. */
GST_START_TEST (takes_everyday_filters)
{
  static const gdouble sigmas[] = { 0.5, 1, 2, 5, -2 };
  static const gint sides[] = { 2, 3, 5, 15, 31 };

  for (gsize i = 0; i < G_N_ELEMENTS (sigmas); i++) {
    const Effect blur = blur_with_sigma (sigmas[i]);

    fail_unless (takes_int16 (&blur), "sigma %g", sigmas[i]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++) {
    g_autoptr (Kernel) kernel = kernel_new_noise (sides[i], sides[i]);
    const Effect effect = effect_with_kernel (kernel);

    fail_unless (takes_int16 (&effect), "side %d", sides[i]);
  }
}
GST_END_TEST

/* The taps sum to 0, so that the results stay in range for longest. */
GST_START_TEST (gives_way_before_gain_shows_its_errors)
{
  g_autoptr (Kernel) kernel =
      __i__ ? kernel_new_noise_axes (9, 9) : kernel_new_noise (9, 9);
  const Effect effect = effect_with_kernel (kernel);

  (kernel->taps ? kernel->taps : kernel->down)[4] -= 1;
  kernel->bias = 0.5;
  fail_unless (takes_int16 (&effect));
  for (gint gain = 1; gain <= 256; gain *= 2) {
    kernel->gain = gain;
    check_on_noise (&effect);
  }
  fail_if (takes_int16 (&effect));
}
GST_END_TEST

/* Many results are ties, or very nearly, and a small error tips them all. */
GST_START_TEST (ties_do_not_drift)
{
  static const struct {
    gint count;
    gdouble taps[6];
  } rows[] = {
    { 6, { 1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0 } },
    { 3, { 1 / 6.0, 4 / 6.0, 1 / 6.0 } },
    { 3, { 0.1, 0.3, 0.1 } },
    { 4, { 0.167, 0.333, 0.333, 0.167 } },
    { 3, { 0.2501, 0.4998, 0.2501 } },
    { 2, { 0.4999, 0.5001 } },
    { 3, { 0.0001, 0.4998, 0.0001 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    const gint count = rows[i].count;
    g_autoptr (Kernel) kernel =
        kernel_new (__i__ ? 1 : count, __i__ ? count : 1, rows[i].taps);
    const Effect effect = effect_with_kernel (kernel);

    check_on_noise (&effect);
  }
}
GST_END_TEST

/* Neither their sum nor their peak is a power of two. */
GST_START_TEST (whole_taps_round_ties_to_even)
{
  static const gdouble taps[] = { 1, 3, 1 };
  g_autoptr (Kernel) kernel = kernel_new (3, 1, taps);
  const Effect effect = effect_with_kernel (kernel);
  const GstVideoInfo info = video_info ("GRAY8", 2000, 1);

  kernel->gain = 0.5;
  fail_unless (takes_int16 (&effect));

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 100);
  g_autoptr (Picture) out = apply_whole (&effect, in);
  const guint8 *codes = picture_row (in, 0, 0);

  for (gint x = 1; x < info.width - 1; x++) {
    const gint sum = codes[x - 1] + 3 * codes[x] + codes[x + 1];

    assert_equals_int (picture_row (out, 0, 0)[x], (gint) rint (sum / 2.0));
  }
}
GST_END_TEST

/* White under the taps of one sign and black under the others, which gives the
 * middle pixel the largest sum there is. */
static Picture *
picture_new_extreme (const Kernel *kernel, gint sign)
{
  const GstVideoInfo info = video_info ("GRAY8", kernel->columns, kernel->rows);
  Picture *picture = picture_new (&info);

  for (gint y = 0; y < kernel->rows; y++) {
    for (gint x = 0; x < kernel->columns; x++)
      picture_row (picture, 0, y)[x] =
          sign * kernel_tap (kernel, x, y) > 0 ? 255 : 0;
  }
  return picture;
}

static void
check_extremes (Kernel *kernel)
{
  const Effect effect = effect_with_kernel (kernel);

  kernel->correlate = TRUE;
  kernel->gain = 0.4;
  kernel->bias = 0.3;
  fail_unless (takes_int16 (&effect));
  for (gint sign = -1; sign <= 1; sign += 2) {
    g_autoptr (Picture) in = picture_new_extreme (kernel, sign);
    g_autoptr (Picture) out = apply_whole (&effect, in);

    assert_within_a_code (&effect, in, out);
  }
}

GST_START_TEST (no_sum_overflows)
{
  static const gint sides[] = { 3, 4, 8, 33, 97 };
  const gint side = sides[__i__];
  g_autoptr (Kernel) matrix = kernel_new_noise (side, side);
  g_autoptr (Kernel) axes = kernel_new_noise_axes (side, side);

  check_extremes (matrix);
  check_extremes (axes);
  for (gint i = 0; i < side; i++)
    axes->across[i] = axes->down[i] = 1.0 / side;
  check_extremes (axes);
}
GST_END_TEST

GST_START_TEST (upper_and_lower_rows_give_the_same_bytes)
{
  const GstVideoInfo info = video_info (layouts[__i__], 45, 23);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  for (gint i = 0; i < 8; i++) {
    g_autoptr (Kernel) kernel =
        (i % 2 ? kernel_new_noise_axes : kernel_new_noise) (
            3 + i / 4, 3 + i / 2);
    const Effect effect = effect_with_kernel (kernel);
    g_autoptr (Picture) whole = apply_whole (&effect, in);
    g_autoptr (Picture) by_rows = apply (&effect, in, info.width, 1);
    g_autoptr (Picture) by_columns = apply (&effect, in, 1, 3);

    fail_unless (takes_int16 (&effect));
    assert_within_a_code (&effect, in, whole);
    fail_unless (pictures_equal (whole, by_rows));
    fail_unless (pictures_equal (whole, by_columns));
  }
}
GST_END_TEST

static Suite *
int16_suite (void)
{
  Suite *suite = suite_create ("int16");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, takes_everyday_filters);
  tcase_add_loop_test (tcase, gives_way_before_gain_shows_its_errors, 0, 2);
  /* Float sums of sixths tip enough ties to drift by 0.051 code. */
  if (processor_has_avx2 ())
    tcase_add_loop_test (tcase, ties_do_not_drift, 0, 2);
  tcase_add_test (tcase, whole_taps_round_ties_to_even);
  tcase_add_loop_test (tcase, no_sum_overflows, 0, 5);
  tcase_add_loop_test (
      tcase, upper_and_lower_rows_give_the_same_bytes, 0, N_BYTE_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, int16_suite);
}
