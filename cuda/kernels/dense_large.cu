/* SPDX-License-Identifier: MIT */

/* Any matrix, in integers on the tensor cores, for sm_80 and later.
 *
 * One row of taps is a product with a banded (Toeplitz) matrix. Taps come as
 * one to three digits of 8 bits (core/fixed.h), and each digit has its own
 * sums. Those are exact, so no order of summing changes a byte. */

#include "cuda/kernels/dense_tile.cuh"
#include "cuda/kernels/pixels.cuh"

namespace {

constexpr int THREADS = 32 * CONV_LARGE_WARPS;

/* A row of a warp's output in shared memory: an odd number of pieces. */
constexpr int EXCHANGE_PITCH = 80;

/* One channel of the group's four pixels. */
template <int CHANNELS>
__device__ __forceinline__ uint32_t
pick_channel (const Group<CHANNELS> &group, int channel)
{
  const uint32_t *words = group.words;

  if constexpr (CHANNELS == 1) {
    return words[0];
  } else if constexpr (CHANNELS == 2) {
    return __byte_perm (words[0], words[1], 0x6420 + 0x1111 * channel);
  } else if constexpr (CHANNELS == 3) {
    return __byte_perm (
        __byte_perm (words[0], words[1], (0x630 + 0x111 * channel) & 0x777),
        words[2], channel == 2 ? 0x7410 : 0x5210 + 0x1000 * channel);
  } else {
    /* Two channels share the inner shuffles. */
    const int pair = channel < 2 ? 0x5140 : 0x7362;

    return __byte_perm (__byte_perm (words[0], words[1], pair),
        __byte_perm (words[2], words[3], pair),
        channel % 2 == 0 ? 0x5410 : 0x7632);
  }
}

__device__ __forceinline__ void
multiply_add (
    int (&sums)[4], const uint4 &taps, uint32_t first, uint32_t second)
{
  asm ("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
       "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(taps.x), "r"(taps.y), "r"(taps.z), "r"(taps.w), "r"(first),
      "r"(second));
}

/* One warp's 16 rows of BLOCKS blocks of 16 pixels.
 *
 * A product takes one row from each quad of lanes. Quad q writes the rows 2q
 * and 2q + 1, so each row that it reads serves both, under successive rows of
 * taps.
 */
template <int CHANNELS, int DIGITS>
class Filter {
public:
  static constexpr int BYTES = conv_warp_bytes (CHANNELS);

  /* `input` is the warp's first byte of a band, in its first row. */
  __device__ __forceinline__ void add_band (const uint8_t *input, int pitch,
      const ConvFragment *fragments, int tap_rows)
  {
    const uint4 *taps =
        reinterpret_cast<const uint4 *> (fragments) + threadIdx.x % 32;
    const uint8_t *row = input + (2 * quad () * pitch + 4 * CHANNELS * lane ());
    Samples upper (row);

#pragma unroll 2
    for (int j = 0; j < tap_rows; j++) {
      row += pitch;

      const Samples lower (row);

#pragma unroll
      for (int digit = 0; digit < DIGITS; digit++, taps += 32) {
        const uint4 fragment = __ldg (taps);

        add_samples (sums[digit][0], fragment, upper);
        add_samples (sums[digit][1], fragment, lower);
      }
      upper = lower;
    }
  }

  /* Rounds the sums into rows of shared memory. */
  __device__ __forceinline__ void round (
      const ConvLargeParams &params, uint8_t *rows) const
  {
    uint8_t *corner =
        rows + (4 * lane () * EXCHANGE_PITCH + 2 * CHANNELS * quad ());

#pragma unroll
    for (int i = 0; i < 4 * BLOCKS; i++) {
      const int row = i / BLOCKS;
      const int block = i % BLOCKS;

      write_two_pixels (corner + (row * EXCHANGE_PITCH + 16 * CHANNELS * block),
          [&] (int byte) { return code (params, row, block, byte); });
    }
  }

private:
  static constexpr int BLOCKS = BYTES / (16 * CHANNELS);

  using Sums = int[BLOCKS][CHANNELS][4];

  /* A band of 32 pixels for each block, which overlaps the next by half. */
  struct Samples {
    uint32_t of[BLOCKS + 1][CHANNELS];

    __device__ __forceinline__ explicit Samples (const uint8_t *first)
    {
#pragma unroll
      for (int block = 0; block <= BLOCKS; block++) {
        const Group<CHANNELS> group =
            *reinterpret_cast<const Group<CHANNELS> *> (
                first + 16 * CHANNELS * block);

#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++)
          of[block][channel] = pick_channel (group, channel);
      }
    }
  };

  static __device__ int quad ()
  {
    return threadIdx.x % 32 / 4;
  }

  static __device__ int lane ()
  {
    return threadIdx.x % 4;
  }

  static __device__ __forceinline__ void add_samples (
      Sums &sums, const uint4 &taps, const Samples &samples)
  {
#pragma unroll
    for (int i = 0; i < BLOCKS * CHANNELS; i++) {
      const int block = i / CHANNELS;
      const int channel = i % CHANNELS;

      multiply_add (sums[block][channel], taps, samples.of[block][channel],
          samples.of[block + 1][channel]);
    }
  }

