/* SPDX-License-Identifier: MIT */

/* A set of tiles that travels with a launch. */
#pragma once

#include "core/picture/sample.h"

#define CONV_TILE_SET_WORDS 96

/* A bit for each tile of a grid, row by row. */
typedef struct {
  uint32_t words[CONV_TILE_SET_WORDS];
} ConvTileSet;

CONV_INLINE int
conv_tile_set_has_room (int width, int height)
{
  return width * height <= 32 * CONV_TILE_SET_WORDS;
}

CONV_INLINE int
conv_tile_set_holds (const ConvTileSet *set, int width, int x, int y)
{
  const unsigned index = y * width + x;

  return (int) (set->words[index / 32] >> index % 32 & 1);
}

/* The grid has `width` x `height` tiles, and `tiles` may reach past it. */
void conv_tile_set_add (
    ConvTileSet *set, int width, int height, ConvRect tiles);
