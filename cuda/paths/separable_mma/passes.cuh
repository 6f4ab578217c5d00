/* SPDX-License-Identifier: MIT */

/* The two passes on the tensor cores.
 *
 * Filtering a line is a product with a banded (Toeplitz) matrix, so a tile is
 * out = Tv * in * Th. The row pass is computed transposed, because its result
 * then has the register layout that the column pass takes as its operand: the
 * intermediate never leaves registers. */
#pragma once

#include "cuda/paths/separable_mma/block.cuh"

/* A lane's part of a block of the Toeplitz matrix. `taps` points at the tap
 * from its first output to its first input. Its second output, and its second
 * pair of inputs, lie `apart` further on. */
__device__ __forceinline__ uint4
toeplitz_fragment (const uint16_t *taps, int apart)
{
  auto pair = [&] (int at) { return taps[at] | (uint32_t) taps[at + 1] << 16; };

  /* Sharing a register for equal pairs, here or with the block before, would
   * cost moves at each use. */
  return { pair (0), apart == 8 ? pinned (pair (-apart)) : pair (-apart),
    pair (apart), pinned (pair (0)) };
}

/* Writes the sum of a pixel's three colors to each of them. They are its first
 * three channels, or its last three. */
template <int CHANNELS>
__device__ __forceinline__ void
make_gray (float (&codes)[4][CHANNELS], int gray_channels)
{
  auto add_up = [&] (int first) {
#pragma unroll
    for (float *pixel : codes) {
      float *colors = pixel + first;

      colors[0] = colors[1] = colors[2] = colors[0] + colors[1] + colors[2];
    }
  };

  if (gray_channels & 1)
    add_up (0);
  else if (gray_channels)
    add_up (CHANNELS - 3);
}

/* One warp's columns of a strip: BLOCKS blocks of 16 pixels, side by side. A
 * class that derives from it turns pixels into terms, and results into codes.
 */
template <typename Shape>
class Passes {
public:
  static constexpr int CHANNELS = Shape::CHANNELS;
  static constexpr int TERMS = Shape::TERMS;
  static constexpr int BANDS = Shape::BANDS;
  static constexpr int BYTES = Shape::WARP_BYTES;
  static constexpr int TABLES = Shape::TABLES;

  using Pixels = typename Shape::Pixels;
  using Four = typename Pixels::Four;

  /* Here and in `plane`, a second entry is that of the second channel. */
  __device__ Passes (
      const ConvSeparableMmaPlane &plane, const ConvSeparableMmaTables *tables)
      : plane (plane), quad (threadIdx.x % 32 / 4), lane (threadIdx.x % 4)
  {
    /* The row pass's matrix is permuted, so that a lane's four inputs, and in
     * the end its four outputs, are neighbouring pixels. */
    const int row_offset = 4 * lane - (quad / 2 * 4 + quad % 2);
    const int column_offset = 2 * lane - quad;

    first_group = pinned ((uint32_t) __cvta_generic_to_shared (tile_memory ()) +
        quad * PITCH + Shape::MARGIN + threadIdx.x / 32 * BYTES +
        lane * sizeof (Four));
#pragma unroll
    for (int band = 0; band < BANDS; band++) {
      const int first = CONV_SEPARABLE_MMA_TAPS / 2 + 16 * band - HALO;

#pragma unroll
      for (int i = 0; i < TABLES; i++)
        row_taps[i][band] =
            toeplitz_fragment (tables[i].row_taps + first + row_offset, 2);
      column_taps[band] =
          toeplitz_fragment (tables->column_taps + first + column_offset, 8);
    }
  }

  __device__ __forceinline__ void pass_columns ()
  {
#pragma unroll
    for (int i = 0; i < 2 * OPERANDS; i++) {
      Sums &sums = results[i / 2][i % 2];

      sums[0] = sums[1] = sums[2] = sums[3] = 0;
#pragma unroll
      for (int band = 0; band < BANDS; band++)
        multiply_add (sums, column_taps[band], history[band].of[i / 2][i % 2]);
    }
  }

protected:
  static constexpr int HALO = Shape::HALO;
  static constexpr int PITCH = Shape::PITCH;
  static constexpr int BLOCKS = BYTES / (16 * Shape::PIXEL_BYTES);
  static constexpr int OPERANDS = BLOCKS * TERMS;

