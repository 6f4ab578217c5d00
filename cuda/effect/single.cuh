/* SPDX-License-Identifier: MIT */

/* Paints a tile that only one shape comes near. All columns of a plane then
 * share what they need to know of each row. */
#pragma once

#include "cuda/effect/columns.cuh"

/* It lives in shared memory. */
template <ConvEffectKind KIND>
class RowTable {
public:
  /* A barrier must follow. */
  __device__ __forceinline__ void fill (
      const ConvEffectParams &effect, ConvBox tile, int shape)
  {
    const int index = (int) threadIdx.x / HEIGHT;

    if (index >= effect.paint.blend.n_planes)
      return;

    const ConvBlendPlane &plane = effect.paint.blend.planes[index];
    const int y = (tile.top >> plane.y_shift) + (int) threadIdx.x % HEIGHT;
    const ConvBlendRows pixels = conv_blend_rows (&plane, tile, y);
    ConvBetween cells = {};

    if constexpr (KIND != CONV_EFFECT_FILL) {
      const ConvCellGrid grid = grid_of (effect, shape);

      cells = conv_cell_locate (
          conv_grid_down (&effect.paint, &grid, index), y, KIND);
    }
    rows[threadIdx.x] = { cells, (uint16_t) (pixels.upper * PITCH),
      (uint16_t) (pixels.lower * PITCH) };
  }

  /* `weights` are those of the tile, unless IS_EVEN says that all are 1.
   * Samples of weight 0 stay as they are. */
  template <typename Word, bool IS_EVEN>
  __device__ __forceinline__ void paint (const ConvEffectParams &effect,
      const SampleColumn &column, ConvBox tile, int shape,
      const float *weights) const
  {
    const ConvBlendPlane &plane = effect.paint.blend.planes[column.plane];
    const int x_shift = effect.paint.channels[column.channel].x_shift;
    const float *left = weights + ((column.x << x_shift) - tile.left);
    const float *right = left + x_shift;
    const Row *row =
        &rows[column.plane * HEIGHT + column.top - (tile.top >> plane.y_shift)];
    const int64_t stride = plane.out_stride;
    uint8_t *out = plane.out + column.top * stride + column.byte;
    Values<KIND> values;

    values.choose (effect, column, shape);
#pragma unroll 4
    for (int y = column.top; y < column.bottom; y++, out += stride) {
      const Row own = *row++;
      const float value = values.at (effect.means, own.cells);
      const float weight = IS_EVEN
          ? 1
          : fmaxf (fmaxf (left[own.upper], right[own.upper]),
                fmaxf (left[own.lower], right[own.lower]));

      if (weight > 0)
        paint_sample<Word> (out, plane.in + y * plane.in_stride + column.byte,
            plane.coding, weight, value);
    }
  }

private:
  struct __align__ (16) Row {
    ConvBetween cells;
    uint16_t upper, lower; /* where its pixels' weights start */
  };

  Row rows[CONV_MAX_PLANES * HEIGHT];
};
