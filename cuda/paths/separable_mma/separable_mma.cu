/* SPDX-License-Identifier: MIT */

/* Both passes of a separable filter in one kernel, for sm_80 and later.
 *
 * A block walks down a strip of the frame, 16 rows a step. Strips and steps lie
 * on a grid fixed to the plane, so a sample is summed in the same order
 * whatever the window. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/separable_mma/fetch.cuh"
#include "cuda/paths/separable_mma/filter.cuh"
#include "cuda/paths/separable_mma/store.cuh"

namespace {

template <bool RESIDUALS, typename Shape>
__device__ __forceinline__ uint4
mix_eight_rows (const Filter<Shape> &filter, const Ring<Shape> &ring, int half,
    int gray_channels)
{
  /* The output trails the input by the halo. */
  const int behind = (Shape::BANDS - half) / 2;
  const int row = 16 * behind + 8 * half - Shape::HALO;

  return filter.template mix<RESIDUALS> (
      half, ring.tile (-behind), row, gray_channels);
}

/* Writes the 16 rows from `top` on. */
template <typename Shape>
__device__ __forceinline__ void
write_rows (const Writer<Shape> &writer, const Filter<Shape> &filter,
    const Ring<Shape> &ring, const ConvSeparableMmaParams &params, int top)
{
  uint4 vectors[2];

  if (params.mixes) {
    if (UNLIKELY (writer.to_residual ())) {
#pragma unroll
      for (int half = 0; half < 2; half++)
        writer.write (top + 8 * half,
            mix_eight_rows<true> (filter, ring, half, params.gray_channels),
            writer.to_residual ());
    }
#pragma unroll
    for (int half = 0; half < 2; half++)
      vectors[half] =
          mix_eight_rows<false> (filter, ring, half, params.gray_channels);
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

template <typename Shape>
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
  const Fetcher<Shape> fetcher (plane, segment, tile_memory (), tables);
  Ring<Shape> ring (params.mixes);

#pragma unroll
  for (int step = 0; step < CONV_SEPARABLE_MMA_AHEAD; step++)
    fetcher.request (step, ring.tile (step));

#pragma unroll
  for (int i = 0; i < Shape::TABLES; i++)
    copy_tables (tables[i], (&plane)[i].tables);
  __syncthreads ();

  const Writer<Shape> writer (plane, segment);
  Filter<Shape> filter (plane, tables);
  int y = segment.top - CONV_SEPARABLE_MMA_STEP * (Shape::BANDS - 1);

#pragma unroll 1
  for (int step = 0; y < segment.bottom; step++, y += CONV_SEPARABLE_MMA_STEP) {
    fetcher.complete (step, ring.tile (0));
    __syncthreads ();
    fetcher.request (
        step + CONV_SEPARABLE_MMA_AHEAD, ring.tile (CONV_SEPARABLE_MMA_AHEAD));
    filter.pass_rows (ring.tile (0));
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

} // namespace

#define INSTANCE(name, sample_bytes, channels, bands, is_narrow) \
  extern "C" __global__ void __launch_bounds__ ( \
      CONV_SEPARABLE_MMA_THREADS, resident_blocks (bands)) \
      name (const __grid_constant__ ConvSeparableMmaParams params) \
  { \
    wait_for_prior_kernel (); \
    filter_segment< \
        MmaShape<(sample_bytes), (channels), (bands), (is_narrow)>> (params); \
  }

INSTANCE (bytes_channels1_bands2, 1, 1, 2, false)
INSTANCE (bytes_channels1_bands3, 1, 1, 3, false)
INSTANCE (bytes_channels1_bands4, 1, 1, 4, false)
INSTANCE (bytes_channels1_bands5, 1, 1, 5, false)
INSTANCE (bytes_channels1_bands7, 1, 1, 7, false)
INSTANCE (bytes_channels2_bands2, 1, 2, 2, false)
INSTANCE (bytes_channels2_bands3, 1, 2, 3, false)
INSTANCE (bytes_channels2_bands4, 1, 2, 4, false)
INSTANCE (bytes_channels2_bands5, 1, 2, 5, false)
INSTANCE (bytes_channels2_bands7, 1, 2, 7, false)
INSTANCE (bytes_channels3_bands2, 1, 3, 2, false)
INSTANCE (bytes_channels3_bands3, 1, 3, 3, false)
INSTANCE (bytes_channels3_bands4, 1, 3, 4, false)
INSTANCE (bytes_channels3_bands5, 1, 3, 5, false)
INSTANCE (bytes_channels3_bands7, 1, 3, 7, false)
INSTANCE (bytes_channels4_bands2, 1, 4, 2, false)
INSTANCE (bytes_channels4_bands3, 1, 4, 3, false)
INSTANCE (bytes_channels4_bands4, 1, 4, 4, false)
INSTANCE (bytes_channels4_bands5, 1, 4, 5, false)
INSTANCE (bytes_channels4_bands7, 1, 4, 7, false)
INSTANCE (words_channels1_bands2, 2, 1, 2, false)
INSTANCE (words_channels1_bands3, 2, 1, 3, false)
INSTANCE (words_channels1_bands4, 2, 1, 4, false)
INSTANCE (words_channels1_bands5, 2, 1, 5, false)
INSTANCE (words_channels1_bands7, 2, 1, 7, false)
INSTANCE (bytes_channels1_bands5_narrow, 1, 1, 5, true)
INSTANCE (bytes_channels1_bands7_narrow, 1, 1, 7, true)
