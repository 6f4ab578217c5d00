/* SPDX-License-Identifier: MIT */

/* Turns the codes of a patch into terms: the color step, and the weights. */
#pragma once

#include "cuda/strip/read.cuh"

constexpr float AMPLITUDE = CONV_STRIP_AMPLITUDE;

/* What core/picture/map.h does, in fewer instructions. */
class Colors {
public:
  template <typename Form>
  __device__ __forceinline__ Colors (
      const ConvStripSource &source, const Codes<Form> &codes)
      : map (source.map)
  {
    auto pick = [&] (int input, Patch &color) {
      codes.pick (source, input, color);
      set_all (
          color, [&] (int i) { return color[i] + source.color_starts[input]; });
    };

    pick (0, r);
    pick (1, g);
    pick (2, b);
    if (map.is_yuv)
      unrolled<PATCH * PATCH> ([&] (int i) { convert_yuv (r[i], g[i], b[i]); });
  }

  /* Its weights have the term's scale. */
  __device__ __forceinline__ void mix (float offset, Patch &values) const
  {
    const ConvRgb &weights = map.weights;

    set_all (values, [&] (int i) {
      return fmaf (weights.r, r[i],
          fmaf (weights.g, g[i], fmaf (weights.b, b[i], offset)));
    });
  }

  /* Makes each color 1.5 times its share of the sum. Redness and the like are
   * then that, less a half. */
  __device__ __forceinline__ void take_shares ()
  {
    unrolled<PATCH * PATCH> ([&] (int i) {
      const float sum = r[i] + g[i] + b[i];
      const float share =
          sum < map.least_sum ? 0 : 1.5F * UPWARDS * reciprocal (sum);

      r[i] *= share;
      g[i] *= share;
      b[i] *= share;
    });
  }

  __device__ __forceinline__ void rg (Patch &values) const
  {
    set_all (values, [&] (int i) {
      return AMPLITUDE *
          (__saturatef (r[i] - 0.5F) - __saturatef (g[i] - 0.5F));
    });
  }

  __device__ __forceinline__ void by (Patch &values) const
  {
    set_all (values, [&] (int i) {
      const float yellowness =
          conv_yellowness ({ r[i], g[i], b[i] }) * (1 / 1.5F);

      return AMPLITUDE * (__saturatef (b[i] - 0.5F) - __saturatef (yellowness));
    });
  }

private:
  static constexpr float UPWARDS = 1 + 0x1p-22F; /* as in conv_map_share */

  __device__ __forceinline__ void convert_yuv (
      float &y, float &cb, float &cr) const
  {
    const ConvYuvMatrix &matrix = map.matrix;
    const float luma = __fmul_rn (matrix.luma, y);
    const float green =
        fmaf (matrix.green_cr, cr, fmaf (matrix.green_cb, cb, luma));

    y = __saturatef (fmaf (matrix.red_cr, cr, luma));
    cr = __saturatef (fmaf (matrix.blue_cb, cb, luma));
    cb = __saturatef (green);
  }

  const ConvMap &map;
  Patch r, g, b;
};

template <typename Form>
class Terms {
public:
  /* With `is_even` the region's weight is 1. */
  __device__ __forceinline__ Terms (const ConvStripSource &source,
      const Codes<Form> &codes, Columns columns, int y, bool is_even = false)
      : source (source), codes (codes), columns (columns), y (y),
        is_even (is_even)
  {
  }

  /* Calls take (index, patch) for the `wanted` terms, which are bits. */
  template <typename Take>
  __device__ __forceinline__ void each (unsigned wanted, Take take) const
  {
    Patch weights = {};
    auto give = [&] (int index, Patch &values) {
      if (Form::is_divided (source, index))
        set_all (values, [&] (int i) { return values[i] * weights[i]; });
      if (Form::is_weight (source, index))
        set_all (weights, [&] (int i) { return values[i] / AMPLITUDE; });
      if (wanted >> index & 1)
        take (index, values);
    };

    Form::each (Form::n_unmapped (source), [&] (int i) {
      Patch values;

      read_unmapped (i, values);
      give (i, values);
    });
    if ((Form::IS_ANY || Form::MAPS > 0) && wanted >> Form::n_unmapped (source))
      each_map (give);
  }

