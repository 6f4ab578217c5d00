/* SPDX-License-Identifier: MIT */

/* An effect is written by threads that each go down a column of samples, along
 * which the cells seldom change. */
#pragma once

#include "cuda/blend/weights.cuh"
#include "cuda/common/vectors.cuh"
#include "cuda/effect/params.h"

/* A column of samples, in the rows top..bottom-1 of its plane. */
struct SampleColumn {
  int plane, channel;
  int byte, x;
  int top, bottom;
};

__device__ __forceinline__ ConvCellGrid
grid_of (const ConvEffectParams &effect, int shape)
{
  return entries_of<ConvSlicedGrid> (effect.grids)[shape].cells;
}

/* The values that one shape gives a column. */
template <ConvEffectKind KIND>
class Values {
public:
  __device__ __forceinline__ void choose (
      const ConvEffectParams &effect, const SampleColumn &column, int shape)
  {
    upper = effect.paint.channels[column.channel].fill;
    if constexpr (KIND != CONV_EFFECT_FILL) {
      const ConvCellGrid grid = grid_of (effect, shape);
      const ConvBetween across = conv_cell_locate (
          conv_grid_across (&effect.paint, &grid, column.channel), column.x,
          KIND);

      first = conv_mean_index (&grid, across.first, 0, column.channel);
      beside = (across.next - across.first) * CONV_MAX_CHANNELS;
      pitch = grid.columns * CONV_MAX_CHANNELS;
      share = across.share;
      row = -1;
    }
  }

  __device__ __forceinline__ float at (const float *means, ConvBetween rows)
  {
    if constexpr (KIND == CONV_EFFECT_FILL)
      return upper;
    if (UNLIKELY (rows.first != row)) {
      row = rows.first;
      upper = read (means, rows.first);
      lower = read (means, rows.next);
    }
    return conv_lerp (upper, lower, rows.share);
  }

private:
  __device__ __forceinline__ float read (const float *means, int in_row) const
  {
    const float *left = means + first + in_row * pitch;

    return conv_lerp (left[0], left[beside], share);
  }

  int first = 0, beside = 0, pitch = 0; /* in the means */
  float share = 0;                      /* of the cell beside */
  int row = -1;                         /* of cells, that `upper` is from */
  float upper = 0, lower = 0;
};

/* For a weight above 0. `out` and `in` point to the sample. */
template <typename Word>
__device__ __forceinline__ void
paint_sample (uint8_t *out, const uint8_t *in, ConvCoding coding, float weight,
    float value)
{
  if constexpr (sizeof (Word) == 1)
    coding = { CONV_SAMPLE_U8, 0, 0, 0, UINT8_MAX };
  coding.zero = 0;
  __builtin_assume (__isGlobal (out));
  *reinterpret_cast<Word *> (out) =
      (Word) (weight < 1 ? conv_paint_word (&coding, weight, value,
                               __ldg (reinterpret_cast<const Word *> (in)))
                         : conv_encode (&coding, value));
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
