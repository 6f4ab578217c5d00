/* SPDX-License-Identifier: MIT */

/* What host code and matrix.cu agree on. Sizes are in numbers, not in bytes. */
#pragma once

#include "core/matrix/matrix.h"

#define CONV_MATRIX_THREADS 256
#define CONV_MATRIX_TILE_WIDTH 128
#define CONV_MATRIX_TILE_HEIGHT 32

/* A thread sums this many neighbouring outputs, which share most inputs. */
#define CONV_MATRIX_RUN 16

/* Shared memory starts with a square of taps. matrix_small holds all its taps
 * there, and matrix_dense one block of them at a time. */
#define CONV_MATRIX_SMALL_SIDE 8
#define CONV_MATRIX_BLOCK_SIDE 32

/* matrix_separable has room for this many taps on each axis. */
#define CONV_MATRIX_AXIS_TAPS 100

/* Rows of the input follow the taps. Each holds a tile's width, `more` columns,
 * and room to start at an aligned address. */
#define CONV_MATRIX_PITCH(more) (CONV_MATRIX_TILE_WIDTH + (more) + 4)

/* Between the taps and the input, matrix_separable keeps the result of its
 * column pass. The odd pitch avoids bank conflicts along both rows and
 * columns. */
#define CONV_MATRIX_ODD_PITCH (CONV_MATRIX_TILE_WIDTH + 1)
#define CONV_MATRIX_SEPARABLE_START \
  (2 * CONV_MATRIX_AXIS_TAPS + CONV_MATRIX_TILE_HEIGHT * CONV_MATRIX_ODD_PITCH)

/* A block of the color step covers this many rows, a thread for each column. */
#define CONV_MATRIX_MAP_ROWS 4

typedef struct {
  ConvMatrixFilter filter;
  ConvMatrix in, out;
  int tile_width;  /* of the output */
  int block_rows;  /* of taps, in matrix_dense */
  int tiles_ahead; /* how far ahead matrix_small prefetches */
} ConvMatrixParams;
