/* SPDX-License-Identifier: MIT */

/* What the benchmarks share. */
#pragma once

#include "tests/support/picture.h"

#define BENCH_REPEATS 5
#define BENCH_SKIPPED 77

typedef struct {
  GstVideoInfo info, out_info;
  Effect effect;
  gint padding;            /* of rows on the GPU, or -1 for aligned rows */
  gboolean is_moving;      /* the boxes lie elsewhere in every other frame */
  gboolean is_translucent; /* alpha is noise too, and not opaque */
} BenchCase;

/* Returns whether the outputs were right. */
typedef gboolean (*BenchFunc) (
    gpointer data, const gchar *name, const BenchCase *work);

/* docs/performance.md gives the syntax of a case's name. Returns an exit
 * status. */
int bench_run_cases (const gchar *const *names, BenchFunc func, gpointer data);

Picture *bench_new_input (const BenchCase *work);

/* Both sort the numbers. */
gdouble bench_median_of (gdouble *numbers, gsize count);
gdouble bench_median (gdouble times[BENCH_REPEATS]);

/* Compares a sample of rows, since the reference takes minutes for all. */
Accuracy bench_compare (
    const Effect *effect, const Picture *in, const Picture *out);

/* A column of a table, after a space. NaN is a dash. */
void bench_print_number (gint width, gint decimals, gdouble number);