  /* Calls store (index, part, row, four halves), for one or two parts that add
   * up to each term. */
  template <typename Store>
  __device__ __forceinline__ void split_each (
      unsigned wanted, int parts, Store store) const
  {
    if (Form::IS_EXACT ||
        (parts == 1 && !Form::has_words (source) &&
            Form::n_unmapped (source) == Form::n_terms (source)))
      return each_in_halves (wanted, store);
    each (wanted, [&] (int index, const Patch &values) {
      if (parts == 1)
        store_parts<1> (index, values, store);
      else
        store_parts<2> (index, values, store);
    });
  }

private:
  __device__ __forceinline__ void read_region_or_ones (Patch &weights) const
  {
    if (is_even)
      set_all (weights, [] (int) { return 1.0F; });
    else
      read_region (Origin (source, columns, y), weights);
  }

  __device__ __forceinline__ void read_unmapped (int index, Patch &values) const
  {
    const ConvStripTerm &term = source.terms[index];

    if (Form::is_region (source, index))
      read_region_or_ones (values);
    else
      codes.pick (source, Form::input (source, index), values);
    if (Form::is_weight (source, index) && !Form::is_region (source, index))
      set_all (values, [&] (int i) { return values[i] - WHOLE; });
    set_all (values,
        [&] (int i) { return fmaf (values[i], term.scale, term.offset); });
  }

  /* A source has one map, or all three in this order. */
  template <typename Give>
  __device__ __forceinline__ void each_map (Give give) const
  {
    const int first = Form::n_unmapped (source);
    const bool has_all = Form::n_terms (source) > first + 1;
    const int kind = source.terms[first].kind;
    Colors colors (source, codes);
    Patch values;

    if (has_all) {
      colors.mix (source.terms[first].offset, values);
      give (first, values);
      colors.take_shares ();
      colors.rg (values);
      give (first + 1, values);
      colors.by (values);
    } else if (kind == CONV_TERM_MIX) {
      colors.mix (source.terms[first].offset, values);
    } else {
      colors.take_shares ();
      kind == CONV_TERM_RG ? colors.rg (values) : colors.by (values);
    }
    give (Form::n_terms (source) - 1, values);
  }

  template <int PARTS, typename Store>
  static __device__ __forceinline__ void store_parts (
      int index, const Patch &values, Store store)
  {
    unrolled<PATCH> ([&] (int row) {
      const float *four = &values[PATCH * row];
      uint32_t pairs[2][PARTS];

      split (four[0], four[1], pairs[0]);
      split (four[2], four[3], pairs[1]);
      unrolled<PARTS> ([&] (int part) {
        store (index, part, row, uint2{ pairs[0][part], pairs[1][part] });
      });
    });
  }

  /* Bytes need no floats. Each term is then a number within -128..128, times
   * `factors`. */
  template <typename Store>
  __device__ __forceinline__ void each_in_halves (
      unsigned wanted, Store store) const
  {
    const __half2 middle = __float2half2_rn (128);
    HalfPatch factors;

    static_assert (AMPLITUDE == 128 * 128, "a factor is 128 times the weights");
    set_all (factors, [] (int) { return __float2half2_rn (128); });
    Form::each (Form::n_terms (source), [&] (int index) {
      HalfPatch values;

      if (Form::is_weight (source, index)) {
        read_weight (index, values);
        set_all (factors,
            [&] (int i) { return __hmul2_rn (factors[i], values[i]); });
        set_all (
            values, [&] (int i) { return __hmul2_rn (factors[i], middle); });
      } else {
        codes.pick (source, Form::input (source, index), values);
        set_all (values, [&] (int i) {
          return __hmul2_rn (factors[i],
              __hsub2_rn (values[i], __float2half2_rn (1024 + 128)));
        });
      }
      if (wanted >> index & 1)
        unrolled<PATCH> ([&] (int row) {
          store (index, 0, row,
              uint2{
                  as_bits (values[2 * row]), as_bits (values[2 * row + 1]) });
        });
    });
  }

  __device__ __forceinline__ void read_weight (
      int index, HalfPatch &weights) const
  {
    if (Form::is_region (source, index)) {
      Patch region;

      read_region_or_ones (region);
      return set_all (weights, [&] (int i) {
        return __floats2half2_rn (region[2 * i], region[2 * i + 1]);
      });
    }
    codes.pick (source, Form::input (source, index), weights);
    set_all (weights, [&] (int i) {
      return __hfma2 (__hsub2_rn (weights[i], __float2half2_rn (1024)),
          __float2half2_rn (1.0F / UINT8_MAX),
          __float2half2_rn (source.terms[index].offset / AMPLITUDE));
    });
  }

  const ConvStripSource &source;
  const Codes<Form> &codes;
  const Columns columns;
  const int y;
  const bool is_even;
};
