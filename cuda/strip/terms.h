/* SPDX-License-Identifier: MIT */

/* The arithmetic of a piece's terms: their scales, gains and offsets. */
#pragma once

#include "cuda/strip/piece.h"

/* Stands for a channel, in the term that is the region's weight. */
#define CONV_STRIP_REGION (-1)

/* Lists the channels that have terms, with weights before what they
 * weight. Returns their number. */
gint conv_strip_list_terms (
    const ConvSteps *steps, gint channels[CONV_STRIP_MAX_TERMS]);

/* Completes term `index` and its channel's gain and offset. The piece must
 * have its taps, and the terms before this one. */
void conv_strip_describe_term (ConvStripPiece *piece, gint index, gint channel,
    const ConvSteps *steps, const ConvStripWish *wish);
