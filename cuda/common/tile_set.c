/* SPDX-License-Identifier: MIT */

#include "cuda/common/tile_set.h"

#include <glib.h>

static void
add_bits (ConvTileSet *set, gint begin, gint end)
{
  for (; begin < end; begin = (begin | 31) + 1) {
    const gint count = MIN (end, (begin | 31) + 1) - begin;

    set->words[begin / 32] |= G_MAXUINT32 >> (32 - count) << begin % 32;
  }
}

void
conv_tile_set_add (ConvTileSet *set, int width, int height, ConvRect tiles)
{
  for (gint y = MAX (tiles.y, 0); y < MIN (tiles.y + tiles.height, height); y++)
    add_bits (set, y * width + MAX (tiles.x, 0),
        y * width + MIN (tiles.x + tiles.width, width));
}
