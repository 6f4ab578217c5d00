/* SPDX-License-Identifier: MIT */

#include "cuda/paths/pixel/formats.h"

/* The most bytes of a pixel with which a group fits a pair of words. */
#define NARROW_BYTES 2

static gboolean
has_map (const ConvChannel *channel)
{
  return channel->source.map.kind != CONV_MAP_NONE;
}

/* The last of the operation's color maps, or NULL. */
static const ConvSource *
find_map_source (const ConvOperation *op)
{
  for (gint i = op->n_computed - 1; i >= 0; i--) {
    if (has_map (&op->channels[i]))
      return &op->channels[i].source;
  }
  return NULL;
}

/* An input that is not read repeats the first. Constants alone read none. */
static gint
input_component (const ConvOperation *op, gint input)
{
  const ConvSource *colors = find_map_source (op);
  /* With a map, only the last channel can be alpha. */
  const gint channel = colors ? op->n_computed - 1 : input;

  if (colors && input < 3)
    return colors->components[input];
  if (channel > 0 && channel < op->n_computed &&
      !has_map (&op->channels[channel]))
    return op->channels[channel].source.components[0];
  return op->channels[0].source.components[0];
}

static ConvMap
find_map (const ConvOperation *op)
{
  const ConvSource *colors = find_map_source (op);
  ConvMap map = op->channels[0].source.map;

  if (!colors)
    return map;
  /* The luminance of gray is the input itself. */
  if (map.kind == CONV_MAP_NONE)
    map = (ConvMap) { .kind = CONV_MAP_MIX, .weights = { 1, 0, 0 } };
  map.least_sum = colors->map.least_sum;
  return map;
}

const gchar *
conv_pixel_reader_name (const ConvPixelSource *source, const ConvOperation *op)
{
  const gint step = source->inputs[0].step;

  if (step <= NARROW_BYTES || op->n_computed == 0)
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
describe_source (const ConvPlan *plan, const ConvOperation *op)
{
  const ConvComponent *lead = &plan->in.components[input_component (op, 0)];
  ConvPixelSource source = {
    .width = op->in.width,
    .height = op->in.height,
    .code_bits = lead->coding.max << lead->coding.shift,
    .word_bits = (lead->coding.max << lead->coding.shift) *
        (lead->coding.type == CONV_SAMPLE_U16 ? 0x10001U : 0x1010101U),
    .scale = ldexpf (1, -lead->coding.shift),
    .map = find_map (op),
  };

  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const ConvComponent *component =
        &plan->in.components[input_component (op, i)];

    source.inputs[i] = describe_input (component, lead);
    source.starts[i] =
        -0x1p23F * source.scale - (gfloat) component->coding.zero;
  }
  return source;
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
    const ConvOperation *op, gint channel)
{
  const ConvChannel *own = &op->channels[channel];
  const ConvCoding *coding = &conv_plan_target (plan, own)->coding;
  const guint planes = conv_plan_target_planes (plan, op);
  const ConvFinish *finish = &own->finish;

  for (guint left = own->targets; left; left = conv_rest_of (left)) {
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

ConvPixelEnds
conv_pixel_describe (const ConvPlan *plan, const ConvOperation *op)
{
  ConvPixelEnds ends = { .source = describe_source (plan, op) };
  ConvPixelTarget *target = &ends.target;

  target->n_planes = __builtin_popcount (conv_plan_target_planes (plan, op));
  for (gint i = 0; i < op->n_channels; i++)
    describe_channel (target, plan, op, i);
  return ends;
}

void
conv_pixel_bind (ConvPixelEnds *ends, const ConvPlan *plan,
    const ConvOperation *op, const ConvCudaJob *job)
{
  ConvPixelPlane *plane = ends->target.planes;

  ends->target.window = conv_grid_window (&op->grid, job->pixels);
  for (gint i = 0; i < CONV_MAX_CHANNELS; i++) {
    const gint component = input_component (op, i);
    ConvPixelInput *input = &ends->source.inputs[i];

    input->view = conv_frame_view (job->in, &plan->in, component);
    input->rows =
        conv_frame_rows (job->in, &plan->in.components[component]).data;
    input->stride = (gint) input->view.step_y;
  }
  for (guint left = conv_plan_target_planes (plan, op); left;
      left = conv_rest_of (left), plane++) {
    const ConvComponent place = { .plane = conv_first_of (left),
      .grid = op->grid };
    const ConvRows rows = conv_frame_rows (job->out, &place);

    plane->rows = rows.data;
    plane->stride = (gint) rows.stride;
  }
}

/* With finer levels, the lowest byte of a code is its residual. */
void
conv_pixel_aim_at_residuals (ConvPixelTarget *target, const ConvPlan *plan,
    const ConvOperation *op, const ConvFrame *out)
{
  ConvPixelPlane *plane = target->planes;

  for (guint left = conv_plan_target_planes (plan, op); left;
      left = conv_rest_of (left), plane++)
    plane->rows += out->to_residual[conv_first_of (left)];
  target->constants[0] = target->constants[1] = 0;
  for (gint i = 0; i < op->n_channels; i++) {
    const gfloat constant = target->finishes[i].bias * target->levels;

    target->constants[i / 2] |=
        (guint32) conv_residual (constant, target->levels - 1) << i % 2 * 16;
  }
  target->levels *= CONV_RESIDUAL_STEPS;
  target->unit = 1;
}
