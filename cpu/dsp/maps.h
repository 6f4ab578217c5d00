/* SPDX-License-Identifier: MIT */

/* The formulas of core/picture/map.h on vectors, with the same roundings.
 * Compilers make slow code of their clamps. */
#pragma once

#include "core/picture/map.h"
#include "cpu/dsp/vector.h"

typedef struct {
  Floats r, g, b;
} Rgb;

static inline Floats
saturate (Floats values)
{
  return smaller (larger (values, repeat (0)), repeat (1));
}

INLINED Rgb
yuv_to_rgb (const ConvYuvMatrix *matrix, Floats y, Floats cb, Floats cr)
{
  const Floats luma = matrix->luma * y;

  return (Rgb) {
    saturate (luma + matrix->red_cr * cr),
    saturate (luma + matrix->green_cb * cb + matrix->green_cr * cr),
    saturate (luma + matrix->blue_cb * cb),
  };
}

INLINED Floats
map_value (const ConvMap *map, ConvMapKind kind, Rgb c)
{
  if (kind == CONV_MAP_MIX)
    return map->weights.r * c.r + map->weights.g * c.g + map->weights.b * c.b;

  const Floats sum = c.r + c.g + c.b;
  const Floats share =
      choose (sum < map->least_sum, repeat (0), (1 + 0x1p-22F) * (1 / sum));

  if (kind == CONV_MAP_RG)
    return saturate (share * (c.r - 0.5F * (c.g + c.b))) -
        saturate (share * (c.g - 0.5F * (c.r + c.b)));
  return saturate (share * (c.b - 0.5F * (c.r + c.g))) -
      saturate (share * (c.r + c.g - 2 * (c.b + magnitudes (c.r - c.g))));
}
