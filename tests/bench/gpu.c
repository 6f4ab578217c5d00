/* SPDX-License-Identifier: MIT */

/* Times the CUDA backend beside a copy of the frame and NPP,
 * and checks what each of them wrote. docs/performance.md gives the
 * method.
 *
 *   bench-gpu [CASE]...
 *   bench-gpu --brief CASE...    only ours and the copy, with the paths taken
 *   bench-gpu --draw SEED...     the same for random ordinary settings
 */

#include "tests/support/gpu.h"
#include "tests/bench/draw.h"
#include "tests/bench/gpu_cases.h"
#include "tests/bench/npp.h"

/* Past this NPP's one-call Gaussian is so slow that trying it takes minutes. */
#define NPP_GAUSS_MAX_SIGMA 32

/* NPP truncates to bytes after each of its two passes. */
#define NPP_TOLERANCE 2.01

typedef struct {
  Rotation frames; /* first, since contenders get the one as the other */
  ConvBackend *tuned;
  NppFilter *npp;
} Bench;

typedef void (*Contender) (gpointer bench, gint frame);

static void
run_npp_passes (gpointer data, gint frame)
{
  const Bench *bench = data;

  npp_filter_in_two_passes (bench->npp, &bench->frames.sources[frame].frame,
      &bench->frames.targets[frame].frame);
}

static void
run_npp_call (gpointer data, gint frame)
{
  const Bench *bench = data;

  npp_filter_in_one_call (bench->npp, &bench->frames.sources[frame].frame,
      &bench->frames.targets[frame].frame);
}

/* Compares the first output with the reference, and those with the same boxes
 * with it. */
static Accuracy
check_outputs (Bench *bench, const Effect *effect)
{
  const gint step = bench->frames.moved ? 2 : 1;
  g_autoptr (Picture) first = picture_new (&bench->frames.target_info);
  g_autoptr (Picture) other = picture_new (&bench->frames.target_info);

  gpu_download (bench->frames.gpu, &bench->frames.targets[0], first);
  for (gint i = step; i < TIMER_FRAMES; i += step) {
    gpu_download (bench->frames.gpu, &bench->frames.targets[i], other);
    if (!pictures_equal (first, other))
      return (Accuracy) { .worst = INFINITY };
  }
  return bench_compare (effect, bench->frames.in, first);
}

/* In microseconds a frame. */
static gdouble
measure (
    Bench *bench, Contender contender, const Effect *effect, Accuracy *accuracy)
{
  rotation_make_targets (&bench->frames, effect);

  const gdouble time = timer_measure (&(Timer) {
      .gpu = bench->frames.gpu, .launch = contender, .data = bench });

  *accuracy = check_outputs (bench, effect);
  return time;
}

static Contender
faster_npp_way (Bench *bench)
{
  if (bench->frames.work.effect.kernel || bench->frames.work.effect.color)
    return run_npp_call;
  if (bench->frames.work.effect.sigma > NPP_GAUSS_MAX_SIGMA)
    return run_npp_passes;

  const gdouble passes = timer_try (&(Timer) {
      .gpu = bench->frames.gpu, .launch = run_npp_passes, .data = bench });
  const gdouble gauss = timer_try (&(Timer) {
      .gpu = bench->frames.gpu, .launch = run_npp_call, .data = bench });

  return passes < gauss ? run_npp_passes : run_npp_call;
}

static gdouble
measure_npp (Bench *bench, Accuracy *accuracy)
{
  if (!bench->frames.work.effect.boxes &&
      !bench->frames.work.effect.region_effect &&
      !bench->frames.work.is_translucent)
    bench->npp = npp_filter_new (bench->frames.gpu, &bench->frames.work);
  if (!bench->npp)
    return NAN;

  Effect effect = bench->frames.work.effect;

  /* NPP has one set of weights, whichever luminance we are timed on. */
  if (effect.color)
    effect.color = "luminance-ntsc";

  const gdouble time =
      measure (bench, faster_npp_way (bench), &effect, accuracy);

  g_clear_pointer (&bench->npp, npp_filter_free);
  return time;
}

