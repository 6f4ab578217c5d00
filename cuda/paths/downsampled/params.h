/* SPDX-License-Identifier: MIT */

/* What host code and coarse.cu agree on.
 *
 * Four launches filter a picture: reducing it, a pass along the coarse rows,
 * one along the columns, and expanding. The first and the last take a row of a
 * plane as a line of samples, four to a thread, and each channel has a coarse
 * grid of its own. Rows are aligned to those four samples. */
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

/* Some of a channel's coarse values. */
typedef struct {
  float *data;
  int pitch;
  ConvRect cells;
} ConvDownsampledGrid;

/* Its samples are those at offset + x * step. */
typedef struct {
  int offset, step;
  int width; /* of the input */
  int shift; /* a cell is 1 << shift of them wide */
  uint32_t zero_sample;
  ConvDownsampledGrid reduced;  /* column by column */
  ConvDownsampledGrid filtered; /* row by row */

  /* out = bias + gain * filtered + source_gain * in */
  float bias, gain, source_gain;
} ConvDownsampledChannel;

typedef struct {
  ConvPlaneFrames frames;
  int64_t to_residual; /* as in ConvView */
  ConvCoding coding;
  ConvBorder border;
  int height;    /* of the input */
  int row_shift; /* a cell is 1 << row_shift rows high */

  /* The samples to reduce, which may lie outside the plane, and the distance
   * between tiles. Both `begin` and `advance` are whole cells of each channel.
   */
  int begin, end, advance;

  /* By a sample's place in the period. The luma of YUY2 is there twice. */
  int period;
  ConvDownsampledChannel channels[CONV_DOWNSAMPLED_PERIOD];
} ConvDownsampledPlane;

/* The grid's third axis is the plane. */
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

/* The grid's third axis is the pass. */
typedef struct {
  ConvDownsampledPass passes[CONV_DOWNSAMPLED_MAX_GRIDS];
  float taps[CONV_PASS_TAP_SETS][CONV_PASS_MAX_TAPS]
      __attribute__ ((aligned (16)));
} ConvPassParams;
