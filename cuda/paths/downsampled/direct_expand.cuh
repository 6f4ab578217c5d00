/* SPDX-License-Identifier: MIT */

/* A warp interpolates 32 columns of a tile straight into the frame, 16x16
 * pixels at a time. A lane gets four neighbouring ones in two rows. */
#pragma once

#include "cuda/paths/downsampled/direct.cuh"
#include "cuda/strip/fill.cuh"

/* With small cells, 16 samples need two CHUNKS of eight values. */
template <int CHUNKS>
class DirectSpline {
public:
  /* By row, and by pixel. */
  using Block = float[2][4];

  /* For the blocks from (x, y) on. */
  __device__ DirectSpline (const ConvDirectTarget &target,
      const ConvSplineFragments &fragments, int x, int y)
      : target (target)
  {
    /* Lines past those that have a weight need not exist. */
    const int last_line = (RUN >> target.y_shift) + OVERLAP - 1;
    const int left =
        (x >> target.x_shift) - OVERLAP - target.left + (int) (threadIdx.x % 4);
    const int top = (y >> target.y_shift) - OVERLAP - target.top;

    unrolled<CHUNKS> ([&] (int i) {
      across[i] = Weights (fragments.expand_across[target.x_shift - 1][i]);
      down[i] = Weights (fragments.expand_down[target.y_shift - 1][i]);
      lines[i] = target.values +
          (unsigned) ((top +
                          min (8 * i + (int) threadIdx.x % 32 / 4, last_line)) *
                  target.pitch +
              left);
    });
  }

  /* A lane's part of what a block is made from, by chunk of lines. */
  struct Values {
    Halves of[CHUNKS][CHUNKS];
  };

  /* For the block that lies so many to the right, and so many steps down. */
  __device__ __forceinline__ Values read (int term, int right, int step) const
  {
    const int offset =
        (term * target.term_rows + step * (RUN >> target.y_shift)) *
            target.pitch +
        right * (RUN >> target.x_shift);
    Values values;

    unrolled<CHUNKS * CHUNKS> ([&] (int i) {
      const uint32_t *first =
          step_over (lines[i / CHUNKS], offset, sizeof (uint32_t)) +
          i % CHUNKS * 8;

      values.of[i / CHUNKS][i % CHUNKS] = { { first[0], first[4] } };
    });
    return values;
  }

  __device__ __forceinline__ void interpolate (
      const Values &values, float start, Block &block) const
  {
    Sums sums[2] = { { start, start, start, start },
      { start, start, start, start } };

    unrolled<CHUNKS> ([&] (int line) {
      Sums rows = {};

      unrolled<CHUNKS> (
          [&] (int i) { across[i].add_product (rows, values.of[line][i]); });
      unrolled<2> ([&] (int i) {
        down[line].add_product (sums[i],
            { { split_value (rows[2 * i]), split_value (rows[2 * i + 1]) } });
      });
    });
    unrolled<8> ([&] (int i) {
      block[i / 2 % 2][i / 4 * 2 + i % 2] = sums[i / 4][i % 4];
    });
  }

private:
  const ConvDirectTarget &target;
  Weights across[CHUNKS], down[CHUNKS];
  const uint32_t *lines[CHUNKS];
};

template <int PIXEL_BYTES, int SAMPLE_BYTES, int CHUNKS, bool HAS_SOURCE,
    bool HAS_ALPHA>
class DirectStrip {
public:
  /* The block's tile starts at (left, top). */
  __device__ DirectStrip (const ConvDirectTarget &target,
      const ConvSplineFragments &fragments, int left, int top)
      : target (target), top (max (top, target.window.y & -RUN)),
        bottom (min (top + CONV_DIRECT_EXPAND_ROWS,
            target.window.y + target.window.height)),
        x (left + (int) (threadIdx.x / 32 * 32 + threadIdx.x % 4 * 4)),
        is_aligned (
            has_aligned_rows<PIXEL_BYTES> (target.out, target.out_stride) &&
            (left >= target.window.x || target.window.x % 8 == 0) &&
            (left + WIDTH <= target.window.x + target.window.width ||
                (target.window.x + target.window.width) % 8 == 0)),
        spline (target, fragments, x & -32, this->top)
  {
  }

