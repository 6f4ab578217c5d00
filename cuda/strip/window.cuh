/* SPDX-License-Identifier: MIT */

/* A step of the blurred terms in shared memory, and all that follows: the
 * small kernel, and writing the output. */
#pragma once

#include "cuda/strip/segment.cuh"
#include "cuda/strip/write.cuh"

class Window {
public:
  /* A thread finishes one patch of each step. The last warps come first, since
   * the first may have other work. */
  __device__ explicit Window (const Segment &segment)
      : segment (segment), piece (segment.piece), margin (segment.margin)
  {
    const ConvStripSource &source = piece.source;
    const int index = (int) (blockDim.x - 1 - threadIdx.x) ^ 31;
    const int across = conv_strip_advance (&piece) / PATCH;
    const int column = index % across * PATCH;
    const int own_row = index / across * PATCH;

    x = pinned (segment.left + column);
    row =
        pinned (x + PATCH > piece.target.window.x && x < segment.right ? own_row
                                                                       : STEP);
    patch = pinned ((own_row + margin) * piece.window_pitch +
        FLOAT * (column + 2 * margin));
    has_border = margin > 0 && source.border <= CONV_BORDER_ZERO;
    is_at_side = segment.left == 0 || segment.right + MARGIN > source.width;
  }

  /* From a term's `window`, for one of the step's own blurred samples. */
  __device__ __forceinline__ int find (int column, int y) const
  {
    return y * piece.window_pitch + FLOAT * column;
  }

  /* Before a lane writes some of a step's last rows, it moves the old ones to
   * the top. */
  template <typename Samples>
  __device__ __forceinline__ void move_up (int offset) const
  {
    shared_at<Samples> (offset - STEP * piece.window_pitch) =
        shared_at<Samples> (offset);
  }

  __device__ bool is_moved_up (int y) const
  {
    return y >= STEP - 2 * margin;
  }

  /* The whole block calls it once it has written a step. The kernel extends the
   * blurred picture. Borders that reflect or wrap have done so already, since
   * the blur is symmetric. */
  __device__ __forceinline__ void complete (int step) const
  {
    __syncthreads ();
    if (UNLIKELY (has_border && (is_at_side || is_at_end (step)) &&
            step >= segment.first)) {
      extend (step);
      __syncthreads ();
    }
  }

  template <typename Form, bool MAY_COPY = true>
  __device__ __forceinline__ void finish (int step) const
  {
    const int y = STEP * step + row;

    if (row >= STEP)
      return;
#pragma unroll 1
    for (int i = has_residuals (piece.target, { x, y, PATCH, PATCH }); i >= 0;
        i--) {
      if (MAY_COPY && Form::TERMS > 1 && margin == 0)
        write_patch<Form> (piece, x, y, i > 0,
            [&] (int term, Patch &sums) { copy (term, sums); });
      else
        write_patch<Form, true> (piece, x, y, i > 0,
            [&] (int term, Patch &sums) { filter (term, sums); });
    }
  }

private:
  static constexpr int MARGIN = CONV_STRIP_MARGIN;
  static constexpr int FLOAT = sizeof (float);

  __device__ bool is_at_end (int step) const
  {
    return step == 0 || STEP * (step + 1) + MARGIN > piece.source.height;
  }

  /* Gives the sample at a position of the frame that of the border, if the
   * window has it. */
  __device__ __forceinline__ void extend_to (int step, int column, int y) const
  {
    const ConvStripSource &source = piece.source;
    const int left = segment.blurred_left ();
    const int top = segment.blurred_top (step);
    const int from_x = min (max (column, 0), source.width - 1);
    const int from_y = min (max (y, 0), source.height - 1);

    if ((from_x == column && from_y == y) || column < left ||
        column >= left + piece.width || y < top - 2 * MARGIN || y >= top + STEP)
      return;
#pragma unroll 1
    for (int i = 0; i < source.n_terms; i++)
      shared_at<float> (
          source.terms[i].window + find (column - left, y - top)) =
          source.border == CONV_BORDER_ZERO && source.terms[i].is_convolved
          ? source.terms[i].beyond
          : shared_at<float> (
                source.terms[i].window + find (from_x - left, from_y - top));
  }

  /* A thread takes one sample beside the frame, and a column above and below.
   */
  __device__ __forceinline__ void extend (int step) const
  {
    auto outside = [] (int i, int length) {
      return i < MARGIN ? -1 - i : length + i - MARGIN;
    };
    const int index = threadIdx.x;
    const int y = STEP * step - MARGIN + index / (2 * MARGIN);

    if (y >= 0 && y < piece.source.height)
      extend_to (step, outside (index % (2 * MARGIN), piece.source.width), y);
    if (!is_at_end (step))
      return;
#pragma unroll 1
    for (int i = 0; i < 2 * MARGIN; i++)
      extend_to (step, segment.blurred_left () + index,
          outside (i, piece.source.height));
  }

  __device__ __forceinline__ void copy (int index, Patch &sums) const
  {
    unrolled<PATCH> ([&] (int i) {
      read_four (patch + index * piece.window_bytes + i * piece.window_pitch,
          sums + PATCH * i);
    });
  }

  __device__ __forceinline__ void filter (int index, Patch &sums) const
  {
    const ConvStripTerm &term = piece.source.terms[index];
    const int first = patch + index * piece.window_bytes;

    if (!term.is_convolved)
      copy (index, sums);
    else if (piece.target.channels[index].response == CONV_RESPONSE_MAGNITUDE)
      piece.kernel_radius == 1 ? convolve<1, 2> (term, first, sums)
                               : convolve<2, 2> (term, first, sums);
    else
      piece.kernel_radius == 1 ? convolve<1, 1> (term, first, sums)
                               : convolve<2, 1> (term, first, sums);
  }

  static __device__ __forceinline__ void read_four (int offset, float *to)
  {
    const float4 four = shared_at<float4> (offset);

    to[0] = four.x;
    to[1] = four.y;
    to[2] = four.z;
    to[3] = four.w;
  }

  /* With two SUMS the result is their magnitude. */
  template <int RADIUS, int SUMS>
  __device__ __forceinline__ void convolve (
      const ConvStripTerm &term, int first, Patch &results) const
  {
    constexpr int SIDE = 2 * RADIUS + 1;
    Patch sums[SUMS] = {};

    unrolled<PATCH + SIDE - 1> ([&] (int y) {
      float line[2 * PATCH];

      unrolled<2> ([&] (int i) {
        read_four (
            first + (y - RADIUS) * piece.window_pitch + FLOAT * PATCH * i,
            line + PATCH * i);
      });
      unrolled<SUMS * SIDE * PATCH * PATCH> ([&] (int i) {
        const int sum = i / (SIDE * PATCH * PATCH);
        const int tap_x = i / (PATCH * PATCH) % SIDE;
        const int tap_y = y - i / PATCH % PATCH;
        float &own = sums[sum][i % (PATCH * PATCH)];

        if (tap_y >= 0 && tap_y < SIDE)
          own = fmaf (piece.taps[sum][SIDE * tap_y + tap_x],
              line[MARGIN - RADIUS + i % PATCH + tap_x],
              tap_x + tap_y == 0 ? term.sum_starts[sum] : own);
      });
    });
    set_all (results, [&] (int i) {
      return SUMS == 1 ? sums[0][i] : magnitude (sums[0][i], sums[SUMS - 1][i]);
    });
  }

  const Segment &segment;
  const ConvStripPiece &piece;
  const int margin;
  int x, row; /* of this thread's patch. The latter is STEP or more for none. */
  int patch;  /* its offset in the first window */
  bool has_border, is_at_side;
};
