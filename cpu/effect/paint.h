/* SPDX-License-Identifier: MIT */

/* Puts an effect in a tile, on the CPU. */
#pragma once

#include "cpu/effect/means.h"
#include "cpu/tiles.h"

/* For a ConvTileWalk that finds owners, and whose data is a finished
 * ConvMeansJob. */
void conv_cpu_paint_tile (
    gconstpointer job, const ConvNear *near, ConvBox tile);
