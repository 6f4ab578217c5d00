/* SPDX-License-Identifier: MIT */

/* All planes of a picture that a path takes go in one launch. */
#pragma once

#include "cuda/common/path.h"
#include "cuda/paths/separable_mma/plane.h"

typedef struct {
  const gchar *prefix;         /* of its kernel's name */
  ConvSeparableMmaShape shape; /* narrow only with a region */
  gint n_planes;
  const ConvPlaneOperation *ops[CONV_SEPARABLE_MMA_MAX_PLANES];
  ConvSeparableMmaParams params;
  ConvCudaLaunch
      launch; /* for `shape`; without threads before the first frame */
  gint ahead; /* as the kernels' code has it */
} ConvMmaBatch;

void conv_mma_batch_reset (ConvMmaBatch *batch, const ConvCudaState *state);

/* Finds the shape that the batch would have with the operation, or declines. */
gboolean conv_mma_batch_try (const ConvMmaBatch *batch,
    const ConvCudaState *state, const ConvOperation *op,
    ConvSeparableMmaShape *shape, const gchar **reason);

/* Once the next plane of its parameters is filled in. */
void conv_mma_batch_add (ConvMmaBatch *batch, const ConvPlaneOperation *op,
    ConvSeparableMmaShape shape);

gboolean conv_mma_batch_launch (ConvMmaBatch *batch, ConvCudaModule *module,
    const ConvCudaJob *job, GError **error);
