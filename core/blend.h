/* SPDX-License-Identifier: MIT */

/* The last step of a frame with regions: each filtered sample goes back towards
 * the input's, by its distance from the boxes. The CPU and the CUDA kernel
 * compile this same header.
 *
 * The frame is blended in tiles. Distances are squared, and so whole numbers.
 */
#pragma once

#include "core/sample.h"

/* The pixels of a sample, in either field, lie within one cell of a grid with
 * this many to a side. Tiles start on that grid. */
#define CONV_BLEND_GRID 4

/* Pixels from the first to the last. */
typedef struct {
  int16_t left, top, right, bottom;
} __attribute__ ((aligned (8))) ConvBox;

typedef struct {
  int width, height; /* of the frame */
  int feather;
  int is_outside;
} ConvWeighting;

/* A row is a series of units: the fewest whole pixels with bytes of their own.
 */
typedef struct {
  const uint8_t *in;
  uint8_t *out;
  int64_t in_stride, out_stride, to_fraction;
  int left, right, top, bottom; /* the window, in bytes and rows */
  ConvCoding coding;
  int unit_bytes, unit_shift; /* the latter is 1 for units of two pixels */
  /* For the sample at byte i of a unit, bit i says which pixel that is. */
  int first_pixels, last_pixels;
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

/* The distance from which on a box has no effect. Larger ones are cut to it. */
CONV_INLINE int
conv_blend_horizon (const ConvWeighting *weighting)
{
  return (weighting->feather + 1) * (weighting->feather + 1);
}

/* The distances at which the weight is 0, and 1. */
CONV_INLINE int
conv_blend_clear_distance (const ConvWeighting *weighting)
{
  return weighting->is_outside ? 0 : conv_blend_horizon (weighting);
}

CONV_INLINE int
conv_blend_full_distance (const ConvWeighting *weighting)
{
  return weighting->is_outside ? conv_blend_horizon (weighting) : 0;
}

/* Walks along the samples of a row in a tile. */
typedef struct {
  const int *upper, *lower; /* the distances in the rows of their pixels */
  int unit, byte;           /* the former as its first pixel in the tile */
  int last_pixel;
} ConvBlendCursor;

/* At byte `x` of the plane's row `y`. `distances` are those of the tile. */
CONV_INLINE ConvBlendCursor
conv_blend_cursor (const ConvBlendPlane *plane, ConvBox tile,
    const int *distances, int pitch, int x, int y)
{
  const int field = y & plane->field_shift;
  const int upper = ((y - field) << plane->y_shift) + field;
  const int next = upper + (plane->y_shift << plane->field_shift);
  const int lower = next <= tile.bottom ? next : upper;
  const ConvBlendCursor cursor = {
    distances + (int64_t) (upper - tile.top) * pitch,
    distances + (int64_t) (lower - tile.top) * pitch,
    (x / plane->unit_bytes << plane->unit_shift) - tile.left,
    x % plane->unit_bytes,
    tile.right - tile.left,
  };

  return cursor;
}

/* The distance of the sample's pixel with the largest weight. Then moves on. */
CONV_INLINE int
conv_blend_advance (ConvBlendCursor *at, const ConvBlendPlane *plane,
    const ConvWeighting *weighting, int sample_bytes)
{
  const int first = conv_min (
      at->unit + (plane->first_pixels >> at->byte & 1), at->last_pixel);
  const int last = conv_min (
      at->unit + (plane->last_pixels >> at->byte & 1), at->last_pixel);
  const int a = at->upper[first];
  const int b = at->upper[last];
  const int c = at->lower[first];
  const int d = at->lower[last];

  at->byte += sample_bytes;
  if (at->byte == plane->unit_bytes) {
    at->byte = 0;
    at->unit += 1 << plane->unit_shift;
  }
  return weighting->is_outside ? conv_max (conv_max (a, b), conv_max (c, d))
                               : conv_min (conv_min (a, b), conv_min (c, d));
}

/* The word for a distance at which the weight is neither 0 nor 1. */
CONV_INLINE int
conv_blend_words (const ConvWeighting *weighting, const ConvCoding *coding,
    int distance, int in, int filtered, int fraction)
{
  const float share =
      sqrtf ((float) distance) / (float) (weighting->feather + 1);
  const float weight = weighting->is_outside ? share : 1 - share;
  const float from = conv_decode (coding, in);
  const float change = conv_decode (coding, filtered) - from +
      conv_rounding_loss (filtered >> coding->shift, fraction);

  return conv_encode (coding, from + weight * change);
}
