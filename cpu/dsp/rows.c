/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

#ifdef CONV_ROWS_AVX2
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4 /* SSE2 and NEON */
#endif

/* Enough sums in flight to hide the latency of a multiply-add. */
#define SUMS 8

typedef gfloat Vector __attribute__ ((
    vector_size (LANES * sizeof (gfloat)), aligned (4), may_alias));

/* The same bits, as other numbers. */
typedef gdouble Doubles __attribute__ ((vector_size (sizeof (Vector))));
typedef guint32 Words __attribute__ ((vector_size (sizeof (Vector))));

typedef guint32 Pixel __attribute__ ((aligned (1), may_alias));

G_STATIC_ASSERT (LANES <= CONV_ROW_OVERRUN);

static void
widen (gfloat *restrict out, const guint8 *restrict in, gint count)
{
  gint x = 0;

#ifdef CONV_ROWS_AVX2
#pragma GCC unroll 4
  for (; x + LANES <= count; x += LANES) {
    const __m256i codes = _mm256_cvtepu8_epi32 (_mm_loadu_si64 (in + x));

    _mm256_storeu_ps (out + x, _mm256_cvtepi32_ps (codes));
  }
#endif
  for (; x < count; x++)
    out[x] = in[x];
}

static void
respond (gfloat *restrict sums, const gfloat *restrict cross,
    const ConvRowResponse *restrict response, gint count)
{
  for (gint x = 0; cross && x < count; x += CONV_CHANNEL_PERIOD) {
    for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
      const gfloat v = sums[x + i] + response->start[i];
      const gfloat w = cross[x + i] + response->start[i];

      sums[x + i] = sqrtf (v * v + w * w);
    }
  }
  for (gint x = 0; !cross && x < count; x += CONV_CHANNEL_PERIOD) {
    for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
      const gfloat v = sums[x + i] + response->start[i];

      sums[x + i] = MAX (v, v * response->mirror[i]);
    }
  }
}

#ifdef CONV_ROWS_AVX2
static inline __m256i
round_to_words (const gfloat *in, const ConvRowScale *scale)
{
  const __m256 gain = _mm256_loadu2_m128 (scale->gain, scale->gain);
  const __m256 offset = _mm256_loadu2_m128 (scale->offset, scale->offset);

  return _mm256_packs_epi32 (
      _mm256_cvtps_epi32 (_mm256_fmadd_ps (_mm256_loadu_ps (in), gain, offset)),
      _mm256_cvtps_epi32 (
          _mm256_fmadd_ps (_mm256_loadu_ps (in + LANES), gain, offset)));
}
#endif

static inline gfloat
scale_sum (gfloat sum, const ConvRowScale *scale, gint sample)
{
  return sum * scale->gain[sample] + scale->offset[sample];
}

static inline guint8
to_code (gfloat sum, const ConvRowScale *scale, gint sample)
{
  return (guint8) conv_round_code (scale_sum (sum, scale, sample), G_MAXUINT8);
}

static void
narrow (guint8 *restrict out, const gfloat *restrict in,
    const ConvRowScale *restrict scale, gint count)
{
  gint x = 0;

#ifdef CONV_ROWS_AVX2
  /* Packing works within halves of the register, which shuffles the result. */
  const __m256i order = _mm256_setr_epi32 (0, 4, 1, 5, 2, 6, 3, 7);

  for (; x + 32 <= count; x += 32) {
    const __m256i codes = _mm256_packus_epi16 (
        round_to_words (in + x, scale), round_to_words (in + x + 16, scale));

    _mm256_storeu_si256 (
        (gpointer) (out + x), _mm256_permutevar8x32_epi32 (codes, order));
  }
#endif
  for (; x + CONV_CHANNEL_PERIOD <= count; x += CONV_CHANNEL_PERIOD) {
    for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
      out[x + i] = to_code (in[x + i], scale, i);
  }
  for (gint i = 0; x + i < count; i++)
    out[x + i] = to_code (in[x + i], scale, i);
}

static void
residuals (guint8 *restrict out, const gfloat *restrict in,
    const ConvRowScale *restrict scale, gint count)
{
  gint x = 0;

  for (; x + CONV_CHANNEL_PERIOD <= count; x += CONV_CHANNEL_PERIOD) {
    for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
      out[x + i] = conv_residual (scale_sum (in[x + i], scale, i), G_MAXUINT8);
  }
  for (gint i = 0; x + i < count; i++)
    out[x + i] = conv_residual (scale_sum (in[x + i], scale, i), G_MAXUINT8);
}

