/* SPDX-License-Identifier: MIT */

/* What host code and the kernels for bundles agree on.
 *
 * An instance is named by how it reads and by its number of computed channels.
 * A thread reads and writes groups of four pixels, and a block owns a strip of
 * the output. Between reading and writing, each channel is a float. */
#pragma once

#include "core/general/stage.h"
#include "cuda/common/segment.h"

#define CONV_PIXEL_ALIGNMENT 16 /* of rows */
#define CONV_PIXEL_GROUP 4
#define CONV_PIXEL_WARPS 4
#define CONV_PIXEL_THREADS (32 * CONV_PIXEL_WARPS)
#define CONV_PIXEL_MAX_PLANES 3

/* A byte selector, here and below, has a hex digit for each byte of the result,
 * which counts bytes in a pair of words. */
typedef struct {
  ConvView view;
  const uint8_t *rows; /* the view's base, less its offset */
  int stride, step;
  int x_shift, y_shift; /* 1 where it has half the size of the first input */
  uint32_t selectors[CONV_PIXEL_GROUP]; /* of each pixel's sample */
} ConvPixelInput;

/* core/plan/bundle.h says how inputs make channels. */
typedef struct {
  ConvPixelInput inputs[CONV_MAX_CHANNELS];
  int width, height;

  /* With a sample's bits set into the float 2^23, its value is scale * that
   * float
   * + start. */
  uint32_t code_bits, word_bits; /* of a sample, and of a word full of them */
  float scale, starts[CONV_MAX_CHANNELS];

  ConvMap map;
} ConvPixelSource;

/* A pixel's bytes are selected from the channels' codes, of two bytes each. */
typedef struct {
  uint8_t *rows;
  int stride, pixel_bytes;
  int is_whole;     /* whether the bundle writes all of those bytes */
  uint32_t written; /* the bytes, as bits */
  uint32_t selector;
} ConvPixelPlane;

typedef struct {
  ConvPixelPlane planes[CONV_PIXEL_MAX_PLANES];
  int n_planes;
  ConvRect window;
  uint32_t constants[2]; /* that pair of words, for the channels that are not
                            computed */

  /* In shares of `levels`, which is a power of two. `bias` includes the zero.
   */
  ConvFinish finishes[CONV_MAX_CHANNELS];
  float levels, top; /* the number of codes, and the largest one's share */
  uint32_t unit;     /* what the code 1 is stored as */
} ConvPixelTarget;

typedef struct {
  ConvPixelSource source;
  ConvPixelTarget target;
} ConvPixelEnds;

/* A block of the pointwise kernel covers this many pixels. */
#define CONV_POINTWISE_ROWS 3
#define CONV_POINTWISE_WIDTH (CONV_PIXEL_THREADS * CONV_PIXEL_GROUP)

/* A block of the filtering kernel walks down a strip, some rows a step. */
#define CONV_PIXEL_STRIP (32 * CONV_PIXEL_GROUP)
#define CONV_PIXEL_STEP CONV_SEGMENT_STEP
#define CONV_PIXEL_RUN 16 /* outputs of a thread in the first pass */
#define CONV_PIXEL_MAX_TAPS 640
#define CONV_PIXEL_MAX_LISTED 80
#define CONV_PIXEL_MAX_TERMS (2 * CONV_MAX_CHANNELS)

/* An odd number of groups, so that rows do not meet in a bank. */
#define CONV_PIXEL_SUMS_PITCH (CONV_PIXEL_STRIP + CONV_PIXEL_GROUP)

/* Taps of one pass. Its place counts from the corner of all terms' extent. */
typedef struct {
  int first_tap; /* a multiple of 4, as is each row's length there */
  int left, top, columns, rows;
} ConvPixelPass;

/* A matrix or a row, from a channel's ring of input into a ring of sums, and
 * then a column over those. Rings are named by their offset in shared memory,
 * in floats. */
typedef struct {
  int input, sums;
  ConvPixelPass matrix, column;
} ConvPixelTerm;

/* A channel's second term is added to its first, or makes a magnitude with it.
 */
typedef struct {
  int input;
  int first_term, n_terms;
} ConvPixelChannel;

typedef struct {
  ConvPixelEnds ends;
  ConvBorder border;
  int segment_rows; /* of a block; a multiple of CONV_PIXEL_STEP */
  int n_listed;

  /* The offsets that the terms read, and how many of those rows are the first
   * passes' to cover. A row of input starts at the offset `origin`. */
  ConvRect extent;
  int matrix_rows;
  int origin, pitch;

  ConvPixelChannel channels[CONV_MAX_CHANNELS];
  int n_terms;
  ConvPixelTerm terms[CONV_PIXEL_MAX_TERMS];
  float taps[CONV_PIXEL_MAX_TAPS] __attribute__ ((aligned (16)));
  ConvListedSegment listed[CONV_PIXEL_MAX_LISTED];
} ConvPixelParams;
