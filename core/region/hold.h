/* SPDX-License-Identifier: MIT */

/* Keeps a detection in force for a while after the detector has lost it, as
 * "Holding boxes" in docs/regions.md describes. */
#pragma once

#include "core/region/mask.h"

/* Start it zeroed. */
typedef struct {
  GArray *boxes;  /* the last frame's own and those held, the youngest first */
  ConvSize frame; /* that they lie in */
} ConvHold;

/* Forgets all boxes. */
void conv_hold_clear (ConvHold *hold);

typedef struct {
  const GArray *detections; /* of ConvDetection, none of them empty */
  ConvSize size;
  guint64 elapsed; /* nanoseconds since the frame before */
} ConvHoldFrame;

/* Goes on to the next frame. A box that none of its detections continues is
 * held, unless it was last seen more than `limit` nanoseconds ago, or `limit`
 * is 0. */
void conv_hold_update (
    ConvHold *hold, const ConvHoldFrame *frame, guint64 limit);

static inline gboolean
conv_hold_is_empty (const ConvHold *hold)
{
  return !hold->boxes || hold->boxes->len == 0;
}

/* Adds the frame's own boxes, and those that are held. */
void conv_hold_add_to_mask (const ConvHold *hold, ConvMask *mask);