static void
merge (guint8 *restrict out, const guint8 *restrict in,
    const guint8 *restrict kept, gint channel, gint count)
{
  const guint32 mask = GUINT32_TO_LE (0xffU << 8 * channel);

  for (gint x = 0; x < count; x++)
    ((Pixel *) out)[x] =
        (((const Pixel *) in)[x] & ~mask) | (((const Pixel *) kept)[x] & mask);
}

/* The functions from here on are inlined with a constant `number`. */
#define INLINED static inline __attribute__ ((always_inline))

INLINED Vector
multiply (ConvNumber number, gconstpointer taps, gint index, Vector samples)
{
  if (number == CONV_NUMBER_FLOAT64)
    return (Vector) (((const gdouble *) taps)[index] * (Doubles) samples);
  if (number == CONV_NUMBER_INT32)
    return (Vector) (((const guint32 *) taps)[index] * (Words) samples);
  return ((const gfloat *) taps)[index] * samples;
}

INLINED Vector
plus (ConvNumber number, Vector a, Vector b)
{
  if (number == CONV_NUMBER_FLOAT64)
    return (Vector) ((Doubles) a + (Doubles) b);
  if (number == CONV_NUMBER_INT32)
    return (Vector) ((Words) a + (Words) b);
  return a + b;
}

/* From vector `first` on. With a constant `n_sums` they stay in registers. */
INLINED void
mac_vectors (ConvNumber number, Vector *out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gsize first, gint n_sums, gboolean add)
{
  const Vector *source = (const Vector *) sources[0] + first;
  Vector *results = out + first;
  Vector sums[SUMS];

#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    sums[j] = multiply (number, taps, 0, source[j]);
  for (gint i = 1; i < n_taps; i++) {
    source = (const Vector *) sources[i] + first;
#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] = plus (number, sums[j], multiply (number, taps, i, source[j]));
  }
  if (add) {
#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] = plus (number, sums[j], results[j]);
  }
#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    results[j] = sums[j];
}

INLINED void
mac_numbers (ConvNumber number, gpointer out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gint count, gboolean add)
{
  const gsize vectors = conv_divide_up (
      count, (gint) sizeof (Vector) / conv_number_bytes (number));
  gsize i = 0;

  for (; i + SUMS <= vectors; i += SUMS)
    mac_vectors (number, out, sources, taps, n_taps, i, SUMS, add);
  for (; i < vectors; i++)
    mac_vectors (number, out, sources, taps, n_taps, i, 1, add);
}

static void
mac_float32 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_FLOAT32, out, sources, taps, n_taps, count, add);
}

static void
mac_float64 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_FLOAT64, out, sources, taps, n_taps, count, add);
}

static void
mac_int32 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_INT32, out, sources, taps, n_taps, count, add);
}

/* Taps this far apart read the same vectors, one place along. */
#define PIXELS (LANES / 4)

INLINED void
mac_pixel_vectors (Vector *out, const gfloat *line, const gfloat *taps,
    gint64 n_taps, gint n_sums)
{
  Vector sums[SUMS] = { 0 };

  for (gint64 first = 0; first < PIXELS; first++) {
    gint64 i = first;

    for (; i + PIXELS < n_taps; i += 2L * PIXELS) {
      const Vector *source = (const Vector *) (line + 4 * i);

#pragma GCC unroll 8
      for (gint j = 0; j < n_sums; j++)
        sums[j] =
            sums[j] + taps[i] * source[j] + taps[i + PIXELS] * source[j + 1];
    }
#pragma GCC unroll 8
    for (gint j = 0; i < n_taps && j < n_sums; j++)
      sums[j] += taps[i] * ((const Vector *) (line + 4 * i))[j];
  }
#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    out[j] = sums[j];
}

static void
mac_pixels (gfloat *out, const gfloat *line, const gfloat *taps, gint n_taps,
    gint count)
{
  const gint64 vectors = conv_divide_up (count, PIXELS);
  gint64 i = 0;

  for (; i + SUMS <= vectors; i += SUMS)
    mac_pixel_vectors (
        (Vector *) out + i, line + LANES * i, taps, n_taps, SUMS);
  for (; i < vectors; i++)
    mac_pixel_vectors ((Vector *) out + i, line + LANES * i, taps, n_taps, 1);
}

void
CONV_DSP_INIT (rows) (ConvDsp *dsp)
{
  dsp->mac[CONV_NUMBER_FLOAT32] = mac_float32;
  dsp->mac[CONV_NUMBER_FLOAT64] = mac_float64;
  dsp->mac[CONV_NUMBER_INT32] = mac_int32;
  dsp->mac_pixels = mac_pixels;
  dsp->widen = widen;
  dsp->respond = respond;
  dsp->narrow = narrow;
  dsp->residuals = residuals;
  dsp->merge = merge;
}
