/* SPDX-License-Identifier: MIT */

/* libcudaconv's color conversions, contexts, streams and refusals. */

#include <math.h>

#include "tests/support/suite.h"
#ifdef HAVE_CUDA
#include "tests/support/gpu.h"
#endif

#define assert_near(value, exact, tolerance) \
  fail_unless (fabsl ((value) - (exact)) <= (tolerance), "%Lg is not %g", \
      (long double) (value), (gdouble) (exact))

#define assert_refused(call, reason) \
  G_STMT_START \
  { \
    assert_equals_int (call, CUDACONV_ERROR_ARGUMENT); \
    assert_contains (cudaconv_error_message (), reason); \
  } \
  G_STMT_END

static CudaconvContext *context;

static void
set_up (void)
{
  context = route_matrix_context_new (0);
}

static void
tear_down (void)
{
  cudaconv_context_free (context);
}

static Matrix *
new_floats (gint width, gint height)
{
  return matrix_new (CUDACONV_FLOAT32, width, height, (Spacing) { 0 });
}

/* R, G and B, luminance, NTSC luminance, RG and BY, all times 255. */
static const gdouble worked[][7] = {
  { 255, 0, 0, 85, 76, 255, 0 },
  { 0, 255, 0, 85, 150, -255, 0 },
  { 0, 0, 255, 85, 29, 0, 255 },
  { 255, 255, 0, 170, 226, 0, -255 },
  { 0, 255, 255, 170, 179, -63.75, 63.75 },
  { 255, 128, 0, 127.667, 151, 126.834, -85.888 },
  { 200, 100, 50, 116.667, 124, 91.071, 0 },
  { 30, 10, 10, 16.667, 16, 0, 0 },
};

GST_START_TEST (worked_colors_come_out)
{
  const gdouble *values = worked[__i__];
  const CudaconvOpponencyParams codes = {
    .size = sizeof codes, .threshold = 25.5, .lo = 0, .hi = 255
  };
  g_autoptr (Matrix) rgb = matrix_new_from (CUDACONV_RGB_FLOAT32, 1, 1, values);
  g_autoptr (Matrix) first = new_floats (1, 1);
  g_autoptr (Matrix) second = new_floats (1, 1);

  assert_ok (cudaconv_luminance (
      context, &rgb->view, CUDACONV_LUMINANCE_MEAN, &first->view));
  assert_near (matrix_get (first, 0, 0), values[3], 1e-3);
  assert_ok (cudaconv_luminance (
      context, &rgb->view, CUDACONV_LUMINANCE_NTSC, &first->view));
  assert_near (matrix_get (first, 0, 0), values[4], 0.5);
  assert_ok (cudaconv_opponency (
      context, &rgb->view, &codes, &first->view, &second->view));
  assert_near (matrix_get (first, 0, 0), values[5], 1e-3);
  assert_near (matrix_get (second, 0, 0), values[6], 1e-3);

  for (gint i = 0; i < 3; i++)
    matrix_set (rgb, i, 0, values[i] / 255);
  assert_ok (
      cudaconv_opponency (context, &rgb->view, NULL, NULL, &first->view));
  assert_near (255 * matrix_get (first, 0, 0), values[6], 1e-3);
}
GST_END_TEST

/* Pure red is (8, 0, 0) here, so RG is c (8) - c (-4) and BY c (-4) - c (-8).
 */
GST_START_TEST (the_range_scales_and_clamps)
{
  static const gdouble pixels[] = { 1, 0, 0, 0, 0, 0, 1, -1, 0, NAN, 0, 0 };
  const CudaconvOpponencyParams params = {
    .size = sizeof params, .threshold = 0, .lo = -5, .hi = 3
  };
  g_autoptr (Matrix) rgb = matrix_new_from (CUDACONV_RGB_FLOAT32, 4, 1, pixels);
  g_autoptr (Matrix) rg = new_floats (4, 1);
  g_autoptr (Matrix) by = new_floats (4, 1);

  assert_ok (
      cudaconv_opponency (context, &rgb->view, &params, &rg->view, &by->view));
  assert_near (matrix_get (rg, 0, 0), 7, 0);
  assert_near (matrix_get (by, 0, 0), 1, 0);
  for (gint x = 1; x < 3; x++) {
    assert_near (matrix_get (rg, x, 0), -5, 0);
    assert_near (matrix_get (by, x, 0), -5, 0);
  }
  fail_unless (isnan (matrix_get (rg, 3, 0)));
}
GST_END_TEST

