/* SPDX-License-Identifier: MIT */

/* Works out the weights of a thread's pixels from a mask's parts. */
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

/* A thread's pixels: ROWS of them, from (x, top) down. */
template <typename Entries, int ROWS>
struct PixelColumn {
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

  /* Two rows at a time, since each step waits for the one before. */
  __device__ __forceinline__ void approach_outline (
      const ConvPartDetail *axes, ConvBox box, int shape) const
  {
    const int steps = conv_ellipse_count_steps (axes);

#pragma unroll 1
    for (int y = top; y < top + ROWS; y += 2) {
      const ConvBox pixels = { (int16_t) x, (int16_t) y, (int16_t) x,
        (int16_t) (y + 1) };

      if (conv_box_nearest (box, pixels) >= conv_blend_horizon (&weighting) ||
          (conv_ellipse_holds (axes, x, y) &&
              conv_ellipse_holds (axes, x, y + 1)))
        continue;

      const ConvEllipseProbe upper = conv_ellipse_probe (axes, x, y);
      const ConvEllipseProbe under = conv_ellipse_probe (axes, x, y + 1);
      float2 roots = { conv_ellipse_start (upper), conv_ellipse_start (under) };

#pragma unroll 1
      for (int i = 0; i < steps; i++)
        roots = { conv_ellipse_step (upper, roots.x),
          conv_ellipse_step (under, roots.y) };
      lower (y, conv_ellipse_distance (upper, roots.x), shape);
      lower (y + 1, conv_ellipse_distance (under, roots.y), shape);
    }
  }

  __device__ __forceinline__ void approach_ellipse (
      const ConvPartDetail *details, ConvBox box, int shape) const
  {
    const ConvPartDetail axes[] = { details[0], details[1] };

#pragma unroll 4
    for (int i = 0; i < ROWS; i++) {
      if (conv_ellipse_holds (axes, x, top + i))
        lower (top + i, 0, shape);
    }
    if (weighting.feather > 0)
      approach_outline (axes, box, shape);
  }

  __device__ __forceinline__ void approach (
      ConvPart part, const ConvPartDetail *details) const
  {
    if (part.kind == CONV_PART_BOX)
      approach_box (part.box, part.shape);
    else if (part.kind == CONV_PART_RUNS)
      approach_runs (details + part.detail, part.shape);
    else
      approach_ellipse (details + part.detail, part.box, part.shape);
  }

  __device__ __forceinline__ float uncovered (Entry entry) const
  {
    return conv_blend_uncovered (&weighting, Entries::number (entry));
  }

  /* Without a feather a distance is 0 or 1, and so is its own share. */
  template <bool IS_HARD>
  __device__ __forceinline__ void finish () const
  {
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      Entry &entry = entries[i * PITCH];
      const float share = IS_HARD ? Entries::number (entry) : uncovered (entry);

      entry = Entries::finish (
          conv_blend_weight (&weighting, share), Entries::shape (entry));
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
