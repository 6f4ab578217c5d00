/* SPDX-License-Identifier: MIT */

/* What a block does. It walks down a strip of the frame, 16 rows a step. Strips
 * and steps lie on a grid fixed to the plane, so a sample is summed in the same
 * order whatever the window. */
#pragma once

#include "cuda/paths/separable_mma/input.cuh"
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

constexpr int FINISHED = -1;

/* Step 0 reads the first rows of the halo. */
template <typename Shape>
__device__ __forceinline__ int
output_row (const Segment &segment, int step)
{
  return segment.top + CONV_SEPARABLE_MMA_STEP * (step - (Shape::BANDS - 1));
}

/* Walks on from `step`, whose first tiles are on their way, and writes once it
 * has the rows for that. Returns the step at which the filter gives up, or
 * FINISHED. */
template <typename Filter, typename Shape>
__device__ __forceinline__ int
walk (const ConvSeparableMmaParams &params, const ConvSeparableMmaPlane &plane,
    const Segment &segment, const ConvSeparableMmaTables *tables,
    Input<Shape> &input, Ring<Shape> ring, int step)
{
  const Writer<Shape> writer (plane, segment);
  const uint32_t opaque = params.alpha.rotation ? 0xff : 0xff000000;
  const int top = output_row<Shape> (segment, step + Shape::BANDS - 1);
  Filter filter (params, plane, tables);

#pragma unroll 1
  for (int y = output_row<Shape> (segment, step); y < segment.bottom;
      step++, y += CONV_SEPARABLE_MMA_STEP) {
    if (!input.template complete<Filter::NEEDS_OPAQUE> (
            step, ring.tile (0), opaque))
      return step;
    input.request (step + AHEAD, ring.tile (AHEAD));
    filter.pass_rows (ring.tile (0));
    if (y >= top) {
      filter.pass_columns ();
      write_rows (writer, filter, ring, params, y);
    }
    ring.advance ();
  }
  return FINISHED;
}

/* The next filter needs its own history, so it goes back by the halo. Returns
 * its first step. */
template <typename Shape>
__device__ __forceinline__ int
go_back (Input<Shape> &input, const Ring<Shape> &ring, int step)
{
  if (step == 0)
    return 0;
  step = max (step - (Shape::BANDS - 1), 0);
  finish_copies ();
  input.start (step, ring);
  return step;
}

/* OpaqueFilter, unless it is void, runs for as long as all input is opaque. */
template <typename Shape, typename Filter, typename OpaqueFilter = void>
__device__ __forceinline__ void
filter_segment (const ConvSeparableMmaParams &params)
{
  constexpr bool TRIES_OPAQUE = !std::is_void_v<OpaqueFilter>;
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
  Input<Shape> input (plane, segment, tables);
  const Ring<Shape> ring (params.mixes);
  int step = 0;

  if (TRIES_OPAQUE && input.may_be_opaque (plane))
    input.make_gaps_opaque (ring);
  input.start (step, ring);
#pragma unroll
  for (int i = 0; i < Shape::TABLES; i++)
    copy_tables (tables[i], (&plane)[i].tables);
  __syncthreads ();

  if constexpr (TRIES_OPAQUE) {
    if (input.may_be_opaque (plane))
      step = walk<OpaqueFilter> (
          params, plane, segment, tables, input, ring, step);
    if (step == FINISHED)
      return;
    step = go_back (input, ring, step);
  }
  walk<Filter> (params, plane, segment, tables, input, ring, step);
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
