/* SPDX-License-Identifier: MIT */

/* What core/backend/backend.h promises, on every route. */

#include "core/base/error.h"
#include "core/picture/tiling.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"
#ifdef HAVE_CUDA
#include "tests/support/gpu.h"
#endif

static void
run_window (
    ConvBackend *backend, const Picture *in, Picture *out, ConvRect window)
{
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);

  backend_run_window (backend, &source, &target, window);
}

static Picture *
run_whole (ConvBackend *backend, const Effect *effect, const Picture *in)
{
  const GstVideoInfo info = video_info_after (effect, &in->frame.info);
  Picture *out = picture_new (&info);

  run_window (backend, in, out, conv_layout_rect (&backend->plan->out));
  return out;
}

/* Without this, a tuned path that declined everything would pass all tests. */
GST_START_TEST (route_takes_its_path)
{
  static const Effect blurs[] = {
    { 0.5, -1, -1, 1, "replicate", "blur" },
    { 2, -1, -1, 1, "zero", "keep" },
    { 16, -1, -1, 1, "wrap", "blur" },
    { 3, 0, -1, 0.5, "mirror", "blur" },
    { 0, 3, -1, 1, "reflect", "blur" },
    { -2, -1, -1, 4, "replicate", "blur" },
  };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info (layouts[__i__], 35, 17);

  for (gsize i = 0; i < G_N_ELEMENTS (blurs); i++) {
    backend_set_effect (backend, &blurs[i], &info);
    assert_equals_string (
        backend_path (backend), route_is_general () ? "general" : "tuned");
  }
}
GST_END_TEST

GST_START_TEST (kernels_take_a_tuned_path)
{
  static const gint sides[] = { 1, 2, 3, 5, 7, 20, 31, 255 };
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info (layouts[__i__], 300, 260);

  for (gsize i = 0; i < N_SHAPES * G_N_ELEMENTS (sides); i++) {
    g_autoptr (Kernel) kernel =
        kernel_new_noise (sides[i / N_SHAPES], sides[i / N_SHAPES]);
    Effect effect = effect_with_kernel (kernel);

    kernel->shape = shapes[i % N_SHAPES];
    kernel->response = i % 2 ? "absolute" : "linear";
    kernel->bias = 0.1;
    if (kernel->columns == 3 && i % N_SHAPES == 0)
      kernel->response = "magnitude";
    effect.border = borders[i % N_BORDERS];
    effect.alpha_mode = alpha_modes[i % 7 % 3];
    backend_set_effect (backend, &effect, &info);
    fail_unless (g_str_equal (backend_path (backend), "tuned"), "%s",
        effect_describe (&effect));
  }
}
GST_END_TEST

/* As CUDACONV_PATH=NAME makes it. */
static ConvBackend *
backend_new_forced (const gchar *name)
{
  g_autofree gchar *route = g_strdup (g_getenv ("CUDACONV_PATH"));

  g_setenv ("CUDACONV_PATH", name, TRUE);

  ConvBackend *backend = route_backend_new (1);

  g_setenv ("CUDACONV_PATH", route, TRUE);
  return backend;
}

/* Returns how many of the filters the path took. */
static gint
check_forced_path (const ConvPath *path, const Picture *in)
{
  static const gdouble sigmas[] = { 0, 0.6, 1.3, 5, 11, 20 };
  g_autoptr (ConvBackend) backend = backend_new_forced (path->name);
  g_autoptr (Boxes) subject = boxes_new ("outside", 0);
  gint taken = 0;

  boxes_add (subject, 40, 20, 30, 30);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sigmas); i++) {
    Effect blur = blur_with_sigma (sigmas[i / 2]);

    blur.boxes = i % 2 && blur.sigma > 0 ? subject : NULL;
    backend_set_effect (backend, &blur, &in->frame.info);

    const ConvSweepKind sweep =
        blur.boxes && backend->sweeps[CONV_SWEEP_UNEVEN].plan
        ? CONV_SWEEP_UNEVEN
        : CONV_SWEEP_EVEN;
    g_autoptr (Picture) out = run_whole (backend, &blur, in);

    assert_accurate_on_noise (&blur, in, out);
    if (backend->sweeps[sweep].chosen[0] == path)
      taken++;
    else
      assert_equals_string (backend->sweeps[sweep].chosen[0]->name, "general");
  }
  return taken;
}

/* The rings of four channels need more shared memory than a T4 has. */
static gboolean
is_too_large (const ConvPath *path, const GstVideoInfo *info)
{
#ifdef HAVE_CUDA
  if (g_str_equal (path->name, "pixel_filter") &&
      GST_VIDEO_INFO_N_COMPONENTS (info) == 4) {
    ConvCudaDevice *gpu = gpu_open ();
    const gboolean is_t4 = gpu->max_shared_bytes <= 64 << 10;

    gpu_close (gpu);
    return is_t4;
  }
#endif
  return FALSE;
}

/* Each row of the table, also on filters that an earlier one would take. */
GST_START_TEST (each_path_is_right_when_it_is_forced)
{
  g_autoptr (ConvBackend) usual = route_backend_new (1);
  const GstVideoInfo info = video_info (layouts[__i__], 150, 70);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  for (const ConvPath *const *path = usual->funcs->paths; *path; path++) {
    if (((*path)->needs & ~usual->hardware) == 0)
      fail_unless (
          (check_forced_path (*path, in) == 0) == is_too_large (*path, &info),
          "%s", (*path)->name);
  }
}
GST_END_TEST

