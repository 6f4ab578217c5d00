/* SPDX-License-Identifier: MIT */

/* What a backend needs to run an effect with a mask. */
#pragma once

#include "core/effect/effect.h"
#include "core/region/mask.h"

typedef struct {
  ConvEffect effect;
  /* Of ConvBox: those of the shapes, cut to the frame, from the smallest up. If
   * the effect's box is the frame, that is the only one. */
  GArray *boxes;
  ConvMask *mask; /* the weights; its parts' shapes are numbered like `boxes` */
  gint most_rows; /* of the input, that a row of the output needs to one side */
} ConvCells;

/* `mask` is NULL for the whole frame. */
ConvCells *conv_cells_new (
    const ConvEffect *effect, const ConvMask *mask, ConvSize frame);

ConvCells *conv_cells_ref (ConvCells *cells);
void conv_cells_unref (ConvCells *cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvCells, conv_cells_unref)

/* The effect on a window of pixels, in frames of that layout. */
ConvPaint conv_cells_bind (const ConvCells *cells, const ConvLayout *layout,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels);

/* A box's means are needed for that window only if it meets this one. */
ConvBox conv_cells_surroundings (const ConvCells *cells, ConvRect pixels);
