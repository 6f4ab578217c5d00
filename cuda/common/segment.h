/* SPDX-License-Identifier: MIT */

/* In some kernels each block walks down a segment, which is a run of rows in a
 * vertical strip of the frame. If only regions are filtered, the host lists the
 * segments around the boxes, and the grid has one block for each. */
#pragma once

#define CONV_SEGMENT_STEP 16 /* rows */
#define CONV_SEGMENT_BITS 10

/* It is packed so that the whole list fits in the launch's parameters. */
typedef struct {
  unsigned plane : 2;
  unsigned strip : CONV_SEGMENT_BITS;
  unsigned first_step : CONV_SEGMENT_BITS, last_step : CONV_SEGMENT_BITS;
} ConvListedSegment;
