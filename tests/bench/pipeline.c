/* SPDX-License-Identifier: MIT */

/* Times frames through the element, in each kind of memory, beside what bounds
 * that route, and checks the outputs. docs/performance.md gives the method.
 *
 *   bench-pipeline [CASE]...
 */

#include <gst/cuda/gstcudautils.h>

#include "cuda/runtime/context.h"
#include "gst/gstcudaconvfilter.h"
#include "gst/gstcudaconvstreams.h"
#include "tests/bench/floors.h"
#include "tests/support/pipeline.h"

#define PIPELINES 16
#define MANY_MAX_BYTES (4 << 20) /* of a frame; they hold 400 */

static const gchar *const default_cases[] = { "RGBA:3840x2160:2",
  "NV12:1920x1080:2", NULL };

typedef enum {
  IN_CUDA_MEMORY,
  FROM_POOL,
  FOREIGN,
} Source;

/* How frames get a sigma of their own. */
typedef enum {
  STEADY,
  BY_PROPERTY,
  BY_CONTROL_BINDING,
} Control;

/* A pipeline with its frames. */
typedef struct {
  Filter *filter; /* NULL for GStreamer's own elements */
  GstHarness *harness;
  GstBufferPool *pool;
  GstBuffer *ins[FRAMES], *outs[FRAMES];
  Control control;
  gdouble sigma;
} Stream;

/* Up to a tenth less than the case's sigma. It changes with each whole
 * millisecond, as under the control binding. */
static gdouble
sigma_of_frame (const Stream *stream, gint frame)
{
  return stream->control == STEADY
      ? stream->sigma
      : round (stream->sigma * (1000 - 100.0 * frame / FRAMES)) / 1000;
}

static void
stream_step (gpointer self, gint frame)
{
  Stream *stream = self;

  if (stream->control == BY_PROPERTY)
    g_object_set (
        stream->filter->element, "sigma", sigma_of_frame (stream, frame), NULL);
  pipeline_push (stream->harness, gst_buffer_ref (stream->ins[frame]));
  gst_clear_buffer (&stream->outs[frame]);
  stream->outs[frame] = pipeline_pull (stream->harness);
}

static void
stream_finish (gpointer self)
{
  const Stream *stream = self;
  GstCudaMemory *last = buffer_peek_cuda (stream->outs[FRAMES - 1]);

  if (last)
    gst_cuda_conv_stream_wait_for (last);
}

static Runner
stream_runner (Stream *stream)
{
  return (
      Runner) { .step = stream_step, .finish = stream_finish, .self = stream };
}

static void
stream_fill (Stream *stream, Source source, const Picture *in)
{
  if (source != FOREIGN)
    stream->pool = harness_get_pool (stream->harness);
  for (gint i = 0; i < FRAMES; i++)
    stream->ins[i] = stream->pool
        ? buffer_fill (pool_get_buffer (stream->pool), in)
        : picture_to_buffer (in);
}

/* `context` may be NULL. */
static Stream
stream_new (const BenchCase *work, Source source, const Picture *in,
    GstContext *context)
{
  Stream stream = {
    .filter = filter_new ("backend=cuda"),
    .sigma = work->effect.sigma,
  };

  filter_set_effect (stream.filter, &work->effect);
  if (context)
    gst_element_set_context (stream.filter->element, context);
  filter_start (stream.filter);
  stream.harness = stream.filter->harness;
  if (work->effect.format)
    filter_ask_for_format (stream.filter, work->effect.format);
  gst_harness_set_src_caps (stream.harness,
      source == IN_CUDA_MEMORY ? caps_in_cuda (&work->info)
                               : gst_video_info_to_caps (&work->info));
  stream_fill (&stream, source, in);
  return stream;
}

static gboolean
is_right (const Stream *stream, gint frame, Effect effect, const Picture *in,
    const Picture *out)
{
  effect.sigma = sigma_of_frame (stream, frame);
  return accuracy_holds_on_noise (bench_compare (&effect, in, out));
}

/* Frees it. Returns whether its outputs were right. */
static gboolean
stream_end (Stream *stream, const Effect *effect, const Picture *in)
{
  const GstVideoInfo info = video_info_after (effect, &in->frame.info);
  g_autoptr (Picture) first =
      picture_from_buffer (&info, gst_buffer_ref (stream->outs[0]));
  gboolean right = TRUE;

  for (gint i = 0; i < FRAMES; i++) {
    g_autoptr (Picture) out = picture_from_buffer (&info, stream->outs[i]);

    right &= i == 0 || stream->control != STEADY
        ? is_right (stream, i, *effect, in, out)
        : pictures_equal (first, out);
    gst_buffer_unref (stream->ins[i]);
  }
  g_clear_pointer (&stream->pool, pool_free);
  if (stream->filter)
    filter_free (stream->filter);
  else
    gst_harness_teardown (stream->harness);
  return right;
}

static gdouble
time_element (
    const BenchCase *work, Source source, const Picture *in, gboolean *right)
{
  Stream stream = stream_new (work, source, in, NULL);
  const Runner runner = stream_runner (&stream);
  const gdouble time = runner_measure (&runner);

  *right &= stream_end (&stream, &work->effect, in);
  return time;
}

