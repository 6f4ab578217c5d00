/* SPDX-License-Identifier: MIT */

/* A plan is a list of stages, each of which reads only earlier ones. Once built
 * it does not change, and any thread may use it. */
#pragma once

#include "core/frame.h"
#include "core/taps.h"

#define CONV_MAX_STAGES 32
#define CONV_NO_STAGE (-1)
#define CONV_NO_COMPONENT (-1)

typedef enum {
  CONV_STAGE_LOAD,     /* a component of the input, to a work plane */
  CONV_STAGE_CONVOLVE, /* one or two work planes, to another */
  CONV_STAGE_STORE,    /* up to three, to a component of the output */
} ConvStageKind;

/* A work plane goes by the index of the stage that makes it. */
typedef struct {
  ConvStageKind kind;
  gint width, height;
  gint component;       /* load and store */
  gint alpha_component; /* load: multiplies, or is CONV_NO_COMPONENT */
  gint input, addend, cross, alpha; /* work planes, or CONV_NO_STAGE */
  ConvFilter filter;                /* convolve */
  ConvFinish finish;                /* store */
} ConvStage;

typedef struct {
  ConvLayout in, out;
  gint n_stages;
  ConvStage stages[CONV_MAX_STAGES];
  GArray *taps; /* of gfloat, for all filters */
} ConvPlan;

ConvPlan *conv_plan_new (const ConvLayout *in, const ConvLayout *out);
ConvPlan *conv_plan_ref (ConvPlan *plan);
void conv_plan_unref (ConvPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvPlan, conv_plan_unref)

/* Each returns the new stage's index. A convolve stage starts with a gain of 1
 * and no addend, and a store stage writes its input as it is. The caller may
 * change that in the stage. */
gint conv_plan_add_load (ConvPlan *plan, gint component, gint alpha_component);
gint conv_plan_add_convolve (ConvPlan *plan, gint input, const ConvTaps *taps,
    ConvBorder border, ConvSize size);
gint conv_plan_add_store (ConvPlan *plan, gint input, gint component);

ConvSize conv_plan_stage_size (const ConvPlan *plan, gint stage);

/* Filters with equal taps get the same address. */
const gfloat *conv_plan_taps (const ConvPlan *plan, const ConvFilter *filter);

/* Whether the stage is a store into that plane of the output. */
gboolean conv_plan_stores_to (const ConvPlan *plan, gint stage, gint plane);
