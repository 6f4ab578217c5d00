/* SPDX-License-Identifier: MIT */

/* Which paths the CPU takes, and how much memory. A fast path that declined too
 * much would pass every test of pictures. */

#include "core/base/error.h"
#include "cpu/paths/runs.h"
#include "tests/support/direct.h"
#include "tests/support/suite.h"
#include "tests/support/usage.h"

typedef struct {
  const gchar *format, *color;
  gdouble sigma;
  gint disk;
  const gchar *region;
  const gchar *path; /* of the first operation */
} Choice;

static const Choice choices[] = {
  { "RGBA", NULL, 8, 0, NULL, "downsampled" },
  { "RGBA", NULL, 17, 0, NULL, "downsampled" },
  { "RGBA", NULL, -30, 0, NULL, "downsampled" },
  { "RGBA", NULL, 1024, 0, NULL, "downsampled" },
  { "RGBA", NULL, 32, 2, "outside", "downsampled" },
  { "NV12", NULL, 11, 0, "inside", "downsampled" },
  { "NV12", NULL, 20, 0, "outside", "downsampled" },
  { "NV12", "rgby", 32, 1, NULL, "downsampled" },
  { "YUY2", NULL, 8, 0, NULL, "downsampled" },
  { "P010_10LE", NULL, 17, 0, NULL, "downsampled" },
  { "P016_LE", NULL, 32, 0, NULL, "downsampled" },
  { "P010_10LE", NULL, 2, 0, NULL, "lines_i16" },
  { "P016_LE", NULL, 2, 0, NULL, "lines_f32" },
  { "NV12", NULL, 0, 4, NULL, "lines_i16" },
  { "NV12", NULL, 0, 20, NULL, "general" },
  { "NV12", "rgby", 0, 0, NULL, "pointwise" },
};

GST_START_TEST (each_filter_takes_its_path)
{
  const Choice *choice = &choices[__i__];
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  const GstVideoInfo info = video_info (choice->format, 1920, 1080);
  g_autoptr (Kernel) disk =
      choice->disk > 0 ? kernel_new_disk (choice->disk) : NULL;
  g_autoptr (Boxes) boxes =
      choice->region ? boxes_new (choice->region, 8) : NULL;
  const gboolean lacks_int16 = !(backend->hardware & CONV_HARDWARE_AVX2) &&
      g_str_equal (choice->path, "lines_i16");
  Effect effect = blur_by_default (choice->sigma);

  effect.color = choice->color;
  effect.kernel = disk;
  effect.boxes = boxes;
  backend_set_effect (backend, &effect, &info);
  assert_equals_string (backend->sweeps[CONV_SWEEP_EVEN].chosen[0]->name,
      lacks_int16 ? "lines_f32" : choice->path);
  /* Wide blurs need no second sweep for their weights. */
  fail_if (choice->sigma > 16 && backend->sweeps[CONV_SWEEP_UNEVEN].plan);
}
GST_END_TEST

static gint
count_run_taps (const Kernel *kernel)
{
  const gint count = kernel->columns * kernel->rows;
  g_autofree gfloat *taps = g_new (gfloat, count);

  for (gint i = 0; i < count; i++)
    taps[i] = (gfloat) kernel->taps[i];

  g_autoptr (ConvRuns) runs =
      conv_runs_find (taps, kernel->columns, kernel->rows, 1);

  return runs ? (gint) runs->taps->len : count;
}

GST_START_TEST (a_disk_has_fewer_sums_than_rows)
{
  for (gint radius = 10; radius <= 127; radius++) {
    g_autoptr (Kernel) disk = kernel_new_disk (radius);

    fail_unless (count_run_taps (disk) <= disk->rows, "disk:%d", radius);
  }
}
GST_END_TEST

/* Each row is a run of its own place, length and value, or is empty. */
static Kernel *
draw_runs (GRand *rand, gint side)
{
  Kernel *kernel = kernel_new (side, side, NULL);

  for (gint y = 0; y < side; y++) {
    const gdouble value =
        one_in (rand, 9) ? 0 : g_rand_double_range (rand, -0.3, 1);
    const gint end = side - g_rand_int_range (rand, 0, side / 3);

    for (gint x = g_rand_int_range (rand, 0, side / 3); x < end; x++)
      kernel->taps[y * side + x] = value;
  }
  kernel->normalize = TRUE;
  return kernel;
}

GST_START_TEST (runs_are_right_in_any_window)
{
  g_autoptr (ConvBackend) backend = route_backend_new (1);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (layouts[__i__ / 2], 150, 45);
  g_autoptr (Picture) in = picture_new_logo (&info);
  g_autoptr (Kernel) kernel =
      __i__ % 2 ? draw_runs (rand, 39) : kernel_new_disk (19);
  Effect effect = effect_with_kernel (kernel);

  fail_unless (count_run_taps (kernel) < 5 * kernel->rows);
  effect.alpha_mode = "auto";
  effect.border = borders[__i__ % N_BORDERS];
  backend_set_effect (backend, &effect, &info);
  assert_equals_string (
      backend->sweeps[CONV_SWEEP_EVEN].chosen[0]->name, "general");

  g_autoptr (Picture) whole = backend_run_in_tiles (backend, in, 1000, 1000);
  g_autoptr (Picture) cut = backend_run_in_tiles (backend, in, 52, 12);

  assert_within_a_code (&effect, in, whole);
  fail_unless (pictures_equal (whole, cut));
}
GST_END_TEST

