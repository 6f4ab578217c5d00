/* SPDX-License-Identifier: MIT */

/* One linear filter: a matrix of taps, or a row followed by a column. */
#pragma once

#include "core/filter/taps.h"

/* out = gain * (the picture through `across`, then through `down`)
 *     + source_gain * the picture itself
 *
 * It does not own its taps. A pass that is left out is &conv_taps_identity. */
typedef struct {
  const ConvTaps *across; /* a row; the single tap 1 if `down` is no column */
  const ConvTaps *down;   /* a column, or a whole matrix */
  gfloat gain, source_gain;
  ConvBorder border;
  ConvSize out; /* the size of the result, in samples */
} ConvFilter;

/* With a gain of 1, the default border, and no size yet. */
static inline ConvFilter
conv_filter_of (const ConvTaps *across, const ConvTaps *down)
{
  return (ConvFilter) { .across = across, .down = down, .gain = 1 };
}

static inline gboolean
conv_filter_is_separable (const ConvFilter *filter)
{
  return conv_taps_is_column (filter->down);
}

/* Whether both passes have the same weights, wherever they lie. */
gboolean conv_filter_has_equal_axes (const ConvFilter *filter);

/* Whether they also have them at the same offsets. */
gboolean conv_filter_has_alike_axes (const ConvFilter *filter);

/* Whether it only moves the picture, and repeats its edge. */
gboolean conv_filter_is_copy (const ConvFilter *filter);

/* The sizes may differ. */
gboolean conv_filter_equal (const ConvFilter *a, const ConvFilter *b);

/* What it makes of a picture that is 1 everywhere. */
gdouble conv_filter_flat_gain (const ConvFilter *filter);

/* The most that it makes of a picture within -1..1. */
gdouble conv_filter_whole_gain (const ConvFilter *filter);

/* The offsets that it reads. */
ConvRect conv_filter_extent (const ConvFilter *filter);

/* The one matrix that does the same. */
ConvTaps *conv_filter_to_taps (const ConvFilter *filter);
