/* SPDX-License-Identifier: MIT */

#include "core/plan/plane.h"

/* Sums of codes then stay far inside an int32, and inside the range that tuned
 * paths may scale their floats to. */
#define MAX_WHOLE_GAIN 0x1p20

/* The stages of one component. */
typedef struct {
  ConvChain chain;
  ConvChannel channel;
} Component;

static gboolean
share_rows (const ConvComponent *a, const ConvComponent *b)
{
  return a->plane == b->plane && a->step == b->step &&
      conv_grid_equal (&a->grid, &b->grid) &&
      a->coding.type == b->coding.type && a->coding.max == b->coding.max &&
      a->coding.shift == b->coding.shift;
}

/* Mixing colors and filtering commute, so the mix may come last. */
static gboolean
trace_gray (const ConvPlan *plan, const ConvSource *source, gint store,
    ConvPlaneOperation *fusion)
{
  const ConvRgb mix = source->map.kind == CONV_MAP_NONE ? (ConvRgb) { 1, 0, 0 }
                                                        : source->map.weights;
  const gfloat weights[] = { mix.r, mix.g, mix.b };
  const ConvComponent *colors = conv_plan_target (plan, store);

  if (conv_source_is_signed (source) || source->map.is_yuv ||
      fusion->geometry.coding.type != CONV_SAMPLE_U8 || fusion->channels < 3)
    return FALSE;
  /* A fourth target is a byte of padding, which may hold anything. */
  for (gsize i = 0; i < G_N_ELEMENTS (weights); i++) {
    fusion->gray_weights[plan->in.components[source->components[i]].offset] +=
        weights[i];
    fusion->gray_channels |= 1U << colors[i].offset;
  }
  return TRUE;
}

static gboolean
trace_component (const ConvPlan *plan, gint store, ConvPlaneOperation *fusion,
    Component *component)
{
  const ConvStage *stage = &plan->stages[store];

  if (!conv_chain_trace (plan, store, &component->chain))
    return FALSE;

  const ConvSource *source = &plan->stages[component->chain.load].source;
  const ConvComponent *in = &plan->in.components[source->components[0]];
  const ConvComponent *out = conv_plan_target (plan, store);

  component->channel = (ConvChannel) { in->coding.zero, stage->finish.response,
    stage->finish.gain, (gfloat) out->coding.zero + stage->finish.bias };
  if (!share_rows (in, out))
    return FALSE;
  return conv_rest_of (stage->targets)
      ? trace_gray (plan, source, store, fusion)
      : source->map.kind == CONV_MAP_NONE && in->offset == out->offset;
}

/* Puts `component` at the samples of the period that `store` writes. Returns
 * those, as bits. */
static guint
place_component (const ConvPlan *plan, gint store, const Component *component,
    Component *period)
{
  guint placed = 0;

  for (guint left = plan->stages[store].targets; left;
      left = conv_rest_of (left)) {
    const ConvComponent *target = &plan->out.components[conv_first_of (left)];
    const gint bytes = conv_sample_bytes (&target->coding);

    for (gint i = target->offset / bytes; i < CONV_CHANNEL_PERIOD;
        i += target->step / bytes) {
      period[i] = *component;
      placed |= 1U << i;
    }
  }
  return placed;
}

static gboolean
trace_plane (
    const ConvPlan *plan, ConvPlaneOperation *fusion, Component *period)
{
  guint placed = 0;

  for (ConvStageSet left = conv_plan_stores (plan); left;
      left = conv_rest_of (left)) {
    const gint store = conv_first_of (left);
    const ConvComponent *target = conv_plan_target (plan, store);
    Component component;

    if (target->plane != fusion->geometry.plane ||
        target->grid.field != fusion->geometry.grid.field)
      continue;
    if (!(fusion->is_packed_422 ||
            conv_grid_equal (&target->grid, &fusion->geometry.grid)) ||
        !trace_component (plan, store, fusion, &component))
      return FALSE;
    placed |= place_component (plan, store, &component, period);
    fusion->stores |= conv_stage_bit (store);
  }
  return placed == (1U << CONV_CHANNEL_PERIOD) - 1;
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
keep_channel (
    ConvPlaneOperation *fusion, gint channel, const Component *component)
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
    ConvPlaneOperation *fusion, const Component *period, const Component *lead)
{
  Component chroma = *lead;

  chroma.chain.sum.across = fusion->chroma.across;
  if (!conv_sum_is_separable (&fusion->sum))
    chroma.chain.sum.down = fusion->chroma.down;
  chroma.chain.cross = chroma.chain.sum;
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const Component *own = &period[i];

    if (!sums_alike (
            own, conv_plane_is_422_chroma (fusion, i) ? &chroma : lead) &&
        !keep_channel (fusion, i, own))
      return FALSE;
    fusion->bytes[i] = (i == fusion->kept ? lead : own)->channel;
    /* Three channels have the period only if they are all alike. */
    if (fusion->channels == 3 &&
        !conv_channel_equal (&own->channel, &lead->channel))
      return FALSE;
  }
  return TRUE;
}

