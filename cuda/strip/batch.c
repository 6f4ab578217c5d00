/* SPDX-License-Identifier: MIT */

#include "cuda/strip/batch.h"

#include "core/region/tiles.h"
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
conv_strip_wish (const ConvSteps *steps)
{
  return (ConvStripWish) {
    .blur_scale = 1,
    .has_float_weights = needs_float_weights (steps->plan),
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
conv_strip_add_piece (ConvStripState *state, const ConvSteps *steps)
{
  const ConvOperation *op = steps->op;

  /* Packed luma may overwrite the chroma that the next launch writes. But along
   * a region's edges the two launches take different strips, and beside those
   * the chroma is finished. */
  if (state->n_pieces > 0 && op->features & CONV_FEATURE_PART_OF_PLANE &&
      !(steps->plan->weights & CONV_WEIGHT_REGION) &&
      state->pieces[state->n_pieces - 1].op == op - 1)
    state->pieces[state->n_pieces - 1].params.target.is_partial = FALSE;
  state->n_pieces++;
  if (op->features & CONV_FEATURE_REGION_WEIGHTS)
    conv_cuda_weights_add (&state->weights[op->grid.field], op,
        needs_float_weights (steps->plan) ? 0 : 1);
}

gboolean
conv_strip_bind (ConvStripState *state, const ConvCudaJob *job, GError **error)
{
  const ConvRect soft = state->parent.writes_residuals
      ? conv_region_shape_bounds (
            job->weights, conv_layout_rect (&state->parent.plan->out))
      : (ConvRect) { 0 };

  state->follows_piece = FALSE;
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    if (!conv_cuda_weights_update (
            &state->weights[i], job->blend, job->weights, error))
      return FALSE;
  }
  for (gint i = 0; i < state->n_pieces; i++) {
    const ConvGrid *grid = &state->pieces[i].op->grid;

    conv_strip_piece_bind (&state->pieces[i], job,
        conv_cuda_weights_rows (&state->weights[grid->field], grid), soft);
  }
  return TRUE;
}

static gboolean
gathers_sides (const ConvStripSource *source)
{
  return source->border == CONV_BORDER_MIRROR ||
      source->width % CONV_STRIP_PATCH != 0;
}

/* The shortest segments with which all blocks are resident at once. Shorter
 * ones would add a second wave, and each repeats the warm-up. */
static void
size_frame (
    gint warm_up, gint blocks, ConvStripWalk *walk, ConvCudaLaunch *launch)
{
  const ConvRect cells = conv_rect_cells (walk->piece.target.window,
      (ConvSize) { conv_strip_advance (&walk->piece), CONV_STRIP_STEP });

  walk->first_strip = cells.x;
  walk->halves_sides =
      warm_up > 0 && cells.width > 2 && gathers_sides (&walk->piece.source);
  launch->grid[0] = cells.width + 2 * walk->halves_sides;
  walk->steps =
      conv_divide_up (cells.height, MAX (blocks / launch->grid[0], 1));
  launch->grid[1] = conv_divide_up (cells.height, walk->steps);
}

/* Blocks that would be idle share the listed segments, while that is worth a
 * warm-up. */
static void
size_list (
    gint warm_up, gint blocks, ConvStripWalk *walk, ConvCudaLaunch *launch)
{
  const gint sharers = MAX (blocks / walk->n_listed, 1);
  gint longest = 1;

  for (gint i = 0; i < walk->n_listed; i++)
    longest = MAX (
        longest, walk->listed[i].last_step - walk->listed[i].first_step + 1);
  walk->steps = MAX (conv_divide_up (longest, sharers), warm_up / 2);
  walk->halves_sides = FALSE;
  launch->grid[0] = walk->n_listed;
  launch->grid[1] = conv_divide_up (longest, walk->steps);
}

static gint
list_segments (const ConvStripHostPiece *piece, gint warm_up, gint blocks,
    const ConvCudaJob *job, ConvListedSegment *list)
{
  const ConvStrips plane = { piece->op->grid,
    conv_strip_advance (&piece->params), CONV_STRIP_STEP * warm_up };
  const ConvSegmentWish wish = { job->mask, job->scope, &plane, 1,
    CLAMP (blocks, CONV_STRIP_MAX_LISTED / 4, CONV_STRIP_MAX_LISTED),
    MAX_LISTED_STEPS };

  return conv_segments_list (&wish, list);
}

static gdouble
count_work (const ConvStripPiece *piece)
{
  return conv_rect_area (piece->target.window) * piece->source.n_terms;
}

/* Of the GPU, since the pieces run side by side. Partial ones cannot. */
static gdouble
find_share (const ConvStripState *state, const ConvStripPiece *own)
{
  gdouble all = 0;

  for (gint i = 0; i < state->n_pieces; i++) {
    if (state->pieces[i].params.target.is_partial)
      return 1;
    all += count_work (&state->pieces[i].params);
  }
  return count_work (own) / all;
}

gboolean
conv_strip_launch (ConvStripState *state, gint index, gint warm_up,
    const ConvCudaJob *job, ConvCudaLaunch launch, ConvStripWalk *walk,
    GError **error)
{
  const ConvStripHostPiece *piece = &state->pieces[index];
  ConvCudaModule *module = &state->parent.module;
  gint blocks = 0;

  if (conv_rect_is_empty (piece->params.target.window))
    return TRUE;
  if (!conv_cuda_module_count_blocks (module, &launch, &blocks, error))
    return FALSE;
  blocks = (gint) (blocks * find_share (state, &piece->params));
  walk->piece = piece->params;
  warm_up += piece->params.kernel_radius > 0;
  walk->n_listed = list_segments (piece, warm_up, blocks, job, walk->listed);
  if (walk->n_listed > 0)
    size_list (warm_up, blocks, walk, &launch);
  else
    size_frame (warm_up, blocks, walk, &launch);
  /* A partial piece writes back what it read of other pieces' bytes. */
  walk->is_independent =
      state->follows_piece && !piece->params.target.is_partial;
  state->follows_piece = TRUE;
  return conv_cuda_module_launch (module, &launch, walk, error);
}
