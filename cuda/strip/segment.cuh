/* SPDX-License-Identifier: MIT */

/* Which part of a strip a block takes. Strips and steps lie on a grid fixed to
 * the plane, so a sample is summed in the same order whatever the window. */
#pragma once

#include "cuda/common/dependent_launch.cuh"
#include "cuda/strip/fill.cuh"

struct Segment {
  __device__ explicit Segment (const ConvStripWalk &walk)
      : piece (walk.piece), margin (conv_strip_margin (piece.kernel_radius))
  {
    const ConvRect &window = piece.target.window;
    const int advance = conv_strip_advance (&piece);
    int strip = walk.first_strip + (int) blockIdx.x;

    first = (int) ((unsigned) window.y / STEP);
    end = (int) ((unsigned) (window.y + window.height + STEP - 1) / STEP);
    if (walk.n_listed > 0) {
      const ConvListedSegment listed = walk.listed[blockIdx.x];

      strip = listed.strip;
      first = max (first, (int) listed.first_step);
      end = min (end, listed.last_step + 1);
    }
    first += (int) blockIdx.y * walk.steps;
    end = min (end, first + walk.steps);
    if (walk.halves_sides)
      strip = halve_sides (walk);
    left = strip * advance;
    right = min (left + advance, window.x + window.width);
  }

  __device__ bool is_empty () const
  {
    return first >= end || max (left, piece.target.window.x) >= right;
  }

  /* A kernel needs some blurred rows of the step before the first. */
  __device__ int first_blurred () const
  {
    return first - (margin > 0);
  }

  /* Where a step's blurred rows and columns start. */
  __device__ int blurred_top (int step) const
  {
    return STEP * step + margin;
  }

  __device__ int blurred_left () const
  {
    return left - 2 * margin;
  }

  /* The blocks of the blurred picture that its output needs. */
  __device__ int count_blocks () const
  {
    return (right - left + 4 * margin + BLOCK - 1) / BLOCK;
  }

  /* In whole blocks, which are whole vectors. A neighbour may write them too.
   */
  __device__ __forceinline__ void fill () const
  {
    if (piece.fill.n_planes > 0)
      fill_chroma (piece.fill,
          { left & -BLOCK, STEP * first,
              ((right + BLOCK - 1) & -BLOCK) - (left & -BLOCK),
              STEP * (end - first) });
  }

  const ConvStripPiece &piece;
  const int margin;
  int left, right; /* the columns that it writes, if they are in the window */
  int first, end;  /* its steps */

private:
  /* Returns the strip. */
  __device__ int halve_sides (const ConvStripWalk &walk)
  {
    const int last = (int) gridDim.x - 3;
    const int index = blockIdx.x;
    const int middle = min (first + (walk.steps + 1) / 2, end);

    if (index > last)
      first = middle;
    else if (index == 0 || index == last)
      end = middle;
    return walk.first_strip + (index == last + 1 ? 0 : min (index, last));
  }
};

/* Every block of a piece's launch calls these two, first and last. */
__device__ __forceinline__ void
start_piece (bool is_independent)
{
  if (!is_independent)
    wait_for_prior_kernel ();
  release_next_kernel ();
}

/* The next kernel waits for this one alone, so this one must end last. */
__device__ __forceinline__ void
end_piece ()
{
  if (blockIdx.x + 1 == gridDim.x && blockIdx.y + 1 == gridDim.y)
    wait_for_prior_kernel ();
}
