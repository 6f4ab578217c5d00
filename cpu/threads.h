/* SPDX-License-Identifier: MIT */

/* How many threads a CPU backend starts. */
#pragma once

#include <glib.h>

/* One filter should not take all of a large machine unasked. */
#define CONV_CPU_MAX_AUTO_THREADS 16
#define CONV_CPU_MAX_THREADS 256

/* When asked for that many, or for 0. */
static inline gint
conv_cpu_count_threads (guint n_threads)
{
  return (gint) (n_threads > 0
          ? MIN (n_threads, CONV_CPU_MAX_THREADS)
          : MIN (g_get_num_processors (), CONV_CPU_MAX_AUTO_THREADS));
}
