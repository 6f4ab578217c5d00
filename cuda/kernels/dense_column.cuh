/* SPDX-License-Identifier: MIT */

/* Reads one word of each row into registers, with the border filled in. */
#pragma once

#include "cuda/kernels/dense_border.cuh"
#include "cuda/kernels/pieces.cuh"

template <int CHANNELS>
class Column {
public:
  /* `x` is the word's first byte, and may lie outside the plane. */
  __device__ Column (const ConvDensePlane &plane, int x) : plane (plane)
  {
    const int reach = (plane.reach.x + plane.reach.width - 1) * CHANNELS;

    /* Any word will do for one that no output needs. */
    if (x >= plane.frames.right + reach)
      x = 0;

    const bool is_inside = x >= 0 && x + 4 <= plane.width * CHANNELS;

    is_word = true;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      bytes[i] = is_inside ? x + i : find_source_byte<CHANNELS> (plane, x + i);
      is_word = is_word && bytes[i] == (bytes[0] & -4) + i && bytes[0] >= 0;
    }
  }

  /* No load waits for another, at the border either. */
  template <int ROWS>
  __device__ __forceinline__ void read (uint32_t (&words)[ROWS], int top) const
  {
    int rows[ROWS];

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      rows[i] = top + i;
    if (UNLIKELY (top < 0 || top + ROWS > plane.height)) {
#pragma unroll
      for (int i = 0; i < ROWS; i++)
        rows[i] = find_row (plane.border, top + i, plane.height);
    }
    if (is_word) {
#pragma unroll
      for (int i = 0; i < ROWS; i++)
        words[i] = read_word (rows[i]);
    } else {
      /* With four channels, only the zero border is no word of the row. */
#pragma unroll
      for (int i = 0; i < ROWS; i++)
        words[i] = CHANNELS == 4 ? plane.zero_word : gather_word (rows[i]);
    }
  }

private:
  static __device__ __noinline__ int find_row (
      ConvBorder border, int y, int height)
  {
    return conv_border_position (border, y, height);
  }

  /* The zero border is read somewhere too, which spares the loads a branch. */
  __device__ const uint8_t *at (int byte, int row) const
  {
    return plane.frames.in + max (bytes[byte], 0) +
        (int64_t) max (row, 0) * plane.frames.in_stride;
  }

  __device__ uint32_t read_word (int row) const
  {
    return row == CONV_OUTSIDE
        ? plane.zero_word
        : __ldg (reinterpret_cast<const uint32_t *> (at (0, row)));
  }

  __device__ uint32_t gather_word (int row) const
  {
    uint32_t word = 0;
    uint32_t outside = 0;

#pragma unroll
    for (int i = 0; i < 4; i++) {
      word |= (uint32_t) __ldg (at (i, row)) << 8 * i;
      outside |= (row | bytes[i]) < 0 ? 0xffU << 8 * i : 0;
    }
    return (word & ~outside) | (plane.zero_word & outside);
  }

  const ConvDensePlane &plane;
  int bytes[4]; /* of a row, that the word takes */
  bool is_word; /* whether they are one aligned word */
};
