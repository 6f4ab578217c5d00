/* SPDX-License-Identifier: MIT */

/* Computes the weight of each pixel of a block's tile from a mask's parts. */
#pragma once

#include "cuda/blend/params.h"

constexpr int THREADS = CONV_BLEND_THREADS;
constexpr int WIDTH = CONV_BLEND_TILE_WIDTH;
constexpr int HEIGHT = CONV_BLEND_TILE_HEIGHT;
constexpr int PITCH = WIDTH + 1; /* avoids bank conflicts between rows */

static_assert (WIDTH % CONV_BLEND_GRID == 0 && HEIGHT % CONV_BLEND_GRID == 0,
    "no sample spans two tiles");

/* What is kept of each pixel: here only a number. That is first its distance,
 * then how much of it is uncovered, and at last its weight. Of two entries the
 * smaller wins. The effects have entries that also tell the shape. */
struct PlainEntries {
  using Entry = float;
  static constexpr bool HAS_OWNERS = false;

  static __device__ Entry make (float number, int shape)
  {
    return number;
  }
  static __device__ float number (Entry entry)
  {
    return entry;
  }
  static __device__ int shape (Entry entry)
  {
    return 0;
  }
  static __device__ Entry finish (float weight, int shape)
  {
    return weight;
  }
};

__device__ __forceinline__ const ConvPart *
parts_of (const ConvPartList &list)
{
  return entries_of<ConvPart> (list.table);
}

__device__ __forceinline__ const ConvPartDetail *
details_of (const ConvPartList &list)
{
  return reinterpret_cast<const ConvPartDetail *> (
      parts_of (list) + list.n_parts);
}

__device__ __forceinline__ float
distance_to_outline (ConvEllipseProbe probe, int steps)
{
  float root = conv_ellipse_start (probe);

#pragma unroll 1
  for (int i = 0; i < steps; i++)
    root = conv_ellipse_step (probe, root);
  return conv_ellipse_distance (probe, root);
}

/* A thread's pixels: ROWS of them, from (x, top) down. */
template <typename Entries, int ROWS>
struct Column {
  using Entry = typename Entries::Entry;

  __device__ __forceinline__ void lower (int y, float number, int shape) const
  {
    Entry &entry = entries[(y - top) * PITCH];

    entry = min (entry, Entries::make (number, shape));
  }

  __device__ __forceinline__ void approach_box (ConvBox box, int shape) const
  {
    const int across = conv_squared_gap (box.left, box.right, x, x);
    const int last = min (box.bottom + weighting.feather, top + ROWS - 1);

#pragma unroll 4
    for (int y = max (box.top - weighting.feather, top); y <= last; y++)
      lower (y, (float) (across + conv_squared_gap (box.top, box.bottom, y, y)),
          shape);
  }

  /* Each lane reads one run, and the warp takes those that come near it. */
  __device__ __forceinline__ void approach_runs (
      const ConvPartDetail *runs, int shape) const
  {
    const int lane = (int) threadIdx.x % warpSize;
    const int left = __shfl_sync (~0U, x, 0);
    const ConvBox own = { (int16_t) left, (int16_t) top,
      (int16_t) (left + warpSize - 1), (int16_t) (top + ROWS - 1) };
    const int count = runs->count;

#pragma unroll 1
    for (int first = 1; first <= count; first += warpSize) {
      const bool is_near = first + lane <= count &&
          conv_box_nearest (runs[first + lane].run, own) <
              conv_blend_horizon (&weighting);

#pragma unroll 1
      for (unsigned near = __ballot_sync (~0U, is_near); near; near &= near - 1)
        approach_box (runs[first + __ffs ((int) near) - 1].run, shape);
    }
  }

  __device__ __forceinline__ void approach_ellipse (
      const ConvPartDetail *details, int shape) const
  {
    const ConvPartDetail axes[] = { details[0], details[1] };
    const int steps = conv_ellipse_count_steps (axes);

#pragma unroll 1
    for (int y = top; y < top + ROWS; y++) {
      if (conv_ellipse_holds (axes, x, y))
        lower (y, 0, shape);
      else if (weighting.feather > 0)
        lower (y, distance_to_outline (conv_ellipse_probe (axes, x, y), steps),
            shape);
    }
  }

  __device__ __forceinline__ float uncovered (Entry entry) const
  {
    return conv_blend_uncovered (&weighting, Entries::number (entry));
  }

