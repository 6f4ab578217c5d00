/* SPDX-License-Identifier: MIT */

/* libcudaconv's stacks, against the same calls on one plane at a time. */

#include "tests/support/suite.h"

typedef enum {
  DENSE,
  SEPARABLE,
  GAUSSIAN
} Function;

typedef struct {
  Function function;
  CudaconvConvParams params;
  const CudaconvMatrix *kernel, *row, *column;
} Filter;

/* The planes lie below each other in one matrix, or side by side. */
typedef struct {
  ConvSize size;
  gint planes;
  gboolean is_interleaved, is_backwards;
  Spacing spacing;
} Layout;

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

static Layout
random_layout (GRand *rand, ConvSize size, gint planes)
{
  Layout layout = { .size = size, .planes = planes };

  layout.is_interleaved = g_rand_boolean (rand);
  layout.is_backwards = g_rand_boolean (rand);
  layout.spacing.gap = g_rand_int_range (rand, 0, 3);
  layout.spacing.is_upside_down = g_rand_boolean (rand);
  return layout;
}

/* Of small whole numbers, whose sums are exact in any order. */
static Matrix *
new_planes (CudaconvType type, Layout layout, GRand *rand)
{
  const gint across = layout.is_interleaved ? layout.planes : 1;
  const gint width = layout.size.width * across;
  const gint height = layout.size.height * layout.planes / across;
  Matrix *matrix = matrix_new (type, width, height, layout.spacing);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++)
      matrix_set (matrix, x, y, g_rand_int_range (rand, -3, 6));
  }
  if (g_rand_int_range (rand, 0, 4) > 0 && route_is_cuda ())
    matrix_move_to_device (matrix);
  return matrix;
}

static Matrix *
new_taps (CudaconvType type, gint columns, gint rows, GRand *rand)
{
  return new_planes (
      type, random_layout (rand, (ConvSize) { columns, rows }, 1), rand);
}

static CudaconvMatrix
find_plane (CudaconvStack stack, gssize z)
{
  stack.first.data = (guint8 *) stack.first.data + z * stack.stride;
  return stack.first;
}

static CudaconvStack
as_stack (const Matrix *matrix, Layout layout)
{
  const gssize bytes = (gssize) matrix_number_bytes (matrix->view.type);
  CudaconvStack stack = {
    .first = matrix->view,
    .planes = layout.planes,
    .stride = layout.is_interleaved ? layout.size.width * bytes
                                    : layout.size.height * matrix->view.stride,
  };

  stack.first.width = layout.size.width;
  stack.first.height = layout.size.height;
  if (layout.is_backwards) {
    stack.first = find_plane (stack, layout.planes - 1);
    stack.stride = -stack.stride;
  }
  return stack;
}

static CudaconvStatus
filter_stack (const Filter *filter, CudaconvStack in, CudaconvStack out)
{
  if (filter->function == GAUSSIAN)
    return cudaconv_gaussian_stack (context, &in, NULL, &out);
  if (filter->function == DENSE)
    return cudaconv_conv2_stack (
        context, &in, filter->kernel, &filter->params, &out);
  return cudaconv_conv2_separable_stack (
      context, &in, filter->row, filter->column, &filter->params, &out);
}

static CudaconvStatus
filter_plane (const Filter *filter, CudaconvMatrix in, CudaconvMatrix out)
{
  if (filter->function == GAUSSIAN)
    return cudaconv_gaussian (context, &in, NULL, &out);
  if (filter->function == DENSE)
    return cudaconv_conv2 (context, &in, filter->kernel, &filter->params, &out);
  return cudaconv_conv2_separable (
      context, &in, filter->row, filter->column, &filter->params, &out);
}

/* If the sizes allow, the stack is filtered in place. */
static void
check_filter (const Filter *filter, Layout from, GRand *rand)
{
  const CudaconvMatrix *kernel = filter->kernel;
  const CudaconvShape shape = filter->params.shape;
  const gboolean is_in_place =
      shape == CUDACONV_SHAPE_SAME && g_rand_boolean (rand);
  const ConvSize size = {
    (gint) cudaconv_output_length (from.size.width, kernel->width, shape),
    (gint) cudaconv_output_length (from.size.height, kernel->height, shape),
  };
  const Layout to =
      is_in_place ? from : random_layout (rand, size, from.planes);
  g_autoptr (Matrix) in = new_planes (kernel->type, from, rand);
  g_autoptr (Matrix) expected = new_planes (kernel->type, to, rand);
  g_autoptr (Matrix) other = new_planes (kernel->type, to, rand);
  Matrix *out = is_in_place ? in : other;

  for (gint z = 0; z < from.planes; z++) {
    assert_ok (filter_plane (filter, find_plane (as_stack (in, from), z),
        find_plane (as_stack (expected, to), z)));
  }
  assert_ok (filter_stack (filter, as_stack (in, from), as_stack (out, to)));
  matrix_read_back (expected);
  matrix_read_back (out);
  fail_if (memcmp (out->memory, expected->memory, out->size),
      "function %d, type %d, %d planes of %dx%d", filter->function,
      kernel->type, from.planes, from.size.width, from.size.height);
}

