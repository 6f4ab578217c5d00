/* SPDX-License-Identifier: MIT */

/* What stands in for the bytes to either side of a row. */
#pragma once

#include "cuda/common/tiled_params.h"

/* The byte of the row for its byte `x`, or CONV_OUTSIDE. */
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
