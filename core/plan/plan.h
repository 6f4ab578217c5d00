/* SPDX-License-Identifier: MIT */

/* A plan is a list of stages, each of which reads only earlier ones. Once built
 * it does not change, and any thread may use it. */
#pragma once

#include "core/filter/taps.h"
#include "core/plan/source.h"

#define CONV_MAX_STAGES 64
#define CONV_NO_STAGE (-1)

/* Stages of one plan, as bits. */
typedef guint64 ConvStageSet;

typedef enum {
  CONV_STAGE_LOAD,     /* a source in the input, to a work plane */
  CONV_STAGE_CONVOLVE, /* one or two work planes, to another */
  CONV_STAGE_STORE,    /* up to three, to components of the output */
} ConvStageKind;

/* A work plane goes by the index of the stage that makes it. */
typedef struct {
  ConvStageKind kind;
  gint width, height;
  ConvSource source;                /* load */
  guint targets;                    /* store: components on one grid, as bits */
  gint input, addend, cross, alpha; /* work planes, or CONV_NO_STAGE */
  ConvFilter filter;                /* convolve */
  ConvFinish finish;                /* store */
} ConvStage;

typedef struct {
  ConvLayout in, out;
  gint n_stages;
  ConvStage stages[CONV_MAX_STAGES];
  ConvStageSet stores;
  GArray *taps; /* of gfloat, for all filters */
} ConvPlan;

ConvPlan *conv_plan_new (const ConvLayout *in, const ConvLayout *out);
ConvPlan *conv_plan_ref (ConvPlan *plan);
void conv_plan_unref (ConvPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvPlan, conv_plan_unref)

/* A filter with these taps, a gain of 1 and the default border. */
ConvFilter conv_plan_add_taps (ConvPlan *plan, const ConvTaps *taps);

/* Each returns the new stage's index. A convolve stage starts with
 * no addend, and a store stage writes its input as it is, or black for
 * CONV_NO_STAGE. The caller may change that in the stage. */
gint conv_plan_add_load (ConvPlan *plan, const ConvSource *source);
gint conv_plan_add_convolve (
    ConvPlan *plan, gint input, const ConvFilter *filter, ConvSize size);
gint conv_plan_add_store (ConvPlan *plan, gint input, guint targets);

ConvSize conv_plan_stage_size (const ConvPlan *plan, gint stage);

/* Filters with equal taps get the same address. */
const gfloat *conv_plan_taps (const ConvPlan *plan, const ConvFilter *filter);

static inline ConvStageSet
conv_plan_stores (const ConvPlan *plan)
{
  return plan->stores;
}

/* The first component that a store stage writes. */
const ConvComponent *conv_plan_target (const ConvPlan *plan, gint store);

/* The planes of the output that it writes to, as bits. */
guint conv_plan_target_planes (const ConvPlan *plan, gint store);

static inline ConvStageSet
conv_stage_bit (gint stage)
{
  return (ConvStageSet) 1 << stage;
}

/* The set must not be empty. */
static inline gint
conv_first_of (guint64 bits)
{
  return __builtin_ctzll (bits);
}

static inline guint64
conv_rest_of (guint64 bits)
{
  return bits & (bits - 1);
}
