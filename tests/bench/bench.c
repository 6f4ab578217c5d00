/* SPDX-License-Identifier: MIT */

#include "tests/bench/bench.h"

#include <math.h>
#include <stdlib.h>

/* A prime, so that the rows fall on every row of any tile. */
#define CHECKED_ROW_STEP 23

static gboolean
parse_case (const gchar *name, BenchCase *work)
{
  g_autoptr (GRegex) syntax = g_regex_new (
      "^(RGBA|RGBx|RGB|GRAY8|NV12|I420):([1-9]\\d{0,4})x([1-9]\\d{0,4}):"
      "(-?\\d+\\.?\\d*)(?::(replicate|zero|reflect|mirror|wrap))?$",
      0, 0, NULL);

  if (!g_regex_match (syntax, name, 0, NULL))
    return FALSE;

  g_auto (GStrv) fields = g_regex_split (syntax, name, 0);
  const gint width = (gint) g_ascii_strtoll (fields[2], NULL, 10);
  const gint height = (gint) g_ascii_strtoll (fields[3], NULL, 10);

  work->blur = blur_with_sigma (g_ascii_strtod (fields[4], NULL));
  if (fields[5] && *fields[5])
    work->blur.border = g_intern_string (fields[5]);
  if (MAX (width, height) > 16384 || fabs (work->blur.sigma) > 1024)
    return FALSE;
  work->info = video_info (fields[1], width, height);
  return TRUE;
}

int
bench_run_cases (const gchar *const *names, BenchFunc func, gpointer data)
{
  int status = EXIT_SUCCESS;

  for (; *names; names++) {
    BenchCase work;

    if (!parse_case (*names, &work)) {
      g_printerr ("Bad case \"%s\". One looks like NV12:1920x1080:2.5 or "
                  "RGBA:640x480:2:wrap.\n",
          *names);
      return EXIT_FAILURE;
    }
    if (!func (data, *names, &work))
      status = EXIT_FAILURE;
  }
  return status;
}

static int
compare_times (const void *a, const void *b)
{
  const gdouble difference = *(const gdouble *) a - *(const gdouble *) b;

  return (difference > 0) - (difference < 0);
}

gdouble
bench_median (gdouble times[BENCH_REPEATS])
{
  qsort (times, BENCH_REPEATS, sizeof *times, compare_times);
  return times[BENCH_REPEATS / 2];
}

Accuracy
bench_compare (const Blur *blur, const Picture *in, const Picture *out)
{
  return reference_compare (blur, &in->frame, &out->frame, CHECKED_ROW_STEP);
}