/* The component whose sum the others must have. */
static const Component *
find_lead (const ConvPlaneOperation *fusion, const Component *period)
{
  const Component *lead = period;

  if (fusion->is_packed_422)
    return &period[fusion->geometry.offset];
  for (gint i = 1; i < fusion->channels && is_copy (lead); i++)
    lead = &period[i];
  return lead;
}

gboolean
conv_plane_match_any (
    const ConvPlan *plan, gint store, ConvPlaneOperation *fusion)
{
  const ConvComponent *target = conv_plan_target (plan, store);
  Component period[CONV_CHANNEL_PERIOD] = { 0 };

  *fusion = (ConvPlaneOperation) {
    .channels = target->step / conv_sample_bytes (&target->coding),
    .out = conv_plan_stage_size (plan, store),
    .geometry = *target,
    .kept = CONV_NO_CHANNEL,
    .is_packed_422 = target->grid.unit_shift > 0,
  };
  if (fusion->channels > (fusion->is_packed_422 ? 2 : CONV_MAX_CHANNELS) ||
      !trace_plane (plan, fusion, period))
    return FALSE;

  const Component *lead = find_lead (fusion, period);

  fusion->in = conv_plan_stage_size (plan, lead->chain.load);
  fusion->border = lead->chain.border;
  fusion->sum = lead->chain.sum;
  fusion->has_cross = has_cross (lead);
  fusion->cross = lead->chain.cross;
  if (fusion->is_packed_422)
    fusion->chroma = period[1 - target->offset].chain.sum;
  return take_channels (fusion, period, lead) &&
      conv_sum_whole_gain (&fusion->sum) *
          MAX (conv_plane_peak_gain (fusion), 1) <=
      MAX_WHOLE_GAIN;
}

gboolean
conv_plane_is_plain (const ConvPlaneOperation *fusion)
{
  return fusion->geometry.coding.type == CONV_SAMPLE_U8 &&
      !fusion->is_packed_422 && !fusion->gray_channels;
}

gboolean
conv_plane_match (const ConvPlan *plan, gint store, ConvPlaneOperation *fusion)
{
  return conv_plane_match_any (plan, store, fusion) &&
      conv_plane_is_plain (fusion);
}

gboolean
conv_plane_is_422_chroma (const ConvPlaneOperation *fusion, gint sample)
{
  return fusion->is_packed_422 && sample % 2 != fusion->geometry.offset;
}

ConvSum
conv_plane_sum_of (const ConvPlaneOperation *fusion, gint sample)
{
  return conv_plane_is_422_chroma (fusion, sample) ? fusion->chroma
                                                   : fusion->sum;
}

ConvStencil
conv_plane_extent (const ConvPlaneOperation *fusion)
{
  return conv_stencil_union (
      conv_sum_extent (&fusion->sum), conv_sum_extent (&fusion->cross));
}

gboolean
conv_plane_is_linear (const ConvPlaneOperation *fusion)
{
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    if (fusion->bytes[i].response != CONV_RESPONSE_LINEAR)
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_plane_keeps_in_place (const ConvPlaneOperation *fusion)
{
  return fusion->kept == CONV_NO_CHANNEL ||
      (conv_size_equal (fusion->in, fusion->out) && fusion->kept_shift.x == 0 &&
          fusion->kept_shift.y == 0);
}

gdouble
conv_plane_peak_gain (const ConvPlaneOperation *fusion)
{
  gdouble peak = 0;

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
    peak = MAX (peak, fabsf (fusion->bytes[i].gain));
  return peak;
}

guint32
conv_plane_zero_word (const ConvPlaneOperation *fusion)
{
  const ConvCoding *coding = &fusion->geometry.coding;
  const gint bits = 8 * conv_sample_bytes (coding);
  guint32 word = 0;

  for (gint i = 0; i < 32 / bits; i++)
    word |= (guint32) fusion->bytes[i].zero << (bits * i + coding->shift);
  return word;
}
