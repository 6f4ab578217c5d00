/* SPDX-License-Identifier: MIT */

#include "core/fusion.h"

#include <string.h>

/* Sums of codes then stay far inside an int32, and inside the range that tuned
 * paths may scale their floats to. */
#define MAX_WHOLE_GAIN 0x1p20

/* The stages from a load to a work plane. */
typedef struct {
  gint load;
  ConvSum sum;
  ConvBorder border;
} Chain;

/* The stages of one component. */
typedef struct {
  Chain value, cross;
  ConvChannel channel;
} Component;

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
    const ConvStage *stage, const ConvStage *second, const Chain *chain)
{
  return is_row_pass (stage) && stage->width == second->width &&
      conv_sum_is_separable (&chain->sum) && stage->addend == CONV_NO_STAGE &&
      stage->filter.gain == 1 && stage->filter.border == chain->border;
}

static gboolean
trace_chain (const ConvPlan *plan, gint index, Chain *chain)
{
  const ConvStage *last = &plan->stages[index];

  *chain =
      (Chain) { index, { conv_stencil_identity, conv_stencil_identity, 1, 0 },
        CONV_BORDER_REPLICATE };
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

/* Whether whole bytes go to the same place and coding. */
static gboolean
stays_in_place (
    const ConvPlan *plan, const ConvStage *load, const ConvStage *store)
{
  const ConvComponent *in = &plan->in.components[load->component];
  const ConvComponent *out = &plan->out.components[store->component];

  return load->alpha_component == CONV_NO_COMPONENT &&
      memcmp (in, out, sizeof *in) == 0 && in->coding.type == CONV_SAMPLE_U8 &&
      in->coding.max == G_MAXUINT8;
}

static gboolean
trace_component (
    const ConvPlan *plan, const ConvStage *store, Component *component)
{
  const gint zero = plan->out.components[store->component].coding.zero;
  const ConvFinish *finish = &store->finish;

  component->channel = (ConvChannel) { zero, finish->response, finish->gain,
    (gfloat) zero + finish->bias };
  if (store->alpha != CONV_NO_STAGE ||
      !trace_chain (plan, store->input, &component->value) ||
      !stays_in_place (plan, &plan->stages[component->value.load], store))
    return FALSE;
  component->cross = component->value;
  return store->cross == CONV_NO_STAGE ||
      (trace_chain (plan, store->cross, &component->cross) &&
          component->cross.load == component->value.load &&
          component->cross.border == component->value.border);
}

/* Fills `components` by their offset in the pixel. */
static gboolean
trace_plane (const ConvPlan *plan, ConvFusion *fusion, Component *components)
{
  gint count = 0;

  for (gint i = 0; i < plan->n_stages; i++) {
    if (!conv_plan_stores_to (plan, i, fusion->plane))
      continue;

    const ConvStage *store = &plan->stages[i];
    const ConvComponent *info = &plan->out.components[store->component];

    if (info->step != fusion->channels ||
        !trace_component (plan, store, &components[info->offset]))
      return FALSE;
    fusion->in =
        conv_plan_stage_size (plan, components[info->offset].value.load);
    fusion->out = conv_plan_stage_size (plan, i);
    count++;
  }
  return count == fusion->channels;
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
  const ConvSum *sum = &component->value.sum;
  const ConvChannel *channel = &component->channel;

  return conv_stencil_count (&sum->across) == 1 &&
      conv_stencil_count (&sum->down) == 1 && sum->source_gain == 0 &&
      conv_sum_flat_gain (sum) == 1 &&
      component->value.border == CONV_BORDER_REPLICATE &&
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
  return a->value.border == b->value.border && has_cross (a) == has_cross (b) &&
      conv_sum_equal (&a->value.sum, &b->value.sum) &&
      conv_sum_equal (&a->cross.sum, &b->cross.sum);
}

static gboolean
keep_channel (ConvFusion *fusion, gint channel, const Component *component)
{
  const ConvStencil tap = conv_sum_extent (&component->value.sum);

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
conv_fusion_match (const ConvPlan *plan, gint plane, ConvFusion *fusion)
{
  const ConvComponent *first = conv_layout_plane_component (&plan->out, plane);
  Component components[CONV_MAX_COMPONENTS] = { 0 };
  const Component *lead = components;

  *fusion = (ConvFusion) {
    .plane = plane,
    .channels = first->step,
    .geometry = *first,
    .kept = CONV_NO_CHANNEL,
  };
  if (fusion->channels > CONV_MAX_COMPONENTS ||
      !trace_plane (plan, fusion, components))
    return FALSE;
  for (gint i = 1; i < fusion->channels && is_copy (lead); i++)
    lead = &components[i];

  fusion->border = lead->value.border;
  fusion->sum = lead->value.sum;
  fusion->has_cross = has_cross (lead);
  fusion->cross = lead->cross.sum;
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