  /* 16 rows out of the row pass, by operand and by pair of a group's pixels. */
  struct Rows {
    Halves of[OPERANDS][2];
  };

  /* This lane's group in the warp's first block, `row` rows further down. */
  __device__ const Four *groups (int tile, int row) const
  {
    return static_cast<const Four *> (
        __cvta_shared_to_generic (first_group + tile + row * PITCH));
  }

  /* Makes room for 16 more rows. */
  __device__ __forceinline__ void forget_oldest ()
  {
#pragma unroll
    for (int band = 0; band < BANDS - 1; band++)
      history[band] = history[band + 1];
  }

  /* The column pass of rows that have this pair of halves throughout. The upper
   * eight rows get sums[0], and the lower ones sums[2]. */
  __device__ __forceinline__ void sum_even_columns (
      Sums &sums, uint32_t pair) const
  {
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
#pragma unroll
    for (int band = 0; band < BANDS; band++)
      multiply_add (sums, column_taps[band], { { pair, pair } });
  }

  /* Adds the row pass of eight rows to the sums. split
   * (block, terms) gives this lane's part of a block, counted from the warp's
   * halo. */
  template <typename Split>
  __device__ __forceinline__ void sum_rows (
      Sums (&sums)[OPERANDS], Split split) const
  {
#pragma unroll
    for (int block = 0; block < BLOCKS + BANDS - 1; block++) {
      Halves terms[TERMS];

      split (block, terms);
#pragma unroll
      for (int i = 0; i < OPERANDS; i++) {
        const int band = block - i / TERMS;

        if (band >= 0 && band < BANDS)
          multiply_add (sums[i], row_taps[i % TABLES][band], terms[i % TERMS]);
      }
    }
  }

  /* Rounds those sums, as one half of the newest rows. */
  __device__ __forceinline__ void keep_rows (
      const Sums (&sums)[OPERANDS], int half)
  {
#pragma unroll
    for (int i = 0; i < OPERANDS; i++) {
      Halves (&newest)[2] = history[BANDS - 1].of[i];

      newest[0].pairs[half] = to_halves (sums[i][0], sums[i][1]);
      newest[1].pairs[half] = to_halves (sums[i][2], sums[i][3]);
    }
  }

  __device__ __forceinline__ float result (
      int half, int block, int pixel, int term) const
  {
    return results[block * TERMS + term][pixel / 2][2 * half + pixel % 2];
  }

  __device__ __forceinline__ uint4 *exchange_row () const
  {
    /* An odd number of vectors in a row avoids bank conflicts. */
    __shared__ uint4 exchange[CONV_SEPARABLE_MMA_WARPS][8][BYTES / 16 | 1];

    return exchange[threadIdx.x / 32][quad];
  }

  /* Exchanges groups within a quad, so that each lane has a 16-byte vector for
   * a single store. */
  template <typename MakeGroup>
  __device__ __forceinline__ uint4 gather (MakeGroup make_group) const
  {
    if constexpr (CHANNELS == 4) {
      const Four group = make_group (0);

      return { group.words[0], group.words[1], group.words[2], group.words[3] };
    } else {
      uint4 *row = exchange_row ();

      __syncwarp ();
#pragma unroll
      for (int block = 0; block < BLOCKS; block++) {
        reinterpret_cast<Four *> (row)[4 * block + lane] = make_group (block);
      }
      __syncwarp ();
      return row[min (lane, BYTES / 16 - 1)];
    }
  }

  const ConvSeparableMmaPlane &plane;
  const int quad, lane; /* the quad in its warp, the lane in its quad */

private:
  uint32_t first_group; /* its address in shared memory */
  uint4 row_taps[TABLES][BANDS], column_taps[BANDS];
  Rows history[BANDS]; /* oldest first */
  Sums results[OPERANDS][2];
};
