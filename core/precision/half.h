/* SPDX-License-Identifier: MIT */

/* Decides whether a filter keeps the accuracy promise when its taps, and the
 * result of its row pass, are rounded to half precision. Codes are taken to
 * count from the middle of their range, which halves the rounding error. */
#pragma once

#include "core/plan/plane.h"

/* The nearest IEEE 754 binary16 value, for magnitudes up to 65504. */
gdouble conv_half_round (gdouble value);

/* Of such a value. */
guint16 conv_half_bits (gdouble rounded);

/* The nearest half twice, as a kernel's `half2` operand. */
static inline guint32
conv_half_pair (gdouble value)
{
  return conv_half_bits (conv_half_round (value)) * 0x10001U;
}

#define CONV_HALF_MAX_TAPS 97

/* Kernels take a code as the half that is this much more, and is exact up to
 * twice as much. */
#define CONV_HALF_BIAS 1024

/* The taps of one pass, as they are rounded. */
typedef struct {
  /* A power of two that the taps are multiplied by first, so that a pass's
   * result has the range of its input. */
  gdouble scale;
  gdouble sum; /* of the scaled and rounded taps */
  /* Undoes the scale, in float32. Unless the taps mostly cancel it restores
   * their sum too, which keeps dark and bright pictures from drifting. */
  gdouble correction;
  guint16 bits[CONV_HALF_MAX_TAPS];
} ConvHalfAxis;

typedef struct {
  ConvHalfAxis across, down;
} ConvHalfTaps;

/* Rounds the taps of one of the operation's filters, which is separable.
 * Returns whether they fit, and keep the promise. */
gboolean conv_half_round_taps (
    const ConvPlaneOperation *op, const ConvFilter *filter, ConvHalfTaps *taps);

/* The same for a filter that smooths, with weights. Each sample times its
 * weight is a half too, and so is the weight. */
gboolean conv_half_round_weighted_taps (
    const ConvPlaneOperation *op, gboolean has_region, ConvHalfTaps *taps);

/* The same for the operation's filter as one matrix, row by row. */
gboolean conv_half_round_matrix (const ConvPlaneOperation *op,
    const ConvTaps *matrix, ConvHalfAxis *rounded);

static inline gint
conv_half_middle (const ConvPlaneOperation *op)
{
  return (op->geometry.coding.max + 1) / 2;
}
