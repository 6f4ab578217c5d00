/* SPDX-License-Identifier: MIT */

#include "core/general/stages.h"

#include <string.h>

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
    .alpha = CONV_NO_STAGE,
  };
  return stage;
}

/* This and the next functions return the work plane that holds their result. */
static gint
add_pass (ConvStages *stages, gint input, const ConvTaps *taps,
    ConvBorder border, ConvSize size)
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
    .gain = 1,
  };

  add_stage (stages, CONV_STAGE_CONVOLVE, input, size)->pass = pass;
  return index;
}

static gint
add_filter (ConvStages *stages, gint input, const ConvFilter *filter)
{
  ConvSize between = filter->out;

  if (filter->down != &conv_taps_identity)
    between.height = stages->at[input].size.height;

  const gint rows =
      add_pass (stages, input, filter->across, filter->border, between);
  const gint result =
      add_pass (stages, rows, filter->down, filter->border, filter->out);
  ConvStage *last = &stages->at[result];

  last->pass.gain = filter->gain;
  last->pass.addend_gain = filter->source_gain;
  if (filter->source_gain != 0)
    last->addend = input;
  return result;
}

/* From filter `first` on. */
static gint
add_filters (
    ConvStages *stages, gint input, const ConvFilters *filters, gint first)
{
  for (gint i = first; i < MIN (filters->count, CONV_MAX_FILTERS); i++)
    input = add_filter (stages, input, &filters->at[i]);
  return input;
}

/* `alpha` is the work plane that a premultiplied result is divided by. */
static gint
add_channel (ConvStages *stages, const ConvOperation *op,
    const ConvChannel *channel, gint alpha)
{
  const ConvFilters *filters = &channel->filters;
  /* A magnitude's two values come from the same blurred picture. */
  const gint n_shared = MIN (filters->count, channel->cross.count) > 0 &&
      conv_filter_equal (&filters->at[0], &channel->cross.at[0]) &&
      conv_size_equal (filters->at[0].out, channel->cross.at[0].out);
  gint shared = stages->count;

  add_stage (stages, CONV_STAGE_LOAD, CONV_NO_STAGE, op->in)->channel = channel;
  if (n_shared > 0)
    shared = add_filter (stages, shared, &filters->at[0]);

  const gint value = add_filters (stages, shared, filters, n_shared);
  const gint cross = channel->finish.response == CONV_RESPONSE_MAGNITUDE
      ? add_filters (stages, shared, &channel->cross, n_shared)
      : CONV_NO_STAGE;
  ConvStage *store = add_stage (stages, CONV_STAGE_STORE, value, op->out);

  store->channel = channel;
  store->cross = cross;
  if (channel->source.alpha != CONV_NO_COMPONENT)
    store->alpha = alpha;
  return value;
}

void
conv_stages_add (
    ConvStages *stages, const ConvPlan *plan, const ConvOperation *op)
{
  const gint last = op->n_computed - 1;
  gint alpha = CONV_NO_STAGE;

  stages->plan = plan;
  if (!stages->taps)
    stages->taps = g_array_new (FALSE, FALSE, sizeof (gfloat));
  /* If there is alpha it is the last computed channel, and others may need it.
   */
  if (last >= 0)
    alpha = add_channel (stages, op, &op->channels[last], CONV_NO_STAGE);
  for (gint i = 0; i < last; i++)
    add_channel (stages, op, &op->channels[i], alpha);
  for (gint i = op->n_computed; i < op->n_channels; i++)
    add_stage (stages, CONV_STAGE_STORE, CONV_NO_STAGE, op->out)->channel =
        &op->channels[i];
}
