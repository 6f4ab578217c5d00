/* SPDX-License-Identifier: MIT */

#include "core/plan/classify.h"

/* Sums of codes then stay far inside an int32, and inside the range that tuned
 * paths may scale their floats to. */
#define MAX_WHOLE_GAIN 0x1p20

static gboolean
share_rows (const ConvComponent *a, const ConvComponent *b)
{
  return a->plane == b->plane && a->step == b->step &&
      conv_grid_equal (&a->grid, &b->grid) &&
      a->coding.type == b->coding.type && a->coding.max == b->coding.max &&
      a->coding.shift == b->coding.shift;
}

static gboolean
makes_gray (const ConvChannel *channel)
{
  return conv_rest_of (channel->targets) != 0;
}

/* Whether the channel's samples lie in the output where they lay in the input.
 * That holds for gray from packed RGB bytes too: mixing colors and filtering
 * commute, so a path may filter each color where it lies, and mix last. */
static gboolean
stays_in_place (const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvSource *source = &channel->source;
  const ConvComponent *in = &plan->in.components[source->components[0]];
  const ConvComponent *out = conv_plan_target (plan, channel);

  if (!share_rows (in, out))
    return FALSE;
  if (!makes_gray (channel))
    return source->map.kind == CONV_MAP_NONE && in->offset == out->offset;
  return !conv_source_is_signed (source) && !source->map.is_yuv &&
      out->coding.type == CONV_SAMPLE_U8 && out->step >= 3;
}

/* What keeps it from being a plane operation, as far as single channels show.
 */
static ConvFeatures
find_obstacles (const ConvPlan *plan, const ConvOperation *op)
{
  ConvFeatures features =
      op->n_computed < op->n_channels ? CONV_FEATURE_CONSTANTS : 0;

  if (plan->weights && !plan->smooths)
    features |= CONV_FEATURE_WEIGHTS_WITHOUT_MEAN;
  /* The chroma of packed 4:2:2 comes straight after its luma. */
  if (op > plan->operations && op[-1].grid.unit_shift > 0)
    features |= CONV_FEATURE_PART_OF_PLANE;
  if (op->grid.unit_shift > 0 && op[1].n_computed == 0)
    features |= CONV_FEATURE_CONSTANTS;
  for (gint i = 0; i < op->n_computed; i++) {
    const ConvChannel *channel = &op->channels[i];

    if (MAX (channel->filters.count, channel->cross.count) > 1)
      features |= CONV_FEATURE_TWO_FILTERS;
    if (!stays_in_place (plan, channel))
      features |= CONV_FEATURE_CONVERSION;
  }
  return features;
}

static ConvLevels
find_levels (const ConvPlan *plan, const ConvChannel *channel)
{
  return (ConvLevels) {
    .zero = plan->in.components[channel->source.components[0]].coding.zero,
    .response = channel->finish.response,
    .gain = channel->finish.gain,
    .offset = (gfloat) conv_plan_target (plan, channel)->coding.zero +
        channel->finish.bias,
  };
}

/* Gives the channel's samples of the period its levels. */
static void
place_levels (
    ConvPlaneOperation *plane, const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvComponent *target = conv_plan_target (plan, channel);
  const gint bytes = conv_sample_bytes (&target->coding);

  for (gint i = target->offset / bytes; i < CONV_CHANNEL_PERIOD;
      i += target->step / bytes)
    plane->levels[i] = find_levels (plan, channel);
}

/* A fourth target is a byte of padding, which may hold anything. */
static void
place_gray (
    ConvPlaneOperation *plane, const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvSource *source = &channel->source;
  const ConvRgb mix = source->map.kind == CONV_MAP_NONE ? (ConvRgb) { 1, 0, 0 }
                                                        : source->map.weights;
  const gfloat weights[] = { mix.r, mix.g, mix.b };
  const ConvComponent *colors = conv_plan_target (plan, channel);

  for (gsize i = 0; i < G_N_ELEMENTS (weights); i++) {
    plane->gray_weights[plan->in.components[source->components[i]].offset] +=
        weights[i];
    plane->gray_channels |= 1U << colors[i].offset;
  }
}

/* A channel may differ from the first in its levels, or be alpha that is only
 * copied. Returns FALSE otherwise. */
static gboolean
place_channel (
    ConvPlaneOperation *plane, const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvComponent *target = conv_plan_target (plan, channel);
  const ConvFilter *filter = &channel->filters.at[0];
  const ConvRect tap = conv_filter_extent (filter);

  if (conv_filter_equal (filter, &plane->filter) &&
      plane->has_cross ==
          (channel->finish.response == CONV_RESPONSE_MAGNITUDE)) {
    const ConvLevels levels = find_levels (plan, channel);

    /* Three channels have the period only if they are all alike. */
    if (plane->channels == 3)
      return conv_levels_equal (&levels, &plane->levels[0]);
    place_levels (plane, plan, channel);
    return TRUE;
  }
  plane->kept = target->offset / conv_sample_bytes (&target->coding);
  plane->kept_shift = (ConvPoint) { tap.x, tap.y };
  return plane->channels == 4 && target->role == CONV_ROLE_ALPHA &&
      conv_filter_is_copy (filter);
}

