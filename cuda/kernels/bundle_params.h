/* SPDX-License-Identifier: MIT */

/* What host code and bundle.cu agree on.
 *
 * A thread reads and writes groups of four pixels, and a block owns a strip of
 * the output. Between reading and writing, each channel is a float. */
#pragma once

#include "core/stage.h"

#define CONV_BUNDLE_ALIGNMENT 16 /* of rows */
#define CONV_BUNDLE_GROUP 4
#define CONV_BUNDLE_WARPS 4
#define CONV_BUNDLE_THREADS (32 * CONV_BUNDLE_WARPS)
#define CONV_BUNDLE_MAX_PLANES 3

/* A byte selector, here and below, has a hex digit for each byte of the result,
 * which counts bytes in a pair of words. */
typedef struct {
  ConvView view;
  const uint8_t *rows;  /* the view's base, less its offset */
  int x_shift, y_shift; /* 1 where it has half the size of the first input */
  uint32_t selectors[CONV_BUNDLE_GROUP]; /* of each pixel's sample */
} ConvBundleInput;

/* Inputs that are not used repeat one that is. */
typedef struct {
  ConvBundleInput inputs[CONV_MAX_CHANNELS];
  uint32_t used; /* as bits */
  int width, height;

  /* With the bits of a word set into the float 2^23, its value is scale * that
   * float + start. */
  uint32_t code_bits;
  float scale, starts[CONV_MAX_CHANNELS];

  ConvMap map;
  int has_opponencies;
} ConvBundleSource;

/* A pixel's bytes are selected from the channels' codes, of two bytes each. */
typedef struct {
  uint8_t *rows;
  int64_t stride;
  int pixel_bytes;
  uint32_t written; /* of those bytes, as bits */
  uint32_t selector;
} ConvBundlePlane;

typedef struct {
  ConvBundlePlane planes[CONV_BUNDLE_MAX_PLANES];
  int n_planes;
  ConvRect window;
  uint32_t computed;                      /* the channels, as bits */
  ConvFinish finishes[CONV_MAX_CHANNELS]; /* `bias` includes the zero */
  uint16_t constants[CONV_MAX_CHANNELS];  /* the codes of the others */
  float max;
  int shift;
} ConvBundleTarget;

typedef struct {
  ConvBundleSource source;
  ConvBundleTarget target;
} ConvBundleEnds;

/* A block of the pointwise kernel covers this many pixels. */
#ifndef CONV_POINTWISE_ROWS
#define CONV_POINTWISE_ROWS 2
#endif
#define CONV_POINTWISE_WIDTH (CONV_BUNDLE_THREADS * CONV_BUNDLE_GROUP)

/* A block of the filtering kernel walks down a strip, some rows a step. */
#define CONV_BUNDLE_STRIP (32 * CONV_BUNDLE_GROUP)
#define CONV_BUNDLE_STEP 16
#define CONV_BUNDLE_RUN 16 /* outputs of a thread in the first pass */
#define CONV_BUNDLE_MAX_TAPS 640
#define CONV_BUNDLE_MAX_TERMS (2 * CONV_MAX_CHANNELS)

/* An odd number of groups, so that rows do not meet in a bank. */
#define CONV_BUNDLE_SUMS_PITCH (CONV_BUNDLE_STRIP + CONV_BUNDLE_GROUP)

/* Taps of one pass. Its place counts from the corner of all terms' extent. */
typedef struct {
  int first_tap; /* a multiple of 4, as is each row's length there */
  int left, top, columns, rows;
} ConvBundlePass;

/* A matrix or a row, from a channel's ring of input into a ring of sums, and
 * then a column over those. Rings are named by their offset in shared memory,
 * in floats. */
typedef struct {
  int input, sums;
  ConvBundlePass matrix, column;
} ConvBundleTerm;

/* A channel's second term is added to its first, or makes a magnitude with it.
 */
typedef struct {
  int input;
  int first_term, n_terms;
} ConvBundleChannel;

typedef struct {
  ConvBundleEnds ends;
  ConvBorder border;
  int segment_rows; /* of a block; a multiple of CONV_BUNDLE_STEP */

  /* The offsets that the terms read, and how many of those rows are the first
   * passes' to cover. A row of input starts at the offset `origin`. */
  ConvRect reach;
  int matrix_rows;
  int origin, pitch;

  ConvBundleChannel channels[CONV_MAX_CHANNELS];
  int n_terms;
  ConvBundleTerm terms[CONV_BUNDLE_MAX_TERMS];
  float taps[CONV_BUNDLE_MAX_TAPS] __attribute__ ((aligned (16)));
} ConvBundleParams;
