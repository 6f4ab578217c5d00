/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

#ifdef CONV_ROWS_AVX2
#include <immintrin.h>

#define LANES 8
#define VECTORS (CONV_INT16_BLOCK / LANES)

#define ALWAYS_INLINE static inline __attribute__ ((always_inline))

/* Sums of type __m256i would be copied between registers in every iteration.
 * These are unsigned, because the lanes past a row's end hold anything and may
 * wrap.
 */
typedef guint32 Sums __attribute__ ((vector_size (sizeof (__m256i))));

static inline __m256i
load (const ConvInt16x2 *line, gint64 vector)
{
  return _mm256_loadu_si256 ((gconstpointer) (line + vector * LANES));
}

/* The compiler would fold a plain load into each of its uses. */
static inline __m256i
load_once (const ConvInt16x2 *line, gint64 vector)
{
  return _mm256_lddqu_si256 ((gconstpointer) (line + vector * LANES));
}

static inline void
store (ConvInt16x2 *line, gint64 vector, __m256i values)
{
  _mm256_storeu_si256 ((gpointer) (line + vector * LANES), values);
}

static inline __m256i
repeat (const ConvInt16x2 *taps)
{
  return _mm256_broadcastd_epi32 (_mm_loadu_si32 (taps));
}

static inline Sums
multiply (__m256i samples, __m256i taps)
{
  return (Sums) _mm256_madd_epi16 (samples, taps);
}

/* Loads fill both halves of a register for free, and shuffles across the halves
 * are slow. */
static inline __m256i
interleave_vector (const guint8 *first, const guint8 *second)
{
  const __m256i order =
      _mm256_setr_epi8 (0, -1, 8, -1, 1, -1, 9, -1, 2, -1, 10, -1, 3, -1, 11,
          -1, 4, -1, 12, -1, 5, -1, 13, -1, 6, -1, 14, -1, 7, -1, 15, -1);
  const __m256i both =
      _mm256_blend_epi32 (_mm256_broadcastq_epi64 (_mm_loadu_si64 (first)),
          _mm256_broadcastq_epi64 (_mm_loadu_si64 (second)), 0xcc);

  return _mm256_shuffle_epi8 (both, order);
}

static void
interleave (
    ConvInt16x2 *out, const guint8 *first, const guint8 *second, gint count)
{
  gint64 x = 0;

#pragma GCC unroll 4
  for (; x + LANES <= count; x += LANES)
    store (out + x, 0, interleave_vector (first + x, second + x));
  for (; x < count; x++)
    out[x] = (ConvInt16x2) { first[x], second[x] };
}

static inline __m256i
interleave_sums (Sums first, Sums second, gint shift)
{
  return _mm256_blend_epi16 (
      _mm256_srlv_epi32 ((__m256i) first, _mm256_set1_epi32 (shift)),
      _mm256_sllv_epi32 ((__m256i) second, _mm256_set1_epi32 (16 - shift)),
      0xaa);
}

ALWAYS_INLINE void
mac_lines_block (ConvInt16x2 *out, const ConvInt16x2 *upper_line,
    const ConvInt16x2 *lower_line, ConvRowPass pass)
{
  Sums upper[VECTORS];
  Sums lower[VECTORS];

#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    upper[j] = lower[j] = (Sums) _mm256_set1_epi32 (1 << (pass.shift - 1));
  for (gint64 i = 0; i < pass.count; i++) {
    const __m256i taps = repeat (&pass.taps[i]);

#pragma GCC unroll 4
    for (gint j = 0; j < VECTORS; j++) {
      upper[j] += multiply (load (upper_line, j), taps);
      lower[j] += multiply (load (lower_line, j), taps);
    }
    upper_line += pass.step;
    lower_line += pass.step;
  }
#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    store (out, j, interleave_sums (upper[j], lower[j], pass.shift));
}

/* Here and below, the copies are what no store can alias. */
static void
mac_lines (ConvInt16x2 *out, ConvInt16x2 *const lines[2],
    const ConvRowPass *pass, gint count)
{
  const ConvRowPass copy = *pass;
  const ConvInt16x2 *upper = lines[0];
  const ConvInt16x2 *lower = lines[1];

  for (gint64 x = 0; x < count; x += CONV_INT16_BLOCK)
    mac_lines_block (out + x, upper + x, lower + x, copy);
}

static inline void
store_sums (gfloat *out, gint64 vector, Sums sums, gfloat unit)
{
  _mm256_storeu_ps (out + vector * LANES,
      _mm256_mul_ps (
          _mm256_cvtepi32_ps ((__m256i) sums), _mm256_set1_ps (unit)));
}

ALWAYS_INLINE void
mac_ring_block (
    gfloat *const out[2], const gpointer *ring, ConvRingPass pass, gint64 x)
{
  Sums upper[VECTORS];
  Sums lower[VECTORS];

#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    upper[j] = lower[j] = (Sums) _mm256_setzero_si256 ();
  for (gint64 i = 0; i < pass.count; i++) {
    const ConvInt16Term *term = &pass.terms[i];
    const ConvInt16x2 *source =
        (ConvInt16x2 *) ring[term->row] + term->offset + x;
    const __m256i upper_taps = repeat (&term->upper);
    const __m256i lower_taps = repeat (&term->lower);

#pragma GCC unroll 4
    for (gint j = 0; j < VECTORS; j++) {
      const __m256i samples = load_once (source, j);

      upper[j] += multiply (samples, upper_taps);
      lower[j] += multiply (samples, lower_taps);
    }
  }
#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    store_sums (out[0] + x, j, upper[j], pass.unit);
#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    store_sums (out[1] + x, j, lower[j], pass.unit);
}

static void
mac_ring (gfloat *const out[2], const gpointer *ring, const ConvRingPass *pass,
    gint count)
{
  const ConvRingPass copy = *pass;
  gfloat *const rows[2] = { out[0], out[1] };

  for (gint64 x = 0; x < count; x += CONV_INT16_BLOCK)
    mac_ring_block (rows, ring, copy, x);
}

void
conv_dsp_init_int16_avx2 (ConvDsp *dsp)
{
  dsp->interleave = interleave;
  dsp->mac_lines = mac_lines;
  dsp->mac_ring = mac_ring;
}
#endif