  /* The results lie the other way round: a lane has four rows, and its quad's
   * two pixels of each block. */
  __device__ __forceinline__ float code (
      const ConvLargeParams &params, int row, int block, int byte) const
  {
    const int channel = byte % CHANNELS;
    float value = params.plane.start[channel];

#pragma unroll
    for (int digit = DIGITS - 1; digit >= 0; digit--) {
      const int sum =
          sums[digit][row % 2][block][channel][byte / CHANNELS * 2 + row / 2];

      value = fmaf ((float) sum, params.digit_weights[digit], value);
    }
    return finish (params.plane, channel, value);
  }

  template <typename Code>
  static __device__ __forceinline__ void write_two_pixels (
      uint8_t *to, Code code)
  {
    if constexpr (CHANNELS == 4) {
      *reinterpret_cast<uint2 *> (
          to) = { round_to_word (0, code), round_to_word (4, code) };
    } else {
#pragma unroll
      for (int i = 0; i < CHANNELS; i++)
        reinterpret_cast<uint16_t *> (to)[i] =
            push_codes (code (2 * i), code (2 * i + 1), 0);
    }
  }

  Sums sums[DIGITS][2] = {};
};

/* The input for a kept channel of the piece at byte `x` of row `y`. */
__device__ __forceinline__ uint4
read_kept (const ConvDensePlane &plane, int x, int y)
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
write_rows (const ConvDensePlane &plane, const uint8_t *rows, int left, int top)
{
  const int x = 16 * (int) (threadIdx.x % 4);

  if (x >= conv_warp_bytes (CHANNELS))
    return;
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const int row = 8 * half + (int) threadIdx.x % 32 / 4;
    uint4 piece =
        *reinterpret_cast<const uint4 *> (rows + (row * EXCHANGE_PITCH + x));

    if (CHANNELS == 4 && plane.kept_mask != 0)
      piece =
          keep_channel (plane, piece, read_kept (plane, left + x, top + row));
    write_piece (plane.frames, left + x, top + row, piece);
  }
}

/* A block's way down its strip. One tile of the output takes the rows of taps a
 * chunk at a time. */
template <int CHANNELS, int DIGITS>
class Walk {
public:
  __device__ explicit Walk (const ConvLargeParams &params)
      : params (params), reach (params.plane.reach),
        strip (find_strip (
            params.plane.frames, CONV_LARGE_WARPS * WARP_BYTES, ROWS)),
        fetcher (params.plane, strip, first_band () & -16, params.pitch)
  {
  }

  __device__ __forceinline__ void run () const
  {
    __shared__ uint4 exchange[CONV_LARGE_WARPS][ROWS * EXCHANGE_PITCH / 16];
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
  static constexpr int ROWS = CONV_LARGE_TILE_ROWS;

  static __device__ int warp_offset ()
  {
    return (int) threadIdx.x / 32 * WARP_BYTES;
  }

  __device__ int first_band () const
  {
    return strip.x + conv_large_origin (reach.x) * CHANNELS;
  }

  __device__ int chunk_rows (int first) const
  {
    return min (params.chunk_rows, reach.height - first);
  }

  /* For the tile at row `y` of the strip, and the taps from row `first` on. */
  __device__ __forceinline__ void request (int y, int first) const
  {
    if (y < strip.height) {
      fetcher.request (tile_memory (), strip.y + y + reach.y + first,
          min (ROWS, strip.height - y) + chunk_rows (first) - 1);
    }
  }

  /* It leaves the next tile's input on its way, while this one is written. */
  __device__ __forceinline__ void sum_tile (
      Filter<CHANNELS, DIGITS> &filter, int y) const
  {
    const uint8_t *input =
        tile_memory () + ((first_band () & 15) + warp_offset ());

#pragma unroll 1
    for (int first = 0; first < reach.height; first += params.chunk_rows) {
      const bool is_last = first + params.chunk_rows >= reach.height;

      fetcher.wait ();
#pragma unroll 1
      for (int band = 0; band < params.bands; band++) {
        filter.add_band (input + band * CONV_LARGE_BAND * CHANNELS,
            params.pitch,
            params.fragments + (band * reach.height + first) * DIGITS * 32,
            chunk_rows (first));
      }
      __syncthreads ();
      request (is_last ? y + ROWS : y, is_last ? 0 : first + params.chunk_rows);
    }
  }

  const ConvLargeParams &params;
  const ConvRect &reach;
  const ConvRect strip;
  const Fetcher<CHANNELS, THREADS> fetcher;
};

/* The most that leave a thread enough registers not to spill. */
constexpr int
resident_blocks (int digits)
{
  return digits < 3 ? 4 : 3;
}

} // namespace

#define INSTANCE(name, channels, digits) \
  extern "C" __global__ void __launch_bounds__ ( \
      THREADS, resident_blocks (digits)) \
      name (const __grid_constant__ ConvLargeParams params) \
  { \
    Walk<channels, digits> (params).run (); \
  }

INSTANCE (large_channels1_digits1, 1, 1)
INSTANCE (large_channels1_digits2, 1, 2)
INSTANCE (large_channels1_digits3, 1, 3)
INSTANCE (large_channels2_digits1, 2, 1)
INSTANCE (large_channels2_digits2, 2, 2)
INSTANCE (large_channels2_digits3, 2, 3)
INSTANCE (large_channels3_digits1, 3, 1)
INSTANCE (large_channels3_digits2, 3, 2)
INSTANCE (large_channels3_digits3, 3, 3)
INSTANCE (large_channels4_digits1, 4, 1)
INSTANCE (large_channels4_digits2, 4, 2)
INSTANCE (large_channels4_digits3, 4, 3)
