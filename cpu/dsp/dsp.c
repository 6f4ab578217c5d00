/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

#define INIT(part, isa) conv_dsp_init_##part##_##isa (dsp)

ConvIsa
conv_isa_of_processor (void)
{
#ifdef CONV_HAVE_X86
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("fma"))
    return CONV_ISA_PORTABLE;
  /* The processors that lack the last two also slow down under AVX-512. */
  return __builtin_cpu_supports ("avx512bw") &&
          __builtin_cpu_supports ("avx512dq") &&
          __builtin_cpu_supports ("avx512vl") &&
          __builtin_cpu_supports ("avx512vbmi") &&
          __builtin_cpu_supports ("avx512vnni")
      ? CONV_ISA_AVX512
      : CONV_ISA_AVX2;
#else
  return CONV_ISA_PORTABLE;
#endif
}

ConvIsa
conv_isa_choose (void)
{
  const gchar *limit = g_getenv ("CUDACONV_CPU");

  if (g_strcmp0 (limit, "portable") == 0)
    return CONV_ISA_PORTABLE;
  return MIN (conv_isa_of_processor (),
      g_strcmp0 (limit, "avx2") == 0 ? CONV_ISA_AVX2 : CONV_ISA_AVX512);
}

void
conv_dsp_init (ConvDsp *dsp, ConvIsa isa)
{
  *dsp = (ConvDsp) { 0 };
  CONV_DSP_EACH_PART (INIT, portable);
#ifdef CONV_HAVE_X86
  if (isa == CONV_ISA_AVX2) {
    CONV_DSP_EACH_X86_PART (INIT, avx2);
  } else if (isa == CONV_ISA_AVX512) {
    CONV_DSP_EACH_X86_PART (INIT, avx512);
  }
#endif
}

void
conv_dsp_slide (const ConvDsp *dsp, gfloat *out, const gfloat *in,
    const gfloat *taps, gint n_taps, gint count, gboolean add)
{
  gconstpointer sources[CONV_TAP_BLOCK];

  for (gint first = 0; first < n_taps; first += CONV_TAP_BLOCK) {
    const gint block = MIN (CONV_TAP_BLOCK, n_taps - first);

    for (gint i = 0; i < block; i++)
      sources[i] = in + first + i;
    dsp->mac[CONV_NUMBER_FLOAT32](
        out, sources, taps + first, block, count, add || first > 0);
  }
}
