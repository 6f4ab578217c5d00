/* SPDX-License-Identifier: MIT */

#include "tests/bench/draw.h"

#include <stdlib.h>

#include "tests/support/suite.h"

#define DRAWS 100
#define LEAST_SIGMA 0.8
#define MOST_SIGMA 120

/* In copies of the larger of input and output. */
#define MEDIAN_TARGET 2.5
#define WORST_TARGET 8

/* Each takes about a gigabyte. */
#define MOST_CHECKS 8

static const gchar *const cuda_formats[] = { "RGBA", "BGRA", "ARGB", "ABGR",
  "RGBx", "BGRx", "RGB", "BGR", "GBR", "RGBP", "NV12", "NV21", "I420", "YV12",
  "Y42B", "Y444", "YUY2", "UYVY", "VUYA", "P010_10LE", "P016_LE", "I420_10LE",
  "I422_10LE", "Y444_10LE", "Y444_16LE" };

static const gchar *const kernels[] = { "sobel", "scharr", "laplacian",
  "sharpen", "emboss", "box3", "box5", "dense3", "dense4", "dense5" };

static const gchar *const responses[] = { "", "-absolute", "-magnitude" };

#define PICK(rand, list) (list)[g_rand_int_range (rand, 0, G_N_ELEMENTS (list))]

static void
draw_work (GRand *rand, GString *name)
{
  const gdouble sigma =
      LEAST_SIGMA * pow (MOST_SIGMA / LEAST_SIGMA, g_rand_double (rand));
  const gint more = g_rand_int_range (rand, 0, 3);

  g_string_append_printf (name, "%.1f", g_rand_boolean (rand) ? sigma : -sigma);
  if (more == 1)
    g_string_append_printf (name, "x%.1f", g_rand_double_range (rand, 0.2, 2));
  if (more == 2) {
    g_string_append_printf (name, ",%s", PICK (rand, kernels));
    g_string_append (name, PICK (rand, responses));
  }
}

/* Boxes need an output in the input's format. */
static gchar *
draw_case (GRand *rand)
{
  const gchar *format = PICK (rand, cuda_formats);
  const GstVideoInfo info = video_info (format, 2, 2);
  const gint color = g_rand_int_range (rand, 0, N_COLORS + 1);
  const Effect effect =
      effect_with_color (color < N_COLORS ? colors[color] : NULL);
  GString *name = g_string_new (format);

  g_string_append (name, ":3840x2160:");
  if (effect.color)
    g_string_append_printf (name, "%s+", effect.color);
  draw_work (rand, name);
  if (g_rand_boolean (rand) && GST_VIDEO_INFO_HAS_ALPHA (&info))
    g_string_append (name, "-translucent");
  g_string_append_printf (name, ":%s", PICK (rand, borders));
  if (g_rand_boolean (rand) &&
      g_str_equal (reference_format (&effect, &info), format))
    g_string_append (name, ":inside-diagonal");
  return g_string_free (name, FALSE);
}

typedef struct {
  Rotation frames;
  GArray *ratios;
  GHashTable *counts;  /* of the cases, by their paths */
  GThreadPool *checks; /* of Output. They take much longer than the timing. */
  GAsyncQueue *free_checks;
  gint n_wrong;
} Draw;

typedef struct {
  gchar *name;
  Picture *in, *out;
} Output;

static gboolean
is_right (gpointer data, const gchar *name, const BenchCase *work)
{
  const Output *output = data;
  const Accuracy accuracy =
      bench_compare (&work->effect, output->in, output->out);

  if (accuracy_holds_on_noise (accuracy))
    return TRUE;
  /* Wide taps may everywhere meet a pixel that lies on color-threshold. */
  if (accuracy.worst == 0 && isnan (accuracy.nearest_share)) {
    g_print ("%s is NOT CHECKED: no sample has a promised value\n", name);
    return TRUE;
  }
  g_print ("%s is WRONG: error %.3f, nearest %.2f%%, drift %.3f\n", name,
      accuracy.worst, 100 * accuracy.nearest_share, accuracy.drift);
  return FALSE;
}

static void
check_output (gpointer data, gpointer user_data)
{
  Draw *draw = user_data;
  g_autofree Output *output = data;
  const gchar *names[] = { output->name, NULL };

  if (bench_run_cases (names, is_right, output) != EXIT_SUCCESS)
    g_atomic_int_inc (&draw->n_wrong);
  picture_free (output->in);
  picture_free (output->out);
  g_free (output->name);
  g_async_queue_push (draw->free_checks, draw);
}

static void
start_check (Draw *draw, const gchar *name)
{
  const Rotation *frames = &draw->frames;
  Output *output = g_new (Output, 1);

  g_async_queue_pop (draw->free_checks);
  *output = (Output) { g_strdup (name),
    picture_from_buffer (
        &frames->work.info, gst_buffer_ref (frames->in->frame.buffer)),
    picture_new (&frames->target_info) };
  gpu_download (frames->gpu, &frames->targets[0], output->out);
  g_thread_pool_push (draw->checks, output, NULL);
}

