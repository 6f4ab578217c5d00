/* SPDX-License-Identifier: MIT */

/* Times the element on the CPU beside a copy of the frame, gaussianblur and
 * OpenCV, and checks all outputs. Without cases it starts with the targets. A
 * wrong output fails the run, and a missed target does not.
 * docs/performance.md gives the method.
 *
 *   bench-cpu [CASE]...
 */

#include <math.h>

#include "cpu/dsp/dsp.h"
#include "cpu/threads.h"
#include "gst/gstcudaconvfilter.h"
#include "tests/bench/opencv.h"
#include "tests/bench/runners.h"

#define DEFAULT_THREADS 0

typedef struct {
  const gchar *name;
  gint n_threads;
  const gchar *baseline;
  RunnerNewFunc new_baseline;
  gdouble least_ratio;        /* of the baseline's time to ours */
  const gchar *baseline_case; /* or NULL for the same */
} Target;

#define HD ":1920x1080:"
#define BESIDE_OURS(name, other, ratio) \
  { name, DEFAULT_THREADS, other, runner_new_ours, ratio, other }
#define BESIDE_SIGMA_2(format, sigma) \
  BESIDE_OURS (format HD sigma, format HD "2", 0.5)
#define BESIDE_STACK_BLUR(sigma) \
  { "RGBA" HD sigma, DEFAULT_THREADS, "cv::stackBlur", runner_new_stack_blur, \
    1 }

static const Target targets[] = {
  { "RGBA" HD "2", DEFAULT_THREADS, "gaussianblur", runner_new_gaussianblur,
      10 },
  { "RGBA" HD "2", 1, "cv::GaussianBlur", runner_new_opencv, 1 },
  { "RGBA" HD "2", DEFAULT_THREADS, "cv::GaussianBlur", runner_new_opencv,
      2.5 },
  { "RGBA" HD "8", 1, "cv::GaussianBlur", runner_new_opencv, 1 },
  { "RGBA" HD "8", DEFAULT_THREADS, "cv::GaussianBlur", runner_new_opencv, 1 },
  BESIDE_STACK_BLUR ("8"),
  BESIDE_STACK_BLUR ("32"),
  BESIDE_STACK_BLUR ("100"),
  BESIDE_SIGMA_2 ("RGBA", "8"),
  BESIDE_SIGMA_2 ("RGBA", "12"),
  BESIDE_SIGMA_2 ("RGBA", "32"),
  BESIDE_SIGMA_2 ("RGBA", "100"),
  BESIDE_SIGMA_2 ("RGBA", "1024"),
  BESIDE_SIGMA_2 ("NV12", "8"),
  BESIDE_SIGMA_2 ("NV12", "12"),
  BESIDE_SIGMA_2 ("NV12", "32"),
  BESIDE_SIGMA_2 ("NV12", "100"),
  BESIDE_SIGMA_2 ("P010_10LE", "8"),
  BESIDE_SIGMA_2 ("P010_10LE", "16"),
  BESIDE_SIGMA_2 ("P010_10LE", "32"),
  { "RGBA" HD "dense5", 1, "cv::filter2D", runner_new_opencv, 1 },
  { "RGBA" HD "dense5", DEFAULT_THREADS, "cv::filter2D", runner_new_opencv, 1 },
  { "RGBA" HD "2-translucent", 1, "RGBA" HD "2", runner_new_ours, 0.5,
      "RGBA" HD "2" },
  BESIDE_OURS ("RGBA" HD "2-translucent", "RGBA" HD "2", 0.5),
  BESIDE_OURS ("NV12" HD "rgby+0", "RGBA" HD "2", 1 / 1.2),
  { "NV12:3840x2160:obscure:inside20x128", DEFAULT_THREADS, "memcpy",
      runner_new_copy, 0.5 },
};

static const gchar *const other_cases[] = { "RGBA:1280x720:2",
  "RGBA:1919x1079:2", "RGBA:3840x2160:2", "RGBA:1920x1080:-2",
  "RGB:1920x1080:2", "NV12:1920x1080:2", "RGBA:1920x1080:dense3",
  "RGBA:1920x1080:dense15", "RGBA:1920x1080:edges", "YUY2:1920x1080:2",
  "P010_10LE:1920x1080:2", "RGBA/GRAY8:1920x1080:luminance+0",
  "RGBA:1920x1080:rgby+0", "NV12:1920x1080:luminance+2", "NV12:3840x2160:16",
  "NV12:3840x2160:16:inside20x128", "NV12:3840x2160:16:inside20x128+16",
  "NV12:3840x2160:obscure:inside20x128",
  "NV12:3840x2160:obscure:inside20x128-ellipses+16",
  "NV12:3840x2160:obscure:inside-closeup", "NV12:3840x2160:fill:inside-polygon",
  "NV12:1280x720:8:outside-mask", "NV12:1920x1080:32:outside-mask",
  "RGBA:1920x1080:12-translucent", "RGBA:1920x1080:32-translucent",
  "RGBA:1920x1080:100:mirror", "RGBA:1920x1080:1024:mirror",
  "RGBA:1920x1080:32,sobel", "NV12:1920x1080:rgby+32", "P016_LE:1920x1080:2",
  "P016_LE:1920x1080:32", "RGBA:1920x1080:disk30", "RGBA:1920x1080:disk127",
  NULL };

