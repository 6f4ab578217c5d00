/* SPDX-License-Identifier: MIT */

#include "core/plan/chain.h"

static ConvStencil
stage_stencil (const ConvPlan *plan, const ConvStage *stage)
{
  const ConvFilter *filter = &stage->filter;

  return (ConvStencil) { conv_plan_taps (plan, filter), filter->left,
    filter->top, filter->columns, filter->rows };
}

static gboolean
is_row_pass (const ConvStage *stage)
{
  return stage->kind == CONV_STAGE_CONVOLVE && stage->filter.rows == 1 &&
      stage->filter.top == 0;
}

/* Whether `stage` can be the first pass of the chain that holds its second. If
 * that one widens the plane, it extends the first pass's result, not its input.
 */
static gboolean
can_go_before (
    const ConvStage *stage, const ConvStage *second, const ConvChain *chain)
{
  return is_row_pass (stage) && stage->width == second->width &&
      conv_sum_is_separable (&chain->sum) && stage->addend == CONV_NO_STAGE &&
      stage->filter.gain == 1 && stage->filter.border == chain->border;
}

/* Follows a work plane back to its load. */
static gboolean
trace_sum (const ConvPlan *plan, gint index, ConvChain *chain)
{
  const ConvStage *last = &plan->stages[index];

  *chain = (ConvChain) { index, CONV_BORDER_REPLICATE,
    { conv_stencil_identity, conv_stencil_identity, 1, 0 } };
  if (last->kind == CONV_STAGE_LOAD)
    return TRUE;

  const ConvStage *before = &plan->stages[last->input];

  chain->load = last->input;
  chain->border = last->filter.border;
  chain->sum.gain = last->filter.gain;
  if (last->addend != CONV_NO_STAGE)
    chain->sum.source_gain = last->filter.addend_gain;
  if (is_row_pass (last) && before->kind == CONV_STAGE_LOAD) {
    chain->sum.across = stage_stencil (plan, last);
  } else {
    chain->sum.down = stage_stencil (plan, last);
    if (can_go_before (before, last, chain)) {
      chain->sum.across = stage_stencil (plan, before);
      chain->load = before->input;
    }
  }
  return plan->stages[chain->load].kind == CONV_STAGE_LOAD &&
      (last->addend == CONV_NO_STAGE || last->addend == chain->load);
}

gboolean
conv_chain_trace (const ConvPlan *plan, gint store, ConvChain *chain)
{
  const ConvStage *stage = &plan->stages[store];

  if (stage->input == CONV_NO_STAGE || stage->alpha != CONV_NO_STAGE ||
      !trace_sum (plan, stage->input, chain))
    return FALSE;

  ConvChain cross = *chain;

  if (stage->cross != CONV_NO_STAGE && !trace_sum (plan, stage->cross, &cross))
    return FALSE;
  chain->cross = cross.sum;
  return cross.load == chain->load && cross.border == chain->border;
}
