/* SPDX-License-Identifier: MIT */

/* Times the element on the CPU beside a copy of the frame and beside
 * gaussianblur, and checks its output. docs/performance.md gives the method.
 *
 *   bench-cpu [CASE]...
 */

#include <math.h>

#include "gst/gstcudaconvfilter.h"
#include "tests/bench/bench.h"
#include "tests/support/filter.h"

#define MICROSECONDS_PER_REPEAT 300000
#define GAUSSIANBLUR_MAX_SIGMA 20

/* gaussianblur takes fewer taps, rounds otherwise and has its own border. On
 * noise, an output that is not blurred at all is far beyond this. */
#define GAUSSIANBLUR_TOLERANCE 64.0

static const gchar *const default_cases[] = { "RGBA:1920x1080:2",
  "RGBA:1920x1080:8", "RGBA:1920x1080:-2", "RGB:1920x1080:2",
  "NV12:1920x1080:2", "RGBA:3840x2160:2", "RGBA:1920x1080:dense3",
  "RGBA:1920x1080:dense5", "RGBA:1920x1080:dense15", "RGBA:1920x1080:edges",
  "YUY2:1920x1080:2", "P010_10LE:1920x1080:2",
  "RGBA/GRAY8:1920x1080:luminance+0", "RGBA:1920x1080:rgby+0",
  "NV12:1920x1080:luminance+2", "NV12:3840x2160:16",
  "NV12:3840x2160:16:inside20x128", "NV12:3840x2160:16:inside20x128+16", NULL };

/* In milliseconds a frame. Returns the last output in `out`. */
static gdouble
time_harness (GstHarness *harness, GstBuffer *in, GstBuffer **out)
{
  gdouble times[BENCH_REPEATS];

  *out = gst_harness_push_and_pull (harness, gst_buffer_ref (in));
  for (gint i = 0; i < BENCH_REPEATS; i++) {
    const gint64 start = g_get_monotonic_time ();
    gint64 elapsed = 0;
    gint frames = 0;

    for (; elapsed < MICROSECONDS_PER_REPEAT; frames++) {
      gst_buffer_unref (*out);
      *out = gst_harness_push_and_pull (harness, gst_buffer_ref (in));
      elapsed = g_get_monotonic_time () - start;
    }
    times[i] = (gdouble) elapsed / 1000 / frames;
  }
  return bench_median (times);
}

static gdouble
time_ours (const BenchCase *work, const Picture *in, const gchar *properties,
    gboolean *right)
{
  g_autoptr (Filter) filter = filter_new (properties);
  g_autoptr (GstBuffer) buffer = picture_to_buffer (in);
  GstBuffer *last = NULL;

  filter_set_effect (filter, &work->effect);
  filter_start (filter);
  filter_ask_for_format (filter, work->effect.gray);
  gst_harness_set_src_caps (
      filter->harness, gst_video_info_to_caps (&work->info));

  const gdouble time = time_harness (filter->harness, buffer, &last);
  g_autoptr (Picture) out = picture_from_buffer (&work->out_info, last);

  *right &= accuracy_holds_on_noise (bench_compare (&work->effect, in, out));
  return time;
}

/* It knows only AYUV, so it gets the same bytes under that name. */
static gdouble
time_gaussianblur (const BenchCase *work, const Picture *in, gboolean *right)
{
  g_autoptr (GstElementFactory) factory =
      gst_element_factory_find ("gaussianblur");
  const GstVideoInfo *info = &work->info;

  if (!factory || work->effect.color || work->effect.boxes ||
      GST_VIDEO_INFO_IS_INTERLACED (info) ||
      GST_VIDEO_INFO_COMP_PSTRIDE (info, 0) != 4 || work->effect.sigma <= 0 ||
      work->effect.sigma > GAUSSIANBLUR_MAX_SIGMA)
    return NAN;

  const GstVideoInfo ayuv = video_info ("AYUV", info->width, info->height);
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_memdup (picture_row (in, 0, 0), info->size);
  GstHarness *harness = gst_harness_new ("gaussianblur");
  GstBuffer *last = NULL;

  g_object_set (harness->element, "sigma", work->effect.sigma, NULL);
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&ayuv));

  const gdouble time = time_harness (harness, buffer, &last);
  g_autoptr (Picture) out = picture_new (info);

  gst_buffer_extract (last, 0, picture_row (out, 0, 0), info->size);
  *right &=
      bench_compare (&work->effect, in, out).worst < GAUSSIANBLUR_TOLERANCE;
  gst_buffer_unref (last);
  gst_harness_teardown (harness);
  return time;
}

static gdouble
time_copy (const Picture *in, gboolean *right)
{
  enum {
    COPIES = 50
  };
  g_autoptr (Picture) out = picture_new (&in->frame.info);
  gdouble times[BENCH_REPEATS];

  for (gint i = 0; i < BENCH_REPEATS; i++) {
    const gint64 start = g_get_monotonic_time ();

    for (gint j = 0; j < COPIES; j++)
      gst_video_frame_copy (&out->frame, &in->frame);
    times[i] = (gdouble) (g_get_monotonic_time () - start) / 1000 / COPIES;
  }
  *right &= pictures_equal (in, out);
  return bench_median (times);
}

static gboolean
run_case (gpointer unused, const gchar *name, const BenchCase *work)
{
  g_autoptr (Picture) in = picture_new_noise (&work->info, 0, 255);
  gboolean right = TRUE;
  const gdouble ours = time_ours (work, in, "backend=cpu", &right);
  const gdouble single =
      time_ours (work, in, "backend=cpu n-threads=1", &right);
  const gdouble copy = time_copy (in, &right);
  const gdouble theirs = time_gaussianblur (work, in, &right);

  g_print ("%-40s %7.2f %10.2f %6.2f", name, ours, single, copy);
  if (isnan (theirs))
    g_print (" %12s %17s", "-", "-");
  else
    g_print (" %12.1f %17.1f", theirs, theirs / ours);
  g_print ("%s\n", right ? "" : "  WRONG");
  return right;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  GST_ELEMENT_REGISTER (cudaconvfilter, NULL);

  g_print ("%u processors; times in milliseconds a frame\n",
      g_get_num_processors ());
  g_print ("%-40s %7s %10s %6s %12s %17s\n", "case", "ours", "one thread",
      "copy", "gaussianblur", "gaussianblur/ours");
  return bench_run_cases (
      argc > 1 ? (const gchar *const *) argv + 1 : default_cases, run_case,
      NULL);
}
