/* SPDX-License-Identifier: MIT */

/* A warp reduces a tile straight from the frame. It goes along the rows, and
 * after every eight cells reduces the finished values down their columns. */
#pragma once

#include "cuda/paths/downsampled/direct.cuh"

constexpr int GROUPS = CONV_DIRECT_TILE_STEPS * STEP / 8; /* of rows */

/* Gives each lane some neighbouring pixels of every eighth row. */
template <int PIXEL_BYTES>
class DirectReader {
public:
  static constexpr int PIXELS = conv_direct_lane_pixels (PIXEL_BYTES);
  static constexpr int WARP_PIXELS = 4 * PIXELS;
  using Pixels = Words<PIXELS * PIXEL_BYTES / 4>;

  __device__ DirectReader (const ConvDirectSource &source, int left, int top)
      : source (source), left (left), top (top),
        is_across (left >= 0 && left + WIDTH <= source.width &&
            has_aligned_rows<PIXEL_BYTES> (source.rows, source.stride)),
        has_zeros (source.border == CONV_BORDER_ZERO &&
            (!is_across || top < 0 || top + 8 * GROUPS > source.height))
  {
    unrolled<GROUPS> ([&] (int i) {
      rows[i] = step_over (source.rows,
          source_position (source.border, row (i), source.height),
          source.stride);
    });
  }

  /* Of the warp's pixels from the tile's column `first` on. */
  __device__ __forceinline__ void read (
      int first, Pixels (&pixels)[GROUPS]) const
  {
    const int x = left + first + PIXELS * (int) (threadIdx.x % 4);

    if (is_across)
      unrolled<GROUPS> ([&] (int i) {
        load (step_over (rows[i], x, PIXEL_BYTES), pixels[i]);
      });
    else
      gather (x, pixels);
    if (UNLIKELY (has_zeros))
      clear (x, pixels);
  }

private:
  static constexpr int PER_WORD = 4 / PIXEL_BYTES;
  using Pixel = std::conditional_t<PIXEL_BYTES == 1, uint8_t,
      std::conditional_t<PIXEL_BYTES == 2, uint16_t, uint32_t>>;

  __device__ int row (int group) const
  {
    return top + 8 * group + (int) threadIdx.x / 4;
  }

  /* The next reads take the rest of the cache line. After that it should go,
   * and not push the frame before out to memory. */
  static __device__ __forceinline__ void load (const uint8_t *from, Pixels &to)
  {
    if constexpr (sizeof to == 8)
      asm volatile ("ld.global.cs.L2::128B.v2.b32 {%0,%1}, [%2];"
          : "=r"(to.at[0]), "=r"(to.at[1])
          : "l"(from));
    else
      asm volatile ("ld.global.cs.L2::128B.v4.b32 {%0,%1,%2,%3}, [%4];"
          : "=r"(to.at[0]), "=r"(to.at[1]), "=r"(to.at[2]), "=r"(to.at[3])
          : "l"(from));
  }

  /* Pixel by pixel, through the border. */
  __device__ __forceinline__ void gather (int x, Pixels (&pixels)[GROUPS]) const
  {
    int columns[PIXELS];

    if (source.border <= CONV_BORDER_ZERO)
      unrolled<PIXELS> (
          [&] (int i) { columns[i] = min (max (x + i, 0), source.width - 1); });
    else
      follow_border (x, columns);
    unrolled<GROUPS * PIXELS> ([&] (int i) {
      const uint32_t pixel = *reinterpret_cast<const Pixel *> (
          step_over (rows[i / PIXELS], columns[i % PIXELS], PIXEL_BYTES));
      uint32_t &word = pixels[i / PIXELS].at[i % PIXELS / PER_WORD];

      word = (i % PER_WORD > 0 ? word : 0) +
          (pixel << 8 * PIXEL_BYTES * (i % PER_WORD));
    });
  }

  /* Between the frame's sides, positions go on as they began. */
  __device__ __forceinline__ void follow_border (
      int x, int (&columns)[PIXELS]) const
  {
    const int first = conv_border_position (source.border, x, source.width);
    const int last =
        conv_border_position (source.border, x + PIXELS - 1, source.width);

    if (abs (last - first) == PIXELS - 1 && source.width >= 2 * PIXELS)
      return unrolled<PIXELS> (
          [&] (int i) { columns[i] = last > first ? first + i : first - i; });
#pragma unroll 1
    for (int i = 0; i < PIXELS; i++) {
      unrolled<PIXELS - 1> ([&] (int j) { columns[j] = columns[j + 1]; });
      columns[PIXELS - 1] =
          conv_border_position (source.border, x + i, source.width);
    }
  }

