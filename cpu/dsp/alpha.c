/* SPDX-License-Identifier: MIT */

/* The loops for alpha as a weight. */

#include <float.h>

#include "core/weights/cell.h"
#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

#define CHANNELS 4
#define CHANNEL_OF(i) ((i) % CHANNELS)

static inline Ints
find_alpha (gint alpha)
{
  return (Ints) { EACH_LANE (CHANNEL_OF) } == alpha;
}

/* Gives each lane the alpha of its pixel. */
static inline Floats
spread_alpha (Floats pixels, gint alpha)
{
#ifdef X86
  /* As bytes, since AMD's processors permute floats by a variable slowly. */
  return (Floats) X86 (shuffle_epi8) (
      (Register) pixels, X86 (set1_epi32) (0x03020100 + 0x04040404 * alpha));
#else
  return repeat (pixels[alpha]);
#endif
}

static void
weigh (gfloat *restrict out, const guint8 *restrict in,
    const ConvRowWeights *restrict weights, gint count)
{
  const gint alpha = weights->alpha;
  const Ints is_alpha = find_alpha (alpha);
  const Floats zero = repeat_four (weights->zero);
  const gint64 samples = (gint64) CHANNELS * count;
  gint64 x = 0;

#pragma GCC unroll 4
  for (; x + LANES <= samples; x += LANES) {
    const Floats codes = to_floats ((Ints) load_numbers (in + x, 1));

    *(Floats *) (out + x) = choose (is_alpha, repeat (1), codes - zero) *
        (spread_alpha (codes, alpha) + weights->floor);
  }
  for (; x < samples; x += CHANNELS) {
    const gfloat weight = (gfloat) in[x + alpha] + weights->floor;

    for (gint i = 0; i < CHANNELS; i++)
      out[x + i] = ((gfloat) in[x + i] - weights->zero[i]) * weight;
    out[x + alpha] = weight;
  }
}

/* Where the weights' sum is 0, so are those of the colors, and they stay 0. A
 * reciprocal's estimate would be faster, but would round all ties one way. */
static void
divide (gfloat *sums, gint alpha, gint count)
{
  const Ints is_alpha = find_alpha (alpha);

#pragma GCC unroll 4
  for (gint64 x = 0; x < (gint64) CHANNELS * count; x += LANES) {
    Floats *pixels = (Floats *) (sums + x);
    const Floats weights =
        larger (spread_alpha (*pixels, alpha), repeat (FLT_MIN));

    *pixels = choose (is_alpha, *pixels, *pixels / weights);
  }
}

#define LAST_OF_PIXEL(i) ((i) % 2 ? G_MAXUINT32 : 0)

/* The last vector overlaps the one before, which changes no note. */
static guint8
note_vectors (const ConvQuad *words, gint64 count, Bits bits)
{
  Bits all = *(const Bits *) (words + count - LANES);
  Bits any = all;

#pragma GCC unroll 4
  for (gint64 x = 0; x + LANES < count; x += LANES) {
    all &= *(const Bits *) (words + x);
    any |= *(const Bits *) (words + x);
  }
  return conv_alpha_notes (!has_bits (~all & bits), has_bits (any & bits), 1);
}

static guint8
note_alpha (const guint8 *in, gint pixel_words, guint32 bits, gint count)
{
  const ConvQuad *words = (const ConvQuad *) in;
  const gint64 n_words = (gint64) count * pixel_words;
  const Bits lasts = (Bits) { EACH_LANE (LAST_OF_PIXEL) } |
      (pixel_words == 1 ? G_MAXUINT32 : 0);
  guint32 all = G_MAXUINT32;
  guint32 any = 0;

  if (n_words >= LANES)
    return note_vectors (words, n_words, lasts & GUINT32_TO_LE (bits));
  for (gint64 x = pixel_words - 1; x < n_words; x += pixel_words) {
    all &= words[x];
    any |= words[x];
  }
  return conv_alpha_notes (all, any, GUINT32_TO_LE (bits));
}

void
CONV_DSP_INIT (alpha) (ConvDsp *dsp)
{
  dsp->weigh = weigh;
  dsp->divide = divide;
  dsp->note_alpha = note_alpha;
}
