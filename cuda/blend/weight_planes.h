/* SPDX-License-Identifier: MIT */

/* A mask's weights as planes in device memory, for the paths that weight their
 * samples by region. They are kept from frame to frame. */
#pragma once

#include "core/plan/plan.h"
#include "cuda/blend/blend.h"

/* Those of a frame, or of a field. Start it zeroed. */
typedef struct {
  ConvCudaBuffer memory;
  ConvWeighTargets targets;
  ConvMask *weighed; /* whose weights it holds, or NULL */
} ConvCudaWeights;

/* Forgets the planes, and keeps their memory. */
void conv_cuda_weights_reset (ConvCudaWeights *weights);

/* Adds a plane for the operation's grid, unless there is one. `halves` is as in
 * ConvWeighTargets. */
void conv_cuda_weights_add (
    ConvCudaWeights *weights, const ConvOperation *op, gint halves);

/* These two need the context entered. */
gboolean conv_cuda_weights_update (ConvCudaWeights *weights,
    ConvCudaBlend *blend, ConvMask *mask, GError **error);
void conv_cuda_weights_clear (
    ConvCudaWeights *weights, const ConvCudaDevice *device);

/* After an update. */
ConvRows conv_cuda_weights_rows (
    const ConvCudaWeights *weights, const ConvGrid *grid);
