/* SPDX-License-Identifier: MIT */

/* The quadratic B-spline between a line of samples and a downsampled line,
 * whose cells stand for some samples each. The CPU and the CUDA kernels compile
 * this same header.
 *
 * Downsampled value k goes with the samples of the cells k, k + 1 and k + 2,
 * both when it is summed from them and when they are interpolated from it. With
 * cells of one sample, nothing changes. */
#pragma once

#include "core/picture/sample.h"

#define CONV_SPLINE_CELLS 3

/* For a sample of cell k, the weights of the downsampled values k, k - 1 and k
 * - 2. They sum to 1. */
typedef struct {
  float of[CONV_SPLINE_CELLS];
} ConvSplineWeights;

/* `phase` is the sample's place in its cell. */
CONV_INLINE ConvSplineWeights
conv_spline_weights (float phase, float cell)
{
  const float scale = 0.5F / (cell * cell);
  const float rest = cell - phase;
  const float first = (phase * phase + phase) * scale;
  const float last = (rest * rest - rest) * scale;
  const ConvSplineWeights weights = { { first, 1 - first - last, last } };

  return weights;
}
