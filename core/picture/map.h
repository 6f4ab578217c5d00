/* SPDX-License-Identifier: MIT */

/* What the color step does to one pixel. */
#pragma once

#include "core/picture/sample.h"

typedef enum {
  CONV_MAP_NONE, /* a component as it is */
  CONV_MAP_MIX,
  CONV_MAP_RG,
  CONV_MAP_BY,
} ConvMapKind;

typedef struct {
  float r, g, b;
} ConvRgb;

/* From Y, Cb and Cr, as codes less their zero, to R, G and B as signals. */
typedef struct {
  float luma, red_cr, green_cb, green_cr, blue_cb;
} ConvYuvMatrix;

typedef struct {
  ConvMapKind kind;
  int is_yuv;
  ConvYuvMatrix matrix;
  ConvRgb weights; /* of a mix */
  float least_sum; /* above 0: RG and BY are 0 where R + G + B is less */
} ConvMap;

/* The row of a subsampled view that goes with row `y`. A field may lack its
 * last one. */
CONV_INLINE int
conv_subsampled_row (const ConvView *view, int y, int shift)
{
  return y >> shift < view->height ? y >> shift : view->height - 1;
}

CONV_INLINE float
conv_saturate (float value)
{
#ifdef __CUDA_ARCH__
  return __saturatef (value);
#else
  const float positive = value > 0 ? value : 0;

  return positive < 1 ? positive : 1;
#endif
}

CONV_INLINE ConvRgb
conv_yuv_to_rgb (const ConvYuvMatrix *matrix, float y, float cb, float cr)
{
  const float luma = matrix->luma * y;
  const ConvRgb rgb = {
    conv_saturate (luma + matrix->red_cr * cr),
    conv_saturate (luma + matrix->green_cb * cb + matrix->green_cr * cr),
    conv_saturate (luma + matrix->blue_cb * cb),
  };

  return rgb;
}

CONV_INLINE float
conv_mix (ConvRgb weights, ConvRgb c)
{
  return weights.r * c.r + weights.g * c.g + weights.b * c.b;
}

CONV_INLINE float
conv_map_mix (const ConvMap *map, ConvRgb c)
{
  return conv_mix (map->weights, c);
}

CONV_INLINE float
conv_redness (ConvRgb c)
{
  return c.r - 0.5F * (c.g + c.b);
}

CONV_INLINE float
conv_greenness (ConvRgb c)
{
  return c.g - 0.5F * (c.r + c.b);
}

CONV_INLINE float
conv_blueness (ConvRgb c)
{
  return c.b - 0.5F * (c.r + c.g);
}

CONV_INLINE float
conv_yellowness (ConvRgb c)
{
  return c.r + c.g - 2 * (c.b + fabsf (c.r - c.g));
}

/* The factor that turns R, G and B into shares of their sum, or 0 under the
 * threshold. It errs upwards, so that a pure color is clamped to exactly 1 or
 * -1 at any brightness. That matters because -1 lies on a rounding tie, where
 * the least noise would show. */
CONV_INLINE float
conv_map_share (const ConvMap *map, ConvRgb c)
{
  const float upwards = 1 + 0x1p-22F;
  const float sum = c.r + c.g + c.b;
#ifdef __CUDA_ARCH__
  float inverse = 0; /* within a float's last place, in one instruction */

  asm ("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(sum));
#else
  const float inverse = 1 / sum;
#endif
  return sum < map->least_sum ? 0 : upwards * inverse;
}

CONV_INLINE float
conv_map_rg (const ConvMap *map, ConvRgb c)
{
  const float share = conv_map_share (map, c);

  return conv_saturate (share * conv_redness (c)) -
      conv_saturate (share * conv_greenness (c));
}

CONV_INLINE float
conv_map_by (const ConvMap *map, ConvRgb c)
{
  const float share = conv_map_share (map, c);

  return conv_saturate (share * conv_blueness (c)) -
      conv_saturate (share * conv_yellowness (c));
}

/* For any kind but CONV_MAP_NONE. */
CONV_INLINE float
conv_map_value (const ConvMap *map, ConvRgb c)
{
  if (map->kind == CONV_MAP_MIX)
    return conv_map_mix (map, c);
  return map->kind == CONV_MAP_RG ? conv_map_rg (map, c) : conv_map_by (map, c);
}
