/* SPDX-License-Identifier: MIT */

/* Between the codes of a plane, as they lie in a row, and floats. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

/* Here and below, `size` is the bytes of a sample. */
INLINED void
widen_samples (gfloat *restrict out, const guint8 *restrict in,
    ConvCoding coding, gint64 count, gint size)
{
  gint64 x = 0;

#ifdef X86
#pragma GCC unroll 4
  for (; x + LANES <= count; x += LANES)
    *(Floats *) (out + x) =
        to_floats ((Ints) (load_numbers (in + x * size, size) >> coding.shift) &
            coding.max);
#endif
  for (; x < count; x++)
    out[x] = conv_decode (&coding, conv_read_word (in + x * size, size));
}

static void
widen (gfloat *out, const guint8 *in, const ConvCoding *coding, gint count)
{
  if (coding->type == CONV_SAMPLE_U8)
    widen_samples (out, in, (ConvCoding) { .max = G_MAXUINT8 }, count, 1);
  else
    widen_samples (out, in,
        (ConvCoding) { .shift = coding->shift, .max = coding->max }, count, 2);
}

static void
respond (gfloat *restrict sums, const gfloat *restrict cross,
    const ConvRowResponse *restrict response, gint count)
{
  const Floats start = repeat_four (response->start);
  const Floats mirror = repeat_four (response->mirror);

  for (gint x = 0; x < count; x += LANES) {
    Floats *out = (Floats *) (sums + x);
    const Floats v = *out + start;

    if (cross) {
      const Floats w = *(const Floats *) (cross + x) + start;

      *out = square_roots (v * v + w * w);
    } else {
      *out = larger (v, v * mirror);
    }
  }
}

typedef struct {
  Floats gain, offset, max;
} Scale;

static inline Scale
spread_scale (const ConvRowScale *scale)
{
  return (Scale) { repeat_four (scale->gain), repeat_four (scale->offset),
    repeat ((gfloat) scale->coding.max) };
}

static inline Floats
scale_sums (const gfloat *sums, const Scale *scale)
{
  return *(const Floats *) sums * scale->gain + scale->offset;
}

#ifdef X86
#define PACKED_LANE(i) ((i) / (LANES / 4) + (i) % (LANES / 4) * 4)

static inline Register
round_to_words (const gfloat *in, const Scale *scale)
{
  return X86 (packs_epi32) (X86 (cvtps_epi32) (scale_sums (in, scale)),
      X86 (cvtps_epi32) (scale_sums (in + LANES, scale)));
}

/* Packing clamps for free. It works within 16 bytes, which shuffles the result.
 * Returns how many it has written. */
static inline gint64
pack_bytes (guint8 *out, const gfloat *in, const Scale *scale, gint64 count)
{
  gint64 x = 0;

  for (; x + 4L * LANES <= count; x += 4L * LANES) {
    const Bits codes =
        (Bits) X86 (packus_epi16) (round_to_words (in + x, scale),
            round_to_words (in + x + 2L * LANES, scale));

    *(Bits *) (out + x) = SHUFFLE (codes, codes, PACKED_LANE);
  }
  return x;
}
#else
/* Compilers pack the bytes of such a loop well. */
static inline gint64
pack_bytes (guint8 *restrict out, const gfloat *restrict in, const Scale *scale,
    gint64 count)
{
  const Scale own = *scale;
  gint64 x = 0;

  for (; x + LANES <= count; x += LANES) {
    for (gint i = 0; i < LANES; i++)
      out[x + i] = (guint8) conv_round_code (
          in[x + i] * own.gain[i] + own.offset[i], G_MAXUINT8);
  }
  return x;
}
#endif

INLINED void
narrow_samples (guint8 *restrict out, const gfloat *restrict in,
    const ConvRowScale *row_scale, gint64 count, gint size)
{
  const Scale scale = spread_scale (row_scale);
  const gint shift = size == 1 ? 0 : row_scale->coding.shift;
  gint64 x = 0;

  if (size == 1)
    x = pack_bytes (out, in, &scale, count);
  for (; x < count; x += LANES)
    store_some_numbers (out + x * size,
        round_codes (scale_sums (in + x, &scale), scale.max) << shift, size,
        count - x);
}

static void
narrow (guint8 *out, const gfloat *in, const ConvRowScale *scale, gint count)
{
  if (scale->coding.type == CONV_SAMPLE_U8)
    narrow_samples (out, in, scale, count, 1);
  else
    narrow_samples (out, in, scale, count, 2);
}

static void
residuals (guint8 *restrict out, const gfloat *restrict in,
    const ConvRowScale *row_scale, gint count)
{
  const Scale scale = spread_scale (row_scale);
  const gboolean are_bytes = row_scale->coding.type == CONV_SAMPLE_U8;

  for (gint64 x = 0; x < count; x += LANES) {
    const Bits bytes = round_residuals (scale_sums (in + x, &scale), scale.max);

    if (are_bytes)
      store_some_numbers (out + x, bytes, 1, count - x);
    else
      store_some_numbers (out + 2 * x, bytes, 2, count - x);
  }
}

static void
merge (guint8 *restrict out, const guint8 *restrict in,
    const guint8 *restrict kept, gint channel, gint count)
{
  const guint32 mask = GUINT32_TO_LE (0xffU << 8 * channel);

  for (gint x = 0; x < count; x++)
    ((ConvQuad *) out)[x] = (((const ConvQuad *) in)[x] & ~mask) |
        (((const ConvQuad *) kept)[x] & mask);
}

void
CONV_DSP_INIT (codes) (ConvDsp *dsp)
{
  dsp->widen = widen;
  dsp->respond = respond;
  dsp->narrow = narrow;
  dsp->residuals = residuals;
  dsp->merge = merge;
}
