/* SPDX-License-Identifier: MIT */

/* Answers what a kernel asks about a piece: by constants, as far as its
 * ConvStripForm has them, and else from the parameters. */
#pragma once

#include "cuda/strip/forms.h"
#include "cuda/strip/patch.cuh"

template <int SAMPLE_BYTES, int SPAN, int N_TERMS, int N_MAPS, bool ALPHA,
    bool REGION>
struct Form {
  static constexpr int TERMS = N_TERMS;
  static constexpr int MAPS = N_MAPS;
  static constexpr int PLAIN_SPAN = SPAN;
  static constexpr bool IS_ANY = TERMS == 0;
  static constexpr bool IS_PLAIN = SPAN > 0;
  static constexpr bool MAY_WEIGH = IS_ANY || ALPHA || REGION;
  static constexpr int UNITS =
      SAMPLE_BYTES == 1 ? 1 : 2; /* of a row, at most */

  /* If the piece has a blur. */
  static constexpr bool BLURS_ALL = TERMS == 1 || ALPHA || REGION;

  /* Whether one half surely holds each value. */
  static constexpr bool IS_EXACT = SAMPLE_BYTES == 1 && MAPS == 0 && !MAY_WEIGH;

  static __device__ bool has_words (const ConvStripSource &source)
  {
    return IS_ANY ? source.has_words : SAMPLE_BYTES == 2;
  }

  static __device__ bool has_words (const ConvStripTarget &target)
  {
    return UNITS == 2 && (IS_PLAIN || target.has_words);
  }

  static __device__ int n_planes (const ConvStripSource &source)
  {
    return IS_PLAIN ? 1 : source.n_planes;
  }

  static __device__ int n_planes (const ConvStripTarget &target)
  {
    return IS_PLAIN || MAPS == 3 ? 1 : target.n_planes;
  }

  static __device__ int span (int given)
  {
    return IS_PLAIN ? SPAN : given;
  }

  static __device__ int n_inputs (const ConvStripSource &source)
  {
    return IS_ANY ? source.n_inputs : TERMS - REGION + (MAPS == 1 ? 2 : 0);
  }

  static __device__ int n_terms (const ConvStripSource &source)
  {
    return IS_ANY ? source.n_terms : TERMS;
  }

  static __device__ int n_unmapped (const ConvStripSource &source)
  {
    return IS_ANY ? source.n_unmapped : TERMS - MAPS;
  }

  static __device__ int input (const ConvStripSource &source, int term)
  {
    return IS_ANY ? source.terms[term].input
                  : term - REGION + (MAPS > 0 ? 3 : 0);
  }

  static __device__ bool is_region (const ConvStripSource &source, int term)
  {
    return IS_ANY ? source.terms[term].kind == CONV_TERM_REGION
                  : REGION && term == 0;
  }

  static __device__ bool is_weight (const ConvStripSource &source, int term)
  {
    return IS_ANY ? conv_term_is_weight (&source.terms[term])
                  : term < REGION + ALPHA;
  }

  static __device__ bool is_divided (const ConvStripSource &source, int term)
  {
    return IS_ANY ? source.terms[term].is_divided : MAY_WEIGH && term > 0;
  }

  /* Calls action (index) for the first `count` terms. */
  template <typename Action>
  static __device__ __forceinline__ void each (int count, Action action)
  {
    constexpr int UNROLLED = IS_ANY ? 1 : TERMS;

#pragma unroll UNROLLED
    for (int i = 0; i < count; i++)
      action (i);
  }
};
