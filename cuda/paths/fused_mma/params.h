/* SPDX-License-Identifier: MIT */

/* What host code and fused_mma.cu agree on.
 *
 * `bands` is how many 16x16 blocks of the Toeplitz matrix hold taps, and
 * `parts` how many halves make up a tap or a value. */
#pragma once

#include "cuda/common/fragment.h"
#include "cuda/strip/params.h"

#define CONV_FUSED_MAX_TERMS 4

typedef struct {
  ConvStripWalk walk;

  /* By axis, part and band. If the axes are equal, there is only one. */
  const ConvFragment *fragments;
  int n_fragments;
  int bands; /* or 0 without a blur */
  int parts;
  int value_parts; /* 1 also where one half holds a value exactly */
  /* Of the halves. With more than one step they reach back to the blurred rows,
   * and give the source's share. */
  int ring_steps;
  int has_rgby;   /* the teams then share the color step */
  float row_gain; /* gives the row pass's sums the range of their input */

  /* Offsets in shared memory. The fragments come first in the path's memory. */
  int column_fragments;
  int tile;    /* the frame's rows */
  int halves;  /* their terms */
  int history; /* the row pass's earlier results */
} ConvFusedParams;

/* The largest radius that fits. */
CONV_CONSTEXPR int
conv_fused_halo (int bands)
{
  return bands > 0 ? 8 * (bands - 1) : 0;
}

CONV_CONSTEXPR int
conv_fused_columns (int bands)
{
  return CONV_STRIP_WIDTH + 2 * conv_fused_halo (bands);
}

/* Of a step of a term: by part, by eight rows, and by column. */
CONV_CONSTEXPR int
conv_fused_halves_bytes (int bands, int parts)
{
  return parts * 2 * CONV_STRIP_STEP * conv_fused_columns (bands);
}

/* Of a term. */
CONV_CONSTEXPR int
conv_fused_history_bytes (int bands, int parts)
{
  return parts * (bands - 1) * 2 * CONV_STRIP_STEP * CONV_STRIP_WIDTH;
}
