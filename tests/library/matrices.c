/* SPDX-License-Identifier: MIT */

/* libcudaconv's convolutions. */

#include <math.h>

#include "tests/support/suite.h"
#include "tests/support/sums.h"

#define N_TYPES 4

static const CudaconvType types[N_TYPES] = { CUDACONV_FLOAT32, CUDACONV_FLOAT64,
  CUDACONV_INT32, CUDACONV_INT64 };

static CudaconvContext *context;

static void
set_up (void)
{
  context = route_matrix_context_new (3);
}

static void
tear_down (void)
{
  cudaconv_context_free (context);
}

static const gdouble picture[] = { 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 0, 3, 4, 5,
  6, 7, 8, 1, 2, 3, 4, 5, 6 };
static const gdouble one_to_eight[] = { 1, 2, 3, 4, 5, 6, 7, 8 };

/* Octave's conv2 of those two. */
static const gdouble full[7][7] = {
  { 1, 4, 7, 10, 13, 16, 12 },
  { 8, 24, 28, 32, 36, 40, 24 },
  { 23, 58, 65, 72, 79, 86, 52 },
  { 42, 100, 114, 128, 142, 156, 92 },
  { 53, 116, 119, 122, 125, 128, 72 },
  { 26, 68, 94, 120, 146, 172, 100 },
  { 7, 22, 37, 52, 67, 82, 48 },
};

static void
check_part_of_full (
    CudaconvType type, const CudaconvConvParams *params, ConvRect part)
{
  const CudaconvShape shape = params ? params->shape : CUDACONV_SHAPE_FULL;
  g_autoptr (Matrix) in = matrix_new_from (type, 6, 4, picture);
  g_autoptr (Matrix) kernel = matrix_new_from (type, 2, 4, one_to_eight);
  g_autoptr (Matrix) out =
      matrix_new (type, part.width, part.height, (Spacing) { 0 });

  assert_equals_int (cudaconv_output_length (6, 2, shape), part.width);
  assert_equals_int (cudaconv_output_length (4, 4, shape), part.height);
  assert_ok (
      cudaconv_conv2 (context, &in->view, &kernel->view, params, &out->view));
  for (gint y = 0; y < part.height; y++) {
    for (gint x = 0; x < part.width; x++)
      fail_unless (matrix_get (out, x, y) == full[part.y + y][part.x + x]);
  }
}

GST_START_TEST (octaves_and_scipys_results_come_out_exactly)
{
  CudaconvConvParams params = CUDACONV_CONV_PARAMS_INIT;

  check_part_of_full (types[__i__], NULL, (ConvRect) { 0, 0, 7, 7 });
  params.shape = CUDACONV_SHAPE_VALID;
  check_part_of_full (types[__i__], &params, (ConvRect) { 1, 3, 5, 1 });
  params.shape = CUDACONV_SHAPE_SAME;
  check_part_of_full (types[__i__], &params, (ConvRect) { 1, 2, 6, 4 });
  params.anchor_x = 0;
  params.anchor_y = 1;
  check_part_of_full (types[__i__], &params, (ConvRect) { 0, 1, 6, 4 });
}
GST_END_TEST

static Matrix *
convolve_sizes (
    gint width, gint height, gint columns, gint rows, CudaconvShape shape)
{
  g_autoptr (Matrix) in =
      matrix_new_from (CUDACONV_INT32, width, height, picture);
  g_autoptr (Matrix) kernel =
      matrix_new_from (CUDACONV_INT32, columns, rows, picture);
  Matrix *out = matrix_new (CUDACONV_INT32,
      (gint) cudaconv_output_length (width, columns, shape),
      (gint) cudaconv_output_length (height, rows, shape), (Spacing) { 0 });
  CudaconvConvParams params = CUDACONV_CONV_PARAMS_INIT;

  params.shape = shape;
  assert_ok (
      cudaconv_conv2 (context, &in->view, &kernel->view, &params, &out->view));
  return out;
}

