/* SPDX-License-Identifier: MIT */

/* Reads a patch of the frame, or of its border, and picks its components. */
#pragma once

#include "cuda/strip/form.cuh"

/* The positions that the border gives for four in a row. The zero border is
 * read like `replicate`, and replaced afterwards. */
__device__ __forceinline__ void
follow_border (ConvBorder border, int first, int length, int (&inside)[PATCH])
{
  const int edge_repeats = border == CONV_BORDER_REFLECT;

  if (border <= CONV_BORDER_ZERO) {
    set_all (
        inside, [&] (int i) { return min (max (first + i, 0), length - 1); });
    return;
  }
  if (border == CONV_BORDER_WRAP)
    set_all (
        inside, [&] (int i) { return conv_wrap_once (first + i, length); });
  else
    set_all (inside, [&] (int i) {
      const int x = max (first + i, -edge_repeats - first - i);

      return min (x, 2 * (length - 1) + edge_repeats - x);
    });
  if (first > -length && first + PATCH < 2 * length)
    return;
  /* Further out, it takes a division. */
#pragma unroll 1
  for (int i = 0; i < PATCH; i++) {
    unrolled<PATCH - 1> ([&] (int j) { inside[j] = inside[j + 1]; });
    inside[PATCH - 1] = conv_border_position (border, first + i, length);
  }
}

/* Where the columns of a patch come from. Beyond the frame's sides they are
 * mostly those of one patch inside it, in another order. Otherwise they are
 * gathered. */
struct Columns {
  static constexpr uint32_t IN_ORDER = 0x76543210;
  static constexpr uint32_t BLACK = UINT32_MAX; /* all in the zero border */

  __device__ __forceinline__ Columns (
      const ConvStripSource &source, int x, bool has_words)
      : x (x), loaded (x)
  {
    int inside[PATCH];

    if (!UNLIKELY ((unsigned) x >= source.patch_lefts))
      return;
    follow_border (source.border, x, source.width, inside);
    loaded = inside[0] & -PATCH;
    order = 0;
    unrolled<PATCH> ([&] (int i) {
      const unsigned pixel = inside[i] & (PATCH - 1);

      order |= has_words ? (0x10 + 0x22 * pixel) << 8 * i : pixel << 4 * i;
      loaded = (inside[i] & -PATCH) == loaded ? loaded : -1;
    });
    if (source.border == CONV_BORDER_ZERO)
      order = BLACK;
    if ((unsigned) loaded >= source.patch_lefts)
      loaded = -1;
  }

  int x;
  int loaded; /* the first column of the patch inside, or negative */
  uint32_t order = IN_ORDER; /* selects the bytes of one or two units */
};

/* Where a patch's samples come from. */
struct Origin {
  __device__ __forceinline__ Origin (
      const ConvStripSource &source, Columns columns, int y)
      : source (source), columns (columns), y (y), order (columns.order),
        is_gathered (columns.loaded < 0)
  {
    set_all (rows, [&] (int i) { return y + i; });
    if (UNLIKELY ((unsigned) y >= source.patch_tops)) {
      follow_border (source.border, y, source.height, rows);
      if (source.border == CONV_BORDER_ZERO &&
          (y + PATCH <= 0 || y >= source.height))
        order = Columns::BLACK;
      else
        is_gathered |= source.border == CONV_BORDER_ZERO;
    }
  }

  /* A field of chroma may lack its last row. */
  template <bool MAY_BE_CHROMA = false>
  __device__ __forceinline__ const uint8_t *find (
      const ConvStripPlane &plane, int byte, int row) const
  {
    return step_over (plane.rows + (unsigned) byte,
        MAY_BE_CHROMA ? min (rows[row] >> plane.y_shift, plane.last_row)
                      : rows[row],
        plane.stride);
  }

  /* Sample by sample. byte (column) says where one lies in its row. */
  template <typename Sample, typename Byte>
  __device__ __forceinline__ void gather (const ConvStripPlane &plane,
      Byte byte, uint32_t beyond, uint32_t (&samples)[PATCH * PATCH]) const
  {
    int inside[PATCH];

    follow_border (source.border, columns.x, source.width, inside);
    set_all (samples, [&] (int i) {
      return *reinterpret_cast<const Sample *> (
          find<true> (plane, byte (inside[i % PATCH]), i / PATCH));
    });
    if (source.border == CONV_BORDER_ZERO)
      set_all (samples, [&] (int i) {
        return inside[i % PATCH] == columns.x + i % PATCH &&
                rows[i / PATCH] == y + i / PATCH
            ? samples[i]
            : (Sample) beyond;
      });
  }

