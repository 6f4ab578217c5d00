/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

void
conv_dsp_init (ConvDsp *dsp)
{
  *dsp = (ConvDsp) { 0 };
  conv_dsp_init_rows_portable (dsp);
  conv_dsp_init_alpha_portable (dsp);
  conv_dsp_init_samples_portable (dsp);
  conv_dsp_init_paint_portable (dsp);
#ifdef CONV_HAVE_AVX2
  if (g_strcmp0 (g_getenv ("CUDACONV_CPU"), "portable") != 0 &&
      __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma")) {
    conv_dsp_init_rows_avx2 (dsp);
    conv_dsp_init_alpha_avx2 (dsp);
    conv_dsp_init_samples_avx2 (dsp);
    conv_dsp_init_paint_avx2 (dsp);
    conv_dsp_init_int16_avx2 (dsp);
  }
#endif
}
