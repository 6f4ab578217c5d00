/* SPDX-License-Identifier: MIT */

/* Finds the tiles that a mask's shapes concern. Each function fills a set that
 * starts empty. `samples` is the piece's grid. */
#pragma once

#include "core/region/mask.h"
#include "cuda/paths/downsampled/params.h"

/* Whether it pays to leave out what lies outside the shapes. `mask` may be
 * NULL. */
gboolean conv_tiles_can_skip (const ConvMask *mask);

/* The grid's tiles that the samples in the shapes are made from. */
void conv_tiles_mark_read (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid);

/* The grid's tiles in which a weight of region=outside may be below 1. */
void conv_tiles_mark_uneven (ConvTileSet *set, const ConvMask *mask,
    const ConvGrid *samples, const ConvDownsampledGrid *grid);
