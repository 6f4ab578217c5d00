/* SPDX-License-Identifier: MIT */

/* What host code and matrix.cu agree on. Sizes count numbers. */
#pragma once

#include "core/matrix/matrix.h"

#define CONV_MATRIX_THREADS 256
#define CONV_MATRIX_TILE_WIDTH 128
#define CONV_MATRIX_TILE_HEIGHT 32

/* A thread sums this many neighbouring outputs, which share most inputs. */
#define CONV_MATRIX_RUN 16

/* Shared memory starts with a square of taps: all of them in the small kernel,
 * and one block at a time in the dense one. */
#define CONV_MATRIX_SMALL_SIDE 8
#define CONV_MATRIX_BLOCK_SIDE 32

/* The separable kernel has room for this many on each axis. */
#define CONV_MATRIX_AXIS_TAPS 100

/* Rows of the input follow. They hold a tile, `more` columns, and room to start
 * at an aligned address. */
#define CONV_MATRIX_PITCH(more) (CONV_MATRIX_TILE_WIDTH + (more) + 4)

/* Between those two, the separable kernel has the result of its column pass.
 * The pitch is odd, so that neither rows nor columns meet in a bank. */
#define CONV_MATRIX_ODD_PITCH (CONV_MATRIX_TILE_WIDTH + 1)
#define CONV_MATRIX_SEPARABLE_START \
  (2 * CONV_MATRIX_AXIS_TAPS + CONV_MATRIX_TILE_HEIGHT * CONV_MATRIX_ODD_PITCH)

/* A block of the color step covers this many rows, a thread for each column. */
#define CONV_MATRIX_MAP_ROWS 4

typedef struct {
  ConvMatrixFilter filter;
  ConvMatrix in, out;
  int tile_width;  /* of the output */
  int block_rows;  /* of taps, in the dense kernel */
  int tiles_ahead; /* that the small kernel prefetches */
} ConvMatrixParams;