static gdouble
time_new_sigmas (
    const BenchCase *work, Control control, const Picture *in, gboolean *right)
{
  Stream stream = stream_new (work, IN_CUDA_MEMORY, in, NULL);
  const Runner runner = stream_runner (&stream);

  stream.control = control;
  if (control == BY_CONTROL_BINDING) {
    filter_bind_ramp (stream.filter, "sigma");
    for (gint i = 0; i < FRAMES; i++)
      GST_BUFFER_PTS (stream.ins[i]) =
          (GstClockTime) (sigma_of_frame (&stream, i) * GST_SECOND);
  }

  const gdouble time = runner_measure (&runner);

  *right &= stream_end (&stream, &work->effect, in);
  return time;
}

static gdouble
time_upload_and_download (
    const BenchCase *work, const Picture *in, gboolean *right)
{
  const Effect unchanged = blur_with_sigma (0);
  Stream stream = { .harness = pipeline_new ("cudaupload ! " IN_CUDA
                                             " ! cudadownload ! " IN_SYSTEM,
                        &work->info, FALSE) };
  const Runner runner = stream_runner (&stream);

  stream_fill (&stream, FOREIGN, in);

  const gdouble time = runner_measure (&runner);

  *right &= stream_end (&stream, &unchanged, in);
  return time;
}

typedef struct {
  Stream stream;
  gint frames;
} Load;

static gpointer
run_load (gpointer data)
{
  Load *load = data;
  const Runner runner = stream_runner (&load->stream);

  runner_time (&runner, load->frames);
  return NULL;
}

static gdouble
time_loads (Load loads[PIPELINES], gint frames)
{
  const gint64 start = g_get_monotonic_time ();
  GThread *threads[PIPELINES];

  for (gint i = 0; i < PIPELINES; i++) {
    loads[i].frames = frames;
    threads[i] = g_thread_new (NULL, run_load, &loads[i]);
  }
  for (gint i = 0; i < PIPELINES; i++)
    g_thread_join (threads[i]);
  return (gdouble) (g_get_monotonic_time () - start) / frames / PIPELINES;
}

/* Each has a sigma of its own, of up to a quarter more. In CUDA memory they
 * share one context. */
static gdouble
time_many (
    const BenchCase *work, Source source, const Picture *in, gboolean *right)
{
  GstCudaContext *cuda =
      source == IN_CUDA_MEMORY ? gst_cuda_context_new (0) : NULL;
  g_autoptr (GstContext) context =
      cuda ? gst_context_new_cuda_context (cuda) : NULL;
  BenchCase own[PIPELINES];
  Load loads[PIPELINES];
  gdouble times[BENCH_REPEATS];

  for (gint i = 0; i < PIPELINES; i++) {
    own[i] = *work;
    own[i].effect.sigma *= 1 + 0.25 * i / PIPELINES;
    loads[i].stream = stream_new (&own[i], source, in, context);
  }
  time_loads (loads, 2 * FRAMES);
  for (gint i = 0; i < BENCH_REPEATS; i++)
    times[i] = time_loads (loads, 10 * FRAMES);
  for (gint i = 0; i < PIPELINES; i++)
    *right &= stream_end (&loads[i].stream, &own[i].effect, in);
  gst_clear_object (&cuda);
  return bench_median (times);
}

static void
print_row (
    const gchar *route, gdouble time, const gchar *baseline, gdouble theirs)
{
  g_print ("  %-32s %9.0f %9.1f", route, 1e6 / time, time);
  if (baseline)
    g_print ("  %-26s %9.1f %9.1f %7.2f", baseline, theirs, time - theirs,
        time / theirs);
  g_print ("\n");
}

static gboolean
run_case (gpointer unused, const gchar *name, const BenchCase *work)
{
  g_autoptr (Picture) in = bench_new_input (work);
  gboolean right = TRUE;
  const gdouble steady = time_element (work, IN_CUDA_MEMORY, in, &right);

  g_print ("%s\n", name);
  print_row ("CUDA memory", steady, "the kernel alone", time_kernel (work, in));
  if (work->effect.sigma > 0) {
    print_row ("the same, each with a new sigma",
        time_new_sigmas (work, BY_PROPERTY, in, &right), "one sigma", steady);
    print_row ("the same, control binding",
        time_new_sigmas (work, BY_CONTROL_BINDING, in, &right), "one sigma",
        steady);
  }
  print_row ("the element's pool", time_element (work, FROM_POOL, in, &right),
      "the bus, both ways at once", time_bus (work));
  print_row ("other system memory", time_element (work, FOREIGN, in, &right),
      "cudaupload ! cudadownload", time_upload_and_download (work, in, &right));
  if (work->info.size <= MANY_MAX_BYTES) {
    print_row ("16 pipelines, CUDA memory",
        time_many (work, IN_CUDA_MEMORY, in, &right), NULL, 0);
    print_row ("16 pipelines, its pool",
        time_many (work, FROM_POOL, in, &right), NULL, 0);
    print_row ("16 pipelines, other memory",
        time_many (work, FOREIGN, in, &right), NULL, 0);
  }
  if (!right)
    g_print ("  WRONG\n");
  return right;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  GST_ELEMENT_REGISTER (cudaconvfilter, NULL);
  if (!conv_cuda_has_device (0)) {
    g_printerr ("No GPU to time.\n");
    return BENCH_SKIPPED;
  }

  g_autofree gchar *version = gst_version_string ();

  g_print (
      "%s; times in microseconds a frame\n  %-32s %9s %9s  %-26s %9s %9s %7s\n",
      version, "frames in", "frames/s", "time", "baseline", "its time", "more",
      "ratio");
  return bench_run_cases (
      argc > 1 ? (const gchar *const *) argv + 1 : default_cases, run_case,
      NULL);
}