  const ConvStripSource &source;
  const Columns columns;
  const int y;
  uint32_t order;
  bool is_gathered;
  int rows[PATCH];
};

/* The loads are only started, so other work can come before the first use. */
template <typename Form>
class Codes {
public:
  Codes () = default;

  __device__ __forceinline__ explicit Codes (const Origin &origin)
      : is_gathered (origin.is_gathered),
        order (is_gathered ? Columns::IN_ORDER : origin.order)
  {
    const ConvStripSource &source = origin.source;

    if (UNLIKELY (is_gathered)) {
#pragma unroll 1
      for (int i = Form::n_inputs (source) - 1; i >= 0; i--)
        push_input (origin, source.inputs[i]);
      return;
    }
    load_first_plane (origin);
    if (Form::n_planes (source) > 1)
      load_other_plane<1> (origin);
    if (Form::n_planes (source) > 2)
      load_other_plane<2> (origin);
  }

  /* Each as CONV_STRIP_BIAS + the code, where that lies in its word. */
  __device__ __forceinline__ void pick (
      const ConvStripSource &source, int input, Patch &codes) const
  {
    const uint32_t bias = __float_as_uint (CONV_STRIP_BIAS);
    uint32_t words[2][PATCH];

    if (!Form::has_words (source)) {
      pick_bytes (source, input, words[0]);
      return set_all (codes, [&] (int i) {
        return __uint_as_float (
            __byte_perm (words[0][i / PATCH], bias, 0x7440 + i % PATCH));
      });
    }
    pick_words (source, input, words);
    set_all (codes, [&] (int i) {
      return __uint_as_float (
          __byte_perm (words[i / 2 % 2][i / PATCH] & source.bits, bias,
              0x7410 + i % 2 * 0x22));
    });
  }

  /* Bytes, each as 1024 + the code. */
  __device__ __forceinline__ void pick (
      const ConvStripSource &source, int input, HalfPatch &codes) const
  {
    uint32_t words[PATCH];

    pick_bytes (source, input, words);
    set_all (codes, [&] (int i) {
      return as_halves (
          bytes_to_halves (words[i / 2], i % 2 * 2, i % 2 * 2 + 1));
    });
  }

private:
  static constexpr int UNITS = Form::UNITS;

  __device__ __forceinline__ uint32_t reorder (const ConvStripSource &source,
      int input, uint32_t first, uint32_t second, int unit) const
  {
    return order == Columns::BLACK
        ? source.inputs[input].black
        : select_bytes (first, second, order >> 16 * unit);
  }

  __device__ __forceinline__ void pick_bytes (
      const ConvStripSource &source, int input, uint32_t (&words)[PATCH]) const
  {
    pick_unit (source, input, 0, words);
    if (UNLIKELY (order != Columns::IN_ORDER))
      set_all (words,
          [&] (int row) { return reorder (source, input, words[row], 0, 0); });
  }

  __device__ __forceinline__ void pick_words (const ConvStripSource &source,
      int input, uint32_t (&words)[2][PATCH]) const
  {
    pick_unit (source, input, 0, words[0]);
    pick_unit (source, input, UNITS - 1, words[1]);
    if (UNLIKELY (order != Columns::IN_ORDER))
      unrolled<PATCH> ([&] (int row) {
        const uint32_t first =
            reorder (source, input, words[0][row], words[1][row], 0);

        words[1][row] =
            reorder (source, input, words[0][row], words[1][row], 1);
        words[0][row] = first;
      });
  }

  __device__ __forceinline__ void pick_unit (const ConvStripSource &source,
      int input, int unit, uint32_t (&words)[PATCH]) const
  {
    const auto &both = source.inputs[input].selectors;
    auto selector = [&] (int i) {
      return is_gathered ? both[1][i] : both[0][i];
    };
    auto of_two = [&] (int row, int half) {
      const uint32_t *two = &units.of[row][unit][2 * half];

      return select_bytes (two[0], two[1], selector (half));
    };

    if (Form::PLAIN_SPAN == 4)
      return set_all (words, [&] (int row) { return units.of[row][unit][0]; });
    set_all (words, [&] (int row) { return of_two (row, 0); });
    if (Form::PLAIN_SPAN != 8)
      set_all (words, [&] (int row) {
        return select_bytes (words[row], of_two (row, 1), selector (2));
      });
  }

