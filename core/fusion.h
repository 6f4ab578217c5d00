/* SPDX-License-Identifier: MIT */

/* Recognizes the stages that the tuned paths replace: one sum of taps, from a
 * plane of interleaved bytes to the same plane of the output. */
#pragma once

#include "core/plan.h"
#include "core/sum.h"

#define CONV_NO_CHANNEL (-1)

/* What tells channels apart repeats after this many bytes of a row. */
#define CONV_CHANNEL_PERIOD 4

/* With v the sum over (code - zero), the result is offset + gain * response. */
typedef struct {
  gint zero;
  ConvResponse response;
  gfloat gain, offset;
} ConvChannel;

typedef struct {
  gint plane;
  gint channels;
  ConvSize in, out;       /* in the plane's pixels */
  ConvComponent geometry; /* maps windows of frame pixels to this plane */
  ConvBorder border;
  ConvSum sum;
  gboolean has_cross; /* the response is the magnitude, in every channel */
  ConvSum cross;      /* otherwise the same as `sum` */
  ConvChannel bytes[CONV_CHANNEL_PERIOD];

  /* One of four channels may be a copy of the nearest pixel at an offset. Its
   * entry in `bytes` is that of another channel. */
  gint kept;
  ConvPoint kept_shift;
} ConvFusion;

gboolean conv_channel_equal (const ConvChannel *a, const ConvChannel *b);

/* Whether the stages behind a plane of the output have that form. The result
 * points into the plan. */
gboolean conv_fusion_match (
    const ConvPlan *plan, gint plane, ConvFusion *fusion);

/* The offsets that its sums read, without weights. */
ConvStencil conv_fusion_extent (const ConvFusion *fusion);

gboolean conv_fusion_is_linear (const ConvFusion *fusion);

/* Whether a kept channel, if any, comes from the very pixel that is written. */
gboolean conv_fusion_keeps_in_place (const ConvFusion *fusion);

/* The largest magnitude among the channels' gains. */
gdouble conv_fusion_peak_gain (const ConvFusion *fusion);

/* The zero border's codes, lowest byte first. */
guint32 conv_fusion_zero_word (const ConvFusion *fusion);