  __device__ __forceinline__ void write () const
  {
    const int row = (int) threadIdx.x % 32 / 4;
    Inputs next[2];

    take_turn ();
    if (READS_AHEAD)
      unrolled<2> ([&] (int i) { next[i] = read (i, 0, top + row); });
#pragma unroll 1
    for (int step = 0, y = top; y < bottom; step++, y += RUN) {
      Pixels pixels[2][2]; /* by block, and by row */

      unrolled<2> ([&] (int i) {
        make_block (READS_AHEAD ? next[i] : read (i, step, y + row), pixels[i]);
        if (READS_AHEAD && y + RUN < bottom)
          next[i] = read (i, step + 1, y + RUN + row);
      });
      store_rows (pixels, y + row);
    }
  }

private:
  static constexpr int SLOTS = PIXEL_BYTES / SAMPLE_BYTES;
  static constexpr bool READS_AHEAD =
      SLOTS * CHUNKS <= 4;           /* else registers spill */
  using Pixels = Words<PIXEL_BYTES>; /* four */
  using Block = typename DirectSpline<CHUNKS>::Block;

  /* Of a block. */
  struct Inputs {
    typename DirectSpline<CHUNKS>::Values values[SLOTS];
    Pixels source[2];
  };

  /* A constant has a gain of 0, and so may take any term. */
  __device__ __forceinline__ Inputs read (int right, int step, int y) const
  {
    Inputs inputs;

    if (HAS_SOURCE)
      unrolled<2> ([&] (int i) {
        inputs.source[i] = read_source (x + RUN * right, y + 8 * i);
      });
    unrolled<SLOTS> ([&] (int i) {
      inputs.values[i] = spline.read (target.slots[i].term, right, step);
    });
    return inputs;
  }

  /* Outside the window any will do. */
  __device__ __forceinline__ Pixels read_source (int column, int y) const
  {
    const ConvRect &window = target.window;
    const uint8_t *first = target.in +
        PIXEL_BYTES * min (column, (window.x + window.width - 1) & -4);

    return *reinterpret_cast<const Pixels *> (step_over (
        first, min (max (y, window.y), bottom - 1), target.in_stride));
  }

  /* In CONV_STRIP_CODE_UNIT, where it lies in its word. */
  __device__ __forceinline__ float source_code (
      const Pixels &pixels, int sample) const
  {
    const int byte = SAMPLE_BYTES * sample % 4;
    const uint32_t word = pixels.at[SAMPLE_BYTES * sample / 4] &
        (SAMPLE_BYTES == 2 ? target.bits : UINT32_MAX);

    return __uint_as_float (__byte_perm (word, 0,
               SAMPLE_BYTES == 1 ? 0x4440 + byte : 0x4410 + 0x11 * byte)) *
        0x1p127F;
  }

  __device__ __forceinline__ void make_block (
      const Inputs &inputs, Pixels (&pixels)[2]) const
  {
    Block terms[SLOTS];
    Block inverses;

    unrolled<SLOTS> ([&] (int i) {
      spline.interpolate (
          inputs.values[i], HAS_ALPHA ? target.slots[i].start : 0, terms[i]);
    });
    if (HAS_ALPHA)
      unrolled<8> ([&] (int i) {
        inverses[i / 4][i % 4] = reciprocal (terms[SLOTS - 1][i / 4][i % 4]);
      });
    unrolled<2> ([&] (int row) {
      pack (pixels[row], [&] (int sample) {
        const int index = sample % SLOTS;
        const ConvDirectSlot &slot = target.slots[index];
        const float gain = HAS_ALPHA && index < SLOTS - 1
            ? slot.gain * inverses[row][sample / SLOTS]
            : slot.gain;
        const float offset = HAS_SOURCE
            ? fmaf (source_code (inputs.source[row], sample), slot.source_gain,
                  slot.offset)
            : slot.offset;

        return __saturatef (
            fmaf (terms[index][row][sample / SLOTS], gain, offset));
      });
    });
  }

  /* Adding 2^23 rounds. */
  template <typename Share>
  __device__ __forceinline__ void pack (Pixels &pixels, Share share) const
  {
    auto pair = [&] (int first) {
      auto code = [&] (int i) {
        return __float_as_uint (fmaf (share (i), target.levels, 0x1p23F));
      };

      return __byte_perm (
          code (first), code (first + 1), SAMPLE_BYTES == 1 ? 0x40 : 0x5410);
    };

    unrolled<PIXEL_BYTES> ([&] (int i) {
      pixels.at[i] = SAMPLE_BYTES == 1
          ? __byte_perm (pair (4 * i), pair (4 * i + 2),
                HAS_ALPHA ? target.selector : 0x5410)
          : pair (2 * i) << target.shift;
    });
  }

