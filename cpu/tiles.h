/* SPDX-License-Identifier: MIT */

/* The walk over tiles that the blend and the effects share. */
#pragma once

#include "core/base/stop.h"
#include "core/base/workers.h"
#include "cpu/weights.h"

/* Of the tiles that are joined, since long rows are written faster. */
#define CONV_WIDEST_TILE (128 * CONV_NEAR_TILE_WIDTH)

typedef struct {
  const ConvBlend *blend;
  const ConvMask *mask;
  /* Whether the tiles need their owners, and to hold the input where a weight
   * is below 1. Otherwise they hold what a filter has written. */
  gboolean is_effect;
  const ConvStop *stop;
  /* Finishes a tile that may have a weight above 0. Neighbours of weight 1 with
   * one owner and no near part come as one. */
  void (*func) (gconstpointer data, const ConvNear *near, ConvBox tile);
  gconstpointer data;
} ConvTileWalk;

/* Does the window, in bands of one tile's height. Tiles of weight 0 get the
 * input. */
gboolean conv_walk_window (const ConvTileWalk *walk, ConvRect window,
    ConvWorkers *workers, GError **error);

/* The bytes and rows of the window that belong to a tile. */
ConvRect conv_tile_bytes (const ConvBlendPlane *plane, ConvBox tile);

/* The weights of the samples in the first row of `bytes`, from those of a
 * tile's pixels. Where each sample is a pixel they are among the latter, and
 * otherwise in `room`. */
const gfloat *conv_tile_sample_weights (const ConvBlendPlane *plane,
    ConvBox tile, const gfloat *weights, ConvRect bytes, gfloat *room);
