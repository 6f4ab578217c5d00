/* SPDX-License-Identifier: MIT */

/* Times the CUDA backend beside a copy of the frame and beside NPP, and checks
 * what each of them wrote. docs/performance.md gives the method.
 *
 *   bench-gpu [CASE]...
 */

#include "tests/support/gpu.h"
#include "cuda/transfer.h"
#include "tests/bench/bench.h"
#include "tests/bench/npp.h"

#define FRAMES 12 /* in rotation, so that none stays in the L2 cache */
#define LAUNCHES 120
#define SLOW_MICROSECONDS 5000 /* a frame; then one rotation is enough */

/* Past this NPP's one-call Gaussian is so slow that trying it takes minutes. */
#define NPP_GAUSS_MAX_SIGMA 32

/* NPP truncates to bytes after each of its two passes. */
#define NPP_TOLERANCE 2.01

static const gchar *const default_cases[] = { "RGBA:3840x2160:1",
  "RGBA:3840x2160:2", "RGBA:3840x2160:4", "RGBA:3840x2160:8",
  "RGBA:3840x2160:16", "RGBA:3840x2160:32", "RGBA:3840x2160:250",
  "RGBA:3840x2160:-2", "RGBA:3840x2160:2:wrap", "RGBA:3839x2159:2",
  "RGB:3840x2160:2", "NV12:3840x2160:2", "I420:3840x2160:2",
  "GRAY8:3840x2160:2", "RGBA:1920x1080:2", "NV12:1920x1080:2",
  "RGBA:3840x2160:dense3", "RGBA:3840x2160:dense5", "RGBA:3840x2160:dense7",
  "RGBA:3840x2160:dense15", "RGBA:3840x2160:dense31", "RGBA:3840x2160:dense255",
  "RGBA:3840x2160:dense7-keep", "RGBA:3840x2160:axes15",
  "RGBA:3840x2160:product15", "RGBA:3840x2160:edges", "RGB:3840x2160:dense7",
  "NV12:3840x2160:dense3", "NV12:3840x2160:dense15", "GRAY8:3840x2160:dense3",
  "GRAY8:3840x2160:dense5", "RGBA/GRAY8:3840x2160:luminance+0",
  "RGBA:3840x2160:rgby+0", "NV12:3840x2160:rgby+0",
  "NV12/GRAY8:3840x2160:luminance+0", "RGBA:3840x2160:luminance+2",
  "RGBA/GRAY8:3840x2160:luminance+2", "NV12:3840x2160:luminance+2",
  "NV12:3840x2160:luma+2", "RGBA:3840x2160:luminance+edges",
  "RGBA/GRAY8:3840x2160:luminance+edges", "P010_10LE:3840x2160:2",
  "I420_10LE:3840x2160:2", "YUY2:3840x2160:2", "RGBA64_LE:3840x2160:2",
  "NV12:3840x2160i:2", "NV12:3840x2160:16", "NV12:3840x2160:16:inside20x128",
  "NV12:3840x2160:16:inside20x128+16", "NV12:3840x2160:16:inside5000x16",
  "NV12:3840x2160:16:outside1x1024+64", "RGBA:3840x2160:16:inside20x128",
  "NV12:3840x2160:20", "NV12:3840x2160:20:inside20x128", NULL };

/* The driver's functions that the product has no use for. */
static struct {
  __typeof__ (cuEventElapsedTime) *event_elapsed_time;
  __typeof__ (cuMemcpyDtoDAsync_v2) *copy;
  __typeof__ (cuDeviceGetName) *device_name;
} cuda;

typedef struct {
  ConvCudaDevice *gpu;
  ConvBackend *backend;
  CUevent start, stop;

  BenchCase work;
  Picture *in;
  GpuPicture sources[FRAMES], targets[FRAMES];
  GstVideoInfo target_info;
  NppFilter *npp;
} Bench;

typedef void (*Contender) (Bench *bench, GpuPicture *in, GpuPicture *out);

