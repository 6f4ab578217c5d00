/* SPDX-License-Identifier: MIT */

/* What the four launches share. */
#pragma once

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/downsampled/params.h"
#include "cuda/strip/patch.cuh"

constexpr int OVERLAP = CONV_SPLINE_OVERLAP;
constexpr int CHUNK = CONV_SPLINE_CHUNK;
constexpr int WIDTH = CONV_DOWNSAMPLED_WIDTH;

/* A lane's part of a ConvSplitFragment.
 *
 * The tensor cores cut off what is added to a large sum. So here products with
 * a low half always come first. */
struct Weights {
  Weights () = default;

  __device__ explicit Weights (const ConvSplitFragment &fragment)
      : high (__ldg (
            reinterpret_cast<const uint4 *> (&fragment.high) + lane_index ())),
        low (__ldg (
            reinterpret_cast<const uint4 *> (&fragment.low) + lane_index ()))
  {
  }

  uint4 high, low;
};

/* For numbers below 2^20. */
__device__ __forceinline__ int
divide (int value, int divisor)
{
  return (int) __fdividef ((float) value + 0.5F, (float) divisor);
}

/* The launches are short, so each lets the next get ready at once. */
__device__ __forceinline__ void
take_turn ()
{
  wait_for_prior_kernel ();
  release_next_kernel ();
}
