/* SPDX-License-Identifier: MIT */

#include "core/plan.h"

ConvPlan *
conv_plan_new (const ConvLayout *in, const ConvLayout *out)
{
  ConvPlan *plan = g_atomic_rc_box_new0 (ConvPlan);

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

gint
conv_plan_add_taps (ConvPlan *plan, const gdouble *weights, gint count)
{
  const gint first = (gint) plan->taps->len;

  g_array_set_size (plan->taps, first + count);
  for (gint i = 0; i < count; i++)
    g_array_index (plan->taps, gfloat, first + i) = (gfloat) weights[i];
  return first;
}

static gint
add_stage (ConvPlan *plan, ConvStage stage, gint width, gint height)
{
  g_return_val_if_fail (plan->n_stages < CONV_MAX_STAGES, CONV_NO_STAGE);

  stage.width = width;
  stage.height = height;
  plan->stages[plan->n_stages] = stage;
  return plan->n_stages++;
}

static gint
add_stage_of_input_size (ConvPlan *plan, ConvStage stage)
{
  const ConvStage *input = &plan->stages[stage.input];

  return add_stage (plan, stage, input->width, input->height);
}

gint
conv_plan_add_load (ConvPlan *plan, gint component)
{
  const ConvRect size = conv_component_window (
      &plan->in.components[component], conv_layout_rect (&plan->in));
  const ConvStage stage = {
    .kind = CONV_STAGE_LOAD,
    .component = component,
    .input = CONV_NO_STAGE,
    .addend = CONV_NO_STAGE,
  };

  return add_stage (plan, stage, size.width, size.height);
}

gint
conv_plan_add_convolve (
    ConvPlan *plan, gint input, const ConvFilter *filter, gint addend)
{
  const ConvStage stage = {
    .kind = CONV_STAGE_CONVOLVE,
    .input = input,
    .addend = addend,
    .filter = *filter,
  };

  return add_stage_of_input_size (plan, stage);
}

gint
conv_plan_add_store (ConvPlan *plan, gint input, gint component)
{
  const ConvStage stage = {
    .kind = CONV_STAGE_STORE,
    .component = component,
    .input = input,
    .addend = CONV_NO_STAGE,
  };

  return add_stage_of_input_size (plan, stage);
}

const gfloat *
conv_plan_taps (const ConvPlan *plan, const ConvFilter *filter)
{
  return &g_array_index (plan->taps, gfloat, filter->first_tap);
}

gboolean
conv_plan_stores_to (const ConvPlan *plan, gint stage, gint plane)
{
  const ConvStage *store = &plan->stages[stage];

  return store->kind == CONV_STAGE_STORE &&
      plan->out.components[store->component].plane == plane;
}