/* The string lasts. */
static const gchar *
name_paths (const ConvBackend *backend)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (const ConvSweep *sweep = backend->sweeps;
      sweep < backend->sweeps + CONV_N_SWEEPS; sweep++) {
    for (gint i = 0; sweep->plan && i < sweep->plan->n_operations; i++) {
      if (!strstr (names->str, sweep->chosen[i]->name))
        g_string_append_printf (
            names, "%s%s", names->len ? "+" : "", sweep->chosen[i]->name);
    }
  }
  return g_intern_string (names->str);
}

/* Of the larger of input and output. A larger output goes to the next target.
 */
static void
copy_larger (gpointer data, gint frame)
{
  const Rotation *frames = data;
  const ConvCudaBuffer *in = &frames->sources[frame].buffer;
  const ConvCudaBuffer *out = &frames->targets[frame].buffer;
  const GpuPicture *all =
      out->size > in->size ? frames->targets : frames->sources;

  if (out->size == in->size)
    rotation_copy (data, frame);
  else
    timer_queue_copy (frames->gpu, all[frame].buffer.data,
        all[(frame + TIMER_FRAMES / 2) % TIMER_FRAMES].buffer.data,
        all->buffer.size);
}

static gboolean
run_case (gpointer data, const gchar *name, const BenchCase *work)
{
  Draw *draw = data;
  Rotation *frames = &draw->frames;

  rotation_start (frames, work);
  rotation_make_targets (frames, &work->effect);
  backend_set_effect (frames->backend, &work->effect, &frames->work.info);

  const gdouble time = timer_measure (&(Timer) {
      .gpu = frames->gpu, .launch = rotation_filter, .data = frames });

  start_check (draw, name);

  const gdouble copy = timer_measure (
      &(Timer) { .gpu = frames->gpu, .launch = copy_larger, .data = frames });
  const gdouble ratio = time / copy;
  const gchar *paths = name_paths (frames->backend);
  const gint count =
      GPOINTER_TO_INT (g_hash_table_lookup (draw->counts, paths));

  g_print ("%-80s %7.1f %6.1f %6.2f  %s\n", name, time, copy, ratio, paths);
  g_array_append_val (draw->ratios, ratio);
  g_hash_table_insert (
      draw->counts, (gpointer) paths, GINT_TO_POINTER (count + 1));
  return TRUE;
}

static void
print_count (gpointer paths, gpointer count, gpointer data)
{
  g_print ("%5d on %s\n", GPOINTER_TO_INT (count), (const gchar *) paths);
}

static void
print_summary (const Draw *draw)
{
  gdouble *ratios = (gpointer) draw->ratios->data;
  const gdouble median = bench_median_of (ratios, draw->ratios->len);
  const gdouble worst = ratios[draw->ratios->len - 1];

  g_hash_table_foreach (draw->counts, print_count, NULL);
  g_print (
      "median %.2f (at most %g: %s), worst %.2f (at most %d: %s), %d wrong\n",
      median, MEDIAN_TARGET, median <= MEDIAN_TARGET ? "met" : "MISSED", worst,
      WORST_TARGET, worst <= WORST_TARGET ? "met" : "MISSED", draw->n_wrong);
}

int
draw_run_cases (ConvCudaDevice *gpu, const gchar *const *names)
{
  g_autoptr (ConvBackend) backend = gpu_lend_to_backend (gpu);
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  g_autoptr (GAsyncQueue) free_checks = g_async_queue_new ();
  Draw draw = { { gpu, backend }, ratios, counts, .free_checks = free_checks };

  draw.checks =
      g_thread_pool_new (check_output, &draw, MOST_CHECKS, FALSE, NULL);
  for (guint i = 0; i < CLAMP (g_get_num_processors () / 2, 1, MOST_CHECKS);
      i++)
    g_async_queue_push (free_checks, &draw);
  timer_print_card (gpu);
  g_print ("; times in microseconds a frame\n%-80s %7s %6s %6s  %s\n", "case",
      "ours", "copy", "ratio", "paths");

  const int status = bench_run_cases (names, run_case, &draw);

  g_thread_pool_free (draw.checks, FALSE, TRUE);
  rotation_clear (&draw.frames);
  if (ratios->len > 0)
    print_summary (&draw);
  return draw.n_wrong > 0 ? EXIT_FAILURE : status;
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

/* Sorted, so that cases of one format share their input. */
static int
run_seed (ConvCudaDevice *gpu, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (gint i = 0; i < DRAWS; i++)
    g_ptr_array_add (names, draw_case (rand));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  g_print ("Seed %u on ", seed);
  return draw_run_cases (gpu, (const gchar *const *) names->pdata);
}

int
draw_run_seeds (ConvCudaDevice *gpu, const gchar *const *seeds)
{
  int status = EXIT_SUCCESS;

  do {
    guint64 seed = 0;

    if (!*seeds ||
        !g_ascii_string_to_unsigned (*seeds, 10, 0, G_MAXUINT32, &seed, NULL)) {
      g_printerr (
          "--draw takes seeds, which are whole numbers, as in --draw 1 2 3.\n");
      return EXIT_FAILURE;
    }
    if (run_seed (gpu, (guint32) seed) != EXIT_SUCCESS)
      status = EXIT_FAILURE;
  } while (*++seeds);
  return status;
}
