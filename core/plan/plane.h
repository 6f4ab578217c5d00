/* SPDX-License-Identifier: MIT */

/* A plane operation: the simplest form of an operation, and the one that most
 * tuned paths take. One filter goes over a plane of interleaved samples, into
 * the same plane of the output. */
#pragma once

#include "core/filter/filter.h"

#define CONV_NO_CHANNEL (-1)

/* What tells channels apart repeats after this many samples of a row. */
#define CONV_CHANNEL_PERIOD 4

/* With v the filtered (code - zero), the result is offset + gain * response
 * (v).
 */
typedef struct {
  gint zero; /* the input's code for black, or for neutral chroma */
  ConvResponse response;
  gfloat gain, offset;
} ConvLevels;

typedef struct {
  gint channels;          /* samples of a pixel */
  ConvSize in, out;       /* in the plane's pixels */
  ConvComponent geometry; /* its plane, grid and coding, in both frames */
  ConvFilter filter;
  gboolean has_cross; /* the response is the magnitude, in every channel */
  ConvFilter cross;   /* the magnitude's second filter, or else `filter` */
  ConvLevels levels[CONV_CHANNEL_PERIOD]; /* by sample of the period */

  /* One of four channels may be a copy of the nearest pixel at an offset. Its
   * levels are those of another channel. */
  gint kept; /* or CONV_NO_CHANNEL */
  ConvPoint kept_shift;

  gint alpha; /* the one of four that weights the others, or CONV_NO_CHANNEL */

  /* In YUY2 a pixel is luma, which is the geometry, and one of the two chroma
   * samples that it shares with its neighbour. Their filter differs from luma's
   * only across. */
  gboolean is_packed_422;
  ConvFilter chroma;

  /* A gray picture from RGB: these channels, as bits, are all written as the
   * weighted mean of their results. */
  guint gray_channels;
  gfloat gray_weights[CONV_CHANNEL_PERIOD];
} ConvPlaneOperation;

/* Levels for a path whose sums are over (code - origin), not (code - zero). */
typedef struct {
  gdouble start;  /* added to such a sum, it gives v */
  gdouble offset; /* for a linear response: the result is this + gain * sum */
} ConvFoldedLevels;

/* `flat` is what the path's taps make of a picture that is 1 everywhere. */
static inline ConvFoldedLevels
conv_levels_fold (const ConvLevels *levels, gint origin, gdouble flat)
{
  const gdouble start = (origin - levels->zero) * flat;

  return (ConvFoldedLevels) { start, levels->offset + levels->gain * start };
}

gboolean conv_levels_equal (const ConvLevels *a, const ConvLevels *b);

/* Whether that sample of the period is the chroma of packed 4:2:2. */
gboolean conv_plane_is_422_chroma (const ConvPlaneOperation *op, gint sample);

/* The filter for that sample of the period. */
const ConvFilter *conv_plane_filter_of (
    const ConvPlaneOperation *op, gint sample);

/* The offsets that its filters read. */
ConvRect conv_plane_extent (const ConvPlaneOperation *op);

gboolean conv_plane_is_linear (const ConvPlaneOperation *op);

/* The largest magnitude among the channels' gains. */
gdouble conv_plane_peak_gain (const ConvPlaneOperation *op);

/* The first four bytes of a row of the zero border, lowest first. */
guint32 conv_plane_zero_word (const ConvPlaneOperation *op);
