/* SPDX-License-Identifier: MIT */

/* A step of a blurred term in shared memory, and the small kernel that goes
 * over it. */
#pragma once

#include "cuda/strip/read.cuh"
#include "cuda/strip/segment.cuh"

class Window {
public:
  static constexpr int PITCH = CONV_STRIP_WINDOW_PITCH;

  __device__ Window (const Segment &segment, int index, int column)
      : segment (segment), piece (segment.piece),
        term (piece.source.terms[index]),
        has_cross (
            piece.target.channels[index].response == CONV_RESPONSE_MAGNITUDE),
        first_row (piece.window +
            FLOAT *
                (index * conv_strip_window_floats (piece.kernel_radius) +
                    2 * segment.margin * PITCH)),
        own (kept (first_row + FLOAT * column)),
        neighbours (kept (find_neighbours (column)))
  {
  }

  /* The offset of the step's own blurred rows. */
  __device__ int rows () const
  {
    return first_row;
  }

  /* In this thread's column of them. */
  __device__ float &at (int row) const
  {
    return shared_at<float> (own + FLOAT * PITCH * row);
  }

  /* The first column past the strip's is the zero border. */
  __device__ void start (int column) const
  {
    if (segment.margin > 0 && column < STEP + 2 * MARGIN)
      shared_at<float> (first_row +
          FLOAT * (PITCH * (column - 2 * MARGIN) + WIDTH)) = term.beyond;
  }

  /* Moves the last rows of the step before to the top. */
  __device__ __forceinline__ void advance () const
  {
    if (segment.margin > 0)
      unrolled<2 * MARGIN> (
          [&] (int i) { at (i - 2 * MARGIN) = at (STEP + i - 2 * MARGIN); });
  }

  __device__ __forceinline__ void write (const Samples &samples) const
  {
    unrolled<STEP> ([&] (int i) { at (i) = samples[i]; });
  }

  /* Extends the blurred picture upwards and downwards, once this warp has made
   * its columns. */
  __device__ __forceinline__ void extend (int step) const
  {
    const ConvStripSource &source = piece.source;
    const int top = segment.blurred_top (step);

    if (!term.is_convolved || !needs_border () ||
        (step > 0 && top + STEP <= source.height))
      return;
    __syncwarp ();
#pragma unroll 1
    for (int row = -2 * MARGIN; row < STEP; row++) {
      const int from = min (max (top + row, 0), source.height - 1) - top;

      if (from != row)
        at (row) = source.border == CONV_BORDER_ZERO ? term.beyond : at (from);
    }
  }

  /* Gives this thread's column of the output, after the kernel if the term has
   * one. */
  __device__ __forceinline__ void read (Samples &samples) const
  {
    if (!term.is_convolved)
      copy (own, samples);
    else if (has_cross)
      piece.kernel_radius == 1 ? convolve<1, 2> (term, own, samples)
                               : convolve<2, 2> (term, own, samples);
    else
      piece.kernel_radius == 1 ? convolve<1, 1> (term, own, samples)
                               : convolve<2, 1> (term, own, samples);
  }

  /* The same for the term's divisor, which is `before` terms before it. */
  __device__ __forceinline__ void read_divisor (
      int before, Samples &samples) const
  {
    const int other =
        own - FLOAT * before * conv_strip_window_floats (piece.kernel_radius);

    if (!term.is_convolved)
      copy (other, samples);
    else if (piece.kernel_radius == 1)
      convolve<1, 1> ((&term)[-before], other, samples);
    else
      convolve<2, 1> ((&term)[-before], other, samples);
  }

private:
  static constexpr int MARGIN = CONV_STRIP_MARGIN;
  static constexpr int FLOAT = sizeof (float);

  /* The kernel extends the blurred picture. Borders that reflect or wrap have
   * done so already, since the blur is symmetric. */
  __device__ bool needs_border () const
  {
    return piece.source.border <= CONV_BORDER_ZERO;
  }

  /* The columns that the kernel reads beside its centre, from left to right.
   * Each is a byte, and counts from this thread's. */
  __device__ uint32_t find_neighbours (int column) const
  {
    const int left = segment.blurred_left () + column;
    uint32_t bytes = 0;

    unrolled<2 * MARGIN> ([&] (int i) {
      const int x = left + MARGIN + i + (i >= MARGIN);
      const int nearest =
          needs_border () ? min (max (x, 0), piece.source.width - 1) : x;
      const bool is_zero =
          nearest != x && piece.source.border == CONV_BORDER_ZERO;

      bytes |= (uint32_t) (is_zero ? WIDTH - column : max (nearest - left, 0))
          << 8 * i;
    });
    return bytes;
  }

  __device__ __forceinline__ void copy (int column, Samples &samples) const
  {
    const int first = column + FLOAT * segment.margin * (2 - PITCH);

    unrolled<STEP> ([&] (int i) {
      samples[i] = shared_at<float> (first + FLOAT * PITCH * i);
    });
  }

  /* With two SUMS the result is their magnitude. */
  template <int RADIUS, int SUMS>
  __device__ __forceinline__ void convolve (
      const ConvStripTerm &of, int column, Samples &samples) const
  {
    constexpr int SIDE = 2 * RADIUS + 1;
    Samples sums[SUMS] = {};

    unrolled<SIDE> ([&] (int i) {
      const int x = i - RADIUS;
      const int apart = x == 0
          ? 2 * MARGIN
          : (int) __byte_perm (neighbours, 0, 0x4440 + MARGIN + x - (x > 0));
      float line[STEP + SIDE - 1];

      unrolled<STEP + SIDE - 1> ([&] (int y) {
        line[y] = shared_at<float> (
            column + FLOAT * (apart + PITCH * (y - RADIUS - MARGIN)));
      });
      unrolled<SUMS * SIDE * STEP> ([&] (int j) {
        const int sum = j / (SIDE * STEP);
        const int y = j / STEP % SIDE;
        float &own_sum = sums[sum][j % STEP];

        own_sum = fmaf (piece.taps[sum][SIDE * i + y], line[j % STEP + y],
            i + y == 0 ? of.sum_starts[sum] : own_sum);
      });
    });
    unrolled<STEP> ([&] (int i) {
      samples[i] =
          SUMS == 1 ? sums[0][i] : magnitude (sums[0][i], sums[SUMS - 1][i]);
    });
  }

  /* Within a float's last place or two, without the branch of sqrtf. */
  const Segment &segment;
  const ConvStripPiece &piece;
  const ConvStripTerm &term;
  const bool has_cross;
  const int first_row, own; /* offsets in shared memory */
  const uint32_t neighbours;
};
