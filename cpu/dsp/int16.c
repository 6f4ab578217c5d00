/* SPDX-License-Identifier: MIT */

/* The line buffer's sums in int16 fixed point. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

#ifdef X86
#define VECTORS 4
#define BLOCK ((gint64) VECTORS * LANES)

G_STATIC_ASSERT (CONV_INT16_BLOCK % BLOCK == 0);

static inline Bits
load (const ConvInt16x2 *line, gint64 vector)
{
  return ((const Bits *) line)[vector];
}

static inline Bits
repeat_taps (const ConvInt16x2 *taps)
{
  return (Bits) X86 (set1_epi32) ((gint) * (const ConvQuad *) taps);
}

/* Sums are unsigned, because the lanes past a row's end hold anything and may
 * wrap. */
static inline Bits
multiply_add (Bits sums, Bits samples, Bits taps)
{
#ifdef CONV_BUILT_FOR_AVX512
  /* With the intrinsic, GCC copies each sum twice in every iteration. */
  __asm__ ("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(taps), "vm"(samples));
  return sums;
#else
  return sums + (Bits) _mm256_madd_epi16 ((Register) samples, (Register) taps);
#endif
}

/* `size` is the bytes of a sample. */
INLINED Bits
interleave_vector (const guint8 *first, const guint8 *second, gint size)
{
#ifdef CONV_BUILT_FOR_AVX512
#define BYTE_PAIR(i) (0x400000 + 0x10001 * (i))
  if (size == 1)
    return (Bits) _mm512_maskz_permutex2var_epi8 (0x5555555555555555,
        _mm512_castsi128_si512 (_mm_loadu_si128 ((gconstpointer) first)),
        (Register) (Bits) { EACH_LANE (BYTE_PAIR) },
        _mm512_castsi128_si512 (_mm_loadu_si128 ((gconstpointer) second)));
#else
  /* Loads fill both halves of a register for free, and shuffles across the
   * halves are slow. */
  if (size == 1)
    return (Bits) _mm256_shuffle_epi8 (
        _mm256_blend_epi32 (_mm256_broadcastq_epi64 (_mm_loadu_si64 (first)),
            _mm256_broadcastq_epi64 (_mm_loadu_si64 (second)), 0xcc),
        _mm256_setr_epi8 (0, -1, 8, -1, 1, -1, 9, -1, 2, -1, 10, -1, 3, -1, 11,
            -1, 4, -1, 12, -1, 5, -1, 13, -1, 6, -1, 14, -1, 7, -1, 15, -1));
#endif
  return load_numbers (first, size) | load_numbers (second, size) << 16;
}

INLINED Bits
interleave_codes (const guint8 *first, const guint8 *second, ConvCoding coding,
    gint64 x, gint size)
{
  const Bits words =
      interleave_vector (first + x * size, second + x * size, size);

  if (size == 1)
    return words;
  return words >> coding.shift & coding.max * 0x10001U;
}

/* The last vector overlaps the one before. */
INLINED void
interleave_samples (ConvInt16x2 *out, const guint8 *const rows[2],
    ConvCoding coding, gint64 count, gint size)
{
  const guint8 *first = rows[0];
  const guint8 *second = rows[1];
  gint64 x = 0;

#pragma GCC unroll 4
  for (; x + LANES <= count; x += LANES)
    *(Bits *) (out + x) = interleave_codes (first, second, coding, x, size);
  if (x > 0) {
    x = count - LANES;
    *(Bits *) (out + x) = interleave_codes (first, second, coding, x, size);
    return;
  }
  for (; x < count; x++) {
    out[x] = (ConvInt16x2) {
      (gint16) (conv_read_word (first + x * size, size) >> coding.shift &
          coding.max),
      (gint16) (conv_read_word (second + x * size, size) >> coding.shift &
          coding.max),
    };
  }
}

static void
interleave (ConvInt16x2 *out, const guint8 *const rows[2],
    const ConvCoding *coding, gint count)
{
  if (coding->type == CONV_SAMPLE_U8)
    interleave_samples (
        out, rows, (ConvCoding) { .max = G_MAXUINT8 }, count, 1);
  else
    interleave_samples (out, rows, *coding, count, 2);
}

static inline Bits
interleave_sums (Bits first, Bits second, gint shift)
{
  const Register low =
      X86 (srlv_epi32) ((Register) first, X86 (set1_epi32) (shift));
  const Register high =
      X86 (sllv_epi32) ((Register) second, X86 (set1_epi32) (16 - shift));

#ifdef CONV_BUILT_FOR_AVX512
  return (Bits) _mm512_mask_blend_epi16 (0xaaaaaaaa, low, high);
#else
  return (Bits) _mm256_blend_epi16 (low, high, 0xaa);
#endif
}

/* Taps that lie `period` apart read the same vectors, one place along. */
INLINED void
add_taps (Bits *sums, const ConvInt16x2 *line, const ConvInt16x2 *taps,
    gint64 period, gint64 n_taps)
{
#pragma GCC unroll 8
  for (gint64 at = 0; at < VECTORS + n_taps - 1; at++) {
    Bits samples = load (line, at);

    if (n_taps > 1)
      samples = (Bits) in_register ((Floats) samples);
#pragma GCC unroll 4
    for (gint64 i = 0; i < n_taps; i++) {
      if (at >= i && at - i < VECTORS)
        sums[at - i] = multiply_add (
            sums[at - i], samples, repeat_taps (taps + i * period));
    }
  }
}

typedef struct {
  const ConvInt16x2 *lines[2];
  Bits sums[2][VECTORS];
} Block;

INLINED void
add_to_both (Block *block, const ConvRowPass *pass, gint64 first, gint64 period,
    gint64 n_taps)
{
#pragma GCC unroll 2
  for (gint i = 0; i < 2; i++)
    add_taps (block->sums[i], block->lines[i] + first * pass->step,
        pass->taps + first, period, n_taps);
}

/* A `period` of 0 shares nothing. */
INLINED void
mac_lines_block (
    ConvInt16x2 *out, Block block, const ConvRowPass *pass, gint64 period)
{
#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    block.sums[0][j] = block.sums[1][j] =
        (Bits) X86 (set1_epi32) (1 << (pass->shift - 1));
  for (gint64 i = 0; period == 0 && i < pass->count; i++)
    add_to_both (&block, pass, i, 0, 1);
  for (gint64 first = 0; first < period; first++) {
    gint64 i = first;

    for (; i + 3 * period < pass->count; i += 4 * period)
      add_to_both (&block, pass, i, period, 4);
    if (i + 2 * period < pass->count)
      add_to_both (&block, pass, i, period, 3);
    else if (i + period < pass->count)
      add_to_both (&block, pass, i, period, 2);
    else if (i < pass->count)
      add_to_both (&block, pass, i, period, 1);
  }
#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    ((Bits *) out)[j] =
        interleave_sums (block.sums[0][j], block.sums[1][j], pass->shift);
}

/* Narrower vectors seldom straddle cache lines, and gain nothing by sharing. */
static inline gint64
find_period (const ConvRowPass *pass)
{
  if (LANES < 16 || LANES % pass->step != 0)
    return 0;
  return pass->count >= 2 * LANES / pass->step ? LANES / pass->step : 0;
}

/* Here and below, the copies are what no store can alias. */
static void
mac_lines (ConvInt16x2 *out, ConvInt16x2 *const lines[2],
    const ConvRowPass *pass, gint count)
{
  const ConvRowPass copy = *pass;
  const ConvInt16x2 *upper = lines[0];
  const ConvInt16x2 *lower = lines[1];
  const gint64 period = find_period (&copy);

  for (gint64 x = 0; period > 0 && x < count; x += BLOCK)
    mac_lines_block (
        out + x, (Block) { { upper + x, lower + x } }, &copy, period);
  for (gint64 x = 0; period == 0 && x < count; x += BLOCK)
    mac_lines_block (out + x, (Block) { { upper + x, lower + x } }, &copy, 0);
}

static inline void
store_sums (gfloat *out, gint64 vector, Bits sums, gfloat unit)
{
  ((Floats *) out)[vector] = to_floats ((Ints) sums) * unit;
}

INLINED void
mac_ring_block (
    gfloat *const out[2], const gpointer *ring, ConvRingPass pass, gint64 x)
{
  Bits upper[VECTORS];
  Bits lower[VECTORS];

#pragma GCC unroll 4
  for (gint j = 0; j < VECTORS; j++)
    upper[j] = lower[j] = (Bits) { 0 };
  for (gint64 i = 0; i < pass.count; i++) {
    const ConvInt16Term *term = &pass.terms[i];
    const ConvInt16x2 *source =
        (ConvInt16x2 *) ring[term->row] + term->offset + x;
    const Bits upper_taps = repeat_taps (&term->upper);
    const Bits lower_taps = repeat_taps (&term->lower);

#pragma GCC unroll 4
    for (gint j = 0; j < VECTORS; j++) {
      const Bits samples = (Bits) in_register ((Floats) load (source, j));

      upper[j] = multiply_add (upper[j], samples, upper_taps);
      lower[j] = multiply_add (lower[j], samples, lower_taps);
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

  for (gint64 x = 0; x < count; x += BLOCK)
    mac_ring_block (rows, ring, copy, x);
}

void
CONV_DSP_INIT (int16) (ConvDsp *dsp)
{
  dsp->interleave = interleave;
  dsp->mac_lines = mac_lines;
  dsp->mac_ring = mac_ring;
}
#endif
