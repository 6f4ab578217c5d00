/* SPDX-License-Identifier: MIT */

#include "tests/bench/runners.h"

#include <math.h>

#include "tests/bench/opencv.h"
#include "tests/support/filter.h"

#define MICROSECONDS_PER_RUN 200000
#define GAUSSIANBLUR_MAX_SIGMA 20

/* Much wider blurs have taps too small for cv::GaussianBlur's 8 bits. */
#define OPENCV_MAX_SIGMA 32

/* gaussianblur takes fewer taps, and cv::GaussianBlur rounds its own to 8 bits.
 * On noise, another filter is far beyond these. */
#define BASELINE_TOLERANCE 8.0
#define BASELINE_NEAREST_SHARE 0.5
#define STACK_BLUR_TOLERANCE 16.0

struct Runner {
  void (*do_frame) (Runner *self);
  gboolean (*is_right) (const Runner *self);
  const BenchCase *work;
  const Picture *in;
  gdouble times[BENCH_REPEATS];

  /* For an element. Our harness belongs to the filter. */
  Filter *filter;
  GstHarness *harness;
  GstBuffer *pushed, *pulled;

  /* For the others. */
  Picture *out;
  gint opencv_threads; /* or 0 */
};

static Runner *
runner_new (Runner fields)
{
  return g_memdup2 (&fields, sizeof fields);
}

static void
runner_free (Runner *self)
{
  gst_clear_buffer (&self->pushed);
  gst_clear_buffer (&self->pulled);
  if (self->filter)
    filter_free (self->filter);
  else if (self->harness)
    gst_harness_teardown (self->harness);
  g_clear_pointer (&self->out, picture_free);
  g_free (self);
}

static void
push_frame (Runner *self)
{
  gst_clear_buffer (&self->pulled);
  self->pulled =
      gst_harness_push_and_pull (self->harness, gst_buffer_ref (self->pushed));
}

static gboolean
ours_is_right (const Runner *self)
{
  g_autoptr (Picture) out = picture_from_buffer (
      &self->work->out_info, gst_buffer_ref (self->pulled));

  return accuracy_holds_on_noise (
      bench_compare (&self->work->effect, self->in, out));
}

Runner *
runner_new_ours (const BenchCase *work, const Picture *in, gint n_threads)
{
  g_autofree gchar *properties =
      g_strdup_printf ("backend=cpu n-threads=%d", n_threads);
  Filter *filter = filter_new (properties);

  filter_set_effect (filter, &work->effect);
  filter_start (filter);
  filter_ask_for_format (filter, work->effect.format);
  gst_harness_set_src_caps (
      filter->harness, gst_video_info_to_caps (&work->info));
  return runner_new ((Runner) {
      .do_frame = push_frame,
      .is_right = ours_is_right,
      .work = work,
      .in = in,
      .filter = filter,
      .harness = filter->harness,
      .pushed = picture_to_buffer (in),
  });
}

/* Whether the work is one filter on a whole picture of interleaved bytes. */
static gboolean
is_plain (const BenchCase *work)
{
  const GstVideoInfo *info = &work->info;

  return !work->effect.color && !work->effect.boxes &&
      !work->effect.region_effect && !work->is_translucent &&
      !GST_VIDEO_INFO_IS_INTERLACED (info) &&
      GST_VIDEO_INFO_N_PLANES (info) == 1 &&
      GST_VIDEO_INFO_COMP_DEPTH (info, 0) == 8 && info->finfo->w_sub[1] == 0;
}

static gboolean
baseline_is_close (const Effect *effect, const Picture *in, const Picture *out)
{
  const Accuracy accuracy = bench_compare (effect, in, out);

  return accuracy.worst < BASELINE_TOLERANCE &&
      accuracy.nearest_share > BASELINE_NEAREST_SHARE;
}

/* The pixels whose blur reads no border. */
static ConvRect
find_interior (const BenchCase *work)
{
  const gint radius = (gint) ceil (3 * work->effect.sigma);

  return (ConvRect) { radius, radius, work->info.width - 2 * radius,
    work->info.height - 2 * radius };
}

/* gaussianblur's border is none of ours, so only the interior is checked, as a
 * region. */
static gboolean
gaussianblur_is_right (const Runner *self)
{
  const GstVideoInfo *info = &self->work->info;
  const ConvRect inner = find_interior (self->work);
  const gsize left = 4 * (gsize) inner.x;
  g_autoptr (Picture) out = picture_new (info);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 0);
  Effect effect = self->work->effect;

  boxes_add (boxes, inner.x, inner.y, inner.width, inner.height);
  effect.boxes = boxes;
  gst_video_frame_copy (&out->frame, &self->in->frame);
  for (gint y = inner.y; y < inner.y + inner.height; y++) {
    gst_buffer_extract (self->pulled, (gsize) y * info->stride[0] + left,
        picture_row (out, 0, y) + left, 4 * (gsize) inner.width);
  }
  return baseline_is_close (&effect, self->in, out);
}

