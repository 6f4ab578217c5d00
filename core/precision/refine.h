/* SPDX-License-Identifier: MIT */

/* Downsampled taps whose errors have nearly the least sum of magnitudes. That
 * matters where the exact taps end in a step, at which the sharpened ones ring.
 */
#pragma once

#include "core/precision/downsampled.h"

#define CONV_REFINE_MAX_TAPS 64

/* Fills in `refined` for the axis's cells, of which it needs only the place.
 * They are in the unit of the exact taps, and their sum is nearly theirs. */
void conv_refine_taps (gdouble refined[CONV_REFINE_MAX_TAPS],
    const ConvDownsampledAxis *axis, const ConvTaps *exact);
