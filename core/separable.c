/* SPDX-License-Identifier: MIT */

#include "core/separable.h"

#include <string.h>

/* The stages of one component. A pass that is missing is NULL. */
typedef struct {
  const ConvStage *load, *across, *down, *store;
} Chain;

gdouble
conv_axis_sum (const ConvAxis *axis)
{
  gdouble sum = 0;

  for (gint i = 0; i < axis->length; i++)
    sum += axis->weights[i];
  return sum;
}

gint
conv_axis_reach (const ConvAxis *axis)
{
  return MAX (-axis->first, axis->first + axis->length - 1);
}

static gboolean
is_row_pass (const ConvStage *stage)
{
  return stage->kind == CONV_STAGE_CONVOLVE && stage->filter.rows == 1 &&
      stage->filter.top == 0;
}

static gboolean
is_column_pass (const ConvStage *stage)
{
  return stage->kind == CONV_STAGE_CONVOLVE && stage->filter.columns == 1 &&
      stage->filter.left == 0;
}

static const ConvStage *
last_pass (const Chain *chain)
{
  return chain->down ? chain->down : chain->across;
}

static gboolean
trace_chain (const ConvPlan *plan, gint store, Chain *chain)
{
  gint index = plan->stages[store].input;

  *chain = (Chain) { .store = &plan->stages[store] };
  if (is_column_pass (&plan->stages[index])) {
    chain->down = &plan->stages[index];
    index = chain->down->input;
  }
  if (is_row_pass (&plan->stages[index])) {
    chain->across = &plan->stages[index];
    index = chain->across->input;
  }
  chain->load = &plan->stages[index];

  const ConvStage *last = last_pass (chain);

  if (last && last->addend != CONV_NO_STAGE && last->addend != index)
    return FALSE;
  if (chain->across && chain->down &&
      (chain->across->addend != CONV_NO_STAGE ||
          chain->across->filter.gain != 1 ||
          chain->across->filter.border != chain->down->filter.border))
    return FALSE;
  return chain->load->kind == CONV_STAGE_LOAD;
}

/* Whether the chain maps whole bytes to the same place and coding. */
static gboolean
stays_in_place (const ConvPlan *plan, const Chain *chain)
{
  const ConvComponent *in = &plan->in.components[chain->load->component];
  const ConvComponent *out = &plan->out.components[chain->store->component];

  return memcmp (in, out, sizeof *in) == 0 &&
      in->coding.type == CONV_SAMPLE_U8 && in->coding.max == G_MAXUINT8 &&
      in->step <= CONV_MAX_COMPONENTS;
}

static ConvAxis
pass_axis (const ConvPlan *plan, const ConvStage *pass)
{
  static const gfloat identity = 1;

  if (!pass)
    return (ConvAxis) { &identity, 0, 1 };
  return (ConvAxis) { conv_plan_taps (plan, &pass->filter),
    pass->filter.left + pass->filter.top,
    pass->filter.columns * pass->filter.rows };
}

static void
take_filter (const ConvPlan *plan, const Chain *chain, ConvSeparable *separable)
{
  const ConvStage *last = last_pass (chain);

  separable->across = pass_axis (plan, chain->across);
  separable->down = pass_axis (plan, chain->down);
  separable->border = last ? last->filter.border : CONV_BORDER_REPLICATE;
  separable->gain = last ? last->filter.gain : 1;
  separable->source_gain =
      last && last->addend != CONV_NO_STAGE ? last->filter.addend_gain : 0;
}

static gboolean
axes_equal (const ConvAxis *a, const ConvAxis *b)
{
  return a->weights == b->weights && a->first == b->first &&
      a->length == b->length;
}

static gboolean
filters_equal (const ConvSeparable *a, const ConvSeparable *b)
{
  return axes_equal (&a->across, &b->across) &&
      axes_equal (&a->down, &b->down) && a->border == b->border &&
      a->gain == b->gain && a->source_gain == b->source_gain;
}

static gboolean
keeps_flat_pictures (const ConvSeparable *separable)
{
  const gdouble filtered =
      conv_axis_sum (&separable->across) * conv_axis_sum (&separable->down);

  return fabs (separable->gain * filtered + separable->source_gain - 1) < 1e-5;
}

/* Returns the number of chains that end in the plane, or 0 if one is unfit. */
static gint
trace_plane (const ConvPlan *plan, gint plane, Chain *chains)
{
  gint count = 0;

  for (gint i = 0; i < plan->n_stages; i++) {
    if (!conv_plan_stores_to (plan, i, plane))
      continue;
    if (!trace_chain (plan, i, &chains[count]) ||
        !stays_in_place (plan, &chains[count]))
      return 0;
    count++;
  }
  return count;
}

static gboolean
add_channel (const ConvPlan *plan, const Chain *chain, ConvSeparable *separable)
{
  const ConvComponent *component = &plan->in.components[chain->load->component];
  ConvSeparable own;

  if (component->step != separable->channels)
    return FALSE;
  take_filter (plan, chain, &own);
  separable->zero[component->offset] = (guint8) component->coding.zero;
  separable->kept[component->offset] = !last_pass (chain);
  return !last_pass (chain) || filters_equal (&own, separable);
}

gboolean
conv_separable_match (
    const ConvPlan *plan, gint plane, ConvSeparable *separable)
{
  Chain chains[CONV_MAX_COMPONENTS];
  const gint channels = trace_plane (plan, plane, chains);
  gint filtered = 0;

  if (channels == 0)
    return FALSE;
  while (filtered < channels - 1 && !last_pass (&chains[filtered]))
    filtered++;

  *separable = (ConvSeparable) {
    .plane = plane,
    .channels = channels,
    .width = chains[0].load->width,
    .height = chains[0].load->height,
    .geometry = plan->in.components[chains[0].load->component],
  };
  take_filter (plan, &chains[filtered], separable);
  for (gint i = 0; i < channels; i++) {
    if (!add_channel (plan, &chains[i], separable))
      return FALSE;
  }
  return keeps_flat_pictures (separable);
}
