/* SPDX-License-Identifier: MIT */

/* Brings a segment's input into the ring, with its weights if it has any. */
#pragma once

#include "cuda/paths/separable_mma/fetch.cuh"

template <typename Shape>
class Input {
public:
  __device__ Input (const ConvSeparableMmaPlane &plane, const Segment &segment,
      const ConvSeparableMmaTables *tables)
      : samples (plane, segment, tile_memory (), tables),
        weights (plane,
            { segment.left / Shape::STRIP * Weights::STRIP, segment.top,
                segment.bottom },
            tile_memory () + CONV_SEPARABLE_MMA_STEP * Shape::PITCH, tables)
  {
  }

  __device__ __forceinline__ void request (int step, int tile)
  {
    samples.request (step, tile);
    if constexpr (Shape::HAS_REGION)
      weights.request (step, tile);
    close_copy_group ();
  }

  /* The zero border is transparent. */
  __device__ bool may_be_opaque (const ConvSeparableMmaPlane &plane) const
  {
    return plane.border != CONV_BORDER_ZERO || !samples.meets_border ();
  }

  /* Beside a border, no request fills all bytes that `complete` looks at. */
  __device__ __forceinline__ void make_gaps_opaque (
      const Ring<Shape> &ring) const
  {
    const int vectors = ring.bytes () / (int) sizeof (uint4);

    if (!samples.leaves_gaps ())
      return;
#pragma unroll 1
    for (int i = threadIdx.x; i < vectors; i += CONV_SEPARABLE_MMA_THREADS)
      reinterpret_cast<uint4 *> (tile_memory ())[i] = { ~0U, ~0U, ~0U, ~0U };
    __syncthreads ();
  }

  /* Requests the first tiles of a walk that starts at `step`. */
  __device__ __forceinline__ void start (int step, const Ring<Shape> &ring)
  {
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      request (step + i, ring.tile (i));
  }

  /* Waits for the oldest request of all threads. If it ASKS, it returns false
   * unless each pixel that counts has the bits `opaque`. */
  template <bool ASKS>
  __device__ __forceinline__ bool complete (
      int step, int tile, uint32_t opaque) const
  {
    finish_copy_groups<AHEAD - 1> ();
    samples.complete (step, tile);
    if constexpr (Shape::HAS_REGION)
      weights.complete (step, tile);
    if constexpr (ASKS)
      return __syncthreads_and (samples.has_bits (step, tile, opaque));
    __syncthreads ();
    return true;
  }

private:
  using Weights = WeightsShape<Shape>;

  struct NoFetcher {
    __device__ NoFetcher (const ConvSeparableMmaPlane &plane,
        const Segment &segment, uint8_t *memory,
        const ConvSeparableMmaTables *tables)
    {
    }
  };

  Fetcher<Shape> samples;
  std::conditional_t<Shape::HAS_REGION, Fetcher<Weights, true>, NoFetcher>
      weights;
};
