/* SPDX-License-Identifier: MIT */

/* Reading, the color step, one filter and writing in one kernel: for any
 * format, in float32, on every card. */

#include "cuda/kernels/bundle_sums.cuh"
#include "cuda/kernels/bundle_write.cuh"
#include "cuda/kernels/pixels.cuh"

namespace {

/* Cells lie on a grid fixed to the plane, so a pixel is read the same way
 * whatever the window. */
__device__ __forceinline__ int
find_left (const ConvRect &window, int cell)
{
  return (window.x / cell + (int) blockIdx.x) * cell;
}

template <typename Fetch, int ROWS>
__device__ __forceinline__ void
read_rows (const ConvBundleSource &source, int x, int y,
    Channels<GROUP * ROWS> &channels)
{
  auto row = [&] (int i) { return min (y + i, source.height - 1); };

  if (UNLIKELY (x >= grouped_width (source) && source.used != 0)) {
#pragma unroll
    for (int i = 0; i < GROUP * ROWS; i++)
      read_pixel<Fetch> (source, min (x + i % GROUP, source.width - 1),
          row (i / GROUP), channels, i);
    return;
  }

  Fetch groups[ROWS];

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    groups[i].fetch (source, x, row (i));
  unpack_groups (source, groups, channels);
}

template <typename Fetch>
__device__ __forceinline__ void
convert_groups (const ConvBundleEnds &ends)
{
  constexpr int ROWS = CONV_POINTWISE_ROWS;
  const ConvRect &window = ends.target.window;
  const int x =
      find_left (window, CONV_POINTWISE_WIDTH) + GROUP * (int) threadIdx.x;
  const int y = window.y + ROWS * (int) blockIdx.y;
  Channels<GROUP * ROWS> channels = {};
  Codes<ROWS> codes (ends.target);

  if (x >= window.x + window.width)
    return;
  read_rows<Fetch, ROWS> (ends.source, x, y, channels);
  channels.map (ends.source);
#pragma unroll
  for (int i = 0; i < Fetch::INPUTS; i++) {
    if (has_bit (ends.target.computed, i))
      codes.set (i, channels.of[i]);
  }
  codes.write (x, y, window.y + window.height);
}

__device__ __forceinline__ void
finish_channel (const ConvBundleParams &params, int index, const Ring &sums,
    Codes<WARP_ROWS> &codes)
{
  const ConvBundleChannel &channel = params.channels[index];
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
write_step (const ConvBundleParams &params, const Ring &sums, int left, int y,
    int bottom)
{
  Codes<WARP_ROWS> codes (params.ends.target);

#pragma unroll
  for (int i = 0; i < CHANNELS; i++) {
    if (has_bit (params.ends.target.computed, i))
      finish_channel (params, i, sums, codes);
  }
  codes.write (left + GROUP * (int) (threadIdx.x % 32),
      y + (int) threadIdx.x / 32 * WARP_ROWS, bottom);
}

template <typename Fetch>
__device__ __forceinline__ void
filter_segment (const ConvBundleParams &params)
{
  const ConvRect &window = params.ends.target.window;
  const int left = find_left (window, CONV_BUNDLE_STRIP);
  const int top = window.y + (int) blockIdx.y * params.segment_rows;
  const int bottom = min (top + params.segment_rows, window.y + window.height);
  const int lead = params.reach.y + params.reach.height - 1; /* of the input */
  const int warm_up =
      (params.reach.height + CONV_BUNDLE_STEP - 2) & -CONV_BUNDLE_STEP;
  const Reader<Fetch> reader (
      params, left, top + params.reach.y, bottom + lead);
  Ring input (params.matrix_rows, params.pitch);
  Ring sums (
      params.reach.height - params.matrix_rows + 1, CONV_BUNDLE_SUMS_PITCH);

#pragma unroll 1
  for (int y = top - warm_up; y < bottom; y += CONV_BUNDLE_STEP) {
    reader.read (input, y + lead);
    __syncthreads ();
#pragma unroll 1
    for (int i = 0; i < params.n_terms; i++)
      pass_matrix (params, params.terms[i], input, sums);
    __syncthreads ();
    if (y >= top)
      write_step<Fetch::INPUTS> (params, sums, left, y, bottom);
    input.advance ();
    sums.advance ();
  }
}

} // namespace

#define INSTANCES(pointwise, filter, Fetch) \
  extern "C" __global__ void __launch_bounds__ (CONV_BUNDLE_THREADS) \
      pointwise (const __grid_constant__ ConvBundleEnds ends) \
  { \
    convert_groups<Fetch> (ends); \
  } \
  extern "C" __global__ void __launch_bounds__ (CONV_BUNDLE_THREADS, 4) \
      filter (const __grid_constant__ ConvBundleParams params) \
  { \
    filter_segment<Fetch> (params); \
  }

INSTANCES (bundle_pointwise_narrow, bundle_filter_narrow, NarrowGroup)
INSTANCES (bundle_pointwise_packed3, bundle_filter_packed3, PackedGroup<3>)
INSTANCES (bundle_pointwise_packed4, bundle_filter_packed4, PackedGroup<4>)
INSTANCES (bundle_pointwise_packed8, bundle_filter_packed8, PackedGroup<8>)
