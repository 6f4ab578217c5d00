/* SPDX-License-Identifier: MIT */

/* A window cut into tiles, which are numbered row by row. */
#pragma once

#include "core/picture/frame.h"

typedef struct {
  ConvRect window;
  gint tile_width, tile_height;
} ConvTiling;

static inline gint
conv_tiling_count (const ConvTiling *tiling)
{
  return conv_divide_up (tiling->window.width, tiling->tile_width) *
      conv_divide_up (tiling->window.height, tiling->tile_height);
}

static inline ConvRect
conv_tiling_tile (const ConvTiling *tiling, gint index)
{
  const ConvRect window = tiling->window;
  const gint per_row = conv_divide_up (window.width, tiling->tile_width);
  const gint x = index % per_row * tiling->tile_width;
  const gint y = index / per_row * tiling->tile_height;

  return (ConvRect) { window.x + x, window.y + y,
    MIN (tiling->tile_width, window.width - x),
    MIN (tiling->tile_height, window.height - y) };
}
