/* SPDX-License-Identifier: MIT */

/* Recognizes the stages that the paths for bytes replace: one sum of taps, from
 * a plane of interleaved bytes to the same plane of the output. */
#pragma once

#include "core/chain.h"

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
  ConvStageSet stores;
  gint channels;
  ConvSize in, out;       /* in the plane's pixels */
  ConvComponent geometry; /* its plane and grid, in both frames */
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

/* Whether the stages behind the rows that `store` writes to have that form. The
 * result points into the plan. */
gboolean conv_fusion_match (
    const ConvPlan *plan, gint store, ConvFusion *fusion);

/* The offsets that its sums read, without weights. */
ConvStencil conv_fusion_extent (const ConvFusion *fusion);

gboolean conv_fusion_is_linear (const ConvFusion *fusion);

/* Whether a kept channel, if any, comes from the very pixel that is written. */
gboolean conv_fusion_keeps_in_place (const ConvFusion *fusion);

/* The largest magnitude among the channels' gains. */
gdouble conv_fusion_peak_gain (const ConvFusion *fusion);

/* The zero border's codes, lowest byte first. */
guint32 conv_fusion_zero_word (const ConvFusion *fusion);
