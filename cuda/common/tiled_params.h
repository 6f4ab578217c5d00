/* SPDX-License-Identifier: MIT */

/* What host code and the tiled kernels agree on. Each of those filters one
 * plane of bytes, and each of its blocks walks down a strip of the output.
 *
 * conv2d_f32.cu and separable_f32.cu sum in float32. On the tensor cores,
 * conv2d_mma_f16.cu has taps in half precision, and conv2d_mma_i8.cu in
 * integers. */
#pragma once

#include "cuda/common/plane_params.h"

/* How many tiles a block filters. With more, the launch's last wave leaves too
 * much of the card idle. */
#define CONV_TILES_PER_BLOCK 2

/* Whether a plane of two channels is packed 4:2:2, as YUY2 and UYVY are. Luma
 * and chroma bytes then alternate, and two pixels share one Cb and one Cr. */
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

/* The radius of the taps for 4:2:2 chroma, in chroma samples. */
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
  ConvPacking422 packing; /* only in conv2d_f32 */
  uint32_t zero_word;     /* the zero border's codes, lowest byte first */

  /* For each of the four bytes of a word, the output is
   * offset + gain * ((start + sum) & sign_mask). */
  float start[4], gain[4], offset[4];
  uint32_t sign_mask[4];

  /* A kept channel is copied and not filtered. These bits of a word come from
   * the input's pixel at the offset (kept_x, kept_y), clamped to the frame. */
  uint32_t kept_mask;
  int kept_x, kept_y;

  const void *fragments; /* of the taps, for the tensor cores */
} ConvTiledPlane;

/* For conv2d_f32 and conv2d_mma_f16, which take a square of taps. */
#define CONV_SQUARE_WARPS 4
#define CONV_SQUARE_TILE_BYTES 512

#define CONV_2D_F32_MAX_RADIUS 4
#define CONV_2D_F32_MAX_SIDE (2 * CONV_2D_F32_MAX_RADIUS + 1)

/* The float32 kernels read a code's bits as a float, which gives the code times
 * 2 to this power. The host scales the taps up to make up for it, so sums come
 * out scaled by the product of the two factors. */
#define CONV_SUBNORMAL_EXPONENT (-149)

/* The taps for the offsets -radius..radius start at each array's top left
 * corner. */
typedef struct {
  ConvTiledPlane plane;
  float taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float cross_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
  float chroma_taps[CONV_2D_F32_MAX_SIDE][CONV_2D_F32_MAX_SIDE];
} Conv2dF32Params;

/* The rows of output for each warp. More rows would unpack the input less
 * often, but are slower when measured. */
CONV_CONSTEXPR int
conv_2d_f32_warp_rows (int radius)
{
  return radius == 2 ? 3 : 2;
}

#define CONV_SEPARABLE_F32_THREADS 128
#define CONV_SEPARABLE_F32_TILE_ROWS 16
#define CONV_SEPARABLE_F32_MAX_RADIUS 24

/* The taps are those for the offsets -radius..radius. */
typedef struct {
  ConvTiledPlane plane;
  float down[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float across[2 * CONV_SEPARABLE_F32_MAX_RADIUS + 1];
  float source_gain;
} ConvSeparableF32Params;

/* A block reads four bytes of a row for each thread. They hold its strip, and a
 * margin of this many bytes on either side. */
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
 * Lane 4g + t holds the taps by which the output row g / 2 + g % 2 * 4
 * multiplies the input rows t and t + 4, and the two that lie eight further
 * down. Fragments are ordered by column, and then by lane. */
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
 * Fragments are ordered by band, row of taps, digit and lane. */
typedef struct {
  int8_t digits[2][2][4]; /* by half of the inputs, by output, by input */
} __attribute__ ((aligned (16))) ConvMmaI8Fragment;

typedef struct {
  ConvTiledPlane plane;
  int bands;
  int pitch;      /* of the tile */
  int chunk_rows; /* how many rows of taps one tile of input serves */
  float digit_weights[3];
} ConvMmaI8Params;

/* The offset at which the first band starts: `left`, rounded down to a group of
 * four pixels. */
CONV_CONSTEXPR int
conv_mma_i8_origin (int left)
{
  return left & -4;
}
