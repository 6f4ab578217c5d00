/* SPDX-License-Identifier: MIT */

/* Operations as the general path runs them: a list of stages, each of which
 * reads only earlier ones. Between stages, values lie in unrounded work planes.
 */
#pragma once

#include "core/general/stage.h"
#include "core/plan/plan.h"

/* A channel takes a load, two passes of each of three filters, and a store.
 * With weights it has at most two filters, but may need the region's weights
 * and their four passes for itself. */
#define CONV_MAX_STAGES (11 * CONV_MAX_COMPONENTS)
#define CONV_NO_STAGE (-1)

typedef enum {
  CONV_STAGE_WEIGH,    /* the weights of the mask, to a work plane */
  CONV_STAGE_LOAD,     /* a source in the input, to a work plane */
  CONV_STAGE_CONVOLVE, /* one or two work planes, to another */
  CONV_STAGE_STORE,    /* up to three, to components of the output */
} ConvStageKind;

/* A work plane goes by the index of the stage that makes it. */
typedef struct {
  ConvStageKind kind;
  ConvSize size;
  const ConvChannel *channel;        /* all but convolve */
  ConvPass pass;                     /* convolve */
  gint input, addend, cross, weight; /* work planes, or CONV_NO_STAGE */

  /* Stores that share a filtered weight run together, so that it is made once.
   * The last of them names the stage from which on all stores are theirs, and
   * every other stage has CONV_NO_STAGE here. */
  gint group;
} ConvStage;

/* Start it zeroed. */
typedef struct {
  const ConvPlan *plan;
  gint count;
  ConvStage at[CONV_MAX_STAGES];
  GArray *taps; /* of gfloat, for all passes */
} ConvStages;

/* Forgets all stages. */
void conv_stages_reset (ConvStages *stages);
void conv_stages_clear (ConvStages *stages);

/* All operations must be of one plan, which must outlive their stages. */
void conv_stages_add (
    ConvStages *stages, const ConvPlan *plan, const ConvOperation *op);
