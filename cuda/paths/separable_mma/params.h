/* SPDX-License-Identifier: MIT */

/* What host code and the kernels of this folder agree on.
 *
 * A kernel's name gives its samples, its channels and its bands.
 * - Samples are bytes, or words with codes of 10 bits.
 * - `channels` is how many interleaved channels it takes apart. The chroma of
 *   NV12 and P010 runs as one channel, with a gap between taps, so that both
 *   planes fit one launch. Two channels are the luma and the chroma of YUY2.
 * - `bands` is how many 16x16 blocks of the Toeplitz matrix hold taps.
 *
 * Narrow kernels have strips of a quarter of the width.
 *
 * The kernels of weighted_mma.cu filter "terms": each color times its weight,
 * and then the weights. Of four channels the last is alpha, or is treated like
 * it, and its term is the colors' weight if alpha is one. Kernels for a region
 * have the region's weight as one more term. */
#pragma once

#include "cuda/common/plane_params.h"
#include "cuda/common/segment.h"

#define CONV_SEPARABLE_MMA_WARPS 4
#define CONV_SEPARABLE_MMA_THREADS (32 * CONV_SEPARABLE_MMA_WARPS)
#define CONV_SEPARABLE_MMA_STEP CONV_SEGMENT_STEP
#define CONV_SEPARABLE_MMA_EXTRA_STRIPS 2 /* of the grid; see find_segment */
#define CONV_SEPARABLE_MMA_MAX_PLANES 3
#define CONV_SEPARABLE_MMA_MAX_LISTED 216
#define CONV_SEPARABLE_MMA_MAX_RADIUS 48
#define CONV_SEPARABLE_MMA_TAPS 128 /* for the offsets -64..63 */

#define CONV_SEPARABLE_MMA_WORD_MAX 1023

/* Tables in which each lane reads a different entry. Blocks copy them to shared
 * memory, which is faster at that than parameters are.
 *
 * A border's table has what conv_border_position gives for the positions before
 * an axis and then for those after it. Looking it up keeps divisions and
 * branches out of the kernel's loop. */
typedef struct {
  uint16_t row_taps[CONV_SEPARABLE_MMA_TAPS]; /* in half precision */
  uint16_t column_taps[CONV_SEPARABLE_MMA_TAPS];
  int16_t border_columns[2 * CONV_SEPARABLE_MMA_MAX_RADIUS];
} __attribute__ ((aligned (8))) ConvSeparableMmaTables;

typedef struct {
  ConvPlaneFrames frames;
  /* The offset of the rounding residuals, as in ConvView. It needs `mixes`. */
  int64_t to_residual;
  int width, height, pixel_bytes; /* of the input */
  int radius_x, radius_y;         /* of the taps, and of a larger output */
  ConvBorder border;
  /* Whether the side borders can be copied from the other side in whole
   * words. */
  uint8_t wraps_by_words;
  uint8_t shift;       /* of a code in its word */
  uint32_t zero_pixel; /* the zero border's bytes, lowest first */

  /* The row pass takes each sample as 1024 + code. Its sums start from this
   * value, which makes the result count from the middle code. So does `in`
   * below. */
  float row_start;
  /* By channel, out = offset + gain * filtered + source_gain * in.
   * With weights, each term gets its source_gain first, and the last entry
   * serves all weights. `filtered` is then the quotient of two terms. */
  float offset[4], gain[4], source_gain[4];
  /* The row pass of a weight ends with this factor, so that an even weight is
   * rounded to itself. */
  float weight_scale;
  /* The region's weights: a half for each sample of a kernel's channel. */
  int weights_stride;
  const uint8_t *weights;
  ConvSeparableMmaTables tables;
  int16_t border_rows[2 * CONV_SEPARABLE_MMA_MAX_RADIUS];
} ConvSeparableMmaPlane;

typedef struct {
  int is_weight;
  int rotation; /* the bits by which a pixel is rotated to bring alpha last */
  uint32_t scale,
      floor; /* pairs of halves: the weight is scale * alpha + floor */
  /* A trace of black, by term. It is added to the filtered terms, and is the
   * result where they are 0. */
  float black[4];
} ConvSeparableMmaAlpha;

/* Without a region, opaque has exactly this weight. A color times that is then
 * exact, and is one multiply-add in half precision from 1024 + code. */
#define CONV_SEPARABLE_MMA_OPAQUE 32