enum {
  RED,
  GREEN,
  BLUE,
  MEAN,
  NTSC,
  RG,
  BY,
  N_CHANNELS
};

static const CudaconvOpponencyParams odd_range = {
  .size = sizeof odd_range, .threshold = 0.25, .lo = 0.5, .hi = 4
};

static long double
clamp_share (long double part, long double sum)
{
  const long double share = part * (odd_range.hi - odd_range.lo) / sum;

  return CLAMP (share, odd_range.lo, odd_range.hi);
}

static void
check_pixel (const Matrix *rgb, Matrix *const *channels, gint x, gint y)
{
  const long double r = matrix_get (rgb, 3 * x, y);
  const long double g = matrix_get (rgb, 3 * x + 1, y);
  const long double b = matrix_get (rgb, 3 * x + 2, y);
  const long double sum = r + g + b;
  const long double exact[N_CHANNELS] = { r, g, b, sum / 3,
    0.298936 * r + 0.587043 * g + 0.114021 * b,
    clamp_share (r - (g + b) / 2, sum) - clamp_share (g - (r + b) / 2, sum),
    clamp_share (b - (r + g) / 2, sum) -
        clamp_share (r + g - 2 * b - 2 * fabsl (r - g), sum) };

  for (gint i = 0; i < N_CHANNELS; i++) {
    const gboolean is_dark = i >= RG && sum < 3 * odd_range.threshold;
    const long double error =
        matrix_get (channels[i], x, y) - (is_dark ? odd_range.lo : exact[i]);

    if (!(fabsl (error) <= (i <= BLUE ? 0 : 2e-6)))
      fail ("map %d is %Lg off at %d,%d", i, error, x, y);
  }
}

/* On a CUDA route, `index` also picks the memory. */
static Matrix *
place (Matrix *matrix, gint index)
{
  if (route_is_cuda () && index % 3 > 0)
    matrix_move_to_device (matrix);
  return matrix;
}

