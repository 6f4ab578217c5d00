/* SPDX-License-Identifier: MIT */

/* A fusion, arranged for a sweep down a tile: a pass along each row into a
 * ring of rows, and sums over that ring. */
#pragma once

#include "core/plan/plane.h"
#include "cpu/dsp/rows.h"
#include "cpu/paths/int16_taps.h"

/* A sweep repeats the row pass for rows outside the frame. Longer filters are
 * left to the general path, which does not. */
#define CONV_SWEEP_MAX_TAPS 385

/* A tap that is not 0. */
typedef struct {
  gint row;    /* of the ring, from its oldest */
  gint offset; /* in samples */
  gfloat weight;
} ConvTerm;

typedef struct {
  ConvPlaneOperation fusion;
  ConvStencil across; /* without weights if there is no row pass */
  ConvStencil ring;   /* the offsets that the ring holds, after that pass */
  GArray *terms,
      *cross_terms;     /* of ConvTerm; the second only for a magnitude */
  ConvPairing *pairing; /* if set, it stands in for the terms */
  gfloat source_gain;
  ConvRowResponse response; /* unless the fusion is linear */
  ConvRowScale scale;
} ConvRecipe;

/* NULL if the sweep cannot replace that store. The result points into the plan.
 */
ConvRecipe *conv_recipe_new (
    const ConvPlan *plan, gint store, gboolean may_pair);
void conv_recipe_free (ConvRecipe *recipe);
