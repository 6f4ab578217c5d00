/* SPDX-License-Identifier: MIT */

/* Wide blurs, which a GPU runs on a downsampled grid. Noise hides that grid's
 * errors, so these pictures have the stripes and edges that it renders worst.
 */

#include "core/precision/downsampled.h"
#include "core/precision/spline.h"
#include "tests/support/direct.h"
#include "tests/support/filter.h"

static const gdouble sigmas[] = { 8, 16.1, 21, 32, -45, 90, 250 };

/* Black and white fields of that size, moved by one sample in each component.
 */
static Picture *
picture_new_checkers (const GstVideoInfo *info, gint width, gint height)
{
  Picture *picture = picture_new (info);

  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_COMPONENTS (info); i++) {
    const Component component = picture_component (picture, i);

    for (gint y = 0; y < component.height; y++) {
      for (gint x = 0; x < component.width; x++)
        component_set_code (&component, x, y,
            ((x + i) / width + (y + i) / height) % 2 * component.max);
    }
  }
  return picture;
}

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

/* What reducing, the downsampled taps and interpolating give at `to` for a 1 at
 * `from`. */
static gdouble
respond (const ConvDownsampledAxis *axis, gint from, gint to)
{
  const gint cell = 1 << axis->shift;
  const ConvSplineWeights in =
      conv_spline_weights ((gfloat) (from & (cell - 1)), (gfloat) cell);
  const ConvSplineWeights out =
      conv_spline_weights ((gfloat) (to & (cell - 1)), (gfloat) cell);
  gdouble sum = 0;

  for (gint i = 0; i < CONV_SPLINE_CELLS; i++) {
    for (gint j = 0; j < CONV_SPLINE_CELLS; j++) {
      const gint tap =
          ((from >> axis->shift) - i) - ((to >> axis->shift) - j) - axis->first;

      if (tap >= 0 && tap < axis->count)
        sum += (gdouble) in.of[i] * out.of[j] * axis->taps[tap];
    }
  }
  return sum;
}

/* In shares of white, on the worst picture and at the worst place. */
static gdouble
worst_error (const ConvDownsampledAxis *axis, const ConvTaps *row)
{
  const gint halo = CONV_DOWNSAMPLED_HALO_CELLS << axis->shift;
  gdouble worst = 0;

  for (gint to = 0; to < 1 << axis->shift; to++) {
    gdouble sum = 0;

    for (gint i = -halo; i < row->columns + halo; i++)
      sum += fabs (respond (axis, to + row->left + i, to) -
          (i >= 0 && i < row->columns ? row->weights[i] : 0));
    worst = MAX (worst, sum / 2);
    fail_unless (respond (axis, to + row->left - halo - 1, to) == 0);
    fail_unless (respond (axis, to + row->left + row->columns + halo, to) == 0);
  }
  return worst;
}

GST_START_TEST (the_grid_holds_every_gaussian_on_any_picture)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const gint max = __i__ ? 1023 : 255;

  for (gint sigma = __i__ ? 19 : 8; sigma <= 1024; sigma += 1 + sigma / 16) {
    const Effect blur = blur_with_sigma (sigma);
    const ConvPlaneOperation *op = backend_plan_gray (backend, &blur);
    ConvDownsampledTaps taps;

    fail_unless (
        conv_downsampled_fit (&op->filter, max, 1, &taps), "%d", sigma);
    fail_unless (taps.across.shift > 0);
    fail_unless (
        2 * max * worst_error (&taps.across, op->filter.across) < 0.45);
  }
}
GST_END_TEST

GST_START_TEST (the_grid_declines_taps_that_are_not_smooth)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (Kernel) kernel = kernel_new_noise_axes (301, 301);
  const Effect effect = effect_with_kernel (kernel);
  const ConvPlaneOperation *op = backend_plan_gray (backend, &effect);
  ConvDownsampledTaps taps;

  fail_if (conv_downsampled_fit (&op->filter, 255, 1, &taps));
}
GST_END_TEST

static Suite *
wide_suite (void)
{
  Suite *suite = suite_create ("wide");
  TCase *tcase = suite_add_case (suite, "small");
  /* The CPU has no such grid. One layout keeps these tests themselves checked.
   */
  const gint n_layouts = route_is_cuda () ? N_LAYOUTS : 1;

  tcase_add_loop_test (
      tcase, stripes_and_edges_stay_within_a_code, 0, n_layouts);
  tcase_add_loop_test (
      tcase, axes_that_differ_and_frames_smaller_than_a_cell, 0, n_layouts);
  tcase_add_loop_test (
      tcase, the_grid_holds_every_gaussian_on_any_picture, 0, 2);
  tcase_add_test (tcase, the_grid_declines_taps_that_are_not_smooth);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, wide_suite);
}
