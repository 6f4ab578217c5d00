/* SPDX-License-Identifier: MIT */

/* Recognizes the stages that the paths for planes replace: one sum of taps,
 * from a plane of interleaved samples to the same plane of the output. */
#pragma once

#include "core/plan/chain.h"

#define CONV_NO_CHANNEL (-1)

/* What tells channels apart repeats after this many samples of a row. */
#define CONV_CHANNEL_PERIOD 4

/* With v the sum over (code - zero), the result is offset + gain * response. */
typedef struct {
  gint zero;
  ConvResponse response;
  gfloat gain, offset;
} ConvChannel;

typedef struct {
  ConvStageSet stores;
  gint channels;          /* samples of a pixel */
  ConvSize in, out;       /* in the plane's pixels */
  ConvComponent geometry; /* its plane, grid and coding, in both frames */
  ConvBorder border;
  ConvSum sum;
  gboolean has_cross; /* the response is the magnitude, in every channel */
  ConvSum cross;      /* otherwise the same as `sum` */
  ConvChannel bytes[CONV_CHANNEL_PERIOD];

  /* One of four channels may be a copy of the nearest pixel at an offset. Its
   * entry in `bytes` is that of another channel. */
  gint kept;
  ConvPoint kept_shift;

  /* In YUY2 a pixel is luma, which is the geometry, and one of its pair's two
   * chroma samples. Their sum has a row of its own, or else a matrix. */
  gboolean is_packed_422;
  ConvSum chroma;

  /* A gray picture from RGB: these channels, as bits, are all written as the
   * weighted mean of their results. */
  guint gray_channels;
  gfloat gray_weights[CONV_CHANNEL_PERIOD];
} ConvPlaneOperation;

gboolean conv_channel_equal (const ConvChannel *a, const ConvChannel *b);

/* Whether the stages behind the rows that `store` writes to have that form. The
 * result points into the plan. */
gboolean conv_plane_match_any (
    const ConvPlan *plan, gint store, ConvPlaneOperation *fusion);

/* Whether its samples are bytes, and it is neither paired nor makes gray. */
gboolean conv_plane_is_plain (const ConvPlaneOperation *fusion);

/* Matches only plain ones. */
gboolean conv_plane_match (
    const ConvPlan *plan, gint store, ConvPlaneOperation *fusion);

/* Whether that sample of the period is the chroma of a paired fusion. */
gboolean conv_plane_is_422_chroma (
    const ConvPlaneOperation *fusion, gint sample);

/* The sum for that sample of the period. */
ConvSum conv_plane_sum_of (const ConvPlaneOperation *fusion, gint sample);

/* The offsets that its sums read, without weights. */
ConvStencil conv_plane_extent (const ConvPlaneOperation *fusion);

gboolean conv_plane_is_linear (const ConvPlaneOperation *fusion);

/* Whether a kept channel, if any, comes from the very pixel that is written. */
gboolean conv_plane_keeps_in_place (const ConvPlaneOperation *fusion);

/* The largest magnitude among the channels' gains. */
gdouble conv_plane_peak_gain (const ConvPlaneOperation *fusion);

/* The first four bytes of a row of the zero border, lowest first. */
guint32 conv_plane_zero_word (const ConvPlaneOperation *fusion);
