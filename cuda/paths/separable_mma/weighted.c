/* SPDX-License-Identifier: MIT */

/* separable_mma with a weight for each sample. */

#include "cuda/blend/weight_planes.h"
#include "cuda/common/binding.h"
#include "cuda/paths/separable_mma/batch.h"

#define LAST_TERM 3

/* Under alpha, as a share of opaque. At a weight of 1/16 it moves a result by
 * up to 0.016 code. A smaller one would be a subnormal half. */
#define ALPHA_FLOOR 0x1p-18

/* Far below the product of any tap and any weight in half precision. */
#define BLACK_WEIGHT 0x1p-70

extern const ConvCudaImage conv_weighted_mma_images[];

/* A frame, or a field. */
typedef struct {
  ConvMmaBatch batch;
  ConvCudaWeights weights;
} Picture;

typedef struct {
  ConvCudaState parent;
  Picture pictures[CONV_MAX_FIELDS];
} State;

static void
reset (ConvCudaState *state)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    Picture *picture = &((State *) state)->pictures[i];

    conv_mma_batch_reset (&picture->batch, state);
    conv_cuda_weights_reset (&picture->weights);
  }
}

/* With a region, alpha keeps its scale, which saves a rounding. */
static ConvSeparableMmaAlpha
describe_alpha (
    const ConvPlan *plan, const ConvPlaneOperation *op, gboolean has_region)
{
  const gboolean is_weight = op->alpha != CONV_NO_CHANNEL;
  const gdouble opaque = has_region ? G_MAXUINT8 : CONV_SEPARABLE_MMA_OPAQUE;

  return (ConvSeparableMmaAlpha) {
    .is_weight = is_weight,
    .rotation = op->alpha == 0 ? 8 : 0,
    .scale = conv_half_pair (opaque / G_MAXUINT8),
    .floor = conv_half_pair (
        is_weight && plan->has_alpha_floor ? opaque * ALPHA_FLOOR : 0),
  };
}

/* A color's term counts from the middle code, and has the sum of the row's taps
 * as a factor. The last of four terms has neither. */
static void
describe_term (ConvMmaBatch *batch, const ConvPlaneOperation *op, gint term,
    const ConvHalfTaps *taps)
{
  ConvSeparableMmaPlane *plane = &batch->params.planes[batch->n_planes];
  ConvSeparableMmaAlpha *alpha = &batch->params.alpha;
  const gint channel = (term + alpha->rotation / 8) % CONV_CHANNEL_PERIOD;
  const ConvLevels *levels = &op->levels[channel];
  const gboolean is_gray = (op->gray_channels >> channel & 1) != 0;
  const gdouble share = is_gray ? op->gray_weights[channel] : 1;
  const gint origin = term < LAST_TERM ? conv_half_middle (op) : 0;
  const gdouble factor = term < LAST_TERM ? taps->across.sum : 1;

  plane->offset[term] =
      (gfloat) (share * conv_levels_fold (levels, origin, 1).offset);
  plane->gain[term] = (gfloat) (share * levels->gain / factor);
  plane->source_gain[term] = (gfloat) (factor * taps->down.sum *
      op->filter.source_gain / op->filter.gain);
  batch->params.gray_channels |= is_gray << term;
  alpha->black[term] = (gfloat) (BLACK_WEIGHT *
      (term < LAST_TERM ? factor * (levels->zero - origin) : 1));
}

static void
describe (const ConvPlan *plan, ConvMmaBatch *batch,
    const ConvPlaneOperation *op, ConvSeparableMmaShape shape,
    const ConvHalfTaps *taps)
{
  const gboolean has_region = shape.has_region;
  ConvSeparableMmaPlane *plane = &batch->params.planes[batch->n_planes];

  /* The test for an opaque tile reads all of it. */
  conv_separable_mma_describe_input (
      plane, op, has_region ? 0 : conv_separable_mma_halo (shape.bands));
  conv_separable_mma_place_taps (plane, op, 0, taps);
  plane->weight_scale = (gfloat) (1 / taps->across.sum);
  batch->prefix = has_region ? "region" : "alpha";
  batch->params.alpha = describe_alpha (plan, op, has_region);
  batch->params.gray_channels = 0;
  for (gint term = 0; term <= LAST_TERM; term++)
    describe_term (batch, op, term, taps);
  /* Alpha is then no quotient, so no factor cancels. */
  if (!has_region)
    plane->gain[LAST_TERM] *= (gfloat) (op->filter.gain / taps->down.sum *
        G_MAXUINT8 / CONV_SEPARABLE_MMA_OPAQUE);
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  Picture *picture = &((State *) state)->pictures[op->grid.field];
  ConvMmaBatch *batch = &picture->batch;
  ConvSeparableMmaShape shape;
  ConvHalfTaps taps;

  if (!(op->features &
          (CONV_FEATURE_ALPHA_WEIGHTS | CONV_FEATURE_REGION_WEIGHTS)))
    return conv_decline (reason, "it needs weights");
  if (op->plane.kept != CONV_NO_CHANNEL)
    return conv_decline (reason, "it cannot keep a channel as it is");
  if (!conv_mma_batch_try (batch, state, op, &shape, reason))
    return FALSE;
  if (!conv_half_round_weighted_taps (&op->plane, shape.has_region, &taps))
    return conv_decline (reason, "half precision would not be accurate enough");
  describe (state->plan, batch, &op->plane, shape, &taps);
  conv_mma_batch_add (batch, &op->plane, shape);
  if (shape.has_region)
    conv_cuda_weights_add (
        &picture->weights, op, op->plane.channels == 2 ? 2 : 1);
  return TRUE;
}

static gboolean
weigh (Picture *picture, const ConvCudaJob *job, GError **error)
{
  ConvMmaBatch *batch = &picture->batch;

  if (!batch->shape.has_region)
    return TRUE;
  if (!conv_cuda_weights_update (
          &picture->weights, job->blend, job->weights, error))
    return FALSE;
  for (gint i = 0; i < batch->n_planes; i++) {
    const ConvRows rows = conv_cuda_weights_rows (
        &picture->weights, &batch->ops[i]->geometry.grid);

    batch->params.planes[i].weights = rows.data;
    batch->params.planes[i].weights_stride = (gint) rows.stride;
  }
  return TRUE;
}

static gboolean
launch (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    Picture *picture = &((State *) state)->pictures[i];

    if (picture->batch.n_planes > 0 &&
        !(weigh (picture, job, error) &&
            conv_mma_batch_launch (
                &picture->batch, &state->module, job, error)))
      return FALSE;
  }
  return TRUE;
}

static void
free_state (ConvCudaState *state)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_cuda_weights_clear (
        &((State *) state)->pictures[i].weights, state->device);
}

const ConvCudaPath conv_cuda_path_weighted_mma = {
  .parent = {
    .name = "weighted_mma",
    .handles = CONV_FEATURE_ALPHA_WEIGHTS | CONV_FEATURE_REGION_WEIGHTS | CONV_FEATURE_GRAY_MIX | CONV_FEATURE_RESIDUALS,
    .weighs_cheaply = CONV_WEIGHT_ALPHA,
  },
  .images = conv_weighted_mma_images,
  .state_size = sizeof (State),
  .alignment = { CONV_CUDA_PLANE_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept,
  .launch = launch,
  .reset = reset,
  .free = free_state,
};
