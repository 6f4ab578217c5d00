/* SPDX-License-Identifier: MIT */

/* The vectors of the instruction set that a file is built for, and what
 * compilers cannot make of plain C on them. */
#pragma once

#include <string.h>

#include "core/picture/sample.h"
#include "cpu/dsp/words.h"

#ifdef CONV_BUILT_FOR_AVX512
#include <immintrin.h>
#define LANES 16
#define CONV_DSP_INIT(part) conv_dsp_init_##part##_avx512
#define X86(name) _mm512_##name
typedef __m512i Register;
#elif defined(CONV_BUILT_FOR_AVX2)
#include <immintrin.h>
#define LANES 8
#define CONV_DSP_INIT(part) conv_dsp_init_##part##_avx2
#define X86(name) _mm256_##name
typedef __m256i Register;
#else
#define LANES 4 /* SSE2 and NEON */
#define CONV_DSP_INIT(part) conv_dsp_init_##part##_portable
#endif

/* For a function whose loops need an argument to be a constant. */
#define INLINED static inline __attribute__ ((always_inline))

/* These may lie anywhere, and hold the bits of anything. */
#define VECTOR_OF(type) \
  type __attribute__ ((vector_size (4 * LANES), aligned (1), may_alias))

typedef VECTOR_OF (gfloat) Floats;
typedef VECTOR_OF (gdouble) Doubles;
typedef VECTOR_OF (gint32) Ints;
typedef VECTOR_OF (guint32) Bits;
typedef VECTOR_OF (guint64) LongBits;

/* The initializer of a vector with lane (0), lane (1) and so on. */
#define FOUR_LANES(lane, i) \
  lane (i), lane ((i) + 1), lane ((i) + 2), lane ((i) + 3)
#if LANES == 16
#define EACH_LANE(lane) \
  FOUR_LANES (lane, 0), FOUR_LANES (lane, 4), FOUR_LANES (lane, 8), \
      FOUR_LANES (lane, 12)
#elif LANES == 8
#define EACH_LANE(lane) FOUR_LANES (lane, 0), FOUR_LANES (lane, 4)
#else
#define EACH_LANE(lane) FOUR_LANES (lane, 0)
#endif

/* Lane i of the result is lane (i) of `a` followed by `b`. */
#ifdef __clang__
#define SHUFFLE(a, b, lane) __builtin_shufflevector (a, b, EACH_LANE (lane))
#else
#define SHUFFLE(a, b, lane) \
  __builtin_shuffle (a, b, (Ints) { EACH_LANE (lane) })
#endif

#define EVEN_LANE(i) (2 * (i))
#define ODD_LANE(i) (2 * (i) + 1)
#define LOW_ZIP_LANE(i) ((i) / 2 + (i) % 2 * LANES)
#define HIGH_ZIP_LANE(i) (LOW_ZIP_LANE (i) + LANES / 2)

static inline Floats
repeat (gfloat value)
{
  return value - (Floats) { 0 };
}

/* Four floats, again and again. */
static inline Floats
repeat_four (const gfloat *values)
{
#define OF_FOUR(i) values[(i) % 4]
  return (Floats) { EACH_LANE (OF_FOUR) };
}

/* Each lane of `mask` is all ones or 0. */
static inline Floats
choose (Ints mask, Floats yes, Floats no)
{
  return (Floats) ((mask & (Ints) yes) | (~mask & (Ints) no));
}

static inline gboolean
has_bits (Bits bits)
{
#ifdef CONV_BUILT_FOR_AVX512
  return _mm512_test_epi32_mask ((Register) bits, (Register) bits) != 0;
#elif defined(CONV_BUILT_FOR_AVX2)
  return !_mm256_testz_si256 ((Register) bits, (Register) bits);
#else
  return (bits[0] | bits[1] | bits[2] | bits[3]) != 0;
#endif
}

/* These two give `b` for a lane that is no number. */
static inline Floats
larger (Floats a, Floats b)
{
#ifdef X86
  return X86 (max_ps) (a, b);
#else
  return choose (a > b, a, b);
#endif
}

static inline Floats
smaller (Floats a, Floats b)
{
#ifdef X86
  return X86 (min_ps) (a, b);
#else
  return choose (a < b, a, b);
#endif
}

static inline Floats
magnitudes (Floats values)
{
  return (Floats) ((Ints) values & G_MAXINT32);
}

static inline Floats
square_roots (Floats values)
{
#ifdef X86
  return X86 (sqrt_ps) (values);
#else
#define ROOT_AT(i) sqrtf (values[i])
  return (Floats) { EACH_LANE (ROOT_AT) };
#endif
}

/* Compilers would otherwise load a vector again for each of its uses. */
static inline Floats
in_register (Floats values)
{
#ifdef X86
  __asm__ ("" : "+v"(values));
#endif
  return values;
}

static inline Floats
to_floats (Ints values)
{
  return __builtin_convertvector (values, Floats);
}

/* As conv_round_code. */
static inline Bits
round_codes (Floats values, Floats max)
{
  const Floats clamped = smaller (larger (values, repeat (0)), max);

#ifdef X86
  return (Bits) X86 (cvtps_epi32) (clamped);
#else
  return (Bits) (clamped + 0x1p23F) - (Bits) repeat (0x1p23F);
#endif
}

/* As conv_residual. */
static inline Bits
round_residuals (Floats values, Floats max)
{
  return round_codes (values * CONV_RESIDUAL_STEPS, max * CONV_RESIDUAL_STEPS) &
      G_MAXUINT8;
}

/* Paths take a few rows side by side, in short runs, which the hardware's
 * prefetcher follows badly. */