static gdouble
measure_backend (Bench *bench, ConvBackend *backend, Accuracy *accuracy)
{
  bench->frames.backend = backend;
  backend_set_effect (
      backend, &bench->frames.work.effect, &bench->frames.work.info);
  return measure (bench, rotation_filter, &bench->frames.work.effect, accuracy);
}

static void
print_target (const gchar *name, gdouble of_copy, gdouble over_npp)
{
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++) {
    const Target *target = &targets[i];

    if (!g_str_equal (target->name, name))
      continue;
    if (target->kind == TARGET_OF_COPY)
      g_print ("  ours/copy <= %g: %s", target->ratio,
          of_copy <= target->ratio ? "met" : "MISSED");
    else if (!isnan (over_npp))
      g_print ("  NPP/ours >= %g: %s", target->ratio,
          over_npp >= target->ratio ? "met" : "MISSED");
    else
      g_print ("  needs NPP");
  }
}

static void
print_header (const ConvCudaDevice *gpu)
{
  timer_print_card (gpu);
  g_print ("; times in microseconds a frame, errors in codes\n");
  g_print ("%-55s %7s %6s %9s %7s %8s %6s %7s %7s  %s\n", "case", "ours",
      "copy", "ours/copy", "NPP", "NPP/ours", "error", "nearest", "NPP err",
      "target");
}

static gboolean
print_row (Bench *bench, const gchar *name)
{
  const Effect unchanged = blur_with_sigma (0);
  Accuracy tuned;
  Accuracy copied;
  Accuracy theirs = { .worst = NAN };
  const gdouble copy = measure (bench, rotation_copy, &unchanged, &copied);
  const gdouble time = measure_backend (bench, bench->tuned, &tuned);
  const gdouble npp = measure_npp (bench, &theirs);
  const gboolean right =
      accuracy_holds_on_noise (tuned) && accuracy_is_within_a_code (copied);

  g_print ("%-55s %7.1f %6.1f %9.2f", name, time, copy, time / copy);
  bench_print_number (7, 1, npp);
  bench_print_number (8, 2, npp / time);
  g_print (" %6.3f %6.2f%%", tuned.worst, 100 * tuned.nearest_share);
  bench_print_number (7, 2, theirs.worst);
  print_target (name, time / copy, npp / time);
  g_print ("%s%s\n", right ? "" : "  WRONG",
      theirs.worst > NPP_TOLERANCE ? "  NPP differs" : "");
  return right;
}

static gboolean
run_case (gpointer data, const gchar *name, const BenchCase *work)
{
  Bench *bench = data;

  rotation_start (&bench->frames, work);
  return print_row (bench, name);
}

static int
run_default_cases (Bench *bench)
{
  const gchar *names[G_N_ELEMENTS (targets) + G_N_ELEMENTS (other_cases)];

  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    names[i] = targets[i].name;
  memcpy (names + G_N_ELEMENTS (targets), other_cases, sizeof other_cases);
  return bench_run_cases (names, run_case, bench);
}

static int
run_cases (ConvCudaDevice *gpu, const gchar *const *names)
{
  Bench bench = { .frames.gpu = gpu, .tuned = gpu_lend_to_backend (gpu) };

  print_header (gpu);

  const int status = *names ? bench_run_cases (names, run_case, &bench)
                            : run_default_cases (&bench);

  rotation_clear (&bench.frames);
  conv_backend_free (bench.tuned);
  return status;
}

static int
run_mode (ConvCudaDevice *gpu, const gchar *const *words)
{
  if (g_strcmp0 (*words, "--brief") == 0)
    return draw_run_cases (gpu, words + 1);
  return g_strcmp0 (*words, "--draw") == 0 ? draw_run_seeds (gpu, words + 1)
                                           : run_cases (gpu, words);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (!conv_cuda_driver_get (&error)) {
    g_printerr ("No GPU to time: %s\n", error->message);
    return BENCH_SKIPPED;
  }

  ConvCudaDevice *gpu = gpu_open ();
  const int status = run_mode (gpu, (const gchar *const *) argv + 1);

  gpu_close (gpu);
  return status;
}