GST_START_TEST (empty_matrices_behave_as_in_matlab)
{
  static const struct {
    gint width, height, columns, rows;
    CudaconvShape shape;
    ConvSize out;
  } cases[] = {
    { 2, 2, 3, 5, CUDACONV_SHAPE_VALID, { 0, 0 } },
    { 6, 2, 2, 4, CUDACONV_SHAPE_VALID, { 5, 0 } },
    { 3, 2, 0, 0, CUDACONV_SHAPE_VALID, { 3, 2 } },
    { 3, 2, 0, 0, CUDACONV_SHAPE_FULL, { 3, 2 } },
    { 0, 0, 4, 3, CUDACONV_SHAPE_FULL, { 4, 3 } },
    { 0, 0, 4, 3, CUDACONV_SHAPE_SAME, { 0, 0 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Matrix) out = convolve_sizes (cases[i].width, cases[i].height,
        cases[i].columns, cases[i].rows, cases[i].shape);

    assert_equals_int (out->host.width, cases[i].out.width);
    assert_equals_int (out->host.height, cases[i].out.height);
    for (gsize j = 0; j < out->size; j++)
      assert_equals_int (out->memory[j], 0);
  }
}
GST_END_TEST

/* The second sum fits, though its first product does not. */
GST_START_TEST (int32_wraps_round)
{
  static const gdouble samples[] = { G_MAXINT32, G_MAXINT32 - 1, G_MININT32 };
  static const gdouble taps[] = { 3, -3 };
  static const gint32 sums[] = { G_MAXINT32 - 2, -3, 6, G_MININT32 };
  g_autoptr (Matrix) in = matrix_new_from (CUDACONV_INT32, 3, 1, samples);
  g_autoptr (Matrix) kernel = matrix_new_from (CUDACONV_INT32, 2, 1, taps);
  g_autoptr (Matrix) out = matrix_new (CUDACONV_INT32, 4, 1, (Spacing) { 0 });

  assert_ok (
      cudaconv_conv2 (context, &in->view, &kernel->view, NULL, &out->view));
  fail_if (memcmp (out->memory, sums, sizeof sums));
}
GST_END_TEST

typedef struct {
  CudaconvType type;
  ConvSize size, taps;
  gboolean is_separable;
  CudaconvConvParams params;
} Trial;

static Spacing
random_spacing (GRand *rand)
{
  static const gint gaps[] = { 0, 0, 1, 2, 4, 7 };

  return (Spacing) {
    .gap = gaps[g_rand_int_range (rand, 0, G_N_ELEMENTS (gaps))],
    .is_upside_down = g_rand_int_range (rand, 0, 5) == 0,
  };
}

static Matrix *
place (Matrix *matrix, GRand *rand)
{
  if (g_rand_int_range (rand, 0, 4) > 0 && route_is_cuda ())
    matrix_move_to_device (matrix);
  return matrix;
}

/* Signed, with a mean that keeps a single sum from cancelling. Integers are
 * large enough for sums of over 32 bits. */
static Matrix *
new_noise (const Trial *trial, gint width, gint height, GRand *rand)
{
  const gdouble most = trial->type >= CUDACONV_INT32 ? 1 << 15 : 1;
  Matrix *matrix =
      matrix_new (trial->type, width, height, random_spacing (rand));

  return place (matrix_fill_noise (matrix, rand, -most / 8, most), rand);
}

static const CudaconvMatrix *
view_of (const Matrix *matrix)
{
  return matrix ? &matrix->view : NULL;
}

static Sums *
run_dense (const Trial *trial, const Matrix *in, Matrix *out, GRand *rand)
{
  g_autoptr (Matrix) kernel =
      new_noise (trial, trial->taps.width, trial->taps.height, rand);

  assert_ok (cudaconv_conv2 (
      context, &in->view, &kernel->view, &trial->params, &out->view));
  return sums_new_dense (in, kernel, &trial->params, 1);
}

static Sums *
run_separable (const Trial *trial, const Matrix *in, Matrix *out, GRand *rand)
{
  const ConvSize taps = trial->taps;
  g_autoptr (Matrix) row =
      taps.width > 1 ? new_noise (trial, taps.width, 1, rand) : NULL;
  g_autoptr (Matrix) column =
      taps.height > 1 || !row ? new_noise (trial, 1, taps.height, rand) : NULL;

  assert_ok (cudaconv_conv2_separable (context, &in->view, view_of (row),
      view_of (column), &trial->params, &out->view));
  return sums_new_separable (in, row, column, &trial->params, 1);
}

/* Returns the error. */
static gdouble
check_trial (const Trial *trial, GRand *rand)
{
  const CudaconvConvParams *params = &trial->params;
  const ConvSize size = trial->size;
  g_autoptr (Matrix) in = new_noise (trial, size.width, size.height, rand);
  g_autoptr (Matrix) out = matrix_new (trial->type,
      (gint) cudaconv_output_length (
          size.width, trial->taps.width, params->shape),
      (gint) cudaconv_output_length (
          size.height, trial->taps.height, params->shape),
      random_spacing (rand));
  g_autoptr (Sums) sums = (trial->is_separable ? run_separable : run_dense) (
      trial, in, place (out, rand), rand);

  matrix_read_back (out);

  const gdouble error = sums_compare (sums, out);

  fail_unless (error <= sums_tolerance (trial->type),
      "type %d, %dx%d, %s %dx%d, %s, %s: error %g", trial->type, size.width,
      size.height, trial->is_separable ? "separable" : "dense",
      trial->taps.width, trial->taps.height, shapes[params->shape],
      borders[params->border], error);
  fail_unless (matrix_gaps_are_untouched (out));
  return error;
}

static CudaconvConvParams
random_params (GRand *rand, ConvSize taps)
{
  CudaconvConvParams params = CUDACONV_CONV_PARAMS_INIT;

  params.shape = g_rand_int_range (rand, 0, N_SHAPES);
  params.border = g_rand_int_range (rand, 0, N_BORDERS);
  params.correlate = g_rand_boolean (rand);
  if (g_rand_boolean (rand)) {
    params.anchor_x = g_rand_int_range (rand, 0, taps.width);
    params.anchor_y = g_rand_int_range (rand, 0, taps.height);
  }
  return params;
}

/* Small ones are the likelier. */
static gint
random_length (GRand *rand, gint most)
{
  return 1 + (gint) (most * pow (g_rand_double (rand), 2));
}

GST_START_TEST (random_convolutions_match_the_reference)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < (route_is_cuda () ? 150 : 40); i++) {
    const gboolean is_separable = i % 2;
    const gint most_taps = is_separable ? 110 : 24;
    Trial trial = { .type = types[__i__ % N_TYPES],
      .is_separable = is_separable };

    trial.size.width = random_length (rand, 600);
    trial.size.width += i % 4 < 2 ? -trial.size.width & 3 : 0;
    trial.size.height = random_length (rand, 100);
    trial.taps.width = random_length (rand, most_taps);
    trial.taps.height = random_length (rand, most_taps);
    trial.params = random_params (rand, trial.taps);
    check_trial (&trial, rand);
  }
}
GST_END_TEST

