/* SPDX-License-Identifier: MIT */

/* The CPU's tuned path: a whole filter in one sweep down a tile, on all
 * channels at once, with no work plane. */
#pragma once

#include "cpu/recipe.h"
#include "cpu/scratch.h"

/* The width, in the plane's pixels, at which a sweep stays in the cache. */
gint conv_fused_tile_width (const ConvRecipe *recipe);

/* `tile` is in the plane's pixels. */
gboolean conv_fused_run (const ConvRecipe *recipe, const ConvFrame *in,
    const ConvFrame *out, ConvRect tile, const ConvRowFuncs *rows,
    ConvScratch *scratch, GError **error);
