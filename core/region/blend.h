/* SPDX-License-Identifier: MIT */

/* The last step of a frame with regions: each filtered sample goes back towards
 * the input's, by its distance from the shapes. The CPU and the CUDA kernel
 * compile this same header.
 *
 * The frame is blended in tiles. Distances are squared, so those from a box are
 * whole numbers.
 */
#pragma once

#include <stddef.h>

#include "core/picture/sample.h"

/* The pixels of a sample, in either field, lie within one cell of a grid with
 * this many to a side. Tiles start on that grid. */
#define CONV_BLEND_GRID 4

/* A box of pixels, which includes its right column and its bottom row. */
typedef struct {
  int16_t left, top, right, bottom;
} __attribute__ ((aligned (8))) ConvBox;

typedef struct {
  int width, height; /* of the frame */
  int feather;
  int is_outside;
} ConvWeighting;

/* A row is a series of units. A unit is the smallest run of pixels that shares
 * no bytes with others: one pixel, or two if they share chroma. */
typedef struct {
  int bytes;
  int shift; /* 1 for two pixels */
  /* Bit i is for the sample at byte i. It says which of the unit's pixels is
   * the first, or the last, that the sample belongs to. */
  int first_pixels, last_pixels;
} ConvBlendUnit;

typedef struct {
  const uint8_t *in;
  uint8_t *out;
  int64_t in_stride, out_stride, to_residual;
  int left, right, top, bottom; /* the window, in bytes and rows */
  ConvCoding coding;
  ConvBlendUnit unit;
  int y_shift, field_shift;
} ConvBlendPlane;

typedef struct {
  ConvWeighting weighting;
  int n_planes;
  ConvBlendPlane planes[CONV_MAX_PLANES];
} ConvBlend;

CONV_INLINE int
conv_min (int a, int b)
{
  return a < b ? a : b;
}

CONV_INLINE int
conv_max (int a, int b)
{
  return a > b ? a : b;
}

/* The part of the frame in the tile that starts at (x, y). */
CONV_INLINE ConvBox
conv_blend_tile (
    const ConvWeighting *weighting, int x, int y, int width, int height)
{
  const ConvBox tile = { (int16_t) x, (int16_t) y,
    (int16_t) (conv_min (x + width, weighting->width) - 1),
    (int16_t) (conv_min (y + height, weighting->height) - 1) };

  return tile;
}

/* On one axis, how far `low` lies before first..last, or `high` after it. */
CONV_INLINE int
conv_squared_gap (int first, int last, int low, int high)
{
  const int gap = conv_max (conv_max (first - low, high - last), 0);

  return gap * gap;
}

/* The distances of a tile's nearest and farthest pixel from a box. */
CONV_INLINE int
conv_box_nearest (ConvBox box, ConvBox tile)
{
  return conv_squared_gap (box.left, box.right, tile.right, tile.left) +
      conv_squared_gap (box.top, box.bottom, tile.bottom, tile.top);
}

CONV_INLINE int
conv_box_farthest (ConvBox box, ConvBox tile)
{
  return conv_squared_gap (box.left, box.right, tile.left, tile.right) +
      conv_squared_gap (box.top, box.bottom, tile.top, tile.bottom);
}

/* The distance from which on a shape has no effect. Larger distances are
 * clamped to it. */
CONV_INLINE int
conv_blend_horizon (const ConvWeighting *weighting)
{
  return (weighting->feather + 1) * (weighting->feather + 1);
}

/* On a GPU it is right to a float's last place or two, since sqrtf would
 * branch. */
CONV_INLINE float
conv_root (float value)
{
#ifdef __CUDA_ARCH__
  return value * rsqrtf (fmaxf (value, 0x1p-100F));
#else
  return sqrtf (value);
#endif
}

/* Likewise. */
CONV_INLINE float
conv_inverse (float value)
{
#ifdef __CUDA_ARCH__
  return __fdividef (1, value);
#else
  return 1 / value;
#endif
}