/* Around the GPU's blocks of 32 and its longest separable filter. */
GST_START_TEST (long_kernels_match_the_reference)
{
  static const ConvSize dense[] = { { 32, 32 }, { 33, 13 }, { 2, 70 },
    { 67, 35 } };
  static const ConvSize separable[] = { { 97, 100 }, { 98, 3 }, { 3, 101 },
    { 1001, 301 } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (dense); i++) {
    Trial trial = {
      .type = types[__i__],
      .size = { 132, 40 },
      .taps = (i % 2 ? separable : dense)[i / 2],
      .is_separable = i % 2 == 1,
    };

    trial.params = random_params (rand, trial.taps);
    trial.params.shape = CUDACONV_SHAPE_SAME;
    check_trial (&trial, rand);
  }
}
GST_END_TEST

/* The library transposes a column, and swaps a larger kernel with the input,
 * before a backend sees them. */
GST_START_TEST (columns_and_kernels_larger_than_the_input_match_the_reference)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gint i = 0; i < 60; i++) {
    Trial column = {
      .type = types[i % N_TYPES],
      .size = { 1, 700 },
      .taps = { 1, 1 + i },
      .is_separable = i % 2,
    };
    const Trial small = {
      .type = types[i % N_TYPES],
      .size = { 3, 1 + i % 7 },
      .taps = { 40, 9 },
      .is_separable = FALSE,
      .params = CUDACONV_CONV_PARAMS_INIT,
    };

    column.params = random_params (rand, column.taps);
    check_trial (&column, rand);
    check_trial (&small, rand);
  }
}
GST_END_TEST

/* Each backend has ways of its own for few rows and for few columns. */
GST_START_TEST (thin_matrices_match_the_reference)
{
  static const gint sides[] = { 1, 2, 3, 4, 5, 8, 9, 96, 97 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < 8 * G_N_ELEMENTS (sides); i++) {
    const gint side = sides[i / 8];
    const gint form =
        (gint) (i / 2 % 4); /* separable, dense, a row, a column */
    const gint most = form == 1 ? 7 : 80;
    Trial trial = {
      .type = types[__i__],
      .size = { i % 2 ? side : 601, i % 2 ? 601 : side },
      .taps = { form == 3 ? 1 : random_length (rand, most),
          form == 2 ? 1 : random_length (rand, most) },
      .is_separable = form == 0,
    };

    trial.params = random_params (rand, trial.taps);
    check_trial (&trial, rand);
  }
}
GST_END_TEST

