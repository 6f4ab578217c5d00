/* SPDX-License-Identifier: MIT */

/* Applies the border mode to the bytes left and right of a row. */
#pragma once

#include "cuda/common/tiled_params.h"

/* Returns which byte of the row to read for position `x`, which may lie outside
 * it. CONV_OUTSIDE means the zero border. */
template <int CHANNELS>
__device__ __forceinline__ int
find_source_byte (const ConvTiledPlane &plane, int x)
{
  const int unit = CHANNELS == 2 && conv_is_chroma (plane.packing, x) ? 2 : 1;
  const int offset = unit == 2 ? x & 3 : conv_modulo (x, CHANNELS);
  const int column = conv_border_position (plane.border,
      (x - offset) / CHANNELS >> (unit - 1), plane.width >> (unit - 1));

  return column == CONV_OUTSIDE ? CONV_OUTSIDE
                                : column * unit * CHANNELS + offset;
}
