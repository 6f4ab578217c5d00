/* SPDX-License-Identifier: MIT */

/* A filter's taps in int16 fixed point, where that is accurate enough. */
#pragma once

#include "cpu/dsp/dsp.h"

typedef struct {
  ConvRowPass across; /* without taps unless the filter is separable */
  ConvRingPass down;
  gint ring_lines; /* each of which holds two rows of the picture */
} ConvInt16Taps;

/* For the operation's filter without its `source_gain`. Returns FALSE, with
 * nothing to clear, if the errors would exceed core/precision/budget.h. */
gboolean conv_int16_taps_init (
    ConvInt16Taps *taps, const ConvPlaneOperation *op);
void conv_int16_taps_clear (ConvInt16Taps *taps);
