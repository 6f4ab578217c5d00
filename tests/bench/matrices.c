/* SPDX-License-Identifier: MIT */

/* Times libcudaconv on device memory beside a copy and NPP, and checks what
 * each of them wrote. docs/performance.md gives the method. */

#include <math.h>

#include "tests/bench/npp.h"
#include "tests/bench/timer.h"
#include "tests/support/sums.h"

#define HEIGHT 2160
#define CHECKED_ROW_STEP 127 /* which takes in the last row */

typedef struct {
  CudaconvType type;
  gint taps; /* on each axis */
  gboolean is_separable;
  gint width;
  gdouble target; /* NPP's time over ours, or 0 */
} Case;

static const Case cases[] = {
  { CUDACONV_FLOAT32, 17, TRUE, 3840, 1.5 },
  { CUDACONV_FLOAT32, 5, FALSE, 3840, 1.5 },
  { CUDACONV_FLOAT32, 20, FALSE, 3840, 1.5 },
  { CUDACONV_FLOAT32, 3, FALSE, 3840 },
  { CUDACONV_FLOAT32, 9, FALSE, 3840 },
  { CUDACONV_FLOAT32, 5, FALSE, 3839 },
  { CUDACONV_FLOAT32, 17, TRUE, 3839 },
  { CUDACONV_FLOAT32, 49, TRUE, 3840 },
  { CUDACONV_FLOAT32, 193, TRUE, 3840 },
  { CUDACONV_FLOAT64, 17, TRUE, 3840 },
  { CUDACONV_FLOAT64, 5, FALSE, 3840 },
  { CUDACONV_FLOAT64, 20, FALSE, 3840 },
  { CUDACONV_INT32, 17, TRUE, 3840 },
  { CUDACONV_INT32, 5, FALSE, 3840 },
  { CUDACONV_INT32, 20, FALSE, 3840 },
};

/* NPP has no other border. */
static const CudaconvConvParams params = {
  .size = sizeof params,
  .shape = CUDACONV_SHAPE_SAME,
  .border = CUDACONV_BORDER_REPLICATE,
  .anchor_x = -1,
  .anchor_y = -1,
};

typedef struct {
  ConvCudaDevice *gpu;
  CudaconvContext *context;

  const Case *work;
  Matrix *in, *kernel, *column; /* a separable kernel is the row */
  ConvCudaBuffer sources[TIMER_FRAMES], targets[TIMER_FRAMES];
  Sums *sums;
  NppFloats npp;
} Bench;

typedef struct {
  gdouble time, error;
} Result;

static CudaconvMatrix
on_device (const Bench *bench, const ConvCudaBuffer *buffer)
{
  CudaconvMatrix matrix = bench->in->host;

  matrix.data = buffer->data;
  matrix.memory = CUDACONV_MEMORY_DEVICE;
  return matrix;
}

static void
run_ours (gpointer data, gint frame)
{
  const Bench *bench = data;
  const CudaconvMatrix in = on_device (bench, &bench->sources[frame]);
  const CudaconvMatrix out = on_device (bench, &bench->targets[frame]);
  const CudaconvMatrix *kernel = &bench->kernel->host;

  assert_ok (bench->work->is_separable
          ? cudaconv_conv2_separable (
                bench->context, &in, kernel, kernel, &params, &out)
          : cudaconv_conv2 (bench->context, &in, kernel, &params, &out));
}

static void
run_copy (gpointer data, gint frame)
{
  const Bench *bench = data;

  timer_queue_copy (bench->gpu, bench->targets[frame].data,
      bench->sources[frame].data, bench->in->size);
}

static void
run_npp (gpointer data, gint frame)
{
  const Bench *bench = data;

  npp_floats_run (
      &bench->npp, bench->sources[frame].data, bench->targets[frame].data);
}

/* The outputs start as poison. The error is the worst of them. */
static Result
measure (Bench *bench, void (*launch) (gpointer data, gint frame))
{
  g_autoptr (Matrix) out = matrix_new (
      bench->work->type, bench->work->width, HEIGHT, (Spacing) { 0 });
  const Timer timer = { .gpu = bench->gpu, .launch = launch, .data = bench };

  for (gint i = 0; i < TIMER_FRAMES; i++)
    bench->targets[i] = gpu_buffer_new (bench->gpu, out->memory, out->size);

  Result result = { timer_measure (&timer) };

  for (gint i = 0; i < TIMER_FRAMES; i++) {
    gpu_read (bench->gpu, bench->targets[i].data, out->memory, out->size);
    conv_cuda_buffer_clear (&bench->targets[i], bench->gpu);

    const gdouble error = sums_compare (bench->sums, out);

    result.error = MAX (result.error, isnan (error) ? INFINITY : error);
  }
  return result;
}

/* Times the faster of NPP's ways. The taps of a separable kernel are symmetric,
 * so that NPP's Gaussian takes them too. */
