/* SPDX-License-Identifier: MIT */

/* Puts an effect in a tile, on the CPU. */
#pragma once

#include "cpu/dsp/dsp.h"
#include "cpu/effect/rows.h"
#include "cpu/tiles.h"

typedef struct {
  const ConvCellTable *table;
  const ConvDsp *dsp;
} ConvPaintJob;

/* For a ConvTileWalk of an effect, whose data is a ConvPaintJob. */
void conv_cpu_paint_tile (
    gconstpointer data, const ConvNear *near, ConvBox tile);
