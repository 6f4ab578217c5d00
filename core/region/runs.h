/* SPDX-License-Identifier: MIT */

/* Adds a shape of any outline to a mask. It is cut into blocks, so that a tile
 * of the blend need only look at the runs of pixels that lie near it. */
#pragma once

#include "core/region/mask.h"

/* Blocks start at multiples of their size, and so do the blend's tiles. */
#define CONV_BLOCK_WIDTH 64
#define CONV_BLOCK_HEIGHT 32

/* Appends to an array of ConvBox. With too many it marks the mask as having
 * overflowed. */
void conv_runs_append (ConvMask *mask, GArray *runs, ConvBox run);

/* The shape covers the union of `runs`, which may overlap, within
 * `bounds`, which conv_mask_clip has made. */
void conv_mask_add_runs (ConvMask *mask, ConvBox bounds, const GArray *runs);
