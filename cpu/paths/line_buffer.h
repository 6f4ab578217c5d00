/* SPDX-License-Identifier: MIT */

/* A sweep's two ends: the rows of bytes that it reads, with their border, and
 * the steps from a row of sums to the output. */
#pragma once

#include "core/base/stop.h"
#include "cpu/paths/prepared.h"

typedef struct {
  const ConvRecipe *recipe;
  const ConvRowFuncs *rows;
  ConvRows in, out;
  gint64 to_residual;
  ConvRect rect;   /* in the plane's pixels */
  gint samples;    /* in a row of it */
  gint begin, end; /* the pixels of a row that its taps reach */
  const ConvStop *stop;
} ConvTile;

ConvTile conv_tile_bind (const ConvRecipe *recipe, const ConvRowFuncs *rows,
    const ConvFrame *in, const ConvFrame *out, ConvRect rect);

static inline gint
conv_tile_line_samples (const ConvTile *tile)
{
  return (tile->end - tile->begin) * tile->recipe->fusion.channels;
}

/* Pixels begin..end-1 of any row: in place if they lie in the frame, else in
 * `room`. */
const guint8 *conv_tile_read (const ConvTile *tile, gint y, guint8 *room);

/* The hardware's prefetcher does not follow a narrow tile from row to row. */
void conv_tile_prefetch (const ConvTile *tile, gint in_y, gint out_y);

/* `spare` has room for a row, as `sums` has. `cross` is NULL except for a
 * magnitude. */
void conv_tile_write (const ConvTile *tile, gint y, gfloat *sums,
    const gfloat *cross, gfloat *spare);
