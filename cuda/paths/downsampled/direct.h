/* SPDX-License-Identifier: MIT */

/* Tells the direct kernels how to read and to write a piece. */
#pragma once

#include "cuda/paths/downsampled/direct_params.h"
#include "cuda/strip/piece.h"

/* Both give a step of 0 if the kernel cannot take the piece. Neither has the
 * frames yet. */
ConvDirectSource conv_direct_describe_source (const ConvStripHostPiece *piece,
    const ConvPlan *plan, const ConvDownsampledGrid *grid);
ConvDirectTarget conv_direct_describe_target (
    const ConvStripPiece *piece, const ConvDownsampledGrid *grid);

/* For a piece that is bound, and a grid that is laid out. */
void conv_direct_bind_source (
    ConvDirectSource *direct, const ConvStripSource *source);
void conv_direct_bind_target (ConvDirectTarget *direct,
    const ConvStripPiece *piece, const ConvDownsampledGrid *grid);

static inline gint
conv_direct_count_slots (gint step, gboolean has_words)
{
  return has_words ? step / 2 : step;
}
