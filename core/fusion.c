/* SPDX-License-Identifier: MIT */

#include "core/fusion.h"

/* Sums of codes then stay far inside an int32, and inside the range that tuned
 * paths may scale their floats to. */
#define MAX_WHOLE_GAIN 0x1p20

/* The stages of one component. */
typedef struct {
  ConvChain chain;
  ConvChannel channel;
} Component;

/* Whether whole bytes go to the same place. */
static gboolean
stays_in_place (const ConvComponent *in, const ConvComponent *out)
{
  return in->plane == out->plane && in->offset == out->offset &&
      in->step == out->step && conv_grid_equal (&in->grid, &out->grid) &&
      in->coding.max == G_MAXUINT8 && out->coding.max == G_MAXUINT8;
}

static gboolean
trace_component (const ConvPlan *plan, gint store, Component *component)
{
  const ConvStage *stage = &plan->stages[store];

  if (conv_rest_of (stage->targets) ||
      !conv_chain_trace (plan, store, &component->chain))
    return FALSE;

  const ConvSource *source = &plan->stages[component->chain.load].source;
  const ConvComponent *in = &plan->in.components[source->components[0]];
  const ConvComponent *out = conv_plan_target (plan, store);

  component->channel = (ConvChannel) { in->coding.zero, stage->finish.response,
    stage->finish.gain, (gfloat) out->coding.zero + stage->finish.bias };
  return source->map.kind == CONV_MAP_NONE && stays_in_place (in, out);
}

/* Fills `components` by their offset in the pixel. */
static gboolean
trace_plane (const ConvPlan *plan, ConvFusion *fusion, Component *components)
{
  for (ConvStageSet left = conv_plan_stores (plan); left;
      left = conv_rest_of (left)) {
    const gint store = conv_first_of (left);
    const ConvComponent *target = conv_plan_target (plan, store);

    if (target->plane != fusion->geometry.plane ||
        !conv_grid_equal (&target->grid, &fusion->geometry.grid))
      continue;
    if (!trace_component (plan, store, &components[target->offset]))
      return FALSE;
    fusion->in =
        conv_plan_stage_size (plan, components[target->offset].chain.load);
    fusion->out = conv_plan_stage_size (plan, store);
    fusion->stores |= conv_stage_bit (store);
  }
  return __builtin_popcountll (fusion->stores) == fusion->channels;
}

gboolean
conv_channel_equal (const ConvChannel *a, const ConvChannel *b)
{
  return a->zero == b->zero && a->response == b->response &&
      a->gain == b->gain && a->offset == b->offset;
}

static gboolean
is_copy (const Component *component)
{
  const ConvSum *sum = &component->chain.sum;
  const ConvChannel *channel = &component->channel;

  return conv_stencil_count (&sum->across) == 1 &&
      conv_stencil_count (&sum->down) == 1 && sum->source_gain == 0 &&
      conv_sum_flat_gain (sum) == 1 &&
      component->chain.border == CONV_BORDER_REPLICATE &&
      channel->response == CONV_RESPONSE_LINEAR && channel->gain == 1 &&
      channel->offset == (gfloat) channel->zero;
}

static gboolean
has_cross (const Component *component)
{
  return component->channel.response == CONV_RESPONSE_MAGNITUDE;
}

static gboolean
sums_alike (const Component *a, const Component *b)
{
  return a->chain.border == b->chain.border && has_cross (a) == has_cross (b) &&
      conv_sum_equal (&a->chain.sum, &b->chain.sum) &&
      conv_sum_equal (&a->chain.cross, &b->chain.cross);
}

static gboolean
keep_channel (ConvFusion *fusion, gint channel, const Component *component)
{
  const ConvStencil tap = conv_sum_extent (&component->chain.sum);

  if (fusion->channels != 4 || fusion->kept != CONV_NO_CHANNEL ||
      !is_copy (component))
    return FALSE;
  fusion->kept = channel;
  fusion->kept_shift = (ConvPoint) { tap.left, tap.top };
  return TRUE;
}

static gboolean
take_channels (
    ConvFusion *fusion, const Component *components, const Component *lead)
{
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const Component *own = &components[i % fusion->channels];

    if (!sums_alike (own, lead) && !keep_channel (fusion, i, own))
      return FALSE;
    fusion->bytes[i] = (i == fusion->kept ? lead : own)->channel;
    /* Three channels have the period only if they are all alike. */
    if (fusion->channels == 3 &&
        !conv_channel_equal (&own->channel, &lead->channel))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_fusion_match (const ConvPlan *plan, gint store, ConvFusion *fusion)
{
  const ConvComponent *target = conv_plan_target (plan, store);
  Component components[CONV_MAX_CHANNELS] = { 0 };
  const Component *lead = components;

  *fusion = (ConvFusion) {
    .channels = target->step,
    .geometry = *target,
    .kept = CONV_NO_CHANNEL,
  };
  if (fusion->channels > CONV_MAX_CHANNELS ||
      !trace_plane (plan, fusion, components))
    return FALSE;
  for (gint i = 1; i < fusion->channels && is_copy (lead); i++)
    lead = &components[i];

  fusion->border = lead->chain.border;
  fusion->sum = lead->chain.sum;
  fusion->has_cross = has_cross (lead);
  fusion->cross = lead->chain.cross;
  return take_channels (fusion, components, lead) &&
      conv_sum_whole_gain (&fusion->sum) *
          MAX (conv_fusion_peak_gain (fusion), 1) <=
      MAX_WHOLE_GAIN;
}

ConvStencil
conv_fusion_extent (const ConvFusion *fusion)
{
  return conv_stencil_union (
      conv_sum_extent (&fusion->sum), conv_sum_extent (&fusion->cross));
}

gboolean
conv_fusion_is_linear (const ConvFusion *fusion)
{
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    if (fusion->bytes[i].response != CONV_RESPONSE_LINEAR)
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_fusion_keeps_in_place (const ConvFusion *fusion)
{
  return fusion->kept == CONV_NO_CHANNEL ||
      (conv_size_equal (fusion->in, fusion->out) && fusion->kept_shift.x == 0 &&
          fusion->kept_shift.y == 0);
}

gdouble
conv_fusion_peak_gain (const ConvFusion *fusion)
{
  gdouble peak = 0;

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
    peak = MAX (peak, fabsf (fusion->bytes[i].gain));
  return peak;
}

guint32
conv_fusion_zero_word (const ConvFusion *fusion)
{
  guint32 word = 0;

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
    word |= (guint32) fusion->bytes[i].zero << 8 * i;
  return word;
}
