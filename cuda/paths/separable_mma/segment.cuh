/* SPDX-License-Identifier: MIT */

/* What a block does. It walks down a strip of the frame, 16 rows a step. Strips
 * and steps lie on a grid fixed to the plane, so a sample is summed in the same
 * order whatever the window. */
#pragma once

#include "cuda/paths/separable_mma/fetch.cuh"
#include "cuda/paths/separable_mma/store.cuh"

template <bool RESIDUALS, typename Shape, typename Filter>
__device__ __forceinline__ uint4
mix_eight_rows (const Filter &filter, const Ring<Shape> &ring, int half)
{
  /* The output trails the input by the halo. */
  const int behind = (Shape::BANDS - half) / 2;
  const int row = 16 * behind + 8 * half - Shape::HALO;

  return filter.template mix<RESIDUALS> (half, ring.tile (-behind), row);
}

/* Writes the 16 rows from `top` on. */
template <typename Shape, typename Filter>
__device__ __forceinline__ void
write_rows (const Writer<Shape> &writer, const Filter &filter,
    const Ring<Shape> &ring, const ConvSeparableMmaParams &params, int top)
{
  uint4 vectors[2];

  if (params.mixes) {
    if (UNLIKELY (writer.to_residual ())) {
#pragma unroll
      for (int half = 0; half < 2; half++)
        writer.write (top + 8 * half, mix_eight_rows<true> (filter, ring, half),
            writer.to_residual ());
    }
#pragma unroll
    for (int half = 0; half < 2; half++)
      vectors[half] = mix_eight_rows<false> (filter, ring, half);
  } else {
    vectors[0] = filter.round (0);
    vectors[1] = filter.round (1);
  }
  writer.write (top, vectors[0], 0);
  writer.write (top + 8, vectors[1], 0);
}

__device__ __forceinline__ void
copy_tables (
    ConvSeparableMmaTables &shared, const ConvSeparableMmaTables &tables)
{
  constexpr int PARTS = sizeof tables / sizeof (uint2);

  static_assert (PARTS <= CONV_SEPARABLE_MMA_THREADS, "a part each");
  if (threadIdx.x < PARTS) {
    reinterpret_cast<uint2 *> (&shared)[threadIdx.x] =
        reinterpret_cast<const uint2 *> (&tables)[threadIdx.x];
  }
}

/* The input of a segment, with its weights if it has any. */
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

  __device__ __forceinline__ void request (int step, int tile) const
  {
    samples.request (step, tile);
    if constexpr (Shape::HAS_REGION)
      weights.request (step, tile);
    asm volatile ("cp.async.commit_group;" ::: "memory");
  }

  /* Waits for the oldest request of all threads. Returns whether each pixel
   * that counts has the bits `opaque`, if it is asked to. */
  template <bool ASKS>
  __device__ __forceinline__ bool complete (
      int step, int tile, uint32_t opaque) const
  {
    asm volatile ("cp.async.wait_group %0;" ::"n"(CONV_SEPARABLE_MMA_AHEAD - 1)
        : "memory");
    samples.complete (step, tile);
    if constexpr (Shape::HAS_REGION)
      weights.complete (step, tile);
    if constexpr (ASKS)
      return __syncthreads_and (samples.has_bits (step, tile, opaque));
    __syncthreads ();
    return false;
  }

private:
  using Weights = WeightsShape<Shape>;

  struct NoFetcher {
    __device__ NoFetcher (const ConvSeparableMmaPlane &, const Segment &,
        uint8_t *, const ConvSeparableMmaTables *)
    {
    }
  };

  const Fetcher<Shape> samples;
  const std::conditional_t<Shape::HAS_REGION, Fetcher<Weights, true>, NoFetcher>
      weights;
};

template <template <typename> class Filter, typename Shape>
__device__ __forceinline__ void
filter_segment (const ConvSeparableMmaParams &params)
{
  const ConvListedSegment listed =
      params.listed[params.n_listed > 0 ? blockIdx.x : 0];
  const int index = params.n_listed > 0 ? listed.plane : blockIdx.z;
  const ConvSeparableMmaPlane &plane =
      params.planes[Shape::CHANNELS == 1 ? index : 0];
  const Segment segment = params.n_listed > 0
      ? place_listed<Shape> (plane, listed)
      : find_segment<Shape> (plane, params.segment_rows);

  if (segment.left >= plane.frames.right || segment.top >= segment.bottom)
    return;

  __shared__ ConvSeparableMmaTables tables[Shape::TABLES];
  const Input<Shape> input (plane, segment, tables);
  Ring<Shape> ring (params.mixes);

#pragma unroll
  for (int step = 0; step < CONV_SEPARABLE_MMA_AHEAD; step++)
    input.request (step, ring.tile (step));

#pragma unroll
  for (int i = 0; i < Shape::TABLES; i++)
    copy_tables (tables[i], (&plane)[i].tables);
  __syncthreads ();

  const Writer<Shape> writer (plane, segment);
  Filter<Shape> filter (params, plane, tables);
  int y = segment.top - CONV_SEPARABLE_MMA_STEP * (Shape::BANDS - 1);

#pragma unroll 1
  for (int step = 0; y < segment.bottom; step++, y += CONV_SEPARABLE_MMA_STEP) {
    const bool is_opaque =
        input.template complete<Filter<Shape>::ASKS_IF_OPAQUE> (
            step, ring.tile (0), params.alpha.rotation ? 0xff : 0xff000000);

    input.request (
        step + CONV_SEPARABLE_MMA_AHEAD, ring.tile (CONV_SEPARABLE_MMA_AHEAD));
    filter.pass_rows (ring.tile (0), is_opaque);
    if (y >= segment.top) {
      filter.pass_columns ();
      write_rows (writer, filter, ring, params, y);
    }
    ring.advance ();
  }
}

/* The most blocks on a multiprocessor that leave a thread enough registers not
 * to spill. */
constexpr int
resident_blocks (int bands)
{
  if (bands <= 3)
    return 4;
  return bands <= 5 ? 3 : 2;
}