GST_START_TEST (color_channels_of_noise_match_their_formulas)
{
  const ConvSize size = { 531, 37 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  g_autoptr (Matrix) rgb = matrix_new (CUDACONV_RGB_FLOAT32, size.width,
      size.height, (Spacing) { .gap = __i__, .is_upside_down = __i__ == 2 });
  const CudaconvMatrix *in =
      &place (matrix_fill_noise (rgb, rand, 0, 1), __i__)->view;
  Matrix *channels[N_CHANNELS];

  for (gint i = 0; i < N_CHANNELS; i++) {
    channels[i] = place (matrix_new (CUDACONV_FLOAT32, size.width, size.height,
                             (Spacing) { .gap = i, .is_upside_down = i == 1 }),
        __i__ + i);
  }
  assert_ok (cudaconv_split_rgb (context, in, &channels[RED]->view,
      &channels[GREEN]->view, &channels[BLUE]->view));
  assert_ok (cudaconv_luminance (
      context, in, CUDACONV_LUMINANCE_MEAN, &channels[MEAN]->view));
  assert_ok (cudaconv_luminance (
      context, in, CUDACONV_LUMINANCE_NTSC, &channels[NTSC]->view));
  assert_ok (cudaconv_opponency (
      context, in, &odd_range, &channels[RG]->view, &channels[BY]->view));
  for (gint i = 0; i < N_CHANNELS; i++) {
    matrix_read_back (channels[i]);
    fail_unless (matrix_gaps_are_untouched (channels[i]));
  }
  for (gint i = 0; i < size.width * size.height; i++)
    check_pixel (rgb, channels, i % size.width, i / size.width);
  for (gint i = 0; i < N_CHANNELS; i++)
    matrix_free (channels[i]);
}
GST_END_TEST

/* The gray picture is the left third of the RGB one. */
GST_START_TEST (gray_becomes_rgb_in_place)
{
  g_autoptr (Matrix) rgb =
      matrix_new (CUDACONV_RGB_FLOAT32, 600, 9, (Spacing) { .gap = 1 });

  for (gint i = 0; i < 600 * 9; i++)
    matrix_set (rgb, i % 600, i / 600, i);

  CudaconvMatrix gray = place (rgb, __i__)->view;

  gray.type = CUDACONV_FLOAT32;
  assert_ok (cudaconv_gray_to_rgb (context, &gray, &rgb->view));
  matrix_read_back (rgb);
  for (gint i = 0; i < 1800 * 9; i++) {
    const gint expected = i / 3;

    if (matrix_get (rgb, i % 1800, i / 1800) != expected)
      fail ("number %d is wrong", i);
  }
  fail_unless (matrix_gaps_are_untouched (rgb));
}
GST_END_TEST

GST_START_TEST (a_bad_matrix_is_named_and_nothing_is_written)
{
  static gfloat data[16];
  const struct {
    CudaconvMatrix matrix;
    const gchar *reason;
  } cases[] = {
    { { NULL, 2, 2 }, "kernel: data is NULL" },
    { { (guint8 *) data + 1, 2, 2 }, "not aligned to 4 bytes" },
    { { data, 2, 2, 2 }, "stride is 2, but counts bytes" },
    { { data, 2, 2, 9 }, "multiple of 4" },
    { { data, 2, 2, G_MINSSIZE }, "fits no memory" },
    { { data, G_MAXSIZE, 2 }, "width is 1.8" },
    { { data, 1, (gsize) 1 << 28 }, "height is 268435456" },
    { { data, 1 << 20, 1 << 20 }, "more than 2^36 elements" },
    { { data, 2, 2, 0, CUDACONV_INT32 },
        "type is CUDACONV_INT32, but must be CUDACONV_FLOAT32" },
    { { data, 2, 2, 0, 9 }, "type is 9" },
    { { data, 2, 2, 0, 0, 2 }, "memory is 2" },
    { { data, 2, 2, 0, 0, CUDACONV_MEMORY_DEVICE }, "device memory" },
    { { data, 3, 1 },
        "out is 3 wide and 3 high, but must be 4 wide and 2 high" },
  };
  const CudaconvMatrix in = { data, 2, 2 };
  g_autoptr (Matrix) out = new_floats (3, 3);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    assert_refused (
        cudaconv_conv2 (context, &in, &cases[i].matrix, NULL, &out->view),
        cases[i].reason);
  }
  for (gint i = 0; i < 9; i++)
    fail_unless (isnan (matrix_get (out, i % 3, i / 3)));
}
GST_END_TEST

GST_START_TEST (missing_and_unfit_arguments_are_named)
{
  gfloat data[12] = { 0 };
  const CudaconvMatrix gray = { data, 2, 2 };
  const CudaconvMatrix one = { data, 1, 1 };
  const CudaconvMatrix whole = { data, 2, 2, 0, CUDACONV_INT32 };
  const CudaconvMatrix rgb = { data, 2, 2, 0, CUDACONV_RGB_FLOAT32 };

  assert_refused (cudaconv_context_new (NULL, NULL), "context is NULL");
  assert_refused (cudaconv_context_set_stream (NULL, NULL), "context is NULL");
  assert_refused (
      cudaconv_conv2 (NULL, &gray, &one, NULL, &gray), "context is NULL");
  assert_refused (
      cudaconv_conv2 (context, NULL, &one, NULL, &gray), "in is NULL");
  assert_refused (
      cudaconv_conv2 (context, &rgb, &one, NULL, &rgb), "RGB cannot be");
  assert_refused (
      cudaconv_conv2_separable (context, &gray, NULL, NULL, NULL, &gray),
      "both NULL");
  assert_refused (
      cudaconv_conv2_separable (context, &gray, NULL, &gray, NULL, &gray),
      "column is 2x2, but must be one row or one column");
  assert_refused (cudaconv_gaussian (context, NULL, NULL, &gray), "in is NULL");
  assert_refused (
      cudaconv_gaussian (context, &whole, NULL, &whole), "no integers");
  assert_refused (cudaconv_luminance (context, &rgb, 0, NULL), "gray is NULL");
  assert_refused (cudaconv_luminance (context, &rgb, 2, &gray), "weights is 2");
  assert_refused (
      cudaconv_split_rgb (context, &rgb, NULL, &one, NULL), "green is 1 wide");
  assert_refused (cudaconv_gray_to_rgb (context, &gray, &gray),
      "rgb: type is CUDACONV_FLOAT32, but must be CUDACONV_RGB_FLOAT32");
}
GST_END_TEST

