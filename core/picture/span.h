/* SPDX-License-Identifier: MIT */

/* A run of positions along one axis of a plane. */
#pragma once

#include "core/picture/frame.h"

/* Positions begin..end-1. With the wrap border they may lie outside the plane.
 */
typedef struct {
  gint begin, end;
} ConvSpan;

/* The smallest that holds both. `a` may be empty. */
static inline ConvSpan
conv_span_union (ConvSpan a, ConvSpan b)
{
  if (a.begin == a.end)
    return b;
  return (ConvSpan) { MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

/* The positions that reading `span` takes from a plane of that length, once the
 * border has replaced those outside it. */
static inline ConvSpan
conv_span_through_border (ConvSpan span, ConvBorder border, gint length)
{
  if (border == CONV_BORDER_WRAP)
    return span.end - span.begin < length ? span : (ConvSpan) { 0, length };

  const gint before = CLAMP (-span.begin, 0, length - 1);
  const gint after = CLAMP (span.end - length, 0, length - 1);
  ConvSpan inside = { CLAMP (span.begin, 0, length - 1),
    CLAMP (span.end, 1, length) };

  if (border == CONV_BORDER_REFLECT || border == CONV_BORDER_MIRROR) {
    if (before > 0)
      inside = conv_span_union (inside, (ConvSpan) { 0, before + 1 });
    if (after > 0)
      inside =
          conv_span_union (inside, (ConvSpan) { length - after - 1, length });
  }
  return inside;
}
