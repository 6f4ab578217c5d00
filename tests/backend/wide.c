/* SPDX-License-Identifier: MIT */

/* Wide blurs, which run on a downsampled grid. Noise hides that grid's
 * errors, so these pictures have the stripes and edges that it renders worst.
 */

#include "core/precision/downsampled.h"
#include "core/precision/spline.h"
#include "tests/support/direct.h"
#include "tests/support/filter.h"

static const gdouble sigmas[] = { 8, 16.1, 21, 32, -45, 90, 250 };

/* Stripes whose period is near a cell's width look flat or wide on the grid. */
GST_START_TEST (stripes_and_edges_stay_within_a_code)
{
  static const gint fields[][2] = { { 2, 999 }, { 999, 2 }, { 4, 999 },
    { 999, 4 }, { 5, 3 }, { 8, 8 }, { 17, 15 }, { 150, 70 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 301, 141);

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autoptr (Picture) in =
        picture_new_checkers (&info, fields[i][0], fields[i][1]);

    for (gsize j = (i + __i__) % 2; j < G_N_ELEMENTS (sigmas); j += 2) {
      Effect blur = blur_with_sigma (sigmas[j]);

      blur.border = borders[(i + j) % N_BORDERS];
      filter_set_effect (filter, &blur);

      g_autoptr (Picture) out = filter_apply (filter, in);

      assert_within_a_code (&blur, in, out);
    }
  }
}
GST_END_TEST

GST_START_TEST (axes_that_differ_and_frames_smaller_than_a_cell)
{
  static const gint sizes[][2] = { { 1, 1 }, { 3, 70 }, { 70, 3 },
    { 1100, 9 } };
  static const Effect blurs[] = {
    { 40, 0, -1, 1, "replicate", "blur" },
    { 0, 40, -1, 1, "zero", "blur" },
    { 60, 2, -1, 1, "reflect", "keep" },
    { 20, 130, -1, 0.5, "mirror", "blur" },
    { 50, -1, 60, 1, "wrap", "keep" },
    { -30, -1, -1, 3, "zero", "blur" },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], sizes[i][0], sizes[i][1]);

    for (gsize j = 0; j < G_N_ELEMENTS (blurs); j++)
      filter_check (filter, &blurs[j], &info);
  }
}
GST_END_TEST

typedef gdouble Weights[CONV_SPLINE_CELLS];

/* What reducing, the downsampled taps and interpolating give at `to` for a 1 at
 * `from`. */
static gdouble
respond (
    const ConvDownsampledAxis *axis, const Weights *weights, gint from, gint to)
{
  const gint cell = 1 << axis->shift;
  gdouble sum = 0;

  for (gint i = 0; i < CONV_SPLINE_CELLS; i++) {
    for (gint j = 0; j < CONV_SPLINE_CELLS; j++) {
      const gint tap =
          ((from >> axis->shift) - i) - ((to >> axis->shift) - j) - axis->first;

      if (tap >= 0 && tap < axis->count)
        sum += weights[from & (cell - 1)][i] * weights[to & (cell - 1)][j] *
            axis->taps[tap];
    }
  }
  return sum;
}

/* In shares of white, on the worst picture and at the worst place. */
static gdouble
worst_error (const ConvDownsampledAxis *axis, const ConvTaps *row)
{
  const gint halo = CONV_DOWNSAMPLED_HALO_CELLS << axis->shift;
  const gint cell = 1 << axis->shift;
  Weights weights[1 << CONV_DOWNSAMPLED_MAX_SHIFT] = { 0 };
  gdouble worst = 0;

  for (gint i = 0; i < cell * CONV_SPLINE_CELLS; i++)
    weights[i % cell][i / cell] = conv_spline_weight (cell, i % cell, i / cell);
  for (gint to = 0; to < cell; to++) {
    gdouble sum = 0;

    for (gint i = -halo; i < row->columns + halo; i++)
      sum += fabs (respond (axis, weights, to + row->left + i, to) -
          (i >= 0 && i < row->columns ? row->weights[i] : 0));
    worst = MAX (worst, sum / 2);
    fail_unless (respond (axis, weights, to + row->left - halo - 1, to) == 0);
    fail_unless (
        respond (axis, weights, to + row->left + row->columns + halo, to) == 0);
  }
  return worst;
}

/* Fits the plan's first operation. */
static gboolean
fit (ConvBackend *backend, const Effect *effect, const gchar *format,
    ConvSteps *steps, ConvDownsampledTaps *taps)
{
  const GstVideoInfo info = video_info (format, 8, 8);

  backend_set_effect (backend, effect, &info);
  fail_unless (
      conv_steps_find (steps, backend->plan, backend->plan->operations));
  return conv_downsampled_fit (steps, taps);
}

