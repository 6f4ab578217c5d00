/* SPDX-License-Identifier: MIT */

/* Computes the weight of each pixel of a block's tile from a mask's parts. */
#pragma once

#include "cuda/blend/column.cuh"

/* The object lives in shared memory, and all threads of the block must call its
 * functions together. */
class NearParts {
public:
  /* Sets `bound`, and for an effect the shapes. Returns whether the whole tile
   * has one weight, which is then that of the distance `bound`. */
  template <bool FINDS_SHAPES = false>
  __device__ __forceinline__ bool survey (
      const ConvPartList &list, ConvBox tile)
  {
    const int horizon = conv_blend_horizon (&list.weighting);
    const Findings own = look_at_parts (list, tile, horizon);

    if (threadIdx.x == 0) {
      bound = horizon;
      owner = highest = bitmap_shape = CONV_NO_SHAPE;
      lowest = INT32_MAX;
    }
    if (!__syncthreads_or (own.highest != CONV_NO_SHAPE))
      return true;
    if (own.farthest < horizon)
      atomicMin (&bound, own.farthest);
    if (FINDS_SHAPES && own.highest != CONV_NO_SHAPE) {
      atomicMax (&owner, own.owner);
      atomicMax (&highest, own.highest);
      atomicMin (&lowest, own.lowest);
    }
    __syncthreads ();
    return bound == 0;
  }

  /* Whether no shape but the highest has a say in the tile. */
  __device__ bool has_one_shape () const
  {
    return highest == owner || highest == lowest;
  }

  /* Fills `of_pixels` for LINES rows of the tile. Call it after survey(). */
  template <typename Entries, int LINES>
  __device__ __forceinline__ void measure (const ConvPartList &list,
      ConvBox rows, typename Entries::Entry *of_pixels)
  {
    constexpr int ROWS = WIDTH * LINES / THREADS; /* of a thread */
    const int x = threadIdx.x % WIDTH;
    const int y = threadIdx.x / WIDTH * ROWS;
    const PixelColumn<Entries, ROWS> column = { list.weighting,
      &of_pixels[y * PITCH + x], min (rows.left + x, rows.right),
      rows.top + y };

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      column.entries[i * PITCH] = Entries::make ((float) bound, max (owner, 0));
#pragma unroll 1
    for (int first = 0; first < list.n_parts; first += MOST_NEAR) {
      find_near (list, rows, first);
#pragma unroll 1
      for (int i = 0; i < n_near; i++)
        column.approach (parts_of (list)[first + near[i]], details_of (list));
    }
    if (bitmap_shape != CONV_NO_SHAPE)
      column.finish_with_bitmap (list.bitmap, bitmap_shape);
    else if (list.weighting.feather == 0)
      column.template finish<true> ();
    else
      column.template finish<false> ();
    __syncthreads ();
  }

  int bound;           /* no pixel of the tile is farther from a part */
  int owner;           /* the highest shape that covers the tile */
  int lowest, highest; /* of the shapes that come near it */

private:
  static constexpr int MOST_NEAR = 4 * THREADS;

  /* A thread's share of the survey. */
  struct Findings {
    int farthest, owner, lowest, highest;
  };

  static __device__ __forceinline__ Findings look_at_parts (
      const ConvPartList &list, ConvBox tile, int horizon)
  {
    Findings found = { horizon, CONV_NO_SHAPE, INT32_MAX, CONV_NO_SHAPE };

#pragma unroll 1
    for (int i = threadIdx.x; i < list.n_parts; i += THREADS) {
      const ConvPart *part = parts_of (list) + i;

      /* The host uploads a table that is too long to travel with the launch.
       * NOLINTNEXTLINE(clang-analyzer-security.ArrayBound) */
      if (conv_box_nearest (part->box, tile) >= horizon)
        continue;

      const int farthest =
          conv_part_farthest (part, details_of (list), tile, horizon);

      found.farthest = min (found.farthest, farthest);
      found.owner =
          max (found.owner, farthest == 0 ? part->shape : CONV_NO_SHAPE);
      found.lowest = min (found.lowest, part->shape);
      found.highest = max (found.highest, part->shape);
    }
    return found;
  }

  /* Lists the parts that can affect the rows in `near`. It looks at as many
   * parts as that has room for, from `first` on. */
  __device__ __forceinline__ void find_near (
      const ConvPartList &list, ConvBox rows, int first)
  {
    const int count = min (MOST_NEAR, list.n_parts - first);

    if (first > 0)
      __syncthreads ();
    if (threadIdx.x == 0)
      n_near = 0;
    __syncthreads ();
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += THREADS) {
      const ConvPart *part = parts_of (list) + first + i;

      if (!conv_part_matters (
              part, rows, conv_blend_horizon (&list.weighting), bound, owner))
        continue;
      if (conv_part_is_of_bitmap (part))
        atomicMax (&bitmap_shape, part->shape);
      else
        near[atomicAdd (&n_near, 1)] = (uint16_t) i;
    }
    __syncthreads ();
  }

  int bitmap_shape; /* if the bitmap comes near the tile */
  int n_near;
  uint16_t near[MOST_NEAR];
};

/* For a block that needs nothing but the weights. */
struct Weights : NearParts {
  __device__ __forceinline__ void weigh (const ConvPartList &list, ConvBox tile)
  {
    measure<PlainEntries, HEIGHT> (list, tile, of_pixels);
  }

  float of_pixels[HEIGHT * PITCH];
};
