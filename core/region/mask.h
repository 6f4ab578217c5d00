/* SPDX-License-Identifier: MIT */

/* The boxes of one frame, and how they set the filter's weight. A mask must not
 * change once a backend has it. */
#pragma once

#include "core/region/blend.h"
#include "core/region/regions.h"

#define CONV_MASK_MAX_SIDE 16384 /* of the frame */

typedef struct {
  ConvWeighting weighting;
  gdouble padding_ratio;
  GArray *boxes; /* of ConvBox: padded, and only those that affect the frame */
} ConvMask;

/* Makes a mask without boxes. The region must be `inside` or `outside`. */
ConvMask *conv_mask_new (const ConvRegions *regions, ConvSize frame);

/* The same for `inside`, with a hard edge and no padding. It serves to name a
 * part of the frame. */
ConvMask *conv_mask_new_plain (const ConvLayout *layout);

ConvMask *conv_mask_ref (ConvMask *mask);
void conv_mask_unref (ConvMask *mask);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvMask, conv_mask_unref)

/* The area grows to whole pixels, and then by its padding. */
void conv_mask_add (ConvMask *mask, ConvArea area);

gboolean conv_mask_equal (const ConvMask *a, const ConvMask *b);

/* Whether some weights may lie between 0 and 1. `mask` may be NULL. */
gboolean conv_mask_is_soft (const ConvMask *mask);

/* Whether all weights are 0. That is so for `inside` without a box, and for
 * `outside` with boxes that together fill the frame. `mask` may be NULL. */
gboolean conv_mask_is_clear (const ConvMask *mask);

/* The blend of a window of pixels, in frames of that layout. */
ConvBlend conv_mask_bind (const ConvMask *mask, const ConvLayout *layout,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels);
