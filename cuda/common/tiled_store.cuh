/* SPDX-License-Identifier: MIT */

/* Turns sums into pieces of the output, and writes them. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/common/tiled_params.h"
#include "cuda/common/vectors.cuh"

/* The unrounded code for a value, which includes its start. */
__device__ __forceinline__ float
finish (const ConvDensePlane &plane, int byte, float value)
{
  return fmaf (
      __uint_as_float (__float_as_uint (value) & plane.sign_mask[byte % 4]),
      plane.gain[byte % 4], plane.offset[byte % 4]);
}

__device__ __forceinline__ uint4
keep_channel (const ConvDensePlane &plane, uint4 piece, uint4 source)
{
  auto merge = [&] (uint32_t filtered, uint32_t kept) {
    return (filtered & ~plane.kept_mask) | (kept & plane.kept_mask);
  };

  return { merge (piece.x, source.x), merge (piece.y, source.y),
    merge (piece.z, source.z), merge (piece.w, source.w) };
}

/* Writes what lies in the window of the piece at byte `x` of row `y`. */
__device__ __forceinline__ void
write_piece (const ConvPlaneFrames &frames, int x, int y, uint4 piece)
{
  uint8_t *to = frames.out + (int64_t) y * frames.out_stride + x;
  const int begin = max (frames.left - x, 0);
  const int end = min (frames.right - x, 16);

  __builtin_assume (__isGlobal (to));
  if (y < frames.top || y >= frames.bottom || begin >= end)
    return;
  if (UNLIKELY (end - begin < 16 || !frames.out_aligned))
    write_part (to, piece, begin, end);
  else
    *reinterpret_cast<uint4 *> (to) = piece;
}

/* Writes the piece at byte `x` of row `y`. sum (byte) gives its values, and
 * `source` is the same piece of the input. */
template <int CHANNELS, typename Sum>
__device__ __forceinline__ void
finish_piece (
    const ConvDensePlane &plane, int x, int y, const uint8_t *source, Sum sum)
{
  auto code = [&] (int byte) { return finish (plane, byte, sum (byte)); };
  uint4 piece = { round_to_word (0, code), round_to_word (4, code),
    round_to_word (8, code), round_to_word (12, code) };

  if (CHANNELS == 4)
    piece =
        keep_channel (plane, piece, *reinterpret_cast<const uint4 *> (source));
  write_piece (plane.frames, x, y, piece);
}

/* The part of the output that this block writes, in bytes and rows. Strips lie
 * on a grid fixed to the plane, so a sample is summed in the same order
 * whatever the window. */
__device__ __forceinline__ ConvRect
find_strip (const ConvPlaneFrames &frames, int bytes, int tile_rows)
{
  const int rows = CONV_DENSE_TILES * tile_rows;
  const int top = (frames.top / rows + (int) blockIdx.y) * rows;

  return { (frames.left / bytes + (int) blockIdx.x) * bytes, top, bytes,
    min (rows, frames.bottom - top) };
}
