/* SPDX-License-Identifier: MIT */

/* One or two convolve stages in a row, as a tuned path takes them. */
#pragma once

#include "core/filter/taps.h"

/* ConvTaps that lie in a plan. */
typedef struct {
  const gfloat *weights;
  gint left, top, columns, rows;
} ConvStencil;

/* gain * (the row `across`, then `down`) + source_gain * the sample itself.
 * Unless `down` is a column, `across` is the single tap 1. */
typedef struct {
  ConvStencil across, down;
  gfloat gain, source_gain;
} ConvSum;

/* The single tap 1. */
extern const ConvStencil conv_stencil_identity;

static inline gint
conv_stencil_count (const ConvStencil *stencil)
{
  return stencil->columns * stencil->rows;
}

gdouble conv_stencil_sum (const ConvStencil *stencil);
gdouble conv_stencil_absolute_sum (const ConvStencil *stencil);

/* The farthest offset that it reads, in any direction. */
gint conv_stencil_reach (const ConvStencil *stencil);

/* The least offsets that hold both, without weights. */
ConvStencil conv_stencil_union (ConvStencil a, ConvStencil b);

gboolean conv_sum_is_separable (const ConvSum *sum);

/* Whether both passes have the same weights, wherever they lie. */
gboolean conv_sum_has_equal_axes (const ConvSum *sum);

gboolean conv_sum_equal (const ConvSum *a, const ConvSum *b);

/* What the sum makes of a picture that is 1 everywhere, and the most that it
 * makes of one within -1..1. */
gdouble conv_sum_flat_gain (const ConvSum *sum);
gdouble conv_sum_whole_gain (const ConvSum *sum);

/* The offsets that it reads, without weights. */
ConvStencil conv_sum_extent (const ConvSum *sum);

/* The one matrix that does the same. */
ConvTaps *conv_sum_to_taps (const ConvSum *sum);
