/* SPDX-License-Identifier: MIT */

/* A pixel operation without a filter. It reads, does the color step and writes,
 * all in registers. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/vectors.cuh"
#include "cuda/paths/pixel/read.cuh"
#include "cuda/paths/pixel/write.cuh"

namespace {

constexpr int ROWS = CONV_POINTWISE_ROWS;

template <typename Fetch, int CHANNELS, int HEIGHT>
__device__ __forceinline__ void
write_channels (const ConvPixelTarget &target,
    const Channels<Fetch, CHANNELS, HEIGHT> &channels, int x, int y)
{
  Codes<HEIGHT> codes (target);

#pragma unroll
  for (int i = 0; i < CHANNELS; i++)
    codes.set (i, channels.of[i]);
  codes.write (x, y, target.window.y + target.window.height);
}

/* For the pixels at the right end of the rows, which cannot be fetched in whole
 * groups. */
template <typename Fetch, int CHANNELS>
__device__ __forceinline__ void
convert_ends (const ConvPixelEnds &ends, int x, int top)
{
  const ConvPixelSource &source = ends.source;
  const int last = source.width - 1;
  const int columns[] = { min (x, last), min (x + 1, last), min (x + 2, last),
    min (x + 3, last) };

#pragma unroll 1
  for (int y = top; y < min (top + ROWS, source.height); y++) {
    Channels<Fetch, CHANNELS, 1> channels;

    channels.read (source, columns, y);
    write_channels (ends.target, channels, x, y);
  }
}

__device__ __forceinline__ int2
find_corner (const ConvRect &window)
{
  return { find_left (window, CONV_POINTWISE_WIDTH) + GROUP * (int) threadIdx.x,
    window.y + ROWS * (int) blockIdx.y };
}

template <typename Fetch, int CHANNELS>
__device__ __forceinline__ void
convert_groups (const ConvPixelEnds &ends)
{
  const ConvPixelSource &source = ends.source;
  const ConvRect &window = ends.target.window;
  const auto [x, y] = find_corner (window);

  if (x >= window.x + window.width)
    return;
  if (UNLIKELY (x >= grouped_width (source))) {
    convert_ends<Fetch, CHANNELS> (ends, x, y);
    return;
  }

  Fetch groups[ROWS];
  Channels<Fetch, CHANNELS, ROWS> channels;

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    groups[i].fetch (source, x, min (y + i, source.height - 1));
  channels.unpack (source, groups);
  write_channels (ends.target, channels, x, y);
}

} // namespace

/* For an operation whose channels are all constants. */
extern "C" __global__ void
pointwise_narrow_channels0 (const __grid_constant__ ConvPixelEnds ends)
{
  wait_for_prior_kernel ();

  const ConvRect &window = ends.target.window;
  const auto [x, y] = find_corner (window);

  Codes<ROWS> (ends.target).write (x, y, window.y + window.height);
}

#define INSTANCE(name, Fetch, channels) \
  extern "C" __global__ void __launch_bounds__ (CONV_PIXEL_THREADS) \
      name (const __grid_constant__ ConvPixelEnds ends) \
  { \
    wait_for_prior_kernel (); \
    convert_groups<Fetch, channels> (ends); \
  }

INSTANCE (pointwise_narrow_channels1, NarrowGroup<1>, 1)
INSTANCE (pointwise_narrow_channels2, NarrowGroup<2>, 2)
INSTANCE (pointwise_narrow_channels3, NarrowGroup<3>, 3)
INSTANCE (pointwise_packed3_channels1, PackedGroup<3>, 1)
INSTANCE (pointwise_packed3_channels3, PackedGroup<3>, 3)
INSTANCE (pointwise_packed4_channels1, PackedGroup<4>, 1)
INSTANCE (pointwise_packed4_channels2, PackedGroup<4>, 2)
INSTANCE (pointwise_packed4_channels3, PackedGroup<4>, 3)
INSTANCE (pointwise_packed4_channels4, PackedGroup<4>, 4)
INSTANCE (pointwise_packed8_channels1, PackedGroup<8>, 1)
INSTANCE (pointwise_packed8_channels2, PackedGroup<8>, 2)
INSTANCE (pointwise_packed8_channels4, PackedGroup<8>, 4)
