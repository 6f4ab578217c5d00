/* SPDX-License-Identifier: MIT */

/* Finds the tiles that a mask's shapes concern. Each function fills a set that
 * starts empty. `samples` is the piece's grid. */
#pragma once

#include "core/region/mask.h"
#include "cuda/paths/downsampled/direct_params.h"

static inline gboolean
conv_tile_set_has_room (gint width, gint height)
{
  return width * height <= 32 * CONV_TILE_SET_WORDS;
}

/* Whether it pays to leave out what lies outside the shapes. `mask` may be
 * NULL. */
gboolean conv_tiles_can_skip (const ConvMask *mask);

/* The grid's tiles that the samples in the shapes are made from. */
void conv_tiles_mark_read (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid);

/* The grid's tiles in which a weight of region=outside may be below 1. */
void conv_tiles_mark_uneven (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid);

/* Of those `tiles` that a direct kernel writes, the ones that the shapes touch.
 */
void conv_tiles_mark_written (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, ConvRect tiles);
