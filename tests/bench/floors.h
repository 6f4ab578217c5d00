/* SPDX-License-Identifier: MIT */

/* Timing by the wall clock, and the lower bounds for a frame through the
 * element: the kernel alone, and the bus alone. */
#pragma once

#include "tests/bench/bench.h"

#define FRAMES \
  12 /* in rotation on each side, so that none stays in a cache \
      */

/* Something that does one frame's work in each step. */
typedef struct {
  void (*step) (gpointer self, gint frame);
  void (*finish) (gpointer self); /* waits for what is queued */
  gpointer self;
} Runner;

/* All give microseconds a frame: of one run, and the median of several after a
 * warm-up. */
gdouble runner_time (const Runner *runner, gint frames);
gdouble runner_measure (const Runner *runner);

/* The backend on frames in device memory, launch after launch. */
gdouble time_kernel (const BenchCase *work, const Picture *in);

/* An upload and a download of pinned frames at once. */
gdouble time_bus (const BenchCase *work);