#define PREFETCH_ROWS 4

/* The address may lie outside the frame. */
INLINED void
prefetch (const guint8 *bytes, gint64 ahead)
{
  __builtin_prefetch ((gconstpointer) ((guintptr) bytes + ahead), 0, 2);
}

/* Little-endian numbers of 1 to 4 bytes, one for each lane. Neither function
 * touches a byte beyond them. With 3 bytes, a load leaves anything in the
 * fourth. A store takes numbers that fit. */
#ifdef CONV_BUILT_FOR_AVX512
#define THREE_BYTES ((1ULL << 3 * LANES) - 1)
#define FROM_THREE(i) (0x03020100 + 0x03030303 * (i))
#define TO_THREE_BYTE(at) ((at) + (at) / 3)
#define TO_THREE(i) \
  (TO_THREE_BYTE (4 * (i)) | TO_THREE_BYTE (4 * (i) + 1) << 8 | \
      TO_THREE_BYTE (4 * (i) + 2) << 16 | TO_THREE_BYTE (4 * (i) + 3) << 24)

INLINED Bits
load_numbers (const guint8 *in, gint bytes)
{
  if (bytes == 1)
    return (Bits) _mm512_cvtepu8_epi32 (_mm_loadu_si128 ((gconstpointer) in));
  if (bytes == 2)
    return (Bits) _mm512_cvtepu16_epi32 (
        _mm256_loadu_si256 ((gconstpointer) in));
  if (bytes == 3)
    return (Bits) _mm512_permutexvar_epi8 (
        (Register) (Bits) { EACH_LANE (FROM_THREE) },
        _mm512_maskz_loadu_epi8 (THREE_BYTES, in));
  return *(const Bits *) in;
}

INLINED void
store_numbers (guint8 *out, Bits numbers, gint bytes)
{
  const Register all = (Register) numbers;

  if (bytes == 1)
    _mm_storeu_si128 ((gpointer) out, _mm512_cvtepi32_epi8 (all));
  else if (bytes == 2)
    _mm256_storeu_si256 ((gpointer) out, _mm512_cvtepi32_epi16 (all));
  else if (bytes == 3)
    _mm512_mask_storeu_epi8 (out, THREE_BYTES,
        _mm512_permutexvar_epi8 (
            (Register) (Bits) { EACH_LANE (TO_THREE) }, all));
  else
    *(Bits *) out = numbers;
}
#elif defined(CONV_BUILT_FOR_AVX2)
INLINED Bits
load_numbers (const guint8 *in, gint bytes)
{
  if (bytes == 1)
    return (Bits) _mm256_cvtepu8_epi32 (_mm_loadu_si64 (in));
  if (bytes == 2)
    return (Bits) _mm256_cvtepu16_epi32 (_mm_loadu_si128 ((gconstpointer) in));
  if (bytes == 3)
    return (Bits) _mm256_shuffle_epi8 (
        _mm256_loadu2_m128i ((gconstpointer) (in + 8), (gconstpointer) in),
        _mm256_setr_epi32 (0x020100, 0x050403, 0x080706, 0x0b0a09, 0x060504,
            0x090807, 0x0c0b0a, 0x0f0e0d));
  return *(const Bits *) in;
}

static inline void
store_threes (guint8 *out, Register numbers)
{
  const Register halves = _mm256_shuffle_epi8 (numbers,
      _mm256_setr_epi32 (0x04020100, 0x09080605, 0x0e0d0c0a, 0, 0x04020100,
          0x09080605, 0x0e0d0c0a, 0));
  const Register all = _mm256_permutevar8x32_epi32 (
      halves, _mm256_setr_epi32 (0, 1, 2, 4, 5, 6, 0, 0));

  _mm_storeu_si128 ((gpointer) out, _mm256_castsi256_si128 (all));
  _mm_storeu_si64 (out + 16, _mm256_extracti128_si256 (all, 1));
}

INLINED void
store_numbers (guint8 *out, Bits numbers, gint bytes)
{
  const Register all = (Register) numbers;
  const __m128i words = _mm_packus_epi32 (
      _mm256_castsi256_si128 (all), _mm256_extracti128_si256 (all, 1));

  if (bytes == 1)
    _mm_storeu_si64 (out, _mm_packus_epi16 (words, words));
  else if (bytes == 2)
    _mm_storeu_si128 ((gpointer) out, words);
  else if (bytes == 3)
    store_threes (out, all);
  else
    *(Bits *) out = numbers;
}
#else
INLINED guint32
load_number (const guint8 *in, gint bytes)
{
  guint32 number = 0;

  memcpy (&number, in, bytes);
  return GUINT32_FROM_LE (number);
}

INLINED Bits
load_numbers (const guint8 *in, gint bytes)
{
#define NUMBER_AT(i) load_number (in + (gsize) (i) * bytes, bytes)
  return (Bits) { EACH_LANE (NUMBER_AT) };
}

INLINED void
store_numbers (guint8 *out, Bits numbers, gint bytes)
{
#pragma GCC unroll 4
  for (gsize i = 0; i < LANES; i++) {
    const guint32 number = GUINT32_TO_LE (numbers[i]);

    memcpy (out + i * bytes, &number, bytes);
  }
}
#endif

/* The same, but no more than `count` of them. */
INLINED void
store_some_numbers (guint8 *out, Bits numbers, gint bytes, gint64 count)
{
  guint8 all[sizeof (Bits)];

  if (G_LIKELY (count >= LANES)) {
    store_numbers (out, numbers, bytes);
  } else {
    store_numbers (all, numbers, bytes);
    memcpy (out, all, count * bytes);
  }
}
