/* SPDX-License-Identifier: MIT */

#include "core/general/stages.h"

#include <string.h>

#include "core/general/bind.h"

void
conv_stages_reset (ConvStages *stages)
{
  stages->count = 0;
  if (stages->taps)
    g_array_set_size (stages->taps, 0);
}

void
conv_stages_clear (ConvStages *stages)
{
  g_clear_pointer (&stages->taps, g_array_unref);
}

/* Returns where the taps start in the pool. Channels mostly share theirs. */
static gint
add_taps (ConvStages *stages, const ConvTaps *taps)
{
  const gint first = (gint) stages->taps->len;
  const gint count = conv_taps_count (taps);
  gfloat *pool =
      (gpointer) g_array_set_size (stages->taps, first + count)->data;

  for (gint i = 0; i < count; i++)
    pool[first + i] = (gfloat) taps->weights[i];
  for (gint i = 0; i < stages->count; i++) {
    const ConvPass *other = &stages->at[i].pass;

    if (other->columns * other->rows == count &&
        memcmp (pool + other->first_tap, pool + first, count * sizeof *pool) ==
            0) {
      g_array_set_size (stages->taps, first);
      return other->first_tap;
    }
  }
  return first;
}

static ConvStage *
add_stage (ConvStages *stages, ConvStageKind kind, gint input, ConvSize size)
{
  ConvStage *stage = &stages->at[stages->count++];

  *stage = (ConvStage) {
    .kind = kind,
    .size = size,
    .input = input,
    .addend = CONV_NO_STAGE,
    .cross = CONV_NO_STAGE,
    .weight = CONV_NO_STAGE,
    .group = CONV_NO_STAGE,
  };
  return stage;
}

/* This and the next functions return the work plane that holds their result. */
static gint
add_pass (ConvStages *stages, gint input, const ConvTaps *taps,
    ConvBorder border, gdouble beyond, ConvSize size)
{
  if (taps == &conv_taps_identity)
    return input;

  const gint index = stages->count;
  const ConvPass pass = {
    .columns = taps->columns,
    .rows = taps->rows,
    .left = taps->left,
    .top = taps->top,
    .first_tap = add_taps (stages, taps),
    .border = border,
    .beyond = (gfloat) beyond,
    .gain = 1,
  };

  add_stage (stages, CONV_STAGE_CONVOLVE, input, size)->pass = pass;
  return index;
}

static gint
add_filter (
    ConvStages *stages, gint input, const ConvFilter *filter, gdouble beyond)
{
  ConvSize between = filter->out;

  if (filter->down != &conv_taps_identity)
    between.height = stages->at[input].size.height;

  const gint rows =
      add_pass (stages, input, filter->across, filter->border, beyond, between);
  const gint result = add_pass (stages, rows, filter->down, filter->border,
      beyond * conv_taps_sum (filter->across), filter->out);
  ConvStage *last = &stages->at[result];

  last->pass.gain = filter->gain;
  last->pass.addend_gain = filter->source_gain;
  if (filter->source_gain != 0)
    last->addend = input;
  return result;
}

/* From filter `first` on. */
static gint
add_filters (ConvStages *stages, gint input, const ConvFilters *filters,
    gint first, gdouble beyond)
{
  for (gint i = first; i < MIN (filters->count, CONV_MAX_FILTERS); i++)
    input = add_filter (stages, input, &filters->at[i], beyond);
  return input;
}

/* An operation whose stages are being added. Its members are work planes, or
 * CONV_NO_STAGE. */
typedef struct {
  ConvStages *stages;
  const ConvOperation *op;
  gint region;          /* the weights of the mask */
  gint filtered_region; /* those, through `filters` */
  const ConvFilters *filters;
  gint filtered_alpha; /* times `region` before the filters */
} Builder;