static void
load_driver_functions (void)
{
  cuda.event_elapsed_time = gpu_driver_symbol ("cuEventElapsedTime");
  cuda.copy = gpu_driver_symbol ("cuMemcpyDtoDAsync_v2");
  cuda.device_name = gpu_driver_symbol ("cuDeviceGetName");
}

/* Each frame gets its boxes anew, as from a detector. */
static void
run_ours (Bench *bench, GpuPicture *in, GpuPicture *out)
{
  backend_set_boxes (
      bench->backend, bench->work.effect.boxes, &bench->work.info);
  backend_run_frame (bench->backend, &in->frame, &out->frame);
}

static void
run_copy (Bench *bench, GpuPicture *in, GpuPicture *out)
{
  gpu_check (bench->gpu,
      cuda.copy ((CUdeviceptr) out->buffer.data, (CUdeviceptr) in->buffer.data,
          in->buffer.size, bench->gpu->stream));
}

static void
run_npp_passes (Bench *bench, GpuPicture *in, GpuPicture *out)
{
  npp_filter_in_two_passes (bench->npp, &in->frame, &out->frame);
}

static void
run_npp_call (Bench *bench, GpuPicture *in, GpuPicture *out)
{
  npp_filter_in_one_call (bench->npp, &in->frame, &out->frame);
}

static gdouble
time_launches (Bench *bench, Contender contender, gint launches)
{
  const ConvCudaDevice *gpu = bench->gpu;
  gfloat milliseconds = 0;

  for (gint i = 0; i < FRAMES + launches; i++) {
    if (i == FRAMES)
      gpu_check (gpu, gpu->driver->cuEventRecord (bench->start, gpu->stream));
    contender (bench, &bench->sources[i % FRAMES], &bench->targets[i % FRAMES]);
  }
  gpu_check (gpu, gpu->driver->cuEventRecord (bench->stop, gpu->stream));
  gpu_check (gpu, gpu->driver->cuStreamSynchronize (gpu->stream));
  gpu_check (
      gpu, cuda.event_elapsed_time (&milliseconds, bench->start, bench->stop));
  return 1000.0 * milliseconds / launches;
}

/* Compares the first output with the reference, and the others with it. */
static Accuracy
check_outputs (Bench *bench, const Effect *effect)
{
  g_autoptr (Picture) first = picture_new (&bench->target_info);
  g_autoptr (Picture) other = picture_new (&bench->target_info);

  gpu_download (bench->gpu, &bench->targets[0], first);
  for (gint i = 1; i < FRAMES; i++) {
    gpu_download (bench->gpu, &bench->targets[i], other);
    if (!pictures_equal (first, other))
      return (Accuracy) { .worst = INFINITY };
  }
  return bench_compare (effect, bench->in, first);
}

/* As the element's uploads and GStreamer's CUDA memory have them. */
static void
align_rows (GstVideoInfo *info)
{
  info->size = 0;
  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_PLANES (info); i++) {
    info->stride[i] =
        conv_round_up (picture_row_bytes (info, i), CONV_CUDA_ROW_ALIGNMENT);
    info->offset[i] = info->size;
    info->size += (gsize) info->stride[i] * picture_rows (info, i);
  }
}

/* They are poisoned, so that an output that is not written is wrong. */
static void
make_targets (Bench *bench, const Effect *effect)
{
  bench->target_info = video_info_after (effect, &bench->work.info);
  align_rows (&bench->target_info);

  g_autoptr (Picture) poison = picture_new (&bench->target_info);

  for (gint i = 0; i < FRAMES; i++) {
    gpu_picture_clear (bench->gpu, &bench->targets[i]);
    bench->targets[i] = gpu_upload (bench->gpu, poison);
  }
}

/* In microseconds a frame. */
static gdouble
measure (
    Bench *bench, Contender contender, const Effect *effect, Accuracy *accuracy)
{
  gdouble times[BENCH_REPEATS];

  make_targets (bench, effect);

  const gint launches =
      time_launches (bench, contender, FRAMES) > SLOW_MICROSECONDS ? FRAMES
                                                                   : LAUNCHES;

  for (gint i = 0; i < BENCH_REPEATS; i++)
    times[i] = time_launches (bench, contender, launches);
  *accuracy = check_outputs (bench, effect);
  return bench_median (times);
}

