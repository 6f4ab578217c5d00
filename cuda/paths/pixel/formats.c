/* SPDX-License-Identifier: MIT */

#include "cuda/paths/pixel/formats.h"

/* The most bytes of a pixel with which a group fits a pair of words. */
#define NARROW_BYTES 2

/* An input that is not read repeats the first. Constants alone read none. */
static gint
input_component (const ConvBundle *bundle, gint input)
{
  return bundle->inputs[input] == CONV_NO_COMPONENT ? MAX (bundle->inputs[0], 0)
                                                    : bundle->inputs[input];
}

static const ConvComponent *
lead_input (const ConvPlan *plan, const ConvBundle *bundle)
{
  return &plan->in.components[input_component (bundle, 0)];
}

const gchar *
conv_pixel_reader_name (const ConvPlan *plan, const ConvBundle *bundle)
{
  const gint step = lead_input (plan, bundle)->step;

  if (step <= NARROW_BYTES || bundle->n_computed == 0)
    return "narrow";
  if (step == 3)
    return "packed3";
  return step == 4 ? "packed4" : "packed8";
}

static ConvPixelInput
describe_input (const ConvComponent *component, const ConvComponent *lead)
{
  const gint second_byte = component->coding.type == CONV_SAMPLE_U16;
  ConvPixelInput input = {
    .step = component->step,
    .x_shift = component->grid.x_shift - lead->grid.x_shift,
    .y_shift = component->grid.y_shift - lead->grid.y_shift,
  };

  for (gint i = 0; i < CONV_PIXEL_GROUP; i++) {
    /* A wider pixel's pair of words starts with the one that it starts in. */
    const gint start = (i >> input.x_shift) * component->step;
    const guint32 byte =
        (lead->step <= NARROW_BYTES ? start : start % 4) + component->offset;

    input.selectors[i] = byte | (byte + second_byte) << 4;
    /* Then the second word is the float 2^23, and the result is one too. */
    if (lead->step == 4)
      input.selectors[i] =
          0x7400 | (second_byte ? input.selectors[i] : 0x40 | byte);
  }
  return input;
}

static ConvPixelSource
describe_source (const ConvPlan *plan, const ConvBundle *bundle)
{
  const ConvComponent *lead = lead_input (plan, bundle);
  ConvPixelSource source = {
    .width = bundle->in.width,
    .height = bundle->in.height,
    .code_bits = lead->coding.max << lead->coding.shift,
    .word_bits = (lead->coding.max << lead->coding.shift) *
        (lead->coding.type == CONV_SAMPLE_U16 ? 0x10001U : 0x1010101U),
    .scale = ldexpf (1, -lead->coding.shift),
    .map = bundle->map,
  };

  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const ConvComponent *component =
        &plan->in.components[input_component (bundle, i)];

    source.inputs[i] = describe_input (component, lead);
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
place_channel (ConvPixelPlane *plane, const ConvComponent *target, gint channel)
{
  const gint bytes = target->coding.type == CONV_SAMPLE_U16 ? 2 : 1;

  plane->pixel_bytes = target->step;
  for (gint i = 0; i < bytes; i++) {
    plane->written |= 1U << (target->offset + i);
    plane->selector |= (guint32) (2 * channel + i) << 4 * (target->offset + i);
  }
  plane->is_whole = plane->written == (1U << plane->pixel_bytes) - 1;
}

static void
describe_channel (ConvPixelTarget *target, const ConvPlan *plan,
    const ConvBundle *bundle, gint channel)
{
  const gint store = bundle->channel_stores[channel];
  const ConvCoding *coding = &conv_plan_target (plan, store)->coding;
  const guint planes = target_planes (plan, bundle);
  const ConvFinish *finish = &plan->stages[store].finish;

  for (guint left = plan->stages[store].targets; left;
      left = conv_rest_of (left)) {
    const ConvComponent *component =
        &plan->out.components[conv_first_of (left)];
    const guint earlier = planes & ((1U << component->plane) - 1);

    place_channel (
        &target->planes[__builtin_popcount (earlier)], component, channel);
  }
  target->levels = (gfloat) coding->max + 1;
  target->top = (gfloat) coding->max / target->levels;
  target->finishes[channel] =
      (ConvFinish) { finish->response, finish->gain / target->levels,
        (finish->bias + (gfloat) coding->zero) / target->levels };
  target->constants[channel / 2] |= (guint32) conv_encode (coding, finish->bias)
      << channel % 2 * 16;
  target->unit = 1U << coding->shift;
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

ConvPixelEnds
conv_pixel_ends (const ConvPlan *plan, const ConvBundle *bundle)
{
  ConvPixelEnds ends = { describe_source (plan, bundle) };
  ConvPixelTarget *target = &ends.target;

  target->n_planes = __builtin_popcount (target_planes (plan, bundle));
  for (gint i = 0; i < bundle->n_channels; i++) {
    ConvFinish *finish = &target->finishes[i];

    describe_channel (target, plan, bundle, i);
    if (bundle->is_pointwise && i < bundle->n_computed)
      finish->gain *= pointwise_gain (&bundle->chains[i], finish->response);
  }
  return ends;
}

void
conv_pixel_bind (ConvPixelEnds *ends, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *in, const ConvFrame *out)
{
  ConvPixelPlane *plane = ends->target.planes;

  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const gint component = input_component (bundle, i);
    ConvPixelInput *input = &ends->source.inputs[i];

    input->view = conv_frame_view (in, &plan->in, component);
    input->rows = conv_frame_rows (in, &plan->in.components[component]).data;
    input->stride = (gint) input->view.step_y;
  }
  for (guint left = target_planes (plan, bundle); left;
      left = conv_rest_of (left), plane++) {
    const ConvComponent place = { conv_first_of (left), .grid = bundle->grid };
    const ConvRows rows = conv_frame_rows (out, &place);

    plane->rows = rows.data;
    plane->stride = (gint) rows.stride;
  }
}

/* With finer levels, the lowest byte of a code is its residual. */
void
conv_pixel_aim_at_residuals (ConvPixelTarget *target, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *out)
{
  ConvPixelPlane *plane = target->planes;

  for (guint left = target_planes (plan, bundle); left;
      left = conv_rest_of (left), plane++)
    plane->rows += out->to_residual[conv_first_of (left)];
  target->constants[0] = target->constants[1] = 0;
  for (gint i = 0; i < bundle->n_channels; i++) {
    const gfloat constant = target->finishes[i].bias * target->levels;

    target->constants[i / 2] |=
        (guint32) conv_residual (constant, target->levels - 1) << i % 2 * 16;
  }
  target->levels *= CONV_RESIDUAL_STEPS;
  target->unit = 1;
}
