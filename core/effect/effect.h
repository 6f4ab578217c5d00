/* SPDX-License-Identifier: MIT */

/* What is put in a region in place of the filter, sample by sample. The CPU and
 * the CUDA kernels compile this same header. */
#pragma once

#include "core/region/part.h"

#define CONV_MAX_CELLS 1024

/* The values are public: they are those of the `region-effect` property. */
typedef enum {
  CONV_EFFECT_FILTER,
  CONV_EFFECT_OBSCURE,
  CONV_EFFECT_PIXELATE,
  CONV_EFFECT_FILL,
} ConvEffectKind;

typedef struct {
  ConvEffectKind kind;
  int cells;      /* on each axis of a shape's box */
  uint32_t color; /* of `fill`, as ARGB */
} ConvEffect;

/* A component, in both fields. */
typedef struct {
  int plane;
  int offset, step; /* bytes into a row, and from sample to sample */
  int x_shift;
  float fill; /* its code in the effect's color */
} ConvEffectChannel;

/* An effect on a window of one frame. Values are plain codes: no plane's coding
 * has a zero. */
typedef struct {
  ConvBlend blend;
  ConvEffect effect;
  int n_channels;
  ConvEffectChannel channels[CONV_MAX_CHANNELS];
  /* By plane: the channel at each byte of a unit, in 4 bits. */
  uint32_t channel_at[CONV_MAX_PLANES];
} ConvPaint;

/* A shape's box in the samples of one channel, on one axis. */
typedef struct {
  int first, length;
  int cells; /* no more than the samples, so that none is empty */
} ConvCellAxis;

/* For pixels first..last. */
CONV_INLINE ConvCellAxis
conv_cell_axis (int first, int last, int shift, int cells)
{
  const int length = (last >> shift) - (first >> shift) + 1;
  const ConvCellAxis axis = { first >> shift, length,
    conv_min (cells, length) };

  return axis;
}

/* The first sample of a cell. */
CONV_INLINE int
conv_cell_edge (ConvCellAxis axis, int cell)
{
  return axis.first + (int) ((unsigned) (cell * axis.length) / axis.cells);
}

/* The sum is exact, so the mean does not depend on the samples' order. */
CONV_INLINE float
conv_mean (uint64_t sum, int count)
{
  return (float) sum / (float) count;
}

/* The cells that a sample takes its value from. Beyond the box the outer cells
 * go on. `obscure` eases from one cell's centre to the next, since a straight
 * ramp would show a crease at each. */
CONV_INLINE ConvBetween
conv_cell_locate (ConvCellAxis axis, int position, ConvEffectKind kind)
{
  const int at =
      conv_min (conv_max (position - axis.first, 0), axis.length - 1);

  if (kind == CONV_EFFECT_PIXELATE) {
    const int cell =
        (int) ((unsigned) ((at + 1) * axis.cells - 1) / axis.length);
    const ConvBetween alone = { cell, cell, 0 };

    return alone;
  }

  /* If the float misses a cell's centre by a little, both cells give the same.
   */
  const float by_unit = conv_inverse ((float) (2 * axis.length));
  const int offset = conv_max ((2 * at + 1) * axis.cells - axis.length, 0);
  const int cell = (int) ((float) offset * by_unit);
  const float ramp = (float) (offset - 2 * axis.length * cell) * by_unit;
  const ConvBetween between = { cell, conv_min (cell + 1, axis.cells - 1),
    ramp * ramp * (3 - 2 * ramp) };

  return between;
}

/* A pixel's weight, and the shape that gives its value. Shapes are numbered by
 * the size of their boxes, so the largest claim wins. */
typedef unsigned long long ConvClaim;

typedef union {
  float number;
  uint32_t bits;
} ConvFloatBits;

CONV_INLINE ConvClaim
conv_claim (float weight, int shape)
{
  const ConvFloatBits of = { weight };

  return (uint64_t) of.bits << 32 | (uint32_t) shape;
}

CONV_INLINE float
conv_claim_weight (ConvClaim claim)
{
  ConvFloatBits of;

  of.bits = (uint32_t) (claim >> 32);
  return of.number;
}

CONV_INLINE int
conv_claim_shape (ConvClaim claim)
{
  return (int) (uint32_t) claim;
}

CONV_INLINE ConvClaim
conv_claim_larger (ConvClaim a, ConvClaim b)
{
  return a > b ? a : b;
}

/* The largest among a sample's pixels. `claims` starts at its first column, in
 * the tile's top row. */
CONV_INLINE ConvClaim
conv_claim_of_sample (
    const ConvClaim *claims, int pitch, ConvBlendRows rows, int x_shift)
{
  const ConvClaim *upper = claims + (ptrdiff_t) rows.upper * pitch;
  const ConvClaim *lower = claims + (ptrdiff_t) rows.lower * pitch;

  return conv_claim_larger (conv_claim_larger (upper[0], upper[x_shift]),
      conv_claim_larger (lower[0], lower[x_shift]));
}

/* For a weight above 0. At 1, no bit of the input shows in the result. */
CONV_INLINE int
conv_paint_word (const ConvCoding *coding, float weight, float value, int in)
{
  return conv_encode (
      coding, value + (1 - weight) * (conv_decode (coding, in) - value));
}