static Result
measure_npp (Bench *bench)
{
  const Case *work = bench->work;

  if (work->type != CUDACONV_FLOAT32 || !npp_is_present ())
    return (Result) { NAN, NAN };

  ConvCudaBuffer taps =
      gpu_buffer_new (bench->gpu, bench->kernel->memory, bench->kernel->size);
  ConvCudaBuffer between = gpu_buffer_new (bench->gpu, NULL, bench->in->size);

  bench->npp = (NppFloats) {
    .gpu = bench->gpu,
    .way = work->is_separable ? NPP_WAY_PASSES : NPP_WAY_DENSE,
    .size = { work->width, HEIGHT },
    .n_taps = work->taps,
    .taps = taps.data,
    .between = between.data,
  };

  Result best = measure (bench, run_npp);

  if (work->is_separable && work->taps <= 49) {
    bench->npp.way = NPP_WAY_GAUSSIAN;

    const Result other = measure (bench, run_npp);

    best = other.time < best.time ? other : best;
  }
  conv_cuda_buffer_clear (&taps, bench->gpu);
  conv_cuda_buffer_clear (&between, bench->gpu);
  return best;
}

static void
make_inputs (Bench *bench)
{
  const Case *work = bench->work;
  const gint taps = work->taps;
  const gdouble most = work->type == CUDACONV_INT32 ? 100 : 1;
  const Spacing packed = { 0 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  bench->in = matrix_fill_noise (
      matrix_new (work->type, work->width, HEIGHT, packed), rand, 0, most);
  bench->kernel = matrix_fill_noise (
      matrix_new (work->type, taps, work->is_separable ? 1 : taps, packed),
      rand, 0, most);
  bench->column = matrix_new (work->type, 1, taps, packed);
  for (gint i = 0; work->is_separable && i < taps; i++) {
    const gdouble tap =
        (gdouble) matrix_get (bench->kernel, MIN (i, taps - 1 - i), 0);

    matrix_set (bench->kernel, i, 0, tap);
    matrix_set (bench->column, 0, i, tap);
  }
  bench->sums = work->is_separable
      ? sums_new_separable (
            bench->in, bench->kernel, bench->column, &params, CHECKED_ROW_STEP)
      : sums_new_dense (bench->in, bench->kernel, &params, CHECKED_ROW_STEP);
  for (gint i = 0; i < TIMER_FRAMES; i++) {
    bench->sources[i] =
        gpu_buffer_new (bench->gpu, bench->in->memory, bench->in->size);
  }
}

static void
free_inputs (Bench *bench)
{
  for (gint i = 0; i < TIMER_FRAMES; i++)
    conv_cuda_buffer_clear (&bench->sources[i], bench->gpu);
  g_free (bench->sums);
  matrix_free (bench->column);
  matrix_free (bench->kernel);
  matrix_free (bench->in);
}

/* Returns whether our outputs were right. */
static gboolean
print_row (Bench *bench)
{
  static const gchar *const types[] = { "float32", "float64", "int32" };
  const Case *work = bench->work;
  const gdouble copy = measure (bench, run_copy).time;
  const Result ours = measure (bench, run_ours);
  const Result npp = measure_npp (bench);
  const gboolean right = ours.error <= sums_tolerance (work->type);

  g_print ("%-7s %-9s %4d %5d %7.1f %6.1f %9.2f", types[work->type],
      work->is_separable ? "separable" : "dense", work->taps, work->width,
      ours.time, copy, ours.time / copy);
  bench_print_number (7, 1, npp.time);
  bench_print_number (8, 2, npp.time / ours.time);
  g_print (" %8.1e", ours.error);
  if (work->target > 0 && !isnan (npp.time)) {
    g_print ("  NPP/ours >= %g: %s", work->target,
        npp.time / ours.time >= work->target ? "met" : "MISSED");
  }
  g_print ("%s%s\n", right ? "" : "  WRONG",
      npp.error > 1e-5 ? "  NPP differs" : "");
  return right;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  gboolean right = TRUE;

  if (!conv_cuda_driver_get (&error)) {
    g_printerr ("No GPU to time: %s\n", error->message);
    return BENCH_SKIPPED;
  }

  Bench bench = {
    .gpu = gpu_open (),
    .context = matrix_context_new (CUDACONV_BACKEND_CUDA, 0),
  };

  assert_ok (cudaconv_context_set_stream (bench.context, bench.gpu->stream));
  timer_print_card (bench.gpu);
  g_print ("; %d rows, times in microseconds, relative L2 errors\n", HEIGHT);
  g_print ("%-7s %-9s %4s %5s %7s %6s %9s %7s %8s %8s  %s\n", "type", "kernel",
      "taps", "width", "ours", "copy", "ours/copy", "NPP", "NPP/ours", "error",
      "target");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    bench.work = &cases[i];
    make_inputs (&bench);
    right &= print_row (&bench);
    free_inputs (&bench);
  }
  cudaconv_context_free (bench.context);
  gpu_close (bench.gpu);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
