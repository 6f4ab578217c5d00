/* SPDX-License-Identifier: MIT */

/* The CPU's tuned path: both passes of a separable filter in one sweep down a
 * tile, on all channels at once, with no work plane between them. */
#pragma once

#include "core/separable.h"
#include "cpu/rows.h"
#include "cpu/scratch.h"

gboolean conv_fused_accepts (const ConvSeparable *separable);

/* The width, in the plane's pixels, at which a sweep stays in the cache. */
gint conv_fused_tile_width (const ConvSeparable *separable);

/* `tile` is in the plane's pixels. */
gboolean conv_fused_run (const ConvSeparable *separable, const ConvFrame *in,
    const ConvFrame *out, ConvRect tile, const ConvRowFuncs *rows,
    ConvScratch *scratch, GError **error);