  /* With bytes, neighbouring lanes trade, so that a store fills whole sectors.
   */
  __device__ __forceinline__ void store_rows (
      const Pixels (&pixels)[2][2], int y) const
  {
    unrolled<2> ([&] (int row) {
      if constexpr (PIXEL_BYTES == 1) {
        const bool is_odd = x & 4;
        const uint32_t first = pixels[0][row].at[0];
        const uint32_t second = pixels[1][row].at[0];
        const uint32_t other =
            __shfl_xor_sync (~0U, is_odd ? first : second, 1);

        store (Words<2>{ { is_odd ? other : first, is_odd ? second : other } },
            is_odd ? x + RUN - 4 : x, y + 8 * row);
      } else {
        unrolled<2> (
            [&] (int i) { store (pixels[i][row], x + RUN * i, y + 8 * row); });
      }
    });
  }

  template <int WORDS>
  __device__ __forceinline__ void store (
      const Words<WORDS> &words, int column, int y) const
  {
    const ConvRect &window = target.window;
    uint8_t *to =
        step_over (target.out + PIXEL_BYTES * column, y, target.out_stride);
    const bool has_row = y >= window.y && y < bottom;

    if (has_row && is_aligned &&
        (unsigned) (column - window.x) < (unsigned) window.width)
      *reinterpret_cast<Words<WORDS> *> (to) = words;
    if (!is_aligned) {
      const int begin = PIXEL_BYTES * (window.x - column);
      const int end = has_row ? begin + PIXEL_BYTES * window.width : 0;

      write_parts (to, words, begin, end);
    }
  }

  /* Without a branch, which would cost the other stores their uniform
   * registers. */
  template <int WORDS>
  static __device__ __forceinline__ void write_parts (
      uint8_t *to, const Words<WORDS> &words, int begin, int end)
  {
    using Part = std::conditional_t<PIXEL_BYTES == 4, uint32_t, uint8_t>;
    constexpr int SIZE = sizeof (Part);

    unrolled<4 * WORDS / SIZE> ([&] (int part) {
      const int i = SIZE * part;

      if (i >= begin && i < end)
        *reinterpret_cast<Part *> (to + i) =
            (Part) (words.at[i / 4] >> i % 4 * 8);
    });
  }

  const ConvDirectTarget &target;
  const int top, bottom;
  const int x;           /* of this lane's first pixels */
  const bool is_aligned; /* no side of the window cuts through a store */
  const DirectSpline<CHUNKS> spline;
};

template <int PIXEL_BYTES, int SAMPLE_BYTES, bool HAS_SOURCE,
    bool HAS_ALPHA = false>
__device__ __forceinline__ void
expand_strip (const ConvDirectTarget &target,
    const ConvSplineFragments &fragments, int left, int top)
{
  if (RUN >> min (target.x_shift, target.y_shift) <=
      CONV_DIRECT_CELLS - OVERLAP)
    DirectStrip<PIXEL_BYTES, SAMPLE_BYTES, 1, HAS_SOURCE, HAS_ALPHA> (
        target, fragments, left, top)
        .write ();
  else
    DirectStrip<PIXEL_BYTES, SAMPLE_BYTES, 2, HAS_SOURCE, HAS_ALPHA> (
        target, fragments, left, top)
        .write ();
}

/* The launch has one piece with four slots, or else pieces with one and two. */
template <int SAMPLE_BYTES, bool HAS_FOUR, bool HAS_SOURCE,
    bool HAS_ALPHA = false>
__device__ __forceinline__ void
expand_directly (const ConvDirectExpandParams &params)
{
  const unsigned index = HAS_FOUR ? 0 : blockIdx.z;
  const ConvDirectTarget &target = params.targets[index];
  const ConvRect &window = target.window;
  const int left = (window.x & -WIDTH) + (int) blockIdx.x * WIDTH;
  const int top = (window.y & -CONV_DIRECT_EXPAND_ROWS) +
      (int) blockIdx.y * CONV_DIRECT_EXPAND_ROWS;
  const int width = (window.x % WIDTH + window.width + WIDTH - 1) / WIDTH;

  if (left >= window.x + window.width || top >= window.y + window.height ||
      (target.skips_tiles &&
          !holds_tile (params.tiles[index], width, blockIdx.x, blockIdx.y))) {
    take_turn ();
    return;
  }
  if constexpr (HAS_FOUR)
    expand_strip<4, 1, HAS_SOURCE, HAS_ALPHA> (
        target, *params.fragments, left, top);
  else if (target.step == SAMPLE_BYTES)
    expand_strip<SAMPLE_BYTES, SAMPLE_BYTES, HAS_SOURCE> (
        target, *params.fragments, left, top);
  else
    expand_strip<2 * SAMPLE_BYTES, SAMPLE_BYTES, HAS_SOURCE> (
        target, *params.fragments, left, top);
  if (!HAS_FOUR && params.fill.n_planes > 0)
    fill_chroma (params.fill, { left, top, WIDTH, CONV_DIRECT_EXPAND_ROWS });
}
