/* SPDX-License-Identifier: MIT */

/* Paints a tile in which shapes meet, so that each sample has an owner of its
 * own.
 */
#pragma once

#include "cuda/effect/columns.cuh"

/* For NearParts::measure. It finishes with a ConvClaim for each pixel. Until
 * then the shape is inverted, so that the smaller entry has the higher shape.
 */
struct OwnedEntries {
  using Entry = ConvClaim;

  static __device__ Entry make (float number, int shape)
  {
    return conv_claim (number, ~shape);
  }

  static __device__ float number (Entry entry)
  {
    return conv_claim_weight (entry);
  }

  static __device__ int shape (Entry entry)
  {
    return ~conv_claim_shape (entry);
  }

  static __device__ Entry finish (float weight, int shape)
  {
    return conv_claim (weight, shape);
  }
};

/* Samples of weight 0 stay as they are. IS_SHARED says that a sample belongs to
 * several pixels. */
template <ConvEffectKind KIND, typename Word, bool IS_SHARED>
__device__ __forceinline__ void
paint_claimed_column (const ConvEffectParams &effect,
    const SampleColumn &column, const ConvClaim *claims, ConvBox rows)
{
  const ConvBlendPlane &plane = effect.paint.blend.planes[column.plane];
  const int x_shift = effect.paint.channels[column.channel].x_shift;
  const int64_t stride = plane.out_stride;
  uint8_t *out = plane.out + column.top * stride + column.byte;
  int shape = CONV_NO_SHAPE;
  ConvCellAxis down = { 0, 1, 1 };
  Values<KIND> values;

  claims += (column.x << x_shift) - rows.left;
#pragma unroll 2
  for (int y = column.top; y < column.bottom; y++, out += stride) {
    const ConvClaim claim = IS_SHARED
        ? conv_claim_of_sample (
              claims, PITCH, conv_blend_rows (&plane, rows, y), x_shift)
        : claims[(y - rows.top) * PITCH];

    if (conv_claim_weight (claim) == 0)
      continue;
    if (UNLIKELY (conv_claim_shape (claim) != shape)) {
      const ConvCellGrid grid = grid_of (effect, conv_claim_shape (claim));

      shape = conv_claim_shape (claim);
      down = conv_grid_down (&effect.paint, &grid, column.plane);
      values.choose (effect, column, shape);
    }
    paint_sample<Word> (out, plane.in + y * plane.in_stride + column.byte,
        plane.coding, conv_claim_weight (claim),
        values.at (effect.means, conv_cell_locate (down, y, KIND)));
  }
}