GST_START_TEST (large_matrices_are_precise)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Trial trial = {
    .type = types[__i__],
    .size = { 3072, 1536 },
    .taps = { 17, 17 },
    .is_separable = TRUE,
    .params = CUDACONV_CONV_PARAMS_INIT,
  };

  trial.params.shape = CUDACONV_SHAPE_SAME;
  g_print ("type %d, 17 separable taps: relative L2 error %.3g\n", trial.type,
      check_trial (&trial, rand));
  trial = (Trial) {
    .type = types[__i__],
    .size = { 40, 30 },
    .taps = { 255, 255 },
    .is_separable = FALSE,
    .params = trial.params,
  };
  trial.params.border = CUDACONV_BORDER_WRAP;
  check_trial (&trial, rand);
}
GST_END_TEST

static Matrix *
new_gaussian (CudaconvType type, gdouble sigma, gint radius, gboolean is_row)
{
  const gint count = 2 * radius + 1;
  g_autofree gdouble *taps = g_new0 (gdouble, count);
  long double sum = 0;

  for (gint i = -radius; i <= radius; i++)
    sum += taps[radius + i] = i == 0 ? 1 : exp (-i * i / (2 * sigma * sigma));
  for (gint i = 0; i < count; i++)
    taps[i] = (gdouble) (taps[i] / sum);
  return matrix_new_from (type, is_row ? count : 1, is_row ? 1 : count, taps);
}

/* The third has taps that are too small for the element to keep. */
GST_START_TEST (gaussians_match_the_reference_in_place)
{
  static const struct {
    gdouble sigma, sigma_y;
    gint radius, radius_x, radius_y;
  } cases[] = { { 2.5, -1, -1, 8, 8 }, { 0, 40, -1, 0, 120 },
    { 0.266, 0.266, 2, 2, 2 }, { 1, 0, 5, 5, 0 }, { 3, 1, -1, 9, 3 },
    { 1, 1, -1, 3, 3 }, { 3, 1, -1, 9, 3 } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  const Trial trial = { .type = __i__ % 2 };
  const ConvSize size = ((ConvSize[]) {
      { 700, 90 }, { 700, 1 }, { 1, 700 }, { 1, 1 } })[__i__ / 2];

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const CudaconvGaussianParams params = {
      .size = sizeof params,
      .sigma = cases[i].sigma,
      .sigma_y = cases[i].sigma_y,
      .radius = cases[i].radius,
      .border = i % N_BORDERS,
    };
    const CudaconvConvParams same = {
      .size = sizeof same,
      .shape = CUDACONV_SHAPE_SAME,
      .border = params.border,
      .anchor_x = -1,
      .anchor_y = -1,
    };
    g_autoptr (Matrix) matrix =
        new_noise (&trial, size.width, size.height, rand);
    g_autoptr (Matrix) row =
        new_gaussian (CUDACONV_FLOAT64, params.sigma, cases[i].radius_x, TRUE);
    g_autoptr (Matrix) column = new_gaussian (CUDACONV_FLOAT64,
        params.sigma_y < 0 ? params.sigma : params.sigma_y, cases[i].radius_y,
        FALSE);
    g_autoptr (Sums) sums = sums_new_separable (matrix, row, column, &same, 1);

    assert_ok (
        cudaconv_gaussian (context, &matrix->view, &params, &matrix->view));
    matrix_read_back (matrix);
    fail_unless (sums_compare (sums, matrix) <= sums_tolerance (trial.type));
  }
}
GST_END_TEST

GST_START_TEST (a_vector_may_lie_either_way)
{
  static const gdouble expected[] = { 1, 2, 3, 2, 4, 6 };
  g_autoptr (Matrix) one = matrix_new_from (CUDACONV_FLOAT64, 1, 1, picture);
  g_autoptr (Matrix) row = matrix_new_from (CUDACONV_FLOAT64, 1, 3, picture);
  g_autoptr (Matrix) column = matrix_new_from (CUDACONV_FLOAT64, 2, 1, picture);
  g_autoptr (Matrix) out = matrix_new (CUDACONV_FLOAT64, 3, 2, (Spacing) { 0 });

  assert_ok (cudaconv_conv2_separable (
      context, &one->view, &row->view, &column->view, NULL, &out->view));
  for (gint i = 0; i < 6; i++)
    fail_unless (matrix_get (out, i % 3, i / 3) == expected[i]);
}
GST_END_TEST