  /* load (from, words) reads the plane's part of a unit. */
  template <int PLANE, typename Load>
  __device__ __forceinline__ void each_unit (
      const Origin &origin, int span, Load load)
  {
    const int byte =
        (origin.columns.loaded >> (Form::has_words (origin.source) ? 1 : 2)) *
        span;

    unrolled<PATCH> ([&] (int row) {
      const uint8_t *from =
          origin.find<(PLANE > 0)> (origin.source.planes[PLANE], byte, row);

      load (from, &units.of[row][0][PLANE]);
      if (Form::has_words (origin.source))
        load (from + span, &units.of[row][UNITS - 1][PLANE]);
    });
  }

  __device__ __forceinline__ void load_first_plane (const Origin &origin)
  {
    const int span = Form::span (origin.source.planes[0].span);

    if (span == 4)
      each_unit<0> (origin, 4, load_words<1>);
    else if (span == 16 && origin.source.is_aligned)
      each_unit<0> (origin, 16, load_words<4>);
    else if (span == 8 && origin.source.is_aligned)
      each_unit<0> (origin, 8, load_words<2>);
    else
      each_unit<0> (origin, span, [&] (const uint8_t *from, uint32_t *words) {
        unrolled<UNIT_WORDS> ([&] (int i) {
          if (i < 2 || 4 * i < span)
            load_words<1> (from + 4 * i, words + i);
        });
      });
  }

  template <int PLANE>
  __device__ __forceinline__ void load_other_plane (const Origin &origin)
  {
    if (origin.source.planes[PLANE].span == 4)
      each_unit<PLANE> (origin, 4, load_words<1>);
    else
      each_unit<PLANE> (origin, 2, [] (const uint8_t *from, uint32_t *word) {
        *word = *reinterpret_cast<const uint16_t *> (from);
      });
  }

  /* It takes the first word of each unit, and the others move up. */
  __device__ __forceinline__ void push_input (
      const Origin &origin, const ConvStripInput &input)
  {
    const ConvStripPlane &plane = origin.source.planes[input.plane];
    const bool are_words = Form::has_words (origin.source);
    auto byte = [&] (int column) {
      return (column >> input.x_shift) * input.step + input.offset;
    };
    uint32_t samples[PATCH * PATCH];

    if (are_words)
      origin.gather<uint16_t> (plane, byte, input.black, samples);
    else
      origin.gather<uint8_t> (plane, byte, input.black, samples);
    unrolled<PATCH * UNITS> ([&] (int i) {
      uint32_t *words = units.of[i / UNITS][i % UNITS];
      const uint32_t *four = &samples[i / UNITS * PATCH];

      unrolled<UNIT_WORDS - 1> ([&] (int j) {
        words[UNIT_WORDS - 1 - j] = words[UNIT_WORDS - 2 - j];
      });
      words[0] = are_words || i % UNITS > 0
          ? four[i % UNITS * 2] + (four[i % UNITS * 2 + 1] << 16)
          : four[0] + (four[1] << 8) + (four[2] << 16) + (four[3] << 24);
    });
  }

  Units<UNITS> units = {};
  bool is_gathered = false;
  uint32_t order = Columns::IN_ORDER;
};

/* The region's weights, which are 1 in the zero border. */
__device__ __forceinline__ void
read_region (const Origin &origin, Patch &weights)
{
  const ConvStripPlane &plane = origin.source.region;
  const int left = origin.columns.x;
  const bool is_outside = origin.is_gathered ||
      origin.order != Columns::IN_ORDER || origin.columns.loaded != left;
  uint32_t words[PATCH * PATCH];

  if (origin.source.has_float_region) {
    if (UNLIKELY (is_outside))
      origin.gather<uint32_t> (
          plane, [] (int x) { return 4 * x; }, __float_as_uint (1), words);
    else
      unrolled<PATCH> ([&] (int row) {
        load_words<4> (origin.find (plane, 4 * left, row), words + PATCH * row);
      });
    set_all (weights, [&] (int i) { return __uint_as_float (words[i]); });
  } else if (UNLIKELY (is_outside)) {
    origin.gather<uint16_t> (
        plane, [] (int x) { return 2 * x; }, HALF_ONES, words);
    set_all (
        weights, [&] (int i) { return __low2float (as_halves (words[i])); });
  } else {
    unrolled<PATCH> ([&] (int row) {
      load_words<2> (origin.find (plane, 2 * left, row), words + 2 * row);
    });
    set_all (weights, [&] (int i) {
      const __half2 pair = as_halves (words[i / 2]);

      return i % 2 ? __high2float (pair) : __low2float (pair);
    });
  }
}
