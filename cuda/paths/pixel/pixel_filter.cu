/* SPDX-License-Identifier: MIT */

/* A pixel operation with a filter. One kernel reads, does the color step,
 * filters and writes: for any format, in float32. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/pixels.cuh"
#include "cuda/paths/pixel/fill.cuh"
#include "cuda/paths/pixel/sums.cuh"
#include "cuda/paths/pixel/write.cuh"

namespace {

__device__ __forceinline__ void
finish_channel (const ConvPixelParams &params, int index, const Ring &sums,
    Codes<WARP_ROWS> &codes)
{
  const ConvPixelChannel &channel = params.channels[index];
  const bool is_magnitude =
      params.ends.target.finishes[index].response == CONV_RESPONSE_MAGNITUDE;
  float values[GROUP * WARP_ROWS] = {};

#pragma unroll 1
  for (int i = 0; i < channel.n_terms - is_magnitude; i++)
    pass_column (params, params.terms[channel.first_term + i], sums, values);
  if (is_magnitude) {
    float cross[GROUP * WARP_ROWS] = {};

    pass_column (params, params.terms[channel.first_term + 1], sums, cross);
#pragma unroll
    for (int i = 0; i < GROUP * WARP_ROWS; i++)
      values[i] = magnitude (values[i], cross[i]);
  }
  codes.set (index, values);
}

template <int CHANNELS>
__device__ __forceinline__ void
write_step (const ConvPixelParams &params, const Ring &sums, int left, int y,
    int bottom)
{
  Codes<WARP_ROWS> codes (params.ends.target);

#pragma unroll
  for (int i = 0; i < CHANNELS; i++)
    finish_channel (params, i, sums, codes);
  codes.write (left + GROUP * (int) (threadIdx.x % 32),
      y + (int) threadIdx.x / 32 * WARP_ROWS, bottom);
}

/* The part of the output that a block writes. */
struct Segment {
  int left, top, bottom;
};

__device__ __forceinline__ Segment
find_segment (const ConvPixelParams &params)
{
  const ConvRect &window = params.ends.target.window;
  const int top = window.y + (int) blockIdx.y * params.segment_rows;
  const int end = window.y + window.height;

  if (params.n_listed == 0)
    return { find_left (window, CONV_PIXEL_STRIP), top,
      min (top + params.segment_rows, end) };

  const ConvListedSegment listed = params.listed[blockIdx.x];

  return { listed.strip * CONV_PIXEL_STRIP,
    max (listed.first_step * CONV_PIXEL_STEP, window.y),
    min ((listed.last_step + 1) * CONV_PIXEL_STEP, end) };
}

template <typename Fetch, int CHANNELS>
__device__ __forceinline__ void
filter_segment (const ConvPixelParams &params)
{
  const auto [left, top, bottom] = find_segment (params);
  /* How many rows the input is ahead of the output. */
  const int lead = params.extent.y + params.extent.height - 1;
  const int warm_up =
      (params.extent.height + CONV_PIXEL_STEP - 2) & -CONV_PIXEL_STEP;
  const Filler<Fetch, CHANNELS> filler (
      params, left, top + params.extent.y, bottom + lead);
  Ring input (params.matrix_rows, params.pitch);
  Ring sums (
      params.extent.height - params.matrix_rows + 1, CONV_PIXEL_SUMS_PITCH);

#pragma unroll 1
  for (int y = top - warm_up; y < bottom; y += CONV_PIXEL_STEP) {
    filler.fill (input, y + lead);
    __syncthreads ();
#pragma unroll 1
    for (int i = 0; i < params.n_terms; i++)
      pass_matrix (params, params.terms[i], input, sums);
    __syncthreads ();
    if (y >= top)
      write_step<CHANNELS> (params, sums, left, y, bottom);
    input.advance ();
    sums.advance ();
  }
}

/* As many blocks on a multiprocessor as the rings of a short filter leave room
 * for. */
constexpr int
resident_blocks (int channels)
{
  if (channels == 1)
    return 6;
  return channels == 2 ? 4 : 3;
}

} // namespace

#define INSTANCE(name, Fetch, channels) \
  extern "C" __global__ void __launch_bounds__ ( \
      CONV_PIXEL_THREADS, resident_blocks (channels)) \
      name (const __grid_constant__ ConvPixelParams params) \
  { \
    wait_for_prior_kernel (); \
    filter_segment<Fetch, channels> (params); \
  }

INSTANCE (filter_narrow_channels1, NarrowGroup<1>, 1)
INSTANCE (filter_narrow_channels2, NarrowGroup<2>, 2)
INSTANCE (filter_narrow_channels3, NarrowGroup<3>, 3)
INSTANCE (filter_packed3_channels1, PackedGroup<3>, 1)
INSTANCE (filter_packed3_channels3, PackedGroup<3>, 3)
INSTANCE (filter_packed4_channels1, PackedGroup<4>, 1)
INSTANCE (filter_packed4_channels2, PackedGroup<4>, 2)
INSTANCE (filter_packed4_channels3, PackedGroup<4>, 3)
INSTANCE (filter_packed4_channels4, PackedGroup<4>, 4)
INSTANCE (filter_packed8_channels1, PackedGroup<8>, 1)
INSTANCE (filter_packed8_channels2, PackedGroup<8>, 2)
INSTANCE (filter_packed8_channels4, PackedGroup<8>, 4)