GST_START_TEST (a_stack_gives_what_its_planes_give)
{
  static const CudaconvType types[] = { CUDACONV_FLOAT32, CUDACONV_FLOAT64,
    CUDACONV_INT32, CUDACONV_INT64 };
  static const ConvSize sizes[] = { { 131, 37 }, { 1, 90 }, { 3, 70 },
    { 600, 1 }, { 2, 2 }, { 128, 64 } };
  static const gint lengths[] = { 1, 2, 5, 12, 110 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 72; i++) {
    const CudaconvType type = types[i % (__i__ == GAUSSIAN ? 2 : 4)];
    const ConvSize size = sizes[i / 4 % G_N_ELEMENTS (sizes)];
    const gint columns = lengths[g_rand_int_range (rand, 0, 5)];
    const gint rows = lengths[g_rand_int_range (rand, 0, 4)];
    g_autoptr (Matrix) kernel = new_taps (type, columns, rows, rand);
    g_autoptr (Matrix) row = new_taps (type, columns, 1, rand);
    g_autoptr (Matrix) column = new_taps (type, 1, rows, rand);
    Filter filter = { __i__, CUDACONV_CONV_PARAMS_INIT, &kernel->view,
      &row->view, &column->view };
    const gboolean has_valid = size.width >= columns && size.height >= rows;

    filter.params.shape =
        __i__ == GAUSSIAN ? 0 : g_rand_int_range (rand, 0, 2 + has_valid);
    filter.params.border = g_rand_int_range (rand, 0, N_BORDERS);
    filter.params.correlate = g_rand_boolean (rand);
    check_filter (&filter, random_layout (rand, size, 1 + i % 5), rand);
  }
}
GST_END_TEST

GST_START_TEST (no_planes_are_no_work_and_no_kernel_gives_zeros)
{
  gint64 numbers[] = { 1, 2, 3, 4, 5, 6 };
  const CudaconvMatrix none = { .type = CUDACONV_INT64 };
  CudaconvStack stack = { .first = { numbers, 2, 1, 0, CUDACONV_INT64 } };

  assert_ok (cudaconv_conv2_stack (context, &stack, &none, NULL, &stack));
  assert_equals_int (numbers[0], 1);
  stack.planes = 2;
  assert_ok (cudaconv_conv2_stack (context, &stack, &none, NULL, &stack));
  fail_if (memcmp (numbers, (gint64[]) { 0, 0, 0, 0, 5, 6 }, sizeof numbers));
}
GST_END_TEST

GST_START_TEST (a_bad_stack_is_named)
{
  static gfloat data[16];
  const CudaconvMatrix plane = { data, 2, 2 };
  const CudaconvStack good = { plane, 2 };
  const struct {
    CudaconvStack stack;
    const gchar *reason;
  } cases[] = {
    { { plane, 3 }, "out has 3 planes, but in has 2" },
    { { plane, 0 }, "out has 0 planes" },
    { { plane, (gsize) 1 << 28 }, "out: planes is 268435456" },
    { { { data, 1 << 10, 1 << 10 }, 1 << 20 }, "more than 2^36 elements" },
    { { plane, 2, 4 }, "stride is 4, but counts bytes" },
    { { plane, 2, -12 }, "keep the planes apart" },
    { { plane, 2, 18 }, "multiple of 4" },
    { { plane, 2, G_MINSSIZE }, "fit no memory" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    assert_equals_int (
        cudaconv_gaussian_stack (context, &good, NULL, &cases[i].stack),
        CUDACONV_ERROR_ARGUMENT);
    assert_contains (cudaconv_error_message (), cases[i].reason);
  }
}
GST_END_TEST

static Suite *
stacks_suite (void)
{
  Suite *suite = suite_create ("stacks");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (
      tcase, a_stack_gives_what_its_planes_give, 0, GAUSSIAN + 1);
  tcase_add_test (tcase, no_planes_are_no_work_and_no_kernel_gives_zeros);
  tcase_add_test (tcase, a_bad_stack_is_named);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, stacks_suite);
}
