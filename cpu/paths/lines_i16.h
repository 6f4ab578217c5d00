/* SPDX-License-Identifier: MIT */

/* The sweep of cpu/paths/lines_f32.h in 16-bit integers, two rows at a time.
 * Its ring is half as large, and each load from it serves both rows of output.
 */
#pragma once

#include "cpu/paths/line_buffer.h"
#include "cpu/scratch.h"

/* The tile's recipe must have a pairing. */
gboolean conv_paired_run (const ConvTile *tile, const ConvPairFuncs *pairs,
    ConvScratch *scratch, GError **error);
