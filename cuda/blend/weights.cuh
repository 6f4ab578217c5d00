/* SPDX-License-Identifier: MIT */

/* Computes the weight of each pixel of a block's tile from the boxes. */
#pragma once

#include "cuda/blend/params.h"

constexpr int THREADS = CONV_BLEND_THREADS;
constexpr int WIDTH = CONV_BLEND_TILE_WIDTH;
constexpr int HEIGHT = CONV_BLEND_TILE_HEIGHT;
constexpr int PITCH = WIDTH + 1; /* avoids bank conflicts between rows */

static_assert (WIDTH % CONV_BLEND_GRID == 0 && HEIGHT % CONV_BLEND_GRID == 0,
    "no sample spans two tiles");

/* The object lives in shared memory, and all threads of the block must call its
 * functions together. */
class Weights {
public:
  /* Sets `bound`. Returns whether the whole tile has one weight, which is then
   * that of the distance `bound`. */
  __device__ __forceinline__ bool survey (
      const ConvBoxList &boxes, ConvBox tile)
  {
    const int horizon = conv_blend_horizon (&boxes.weighting);
    int nearest = horizon;
    int farthest = horizon;

#pragma unroll 1
    for (int i = threadIdx.x; i < boxes.count; i += THREADS) {
      const ConvBox box = box_at (boxes, i);

      nearest = min (nearest, conv_box_nearest (box, tile));
      farthest = min (farthest, conv_box_farthest (box, tile));
    }
    if (threadIdx.x == 0) {
      bound = horizon;
      n_near = 0;
    }
    if (!__syncthreads_or (nearest < horizon))
      return true;
    if (farthest < horizon)
      atomicMin (&bound, farthest);
    __syncthreads ();
    return bound == 0;
  }

  /* Fills `of_pixels`. Call it after survey(). */
  __device__ __forceinline__ void measure (
      const ConvBoxList &boxes, ConvBox tile)
  {
    const int column = threadIdx.x % WIDTH;
    const int row = threadIdx.x / WIDTH * ROWS;
    int distances[ROWS];

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      distances[i] = bound;
#pragma unroll 1
    for (int first = 0; first < boxes.count; first += MOST_NEAR) {
      find_near (boxes, tile, first);
      approach (
          distances, min (tile.left + column, tile.right), tile.top + row);
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      of_pixels[(row + i) * PITCH + column] =
          conv_blend_weight (&boxes.weighting, distances[i]);
    __syncthreads ();
  }

  int bound; /* no pixel of the tile is farther from a box */
  float of_pixels[HEIGHT * PITCH];

private:
  static constexpr int ROWS = WIDTH * HEIGHT / THREADS; /* of a thread */
  static constexpr int MOST_NEAR = 4 * THREADS;

  static __device__ ConvBox box_at (const ConvBoxList &boxes, int index)
  {
    /* The host uploads the boxes whenever they are more than a few.
     * NOLINTNEXTLINE(clang-analyzer-security.ArrayBound) */
    return (boxes.many ? boxes.many : boxes.few)[index];
  }

  /* Lists the boxes that can affect the tile in `near`. It looks at as many
   * boxes as that has room for, from `first` on. */
  __device__ __forceinline__ void find_near (
      const ConvBoxList &boxes, ConvBox tile, int first)
  {
    const int end = min (first + MOST_NEAR, boxes.count);

    if (first > 0) {
      __syncthreads ();
      if (threadIdx.x == 0)
        n_near = 0;
      __syncthreads ();
    }
#pragma unroll 1
    for (int i = first + (int) threadIdx.x; i < end; i += THREADS) {
      const ConvBox box = box_at (boxes, i);

      if (conv_box_nearest (box, tile) < bound)
        near[atomicAdd (&n_near, 1)] = box;
    }
    __syncthreads ();
  }

  /* Lowers the distances of the pixels from (x, y) down to that of the nearest
   * box in `near`. */
  __device__ __forceinline__ void approach (
      int (&distances)[ROWS], int x, int y) const
  {
#pragma unroll 1
    for (int j = 0; j < n_near; j++) {
      const ConvBox box = near[j];
      const int across = conv_squared_gap (box.left, box.right, x, x);

#pragma unroll
      for (int i = 0; i < ROWS; i++)
        distances[i] = min (distances[i],
            across + conv_squared_gap (box.top, box.bottom, y + i, y + i));
    }
  }

  int n_near;
  ConvBox near[MOST_NEAR];
};
