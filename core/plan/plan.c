/* SPDX-License-Identifier: MIT */

#include "core/plan/plan.h"

#include <string.h>

#define USUAL_TAPS 128

ConvPlan *
conv_plan_new (const ConvLayout *in, const ConvLayout *out)
{
  /* Not zeroed: most of it is room for stages that it will never have. */
  ConvPlan *plan = g_atomic_rc_box_new (ConvPlan);

  plan->n_stages = 0;
  plan->stores = 0;
  plan->in = *in;
  plan->out = *out;
  plan->taps = g_array_sized_new (FALSE, FALSE, sizeof (gfloat), USUAL_TAPS);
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

/* No settings need more than there is room for. */
static ConvStage *
add_stage (ConvPlan *plan, ConvStageKind kind, gint input, ConvSize size)
{
  static const ConvStage blank = {
    .addend = CONV_NO_STAGE, .cross = CONV_NO_STAGE, .alpha = CONV_NO_STAGE
  };
  ConvStage *stage = &plan->stages[MIN (plan->n_stages, CONV_MAX_STAGES - 1)];

  g_return_val_if_fail (plan->n_stages < CONV_MAX_STAGES, stage);

  plan->n_stages++;
  *stage = blank;
  stage->kind = kind;
  stage->width = size.width;
  stage->height = size.height;
  stage->input = input;
  return stage;
}

gint
conv_plan_add_load (ConvPlan *plan, const ConvSource *source)
{
  const ConvSize size =
      conv_layout_component_size (&plan->in, source->components[0]);

  add_stage (plan, CONV_STAGE_LOAD, CONV_NO_STAGE, size)->source = *source;
  return plan->n_stages - 1;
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
  add_stage (plan, CONV_STAGE_CONVOLVE, input, size)->filter = *filter;
  return plan->n_stages - 1;
}

gint
conv_plan_add_store (ConvPlan *plan, gint input, guint targets)
{
  ConvStage *stage = add_stage (plan, CONV_STAGE_STORE, input,
      conv_layout_component_size (&plan->out, conv_first_of (targets)));

  stage->targets = targets;
  stage->finish.gain = 1;
  plan->stores |= conv_stage_bit (plan->n_stages - 1);
  return plan->n_stages - 1;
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
