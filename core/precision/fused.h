/* SPDX-License-Identifier: MIT */

/* A blur on the tensor cores, for any values and with a kernel behind it. Taps
 * and values are rounded to half precision. Where that is too coarse they are
 * split: each is the sum of a high and a low half. */
#pragma once

#include "core/plan/steps.h"

#define CONV_FUSED_MAX_RADIUS 48

/* Under alpha, as a share of opaque. Halves keep enough digits of it for colors
 * of 8 bits. */
#define CONV_FUSED_ALPHA_FLOOR 0x1p-20

typedef struct {
  gint first, count;
  guint16 halves[2][2 * CONV_FUSED_MAX_RADIUS + 1]; /* high, and low */
  /* The halves times `correction` have magnitudes that sum to about 1. Those
   * times `scale` are the taps. */
  gdouble correction, scale;
} ConvFusedAxis;

typedef struct {
  gint parts, value_parts; /* 1, or 2 if split */
  ConvFusedAxis across, down;
} ConvFusedTaps;

/* For the steps' blur, if they have one. Its radius must be within the limit.
 * Returns FALSE if even split halves would break the promise. */
gboolean conv_fused_fit (const ConvSteps *steps, ConvFusedTaps *taps);