GST_START_TEST (bad_parameters_are_named)
{
  const gsize size = sizeof (CudaconvConvParams);
  const struct {
    CudaconvConvParams params;
    const gchar *reason;
  } cases[] = {
    { { 0 }, "_INIT macro" },
    { { sizeof (gpointer) }, "params.size is " },
    { { size + 8 }, "no newer than the library" },
    { { size, 3 }, "shape is 3" },
    { { size, 0, 5 }, "border is 5" },
    { { size, 0, 0, 1 }, "anchor_x is 1, but must be from -1 to 0" },
    { { size, 0, 0, 0, -2 }, "anchor_y is -2" },
    { { size, .reserved = 1 }, "reserved is 1" },
  };
  const CudaconvGaussianParams blurs[] = { { sizeof blurs[0], NAN },
    { sizeof blurs[0], 1, 2000 }, { sizeof blurs[0], 1, 1, 4000 } };
  const CudaconvOpponencyParams range = {
    .size = sizeof range, .threshold = 0, .lo = 1, .hi = 0
  };
  gfloat data[3] = { 0 };
  const CudaconvMatrix one = { data, 1, 1 };
  const CudaconvMatrix rgb = { data, 1, 1, 0, CUDACONV_RGB_FLOAT32 };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    assert_refused (
        cudaconv_conv2 (context, &one, &one, &cases[i].params, &one),
        cases[i].reason);
  }
  assert_refused (
      cudaconv_gaussian (context, &one, &blurs[0], &one), "sigma is nan");
  assert_refused (
      cudaconv_gaussian (context, &one, &blurs[1], &one), "sigma_y is 2000");
  assert_refused (
      cudaconv_gaussian (context, &one, &blurs[2], &one), "radius is 4000");
  assert_refused (
      cudaconv_opponency (context, &rgb, &range, &one, NULL), "hi is 0");
}
GST_END_TEST

GST_START_TEST (a_missing_gpu_is_an_error_or_a_reason)
{
  CudaconvContextParams params = CUDACONV_CONTEXT_PARAMS_INIT;
  g_autoptr (CudaconvContext) other = NULL;

  params.device = 1000;
  params.backend = CUDACONV_BACKEND_CUDA;
  assert_equals_int (
      cudaconv_context_new (&params, &other), CUDACONV_ERROR_UNAVAILABLE);
  fail_if (other);

  g_autofree gchar *reason = g_strdup (cudaconv_error_message ());

  fail_unless (g_regex_match_simple ("driver|without CUDA", reason, 0, 0));
  params.backend = 3;
  assert_refused (cudaconv_context_new (&params, &other), "backend is 3");
  params.backend = CUDACONV_BACKEND_AUTO;
  assert_ok (cudaconv_context_new (&params, &other));
  assert_equals_int (
      cudaconv_context_get_backend (other), CUDACONV_BACKEND_CPU);
  assert_equals_string (cudaconv_error_message (), reason);
  assert_refused (cudaconv_context_set_stream (other, &params), "CPU backend");
}
GST_END_TEST

static gpointer
multiply_often (gpointer factor)
{
  g_autoptr (CudaconvContext) own = route_matrix_context_new (1);
  gint32 numbers[] = { 50, GPOINTER_TO_INT (factor), 0 };
  const CudaconvMatrix in = { &numbers[0], 1, 1, 0, CUDACONV_INT32 };
  const CudaconvMatrix kernel = { &numbers[1], 1, 1, 0, CUDACONV_INT32 };
  const CudaconvMatrix out = { &numbers[2], 1, 1, 0, CUDACONV_INT32 };
  gboolean right = *cudaconv_error_message () == '\0';

  for (gint i = 0; right && i < 1000; i++) {
    numbers[2] = 0;
    assert_ok (cudaconv_conv2 (own, &in, &kernel, NULL, &out));
    right = numbers[2] == 50 * numbers[1];
  }
  return GINT_TO_POINTER (right);
}

