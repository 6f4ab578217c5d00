/* SPDX-License-Identifier: MIT */

#include "core/bundle.h"

/* The source that a store's value comes from, or NULL for a constant. */
static const ConvSource *
find_source (const ConvPlan *plan, gint store)
{
  gint stage = store;

  while (plan->stages[stage].input != CONV_NO_STAGE)
    stage = plan->stages[stage].input;
  return stage == store ? NULL : &plan->stages[stage].source;
}

/* Stores into one plane save writes together, and the maps of a pixel save
 * reads. Constants save launches. */
static gboolean
go_together (const ConvPlan *plan, gint a, gint b)
{
  const ConvSource *first = find_source (plan, a);
  const ConvSource *second = find_source (plan, b);

  if (!conv_grid_equal (
          &conv_plan_target (plan, a)->grid, &conv_plan_target (plan, b)->grid))
    return FALSE;
  if (conv_plan_target_planes (plan, a) & conv_plan_target_planes (plan, b))
    return TRUE;
  if (!first || !second)
    return first == second;
  return first->map.kind != CONV_MAP_NONE && second->map.kind != CONV_MAP_NONE;
}

static gboolean
reads_own_pixel (const ConvChain *chain)
{
  const ConvStencil extent = conv_stencil_union (
      conv_sum_extent (&chain->sum), conv_sum_extent (&chain->cross));

  return conv_stencil_reach (&extent) == 0;
}

static gboolean
same_components (const gint *a, const gint *b)
{
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* Channels come in the order of their stores, so the first of three maps comes
 * before the others. */
static gboolean
take_source (ConvBundle *bundle, gint channel, const ConvSource *source)
{
  if (source->map.kind == CONV_MAP_NONE) {
    bundle->inputs[channel] = source->components[0];
    return TRUE;
  }
  if (channel == 0) {
    bundle->map = source->map;
    for (gint i = 0; i < 3; i++)
      bundle->inputs[i] = source->components[i];
    return TRUE;
  }
  /* Of a gray picture, the first map is the input itself. */
  if (bundle->map.kind == CONV_MAP_NONE) {
    bundle->map = (ConvMap) { CONV_MAP_MIX, .weights = { 1, 0, 0 } };
    bundle->inputs[1] = bundle->inputs[2] = bundle->inputs[0];
  }
  bundle->has_opponencies = TRUE;
  bundle->map.least_sum = source->map.least_sum;
  return source->map.kind == (channel == 1 ? CONV_MAP_RG : CONV_MAP_BY) &&
      same_components (source->components, bundle->inputs);
}

static gboolean
take_store (const ConvPlan *plan, ConvBundle *bundle, gint store)
{
  const gint channel = conv_first_of (plan->stages[store].targets) %
      conv_layout_channels (&plan->out);
  ConvChain *chain = &bundle->chains[channel];

  bundle->stores |= conv_stage_bit (store);
  bundle->channel_stores[channel] = store;
  if (plan->stages[store].input == CONV_NO_STAGE)
    return TRUE;
  if (!conv_chain_trace (plan, store, chain))
    return FALSE;
  bundle->computed |= 1U << channel;
  bundle->in = conv_plan_stage_size (plan, chain->load);
  return take_source (bundle, channel, &plan->stages[chain->load].source);
}

/* All channels are read together, so those that reach past the frame must agree
 * on its border. */
static gboolean
choose_border (ConvBundle *bundle, ConvSize out)
{
  guint borders = 0;

  for (guint left = bundle->computed; left; left = conv_rest_of (left)) {
    const ConvChain *chain = &bundle->chains[conv_first_of (left)];

    if (!reads_own_pixel (chain) || !conv_size_equal (bundle->in, out)) {
      borders |= 1U << chain->border;
      bundle->border = chain->border;
    }
  }
  bundle->is_pointwise = borders == 0;
  return conv_rest_of (borders) == 0;
}

gboolean
conv_bundle_match (
    const ConvPlan *plan, ConvStageSet stores, ConvBundle *bundle)
{
  const gint lead = conv_first_of (stores);

  *bundle = (ConvBundle) {
    .grid = conv_plan_target (plan, lead)->grid,
    .in = conv_plan_stage_size (plan, lead),
  };
  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    bundle->inputs[i] = CONV_NO_COMPONENT;
    bundle->channel_stores[i] = CONV_NO_STAGE;
  }

  gboolean matches = TRUE;

  for (; stores; stores = conv_rest_of (stores)) {
    const gint store = conv_first_of (stores);

    if (store == lead || go_together (plan, lead, store))
      matches = take_store (plan, bundle, store) && matches;
  }
  return matches && choose_border (bundle, conv_plan_stage_size (plan, lead));
}