/* It knows only AYUV, so it gets the same bytes under that name. */
Runner *
runner_new_gaussianblur (
    const BenchCase *work, const Picture *in, gint n_threads)
{
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find ("gaussianblur");
  const GstVideoInfo *info = &work->info;

  if (!factory || !is_plain (work) ||
      GST_VIDEO_INFO_COMP_PSTRIDE (info, 0) != 4 || work->effect.sigma <= 0 ||
      work->effect.sigma > GAUSSIANBLUR_MAX_SIGMA ||
      conv_rect_is_empty (find_interior (work)))
    return NULL;

  const GstVideoInfo ayuv = video_info ("AYUV", info->width, info->height);
  GstHarness *harness = gst_harness_new ("gaussianblur");

  g_object_set (harness->element, "sigma", work->effect.sigma, NULL);
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&ayuv));
  return runner_new ((Runner) {
      .do_frame = push_frame,
      .is_right = gaussianblur_is_right,
      .work = work,
      .in = in,
      .harness = harness,
      .pushed = gst_buffer_new_memdup (picture_row (in, 0, 0), info->size),
  });
}

static OpencvFrames
frames_for_opencv (const Runner *self)
{
  const GstVideoInfo *info = &self->work->info;

  return (OpencvFrames) {
    .in = picture_row (self->in, 0, 0),
    .out = picture_row (self->out, 0, 0),
    .width = info->width,
    .height = info->height,
    .channels = GST_VIDEO_INFO_COMP_PSTRIDE (info, 0),
    .stride = info->stride[0],
  };
}

static void
call_opencv (Runner *self)
{
  const Kernel *kernel = self->work->effect.kernel;
  const OpencvFrames frames = frames_for_opencv (self);

  if (kernel)
    opencv_convolve (&frames, kernel->taps, kernel->columns, kernel->rows);
  else
    opencv_blur (&frames, self->work->effect.sigma);
}

static gboolean
opencv_is_right (const Runner *self)
{
  return baseline_is_close (&self->work->effect, self->in, self->out);
}

Runner *
runner_new_opencv (const BenchCase *work, const Picture *in, gint n_threads)
{
  const Effect *effect = &work->effect;
  const gboolean is_one_call = effect->kernel
      ? effect->kernel->taps && g_str_equal (effect->alpha_mode, "filter")
      : effect->sigma > 0 && effect->sigma <= OPENCV_MAX_SIGMA;

  if (!opencv_version () || !is_plain (work) || !is_one_call ||
      !g_str_equal (effect->border, "replicate"))
    return NULL;
  return runner_new ((Runner) {
      .do_frame = call_opencv,
      .is_right = opencv_is_right,
      .work = work,
      .in = in,
      .out = picture_new (&work->info),
      .opencv_threads = n_threads,
  });
}

static void
call_stack_blur (Runner *self)
{
  const OpencvFrames frames = frames_for_opencv (self);

  opencv_stack_blur (&frames, self->work->effect.sigma);
}

/* Its taps are a triangle, so few codes are the nearest. */
static gboolean
stack_blur_is_right (const Runner *self)
{
  return bench_compare (&self->work->effect, self->in, self->out).worst <
      STACK_BLUR_TOLERANCE;
}

Runner *
runner_new_stack_blur (const BenchCase *work, const Picture *in, gint n_threads)
{
  if (!opencv_has_stack_blur () || !is_plain (work))
    return NULL;
  return runner_new ((Runner) {
      .do_frame = call_stack_blur,
      .is_right = stack_blur_is_right,
      .work = work,
      .in = in,
      .out = picture_new (&work->info),
      .opencv_threads = n_threads,
  });
}

static void
copy_frame (Runner *self)
{
  gst_video_frame_copy (&self->out->frame, &self->in->frame);
}

static gboolean
copy_is_right (const Runner *self)
{
  return pictures_equal (self->in, self->out);
}

Runner *
runner_new_copy (const BenchCase *work, const Picture *in, gint n_threads)
{
  return runner_new ((Runner) {
      .do_frame = copy_frame,
      .is_right = copy_is_right,
      .work = work,
      .in = in,
      .out = picture_new (&work->info),
  });
}

/* In milliseconds a frame. The first frame, which finds the caches cold and the
 * threads asleep, does not count. */
static gdouble
time_run (Runner *self)
{
  if (self->opencv_threads > 0)
    opencv_set_threads (self->opencv_threads);
  self->do_frame (self);

  const gint64 start = g_get_monotonic_time ();
  gint64 elapsed = 0;
  gint frames = 0;

  for (; elapsed < MICROSECONDS_PER_RUN; frames++) {
    self->do_frame (self);
    elapsed = g_get_monotonic_time () - start;
  }
  return (gdouble) elapsed / 1000 / frames;
}

gboolean
runners_race (Runner **runners, gint count, gdouble *times)
{
  gboolean right = TRUE;

  for (gint run = 0; run < BENCH_REPEATS * count; run++) {
    Runner *runner = runners[run % count];

    if (runner)
      runner->times[run / count] = time_run (runner);
  }
  for (gint i = 0; i < count; i++) {
    times[i] = runners[i] ? bench_median (runners[i]->times) : NAN;
    right &= !runners[i] || runners[i]->is_right (runners[i]);
    g_clear_pointer (&runners[i], runner_free);
  }
  return right;
}
