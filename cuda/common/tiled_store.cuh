/* SPDX-License-Identifier: MIT */

/* Rounds sums into 16-byte vectors of the output, and writes them. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/common/tiled_params.h"
#include "cuda/common/vectors.cuh"

/* Applies response, gain and offset to a sum that began at `plane.start`.
 * Returns the unrounded code. */
__device__ __forceinline__ float
finish (const ConvTiledPlane &plane, int byte, float value)
{
  return fmaf (
      __uint_as_float (__float_as_uint (value) & plane.sign_mask[byte % 4]),
      plane.gain[byte % 4], plane.offset[byte % 4]);
}

__device__ __forceinline__ uint4
keep_channel (const ConvTiledPlane &plane, uint4 vector, uint4 source)
{
  auto merge = [&] (uint32_t filtered, uint32_t kept) {
    return (filtered & ~plane.kept_mask) | (kept & plane.kept_mask);
  };

  return { merge (vector.x, source.x), merge (vector.y, source.y),
    merge (vector.z, source.z), merge (vector.w, source.w) };
}

/* Writes the vector at byte `x` of row `y`, as far as it lies in the window. */
__device__ __forceinline__ void
write_vector (const ConvPlaneFrames &frames, int x, int y, uint4 vector)
{
  uint8_t *to = frames.out + (int64_t) y * frames.out_stride + x;
  const int begin = max (frames.left - x, 0);
  const int end = min (frames.right - x, 16);

  __builtin_assume (__isGlobal (to));
  if (y < frames.top || y >= frames.bottom || begin >= end)
    return;
  if (UNLIKELY (end - begin < 16 || !frames.out_aligned))
    write_part (to, vector, begin, end);
  else
    *reinterpret_cast<uint4 *> (to) = vector;
}

/* Writes the vector at byte `x` of row `y`. sum (byte) gives its values, and
 * `source` is the same vector of the input. */
template <int CHANNELS, typename Sum>
__device__ __forceinline__ void
finish_vector (
    const ConvTiledPlane &plane, int x, int y, const uint8_t *source, Sum sum)
{
  auto code = [&] (int byte) { return finish (plane, byte, sum (byte)); };
  uint4 vector = { round_to_word (0, code), round_to_word (4, code),
    round_to_word (8, code), round_to_word (12, code) };

  if (CHANNELS == 4)
    vector =
        keep_channel (plane, vector, *reinterpret_cast<const uint4 *> (source));
  write_vector (plane.frames, x, y, vector);
}

/* The part of the output that this block writes, in bytes and rows. Strips lie
 * on a grid fixed to the plane, so a sample is summed in the same order
 * whatever the window. */
__device__ __forceinline__ ConvRect
find_strip (const ConvPlaneFrames &frames, int bytes, int tile_rows)
{
  const int rows = CONV_TILES_PER_BLOCK * tile_rows;
  const int top = (frames.top / rows + (int) blockIdx.y) * rows;

  return { (frames.left / bytes + (int) blockIdx.x) * bytes, top, bytes,
    min (rows, frames.bottom - top) };
}
