/* SPDX-License-Identifier: MIT */

/* Times cudaconv_gaussian on thin matrices beside a square of the same area,
 * and checks that a constant stays one. The argument is cpu or cuda. */

#include <math.h>

#include "tests/bench/bench.h"
#include "tests/support/matrix.h"

#define SIDE 2048
#define CALLS 10 /* in one timing */
#define TARGET 4 /* for one row or column */

static const gint thicknesses[] = { 1, 2, 4, 8, 16, 32, 64, 128 };
static const gdouble sigmas[] = { 1, 2, 8, 32 };

/* In microseconds a call, the wait for the GPU included. */
static gdouble
time_gaussian (CudaconvContext *context, gint width, gdouble sigma)
{
  const gint height = SIDE * SIDE / width;
  g_autoptr (Matrix) in =
      matrix_new (CUDACONV_FLOAT32, width, height, (Spacing) { 0 });
  g_autoptr (Matrix) out =
      matrix_new (CUDACONV_FLOAT32, width, height, (Spacing) { 0 });
  CudaconvGaussianParams params = CUDACONV_GAUSSIAN_PARAMS_INIT;
  gdouble times[BENCH_REPEATS];

  params.sigma = sigma;
  for (gint i = 0; i < SIDE * SIDE; i++)
    matrix_set (in, i % width, i / width, 1);
  if (cudaconv_context_get_backend (context) == CUDACONV_BACKEND_CUDA) {
    matrix_move_to_device (in);
    matrix_move_to_device (out);
  }
  for (gint i = 0; i < BENCH_REPEATS; i++) {
    const gint64 start = g_get_monotonic_time ();

    for (gint call = 0; call < CALLS; call++)
      assert_ok (cudaconv_gaussian (context, &in->view, &params, &out->view));
    times[i] = (gdouble) (g_get_monotonic_time () - start) / CALLS;
  }
  matrix_read_back (out);
  for (gint i = 0; i < SIDE * SIDE; i++)
    g_assert_cmpfloat_with_epsilon (
        matrix_get (out, i % width, i / width), 1, 1e-5);
  return bench_median (times);
}

static void
print_row (CudaconvContext *context, gdouble sigma)
{
  const gdouble square = time_gaussian (context, SIDE, sigma);
  gboolean is_met = TRUE;

  g_print ("%5g %9.0f", sigma, square);
  for (gsize i = 0; i < G_N_ELEMENTS (thicknesses); i++) {
    const gint thickness = thicknesses[i];
    const gdouble rows =
        time_gaussian (context, SIDE * SIDE / thickness, sigma) / square;
    const gdouble columns = time_gaussian (context, thickness, sigma) / square;

    g_print ("  %5.2f %5.2f", rows, columns);
    is_met &= thickness > 1 || MAX (rows, columns) <= TARGET;
  }
  g_print ("  %s\n", is_met ? "met" : "MISSED");
}

int
main (int argc, char **argv)
{
  CudaconvContextParams params = CUDACONV_CONTEXT_PARAMS_INIT;
  g_autoptr (CudaconvContext) context = NULL;

  params.backend = argc > 1 && g_str_equal (argv[1], "cuda")
      ? CUDACONV_BACKEND_CUDA
      : CUDACONV_BACKEND_CPU;
  if (cudaconv_context_new (&params, &context) != CUDACONV_OK) {
    g_printerr ("Nothing to time: %s\n", cudaconv_error_message ());
    return BENCH_SKIPPED;
  }
  g_print (
      "Times over the square's, for so many rows and for so many columns\n%5s %9s",
      "sigma", "square,us");
  for (gsize i = 0; i < G_N_ELEMENTS (thicknesses); i++)
    g_print ("  %11d", thicknesses[i]);
  g_print ("  1: <= %d\n", TARGET);
  for (gsize i = 0; i < G_N_ELEMENTS (sigmas); i++)
    print_row (context, sigmas[i]);
  return EXIT_SUCCESS;
}
