/* SPDX-License-Identifier: MIT */

/* What host code and the kernels for one plane of bytes agree on.
 *
 * In all of them a block walks down a strip of the output. dense_small.cu and
 * dense_separable.cu sum in float32. On the tensor cores, dense_half.cu has
 * taps in half precision, and dense_large.cu in integers. */
#pragma once

#include "cuda/common/plane_params.h"

/* The tiles of a block. With more, the launch's last wave leaves too much of
 * the card idle. */
#define CONV_TILES_PER_BLOCK 2

/* Two channels may be luma and chroma, of which two pixels share a pair. */
typedef enum {
  CONV_NOT_422,
  CONV_422_LUMA_FIRST,
  CONV_422_CHROMA_FIRST,
} ConvPacking422;

CONV_CONSTEXPR int
conv_is_chroma (ConvPacking422 packing, int byte)
{
  return packing == (byte & 1 ? CONV_422_LUMA_FIRST : CONV_422_CHROMA_FIRST);
}

/* Of the taps of that chroma, in pairs. */
CONV_CONSTEXPR int
conv_chroma_radius (int radius)
{
  return (radius + 1) / 2;
}

typedef struct {
  ConvPlaneFrames frames;
  int width, height; /* of the input */
  ConvRect extent;   /* the offsets that taps read */
  ConvBorder border;
  ConvPacking422 packing; /* only in the small kernel */
  uint32_t zero_word;     /* the zero border's codes, lowest byte first */

  /* By byte of a word: out = offset + gain * ((start + sum) & sign_mask). */
  float start[4], gain[4], offset[4];
  uint32_t sign_mask[4];

  /* These bits of a word come from the input's nearest pixel at an offset. */
  uint32_t kept_mask;
  int kept_x, kept_y;

  const void *fragments; /* of the taps, for the tensor cores */
} ConvTiledPlane;

/* Of the two kernels for squares. */
#define CONV_SQUARE_WARPS 4
#define CONV_SQUARE_TILE_BYTES 512

#define CONV_2D_F32_MAX_RADIUS 4
#define CONV_2D_F32_MAX_SIDE (2 * CONV_2D_F32_MAX_RADIUS + 1)

/* The float32 kernels take a code's bits for a float, which is the code times 2
 * to this. Taps are scaled up to meet it, and sums come out scaled by the
 * product. */
#define CONV_SUBNORMAL_EXPONENT (-149)

/* For the offsets -radius..radius, from the matrices' top left corner on. */
typedef struct {
  ConvTiledPlane plane;
  float taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float cross_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float chroma_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
} Conv2dF32Params;

/* More rows would repeat less unpacking, but measure slower. */
CONV_CONSTEXPR int
conv_2d_f32_warp_rows (int radius)
{
  return radius == 2 ? 3 : 2;
}

#define CONV_SEPARABLE_F32_THREADS 128
#define CONV_SEPARABLE_F32_TILE_ROWS 16
#define CONV_SEPARABLE_F32_MAX_RADIUS 24

/* For the offsets -radius..radius. */
typedef struct {
  ConvTiledPlane plane;
  float down[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float across[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float source_gain;
} ConvSeparableF32Params;

/* A block reads a word for each thread: its strip, and this to either side. */
CONV_CONSTEXPR int
conv_separable_f32_margin (int channels, int radius)
{
  return (channels * radius + 7) / 8 * 8;
}

CONV_CONSTEXPR int
conv_separable_f32_strip (int channels, int radius)
{
  return 4 * CONV_SEPARABLE_F32_THREADS -
      2 * conv_separable_f32_margin (channels, radius);
}

#define CONV_MMA_F16_MAX_RADIUS 4
#define CONV_MMA_F16_TILE_ROWS 16

/* A lane's part of a column of taps, as the mma instruction's second operand.
 * Lane 4g + t holds what the output row g / 2 + g % 2 * 4 takes from the rows t
 * and t + 4 of the input, and from those eight further down. They come by
 * column and lane. */
typedef struct {
  uint16_t taps[2][2];
} __attribute__ ((aligned (8))) ConvMmaF16Fragment;

#define CONV_MMA_I8_WARPS 4
#define CONV_MMA_I8_TILE_ROWS 16
#define CONV_MMA_I8_MAX_SIDE 255 /* 255 * 255 * 255 * 128 fits an int32 */
#define CONV_MMA_I8_BAND 32      /* pixels of input in one product */

/* A lane's part of a 16x32 block of a Toeplitz matrix, in the order of the mma
 * instruction's first operand. Lane 4g + t holds, for the output pixels 2g and
 * 2g + 1, the digits that apply to the inputs 4t..4t+3 and 16+4t..16+4t+3.
 * They come by band, row of taps, digit and lane. */
typedef struct {
  int8_t digits[2][2][4]; /* by half of the inputs, by output, by input */
} __attribute__ ((aligned (16))) ConvMmaI8Fragment;

typedef struct {
  ConvTiledPlane plane;
  int bands;
  int pitch;      /* of the tile */
  int chunk_rows; /* of taps, for which the tile holds the input at once */
  float digit_weights[3];
} ConvMmaI8Params;

/* The offset of the first band. It is a whole group of four pixels. */
CONV_CONSTEXPR int
conv_mma_i8_origin (int left)
{
  return left & -4;
}
