/* SPDX-License-Identifier: MIT */

/* Times the CUDA backend beside a copy of the frame, NPP and its own float32
 * paths, and checks what each of them wrote. docs/performance.md gives the
 * method.
 *
 *   bench-gpu [CASE]...
 */

#include "tests/support/gpu.h"
#include "cuda/runtime/transfer.h"
#include "tests/bench/bench.h"
#include "tests/bench/gpu_cases.h"
#include "tests/bench/npp.h"
#include "tests/bench/timer.h"

/* Past this NPP's one-call Gaussian is so slow that trying it takes minutes. */
#define NPP_GAUSS_MAX_SIGMA 32

#define MOVE_PIXELS 10

/* NPP truncates to bytes after each of its two passes. */
#define NPP_TOLERANCE 2.01

typedef struct {
  ConvCudaDevice *gpu;
  ConvBackend *tuned, *float32;
  ConvBackend *backend; /* the one of those being timed */

  BenchCase work;
  Picture *in;
  GpuPicture sources[TIMER_FRAMES], targets[TIMER_FRAMES];
  GstVideoInfo target_info;
  NppFilter *npp;
  Boxes *moved; /* for odd frames, or NULL */
} Bench;

typedef void (*Contender) (gpointer bench, gint frame);

/* Each frame gets its boxes anew, as from a detector. Polygons and a mask stay
 * as they are, like properties, unless they move. */
static void
run_ours (gpointer data, gint frame)
{
  Bench *bench = data;
  const Boxes *boxes = bench->work.effect.boxes;

  if (bench->moved || (boxes && boxes->list->len > 0))
    backend_set_boxes (bench->backend,
        bench->moved && frame % 2 ? bench->moved : boxes, &bench->work.info);
  backend_run_frame (bench->backend, &bench->sources[frame].frame,
      &bench->targets[frame].frame);
}

static void
run_copy (gpointer data, gint frame)
{
  const Bench *bench = data;
  const ConvCudaBuffer *in = &bench->sources[frame].buffer;

  timer_queue_copy (
      bench->gpu, bench->targets[frame].buffer.data, in->data, in->size);
}

static void
run_npp_passes (gpointer data, gint frame)
{
  const Bench *bench = data;

  npp_filter_in_two_passes (
      bench->npp, &bench->sources[frame].frame, &bench->targets[frame].frame);
}

static void
run_npp_call (gpointer data, gint frame)
{
  const Bench *bench = data;

  npp_filter_in_one_call (
      bench->npp, &bench->sources[frame].frame, &bench->targets[frame].frame);
}

/* Compares the first output with the reference, and those with the same boxes
 * with it. */
static Accuracy
check_outputs (Bench *bench, const Effect *effect)
{
  const gint step = bench->moved ? 2 : 1;
  g_autoptr (Picture) first = picture_new (&bench->target_info);
  g_autoptr (Picture) other = picture_new (&bench->target_info);

  gpu_download (bench->gpu, &bench->targets[0], first);
  for (gint i = step; i < TIMER_FRAMES; i += step) {
    gpu_download (bench->gpu, &bench->targets[i], other);
    if (!pictures_equal (first, other))
      return (Accuracy) { .worst = INFINITY };
  }
  return bench_compare (effect, bench->in, first);
}

/* Aligned as the element's uploads and GStreamer's CUDA memory have them,
 * unless the case asks for padding. */
static void
lay_out_rows (GstVideoInfo *info, gint padding)
{
  info->size = 0;
  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_PLANES (info); i++) {
    const gint bytes = picture_row_bytes (info, i);

    info->stride[i] = padding < 0
        ? conv_round_up (bytes, CONV_CUDA_ROW_ALIGNMENT)
        : bytes + padding;
    info->offset[i] = info->size;
    info->size += (gsize) info->stride[i] * picture_rows (info, i);
  }
}

/* They are poisoned, so that an output that is not written is wrong. */
static void
make_targets (Bench *bench, const Effect *effect)
{
  bench->target_info = video_info_after (effect, &bench->work.info);
  lay_out_rows (&bench->target_info, bench->work.padding);

  g_autoptr (Picture) poison = picture_new (&bench->target_info);

  for (gint i = 0; i < TIMER_FRAMES; i++) {
    gpu_picture_clear (bench->gpu, &bench->targets[i]);
    bench->targets[i] = gpu_upload (bench->gpu, poison);
  }
}

/* In microseconds a frame. */
static gdouble
measure (
    Bench *bench, Contender contender, const Effect *effect, Accuracy *accuracy)
{
  make_targets (bench, effect);

  const gdouble time = timer_measure (
      &(Timer) { .gpu = bench->gpu, .launch = contender, .data = bench });

  *accuracy = check_outputs (bench, effect);
  return time;
}

static Contender
faster_npp_way (Bench *bench)
{
  if (bench->work.effect.kernel || bench->work.effect.color)
    return run_npp_call;
  if (bench->work.effect.sigma > NPP_GAUSS_MAX_SIGMA)
    return run_npp_passes;

  const gdouble passes = timer_try (
      &(Timer) { .gpu = bench->gpu, .launch = run_npp_passes, .data = bench });
  const gdouble gauss = timer_try (
      &(Timer) { .gpu = bench->gpu, .launch = run_npp_call, .data = bench });

  return passes < gauss ? run_npp_passes : run_npp_call;
}

