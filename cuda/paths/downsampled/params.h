/* SPDX-License-Identifier: MIT */

/* What host code and downsampled.cu agree on.
 *
 * Four launches filter a picture. The first reduces it to a downsampled grid
 * for each channel, the next two filter the grids' rows and columns, and the
 * last expands them again. The first and the last treat a row of a plane as a
 * line of samples, four to a thread. Rows must be aligned to those four
 * samples. */
#pragma once

#include "core/precision/spline.h"
#include "cuda/common/plane_params.h"

#define CONV_DOWNSAMPLED_MAX_PLANES 3
#define CONV_DOWNSAMPLED_MAX_GRIDS 4 /* of a picture */
#define CONV_DOWNSAMPLED_PERIOD 4

#define CONV_REDUCE_THREADS 128
#define CONV_REDUCE_SAMPLES (4 * CONV_REDUCE_THREADS) /* of a tile's row */
#define CONV_REDUCE_CELLS 16 /* the rows of cells that a block reads */
#define CONV_REDUCE_ROWS (CONV_REDUCE_CELLS - (CONV_SPLINE_CELLS - 1))
#define CONV_REDUCE_MAX_SHIFT 5

#define CONV_EXPAND_THREADS 128
#define CONV_EXPAND_SAMPLES (4 * CONV_EXPAND_THREADS)
#define CONV_EXPAND_ROWS 32

/* A rectangle of a channel's downsampled values. */
typedef struct {
  float *data;
  int pitch;
  ConvRect cells;
} ConvDownsampledGrid;

/* One channel of a plane. Its samples are those at offset + x * step of a
 * row. */
typedef struct {
  int offset, step;
  int width; /* of the input */
  int shift; /* a cell is 1 << shift samples wide */
  uint32_t zero_sample;
  ConvDownsampledGrid reduced;  /* column by column */
  ConvDownsampledGrid filtered; /* row by row */

  /* out = bias + gain * filtered + source_gain * in */
  float bias, gain, source_gain;
} ConvDownsampledChannel;

typedef struct {
  ConvPlaneFrames frames;
  int64_t to_residual; /* to the rounding residuals, as in ConvView */
  ConvCoding coding;
  ConvBorder border;
  int height;    /* of the input */
  int row_shift; /* a cell is 1 << row_shift rows high */

  /* The samples to reduce, which may lie outside the plane, and the distance
   * between tiles. Both `begin` and `advance` are whole cells of each channel.
   */
  int begin, end, advance;

  /* Sample x of a row belongs to channels[x % period]. The luma of YUY2 is
   * listed twice. */
  int period;
  ConvDownsampledChannel channels[CONV_DOWNSAMPLED_PERIOD];
} ConvDownsampledPlane;

/* The launch's z axis selects the plane. */
typedef struct {
  ConvDownsampledPlane planes[CONV_DOWNSAMPLED_MAX_PLANES];
} ConvDownsampledParams;

#define CONV_PASS_WARPS 4
#define CONV_PASS_RUN 8 /* a thread's outputs */
#define CONV_PASS_MAX_TAPS 256
#define CONV_PASS_TAP_SETS 2 /* luma and chroma */

/* Filters `lines` lines, whose values lie `in_pitch` apart. */
typedef struct {
  const float *in;
  float *out; /* with rows that have room for whole runs */
  int in_pitch, out_pitch;
  int lines, outputs;
  int tap_set, n_taps;
} ConvDownsampledPass;

/* The launch's z axis selects the pass. */
typedef struct {
  ConvDownsampledPass passes[CONV_DOWNSAMPLED_MAX_GRIDS];
  float taps[CONV_PASS_TAP_SETS][CONV_PASS_MAX_TAPS]
      __attribute__ ((aligned (16)));
} ConvPassParams;
