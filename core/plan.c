/* SPDX-License-Identifier: MIT */

#include "core/plan.h"

#include <string.h>

ConvPlan *
conv_plan_new (const ConvLayout *in, const ConvLayout *out)
{
  /* Not zeroed: most of it is room for stages that it will never have. */
  ConvPlan *plan = g_atomic_rc_box_new (ConvPlan);

  plan->n_stages = 0;
  plan->in = *in;
  plan->out = *out;
  plan->taps = g_array_new (FALSE, FALSE, sizeof (gfloat));
  return plan;
}

ConvPlan *
conv_plan_ref (ConvPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

static void
plan_clear (gpointer data)
{
  ConvPlan *plan = data;

  g_array_unref (plan->taps);
}

void
conv_plan_unref (ConvPlan *plan)
{
  g_atomic_rc_box_release_full (plan, plan_clear);
}

/* Returns where the taps start in the pool. Components mostly share theirs. */
static gint
add_weights (ConvPlan *plan, const ConvTaps *taps)
{
  const gint first = (gint) plan->taps->len;
  const gint count = conv_taps_count (taps);
  gfloat *added = &g_array_index (
      g_array_set_size (plan->taps, first + count), gfloat, first);

  for (gint i = 0; i < count; i++)
    added[i] = (gfloat) taps->weights[i];
  for (gint i = 0; i < plan->n_stages; i++) {
    const ConvFilter *other = &plan->stages[i].filter;

    if (other->columns * other->rows == count &&
        memcmp (conv_plan_taps (plan, other), added, count * sizeof *added) ==
            0) {
      g_array_set_size (plan->taps, first);
      return other->first_tap;
    }
  }
  return first;
}

static ConvStage
new_stage (ConvStageKind kind, gint input, ConvSize size)
{
  return (ConvStage) {
    .kind = kind,
    .width = size.width,
    .height = size.height,
    .input = input,
    .addend = CONV_NO_STAGE,
    .cross = CONV_NO_STAGE,
    .alpha = CONV_NO_STAGE,
  };
}

static gint
add_stage (ConvPlan *plan, const ConvStage *stage)
{
  g_return_val_if_fail (plan->n_stages < CONV_MAX_STAGES, CONV_NO_STAGE);

  plan->stages[plan->n_stages] = *stage;
  return plan->n_stages++;
}

gint
conv_plan_add_load (ConvPlan *plan, const ConvSource *source)
{
  ConvStage stage = new_stage (CONV_STAGE_LOAD, CONV_NO_STAGE,
      conv_layout_component_size (&plan->in, source->components[0]));

  stage.source = *source;
  return add_stage (plan, &stage);
}

ConvFilter
conv_plan_add_taps (ConvPlan *plan, const ConvTaps *taps)
{
  return (ConvFilter) {
    .columns = taps->columns,
    .rows = taps->rows,
    .left = taps->left,
    .top = taps->top,
    .first_tap = add_weights (plan, taps),
    .gain = 1,
  };
}

gint
conv_plan_add_convolve (
    ConvPlan *plan, gint input, const ConvFilter *filter, ConvSize size)
{
  ConvStage stage = new_stage (CONV_STAGE_CONVOLVE, input, size);

  stage.filter = *filter;
  return add_stage (plan, &stage);
}

gint
conv_plan_add_store (ConvPlan *plan, gint input, guint targets)
{
  ConvStage stage = new_stage (CONV_STAGE_STORE, input,
      conv_layout_component_size (&plan->out, conv_first_of (targets)));

  stage.targets = targets;
  stage.finish.gain = 1;
  return add_stage (plan, &stage);
}

ConvSize
conv_plan_stage_size (const ConvPlan *plan, gint stage)
{
  return (ConvSize) { plan->stages[stage].width, plan->stages[stage].height };
}

const gfloat *
conv_plan_taps (const ConvPlan *plan, const ConvFilter *filter)
{
  return &g_array_index (plan->taps, gfloat, filter->first_tap);
}

ConvStageSet
conv_plan_stores (const ConvPlan *plan)
{
  ConvStageSet stores = 0;

  for (gint i = 0; i < plan->n_stages; i++) {
    if (plan->stages[i].kind == CONV_STAGE_STORE)
      stores |= conv_stage_bit (i);
  }
  return stores;
}

const ConvComponent *
conv_plan_target (const ConvPlan *plan, gint store)
{
  return &plan->out.components[conv_first_of (plan->stages[store].targets)];
}

guint
conv_plan_target_planes (const ConvPlan *plan, gint store)
{
  guint planes = 0;

  for (guint left = plan->stages[store].targets; left;
      left = conv_rest_of (left))
    planes |= 1U << plan->out.components[conv_first_of (left)].plane;
  return planes;
}
