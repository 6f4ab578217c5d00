/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

/* One filter should not take all of a large machine unasked. */
#define MAX_AUTO_THREADS 16
#define MAX_THREADS 256

ConvCpuFuncs
conv_cpu_choose_funcs (void)
{
#ifdef CONV_HAVE_AVX2
  if (g_strcmp0 (g_getenv ("CUDACONV_CPU"), "portable") != 0 &&
      __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma")) {
    return (
        ConvCpuFuncs) { &conv_rows_avx2, &conv_samples_avx2, &conv_pairs_avx2 };
  }
#endif
  return (ConvCpuFuncs) { &conv_rows_portable, &conv_samples_portable };
}

gint
conv_cpu_count_threads (guint n_threads)
{
  return (gint) (n_threads > 0
          ? MIN (n_threads, MAX_THREADS)
          : MIN (g_get_num_processors (), MAX_AUTO_THREADS));
}
