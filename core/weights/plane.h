/* SPDX-License-Identifier: MIT */

/* A mask's weights as a plane, with a number for each sample of a component.
 * The CPU and the CUDA kernels compile this same header. */
#pragma once

#include "core/region/blend.h"

/* In float32, as a share of the whole weight. Beside a weight for which
 * accuracy is promised, no code of 16 bits shows it. Alone, it prevents 0 / 0.
 */
#define CONV_WEIGHT_FLOOR 0x1p-30F

typedef struct {
  void *data;    /* the number for the window's first sample */
  int64_t pitch; /* in numbers */
  ConvRect window;
  ConvGrid grid;
} ConvWeightPlane;

/* The samples of the window that belong to a tile. Its size may be negative. */
CONV_INLINE ConvRect
conv_weight_plane_part (const ConvWeightPlane *plane, ConvBox tile)
{
  const ConvRect *window = &plane->window;
  const int shift = plane->grid.y_shift + plane->grid.field_shift;
  const int left = conv_max (tile.left >> plane->grid.x_shift, window->x);
  const int top = conv_max (tile.top >> shift, window->y);
  const int right = conv_min (
      (tile.right >> plane->grid.x_shift) + 1, window->x + window->width);
  const int bottom =
      conv_min ((tile.bottom >> shift) + 1, window->y + window->height);
  const ConvRect part = { left, top, right - left, bottom - top };

  return part;
}

/* The pixels that the window's samples belong to, and perhaps some past the
 * frame. */
CONV_INLINE ConvRect
conv_weight_plane_pixels (const ConvWeightPlane *plane)
{
  const ConvRect *window = &plane->window;
  const int shift = plane->grid.y_shift + plane->grid.field_shift;
  const ConvRect pixels = { window->x << plane->grid.x_shift,
    window->y << shift, window->width << plane->grid.x_shift,
    window->height << shift };

  return pixels;
}

/* The largest weight among the pixels of sample (x, y). `weights` are those of
 * the tile, as for conv_blend_cursor. */
CONV_INLINE float
conv_weight_plane_value (const ConvWeightPlane *plane, ConvBox tile,
    const float *weights, int pitch, int x, int y)
{
  const int upper = (y << (plane->grid.y_shift + plane->grid.field_shift)) +
      plane->grid.field;
  const int next = upper + (plane->grid.y_shift << plane->grid.field_shift);
  const float *first = weights + (ptrdiff_t) (upper - tile.top) * pitch +
      ((x << plane->grid.x_shift) - tile.left);
  const float *second =
      first + (ptrdiff_t) (next <= tile.bottom ? next - upper : 0) * pitch;

  return conv_larger (conv_larger (first[0], first[plane->grid.x_shift]),
      conv_larger (second[0], second[plane->grid.x_shift]));
}
