/* SPDX-License-Identifier: MIT */

/* The parts that a mask's shapes are made of, and how far a pixel is from each.
 * The CPU and the CUDA kernels compile this same header. */
#pragma once

#include "core/region/blend.h"

#define CONV_NO_SHAPE (-1)

typedef enum {
  CONV_PART_BOX,     /* covers its box */
  CONV_PART_ELLIPSE, /* has two details: its axes across and down */
  CONV_PART_RUNS,    /* has a count, and that many boxes as details */
  CONV_PART_BITMAP,  /* the mask's bitmap covers some of its box */
  CONV_PART_OPAQUE,  /* that covers all of its box */
} ConvPartKind;

typedef struct {
  ConvBox box; /* holds all that it covers */
  int shape;   /* the number of the shape that it belongs to */
  unsigned kind : 3;
  unsigned detail : 29; /* the index of its first one, if it has any */
} ConvPart;

typedef struct {
  float centre; /* pixel 0 has its centre at 0 */
  float radius;
} ConvEllipseAxis;

typedef union {
  ConvBox run;
  ConvEllipseAxis axis;
  int count;
} ConvPartDetail;

/* Rows of 8-bit weights without padding, which are stretched over the frame. */
typedef struct {
  const uint8_t *codes;
  int width, height;
} ConvBitmapView;

CONV_INLINE int
conv_part_is_solid (const ConvPart *part)
{
  return part->kind == CONV_PART_BOX || part->kind == CONV_PART_OPAQUE;
}

CONV_INLINE int
conv_part_is_of_bitmap (const ConvPart *part)
{
  return part->kind >= CONV_PART_BITMAP;
}

/* A position in radii from the centre, squared. A little is taken off, so that
 * rounding loses no pixel whose centre lies on the outline. */
CONV_INLINE float
conv_ellipse_term (ConvEllipseAxis axis, int position)
{
  const float offset = ((float) position - axis.centre) * (1 / axis.radius);

  return offset * offset * (1 - 0x1p-20F);
}

CONV_INLINE int
conv_ellipse_holds (const ConvPartDetail *axes, int x, int y)
{
  return conv_ellipse_term (axes[0].axis, x) +
      conv_ellipse_term (axes[1].axis, y) <=
      1;
}

/* The distance of a pixel (x, y) outside an ellipse with the radii a and b and
 * its centre at 0. The nearest point of the outline is (a p, b q), where
 * p = a x / (t + a^2), q = b y / (t + b^2), and t gives (p, q) a length of 1.
 * Newton's method finds t from below, on the inverse of that length. */
typedef struct {
  float a, b, x, y;
} ConvEllipseProbe;

CONV_INLINE ConvEllipseProbe
conv_ellipse_probe (const ConvPartDetail *axes, int x, int y)
{
  const ConvEllipseProbe probe = { axes[0].axis.radius, axes[1].axis.radius,
    fabsf ((float) x - axes[0].axis.centre),
    fabsf ((float) y - axes[1].axis.centre) };

  return probe;
}

/* Enough for a hundredth of a pixel. The tips of a thin ellipse need more. */
CONV_INLINE int
conv_ellipse_count_steps (const ConvPartDetail *axes)
{
  const float a = axes[0].axis.radius;
  const float b = axes[1].axis.radius;
  int steps = 3;

  while (
      conv_smaller (a, b) * (float) (1 << (steps - 1) / 2) < conv_larger (a, b))
    steps += 2;
  return steps;
}

CONV_INLINE float
conv_ellipse_start (ConvEllipseProbe at)
{
  return conv_larger (
      conv_larger (at.a * (at.x - at.a), at.b * (at.y - at.b)), 0);
}

CONV_INLINE float
conv_ellipse_step (ConvEllipseProbe at, float t)
{
  const float by_a = conv_inverse (t + at.a * at.a);
  const float by_b = conv_inverse (t + at.b * at.b);
  const float p = at.a * at.x * by_a;
  const float q = at.b * at.y * by_b;
  const float square = p * p + q * q;
  const float slope = p * p * by_a + q * q * by_b;

  return t +
      conv_larger (square * (conv_root (square) - 1), 0) *
      conv_inverse (slope + 0x1p-100F);
}

/* Half a pixel is added, since the first pixel beside a box is at 1 too. */
CONV_INLINE float
conv_ellipse_distance (ConvEllipseProbe at, float t)
{
  const float across = t * at.x * conv_inverse (t + at.a * at.a);
  const float down = t * at.y * conv_inverse (t + at.b * at.b);
  const float distance = conv_root (across * across + down * down) + 0.5F;

  return distance * distance;
}

/* No pixel of the tile is farther than this from the part. */
CONV_INLINE int
conv_part_farthest (const ConvPart *part, const ConvPartDetail *details,
    ConvBox tile, int horizon)
{
  const int from_box = conv_box_farthest (part->box, tile);

  if (part->kind == CONV_PART_BOX)
    return from_box;
  if (from_box > 0 || part->kind != CONV_PART_ELLIPSE)
    return from_box == 0 && part->kind == CONV_PART_OPAQUE ? 0 : horizon;

  const ConvPartDetail *axes = details + part->detail;
  const int is_left =
      (float) (tile.left + tile.right) < 2 * axes[0].axis.centre;
  const int is_above =
      (float) (tile.top + tile.bottom) < 2 * axes[1].axis.centre;

  return conv_ellipse_holds (axes, is_left ? tile.left : tile.right,
             is_above ? tile.top : tile.bottom)
      ? 0
      : horizon;
}

/* Whether a part can change a tile whose pixels all lie within `bound` of some
 * part. If a shape covers the whole tile, only one with a higher number than
 * `owner` can. */
CONV_INLINE int
conv_part_matters (
    const ConvPart *part, ConvBox tile, int horizon, int bound, int owner)
{
  const int nearest = conv_box_nearest (part->box, tile);

  return nearest < horizon && nearest <= bound &&
      (bound > 0 || part->shape > owner);
}

/* Where a pixel's centre lies between two of the bitmap's, on one axis. */
typedef struct {
  int first, next;
  float share; /* of the latter */
} ConvBetween;

/* In whole numbers, so that a share is 0 wherever it should be. */
CONV_INLINE ConvBetween
conv_bitmap_locate (int position, int frame_length, int length)
{
  const unsigned unit = 2 * frame_length;
  const unsigned offset =
      conv_max ((2 * position + 1) * length - frame_length, 0);
  const int first = conv_min ((int) (offset / unit), length - 1);
  const ConvBetween between = { first,
    conv_min (first + (offset % unit > 0), length - 1),
    (float) (offset % unit) * (1 / (float) unit) };

  return between;
}

CONV_INLINE float
conv_lerp (float from, float to, float share)
{
  return from + share * (to - from);
}

/* Along a row of the bitmap, as a code. */
CONV_INLINE float
conv_bitmap_read (const ConvBitmapView *bitmap, ConvBetween x, int row)
{
  const uint8_t *codes = bitmap->codes + (ptrdiff_t) row * bitmap->width;

  return conv_lerp (codes[x.first], codes[x.next], x.share);
}

/* As conv_blend_uncovered, between two such codes. */
CONV_INLINE float
conv_bitmap_uncovered (float upper, float lower, ConvBetween y)
{
  return (255 - conv_lerp (upper, lower, y.share)) * (1 / 255.0F);
}
