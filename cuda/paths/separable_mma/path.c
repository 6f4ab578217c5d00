/* SPDX-License-Identifier: MIT */

/* Both passes of a separable filter in one kernel, on the tensor cores. */

#include "cuda/common/binding.h"
#include "cuda/paths/separable_mma/batch.h"

extern const ConvCudaImage conv_separable_mma_images[];

typedef struct {
  ConvCudaState parent;
  ConvMmaBatch batches[CONV_MAX_FIELDS];
} State;

static void
reset (ConvCudaState *state)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++)
    conv_mma_batch_reset (&((State *) state)->batches[i], state);
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  ConvMmaBatch *batch = &((State *) state)->batches[op->grid.field];
  ConvSeparableMmaShape shape;

  if (!conv_mma_batch_try (batch, state, op, &shape, reason))
    return FALSE;
  if (!conv_separable_mma_describe (
          &batch->params.planes[batch->n_planes], &op->plane))
    return conv_decline (reason, "half precision would not be accurate enough");
  batch->prefix = shape.sample_bytes == 1 ? "bytes" : "words";
  batch->params.gray_channels = (gint) op->plane.gray_channels;
  conv_mma_batch_add (batch, &op->plane, shape);
  return TRUE;
}

static gboolean
launch_batches (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  for (gint i = 0; i < CONV_MAX_FIELDS; i++) {
    ConvMmaBatch *batch = &((State *) state)->batches[i];

    if (batch->n_planes > 0 &&
        !conv_mma_batch_launch (batch, &state->module, job, error))
      return FALSE;
  }
  return TRUE;
}

const ConvCudaPath conv_cuda_path_separable_mma = {
  .parent = {
    .name = "separable_mma",
    .handles = CONV_FEATURE_WORDS | CONV_FEATURE_PACKED_422 |
        CONV_FEATURE_GRAY_MIX | CONV_FEATURE_RESIDUALS,
  },
  .images = conv_separable_mma_images,
  .state_size = sizeof (State),
  .alignment = { CONV_CUDA_PLANE_ALIGNMENT, CONV_CUDA_PLANE_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept,
  .launch = launch_batches,
  .reset = reset,
};