static gdouble
measure_npp (Bench *bench, Accuracy *accuracy)
{
  if (!bench->work.effect.boxes && !bench->work.effect.region_effect &&
      !bench->work.is_translucent)
    bench->npp = npp_filter_new (bench->gpu, &bench->work);
  if (!bench->npp)
    return NAN;

  Effect effect = bench->work.effect;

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
  bench->backend = backend;
  backend_set_effect (backend, &bench->work.effect, &bench->work.info);
  return measure (bench, run_ours, &bench->work.effect, accuracy);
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
  g_print ("%-55s %7s %6s %9s %7s %8s %8s %8s %6s %7s %7s  %s\n", "case",
      "ours", "copy", "ours/copy", "NPP", "NPP/ours", "float32", "f32/copy",
      "error", "nearest", "NPP err", "target");
}

/* Prints the worse error, and the worse share of nearest codes, of our two
 * results. */
static gboolean
print_row (Bench *bench, const gchar *name)
{
  const Effect unchanged = blur_with_sigma (0);
  Accuracy tuned;
  Accuracy float32;
  Accuracy copied;
  Accuracy theirs = { .worst = NAN };
  const gdouble copy = measure (bench, run_copy, &unchanged, &copied);
  const gdouble time = measure_backend (bench, bench->tuned, &tuned);
  const gdouble float32_time =
      measure_backend (bench, bench->float32, &float32);
  const gdouble npp = measure_npp (bench, &theirs);
  const gboolean right = accuracy_holds_on_noise (tuned) &&
      accuracy_holds_on_noise (float32) && accuracy_is_within_a_code (copied);

  g_print ("%-55s %7.1f %6.1f %9.2f", name, time, copy, time / copy);
  bench_print_number (7, 1, npp);
  bench_print_number (8, 2, npp / time);
  g_print (" %8.1f %8.2f %6.3f %6.2f%%", float32_time, float32_time / copy,
      MAX (tuned.worst, float32.worst),
      100 * MIN (tuned.nearest_share, float32.nearest_share));
  bench_print_number (7, 2, theirs.worst);
  print_target (name, time / copy, npp / time);
  g_print ("%s%s\n", right ? "" : "  WRONG",
      theirs.worst > NPP_TOLERANCE ? "  NPP differs" : "");
  return right;
}

static Boxes *
move_boxes (const Boxes *boxes)
{
  Boxes *moved = boxes_new (boxes->region, boxes->feather);

  moved->are_ellipses = boxes->are_ellipses;
  if (boxes->matte.codes)
    boxes_set_figure (moved, boxes->matte.width - 1);
  for (guint i = 0; i < boxes->polygons->len; i++) {
    const GArray *polygon = boxes->polygons->pdata[i];

    g_array_append_vals (
        boxes_add_polygon (moved), polygon->data, polygon->len);
  }
  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    boxes_add (
        moved, box.x + MOVE_PIXELS, box.y + MOVE_PIXELS, box.width, box.height);
  }
  return moved;
}

static gboolean
run_case (gpointer data, const gchar *name, const BenchCase *work)
{
  Bench *bench = data;

  g_autoptr (Boxes) moved =
      work->is_moving ? move_boxes (work->effect.boxes) : NULL;

  bench->moved = moved;
  bench->work = *work;
  lay_out_rows (&bench->work.info, work->padding);
  bench->in = bench_new_input (&bench->work);
  for (gint i = 0; i < TIMER_FRAMES; i++)
    bench->sources[i] = gpu_upload (bench->gpu, bench->in);

  const gboolean right = print_row (bench, name);

  for (gint i = 0; i < TIMER_FRAMES; i++) {
    gpu_picture_clear (bench->gpu, &bench->sources[i]);
    gpu_picture_clear (bench->gpu, &bench->targets[i]);
  }
  picture_free (bench->in);
  return right;
}

static ConvBackend *
lend_to_float32_backend (const ConvCudaDevice *gpu)
{
  g_autofree gchar *path = g_strdup (g_getenv ("CUDACONV_PATH"));

  g_setenv ("CUDACONV_PATH", "float32", TRUE);

  ConvBackend *backend = gpu_lend_to_backend (gpu);

  g_setenv ("CUDACONV_PATH", path ? path : "", TRUE);
  return backend;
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

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  Bench bench = { 0 };

  gst_init (&argc, &argv);
  if (!conv_cuda_driver_get (&error)) {
    g_printerr ("No GPU to time: %s\n", error->message);
    return BENCH_SKIPPED;
  }
  bench.gpu = gpu_open ();
  bench.tuned = gpu_lend_to_backend (bench.gpu);
  bench.float32 = lend_to_float32_backend (bench.gpu);
  print_header (bench.gpu);

  const int status = argc > 1
      ? bench_run_cases ((const gchar *const *) argv + 1, run_case, &bench)
      : run_default_cases (&bench);

  conv_backend_free (bench.float32);
  conv_backend_free (bench.tuned);
  gpu_close (bench.gpu);
  return status;
}
