/* SPDX-License-Identifier: MIT */

/* The loop over tiles that conv2d_f32 and conv2d_mma_f16 share. Both need the
 * plane's `extent` to be the whole square of taps, and a kept channel to have
 * no offset. */
#pragma once

#include "cuda/common/tiled_fetch.cuh"
#include "cuda/common/tiled_store.cuh"

constexpr int THREADS = 32 * CONV_SQUARE_WARPS;
constexpr int MARGIN = 16;
constexpr int PITCH = CONV_SQUARE_TILE_BYTES + 2 * MARGIN;

/* filter (corner, x, y) writes the ROWS rows of a tile, from byte x of row y
 * on. `corner` points at byte x of the first row of input that they read, in
 * shared memory. */
template <int CHANNELS, int RADIUS, int ROWS, typename Filter>
__device__ __forceinline__ void
walk_strip (const ConvTiledPlane &plane, Filter filter)
{
  constexpr int TILE_BYTES = (ROWS + 2 * RADIUS) * PITCH;
  __shared__ uint4 two_tiles[2 * TILE_BYTES / 16];
  auto *memory = reinterpret_cast<uint8_t *> (two_tiles);
  const ConvRect strip =
      find_strip (plane.frames, CONV_SQUARE_TILE_BYTES, ROWS);
  const Fetcher<CHANNELS, THREADS> fetcher (
      plane, strip, strip.x - MARGIN, PITCH);
  int current = TILE_BYTES;

  /* Each iteration starts to fetch the next tile, and filters the current one
   * meanwhile. */
#pragma unroll 1
  for (int next = 0; next < strip.height + ROWS; next += ROWS) {
    if (next < strip.height) {
      fetcher.request (memory + (TILE_BYTES - current), strip.y + next - RADIUS,
          min (ROWS, strip.height - next) + 2 * RADIUS);
    }
    if (next > 0)
      filter (memory + (current + MARGIN), strip.x, strip.y + next - ROWS);
    finish_copies ();
    current = TILE_BYTES - current;
  }
}
