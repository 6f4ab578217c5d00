/* SPDX-License-Identifier: MIT */

/* Lists the segments that a mask needs. */
#pragma once

#include "core/region/mask.h"
#include "cuda/common/segment.h"

/* How a kernel cuts a plane, in that plane's pixels. */
typedef struct {
  ConvGrid grid;
  gint strip_width;
  gint warm_up; /* the rows that a block reads before it writes any */
} ConvStrips;

typedef struct {
  const ConvMask *mask;
  ConvRect pixels;
  const ConvStrips *planes;
  gint n_planes;
  gint max_segments, max_steps; /* the latter of a segment */
} ConvSegmentWish;

/* Lists the shortest segments that hold what the mask needs of the window.
 * Returns their number, or 0 if there is no such list within the limits. */
gint conv_segments_list (const ConvSegmentWish *wish, ConvListedSegment *list);
