/* SPDX-License-Identifier: MIT */

/* Turns the filtered terms of a patch into codes, and writes them. */
#pragma once

#include "cuda/strip/form.cuh"

/* Only what lies in the window is written. */
template <typename Form>
class OutputPatch {
public:
  __device__ __forceinline__ OutputPatch (
      const ConvStripTarget &target, int x, int y, bool is_residual)
      : target (target), x (x), y (y), is_residual (is_residual)
  {
    if (Form::IS_PLAIN)
      return;
    unrolled<PATCH * UNITS * UNIT_WORDS> ([&] (int i) {
      units.of[i / UNIT_WORDS / UNITS][i / UNIT_WORDS % UNITS][i % UNIT_WORDS] =
          target.constants[is_residual][i % UNIT_WORDS];
    });
    if (Form::MAPS == 0 && UNLIKELY (target.is_partial))
      read_others ();
  }

  __device__ __forceinline__ void place (
      const ConvStripChannel &channel, const Patch &codes)
  {
    uint32_t words[PATCH * UNITS] = {};

    if (has_words ())
      round_words (codes, words);
    else
      round_bytes (codes, words);
    if (Form::PLAIN_SPAN == 4)
      return unrolled<PATCH * UNITS> (
          [&] (int i) { units.of[i / UNITS][i % UNITS][0] = words[i]; });
    merge<0, 1> (channel, words);
    if (Form::n_planes (target) * span () > 4)
      merge<1, 1> (channel, words);
    if (Form::n_planes (target) * span () > 8)
      merge<2, 2> (channel, words);
  }

  __device__ __forceinline__ void write () const
  {
    const ConvRect &window = target.window;

    if (UNLIKELY ((unsigned) (x - window.x) >= target.patch_lefts ||
            (unsigned) (y - window.y) >= target.patch_tops))
      write_cut ();
    else if (span () == 4)
      unrolled<CONV_STRIP_MAX_PLANES> ([&] (int plane) {
        if (plane == 0 || plane < Form::n_planes (target))
          write_plane<1> (plane);
      });
    else if (span () == 16 && target.is_aligned)
      write_plane<4> (0);
    else if (span () == 16)
      unrolled<PATCH> ([&] (int row) {
        const uint32_t *words = units.of[row][0];

        write_unaligned (
            find (0, row), { words[0], words[1], words[2], words[3] });
      });
    else if (span () == 8 && target.is_aligned)
      write_plane<2> (0);
    else
      write_words ();
  }

private:
  static constexpr int UNITS = Form::UNITS;

  __device__ bool has_words () const
  {
    return Form::has_words (target);
  }

  __device__ int span () const
  {
    return Form::span (target.span);
  }

  __device__ __forceinline__ uint8_t *find (int index, int row) const
  {
    const ConvStripTargetPlane &plane = target.planes[index];

    return step_over (plane.rows + (is_residual ? plane.to_residual : 0) +
            (unsigned) (x * target.step),
        y + row, plane.stride);
  }

  __device__ bool has_row (int row) const
  {
    return (unsigned) (y + row - target.window.y) <
        (unsigned) target.window.height;
  }

  /* The window's end in a row of the patch. */
  __device__ int count_bytes () const
  {
    return (target.window.x + target.window.width - x) * target.step;
  }

  /* These two are for one plane of bytes. */
  __device__ __forceinline__ void write_words () const
  {
    unrolled<PATCH> ([&] (int row) {
      auto *to = reinterpret_cast<uint32_t *> (find (0, row));

      unrolled<3> ([&] (int i) {
        if (4 * i < span () || i < 2)
          to[i] = units.of[row][0][i];
      });
    });
  }

  /* The bytes that are another launch's are written back unchanged. */
  __device__ __forceinline__ void read_others ()
  {
    const int bytes = min (span (), count_bytes ());

    unrolled<PATCH * UNIT_WORDS> ([&] (int i) {
      const int row = i / UNIT_WORDS;

      if (has_row (row) && 4 * (i % UNIT_WORDS) < bytes)
        load_words<1> (find (0, row) + 4 * (i % UNIT_WORDS),
            &units.of[row][0][i % UNIT_WORDS]);
    });
  }

  __device__ __forceinline__ void round_bytes (
      const Patch &codes, uint32_t (&words)[PATCH * UNITS]) const
  {
    auto code = [&] (int i) { return codes[i]; };

    if (UNLIKELY (is_residual))
      unrolled<PATCH> ([&] (int row) {
        words[UNITS * row] = residuals_to_word (PATCH * row, code);
      });
    else
      unrolled<PATCH> ([&] (int row) {
        words[UNITS * row] = round_to_word (PATCH * row, code);
      });
  }