static gint
add_load (const Builder *builder, const ConvChannel *channel)
{
  const gint region =
      channel->filters.count > 0 ? builder->region : CONV_NO_STAGE;

  add_stage (builder->stages, CONV_STAGE_LOAD, region, builder->op->in)
      ->channel = channel;
  return builder->stages->count - 1;
}

static gboolean
filters_equal (const ConvFilters *a, const ConvFilters *b)
{
  return a->count == b->count && conv_filter_equal (&a->at[0], &b->at[0]) &&
      (a->count < 2 || conv_filter_equal (&a->at[1], &b->at[1]));
}

/* What the channel's result is divided by. */
static gint
find_weight (Builder *builder, const ConvChannel *channel)
{
  if (channel->source.alpha != CONV_NO_COMPONENT)
    return builder->filtered_alpha;
  if (builder->region == CONV_NO_STAGE || channel->filters.count == 0)
    return CONV_NO_STAGE;
  if (!builder->filters ||
      !filters_equal (builder->filters, &channel->filters)) {
    builder->filters = &channel->filters;
    builder->filtered_region =
        add_filters (builder->stages, builder->region, &channel->filters, 0, 1);
  }
  return builder->filtered_region;
}

/* Returns the work plane of its filtered values. */
static gint
add_channel (Builder *builder, const ConvChannel *channel)
{
  ConvStages *stages = builder->stages;
  const ConvFilters *filters = &channel->filters;
  const gdouble beyond =
      conv_component_floor (stages->plan, channel->source.components[0]);
  /* A magnitude's two values come from the same blurred picture. */
  const gint n_shared = MIN (filters->count, channel->cross.count) > 0 &&
      conv_filter_equal (&filters->at[0], &channel->cross.at[0]) &&
      conv_size_equal (filters->at[0].out, channel->cross.at[0].out);
  const gint weight = find_weight (builder, channel);
  gint shared = add_load (builder, channel);

  if (n_shared > 0)
    shared = add_filter (stages, shared, &filters->at[0], beyond);

  const gint value = add_filters (stages, shared, filters, n_shared, beyond);
  const gint cross = channel->finish.response == CONV_RESPONSE_MAGNITUDE
      ? add_filters (stages, shared, &channel->cross, n_shared, beyond)
      : CONV_NO_STAGE;
  ConvStage *store =
      add_stage (stages, CONV_STAGE_STORE, value, builder->op->out);

  store->channel = channel;
  store->cross = cross;
  store->weight = weight;
  return value;
}

static void
group_stores (ConvStages *stages, gint first, gboolean together)
{
  for (gint i = together ? stages->count - 1 : first; i < stages->count; i++) {
    if (stages->at[i].kind == CONV_STAGE_STORE)
      stages->at[i].group = together ? first : i;
  }
}

void
conv_stages_add (
    ConvStages *stages, const ConvPlan *plan, const ConvOperation *op)
{
  const gint first = stages->count;
  const gint last = op->n_computed - 1;
  Builder builder = { .stages = stages, .op = op, .region = CONV_NO_STAGE };

  stages->plan = plan;
  if (!stages->taps)
    stages->taps = g_array_new (FALSE, FALSE, sizeof (gfloat));
  if (op->features & CONV_FEATURE_REGION_WEIGHTS) {
    builder.region = first;
    add_stage (stages, CONV_STAGE_WEIGH, CONV_NO_STAGE, op->in)->channel =
        op->channels;
  }
  /* If there is alpha it is the last computed channel, and others may need it.
   */
  if (last >= 0)
    builder.filtered_alpha = add_channel (&builder, &op->channels[last]);
  for (gint i = 0; i < last; i++)
    add_channel (&builder, &op->channels[i]);
  for (gint i = op->n_computed; i < op->n_channels; i++)
    add_stage (stages, CONV_STAGE_STORE, CONV_NO_STAGE, op->out)->channel =
        &op->channels[i];
  group_stores (stages, first, plan->weights != 0);
}