  __device__ __forceinline__ void finish () const
  {
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      Entry &entry = entries[i * PITCH];

      entry =
          Entries::finish (conv_blend_weight (&weighting, uncovered (entry)),
              Entries::shape (entry));
    }
  }

  __device__ __forceinline__ void finish_with_bitmap (
      const ConvBitmapView &bitmap, int shape) const
  {
    const ConvBetween across =
        conv_bitmap_locate (x, weighting.width, bitmap.width);

#pragma unroll 4
    for (int i = 0; i < ROWS; i++) {
      const ConvBetween down =
          conv_bitmap_locate (top + i, weighting.height, bitmap.height);
      const float own =
          conv_bitmap_uncovered (conv_bitmap_read (&bitmap, across, down.first),
              conv_bitmap_read (&bitmap, across, down.next), down);
      Entry &entry = entries[i * PITCH];
      const Entry least = min (Entries::make (own, shape),
          Entries::make (uncovered (entry), Entries::shape (entry)));

      entry = Entries::finish (
          conv_blend_weight (&weighting, Entries::number (least)),
          Entries::shape (least));
    }
  }

  const ConvWeighting &weighting;
  Entry *entries;
  int x, top;
};

/* The object lives in shared memory, and all threads of the block must call its
 * functions together. It holds the pixels of LINES rows. */
template <typename Entries, int LINES>
class TileWeights {
public:
  /* Sets `bound`, and with owners `owner` and `highest`. Returns whether the
   * whole tile has one weight, which is then that of the distance `bound`. */
  __device__ __forceinline__ bool survey (
      const ConvPartList &list, ConvBox tile)
  {
    const int horizon = conv_blend_horizon (&list.weighting);
    const Findings own = look_at_parts (list, tile, horizon);

    if (threadIdx.x == 0) {
      bound = horizon;
      owner = highest = bitmap_shape = CONV_NO_SHAPE;
    }
    if (!__syncthreads_or (own.highest != CONV_NO_SHAPE))
      return true;
    if (own.farthest < horizon)
      atomicMin (&bound, own.farthest);
    if (Entries::HAS_OWNERS && own.highest != CONV_NO_SHAPE) {
      atomicMax (&owner, own.owner);
      atomicMax (&highest, own.highest);
    }
    __syncthreads ();
    return bound == 0;
  }

  /* Fills `of_pixels` for some rows of the tile. Call it after survey(). */
  __device__ __forceinline__ void measure (
      const ConvPartList &list, ConvBox rows)
  {
    const int x = threadIdx.x % WIDTH;
    const int y = threadIdx.x / WIDTH * ROWS;
    const Column<Entries, ROWS> column = { list.weighting,
      &of_pixels[y * PITCH + x], min (rows.left + x, rows.right),
      rows.top + y };

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      column.entries[i * PITCH] = Entries::make ((float) bound, max (owner, 0));
#pragma unroll 1
    for (int first = 0; first < list.n_parts; first += MOST_NEAR) {
      find_near (list, rows, first);
      approach (column, list, first);
    }
    if (bitmap_shape == CONV_NO_SHAPE)
      column.finish ();
    else
      column.finish_with_bitmap (list.bitmap, bitmap_shape);
    __syncthreads ();
  }

  int bound;   /* no pixel of the tile is farther from a part */
  int owner;   /* the highest shape that covers the tile */
  int highest; /* of the shapes that come near it */
  typename Entries::Entry of_pixels[LINES * PITCH];

private:
  static constexpr int ROWS = WIDTH * LINES / THREADS; /* of a thread */
  static constexpr int MOST_NEAR = 4 * THREADS;

  /* A thread's share of the survey. */
  struct Findings {
    int farthest, owner, highest;
  };

  static __device__ __forceinline__ Findings look_at_parts (
      const ConvPartList &list, ConvBox tile, int horizon)
  {
    Findings found = { horizon, CONV_NO_SHAPE, CONV_NO_SHAPE };

#pragma unroll 1
    for (int i = threadIdx.x; i < list.n_parts; i += THREADS) {
      const ConvPart *part = parts_of (list) + i;

      if (conv_box_nearest (part->box, tile) >= horizon)
        continue;

      const int farthest =
          conv_part_farthest (part, details_of (list), tile, horizon);

      found.farthest = min (found.farthest, farthest);
      found.highest = max (found.highest, part->shape);
      found.owner =
          max (found.owner, farthest == 0 ? part->shape : CONV_NO_SHAPE);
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

  __device__ __forceinline__ void approach (const Column<Entries, ROWS> &column,
      const ConvPartList &list, int first) const
  {
#pragma unroll 1
    for (int i = 0; i < n_near; i++) {
      const ConvPart part = parts_of (list)[first + near[i]];

      if (part.kind == CONV_PART_BOX)
        column.approach_box (part.box, part.shape);
      else if (part.kind == CONV_PART_RUNS)
        column.approach_runs (details_of (list) + part.detail, part.shape);
      else
        column.approach_ellipse (details_of (list) + part.detail, part.shape);
    }
  }

  int bitmap_shape; /* if the bitmap comes near the tile */
  int n_near;
  uint16_t near[MOST_NEAR];
};

using Weights = TileWeights<PlainEntries, HEIGHT>;
