/* SPDX-License-Identifier: MIT */

#include "core/plan/bundle.h"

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

static void
take_source (ConvBundle *bundle, gint channel, const ConvSource *source)
{
  const gboolean has_map = bundle->map.kind != CONV_MAP_NONE;

  if (source->map.kind == CONV_MAP_NONE) {
    bundle->inputs[has_map ? CONV_MAX_CHANNELS - 1 : channel] =
        source->components[0];
    return;
  }
  for (gint i = 0; i < 3; i++)
    bundle->inputs[i] = source->components[i];
  if (channel == 0)
    bundle->map = source->map;
  else if (!has_map) /* The luminance of gray is the input itself. */
    bundle->map = (ConvMap) { CONV_MAP_MIX, .weights = { 1, 0, 0 } };
  bundle->map.least_sum = source->map.least_sum;
}

static gboolean
take_store (const ConvPlan *plan, ConvBundle *bundle, gint store)
{
  const gint channel = bundle->n_channels++;
  ConvChain *chain = &bundle->chains[channel];

  bundle->channel_stores[channel] = store;
  if (plan->stages[store].input == CONV_NO_STAGE)
    return TRUE;
  if (!conv_chain_trace (plan, store, chain))
    return FALSE;

  const ConvSource *source = &plan->stages[chain->load].source;

  bundle->n_computed++;
  bundle->whites[channel] = (gfloat) source->white;
  bundle->in = conv_plan_stage_size (plan, chain->load);
  take_source (bundle, channel, source);
  return TRUE;
}

typedef enum {
  TURN_COLOR,
  TURN_ALPHA,
  TURN_CONSTANT,
} Turn;

static gboolean
take_turn (const ConvPlan *plan, ConvBundle *bundle, Turn turn)
{
  for (ConvStageSet left = bundle->stores; left; left = conv_rest_of (left)) {
    const gint store = conv_first_of (left);
    const Turn computed =
        conv_plan_target (plan, store)->role == CONV_ROLE_ALPHA ? TURN_ALPHA
                                                                : TURN_COLOR;

    if (turn == (find_source (plan, store) ? computed : TURN_CONSTANT) &&
        !take_store (plan, bundle, store))
      return FALSE;
  }
  return TRUE;
}

/* All channels are read together, so those that reach past the frame must agree
 * on its border. */
static gboolean
choose_border (ConvBundle *bundle, ConvSize out)
{
  guint borders = 0;

  for (gint i = 0; i < bundle->n_computed; i++) {
    const ConvChain *chain = &bundle->chains[i];

    if (!reads_own_pixel (chain) || !conv_size_equal (bundle->in, out)) {
      borders |= 1U << chain->border;
      bundle->border = chain->border;
    }
  }
  bundle->is_pointwise = borders == 0;
  return conv_rest_of (borders) == 0;
}

gboolean
conv_pixel_match (const ConvPlan *plan, ConvStageSet stores, ConvBundle *bundle)
{
  const gint lead = conv_first_of (stores);

  *bundle = (ConvBundle) {
    .grid = conv_plan_target (plan, lead)->grid,
    .in = conv_plan_stage_size (plan, lead),
  };
  for (gint i = 0; i < CONV_MAX_CHANNELS; i++)
    bundle->inputs[i] = CONV_NO_COMPONENT;
  for (; stores; stores = conv_rest_of (stores)) {
    if (go_together (plan, lead, conv_first_of (stores)))
      bundle->stores |= conv_stage_bit (conv_first_of (stores));
  }
  return take_turn (plan, bundle, TURN_COLOR) &&
      take_turn (plan, bundle, TURN_ALPHA) &&
      take_turn (plan, bundle, TURN_CONSTANT) &&
      choose_border (bundle, conv_plan_stage_size (plan, lead));
}