  __device__ __forceinline__ void clear (int x, Pixels (&pixels)[GROUPS]) const
  {
    unrolled<PIXELS / PER_WORD> ([&] (int word) {
      uint32_t inside = 0;

      unrolled<PER_WORD> ([&] (int i) {
        if ((unsigned) (x + PER_WORD * word + i) < (unsigned) source.width)
          inside |= (uint32_t) (Pixel) UINT32_MAX << 8 * PIXEL_BYTES * i;
      });
      unrolled<GROUPS> ([&] (int i) {
        const uint32_t kept_bits =
            (unsigned) row (i) < (unsigned) source.height ? inside : 0;

        pixels[i].at[word] =
            (pixels[i].at[word] & kept_bits) | (source.black & ~kept_bits);
      });
    });
  }

  const ConvDirectSource &source;
  const int left, top;
  const bool is_across; /* all its columns are the frame's, in vectors */
  const bool has_zeros;
  const uint8_t *rows[GROUPS];
};

template <int PIXEL_BYTES, int SAMPLE_BYTES, bool HAS_ALPHA = false>
class DirectTile {
public:
  __device__ DirectTile (const ConvDirectReduceParams &params)
      : grid (params.passes.grids[blockIdx.z]),
        source (params.sources[blockIdx.z]),
        across (params.fragments
                ->reduce_across[grid.across.shift - 1][Reader::PIXELS / 8]),
        down (params.fragments->reduce_down[grid.down.shift - 1])
  {
  }

  /* The last round only writes the values past the tile's own. */
  __device__ __forceinline__ void reduce ()
  {
    const Reader reader (source,
        (grid.across.first_tile + (int) blockIdx.x) * WIDTH,
        grid.down.origin +
            (grid.down.first_tile + (int) blockIdx.y) * 8 * GROUPS);
    const int run = CONV_DIRECT_CELLS << grid.across.shift;
    typename Reader::Pixels next[GROUPS];

    take_turn ();
    if (READS_AHEAD)
      reader.read (0, next);
#pragma unroll 1
    for (int left = 0; left <= WIDTH; left += run) {
#pragma unroll 1
      for (int x = 0; x < run && left < WIDTH; x += Reader::WARP_PIXELS) {
        typename Reader::Pixels pixels[GROUPS];
        Weights weights[Reader::PIXELS / 4];

        unrolled<Reader::PIXELS / 4> (
            [&] (int i) { weights[i] = Weights (across[x / 16 + i]); });
        if (READS_AHEAD)
          unrolled<GROUPS> ([&] (int i) { pixels[i] = next[i]; });
        else
          reader.read (left + x, pixels);
        if (READS_AHEAD && left + x + Reader::WARP_PIXELS < WIDTH)
          reader.read (left + x + Reader::WARP_PIXELS, next);
        unrolled<Reader::PIXELS / 4> (
            [&] (int i) { add_pixels (weights[i], pixels, i); });
      }
      write_values (left >> grid.across.shift);
    }
  }

private:
  static constexpr int SLOTS = PIXEL_BYTES / SAMPLE_BYTES;
  static constexpr bool READS_AHEAD =
      PIXEL_BYTES != 2; /* else registers spill */
  using Reader = DirectReader<PIXEL_BYTES>;

  static __device__ __forceinline__ __half2 as_halves (uint32_t bits)
  {
    return *reinterpret_cast<const __half2 *> (&bits);
  }

  /* A byte of two pixels, in the low bits of two halves with these exponents.
   */
  __device__ __forceinline__ __half2 pick (
      const typename Reader::Pixels &pixels, int pair, int byte,
      uint32_t exponents) const
  {
    const uint32_t bits = SAMPLE_BYTES == 2 ? source.bits : UINT32_MAX;

    if constexpr (PIXEL_BYTES == 4) {
      const uint32_t word =
          __byte_perm (pixels.at[2 * pair], pixels.at[2 * pair + 1],
              source.selectors[byte / 2]) &
          bits;

      return as_halves (
          __byte_perm (word, exponents, 0x4240 + 0x101 * (byte % 2)));
    } else {
      const int first = 2 * PIXEL_BYTES * pair % 4 + byte;

      return as_halves (__byte_perm (pixels.at[PIXEL_BYTES * pair / 2] & bits,
          exponents, 0x4040 + first + 0x100 * (first + PIXEL_BYTES)));
    }
  }