static void
print_number (gint width, gdouble number)
{
  if (isnan (number))
    g_print (" %*s", width, "-");
  else
    g_print (" %*.2f", width, number);
}

static const gchar *
verdict (const Target *target, gdouble ratio, gboolean right)
{
  if (!right)
    return "WRONG";
  if (isnan (ratio))
    return "no baseline";
  return ratio >= target->least_ratio ? "met" : "MISSED";
}

typedef struct {
  const Target *target;
  const BenchCase *work;
} Race;

static gboolean
run_race (gpointer data, const gchar *unused, const BenchCase *other)
{
  const Target *target = ((const Race *) data)->target;
  const BenchCase *work = ((const Race *) data)->work;
  const gint n_threads = conv_cpu_count_threads (target->n_threads);
  g_autoptr (Picture) in = bench_new_input (work);
  g_autoptr (Picture) other_in = bench_new_input (other);
  Runner *runners[] = { runner_new_ours (work, in, target->n_threads),
    target->new_baseline (other, other_in, n_threads) };
  gdouble times[G_N_ELEMENTS (runners)];
  const gboolean right = runners_race (runners, G_N_ELEMENTS (runners), times);
  const gdouble ratio = times[1] / times[0];

  g_print ("%-36s %7d %7.2f  %-21s", target->name, n_threads, times[0],
      target->baseline);
  print_number (7, times[1]);
  print_number (13, ratio);
  g_print (
      "  >= %-4.2g  %s\n", target->least_ratio, verdict (target, ratio, right));
  return right;
}

static gboolean
run_target (gpointer data, const gchar *name, const BenchCase *work)
{
  Race race = { data, work };
  const gchar *other = race.target->baseline_case;
  const gchar *const names[] = { other ? other : name, NULL };

  return bench_run_cases (names, run_race, &race) == EXIT_SUCCESS;
}

static gboolean
run_targets (void)
{
  gboolean right = TRUE;

  g_print ("%-36s %7s %7s  %-21s %7s %13s  %s\n", "case", "threads", "ours",
      "baseline", "time", "baseline/ours", "target");
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++) {
    const gchar *const names[] = { targets[i].name, NULL };

    right &= bench_run_cases (names, run_target, (gpointer) &targets[i]) ==
        EXIT_SUCCESS;
  }
  g_print ("\n");
  return right;
}

static gboolean
run_case (gpointer unused, const gchar *name, const BenchCase *work)
{
  enum {
    OURS,
    SINGLE,
    COPY,
    OPENCV,
    GAUSSIANBLUR,
    N_RUNNERS
  };
  g_autoptr (Picture) in = bench_new_input (work);
  Runner *runners[N_RUNNERS] = {
    [OURS] = runner_new_ours (work, in, DEFAULT_THREADS),
    [SINGLE] = runner_new_ours (work, in, 1),
    [COPY] = runner_new_copy (work, in, 1),
    [OPENCV] = runner_new_opencv (work, in, 1),
    [GAUSSIANBLUR] = runner_new_gaussianblur (work, in, 1),
  };
  gdouble times[N_RUNNERS];
  const gboolean right = runners_race (runners, N_RUNNERS, times);

  g_print ("%-48s %7.2f %10.2f %6.2f", name, times[OURS], times[SINGLE],
      times[COPY]);
  print_number (18, times[OPENCV]);
  print_number (12, times[GAUSSIANBLUR]);
  print_number (17, times[GAUSSIANBLUR] / times[OURS]);
  g_print ("%s\n", right ? "" : "  WRONG");
  return right;
}

static gboolean
run_cases (const gchar *const *names)
{
  g_print ("%-48s %7s %10s %6s %18s %12s %17s\n", "case", "ours", "one thread",
      "copy", "OpenCV, one thread", "gaussianblur", "gaussianblur/ours");
  return bench_run_cases (names, run_case, NULL) == EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  static const gchar *const isas[] = { "portable", "AVX2", "AVX-512" };
  gboolean right = TRUE;

  gst_init (&argc, &argv);
  GST_ELEMENT_REGISTER (cudaconvfilter, NULL);

  g_print ("%u processors; %s; OpenCV %s; times in milliseconds a frame\n",
      g_get_num_processors (), isas[conv_isa_choose ()],
      opencv_version () ? opencv_version () : "not in this build");
  if (argc == 1)
    right = run_targets ();
  right &= run_cases (argc > 1 ? (const gchar *const *) argv + 1 : other_cases);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
