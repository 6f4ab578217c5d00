/* SPDX-License-Identifier: MIT */

#include "cuda/strip/terms.h"

/* A term is scale * (value - middle), times the weights. */
typedef struct {
  gdouble scale, middle;
  gboolean is_divided; /* by a filtered weight */
  gdouble floor;       /* under the weight of alpha, in what is filtered */
  gdouble trace;       /* the weight of black that is added afterwards */
} Scaling;

static gboolean
weighs_by_alpha (const ConvSteps *steps)
{
  return (steps->op->features & CONV_FEATURE_ALPHA_WEIGHTS) != 0;
}

static gboolean
weighs_by_region (const ConvSteps *steps, gint channel)
{
  return steps->op->features & CONV_FEATURE_REGION_WEIGHTS &&
      steps->op->channels[channel].filters.count > 0;
}

/* Alpha is the last computed channel. If it is kept it takes no weight, and so
 * comes before the region. */
gint
conv_strip_list_terms (const ConvSteps *steps, const ConvStripWish *wish,
    gint channels[CONV_STRIP_MAX_TERMS])
{
  const gint last = steps->op->n_computed - 1;
  guint left = wish->channels & ((1U << (last + 1)) - 1);
  gint count = 0;

  if (weighs_by_alpha (steps))
    left |= 1U << last;
  if (left >> last && !weighs_by_region (steps, last)) {
    channels[count++] = last;
    left &= ~(1U << last);
  }
  if (left && weighs_by_region (steps, 0))
    channels[count++] = CONV_STRIP_REGION;
  if (left >> last)
    channels[count++] = last;
  for (left &= ~(1U << last); left; left = conv_rest_of (left))
    channels[count++] = conv_first_of (left);
  return count;
}

/* Without a floor under alpha, what is all transparent comes out black. */
static Scaling
find_scaling (const ConvSteps *steps, const ConvStripWish *wish, gint channel)
{
  const ConvValueRange range = conv_steps_value_range (steps, channel);
  const gboolean has_floor = steps->plan->has_alpha_floor;
  Scaling scaling = { CONV_STRIP_UNIT / range.amplitude, range.middle,
    weighs_by_region (steps, channel) };

  if (!weighs_by_alpha (steps))
    return scaling;
  scaling.floor = has_floor ? wish->alpha_floor : 0;
  scaling.trace = has_floor ? 0 : wish->alpha_floor;
  return scaling;
}

static gdouble
sum_taps (const gfloat *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < CONV_STRIP_KERNEL_SIDE * CONV_STRIP_KERNEL_SIDE; i++)
    sum += taps[i];
  return sum;
}

/* The filtered term gets `added`, and what the filters make of `flat`. */
static void
describe_filters (ConvStripPiece *piece, ConvStripTerm *term, gint channel,
    const ConvSteps *steps, gdouble flat, gdouble added)
{
  term->is_blurred = (steps->blurred >> channel & 1) != 0;
  term->is_convolved = (steps->convolved >> channel & 1) != 0;
  term->source_gain = 1;
  term->blur_gain *= term->is_blurred ? steps->blur->gain : 0;
  if (term->is_blurred) {
    term->source_gain = steps->blur->source_gain;
    flat *= conv_filter_flat_gain (steps->blur);
  }
  piece->uses_source |= term->source_gain != 0;
  if (!term->is_convolved)
    term->start = (gfloat) (flat + added);
  for (gint i = 0; i < 2; i++)
    term->sum_starts[i] = (gfloat) (flat * sum_taps (piece->taps[i]) + added);
}

/* `per_term` is the channel's value for a filtered term of 1, and `origin` that
 * for 0. */
static void
describe_finish (ConvStripPiece *piece, gint index, const ConvSteps *steps,
    gint channel, gdouble per_term, gdouble origin)
{
  const ConvChannel *own = &steps->op->channels[channel];
  const gint zero = conv_plan_target (steps->plan, own)->coding.zero;
  const gdouble levels = piece->target.levels;
  ConvStripChannel *out = &piece->target.channels[index];

  out->response = own->finish.response;
  out->gain = (gfloat) (own->finish.gain * per_term / levels);
  out->offset = (gfloat) (((gdouble) own->finish.bias + zero +
                              own->finish.gain * origin) /
      levels);
}

