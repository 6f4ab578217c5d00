/* SPDX-License-Identifier: MIT */

#include "cuda/strip/batch.h"

#include "cuda/common/segments.h"

/* Beyond these a squared sum could overflow, or lose its value, in float32. */
#define MOST_GAIN 0x1p30
#define LEAST_KERNEL_GAIN 0x1p-30

/* Up to this many codes for the amplitude, weights in half precision change a
 * result by no more than the bounds allow for. */
#define MOST_CODES_FOR_HALVES 160

/* Of a listed segment. Several blocks share a long one. */
#define MAX_LISTED_STEPS 64

void
conv_strip_reset (ConvCudaState *state)
{
  ConvStripState *self = (ConvStripState *) state;

  self->n_pieces = 0;
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_cuda_weights_reset (&self->weights[i]);
}

void
conv_strip_free (ConvCudaState *state)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_cuda_weights_clear (
        &((ConvStripState *) state)->weights[i], state->device);
}

/* All channels are divided by the same filtered weight. Only alpha can differ
 * from the first. */
static gboolean
can_share_region (const ConvSteps *steps)
{
  const gint last = steps->op->n_computed - 1;

  return !(steps->op->features & CONV_FEATURE_REGION_WEIGHTS) ||
      steps->op->channels[last].filters.count == 0 ||
      ((steps->blurred >> last & 1) == (steps->blurred & 1) &&
          (steps->convolved >> last & 1) == (steps->convolved & 1));
}

gboolean
conv_strip_find_steps (const ConvStripState *state, const ConvOperation *op,
    ConvSteps *steps, const gchar **reason)
{
  if (!conv_steps_find (steps, state->parent.plan, op))
    return conv_decline (
        reason, "it takes one separable filter and one kernel of up to 5x5");
  if (!can_share_region (steps))
    return conv_decline (
        reason, "with a region's weight, alpha needs the colors' filters");

  const gdouble kernel = conv_steps_kernel_gain (steps);
  const gdouble blur = steps->blur ? conv_filter_whole_gain (steps->blur) : 1;

  if (kernel * blur > MOST_GAIN || (steps->cross && kernel < LEAST_KERNEL_GAIN))
    return conv_decline (reason, "the gain would overflow its sums");
  return TRUE;
}

/* Operations share their weights, so the first decides for all. */
static gboolean
needs_float_weights (const ConvPlan *plan)
{
  const ConvChannel *first = plan->operations[0].channels;
  const ConvSteps steps = { plan, plan->operations };

  return conv_steps_value_range (&steps, 0).amplitude *
          fabsf (first->finish.gain) >
      MOST_CODES_FOR_HALVES ||
      plan->out.components[0].coding.max > G_MAXUINT8;
}

ConvStripWish
conv_strip_wish (const ConvStripState *state, const ConvSteps *steps)
{
  return (ConvStripWish) {
    .channels = (1U << steps->op->n_channels) - 1,
    .blur_scale = 1,
    .has_float_weights = needs_float_weights (steps->plan),
    .has_ties = TRUE,
    .has_residuals = state->parent.writes_residuals,
  };
}

gboolean
conv_strip_accept_constants (
    ConvStripState *state, const ConvOperation *op, const gchar **reason)
{
  ConvStripHostPiece *luma = &state->pieces[MAX (state->n_pieces - 1, 0)];

  /* A field may have more rows of chroma than go with its luma. */
  if (state->n_pieces == 0 || luma->op != op - 1 ||
      (op->grid.field_shift && !(op->features & CONV_FEATURE_PART_OF_PLANE)))
    return conv_decline (reason, "it needs a filter");
  conv_strip_piece_add_chroma (luma, state->parent.plan, op);
  return TRUE;
}

gdouble
conv_strip_weights_bytes (const ConvPlan *plan)
{
  const ConvLayout *layout = &plan->in;
  const ConvGrid *chroma =
      &layout->components[MIN (layout->n_components - 1, 1)].grid;
  const gint shift = chroma->x_shift + chroma->y_shift;
  const gdouble planes = shift > 0 ? 1 + 1.0 / (1 << shift) : 1;

  if (!(plan->weights & CONV_WEIGHT_REGION))
    return 0;
  return planes * layout->width * layout->height *
      (needs_float_weights (plan) ? 4 : 2);
}

