/* SPDX-License-Identifier: MIT */

/* What host code and the tiled kernels agree on. Each of those filters one
 * plane, and each of its blocks walks down a strip of the output.
 *
 * conv2d_f32.cu sums in float32. On the tensor cores,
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

  /* For each of four samples in a row, the output is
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

/* The float32 kernels read a code's bits as a float, which gives the code times
 * 2 to this power. The host scales the taps up to make up for it, so sums come
 * out scaled by the product of the two factors. */
#define CONV_SUBNORMAL_EXPONENT (-149)
