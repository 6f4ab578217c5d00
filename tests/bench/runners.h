/* SPDX-License-Identifier: MIT */

/* The ways in which bench-cpu does one case, and their timing side by side. */
#pragma once

#include "tests/bench/bench.h"

typedef struct Runner Runner;

/* Each is NULL if it cannot do the work, or is not installed. `work` and `in`
 * must outlive the result. */
typedef Runner *(*RunnerNewFunc) (
    const BenchCase *work, const Picture *in, gint n_threads);

Runner *runner_new_ours (
    const BenchCase *work, const Picture *in, gint n_threads);
Runner *runner_new_stack_blur (
    const BenchCase *work, const Picture *in, gint n_threads);
Runner *runner_new_opencv (
    const BenchCase *work, const Picture *in, gint n_threads);

/* These use one thread, whatever `n_threads` is. */
Runner *runner_new_gaussianblur (
    const BenchCase *work, const Picture *in, gint n_threads);
Runner *runner_new_copy (
    const BenchCase *work, const Picture *in, gint n_threads);

/* Gives each one's milliseconds a frame, or NaN for a NULL one, and frees it.
 * They take turns, so that other load on the machine hits all alike. Returns
 * whether all outputs were right. */
gboolean runners_race (Runner **runners, gint count, gdouble *times);
