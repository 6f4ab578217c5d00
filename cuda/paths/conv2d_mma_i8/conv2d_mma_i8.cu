/* SPDX-License-Identifier: MIT */

/* A matrix of any size, in 8-bit integers on the tensor cores. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/conv2d_mma_i8/products.cuh"

namespace {

constexpr int THREADS = 32 * CONV_MMA_I8_WARPS;

/* Reads the pixels from which the 16-byte vector at byte `x` of row `y` takes
 * its kept channel. */
__device__ __forceinline__ uint4
read_kept (const ConvTiledPlane &plane, int x, int y)
{
  auto clamp = [] (int position, int length) {
    return max (min (position, length - 1), 0);
  };
  const auto *row = reinterpret_cast<const uint32_t *> (plane.frames.in +
      (int64_t) clamp (y + plane.kept_y, plane.height) *
          plane.frames.in_stride);
  auto pixel = [&] (int i) {
    return __ldg (row + clamp (x / 4 + plane.kept_x + i, plane.width));
  };

  return { pixel (0), pixel (1), pixel (2), pixel (3) };
}

/* Writes a warp's `rows` from byte `left` of row `top` on. */
template <int CHANNELS>
__device__ __forceinline__ void
write_rows (const ConvTiledPlane &plane, const uint8_t *rows, int left, int top)
{
  const int x = 16 * (int) (threadIdx.x % 4);

  if (x >= conv_warp_bytes (CHANNELS))
    return;
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const int row = 8 * half + (int) threadIdx.x % 32 / 4;
    uint4 vector =
        *reinterpret_cast<const uint4 *> (rows + (row * EXCHANGE_PITCH + x));

    if (CHANNELS == 4 && plane.kept_mask != 0)
      vector =
          keep_channel (plane, vector, read_kept (plane, left + x, top + row));
    write_vector (plane.frames, left + x, top + row, vector);
  }
}

/* Walks a block down its strip. For each tile of the output it goes through the
 * rows of taps a chunk at a time, so that their input fits in shared memory. */
template <int CHANNELS, int DIGITS>
class Walk {
public:
  __device__ explicit Walk (const ConvMmaI8Params &params)
      : params (params), extent (params.plane.extent),
        strip (find_strip (
            params.plane.frames, CONV_MMA_I8_WARPS * WARP_BYTES, ROWS)),
        fetcher (params.plane, strip, first_band () & -16, params.pitch)
  {
  }

  __device__ __forceinline__ void run () const
  {
    __shared__ uint4 exchange[CONV_MMA_I8_WARPS][ROWS * EXCHANGE_PITCH / 16];
    auto *rows = reinterpret_cast<uint8_t *> (exchange[threadIdx.x / 32]);

    request (0, 0);
#pragma unroll 1
    for (int y = 0; y < strip.height; y += ROWS) {
      Filter<CHANNELS, DIGITS> filter;

      sum_tile (filter, y);
      filter.round (params, rows);
      __syncwarp ();
      write_rows<CHANNELS> (
          params.plane, rows, strip.x + warp_offset (), strip.y + y);
    }
  }

private:
  static constexpr int WARP_BYTES = conv_warp_bytes (CHANNELS);
  static constexpr int ROWS = CONV_MMA_I8_TILE_ROWS;

  static __device__ int warp_offset ()
  {
    return (int) threadIdx.x / 32 * WARP_BYTES;
  }

  __device__ int first_band () const
  {
    return strip.x + conv_mma_i8_origin (extent.x) * CHANNELS;
  }

  __device__ int chunk_rows (int first) const
  {
    return min (params.chunk_rows, extent.height - first);
  }

  /* Starts to fetch the input for the tile at row `y` of the strip, and for the
   * taps from row `first` on. */
  __device__ __forceinline__ void request (int y, int first) const
  {
    if (y < strip.height) {
      fetcher.request (tile_memory (), strip.y + y + extent.y + first,
          min (ROWS, strip.height - y) + chunk_rows (first) - 1);
    }
  }

  /* Ends by requesting the next tile's input, which then arrives while this
   * tile is written. */
  __device__ __forceinline__ void sum_tile (
      Filter<CHANNELS, DIGITS> &filter, int y) const
  {
    const uint8_t *input =
        tile_memory () + ((first_band () & 15) + warp_offset ());

#pragma unroll 1
    for (int first = 0; first < extent.height; first += params.chunk_rows) {
      const bool is_last = first + params.chunk_rows >= extent.height;

      finish_copies ();
#pragma unroll 1
      for (int band = 0; band < params.bands; band++) {
        filter.add_band (input + band * CONV_MMA_I8_BAND * CHANNELS,
            params.pitch,
            static_cast<const ConvMmaI8Fragment *> (params.plane.fragments) +
                (band * extent.height + first) * DIGITS * 32,
            chunk_rows (first));
      }
      __syncthreads ();
      request (is_last ? y + ROWS : y, is_last ? 0 : first + params.chunk_rows);
    }
  }

  const ConvMmaI8Params &params;
  const ConvRect &extent;
  const ConvRect strip;
  const Fetcher<CHANNELS, THREADS> fetcher;
};

/* The most blocks on a multiprocessor that leave a thread enough registers not
 * to spill. */
constexpr int
resident_blocks (int digits)
{
  return digits < 3 ? 4 : 3;
}

} // namespace

#define INSTANCE(name, channels, digits) \
  extern "C" __global__ void __launch_bounds__ ( \
      THREADS, resident_blocks (digits)) \
      name (const __grid_constant__ ConvMmaI8Params params) \
  { \
    wait_for_prior_kernel (); \
    Walk<channels, digits> (params).run (); \
  }

INSTANCE (mma_i8_channels1_digits1, 1, 1)
INSTANCE (mma_i8_channels1_digits2, 1, 2)
INSTANCE (mma_i8_channels1_digits3, 1, 3)
INSTANCE (mma_i8_channels2_digits1, 2, 1)
INSTANCE (mma_i8_channels2_digits2, 2, 2)
INSTANCE (mma_i8_channels2_digits3, 2, 3)
INSTANCE (mma_i8_channels3_digits1, 3, 1)
INSTANCE (mma_i8_channels3_digits2, 3, 2)
INSTANCE (mma_i8_channels3_digits3, 3, 3)
INSTANCE (mma_i8_channels4_digits1, 4, 1)
INSTANCE (mma_i8_channels4_digits2, 4, 2)
INSTANCE (mma_i8_channels4_digits3, 4, 3)