/* The frame has several of the parts that threads share, on each axis. */
GST_START_TEST (threads_that_share_each_stage_change_no_byte)
{
  g_autoptr (ConvBackend) one = route_backend_new (1);
  g_autoptr (ConvBackend) three = route_backend_new (3);
  const GstVideoInfo info = video_info ("GRAY8", 1100, 900);
  g_autoptr (Picture) in = picture_new_checkers (&info, 170, 90);
  g_autoptr (Kernel) kernel = kernel_new_noise (7, 7);
  Effect effect = blur_with_sigma (-90);

  effect.kernel = kernel;
  effect.border = borders[__i__];
  backend_set_effect (one, &effect, &info);
  backend_set_effect (three, &effect, &info);

  g_autoptr (Picture) whole = backend_run_in_tiles (three, in, 2000, 2000);
  g_autoptr (Picture) cut = backend_run_in_tiles (one, in, 700, 500);

  fail_unless (accuracy_is_within_a_code (
      reference_compare (&effect, &in->frame, &whole->frame, 127)));
  fail_unless (pictures_equal (whole, cut));
}
GST_END_TEST

typedef struct {
  const gchar *format;
  gint side, sigma, disk;
  const gchar *border, *region;
  const gchar *region_effect; /* with many boxes in one place */
} Greedy;

static const Greedy greedy[] = {
  { "GRAY8", 4000, 1024, 127, "wrap", "outside" },
  { "GRAY8", 4000, -1024, 3, "mirror", "inside" },
  { "RGBA64_LE", 2000, 1024, 127, "reflect", "outside" },
  { "GRAY8", 3000, 1024, 0, "mirror", NULL },
  { "GRAY8", 3000, 0, 127, "zero", "outside" },
  { "NV12", 3000, 40, 2, "replicate", "outside" },
  { "RGBA64_LE", 2000, 16, 0, "replicate", NULL },
  { "RGBA", 1000, 0, 0, "replicate", "inside", "obscure" },
};

/* Each thread has had its turn by then. The slowest frames take minutes. */
static gboolean
has_seen_enough (gpointer checks)
{
  return g_atomic_int_add ((gint *) checks, 1) > 20000;
}

static Effect
describe_greedy (const Greedy *job, Boxes *boxes)
{
  Effect effect = job->region_effect ? effect_named (job->region_effect)
                                     : blur_by_default (job->sigma);

  for (gint i = 0; boxes && i < (job->region_effect ? 60 : 1); i++)
    boxes_add (boxes, i, 9, 900, 900);
  effect.cells = 900;
  effect.border = job->border;
  effect.boxes = boxes;
  return effect;
}

GST_START_TEST (scratch_stays_within_four_frames_of_floats_and_64_mib)
{
  const Greedy *job = &greedy[__i__ / 2];
  const GstVideoInfo info = video_info (job->format, job->side, job->side);
  g_autoptr (Picture) in = picture_new (&info);
  g_autoptr (Picture) out = picture_new (&info);
  g_autoptr (Kernel) disk = job->disk > 0 ? kernel_new_disk (job->disk) : NULL;
  g_autoptr (Boxes) boxes = job->region ? boxes_new (job->region, 16) : NULL;
  const ConvFrame frames[] = { picture_as_frame (in), picture_as_frame (out) };
  const gint64 floats = (gint64) info.size * 4 / (info.finfo->bits / 8);
  const gint64 before = usage_of_heap ();
  g_autoptr (ConvBackend) backend = route_backend_new (__i__ % 2 ? 100 : 2);
  g_autoptr (GError) error = NULL;
  Effect effect = describe_greedy (job, boxes);
  gint checks = 0;

  effect.kernel = disk;
  backend->stop = (ConvStop) { has_seen_enough, &checks };
  backend_set_effect (backend, &effect, &info);
  conv_backend_run (backend, &frames[0], &frames[1],
      conv_layout_rect (&backend->plan->out), &error);
  fail_unless (!error || error->code == CONV_ERROR_STOPPED);

  const gint64 used = usage_of_heap () - before;

  fail_unless (used > 0 && used <= 4 * floats + (64 << 20),
      "%s takes %" G_GINT64_FORMAT " MiB", effect_describe (&effect),
      used >> 20);
}
GST_END_TEST

/* The boxes' cells would take more than that, so it is painted in strips. */
GST_START_TEST (boxes_in_one_place_are_painted_as_one_is)
{
  g_autoptr (ConvBackend) backend = route_backend_new (2);
  const GstVideoInfo info = video_info ("RGBA", 300, 200);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 5);
  Effect effect = effect_named ("obscure");

  effect.cells = 90;
  effect.boxes = boxes;
  boxes_add (boxes, 7, 9, 280, 180);
  backend_set_effect (backend, &effect, &info);

  g_autoptr (Picture) one = backend_run_in_tiles (backend, in, 300, 200);

  for (gint i = 0; i < 120; i++)
    boxes_add (boxes, 7, 9, 280, 180);
  backend_set_effect (backend, &effect, &info);

  g_autoptr (Picture) many = backend_run_in_tiles (backend, in, 300, 200);

  fail_unless (pictures_equal (one, many));
  fail_if (pictures_equal (one, in));
}
GST_END_TEST

static Suite *
cpu_suite (void)
{
  Suite *suite = suite_create ("cpu");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (
      small, each_filter_takes_its_path, 0, G_N_ELEMENTS (choices));
  tcase_add_test (small, a_disk_has_fewer_sums_than_rows);
  tcase_add_loop_test (small, runs_are_right_in_any_window, 0, 2 * N_LAYOUTS);
  tcase_add_test (small, boxes_in_one_place_are_painted_as_one_is);
  tcase_add_loop_test (
      large, threads_that_share_each_stage_change_no_byte, 0, N_BORDERS);
  tcase_add_loop_test (large,
      scratch_stays_within_four_frames_of_floats_and_64_mib, 0,
      2 * G_N_ELEMENTS (greedy));
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, cpu_suite);
}