  /* Counted from the middle code, in high bytes, and with its weight. */
  __device__ __forceinline__ __half2 pick_value (
      const typename Reader::Pixels &pixels, int pair, int byte) const
  {
    /* The bits 0x4400 + v mean 4 + v / 256. */
    if (SAMPLE_BYTES == 2 && byte % 2 == 0)
      return __hsub2 (
          pick (pixels, pair, byte, 0x44444444), __float2half2_rn (4));

    __half2 value = __hsub2 (
        pick (pixels, pair, byte, EXPONENTS), as_halves (source.middle));

    if constexpr (!HAS_ALPHA)
      return value;

    const __half2 alpha =
        __hfma2 (pick (pixels, pair, PIXEL_BYTES - 1, EXPONENTS),
            __float2half2_rn (0.5F), __float2half2_rn (-512));
    const __half2 weight = __hadd2 (alpha, as_halves (source.floor));

    return byte == PIXEL_BYTES - 1 ? weight : __hmul2 (value, weight);
  }

  /* A lane's pixels from 4 * `four` on. */
  __device__ __forceinline__ void add_pixels (const Weights &weights,
      const typename Reader::Pixels (&pixels)[GROUPS], int four)
  {
    unrolled<PIXEL_BYTES * GROUPS> ([&] (int i) {
      const __half2 pairs[] = { pick_value (pixels[i / PIXEL_BYTES], 2 * four,
                                    i % PIXEL_BYTES),
        pick_value (pixels[i / PIXEL_BYTES], 2 * four + 1, i % PIXEL_BYTES) };

      weights.add_product (
          sums[i % PIXEL_BYTES / SAMPLE_BYTES][i / PIXEL_BYTES],
          *reinterpret_cast<const Halves *> (pairs));
    });
  }

  /* The first eight values are complete, and the others take their place. */
  __device__ __forceinline__ void write_values (int first)
  {
    const int height = conv_downsampled_tile_height (&grid);
    const int width = conv_downsampled_tile_width (&grid);
    const int row_bytes = grid.across.n_tiles * width * (int) sizeof (float);
    const auto cell = (float) (1 << grid.across.shift);
    auto *shares = reinterpret_cast<float2 *> (step_over (
        grid.shares + (blockIdx.x * width + first + threadIdx.x % 4 * 2),
        (int) (blockIdx.y * height + threadIdx.x / 4), row_bytes));

#pragma unroll 1
    for (int line = 0; line < height; line += 16) {
      const int lines =
          height - line - (int) threadIdx.x / 4; /* from this lane's on */
      Sums values[SLOTS] = {};

      unrolled<GROUPS / 2> ([&] (int step) {
        add_rows (Weights (down[line / 16][step]), step, values);
      });
      unrolled<2 * SLOTS> ([&] (int i) {
        const int term = source.terms[i / 2];
        const float2 pair = { cell * values[i / 2][i % 2 * 2],
          cell * values[i / 2][i % 2 * 2 + 1] };
        float2 *to = step_over (shares,
            term * grid.down.n_tiles * height + line + i % 2 * 8, row_bytes);

        if (term != CONV_NO_TERM && i % 2 * 8 < lines)
          *to = pair;
      });
    }
    unrolled<2 * SLOTS * GROUPS> ([&] (int i) {
      Sums &own = sums[i / 2 % SLOTS][i / 2 / SLOTS];

      own[i % 2] = own[i % 2 + 2];
      own[i % 2 + 2] = 0;
    });
  }

  __device__ __forceinline__ void add_rows (
      const Weights &weights, int step, Sums (&values)[SLOTS]) const
  {
    unrolled<SLOTS> ([&] (int slot) {
      uint32_t parts[2][2];

      unrolled<2> ([&] (int i) {
        const Sums &own = sums[slot][2 * step + i];

        split (
            source.gains[slot] * own[0], source.gains[slot] * own[1], parts[i]);
      });
      multiply_add (
          values[slot], weights.high, { { parts[0][1], parts[1][1] } });
      weights.add_product (values[slot], { { parts[0][0], parts[1][0] } });
    });
  }

  const ConvDownsampledGrid &grid;
  const ConvDirectSource &source;
  const ConvSplitFragment *const across;
  const ConvSplitFragment (*const down)[CONV_DIRECT_TILE_STEPS];
  Sums sums[SLOTS][GROUPS] = {};
};

/* The launch has pixels of four slots, or else of one and of two. */
template <int SAMPLE_BYTES, bool HAS_FOUR, bool HAS_ALPHA = false>
__device__ __forceinline__ void
reduce_directly (const ConvDirectReduceParams &params)
{
  const int step = params.sources[blockIdx.z].step;

  if (step == 0 || !needs_own_tile (params.passes))
    take_turn ();
  else if constexpr (HAS_FOUR)
    DirectTile<4, 1, HAS_ALPHA> (params).reduce ();
  else if (step == SAMPLE_BYTES)
    DirectTile<SAMPLE_BYTES, SAMPLE_BYTES> (params).reduce ();
  else
    DirectTile<2 * SAMPLE_BYTES, SAMPLE_BYTES> (params).reduce ();
}