void
conv_strip_add_pieces (
    ConvStripState *state, gint count, const ConvSteps *steps)
{
  const ConvOperation *op = steps->op;

  state->n_pieces += count;
  if (op->features & CONV_FEATURE_REGION_WEIGHTS)
    conv_cuda_weights_add (&state->weights[op->grid.field], op,
        needs_float_weights (steps->plan) ? 0 : 1);
}

gboolean
conv_strip_bind (ConvStripState *state, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    if (!conv_cuda_weights_update (
            &state->weights[i], job->blend, job->weights, error))
      return FALSE;
  }
  for (gint i = 0; i < state->n_pieces; i++) {
    const ConvGrid *grid = &state->pieces[i].op->grid;

    conv_strip_piece_bind (&state->pieces[i], job,
        conv_cuda_weights_rows (&state->weights[grid->field], grid));
  }
  return TRUE;
}

/* With `wanted` steps for a block, as far as the pace allows. */
static void
cut_runs (gint longest, gint wanted, ConvStripPace pace, ConvStripWalk *walk,
    ConvCudaLaunch *launch)
{
  walk->piece.steps = MIN (conv_round_up (wanted, pace.multiple), pace.most);
  launch->grid[1] = conv_divide_up (longest, walk->piece.steps);
}

/* The shortest segments with which all blocks are resident at once. Shorter
 * ones would add a second wave, and each repeats the warm-up. */
static void
size_frame (ConvStripPace pace, gint blocks, ConvStripWalk *walk,
    ConvCudaLaunch *launch)
{
  const ConvRect cells = conv_rect_cells (walk->piece.target.window,
      (ConvSize) {
          conv_strip_advance (walk->piece.kernel_radius), CONV_STRIP_STEP });

  launch->grid[0] = cells.width;
  cut_runs (cells.height,
      conv_divide_up (cells.height, MAX (blocks / cells.width, 1)), pace, walk,
      launch);
}

/* Blocks that would be idle share the listed segments, while that is worth a
 * warm-up. */
static void
size_list (ConvStripPace pace, gint blocks, ConvStripWalk *walk,
    ConvCudaLaunch *launch)
{
  const gint sharers = MAX (blocks / walk->n_listed, 1);
  gint longest = 1;

  for (gint i = 0; i < walk->n_listed; i++)
    longest = MAX (
        longest, walk->listed[i].last_step - walk->listed[i].first_step + 1);
  launch->grid[0] = walk->n_listed;
  cut_runs (longest, MAX (conv_divide_up (longest, sharers), pace.warm_up / 2),
      pace, walk, launch);
}

static gint
list_segments (const ConvStripHostPiece *piece, ConvStripPace pace, gint blocks,
    const ConvCudaJob *job, ConvListedSegment *list)
{
  const ConvStrips plane = { piece->op->grid,
    conv_strip_advance (piece->params.kernel_radius),
    CONV_STRIP_STEP * pace.warm_up };
  const ConvSegmentWish wish = { job->mask, job->scope, &plane, 1,
    CLAMP (blocks, CONV_STRIP_MAX_LISTED / 4, CONV_STRIP_MAX_LISTED),
    MAX_LISTED_STEPS };

  return conv_segments_list (&wish, list);
}

gboolean
conv_strip_size_walk (ConvStripState *state, gint index, ConvStripPace pace,
    const ConvCudaJob *job, ConvStripWalk *walk, ConvCudaLaunch *launch,
    GError **error)
{
  const ConvStripHostPiece *piece = &state->pieces[index];
  gint blocks = 0;

  walk->piece = piece->params;
  walk->n_listed = launch->grid[0] = 0;
  if (conv_rect_is_empty (walk->piece.target.window))
    return TRUE;
  if (!conv_cuda_module_count_blocks (
          &state->parent.module, launch, &blocks, error))
    return FALSE;
  walk->n_listed = list_segments (piece, pace, blocks, job, walk->listed);
  if (walk->n_listed > 0)
    size_list (pace, blocks, walk, launch);
  else
    size_frame (pace, blocks, walk, launch);
  return TRUE;
}

gboolean
conv_strip_launch_walk (ConvStripState *state, const ConvCudaLaunch *launch,
    ConvStripWalk *params, gboolean *follows, GError **error)
{
  if (launch->grid[0] == 0)
    return TRUE;
  /* A partial piece writes back what it read of other pieces' bytes. */
  params->is_independent = *follows && !params->piece.target.is_partial;
  *follows = TRUE;
  return conv_cuda_module_launch (&state->parent.module, launch, params, error);
}