/* Returns FALSE unless chroma's filter differs from luma's only across. */
static gboolean
place_422_chroma (ConvPlaneOperation *plane, const ConvPlan *plan,
    const ConvOperation *chroma)
{
  ConvFilter like_luma = plane->filter;

  if (find_obstacles (plan, chroma) != CONV_FEATURE_PART_OF_PLANE)
    return FALSE;
  plane->chroma = chroma->channels[0].filters.at[0];
  for (gint i = 0; i < chroma->n_channels; i++)
    place_levels (plane, plan, &chroma->channels[i]);
  like_luma.across = plane->chroma.across;
  if (!conv_filter_is_separable (&like_luma))
    like_luma.down = plane->chroma.down;
  return conv_filter_equal (&like_luma, &plane->chroma);
}

static gint
find_alpha (const ConvPlan *plan, const ConvChannel *channel)
{
  if (channel->source.alpha == CONV_NO_COMPONENT)
    return CONV_NO_CHANNEL;

  const ConvComponent *alpha = &plan->in.components[channel->source.alpha];

  return alpha->offset / conv_sample_bytes (&alpha->coding);
}

/* Returns FALSE if the channels are too unlike for a plane operation. */
static gboolean
make_plane (const ConvPlan *plan, ConvOperation *op)
{
  const ConvChannel *first = &op->channels[0];
  const ConvComponent *target = conv_plan_target (plan, first);
  ConvPlaneOperation *plane = &op->plane;

  *plane = (ConvPlaneOperation) {
    .channels = target->step / conv_sample_bytes (&target->coding),
    .in = op->in,
    .out = op->out,
    .geometry = *target,
    .filter = first->filters.at[0],
    .has_cross = first->finish.response == CONV_RESPONSE_MAGNITUDE,
    .cross = first->cross.at[0],
    .kept = CONV_NO_CHANNEL,
    .alpha = find_alpha (plan, first),
    .is_packed_422 = op->grid.unit_shift > 0,
  };
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
    plane->levels[i] = find_levels (plan, first);
  if (makes_gray (first))
    place_gray (plane, plan, first);
  for (gint i = 1; i < op->n_channels; i++) {
    if (!place_channel (plane, plan, &op->channels[i]))
      return FALSE;
  }
  return !plane->is_packed_422 || place_422_chroma (plane, plan, op + 1);
}

static ConvFeatures
find_plane_features (const ConvPlaneOperation *plane)
{
  ConvFeatures features = plane->gray_channels ? CONV_FEATURE_GRAY_MIX : 0;

  if (conv_filter_whole_gain (&plane->filter) *
          MAX (conv_plane_peak_gain (plane), 1) >
      MAX_WHOLE_GAIN)
    features |= CONV_FEATURE_HUGE_GAIN;
  if (plane->kept != CONV_NO_CHANNEL &&
      (!conv_size_equal (plane->in, plane->out) || plane->kept_shift.x != 0 ||
          plane->kept_shift.y != 0))
    features |= CONV_FEATURE_MOVED_COPY;
  return features;
}

static ConvFeatures
find_channel_features (const ConvPlan *plan, const ConvChannel *channel)
{
  const ConvComponent *in = &plan->in.components[channel->source.components[0]];
  const ConvComponent *out = conv_plan_target (plan, channel);
  ConvFeatures features =
      out->grid.unit_shift > 0 ? CONV_FEATURE_PACKED_422 : 0;

  if (in->coding.type != CONV_SAMPLE_U8 || out->coding.type != CONV_SAMPLE_U8)
    features |= CONV_FEATURE_WORDS;
  for (gint i = 0; i < MIN (channel->filters.count, CONV_MAX_FILTERS); i++) {
    if (!conv_filter_is_separable (&channel->filters.at[i]))
      features |= CONV_FEATURE_MATRIX;
  }
  if (channel->source.alpha != CONV_NO_COMPONENT)
    features |= CONV_FEATURE_ALPHA_WEIGHTS;
  if (plan->weights & CONV_WEIGHT_REGION && channel->filters.count > 0)
    features |= CONV_FEATURE_REGION_WEIGHTS;
  if (channel->finish.response == CONV_RESPONSE_ABSOLUTE)
    features |= CONV_FEATURE_ABSOLUTE;
  if (channel->finish.response == CONV_RESPONSE_MAGNITUDE)
    features |= CONV_FEATURE_MAGNITUDE;
  return features;
}

void
conv_plan_classify (ConvPlan *plan)
{
  for (gint i = 0; i < plan->n_operations; i++) {
    ConvOperation *op = &plan->operations[i];

    op->features = find_obstacles (plan, op);
    if (op->features == 0)
      op->features = make_plane (plan, op) ? find_plane_features (&op->plane)
                                           : CONV_FEATURE_UNLIKE_CHANNELS;
    for (gint j = 0; j < op->n_channels; j++)
      op->features |= find_channel_features (plan, &op->channels[j]);
  }
}