GST_START_TEST (the_grid_holds_every_gaussian_on_any_picture)
{
  static const struct {
    const gchar *format;
    gint least_sigma, least_cell;
    gdouble codes; /* for an error of the whole white */
  } depths[] = {
    { "GRAY8", 8, 2, 255 },
    { "GRAY8", 17, 8, 255 },
    { "Y444_10LE", 17, 8, 1023 },
    { "GRAY16_LE", 17, 4, 65535 },
    { "RGBA", 17, 4, 255 * 16 },
  };
  g_autoptr (ConvBackend) backend = route_backend_new (1);

  for (gint sigma = depths[__i__].least_sigma; sigma <= 1024;
      sigma += 1 + sigma / 16) {
    const Effect blur = blur_by_default (sigma);
    ConvSteps steps;
    ConvDownsampledTaps taps;

    fail_unless (
        fit (backend, &blur, depths[__i__].format, &steps, &taps), "%d", sigma);
    fail_unless (
        1 << taps.across.shift >= depths[__i__].least_cell, "%d", sigma);
    fail_unless (2 * depths[__i__].codes *
            worst_error (&taps.across, steps.blur->across) <
        0.45);
  }
}
GST_END_TEST

/* Up to a sigma of 16 the taps end in a step, which refined taps follow best.
 */
GST_START_TEST (refined_taps_allow_larger_cells_from_a_sigma_of_8)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);

  for (gint step = 0; step <= 8 * 12; step++) {
    const Effect blur = blur_with_sigma (8 + step / 12.0);
    ConvSteps steps;
    ConvDownsampledTaps taps;

    fail_unless (fit (backend, &blur, "GRAY8", &steps, &taps));
    conv_downsampled_coarsen (&steps, &taps);
    fail_unless (taps.across.shift + taps.down.shift >= (step % 6 ? 3 : 4),
        "%g", blur.sigma);
    fail_unless (255 *
            (worst_error (&taps.across, steps.blur->across) +
                worst_error (&taps.down, steps.blur->across)) <
        0.45);
  }
}
GST_END_TEST

GST_START_TEST (the_grid_declines_taps_that_are_not_smooth)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Kernel) kernel = kernel_new_noise_axes (1025, 1025);
  const Effect effect = effect_with_kernel (kernel);
  ConvSteps steps;
  ConvDownsampledTaps taps;

  fail_if (fit (backend, &effect, "GRAY8", &steps, &taps));
}
GST_END_TEST

GST_START_TEST (fewer_taps_that_are_not_smooth_get_cells_of_one_sample)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Kernel) kernel = kernel_new_noise_axes (301, 301);
  const Effect effect = effect_with_kernel (kernel);
  ConvSteps steps;
  ConvDownsampledTaps taps;

  fail_unless (fit (backend, &effect, "GRAY8", &steps, &taps));
  assert_equals_int (taps.across.shift, 0);
  assert_equals_int (taps.down.shift, 0);
}
GST_END_TEST

/* Taps beyond 7.5 sigma are left out. */
GST_START_TEST (past_a_sigma_of_16_the_default_radius_is_5_sigma)
{
  static const struct {
    gdouble sigma;
    gint radius, reach;
  } rows[] = { { 16, -1, 48 }, { 16.1, -1, 81 }, { -20, -1, 100 },
    { 20, 60, 60 }, { 1024, -1, 5120 } };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  Effect blur = blur_with_sigma (rows[__i__].sigma);

  blur.radius = rows[__i__].radius;
  blur.sigma_y = 4;

  const ConvSize reach = conv_extent_reach (
      conv_plane_extent (backend_plan_gray (backend, &blur)));

  assert_equals_int (reach.width, rows[__i__].reach);
  assert_equals_int (reach.height, blur.radius < 0 ? 12 : 30);
}
GST_END_TEST

static Suite *
wide_suite (void)
{
  Suite *suite = suite_create ("wide");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, stripes_and_edges_stay_within_a_code, 0, N_LAYOUTS);
  tcase_add_loop_test (
      tcase, axes_that_differ_and_frames_smaller_than_a_cell, 0, N_LAYOUTS);
  tcase_add_loop_test (
      tcase, the_grid_holds_every_gaussian_on_any_picture, 0, 5);
  tcase_add_loop_test (
      tcase, past_a_sigma_of_16_the_default_radius_is_5_sigma, 0, 5);
  tcase_add_test (tcase, refined_taps_allow_larger_cells_from_a_sigma_of_8);
  tcase_add_test (tcase, the_grid_declines_taps_that_are_not_smooth);
  tcase_add_test (
      tcase, fewer_taps_that_are_not_smooth_get_cells_of_one_sample);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, wide_suite);
}
