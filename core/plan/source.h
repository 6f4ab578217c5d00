/* SPDX-License-Identifier: MIT */

/* What a channel reads: a component of the input, or a color map of three. */
#pragma once

#include "core/filter/settings.h"

#define CONV_NO_COMPONENT (-1)

typedef struct {
  gint components[3]; /* without a map, all the same */
  gint alpha;         /* multiplies, or is CONV_NO_COMPONENT */
  ConvMap map;
  gint white; /* the value that stands for the signal 1 */
} ConvSource;

/* By ConvColor, from CONV_COLOR_LUMINANCE to CONV_COLOR_BLUE. */
extern const ConvRgb conv_mixes[];

ConvSource conv_source_for_component (const ConvLayout *layout, gint component);

/* For the picture that starts at component `first`. `color` makes one map. */
ConvSource conv_source_for_color (
    const ConvLayout *layout, gint first, ConvColor color, gdouble threshold);

/* Whether the map lies in -1..1. */
static inline gboolean
conv_source_is_signed (const ConvSource *source)
{
  return source->map.kind == CONV_MAP_RG || source->map.kind == CONV_MAP_BY;
}
