/* SPDX-License-Identifier: MIT */

/* The loops for alpha as a weight. */

#include "cpu/dsp/dsp.h"

#include <float.h>

#include "core/weights/cell.h"

#ifdef CONV_ROWS_AVX2
#include <immintrin.h>
#endif

#define CHANNELS 4

typedef guint32 Word __attribute__ ((aligned (1), may_alias));

#ifdef CONV_ROWS_AVX2
/* These are for a vector of two pixels. */
static inline __m256
find_alpha (gint alpha)
{
  return _mm256_castsi256_ps (_mm256_cmpeq_epi32 (
      _mm256_set1_epi32 (alpha), _mm256_setr_epi32 (0, 1, 2, 3, 0, 1, 2, 3)));
}

/* As bytes, since AMD's processors permute floats by a variable slowly. */
static inline __m256
spread_alpha (__m256 pixels, gint alpha)
{
  return _mm256_castsi256_ps (_mm256_shuffle_epi8 (_mm256_castps_si256 (pixels),
      _mm256_set1_epi32 (0x03020100 + 0x04040404 * alpha)));
}
#endif

static void
weigh (gfloat *restrict out, const guint8 *restrict in,
    const ConvRowWeights *restrict weights, gint count)
{
  gint64 x = 0;

#ifdef CONV_ROWS_AVX2
  const gint alpha = weights->alpha;
  const __m256 is_alpha = find_alpha (alpha);
  const __m256 one = _mm256_set1_ps (1);
  const __m256 zero = _mm256_loadu2_m128 (weights->zero, weights->zero);
  /* They turn a color into code - zero, and alpha into 1. */
  const __m256 gain = _mm256_andnot_ps (is_alpha, one);
  const __m256 offset = _mm256_blendv_ps (-zero, one, is_alpha);
  const __m256 floor = _mm256_set1_ps (weights->floor);

#pragma GCC unroll 4
  for (; x + 2 <= count; x += 2) {
    const __m256 codes = _mm256_cvtepi32_ps (
        _mm256_cvtepu8_epi32 (_mm_loadu_si64 (in + CHANNELS * x)));
    const __m256 factors = _mm256_fmadd_ps (codes, gain, offset);

    _mm256_storeu_ps (
        out + CHANNELS * x, factors * (spread_alpha (codes, alpha) + floor));
  }
#endif
  for (; x < count; x++) {
    const guint8 *pixel = in + CHANNELS * x;
    const gfloat weight = (gfloat) pixel[weights->alpha] + weights->floor;

    for (gint i = 0; i < CHANNELS; i++)
      out[CHANNELS * x + i] = ((gfloat) pixel[i] - weights->zero[i]) * weight;
    out[CHANNELS * x + weights->alpha] = weight;
  }
}

/* Where the weights' sum is 0, so are those of the colors, and they stay 0. A
 * reciprocal's estimate would be faster, but would round all ties one way. */
static void
divide (gfloat *sums, gint alpha, gint count)
{
#ifdef CONV_ROWS_AVX2
  const __m256 is_alpha = find_alpha (alpha);

#pragma GCC unroll 4
  for (gint64 x = 0; x < count; x += 2) {
    const __m256 pixels = _mm256_loadu_ps (sums + CHANNELS * x);
    const __m256 weights =
        _mm256_max_ps (spread_alpha (pixels, alpha), _mm256_set1_ps (FLT_MIN));

    _mm256_storeu_ps (sums + CHANNELS * x,
        _mm256_blendv_ps (pixels / weights, pixels, is_alpha));
  }
#else
  for (gint64 x = 0; x < count; x++) {
    gfloat *pixel = sums + CHANNELS * x;
    const gfloat weight = pixel[alpha];

    for (gint i = 0; i < CHANNELS; i++)
      pixel[i] /= MAX (weight, FLT_MIN);
    pixel[alpha] = weight;
  }
#endif
}

/* It is inlined, since only a constant `pixel_words` gives vector code. */
static inline __attribute__ ((always_inline)) guint8
note_words (const Word *words, gint64 pixel_words, guint32 bits, gint count)
{
  guint32 all = G_MAXUINT32;
  guint32 any = 0;

#pragma GCC unroll 4
  for (gint64 x = 1; x <= count; x++) {
    all &= words[x * pixel_words - 1];
    any |= words[x * pixel_words - 1];
  }
  return conv_alpha_notes (all, any, GUINT32_TO_LE (bits));
}

static guint8
note_alpha (const guint8 *in, gint pixel_words, guint32 bits, gint count)
{
  return pixel_words == 1 ? note_words ((const Word *) in, 1, bits, count)
                          : note_words ((const Word *) in, 2, bits, count);
}

void
CONV_DSP_INIT (alpha) (ConvDsp *dsp)
{
  dsp->weigh = weigh;
  dsp->divide = divide;
  dsp->note_alpha = note_alpha;
}