static void
check_windows (
    ConvBackend *backend, const Effect *effect, const Picture *in, GRand *rand)
{
  backend_set_effect (backend, effect, &in->frame.info);

  g_autoptr (Picture) whole = run_whole (backend, effect, in);
  g_autoptr (Picture) tiled = picture_new (&whole->frame.info);
  ConvTiling tiling = { conv_layout_rect (&backend->plan->out) };

  tiling.tile_width = g_rand_int_range (rand, 20, 302);
  tiling.tile_height = g_rand_int_range (rand, 10, 142);
  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    run_window (backend, in, tiled, conv_tiling_tile (&tiling, i));
  assert_within_a_code (effect, in, whole);
  fail_unless (pictures_equal (whole, tiled), "%s", effect_describe (effect));
}

GST_START_TEST (windows_change_no_byte)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (layouts[__i__], 301, 141);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  for (gint i = 0; i < 3 * N_BORDERS; i++) {
    Effect blur = random_blur (rand);

    blur.border = borders[i % N_BORDERS];
    check_windows (backend, &blur, in, rand);
  }
  for (gint i = 0; i < 20; i++) {
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    const Effect effect = random_effect (rand, kernel);

    check_windows (backend, &effect, in, rand);
  }
}
GST_END_TEST

GST_START_TEST (windows_change_no_byte_of_colors_and_fields)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 24; i++) {
    GstVideoInfo info = video_info (layouts[__i__], 301, 142);
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    const Effect effects[] = { blur_with_sigma (0), random_blur (rand),
      random_effect (rand, kernel) };
    Effect effect = effects[i % 3];

    if (i % 4 > 0)
      random_add_color (rand, &effect);
    if (i % 4 < 2) {
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
      kernel->shape = "same";
    }

    g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

    check_windows (backend, &effect, in, rand);
  }
}
GST_END_TEST

GST_START_TEST (writes_only_the_window)
{
  static const ConvRect windows[] = { { 0, 0, 1, 1 }, { 1, 1, 1, 1 },
    { 7, 5, 40, 21 }, { 60, 30, 11, 9 }, { 0, 0, 71, 39 }, { 9, 9, 0, 4 } };
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  GstVideoInfo info = video_info (layouts[__i__], 71, 39);
  const Effect blur = blur_with_sigma (2);

  video_info_pad (&info, 5, FALSE);
  backend_set_effect (backend, &blur, &info);

  /* No byte of this code is the poison. */
  g_autoptr (Picture) in = picture_new_noise (&info, 100, 100);

  for (gsize i = 0; i < G_N_ELEMENTS (windows); i++) {
    g_autoptr (Picture) out = picture_new (&info);
    gint64 written = 0;
    gint64 expected = 0;

    run_window (backend, in, out, windows[i]);
    for (gsize byte = 0; byte < info.size; byte++)
      written += out->frame.map[0].data[byte] != PICTURE_POISON;
    for (gint plane = 0; plane < backend->plan->out.n_planes; plane++) {
      const ConvRect bytes =
          conv_layout_plane_window (&backend->plan->out, plane, windows[i]);

      expected += (gint64) bytes.width * bytes.height;
    }
    assert_equals_int64 (written, expected);
  }
}
GST_END_TEST

GST_START_TEST (refuses_a_window_outside_the_frame)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info ("GRAY8", 8, 8);
  const Effect blur = blur_with_sigma (1);
  const ConvFrame frame = { 0 };
  g_autoptr (GError) error = NULL;

  backend_set_effect (backend, &blur, &info);
  fail_if (conv_backend_run (
      backend, &frame, &frame, (ConvRect) { 4, 0, 5, 8 }, &error));
  g_assert_error (error, CONV_ERROR, CONV_ERROR_INVALID);
}
GST_END_TEST

GST_START_TEST (threads_change_no_byte)
{
  g_autoptr (ConvBackend) one = route_backend_new (1);
  g_autoptr (ConvBackend) many = route_backend_new (7);
  const GstVideoInfo info = video_info (layouts[__i__], 701, 333);
  const Effect blur = blur_with_sigma (-2.5);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  backend_set_effect (one, &blur, &info);
  backend_set_effect (many, &blur, &info);

  g_autoptr (Picture) by_one = run_whole (one, &blur, in);
  g_autoptr (Picture) by_many = run_whole (many, &blur, in);

  fail_unless (pictures_equal (by_one, by_many));
}
GST_END_TEST

static Suite *
backend_suite (void)
{
  Suite *suite = suite_create ("backend");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, route_takes_its_path, 0, N_BYTE_LAYOUTS);
  if (!route_is_general ()) {
    tcase_add_loop_test (tcase, kernels_take_a_tuned_path, 0, N_BYTE_LAYOUTS);
    tcase_add_loop_test (
        tcase, each_path_is_right_when_it_is_forced, 0, N_BYTE_LAYOUTS);
  }
  tcase_add_loop_test (tcase, windows_change_no_byte, 0, N_LAYOUTS);
  tcase_add_loop_test (
      tcase, windows_change_no_byte_of_colors_and_fields, 0, N_LAYOUTS);
  tcase_add_loop_test (tcase, writes_only_the_window, 0, N_LAYOUTS);
  tcase_add_test (tcase, refuses_a_window_outside_the_frame);
  if (!route_is_cuda ())
    tcase_add_loop_test (tcase, threads_change_no_byte, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, backend_suite);
}