static Contender
faster_npp_way (Bench *bench)
{
  if (bench->work.effect.kernel || bench->work.effect.color)
    return run_npp_call;
  if (bench->work.effect.sigma > NPP_GAUSS_MAX_SIGMA)
    return run_npp_passes;

  const gdouble passes = time_launches (bench, run_npp_passes, FRAMES);
  const gdouble gauss = time_launches (bench, run_npp_call, FRAMES);

  return passes < gauss ? run_npp_passes : run_npp_call;
}

static gdouble
measure_npp (Bench *bench, Accuracy *accuracy)
{
  if (!bench->work.effect.boxes)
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

static gboolean
print_row (Bench *bench, const gchar *name)
{
  const Effect unchanged = blur_with_sigma (0);
  Accuracy ours;
  Accuracy copied;
  Accuracy theirs = { 0 };
  const gdouble copy = measure (bench, run_copy, &unchanged, &copied);
  const gdouble time = measure (bench, run_ours, &bench->work.effect, &ours);
  const gdouble npp = measure_npp (bench, &theirs);
  const gboolean right =
      accuracy_holds_on_noise (ours) && accuracy_is_within_a_code (copied);

  g_print ("%-40s %-8s %8.1f %7.1f %9.2f", name, backend_path (bench->backend),
      time, copy, time / copy);
  if (isnan (npp))
    g_print (" %8s %8s %9s", "-", "-", "-");
  else
    g_print (" %8.1f %8.2f %9.2f", npp, npp / time, theirs.worst);
  g_print (" %9.3f %7.2f%%%s%s\n", ours.worst, 100 * ours.nearest_share,
      right ? "" : "  WRONG",
      theirs.worst > NPP_TOLERANCE ? "  NPP differs" : "");
  return right;
}

static gboolean
run_case (gpointer data, const gchar *name, const BenchCase *work)
{
  Bench *bench = data;

  bench->work = *work;
  align_rows (&bench->work.info);
  bench->in = picture_new_noise (&bench->work.info, 0, 255);
  for (gint i = 0; i < FRAMES; i++)
    bench->sources[i] = gpu_upload (bench->gpu, bench->in);
  backend_set_effect (bench->backend, &work->effect, &work->info);

  const gboolean right = print_row (bench, name);

  for (gint i = 0; i < FRAMES; i++) {
    gpu_picture_clear (bench->gpu, &bench->sources[i]);
    gpu_picture_clear (bench->gpu, &bench->targets[i]);
  }
  picture_free (bench->in);
  return right;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  Bench bench = { 0 };
  gchar name[128];

  gst_init (&argc, &argv);
  if (!conv_cuda_driver_get (&error)) {
    g_printerr ("No GPU to time: %s\n", error->message);
    return BENCH_SKIPPED;
  }
  bench.gpu = gpu_open ();
  bench.backend = gpu_lend_to_backend (bench.gpu);
  load_driver_functions ();
  gpu_check (bench.gpu,
      bench.gpu->driver->cuEventCreate (&bench.start, CU_EVENT_DEFAULT));
  gpu_check (bench.gpu,
      bench.gpu->driver->cuEventCreate (&bench.stop, CU_EVENT_DEFAULT));
  gpu_check (bench.gpu, cuda.device_name (name, sizeof name, bench.gpu->id));

  g_print ("%s; times in microseconds a frame, errors in codes\n", name);
  g_print ("%-40s %-8s %8s %7s %9s %8s %8s %9s %9s %8s\n", "case", "path",
      "ours", "copy", "ours/copy", "NPP", "NPP/ours", "NPP error", "our error",
      "nearest");

  const int status = bench_run_cases (
      argc > 1 ? (const gchar *const *) argv + 1 : default_cases, run_case,
      &bench);

  conv_backend_free (bench.backend);
  gpu_close (bench.gpu);
  return status;
}
