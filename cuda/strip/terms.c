/* SPDX-License-Identifier: MIT */

#include "cuda/strip/terms.h"

/* A term is scale * (value - middle), times the weights. */
typedef struct {
  gdouble scale, middle;
  gdouble floor; /* under the weight of alpha, in what is filtered */
  gdouble trace; /* the weight of black that is added afterwards */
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

static gboolean
is_mapped (const ConvSteps *steps, gint channel)
{
  return steps->op->channels[channel].source.map.kind != CONV_MAP_NONE;
}

/* Alpha is the last computed channel, and comes before the others. If it is
 * kept it takes no weight, and so comes before the region too. */
gint
conv_strip_list_terms (
    const ConvSteps *steps, gint channels[CONV_STRIP_MAX_TERMS])
{
  const gint last = steps->op->n_computed - 1;
  const gboolean has_alpha = !is_mapped (steps, last); /* or one like it */
  const gboolean has_region = weighs_by_region (steps, 0);
  const gboolean is_kept = has_region && !weighs_by_region (steps, last);
  gint count = 0;

  if (is_kept)
    channels[count++] = last;
  if (has_region)
    channels[count++] = CONV_STRIP_REGION;
  if (has_alpha && !is_kept)
    channels[count++] = last;
  for (gint i = 0; i <= last - has_alpha; i++)
    channels[count++] = i;
  return count;
}

/* Without a floor under alpha, what is all transparent comes out black. */
static Scaling
find_scaling (const ConvSteps *steps, const ConvStripWish *wish, gint channel)
{
  const ConvValueRange range = conv_steps_value_range (steps, channel);
  const gboolean has_floor = steps->plan->has_alpha_floor;
  Scaling scaling = { CONV_STRIP_AMPLITUDE / range.amplitude, range.middle };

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
describe_filters (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, gdouble flat, gdouble added)
{
  ConvStripSource *source = &piece->source;
  ConvStripTerm *term = &source->terms[index];

  term->picture = CONV_NOT_BLURRED;
  term->is_convolved = (steps->convolved >> channel & 1) != 0;
  term->source_gain = 1;
  if (steps->blurred >> channel & 1) {
    term->picture = __builtin_popcount (source->blurred_terms);
    source->blurred_terms |= 1U << index;
    term->blur_gain *= steps->blur->gain;
    term->source_gain = steps->blur->source_gain;
    flat *= conv_filter_flat_gain (steps->blur);
  }
  piece->source_terms |= (guint) (term->source_gain != 0) << index;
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
  ConvStripChannel *out = &piece->target.channels[index];

  out->response = own->finish.response;
  out->gain = (gfloat) (own->finish.gain * per_term);
  out->offset =
      (gfloat) ((gdouble) own->finish.bias + zero + own->finish.gain * origin);
}

static void
describe_alpha_weight (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, Scaling scaling)
{
  ConvStripTerm *term = &piece->source.terms[index];
  const gint opaque = steps->op->channels[channel].source.white;

  piece->source.has_alpha = TRUE;
  term->kind = CONV_TERM_ALPHA;
  term->scale =
      (gfloat) CONV_STRIP_AMPLITUDE / (gfloat) (guint16) piece->source.bits;
  term->offset = term->beyond = (gfloat) (CONV_STRIP_AMPLITUDE * scaling.floor);
  describe_filters (
      piece, index, channel, steps, 0, CONV_STRIP_AMPLITUDE * scaling.trace);
  describe_finish (piece, index, steps, channel,
      opaque / (term->is_divided ? 1.0 : CONV_STRIP_AMPLITUDE),
      term->is_divided ? -opaque * scaling.floor
                       : -opaque * (scaling.floor + scaling.trace));
}

/* From what the kernel reads, or maps, to the term. A component's scale is a
 * power of two, so the bias cancels exactly. */
static void
describe_reading (ConvStripSource *source, gint index, const ConvPlan *plan,
    const ConvSource *own, Scaling scaling)
{
  const ConvCoding *coding = &plan->in.components[own->components[0]].coding;
  const ConvRgb mix = own->map.weights;
  const gfloat scale = (gfloat) scaling.scale;
  ConvStripTerm *term = &source->terms[index];

  term->kind = own->map.kind;
  term->offset = (gfloat) (-scaling.scale * scaling.middle);
  if (term->kind == CONV_TERM_MIX)
    source->map.weights =
        (ConvRgb) { scale * mix.r, scale * mix.g, scale * mix.b };
  if (term->kind != CONV_TERM_COMPONENT)
    return;
  term->scale = ldexpf (scale, -coding->shift);
  term->offset -=
      (gfloat) (scaling.scale * coding->zero + term->scale * CONV_STRIP_BIAS);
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

  describe_reading (&piece->source, index, steps->plan,
      &steps->op->channels[channel].source, scaling);
  term->beyond =
      (gfloat) (black * (piece->source.has_alpha ? scaling.floor : 1));
  if (term->is_divided) {
    describe_filters (piece, index, channel, steps, 0, black * scaling.trace);
    describe_finish (piece, index, steps, channel,
        CONV_STRIP_AMPLITUDE / scaling.scale, scaling.middle);
    if (!term->is_convolved)
      fold_gain (term, &piece->target.channels[index]);
  } else {
    describe_filters (piece, index, channel, steps, -black, 0);
    describe_finish (piece, index, steps, channel, 1 / scaling.scale, 0);
  }
}

void
conv_strip_describe_term (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, const ConvStripWish *wish)
{
  ConvStripTerm *term = &piece->source.terms[index];

  term->blur_gain = (gfloat) wish->blur_scale;
  term->is_divided =
      index > 0 && (term[-1].is_divided || conv_term_is_weight (&term[-1]));
  if (channel == CONV_STRIP_REGION) {
    term->kind = CONV_TERM_REGION;
    term->scale = term->beyond = CONV_STRIP_AMPLITUDE;
    describe_filters (piece, index, 0, steps, 0, 0);
  } else if (weighs_by_alpha (steps) && channel == steps->op->n_computed - 1) {
    describe_alpha_weight (
        piece, index, channel, steps, find_scaling (steps, wish, channel));
  } else {
    describe_value (
        piece, index, channel, steps, find_scaling (steps, wish, channel));
  }
}