CONV_INLINE float
conv_larger (float a, float b)
{
  return a > b ? a : b;
}

CONV_INLINE float
conv_smaller (float a, float b)
{
  return a < b ? a : b;
}

/* How much of a pixel a shape leaves uncovered, at a distance up to the
 * horizon. It is exactly 0 or 1 at either end. */
CONV_INLINE float
conv_blend_uncovered (const ConvWeighting *weighting, float distance)
{
  const float radius = (float) (weighting->feather + 1);
  const float is_beyond = (float) (distance >= radius * radius);

  return conv_smaller (conv_root (distance) * (1 / radius) + is_beyond, 1);
}

CONV_INLINE float
conv_blend_weight (const ConvWeighting *weighting, float uncovered)
{
  return weighting->is_outside ? uncovered : 1 - uncovered;
}

CONV_INLINE float
conv_blend_weight_at (const ConvWeighting *weighting, int distance)
{
  return conv_blend_weight (
      weighting, conv_blend_uncovered (weighting, (float) distance));
}

/* The two rows of a tile's pixels that a row of samples belongs to, counted
 * from the tile's top. They may be the same. */
typedef struct {
  int upper, lower;
} ConvBlendRows;

CONV_INLINE ConvBlendRows
conv_blend_rows (const ConvBlendPlane *plane, ConvBox tile, int y)
{
  const int field = y & plane->field_shift;
  const int upper = ((y - field) << plane->y_shift) + field;
  const int next = upper + (plane->y_shift << plane->field_shift);
  const ConvBlendRows rows = { upper - tile.top,
    (next <= tile.bottom ? next : upper) - tile.top };

  return rows;
}

/* Walks along the samples of a row in a tile. */
typedef struct {
  const float *upper, *lower; /* the weights of a unit's pixels in two rows */
  int byte;                   /* in that unit */
  ConvBlendUnit unit;
} ConvBlendCursor;

/* At byte `x` of the plane's row `y`. `weights` are those of the whole tile.
 * Past the frame's side they repeat the last one. */
CONV_INLINE ConvBlendCursor
conv_blend_cursor (const ConvBlendPlane *plane, ConvBox tile,
    const float *weights, int pitch, int x, int y)
{
  const ConvBlendRows rows = conv_blend_rows (plane, tile, y);
  const float *column =
      weights + ((x / plane->unit.bytes << plane->unit.shift) - tile.left);
  const ConvBlendCursor cursor = {
    column + (ptrdiff_t) rows.upper * pitch,
    column + (ptrdiff_t) rows.lower * pitch,
    x % plane->unit.bytes,
    plane->unit,
  };

  return cursor;
}

/* Returns the largest weight among the sample's pixels, and moves on to the
 * next sample. */
CONV_INLINE float
conv_blend_advance (ConvBlendCursor *at, int sample_bytes)
{
  const int first = at->unit.first_pixels >> at->byte & 1;
  const int last = at->unit.last_pixels >> at->byte & 1;
  const float weight =
      conv_larger (conv_larger (at->upper[first], at->upper[last]),
          conv_larger (at->lower[first], at->lower[last]));
  const int ends_unit = at->byte + sample_bytes == at->unit.bytes;

  at->byte = ends_unit ? 0 : at->byte + sample_bytes;
  at->upper += ends_unit << at->unit.shift;
  at->lower += ends_unit << at->unit.shift;
  return weight;
}

/* Blends one sample, for a weight strictly between 0 and 1. At 0 or 1 the
 * caller copies the word instead, so that it keeps its unused bits. */
CONV_INLINE int
conv_blend_words (
    const ConvCoding *coding, float weight, int in, int filtered, int residual)
{
  const float from = conv_decode (coding, in);
  const float change = conv_decode (coding, filtered) - from +
      conv_rounding_loss (filtered >> coding->shift, residual);

  return conv_encode (coding, from + weight * change);
}
