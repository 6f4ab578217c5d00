/* SPDX-License-Identifier: MIT */

#include "cuda/bundle_ends.h"

/* The most bytes of a pixel with which a group fits a pair of words. */
#define NARROW_BYTES 2

/* The component for an input, or the first that is used for one that is not. A
 * bundle of constants reads nothing, so any will do. */
static gint
input_component (const ConvBundle *bundle, gint input)
{
  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const gint component = bundle->inputs[(input + i) % CONV_MAX_CHANNELS];

    if (component != CONV_NO_COMPONENT)
      return component;
  }
  return 0;
}

static const ConvComponent *
lead_input (const ConvPlan *plan, const ConvBundle *bundle)
{
  return &plan->in.components[input_component (bundle, 0)];
}

const gchar *
conv_bundle_reader_name (const ConvPlan *plan, const ConvBundle *bundle)
{
  const gint step = lead_input (plan, bundle)->step;

  if (step <= NARROW_BYTES || !bundle->computed)
    return "narrow";
  if (step == 3)
    return "packed3";
  return step == 4 ? "packed4" : "packed8";
}

static ConvBundleInput
describe_input (const ConvComponent *component, const ConvComponent *lead)
{
  const gint second_byte = component->coding.type == CONV_SAMPLE_U16;
  ConvBundleInput input = {
    .x_shift = component->grid.x_shift - lead->grid.x_shift,
    .y_shift = component->grid.y_shift - lead->grid.y_shift,
  };

  for (gint i = 0; i < CONV_BUNDLE_GROUP; i++) {
    /* A wider pixel's pair of words starts with the one that it starts in. */
    const gint start = (i >> input.x_shift) * component->step;
    const guint32 byte =
        (lead->step <= NARROW_BYTES ? start : start % 4) + component->offset;

    input.selectors[i] = byte | (byte + second_byte) << 4;
  }
  return input;
}

static ConvBundleSource
describe_source (const ConvPlan *plan, const ConvBundle *bundle)
{
  const ConvComponent *lead = lead_input (plan, bundle);
  ConvBundleSource source = {
    .width = bundle->in.width,
    .height = bundle->in.height,
    .code_bits = lead->coding.max << lead->coding.shift,
    .scale = ldexpf (1, -lead->coding.shift),
    .map = bundle->map,
    .has_opponencies = bundle->has_opponencies,
  };

  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const ConvComponent *component =
        &plan->in.components[input_component (bundle, i)];

    source.inputs[i] = describe_input (component, lead);
    source.used |= (guint32) (bundle->inputs[i] != CONV_NO_COMPONENT) << i;
    source.starts[i] =
        -0x1p23F * source.scale - (gfloat) component->coding.zero;
  }
  return source;
}

/* The planes of the output that the bundle writes to, as bits. */
static guint
target_planes (const ConvPlan *plan, const ConvBundle *bundle)
{
  guint planes = 0;

  for (ConvStageSet left = bundle->stores; left; left = conv_rest_of (left))
    planes |= conv_plan_target_planes (plan, conv_first_of (left));
  return planes;
}

static void
place_channel (
    ConvBundlePlane *plane, const ConvComponent *target, gint channel)
{
  const gint bytes = target->coding.type == CONV_SAMPLE_U16 ? 2 : 1;

  plane->pixel_bytes = target->step;
  for (gint i = 0; i < bytes; i++) {
    plane->written |= 1U << (target->offset + i);
    plane->selector |= (guint32) (2 * channel + i) << 4 * (target->offset + i);
  }
}

static void
describe_channel (ConvBundleTarget *target, const ConvPlan *plan,
    const ConvBundle *bundle, gint channel)
{
  const gint store = bundle->channel_stores[channel];
  const ConvCoding *coding = &conv_plan_target (plan, store)->coding;
  const guint planes = target_planes (plan, bundle);
  ConvFinish finish = plan->stages[store].finish;

  for (guint left = plan->stages[store].targets; left;
      left = conv_rest_of (left)) {
    const ConvComponent *component =
        &plan->out.components[conv_first_of (left)];
    const guint earlier = planes & ((1U << component->plane) - 1);

    place_channel (
        &target->planes[__builtin_popcount (earlier)], component, channel);
  }
  finish.bias += (gfloat) coding->zero;
  target->finishes[channel] = finish;
  target->constants[channel] =
      (guint16) conv_round_code (finish.bias, (gfloat) coding->max);
  target->max = (gfloat) coding->max;
  target->shift = coding->shift;
}

/* A single tap is just more gain. */
static gfloat
pointwise_gain (const ConvChain *chain, ConvResponse response)
{
  const gdouble tap = conv_sum_flat_gain (&chain->sum);

  if (response == CONV_RESPONSE_MAGNITUDE)
    return (gfloat) hypot (tap, conv_sum_flat_gain (&chain->cross));
  return (gfloat) (response == CONV_RESPONSE_LINEAR ? tap : fabs (tap));
}

ConvBundleEnds
conv_bundle_ends (const ConvPlan *plan, const ConvBundle *bundle)
{
  ConvBundleEnds ends = { describe_source (plan, bundle) };
  ConvBundleTarget *target = &ends.target;

  target->n_planes = __builtin_popcount (target_planes (plan, bundle));
  target->computed = bundle->computed;
  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    ConvFinish *finish = &target->finishes[i];

    if (bundle->channel_stores[i] != CONV_NO_STAGE)
      describe_channel (target, plan, bundle, i);
    if (bundle->is_pointwise && bundle->computed & 1U << i)
      finish->gain *= pointwise_gain (&bundle->chains[i], finish->response);
  }
  return ends;
}

void
conv_bundle_bind (ConvBundleEnds *ends, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *in, const ConvFrame *out)
{
  ConvBundlePlane *plane = ends->target.planes;

  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const gint component = input_component (bundle, i);
    ConvBundleInput *input = &ends->source.inputs[i];

    input->view = conv_frame_view (in, &plan->in, component);
    input->rows = conv_frame_rows (in, &plan->in.components[component]).data;
  }
  for (guint left = target_planes (plan, bundle); left;
      left = conv_rest_of (left), plane++) {
    const ConvComponent place = { conv_first_of (left), .grid = bundle->grid };
    const ConvRows rows = conv_frame_rows (out, &place);

    plane->rows = rows.data;
    plane->stride = rows.stride;
  }
}
