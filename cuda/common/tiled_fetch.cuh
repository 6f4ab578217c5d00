/* SPDX-License-Identifier: MIT */

/* Brings a tile of the input into shared memory, with the border filled in. */
#pragma once

#include <type_traits>

#include "cuda/common/tiled_border.cuh"
#include "cuda/common/vectors.cuh"

/* The part of the input that a block reads, in the plane's bytes and rows. The
 * rest of the tile's memory is not cleared. That is safe, since any byte is a
 * finite number, and is either multiplied by zero or goes to no output. */
struct Tile {
  uint8_t *memory;
  int pitch;
  int origin; /* the plane's byte at which its rows start: a multiple of 16 */
  int begin, end;
  int top, rows;

  __device__ uint8_t *at (int x, int row) const
  {
    return memory + (row * pitch + x - origin);
  }
};

template <bool ALIGNED>
__device__ __forceinline__ void
fetch_vector (uint8_t *to, const uint8_t *from)
{
#if __CUDA_ARCH__ >= 800
  const auto shared = (uint32_t) __cvta_generic_to_shared (to);

  if (ALIGNED)
    copy_async<16> (shared, from);
#pragma unroll
  for (int i = 0; !ALIGNED && i < 16; i += 4)
    copy_async<4> (shared + i, from + i);
#else
  const auto *words = reinterpret_cast<const uint32_t *> (from);

  *reinterpret_cast<uint4 *> (to) = ALIGNED
      ? __ldg (reinterpret_cast<const uint4 *> (from))
      : uint4{ words[0], words[1], words[2], words[3] };
#endif
}

/* Fetches the 16-byte vectors that lie wholly inside the plane's rows. Each
 * thread keeps to one column of vectors. */
template <int THREADS>
class Vectors {
public:
  __device__ Vectors (const Tile &tile, int whole)
  {
    const int begin = max (tile.begin & -16, 0);
    const int end = min ((tile.end + 15) & -16, whole);
    const unsigned count = max (end - begin, 16) / 16;

    x = begin + 16 * (int) (threadIdx.x % count);
    at_once = THREADS / count;
    first = threadIdx.x / count;
    if (begin >= end || first >= at_once)
      first = INT16_MAX;
  }

  __device__ __forceinline__ void fetch (
      const Tile &tile, const ConvTiledPlane &plane) const
  {
    const int64_t stride = plane.frames.in_stride;

    if (UNLIKELY (!plane.frames.in_aligned || tile.top < 0 ||
            tile.top + tile.rows > plane.height)) {
      fetch_through_border (tile, plane);
      return;
    }

    const uint8_t *from = plane.frames.in + (tile.top + first) * stride + x;

#pragma unroll 2
    for (int i = first; i < tile.rows; i += at_once, from += at_once * stride)
      fetch_vector<true> (tile.at (x, i), from);
  }

private:
  __device__ __forceinline__ void fetch_through_border (
      const Tile &tile, const ConvTiledPlane &plane) const
  {
    const uint32_t zero = plane.zero_word;

#pragma unroll 1
    for (int i = first; i < tile.rows; i += at_once) {
      const int row =
          conv_border_position (plane.border, tile.top + i, plane.height);
      const uint8_t *from =
          plane.frames.in + (int64_t) row * plane.frames.in_stride + x;

      if (row == CONV_OUTSIDE)
        *reinterpret_cast<uint4 *> (
            tile.at (x, i)) = { zero, zero, zero, zero };
      else if (plane.frames.in_aligned)
        fetch_vector<true> (tile.at (x, i), from);
      else
        fetch_vector<false> (tile.at (x, i), from);
    }
  }

  int x, first, at_once;
};

/* Fetches the bytes begin..end-1 of each row through the border. It copies
 * single bytes, or whole pixels if those have four. */
template <int CHANNELS, int THREADS>
__device__ __forceinline__ void
fetch_side (const Tile &tile, const ConvTiledPlane &plane, int begin, int end)
{
  using Unit = std::conditional_t<CHANNELS == 4, uint32_t, uint8_t>;
  constexpr int UNIT = sizeof (Unit);
  const int units = (end - begin) / UNIT;

#pragma unroll 1
  for (int i = threadIdx.x; i < units * tile.rows; i += THREADS) {
    const int x = begin + i % units * UNIT;
    const int byte = find_source_byte<CHANNELS> (plane, x);
    const int row =
        conv_border_position (plane.border, tile.top + i / units, plane.height);
    Unit unit = plane.zero_word >> 8 * (x & 3);

    if (byte != CONV_OUTSIDE && row != CONV_OUTSIDE) {
      unit = __ldg (reinterpret_cast<const Unit *> (
          plane.frames.in + (int64_t) row * plane.frames.in_stride + byte));
    }
    *reinterpret_cast<Unit *> (tile.at (x, i / units)) = unit;
  }
}

/* Fetches the tiles for a strip of the output. The whole block calls each
 * function. */
template <int CHANNELS, int THREADS>
class Fetcher {
public:
  /* Byte `origin` of the plane lies at the start of the tiles' rows. */
  __device__ Fetcher (
      const ConvTiledPlane &plane, const ConvRect &strip, int origin, int pitch)
      : plane (plane),
        shape{ nullptr, pitch, origin, strip.x + plane.extent.x * CHANNELS,
          min (strip.x + strip.width, plane.frames.right) +
              (plane.extent.x + plane.extent.width - 1) * CHANNELS },
        vectors (shape, whole_bytes ())
  {
  }

  /* Starts to fill `memory` with the input's rows from `top` on.
   * finish_copies() waits for them. */
  __device__ __forceinline__ void request (
      uint8_t *memory, int top, int rows) const
  {
    Tile tile = shape;

    tile.memory = memory;
    tile.top = top;
    tile.rows = rows;
    vectors.fetch (tile, plane);
    if (UNLIKELY (tile.begin < 0))
      fetch_side<CHANNELS, THREADS> (
          tile, plane, tile.begin, min (tile.end, 0));
    if (UNLIKELY (tile.end > whole_bytes ()))
      fetch_side<CHANNELS, THREADS> (
          tile, plane, max (tile.begin, whole_bytes ()), tile.end);
  }

private:
  __device__ int whole_bytes () const
  {
    return plane.width * CHANNELS & -16;
  }

  const ConvTiledPlane &plane;
  const Tile shape;
  const Vectors<THREADS> vectors;
};
