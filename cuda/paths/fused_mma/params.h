/* SPDX-License-Identifier: MIT */

/* What host code and fused_mma.cu agree on.
 *
 * `bands` is how many 16x16 blocks of the Toeplitz matrix hold taps, and
 * `parts` how many halves make up a tap or a value. */
#pragma once

#include "cuda/common/fragment.h"
#include "cuda/strip/params.h"

/* Of a multiprocessor: one block, or two of half as many. */
#define CONV_FUSED_THREADS (2 * CONV_STRIP_MAX_WIDTH)

/* Where a term's halves lie in shared memory. With a source_gain they are a
 * ring of steps, which reaches back to the blurred rows. */
typedef struct {
  int first, step_bytes; /* the latter is 0 without a ring */
} ConvFusedHalves;

typedef struct {
  ConvStripWalk walk;

  /* By axis, part and band. If the axes are equal, there is only one. */
  const ConvFragment *fragments;
  int n_fragments;
  int bands; /* or 0 without a blur */
  int parts, value_parts;
  int ring_steps;
  float row_gain; /* gives the row pass's sums the range of their input */

  /* Offsets in shared memory. */
  int row_fragments, column_fragments;
  /* The row pass's earlier results, by block and by blurred term. */
  int history, history_bytes, n_blurred;
  ConvFusedHalves halves[CONV_STRIP_MAX_TERMS];
  int pitch; /* of their rows */
} ConvFusedParams;

/* The largest radius that fits. */
CONV_CONSTEXPR int
conv_fused_halo (int bands)
{
  return bands > 0 ? 8 * (bands - 1) : 0;
}
