/* SPDX-License-Identifier: MIT */

/* The CPU's tuned path: a whole filter in one sweep down a tile, on all
 * channels at once, with no work plane. */
#pragma once

#include "cpu/paths/line_buffer.h"
#include "cpu/scratch.h"

/* The width, in the plane's pixels, at which a sweep stays in the cache. */
gint conv_fused_tile_width (const ConvRecipe *recipe);

/* In floats, a row at a time. */
gboolean conv_fused_run (
    const ConvTile *tile, ConvScratch *scratch, GError **error);
