/* SPDX-License-Identifier: MIT */

/* Turns a column of a tile into a term. */
#pragma once

#include <cuda_fp16.h>

#include "cuda/strip/tile.cuh"

using Samples = float[STEP];

/* Finding a column's samples takes as long as reading a step of them, so a
 * reader should serve many. */
class TermReader {
public:
  /* `x` is a position in the frame or in its border. */
  __device__ TermReader (const ConvStripSource &source,
      const ConvStripTerm &term, const Columns &columns, int x)
      : source (source), term (term)
  {
    const int column = source_position (source.border, x, source.width);

    is_outside = column != x;
    at.first = kept (columns.find (source.inputs[term.input], column));
    if (is_mapped ()) {
      at.second = kept (columns.find (source.inputs[1], column));
      at.third = kept (columns.find (source.inputs[2], column));
    }
    if (term.by_alpha || source.n_terms == CONV_MAX_CHANNELS)
      at.alpha = kept (columns.find (source.inputs[source.alpha], column));
    if (term.by_region)
      at.region = kept (columns.find (source.region, column));
  }

  /* The step whose first row is `y`. With `is_even` the region's weight is 1.
   */
  template <bool MAPS>
  __device__ __forceinline__ void read (
      const uint8_t *tile, int y, Samples &samples, bool is_even = false) const
  {
    if (MAPS && is_mapped ())
      map (tile, samples);
    else
      load<STEP> (tile + at.first, [&] (int i, uint32_t code) {
        samples[i] = fmaf (to_float (code), term.scale, term.offset);
      });
    if (term.by_alpha | term.by_region)
      weigh (tile, samples, is_even);
    clear_border (term, y, samples);
  }

  /* For a reader of BY, in a piece that has all three maps, perhaps after
   * alpha, and no region. Calls take (index, samples) for eight rows of each
   * term. */
  template <typename Take>
  __device__ __forceinline__ void read_rgby (
      const uint8_t *tile, int y, Take take) const
  {
    constexpr int ROWS = 8;
    const int first = source.n_terms - 3;
    ConvRgb colors[ROWS];
    float weights[ROWS];
    auto give = [&] (int index, auto value) {
      float samples[ROWS];

      unrolled<ROWS> ([&] (int i) { samples[i] = value (i); });
      clear_border (source.terms[index], y, samples);
      take (index, samples);
    };

    load_colors (tile, colors);
    if (source.map.is_yuv)
      unrolled<ROWS> ([&] (int i) { colors[i] = from_yuv (colors[i]); });
    unrolled<ROWS> ([&] (int i) { weights[i] = CONV_STRIP_UNIT; });
    if (first > 0)
      give_alpha (tile, weights, give);
    give (first, [&] (int i) {
      return weights[i] * (1.0F / CONV_STRIP_UNIT) *
          mix (source.terms[first], colors[i]);
    });
    give (first + 1, [&] (int i) {
      return weights[i] * conv_map_rg (&source.map, colors[i]);
    });
    give (first + 2, [&] (int i) {
      return weights[i] * conv_map_by (&source.map, colors[i]);
    });
  }

private:
  __device__ bool is_mapped () const
  {
    return term.kind != CONV_TERM_COMPONENT && term.kind != CONV_TERM_WEIGHT;
  }

  /* In CONV_STRIP_CODE_UNIT. It is faster than a conversion. */
  static __device__ __forceinline__ float to_float (uint32_t code)
  {
    return __uint_as_float (code) * 0x1p127F;
  }

  /* take (row, code) gets a code where it lies in its word. */
  template <int ROWS, typename Take>
  __device__ __forceinline__ void load (const uint8_t *column, Take take) const
  {
    if (source.has_words)
      unrolled<ROWS> ([&] (int i) {
        take (i,
            *reinterpret_cast<const uint16_t *> (column + PANEL * i) &
                source.bits);
      });
    else
      unrolled<ROWS> ([&] (int i) { take (i, column[PANEL * i]); });
  }

  template <int ROWS>
  __device__ __forceinline__ void load_colors (
      const uint8_t *tile, ConvRgb (&colors)[ROWS]) const
  {
    auto color = [&] (int index, uint32_t code) {
      return fmaf (__uint_as_float (code), source.color_scale,
          source.color_starts[index]);
    };

    load<ROWS> (tile + at.first,
        [&] (int i, uint32_t code) { colors[i].r = color (0, code); });
    load<ROWS> (tile + at.second,
        [&] (int i, uint32_t code) { colors[i].g = color (1, code); });
    load<ROWS> (tile + at.third,
        [&] (int i, uint32_t code) { colors[i].b = color (2, code); });
  }

