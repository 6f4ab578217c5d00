/* SPDX-License-Identifier: MIT */

/* A plan is a list of stages, each of which reads only earlier ones. Once built
 * it does not change, and any thread may use it. */
#pragma once

#include "core/frame.h"

#define CONV_MAX_STAGES 32
#define CONV_NO_STAGE (-1)

typedef enum {
  CONV_STAGE_LOAD,     /* a component of the input, to a work plane */
  CONV_STAGE_CONVOLVE, /* one or two work planes, to another */
  CONV_STAGE_STORE,    /* a work plane, to a component of the output */
} ConvStageKind;

/* A work plane goes by the index of the stage that makes it. */
typedef struct {
  ConvStageKind kind;
  gint width, height;
  gint component;     /* load and store */
  gint input, addend; /* work planes, or CONV_NO_STAGE */
  ConvFilter filter;  /* convolve */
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

/* Returns the value for a filter's `first_tap`. */
gint conv_plan_add_taps (ConvPlan *plan, const gdouble *weights, gint count);

/* Each returns the new stage's index. */
gint conv_plan_add_load (ConvPlan *plan, gint component);
gint conv_plan_add_convolve (
    ConvPlan *plan, gint input, const ConvFilter *filter, gint addend);
gint conv_plan_add_store (ConvPlan *plan, gint input, gint component);

const gfloat *conv_plan_taps (const ConvPlan *plan, const ConvFilter *filter);

/* Whether the stage is a store into that plane of the output. */
gboolean conv_plan_stores_to (const ConvPlan *plan, gint stage, gint plane);
