/* SPDX-License-Identifier: MIT */

/* For the kernels whose blocks each walk down a segment of a strip. Around
 * boxes the host lists the segments, and the grid has one block for each. */
#pragma once

#define CONV_SEGMENT_STEP 16 /* rows */
#define CONV_SEGMENT_BITS 10

/* Small, so that the list travels with the launch. */
typedef struct {
  unsigned plane : 2;
  unsigned strip : CONV_SEGMENT_BITS;
  unsigned first_step : CONV_SEGMENT_BITS, last_step : CONV_SEGMENT_BITS;
} ConvListedSegment;