/* The grid is strips x segments x planes, unless segments are listed. With a
 * region, its second axis then splits each of them. The taps are part of the
 * parameters, so new ones need no upload and cannot overwrite any in use.
 *
 * With two channels there is one plane. planes[1] then holds the tables and the
 * `row_start` of its second channel. */
typedef struct {
  int segment_rows; /* a multiple of CONV_SEPARABLE_MMA_STEP */
  /* Mixing is the slower way to finish a sample. It is needed if channels
   * differ in gain or offset, or take from the source. */
  int mixes;
  int gray_channels; /* as bits: with mixing, each gets the sum of all three */
  int n_listed;
  ConvSeparableMmaAlpha alpha;
  ConvSeparableMmaPlane planes[CONV_SEPARABLE_MMA_MAX_PLANES];
  ConvListedSegment listed[CONV_SEPARABLE_MMA_MAX_LISTED];
} ConvSeparableMmaParams;

/* The largest radius that fits, in rows and in samples of a channel. */
CONV_CONSTEXPR int
conv_separable_mma_halo (int bands)
{
  return 8 * (bands - 1);
}

typedef struct {
  int sample_bytes, channels, bands;
  int warp_bytes; /* of a row */
  int has_region;
} ConvSeparableMmaShape;

#define CONV_SEPARABLE_MMA_NARROW 16 /* only with one channel of bytes */

/* A region's edges are narrow, and take as long as one block does. */
CONV_CONSTEXPR int
conv_separable_mma_warp_bytes (int channels, int has_region)
{
  return has_region && channels == 1 ? CONV_SEPARABLE_MMA_NARROW
                                     : conv_warp_bytes (channels);
}

/* The region's weights are fetched like a plane of this shape. */
CONV_CONSTEXPR ConvSeparableMmaShape
conv_separable_mma_weights_shape (ConvSeparableMmaShape shape)
{
  const ConvSeparableMmaShape weights = { 2, 1, shape.bands,
    2 * shape.warp_bytes / shape.channels, 0 };

  return weights;
}

/* The bytes of what the kernel treats as one pixel. */
CONV_CONSTEXPR int
conv_separable_mma_pixel_bytes (ConvSeparableMmaShape shape)
{
  return shape.sample_bytes * shape.channels;
}

CONV_CONSTEXPR int
conv_separable_mma_strip_bytes (ConvSeparableMmaShape shape)
{
  return CONV_SEPARABLE_MMA_WARPS * shape.warp_bytes;
}

/* The bytes that a tile holds to either side of its strip. */
CONV_CONSTEXPR int
conv_separable_mma_margin_bytes (ConvSeparableMmaShape shape)
{
  return (conv_separable_mma_halo (shape.bands) *
                 conv_separable_mma_pixel_bytes (shape) +
             15) /
      16 * 16;
}

/* The bytes from row to row of a tile. It is an odd multiple of what a warp
 * reads from each row at once, which avoids bank conflicts. */
CONV_CONSTEXPR int
conv_separable_mma_pitch (ConvSeparableMmaShape shape)
{
  const int vector =
      shape.channels == 3 ? 16 : 16 * conv_separable_mma_pixel_bytes (shape);
  const int bytes = conv_separable_mma_strip_bytes (shape) +
      2 * conv_separable_mma_margin_bytes (shape);

  return (((bytes + vector - 1) / vector) | 1) * vector;
}

/* A tile holds rows of the input, and then any rows of weights. */
CONV_CONSTEXPR int
conv_separable_mma_tile_bytes (ConvSeparableMmaShape shape)
{
  const int weights =
      conv_separable_mma_pitch (conv_separable_mma_weights_shape (shape));

  return CONV_SEPARABLE_MMA_STEP *
      (conv_separable_mma_pitch (shape) + (shape.has_region ? weights : 0));
}

/* The steps whose input is on its way, in code for that compute capability.
 * Before sm_80 it waits in registers. */
CONV_CONSTEXPR int
conv_separable_mma_ahead (int compiled_for)
{
  return compiled_for >= 80 ? 2 : 1;
}

/* The number of tiles in shared memory. Mixing needs more, since it keeps the
 * input until its rows are written. */
CONV_CONSTEXPR int
conv_separable_mma_ring_tiles (int bands, int mixes, int ahead)
{
  return ahead + 1 + (mixes ? bands / 2 : 0);
}