GST_START_TEST (threads_share_neither_taps_nor_messages)
{
  assert_refused (cudaconv_context_new (NULL, NULL), "NULL");

  GThread *first = g_thread_new (NULL, multiply_often, GINT_TO_POINTER (1));
  GThread *second = g_thread_new (NULL, multiply_often, GINT_TO_POINTER (2));

  fail_unless (g_thread_join (first));
  fail_unless (g_thread_join (second));
}
GST_END_TEST

#ifdef HAVE_CUDA

/* Each call multiplies what the one before has queued, in place. */
GST_START_TEST (calls_queue_up_on_the_callers_stream)
{
  ConvCudaDevice *gpu = gpu_open ();
  CudaconvContextParams params = CUDACONV_CONTEXT_PARAMS_INIT;
  g_autoptr (Matrix) matrix =
      matrix_new (CUDACONV_INT32, 2000, 1000, (Spacing) { 0 });
  CudaconvContext *lent = NULL;
  guint32 expected = G_MAXUINT32; /* the poison */

  params.cuda_context = conv_cuda_context_get_handle (gpu->context);
  assert_ok (cudaconv_context_new (&params, &lent));
  assert_equals_int (
      cudaconv_context_get_backend (lent), CUDACONV_BACKEND_CUDA);
  assert_ok (cudaconv_context_set_stream (lent, gpu->stream));
  matrix_move_to_device (matrix);
  for (guint32 i = 0; i < 200; i++) {
    guint32 tap = 3 + i % 3 / 2 * 2;
    const CudaconvMatrix kernel = { &tap, 1, 1, 0, CUDACONV_INT32 };

    assert_ok (
        cudaconv_conv2 (lent, &matrix->view, &kernel, NULL, &matrix->view));
    expected *= tap;
  }
  gpu_read (gpu, matrix->device_memory, matrix->memory, matrix->size);
  for (gint y = 0; y < 1000; y++)
    assert_near (matrix_get (matrix, 2 * y, y), (gint32) expected, 0);
  gpu_close (gpu); /* and with it the stream */
  cudaconv_context_free (lent);
}
GST_END_TEST

GST_START_TEST (misplaced_memory_never_reaches_a_kernel)
{
  g_autoptr (Matrix) matrix = new_floats (64, 64);

  matrix_move_to_device (matrix);

  CudaconvMatrix wrong = matrix->view;

  wrong.memory = CUDACONV_MEMORY_HOST;
  assert_refused (cudaconv_gaussian (context, &wrong, NULL, &matrix->view),
      "in: it lies in device memory");
  wrong = matrix->view;
  wrong.stride = (gssize) 1 << 34;
  assert_refused (cudaconv_gaussian (context, &matrix->view, NULL, &wrong),
      "out: its last byte is not in device memory");
  assert_ok (cudaconv_gaussian (context, &matrix->view, NULL, &matrix->view));
}
GST_END_TEST

#endif

static Suite *
library_suite (void)
{
  Suite *suite = suite_create ("library");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (tcase, worked_colors_come_out, 0, G_N_ELEMENTS (worked));
  tcase_add_test (tcase, the_range_scales_and_clamps);
  tcase_add_loop_test (
      tcase, color_channels_of_noise_match_their_formulas, 0, 3);
  tcase_add_loop_test (tcase, gray_becomes_rgb_in_place, 0, 2);
  tcase_add_test (tcase, a_bad_matrix_is_named_and_nothing_is_written);
  tcase_add_test (tcase, missing_and_unfit_arguments_are_named);
  tcase_add_test (tcase, bad_parameters_are_named);
  tcase_add_test (tcase, a_missing_gpu_is_an_error_or_a_reason);
  tcase_add_test (tcase, threads_share_neither_taps_nor_messages);
#ifdef HAVE_CUDA
  if (route_is_cuda ()) {
    tcase_add_test (tcase, calls_queue_up_on_the_callers_stream);
    tcase_add_test (tcase, misplaced_memory_never_reaches_a_kernel);
  }
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, library_suite);
}