  __device__ __forceinline__ void map (
      const uint8_t *tile, Samples &samples) const
  {
    ConvRgb colors[STEP];

    load_colors (tile, colors);
    if (source.map.is_yuv)
      map_colors (samples, [&] (int i) { return from_yuv (colors[i]); });
    else
      map_colors (samples, [&] (int i) { return colors[i]; });
  }

  /* As conv_yuv_to_rgb, in the fewest instructions. */
  __device__ __forceinline__ ConvRgb from_yuv (ConvRgb yuv) const
  {
    const ConvYuvMatrix &matrix = source.map.matrix;
    const float luma = __fmul_rn (matrix.luma, yuv.r);

    return { __saturatef (fmaf (matrix.red_cr, yuv.b, luma)),
      __saturatef (
          fmaf (matrix.green_cr, yuv.b, fmaf (matrix.green_cb, yuv.g, luma))),
      __saturatef (fmaf (matrix.blue_cb, yuv.g, luma)) };
  }

  /* Its weights have the term's scale. */
  __device__ __forceinline__ float mix (
      const ConvStripTerm &of, ConvRgb c) const
  {
    const ConvRgb &weights = source.map.weights;

    return fmaf (weights.r, c.r,
        fmaf (weights.g, c.g, fmaf (weights.b, c.b, of.offset)));
  }

  template <typename Color>
  __device__ __forceinline__ void map_colors (
      Samples &samples, Color color) const
  {
    if (term.kind == CONV_TERM_MIX)
      unrolled<STEP> ([&] (int i) { samples[i] = mix (term, color (i)); });
    else if (term.kind == CONV_TERM_RG)
      unrolled<STEP> ([&] (int i) {
        samples[i] = CONV_STRIP_UNIT * conv_map_rg (&source.map, color (i));
      });
    else
      unrolled<STEP> ([&] (int i) {
        samples[i] = CONV_STRIP_UNIT * conv_map_by (&source.map, color (i));
      });
  }

  /* It is the first term, and may be the weight of the others. */
  template <int ROWS, typename Give>
  __device__ __forceinline__ void give_alpha (
      const uint8_t *tile, float (&weights)[ROWS], Give give) const
  {
    const ConvStripTerm &alpha = source.terms[0];
    float codes[ROWS];

    load<ROWS> (tile + at.alpha,
        [&] (int i, uint32_t code) { codes[i] = to_float (code); });
    if (source.has_alpha)
      unrolled<ROWS> ([&] (int i) {
        weights[i] *= fmaf (codes[i], source.alpha_scale, source.alpha_floor);
      });
    give (0, [&] (int i) {
      return source.has_alpha ? weights[i]
                              : fmaf (codes[i], alpha.scale, alpha.offset);
    });
  }

  __device__ __forceinline__ void weigh (
      const uint8_t *tile, Samples &samples, bool is_even) const
  {
    const uint8_t *region = tile + at.region;

    if (term.by_alpha)
      load<STEP> (tile + at.alpha, [&] (int i, uint32_t code) {
        samples[i] *=
            fmaf (to_float (code), source.alpha_scale, source.alpha_floor);
      });
    if (!term.by_region || is_even)
      return;
    if (source.has_float_region)
      unrolled<STEP> ([&] (int i) {
        samples[i] *= *reinterpret_cast<const float *> (region + PANEL * i);
      });
    else
      unrolled<STEP> ([&] (int i) {
        samples[i] *= __half2float (
            *reinterpret_cast<const __half *> (region + PANEL * i));
      });
  }

  template <int ROWS>
  __device__ __forceinline__ void clear_border (
      const ConvStripTerm &of, int y, float (&samples)[ROWS]) const
  {
    const unsigned rows = is_outside ? 0 : source.height;

    if (source.border == CONV_BORDER_ZERO &&
        (is_outside || y < 0 || y + ROWS > source.height))
      unrolled<ROWS> ([&] (int i) {
        samples[i] = (unsigned) (y + i) < rows ? samples[i] : of.beyond;
      });
  }

  const ConvStripSource &source;
  const ConvStripTerm &term;
  struct {
    int first, second, third, alpha, region;
  } at = {};
  bool is_outside;
};
