/* SPDX-License-Identifier: MIT */

/* Plain matrices, and what is done to them. The CUDA kernels compile this too.
 */
#pragma once

#include "core/picture/map.h"

#define CONV_MAX_MATRIX_OUTPUTS 3

/* A stack of planes, which are filtered each by itself. Kernels, and the
 * matrices of a color step, have one plane. */
typedef struct {
  uint8_t *data;
  int64_t stride, plane_stride; /* in bytes, of either sign */
  int width, height, planes;
  ConvNumber number;
  int channels; /* 1, or 3 for interleaved RGB */
  int is_on_device;
} ConvMatrix;

/* out (x, y) = sum of tap[j][i] * in (x + left + i, y + top + j). The taps have
 * the matrices' type, and lie row by row. Those of a separable filter are its
 * row and then its column. */
typedef struct {
  const uint8_t *taps;
  int columns, rows;
  int left, top;
  ConvBorder border;
  int is_separable;
  int has_device_taps;
  /* 1 or -1 for a float64 row or column of odd length whose second half mirrors
   * its first with that sign, to be summed with conv_matrix_add_pair. Else 0.
   */
  int pair_sign;
} ConvMatrixFilter;

typedef enum {
  CONV_MATRIX_MAP_COPY,
  CONV_MATRIX_MAP_MIX,
  CONV_MATRIX_MAP_OPPONENCY,
} ConvMatrixMapKind;

/* A color step on floats, which gives up to three values for each element. If
 * outs[0] has three channels, it gets all three. Otherwise value i goes to
 * outs[i], if that has data. */
typedef struct {
  ConvMatrixMapKind kind;
  ConvRgb weights;         /* of a mix */
  float least_sum, lo, hi; /* of the opponency */
  ConvMatrix in, outs[CONV_MAX_MATRIX_OUTPUTS];
} ConvMatrixMap;

CONV_INLINE int
conv_matrix_element_bytes (const ConvMatrix *matrix)
{
  return matrix->channels * conv_number_bytes (matrix->number);
}

CONV_INLINE int64_t
conv_matrix_row_bytes (const ConvMatrix *matrix)
{
  return (int64_t) matrix->width * conv_matrix_element_bytes (matrix);
}

CONV_INLINE uint8_t *
conv_matrix_row (const ConvMatrix *matrix, int y)
{
  return matrix->data + y * matrix->stride;
}

/* One step of a sum in pairs, which starts with the centre's product and goes
 * on from the ends inwards. Each operation is rounded by itself, so the last
 * bit is the same on every machine. C code needs -ffp-contract=off for that. */
CONV_INLINE double
conv_matrix_add_pair (double sum, double tap, double before, double after)
{
#ifdef __CUDA_ARCH__
  return __dadd_rn (sum, __dmul_rn (tap, __dadd_rn (before, after)));
#else
  return sum + tap * (before + after);
#endif
}

CONV_INLINE float *
conv_matrix_floats (const ConvMatrix *matrix, int x, int y)
{
  return (float *) conv_matrix_row (matrix, y) + (int64_t) x * matrix->channels;
}

/* NaN stays NaN. */
CONV_INLINE float
conv_matrix_map_share (const ConvMatrixMap *map, float part, float sum)
{
  const float share = part / sum * (map->hi - map->lo);
  const float raised = share < map->lo ? map->lo : share;

  return raised > map->hi ? map->hi : raised;
}

CONV_INLINE ConvRgb
conv_matrix_map_color (const ConvMatrixMap *map, ConvRgb c)
{
  const float sum = c.r + c.g + c.b;
  ConvRgb values = c;

  if (map->kind == CONV_MATRIX_MAP_MIX) {
    values.r = conv_mix (map->weights, c);
  } else if (map->kind == CONV_MATRIX_MAP_OPPONENCY) {
    const int is_dark = sum < map->least_sum || sum == 0;
    const float rg = conv_matrix_map_share (map, conv_redness (c), sum) -
        conv_matrix_map_share (map, conv_greenness (c), sum);
    const float by = conv_matrix_map_share (map, conv_blueness (c), sum) -
        conv_matrix_map_share (map, conv_yellowness (c), sum);

    values.r = is_dark ? map->lo : rg;
    values.g = is_dark ? map->lo : by;
  }
  return values;
}

/* Gray gives three equal values. */
CONV_INLINE ConvRgb
conv_matrix_color (const ConvMatrix *matrix, int x, int y)
{
  const float *floats = conv_matrix_floats (matrix, x, y);
  const int last = matrix->channels - 1;
  const ConvRgb color = { floats[0], floats[last / 2], floats[last] };

  return color;
}

/* Writes what the color step makes of `color`, the input at (x, y). */
CONV_INLINE void
conv_matrix_map_write (const ConvMatrixMap *map, int x, int y, ConvRgb color)
{
  const ConvRgb values = conv_matrix_map_color (map, color);
  const float each[CONV_MAX_MATRIX_OUTPUTS] = { values.r, values.g, values.b };

  for (int i = 0; i < CONV_MAX_MATRIX_OUTPUTS; i++) {
    if (map->outs[0].channels > 1)
      conv_matrix_floats (&map->outs[0], x, y)[i] = each[i];
    else if (map->outs[i].data)
      *conv_matrix_floats (&map->outs[i], x, y) = each[i];
  }
}
