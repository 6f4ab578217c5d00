/* SPDX-License-Identifier: MIT */

/* The walk over a band of tiles that the blend and the effects share. */
#pragma once

#include "core/base/stop.h"
#include "cpu/weights.h"

#define CONV_BAND_ROWS CONV_NEAR_TILE_HEIGHT

typedef struct {
  const ConvBlend *blend;
  const ConvMask *mask;
  gboolean finds_owners; /* as in ConvNear */
  const ConvStop *stop;
  /* Finishes a tile that may have a weight above 0. */
  void (*func) (gconstpointer data, const ConvNear *near, ConvBox tile);
  gconstpointer data;
} ConvTileWalk;

/* Does as much of the window as lies in the band of pixels that starts at row
 * `top`, a multiple of its height. The other tiles get the input. */
gboolean conv_walk_band (const ConvTileWalk *walk, gint top, GError **error);

/* The bytes and rows of the window that belong to a tile. */
ConvRect conv_tile_bytes (const ConvBlendPlane *plane, ConvBox tile);

void conv_tile_copy_input (const ConvBlend *blend, ConvBox tile);

/* `size` is 1 or 2 bytes. */
static inline gint
conv_read_word (const guint8 *bytes, gint size)
{
  return size == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
}

static inline void
conv_write_word (guint8 *bytes, gint size, gint word)
{
  bytes[0] = (guint8) word;
  if (size == 2)
    bytes[1] = (guint8) (word >> 8);
}
