/* SPDX-License-Identifier: MIT */

/* Adds boxes to a mask, as themselves or as ellipses. */
#pragma once

#include "core/region/mask.h"

/* In pixels. So that 10% of 1920, or 0.1 times 30, does not become a pixel
 * more.
 */
#define CONV_ROUNDING_SLACK 1e-6

/* Pixels begin..end-1 on one axis, anywhere. */
typedef struct {
  gint64 begin, end;
} ConvExtent;

/* Like ceil, but without a call into libm, which would take most of the time
 * for many boxes. */
static inline gint64
conv_round_position_up (gdouble value)
{
  const gint64 whole = (gint64) (value - CONV_ROUNDING_SLACK);

  return whole + ((gdouble) whole < value - CONV_ROUNDING_SLACK);
}

/* The whole pixels that a span touches. They are at least one. */
static inline ConvExtent
conv_extent_round_out (gdouble start, gdouble size)
{
  const gint64 begin = -conv_round_position_up (-start);

  return (ConvExtent) { begin,
    MAX (conv_round_position_up (start + size), begin + 1) };
}

/* The pixels that the mask's padding adds on either side of a shape. */
static inline gint64
conv_mask_padding (const ConvMask *mask, ConvExtent extent)
{
  return mask->padding_ratio == 0
      ? 0
      : conv_round_position_up (
            mask->padding_ratio * (gdouble) (extent.end - extent.begin));
}

/* Clips a box at a feather's width outside the frame, which changes no weight.
 * Returns FALSE if nothing is left. */
static inline gboolean
conv_mask_clip (
    const ConvMask *mask, ConvExtent across, ConvExtent down, ConvBox *box)
{
  const ConvWeighting *frame = &mask->weighting;
  const gint64 left = MAX (across.begin, -frame->feather);
  const gint64 top = MAX (down.begin, -frame->feather);
  const gint64 right = MIN (across.end, frame->width + frame->feather) - 1;
  const gint64 bottom = MIN (down.end, frame->height + frame->feather) - 1;

  *box = (ConvBox) { (gint16) left, (gint16) top, (gint16) right,
    (gint16) bottom };
  return left <= right && top <= bottom;
}

/* The area grows to whole pixels, and then by its padding. */
void conv_mask_add (ConvMask *mask, ConvArea area);

/* The same for a box that may since have moved by up to `travel`. */
void conv_mask_add_moving (ConvMask *mask, ConvArea area, ConvVector travel);
