/* SPDX-License-Identifier: MIT */

/* Puts an effect in a tile. Each thread goes down a column of samples, along
 * which the cells seldom change. */
#pragma once

#include "cuda/blend/weights.cuh"
#include "cuda/effect/params.h"

/* For TileWeights. It finishes with a ConvClaim for each pixel. Until then the
 * shape is inverted, so that the smaller entry has the higher shape. */
struct OwnedEntries {
  using Entry = ConvClaim;
  static constexpr bool HAS_OWNERS = true;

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

/* A column of samples, in the rows top..bottom-1 of its plane. */
struct SampleColumn {
  int plane, channel;
  int byte, x;
  int top, bottom;
};

/* The effect's values in a column, for one shape at a time. */
template <ConvEffectKind KIND>
class Values {
public:
  __device__ Values (const ConvEffectParams &effect, const SampleColumn &column)
      : effect (effect), column (column)
  {
  }

  __device__ __forceinline__ void choose (int next)
  {
    if (KIND == CONV_EFFECT_FILL || next == shape)
      return;
    shape = next;
    grid = entries_of<ConvSlicedGrid> (effect.grids)[shape].cells;
    across = conv_cell_locate (
        conv_grid_across (&effect.paint, &grid, column.channel), column.x,
        KIND);
    down = conv_grid_down (&effect.paint, &grid, column.plane);
    row = -1;
  }

  __device__ __forceinline__ float at (int y)
  {
    if (KIND == CONV_EFFECT_FILL)
      return effect.paint.channels[column.channel].fill;

    const ConvBetween rows = conv_cell_locate (down, y, KIND);

    if (rows.first != row) {
      row = rows.first;
      upper = conv_cell_read (effect.means, &grid, across, row, column.channel);
      lower = conv_cell_read (
          effect.means, &grid, across, rows.next, column.channel);
    }
    return conv_lerp (upper, lower, rows.share);
  }

private:
  const ConvEffectParams &effect;
  const SampleColumn &column;
  int shape = CONV_NO_SHAPE;
  ConvCellGrid grid = {};
  ConvBetween across = {};
  ConvCellAxis down = {};
  int row = -1; /* of cells, that `upper` is from */
  float upper = 0, lower = 0;
};

__device__ __forceinline__ void
write_word (uint8_t *to, bool is_byte, int word)
{
  __builtin_assume (__isGlobal (to));
  if (is_byte)
    *to = (uint8_t) word;
  else
    *reinterpret_cast<uint16_t *> (to) = (uint16_t) word;
}

__device__ __forceinline__ int
read_word (const uint8_t *from, bool is_byte)
{
  return is_byte ? __ldg (from)
                 : __ldg (reinterpret_cast<const uint16_t *> (from));
}

/* With one shape, at weight 1. */
template <ConvEffectKind KIND>
__device__ __forceinline__ void
cover_column (
    const ConvEffectParams &effect, const SampleColumn &column, int shape)
{
  const ConvBlendPlane &plane = effect.paint.blend.planes[column.plane];
  const ConvCoding coding = { plane.coding.type, plane.coding.shift, 0, 0,
    plane.coding.max };
  const int64_t stride = plane.out_stride;
  uint8_t *out = plane.out + column.top * stride + column.byte;
  Values<KIND> values (effect, column);

  values.choose (shape);
#pragma unroll 2
  for (int y = column.top; y < column.bottom; y++, out += stride)
    write_word (out, coding.type == CONV_SAMPLE_U8,
        conv_encode (&coding, values.at (y)));
}

/* Leaves the samples of weight 0 as they are. */
template <ConvEffectKind KIND>
__device__ __forceinline__ void
blend_column (const ConvEffectParams &effect, const SampleColumn &column,
    const ConvClaim *claims, ConvBox rows)
{
  const ConvBlendPlane &plane = effect.paint.blend.planes[column.plane];
  const bool is_byte = plane.coding.type == CONV_SAMPLE_U8;
  const int x_shift = effect.paint.channels[column.channel].x_shift;
  Values<KIND> values (effect, column);

  claims += (column.x << x_shift) - rows.left;
#pragma unroll 1
  for (int y = column.top; y < column.bottom; y++) {
    const ConvClaim claim = conv_claim_of_sample (
        claims, PITCH, conv_blend_rows (&plane, rows, y), x_shift);
    const float weight = conv_claim_weight (claim);

    if (weight == 0)
      continue;

    const int in = weight < 1
        ? read_word (plane.in + y * plane.in_stride + column.byte, is_byte)
        : 0;

    values.choose (conv_claim_shape (claim));
    write_word (plane.out + y * plane.out_stride + column.byte, is_byte,
        conv_paint_word (&plane.coding, weight, values.at (y), in));
  }
}

__device__ __forceinline__ int
channel_at (const ConvPaint *paint, int plane, int byte)
{
  const unsigned in_unit =
      (unsigned) byte % paint->blend.planes[plane].unit.bytes;

  return (int) (paint->channel_at[plane] >> 4 * in_unit & 15);
}

/* In a row of a tile. */
__device__ __forceinline__ int
count_samples (const ConvBlendPlane &plane)
{
  return (WIDTH >> plane.unit.shift) * plane.unit.bytes >>
      (conv_sample_bytes (&plane.coding) - 1);
}

/* Shares out the window's columns in some rows of a tile, of all planes. */
template <typename Func>
__device__ __forceinline__ void
each_column (const ConvPaint &paint, ConvBox rows, Func func)
{
  int index = threadIdx.x;

#pragma unroll 1
  for (int i = 0; i < paint.blend.n_planes;) {
    const ConvBlendPlane &plane = paint.blend.planes[i];

    if (index >= count_samples (plane)) {
      index -= count_samples (plane);
      i++;
      continue;
    }

    const int byte = (rows.left >> plane.unit.shift) * plane.unit.bytes +
        index * conv_sample_bytes (&plane.coding);
    const int channel = channel_at (&paint, i, byte);

    if (byte >= plane.left && byte < plane.right)
      func (SampleColumn{ i, channel, byte,
          (int) ((unsigned) byte / paint.channels[channel].step),
          max (rows.top >> plane.y_shift, plane.top),
          min ((rows.bottom >> plane.y_shift) + 1, plane.bottom) });
    index += THREADS;
  }
}
