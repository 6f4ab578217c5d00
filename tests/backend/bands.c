/* SPDX-License-Identifier: MIT */

/* Frames that cross the bus in bands. */

#include "cuda/runtime/bands.h"
#include "cpu/paths/path.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"

typedef struct {
  GstVideoInfo info;
  Kernel *kernel;
  Effect effect;
} Work;

static void
work_clear (Work *work)
{
  kernel_free (work->kernel);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

/* Every border with every shape in order, and kernels from one tap to taller
 * than the frame. */
static Work
choose_work (const gchar *format, gint trial, GRand *rand)
{
  static const gint tall[] = { 1, 2, 3, 16, 45, 130, 400 };
  Work work = { video_info (format, 37, g_rand_int_range (rand, 90, 200)) };
  const gint rows = tall[trial % G_N_ELEMENTS (tall)];
  const gchar *shape = shapes[trial / N_BORDERS % N_SHAPES];

  work.kernel =
      rows > 45 ? kernel_new_noise_axes (2, rows) : kernel_new_noise (3, rows);
  work.kernel->anchor_y = g_rand_int_range (rand, -1, rows);
  if (rows <= work.info.height || !g_str_equal (shape, "valid"))
    work.kernel->shape = shape;
  work.effect =
      trial % 11 == 0 ? random_blur (rand) : random_effect (rand, work.kernel);
  work.effect.border = borders[trial % N_BORDERS];
  if (g_rand_boolean (rand))
    random_add_color (rand, &work.effect);
  if (g_str_equal (work.kernel->shape, "same") && g_rand_boolean (rand))
    work.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  return work;
}

#define TRIALS (7 * N_BORDERS * N_SHAPES)

static Picture *
run_whole (ConvBackend *backend, const Work *work, const Picture *in)
{
  const GstVideoInfo info = video_info_after (&work->effect, &work->info);
  Picture *out = picture_new (&info);
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);

  backend_run_frame (backend, &source, &target);
  return out;
}

/* Returns the rows of pixels that it has copied. */
static gint
copy_inputs (const ConvLayout *layout, const ConvBand *band,
    const Picture *from, Picture *to)
{
  gint rows = 0;

  for (gint i = 0; i < band->n_inputs; i++) {
    for (gint plane = 0; plane < layout->n_planes; plane++) {
      const ConvRect bytes =
          conv_layout_plane_window (layout, plane, band->inputs[i]);

      for (gint y = bytes.y; y < bytes.y + bytes.height; y++)
        memcpy (picture_row (to, plane, y), picture_row (from, plane, y),
            bytes.width);
    }
    rows += band->inputs[i].height;
  }
  return rows;
}

GST_START_TEST (each_band_has_its_input_and_no_row_comes_twice)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  /* The CPU's downsampled path reads beyond the taps, and no band is cut for
   * it. */
  if (!route_is_cuda ())
    backend->forced = &conv_cpu_path_lines_f32.parent;
  for (gint trial = 0; trial < TRIALS; trial++) {
    g_auto (Work) work = choose_work (layouts[__i__], trial, rand);

    backend_set_effect (backend, &work.effect, &work.info);

    g_autoptr (Picture) in = picture_new_noise (&work.info, 0, 255);
    g_autoptr (Picture) arrived = picture_new (&work.info);
    g_autoptr (Picture) whole = run_whole (backend, &work, in);
    g_autoptr (Picture) banded = picture_new (&whole->frame.info);
    const ConvFrame source = picture_as_frame (arrived);
    const ConvFrame target = picture_as_frame (banded);
    const ConvPlan *plan = backend->plan;
    ConvBand bands[CONV_MAX_BANDS];
    const gint count = conv_bands_cut (plan, conv_layout_rect (&plan->out),
        g_rand_int_range (rand, 1, 40), trial % 3 * 10, bands);
    gint rows = 0;

    for (gint i = 0; i < count; i++) {
      rows += copy_inputs (&plan->in, &bands[i], in, arrived);
      backend_run_window (backend, &source, &target, bands[i].window);
    }
    fail_unless (
        pictures_equal (whole, banded), "%s", effect_describe (&work.effect));
    fail_unless (rows <= work.info.height);
  }
}
GST_END_TEST

GST_START_TEST (the_first_band_does_not_wait_for_the_whole_frame)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("NV12", 64, 1000);
  Effect blur = blur_with_sigma (2);
  ConvBand bands[CONV_MAX_BANDS];
  gint rows = 0;

  blur.border = borders[__i__];
  backend_set_effect (backend, &blur, &info);
  assert_equals_int (conv_bands_cut (backend->plan,
                         conv_layout_rect (&backend->plan->out), 100, 0, bands),
      10);
  for (gint i = 0; i < bands[0].n_inputs; i++)
    rows += bands[0].inputs[i].height;
  fail_unless (rows > 100 && rows <= 130, "%d", rows);
}
GST_END_TEST

/* Another picture goes through in between, so that a row that comes late is a
 * wrong one. */
static void
check_banding (ConvBackend *backend, const Work *work, gint band_rows)
{
  g_autoptr (Picture) in = picture_new_noise (&work->info, 0, 255);
  g_autoptr (Picture) other = picture_new (&work->info);
  g_autofree gchar *rows = g_strdup_printf ("%d", band_rows);

  backend_set_effect (backend, &work->effect, &work->info);
  g_setenv ("CUDACONV_BAND_ROWS", "9999", TRUE);

  g_autoptr (Picture) whole = run_whole (backend, work, in);

  picture_free (run_whole (backend, work, other));
  g_setenv ("CUDACONV_BAND_ROWS", rows, TRUE);

  g_autoptr (Picture) banded = run_whole (backend, work, in);

  g_unsetenv ("CUDACONV_BAND_ROWS");
  fail_unless (
      pictures_equal (whole, banded), "%s", effect_describe (&work->effect));
}

GST_START_TEST (banding_changes_no_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (3);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint trial = 0; trial < TRIALS; trial++) {
    g_auto (Work) work = choose_work (layouts[__i__], trial, rand);

    check_banding (backend, &work, g_rand_int_range (rand, 1, 60));
  }
}
GST_END_TEST

/* Downsampling reads some cells past the taps. */
GST_START_TEST (bands_of_a_wide_blur_wait_for_whole_cells)
{
  static const gdouble sigmas[] = { 20, 40, 200, 400 };
  g_autoptr (ConvBackend) backend = route_backend_new (3);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sigmas); i++) {
    Work work = { .info = video_info (layouts[__i__], 500, 4000),
      .effect = blur_with_sigma (sigmas[i / 2]) };

    work.effect.border = borders[(i + __i__) % N_BORDERS];
    if (i % 2)
      work.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    check_banding (backend, &work, 250);
  }
}
GST_END_TEST

static Suite *
bands_suite (void)
{
  Suite *suite = suite_create ("bands");
  TCase *tcase = suite_add_case (suite, "small");

  if (route_is_cuda ()) {
    tcase_add_loop_test (tcase, banding_changes_no_byte, 0, N_LAYOUTS);
    tcase_add_loop_test (
        tcase, bands_of_a_wide_blur_wait_for_whole_cells, 0, N_LAYOUTS);
  } else {
    tcase_add_loop_test (
        tcase, each_band_has_its_input_and_no_row_comes_twice, 0, N_LAYOUTS);
    tcase_add_loop_test (
        tcase, the_first_band_does_not_wait_for_the_whole_frame, 0, N_BORDERS);
  }
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, bands_suite);
}