GST_START_TEST (nan_spreads_no_farther_than_the_kernel)
{
  const CudaconvType type = __i__ / 2;
  g_autoptr (Matrix) in = matrix_new (type, 200, 50, (Spacing) { 0 });
  g_autoptr (Matrix) out = matrix_new (type, 202, 54, (Spacing) { 0 });
  g_autoptr (Matrix) kernel = matrix_new_from (type, 3, 5, picture);
  g_autoptr (Matrix) row = matrix_new_from (type, 3, 1, picture);
  g_autoptr (Matrix) column = matrix_new_from (type, 1, 5, picture);

  memset (in->memory, 0, in->size);
  matrix_set (in, 126, 30, NAN);
  assert_ok (__i__ % 2
          ? cudaconv_conv2 (context, &in->view, &kernel->view, NULL, &out->view)
          : cudaconv_conv2_separable (context, &in->view, &row->view,
                &column->view, NULL, &out->view));
  for (gint y = 0; y < 54; y++) {
    for (gint x = 0; x < 202; x++) {
      const gboolean is_reached = x >= 126 && x < 129 && y >= 30 && y < 35;

      if (is_reached ? !isnan (matrix_get (out, x, y))
                     : matrix_get (out, x, y) != 0)
        fail ("wrong at %d,%d", x, y);
    }
  }
}
GST_END_TEST

/* With the kernel the larger of the two, as a row and as a column. */
GST_START_TEST (nan_in_a_short_input_spreads_no_farther_than_the_kernel)
{
  static const gdouble ones[] = { 1, 1, 1, 1 };
  const CudaconvType type = __i__ % 2;
  const gboolean is_row = __i__ / 2 % 2;
  const gdouble odd = __i__ / 4 ? INFINITY : NAN;
  const gdouble expected[] = { odd, odd, odd, odd, 2, 1 };
  g_autoptr (Matrix) in = matrix_new_from (
      type, is_row ? 3 : 1, is_row ? 1 : 3, (gdouble[]) { odd, 1, 1 });
  g_autoptr (Matrix) kernel =
      matrix_new_from (type, is_row ? 4 : 1, is_row ? 1 : 4, ones);
  g_autoptr (Matrix) out =
      matrix_new (type, is_row ? 6 : 1, is_row ? 1 : 6, (Spacing) { 0 });

  if (route_is_cuda () && is_row) {
    matrix_move_to_device (in);
    matrix_move_to_device (kernel);
  }
  assert_ok (
      cudaconv_conv2 (context, &in->view, &kernel->view, NULL, &out->view));
  for (gint i = 0; i < 6; i++) {
    const long double found = matrix_get (out, is_row ? i : 0, is_row ? 0 : i);

    fail_unless (isnan (expected[i]) ? isnan (found) : found == expected[i],
        "%Lg at %d", found, i);
  }
}
GST_END_TEST

static Suite *
matrices_suite (void)
{
  Suite *suite = suite_create ("matrices");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_checked_fixture (small, set_up, tear_down);
  tcase_add_loop_test (
      small, octaves_and_scipys_results_come_out_exactly, 0, N_TYPES);
  tcase_add_test (small, empty_matrices_behave_as_in_matlab);
  tcase_add_test (small, int32_wraps_round);
  tcase_add_loop_test (
      small, random_convolutions_match_the_reference, 0, N_TYPES);
  tcase_add_loop_test (small, long_kernels_match_the_reference, 0, N_TYPES);
  tcase_add_loop_test (small, gaussians_match_the_reference_in_place, 0, 8);
  tcase_add_test (
      small, columns_and_kernels_larger_than_the_input_match_the_reference);
  tcase_add_loop_test (small, thin_matrices_match_the_reference, 0, N_TYPES);
  tcase_add_loop_test (
      small, nan_in_a_short_input_spreads_no_farther_than_the_kernel, 0, 8);
  tcase_add_test (small, a_vector_may_lie_either_way);
  tcase_add_loop_test (small, nan_spreads_no_farther_than_the_kernel, 0, 4);

  tcase_add_checked_fixture (large, set_up, tear_down);
  tcase_add_loop_test (
      large, random_convolutions_match_the_reference, N_TYPES, 3 * N_TYPES);
  tcase_add_loop_test (large, large_matrices_are_precise, 0, N_TYPES);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, matrices_suite);
}
