/* SPDX-License-Identifier: MIT */

/* What a block does. It walks down a strip of the frame, 16 rows a step. Strips
 * and steps lie on a grid fixed to the plane, so a sample is summed in the same
 * order whatever the window. */
#pragma once

#include "cuda/paths/separable_mma/fetch.cuh"
#include "cuda/paths/separable_mma/store.cuh"

template <bool IS_OPAQUE, bool RESIDUALS, typename Shape, typename Filter>
__device__ __forceinline__ uint4
mix_eight_rows (const Filter &filter, const Ring<Shape> &ring, int half)
{
  /* The output trails the input by the halo. */
  const int behind = (Shape::BANDS - half) / 2;
  const int row = 16 * behind + 8 * half - Shape::HALO;

  return filter.template mix<IS_OPAQUE, RESIDUALS> (
      half, ring.tile (-behind), row);
}

/* Writes the 16 rows from `top` on. */
template <bool IS_OPAQUE, typename Shape, typename Filter>
__device__ __forceinline__ void
write_rows (const Writer<Shape> &writer, const Filter &filter,
    const Ring<Shape> &ring, const ConvSeparableMmaParams &params, int top)
{
  uint4 vectors[2];

  if (params.mixes) {
    if (UNLIKELY (writer.to_residual ())) {
#pragma unroll
      for (int half = 0; half < 2; half++)
        writer.write (top + 8 * half,
            mix_eight_rows<IS_OPAQUE, true> (filter, ring, half),
            writer.to_residual ());
    }
#pragma unroll
    for (int half = 0; half < 2; half++)
      vectors[half] = mix_eight_rows<IS_OPAQUE, false> (filter, ring, half);
  } else {
    vectors[0] = filter.template round<IS_OPAQUE> (0);
    vectors[1] = filter.template round<IS_OPAQUE> (1);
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

  /* Beside a border, no request fills all bytes that `complete` looks at. */
  __device__ __forceinline__ void make_gaps_opaque (int mixes) const
  {
    const int vectors = Ring<Shape> (mixes).bytes () / (int) sizeof (uint4);

    if (!samples.leaves_gaps ())
      return;
#pragma unroll 1
    for (int i = threadIdx.x; i < vectors; i += CONV_SEPARABLE_MMA_THREADS)
      reinterpret_cast<uint4 *> (tile_memory ())[i] = { ~0U, ~0U, ~0U, ~0U };
    __syncthreads ();
  }

  /* Waits for the oldest request of all threads. If it ASKS, it returns false
   * unless each pixel that counts has the bits `opaque`. */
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
    return true;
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

  if constexpr (Filter<Shape>::HAS_OPAQUE_WAY)
    input.make_gaps_opaque (params.mixes);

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

  int step = 0;
  /* The opaque way ends at the first tile that is not. */
  auto walk = [&] (auto is_opaque) {
    constexpr bool IS_OPAQUE = decltype (is_opaque)::value;

#pragma unroll 1
    for (; y < segment.bottom; step++, y += CONV_SEPARABLE_MMA_STEP) {
      if (!input.template complete<IS_OPAQUE> (
              step, ring.tile (0), params.alpha.rotation ? 0xff : 0xff000000))
        return;
      input.request (step + CONV_SEPARABLE_MMA_AHEAD,
          ring.tile (CONV_SEPARABLE_MMA_AHEAD));
      filter.template pass_rows<IS_OPAQUE> (ring.tile (0));
      if (y >= segment.top) {
        filter.pass_columns ();
        write_rows<IS_OPAQUE> (writer, filter, ring, params, y);
      }
      ring.advance ();
    }
  };

  if constexpr (Filter<Shape>::HAS_OPAQUE_WAY) {
    walk (std::true_type ());
    filter.leave_opaque_way ();
  }
  walk (std::false_type ());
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