static void
describe_alpha_weight (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, Scaling scaling)
{
  ConvStripSource *source = &piece->source;
  ConvStripTerm *term = &source->terms[index];
  const gint opaque = steps->op->channels[channel].source.white;

  source->has_alpha = term->by_alpha = TRUE;
  source->alpha = term->input;
  source->alpha_scale = (gfloat) (1 / CONV_STRIP_CODE_UNIT / source->bits);
  source->alpha_floor = (gfloat) scaling.floor;
  term->beyond = (gfloat) (CONV_STRIP_UNIT * scaling.floor);
  describe_filters (
      piece, term, channel, steps, 0, CONV_STRIP_UNIT * scaling.trace);
  describe_finish (piece, index, steps, channel,
      opaque / (scaling.is_divided ? 1.0 : CONV_STRIP_UNIT),
      scaling.is_divided ? -opaque * scaling.floor
                         : -opaque * (scaling.floor + scaling.trace));
}

/* From what the kernel reads, or maps, to the source's value. */
static void
describe_reading (ConvStripTerm *term, const ConvPlan *plan,
    const ConvSource *source, Scaling scaling)
{
  const ConvCoding *coding = &plan->in.components[source->components[0]].coding;
  const gboolean is_mapped = source->map.kind != CONV_MAP_NONE;
  const gboolean has_unit =
      !source->map.is_yuv && !conv_source_is_signed (source);
  const gdouble map_scale = has_unit ? 1 / CONV_STRIP_CODE_UNIT : 1;
  const gdouble scale =
      is_mapped ? map_scale : ldexp (1 / CONV_STRIP_CODE_UNIT, -coding->shift);

  term->kind = source->map.kind;
  term->scale = (gfloat) (scaling.scale * scale);
  term->offset = (gfloat) (-scaling.scale *
      (scaling.middle + (is_mapped ? 0 : coding->zero)));
}

/* Dividing and adding the offset are then one multiply-add. */
static void
fold_gain (ConvStripTerm *term, ConvStripChannel *channel)
{
  term->blur_gain *= channel->gain;
  term->source_gain *= channel->gain;
  term->start *= channel->gain;
  channel->gain = 1;
}

static void
describe_value (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, Scaling scaling)
{
  ConvStripTerm *term = &piece->source.terms[index];
  const gdouble black = -scaling.scale * scaling.middle;

  describe_reading (
      term, steps->plan, &steps->op->channels[channel].source, scaling);
  if (term->kind == CONV_TERM_MIX) {
    const ConvRgb mix = steps->op->channels[channel].source.map.weights;

    piece->source.map.weights = (ConvRgb) { term->scale * mix.r,
      term->scale * mix.g, term->scale * mix.b };
  }
  term->beyond = (gfloat) (black * (term->by_alpha ? scaling.floor : 1));
  if (term->divisor != CONV_NO_TERM) {
    describe_filters (piece, term, channel, steps, 0, black * scaling.trace);
    describe_finish (piece, index, steps, channel,
        CONV_STRIP_UNIT / scaling.scale, scaling.middle);
    if (!term->is_convolved)
      fold_gain (term, &piece->target.channels[index]);
  } else {
    describe_filters (piece, term, channel, steps, -black, 0);
    describe_finish (piece, index, steps, channel, 1 / scaling.scale, 0);
  }
}

/* A term has the weights of those before it, and the last is its divisor. */
static void
start_term (ConvStripSource *source, gint index, const ConvStripWish *wish)
{
  ConvStripTerm *term = &source->terms[index];

  term->kind = CONV_TERM_WEIGHT;
  term->offset = CONV_STRIP_UNIT;
  term->blur_gain = (gfloat) wish->blur_scale;
  term->divisor = CONV_NO_TERM;
  if (index == 0)
    return;
  term->by_alpha = term[-1].by_alpha;
  term->by_region = term[-1].by_region;
  term->divisor =
      term[-1].kind == CONV_TERM_WEIGHT ? index - 1 : term[-1].divisor;
}

void
conv_strip_describe_term (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, const ConvStripWish *wish)
{
  ConvStripTerm *term = &piece->source.terms[index];

  start_term (&piece->source, index, wish);
  if (channel == CONV_STRIP_REGION) {
    term->by_region = TRUE;
    term->beyond = CONV_STRIP_UNIT;
    describe_filters (piece, term, 0, steps, 0, 0);
  } else if (weighs_by_alpha (steps) && channel == steps->op->n_computed - 1) {
    describe_alpha_weight (
        piece, index, channel, steps, find_scaling (steps, wish, channel));
  } else {
    describe_value (
        piece, index, channel, steps, find_scaling (steps, wish, channel));
  }
}