  __device__ __forceinline__ void round_words (
      const Patch &codes, uint32_t (&words)[PATCH * UNITS]) const
  {
    if (UNLIKELY (is_residual))
      set_all (words, [&] (int i) {
        return residuals_to_pair (codes[2 * i], codes[2 * i + 1], target.max);
      });
    else
      set_all (words, [&] (int i) {
        return round_to_pair (codes[2 * i], codes[2 * i + 1], target.max)
            << target.shift;
      });
  }

  /* Into COUNT words of each unit. */
  template <int FIRST, int COUNT>
  __device__ __forceinline__ void merge (
      const ConvStripChannel &channel, const uint32_t (&words)[PATCH * UNITS])
  {
    unrolled<PATCH * UNITS * COUNT> ([&] (int i) {
      const int unit = i / COUNT;
      const int index = FIRST + i % COUNT;
      uint32_t &word = units.of[unit / UNITS][unit % UNITS][index];

      word = select_bytes (word, words[unit], channel.selectors[index]);
    });
  }

  /* The plane has WORDS words of a unit. */
  template <int WORDS>
  __device__ __forceinline__ void write_plane (int plane) const
  {
    if (has_words ())
      write_rows<WORDS, UNITS> (plane);
    else
      write_rows<WORDS, 1> (plane);
  }

  template <int WORDS, int COUNT>
  __device__ __forceinline__ void write_rows (int plane) const
  {
    constexpr int AT_ONCE = WORDS * COUNT < 4 ? WORDS * COUNT : 4;

    unrolled<PATCH> ([&] (int row) {
      unrolled<WORDS * COUNT / AT_ONCE> ([&] (int part) {
        uint32_t words[AT_ONCE];

        set_all (words, [&] (int i) {
          return units.of[row][part + i / WORDS][plane + i % WORDS];
        });
        store_words (find (plane, row) + sizeof words * part, words);
      });
    });
  }

  /* It is rare, so it loops over a copy in local memory. */
  __device__ __forceinline__ void write_cut () const
  {
    const Units<UNITS> copy = units;
    const int begin = (target.window.x - x) * target.step;

#pragma unroll 1
    for (int i = 0; i < PATCH * UNITS * Form::n_planes (target); i++) {
      const int row = i / UNITS % PATCH;
      const int plane = i / UNITS / PATCH;
      const int first = i % UNITS * span ();
      const uint32_t *words = copy.of[row][i % UNITS];

      if (has_row (row) && (first == 0 || has_words ()))
        write_part (find (plane, row) + first,
            { words[plane], words[1], words[2], words[3] },
            max (begin - first, 0), min (count_bytes () - first, span ()));
    }
  }

  const ConvStripTarget &target;
  const int x, y;
  const bool is_residual;
  Units<UNITS> units = {};
};

/* 1 if a part of the output needs residuals, and else 0. */
__device__ __forceinline__ int
has_residuals (const ConvStripTarget &target, ConvRect part)
{
  const ConvRect &soft = target.soft;

  return soft.width > 0 && part.x < soft.x + soft.width &&
      part.x + part.width > soft.x && part.y < soft.y + soft.height &&
      part.y + part.height > soft.y;
}

/* `inverses` are those of the latest weight. A divided term mostly has its gain
 * already. */
__device__ __forceinline__ void
find_codes (const ConvStripChannel &channel, bool is_divided, const Patch &sums,
    const Patch &inverses, Patch &codes)
{
  const float gain = channel.gain;
  const float offset = channel.offset;

  if (is_divided && gain == 1)
    set_all (
        codes, [&] (int i) { return fmaf (sums[i], inverses[i], offset); });
  else if (is_divided)
    set_all (codes,
        [&] (int i) { return fmaf (gain * sums[i], inverses[i], offset); });
  else if (channel.response == CONV_RESPONSE_ABSOLUTE)
    set_all (
        codes, [&] (int i) { return fmaf (fabsf (sums[i]), gain, offset); });
  else
    set_all (codes, [&] (int i) { return fmaf (sums[i], gain, offset); });
}

/* filter (index, sums) gives each term in turn. Where it IS_LONG, the terms
 * share its code. */
template <typename Form, bool IS_LONG = false, typename Filter>
__device__ __forceinline__ void
write_patch (
    const ConvStripPiece &piece, int x, int y, bool is_residual, Filter filter)
{
  const ConvStripSource &source = piece.source;
  OutputPatch<Form> patch (piece.target, x, y, is_residual);
  Patch inverses = {};
  constexpr int UNROLLED = IS_LONG || Form::IS_ANY ? 1 : Form::TERMS;

#pragma unroll UNROLLED
  for (int i = 0; i < Form::n_terms (source); i++) {
    const ConvStripChannel &channel = piece.target.channels[i];
    Patch sums;
    Patch codes;

    filter (i, sums);
    if (!Form::is_region (source, i)) {
      find_codes (channel, Form::is_divided (source, i), sums, inverses, codes);
      patch.place (channel, codes);
    }
    if (Form::is_weight (source, i))
      set_all (inverses, [&] (int j) { return reciprocal (sums[j]); });
  }
  patch.write ();
}
