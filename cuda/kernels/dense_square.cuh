/* SPDX-License-Identifier: MIT */

/* The walk of the two kernels for squares of taps. Their plane's reach is the
 * whole square, and a kept channel stays in place. */
#pragma once

#include "cuda/kernels/dense_tile.cuh"
#include "cuda/kernels/pixels.cuh"

constexpr int THREADS = 32 * CONV_SQUARE_WARPS;
constexpr int MARGIN = 16;
constexpr int PITCH = CONV_SQUARE_TILE_BYTES + 2 * MARGIN;

/* Writes the piece at byte `x` of row `y`. sum (byte) gives its values, and
 * `source` is the same piece of the input. */
template <int CHANNELS, typename Sum>
__device__ __forceinline__ void
finish_piece (const ConvDensePlane &plane, int x, int y, const uint8_t *source, Sum sum)
{
  auto code = [&] (int byte) { return finish (plane, byte, sum (byte)); };
  uint4 piece = { round_to_word (0, code), round_to_word (4, code),
    round_to_word (8, code), round_to_word (12, code) };

  if (CHANNELS == 4)
    piece = keep_channel (plane, piece, *reinterpret_cast<const uint4 *> (source));
  write_piece (plane.frames, x, y, piece);
}

/* filter (corner, x, y) writes the ROWS rows of a tile from byte x of row y on.
 * `corner` is that byte of the first row that they read. */
template <int CHANNELS, int RADIUS, int ROWS, typename Filter>
__device__ __forceinline__ void
walk_strip (const ConvDensePlane &plane, Filter filter)
{
  constexpr int TILE_BYTES = (ROWS + 2 * RADIUS) * PITCH;
  __shared__ uint4 two_tiles[2 * TILE_BYTES / 16];
  auto *memory = reinterpret_cast<uint8_t *> (two_tiles);
  const ConvRect strip = find_strip (plane.frames, CONV_SQUARE_TILE_BYTES, ROWS);
  const Fetcher<CHANNELS, THREADS> fetcher (plane, strip, strip.x - MARGIN, PITCH);
  int current = TILE_BYTES;

  /* Each turn asks for the tile after the one that it filters. */
#pragma unroll 1
  for (int next = 0; next < strip.height + ROWS; next += ROWS) {
    if (next < strip.height) {
      fetcher.request (memory + (TILE_BYTES - current), strip.y + next - RADIUS,
          min (ROWS, strip.height - next) + 2 * RADIUS);
    }
    if (next > 0)
      filter (memory + (current + MARGIN), strip.x, strip.y + next - ROWS);
    fetcher.wait ();
    current = TILE_BYTES - current;
  }
}
