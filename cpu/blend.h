/* SPDX-License-Identifier: MIT */

/* The blend on the CPU. */
#pragma once

#include "cpu/tiles.h"

/* For a ConvTileWalk whose data is its ConvBlend. */
void conv_cpu_blend_tile (
    gconstpointer blend, const ConvNear *near, ConvBox tile);
