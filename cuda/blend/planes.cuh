/* SPDX-License-Identifier: MIT */

/* Writes a tile of a mask's weights to planes, for the paths that weight their
 * samples by region. */
#pragma once

#include <cuda_fp16.h>

#include "cuda/blend/weights.cuh"

__device__ __forceinline__ void
store_weight (
    const ConvWeightPlane &plane, int halves, int x, int y, float weight)
{
  const int64_t row = (y - plane.window.y) * plane.pitch;
  const int column = x - plane.window.x;
  const __half half = __float2half (weight);

  if (halves == 0)
    static_cast<float *> (plane.data)[row + column] = weight;
  else if (halves == 1)
    static_cast<__half *> (plane.data)[row + column] = half;
  else
    static_cast<__half2 *> (plane.data)[row / 2 + column] = __half2half2 (half);
}

/* weight (plane, x, y) gives that of a sample. */
template <typename Weight>
__device__ __forceinline__ void
fill_planes (const ConvWeighTargets &targets, ConvBox tile, Weight weight)
{
#pragma unroll 1
  for (int i = 0; i < targets.n_planes; i++) {
    const ConvWeightPlane plane = targets.planes[i];
    const ConvRect part = conv_weight_plane_part (&plane, tile);
    const int per_row = WIDTH >> plane.grid.x_shift;
    const int x = part.x + ((int) threadIdx.x & (per_row - 1));

    if (x >= part.x + part.width)
      continue;
#pragma unroll 4
    for (int y = part.y + (int) threadIdx.x / per_row; y < part.y + part.height;
        y += THREADS / per_row)
      store_weight (plane, targets.halves[i], x, y, weight (plane, x, y));
  }
}

__device__ __forceinline__ void
weigh_tile (const ConvWeighParams &params)
{
  __shared__ Weights weights;
  const ConvWeighTargets &targets = params.targets;
  const ConvBlendTile listed =
      params.listed[params.n_listed > 0 ? blockIdx.x : 0];
  const int column = params.n_listed > 0 ? listed.column : (int) blockIdx.x;
  const int row = params.n_listed > 0 ? listed.row : (int) blockIdx.y;
  const ConvBox tile = conv_blend_tile (&params.parts.weighting,
      params.left + column * WIDTH, params.top + row * HEIGHT, WIDTH, HEIGHT);

  if (weights.survey (params.parts, tile)) {
    const float even =
        conv_blend_weight_at (&params.parts.weighting, weights.bound);

    fill_planes (targets, tile,
        [&] (const ConvWeightPlane &, int, int) { return even; });
  } else {
    weights.weigh (params.parts, tile);
    fill_planes (
        targets, tile, [&] (const ConvWeightPlane &plane, int x, int y) {
          return conv_weight_plane_value (
              &plane, tile, weights.of_pixels, PITCH, x, y);
        });
  }
}
