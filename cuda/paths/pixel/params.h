/* SPDX-License-Identifier: MIT */

/* What host code and the kernels for pixel operations agree on.
 *
 * A kernel's name says how it reads and how many channels it computes. A thread
 * reads and writes groups of four pixels, and a block owns a strip of the
 * output. Between reading and writing, each channel is a float. */
#pragma once

#include "core/picture/finish.h"
#include "core/picture/map.h"
#include "cuda/common/segment.h"

#define CONV_PIXEL_ALIGNMENT 16 /* of rows */
#define CONV_PIXEL_GROUP 4
#define CONV_PIXEL_WARPS 4
#define CONV_PIXEL_THREADS (32 * CONV_PIXEL_WARPS)
#define CONV_PIXEL_MAX_PLANES 3

/* A selector, here and below, is as for __byte_perm: it has a hex digit for
 * each byte of the result, which picks one of the eight bytes of two words. */
typedef struct {
  ConvView view;
  const uint8_t *rows; /* the view's base, less its offset */
  int stride, step;
  int x_shift, y_shift; /* 1 where it has half the size of the first input */
  uint32_t selectors[CONV_PIXEL_GROUP]; /* of each pixel's sample */
} ConvPixelInput;

/* cuda/paths/pixel/formats.h says how inputs make channels. */
typedef struct {
  ConvPixelInput inputs[CONV_MAX_CHANNELS];
  int width, height;

  /* The kernel puts a sample's bits into the float 2^23. The sample's value is
   * then scale * that float + starts[input]. */
  uint32_t code_bits, word_bits; /* of a sample, and of a word full of them */
  float scale, starts[CONV_MAX_CHANNELS];

  ConvMap map;
} ConvPixelSource;

/* A pixel's bytes are selected from the channels' codes, of two bytes each. */
typedef struct {
  uint8_t *rows;
  int stride, pixel_bytes;
  int is_whole;     /* whether the operation writes all of those bytes */
  uint32_t written; /* the bytes, as bits */
  uint32_t selector;
} ConvPixelPlane;

typedef struct {
  ConvPixelPlane planes[CONV_PIXEL_MAX_PLANES];
  int n_planes;
  ConvRect window;
  /* The two words that selectors pick from, with the codes of the constant
   * channels in place. */
  uint32_t constants[2];

  /* Gains and biases are divided by `levels`, which is a power of two, so that
   * the kernel can clamp to 0..1. `bias` includes the zero code. */
  ConvFinish finishes[CONV_MAX_CHANNELS];
  float levels, top; /* the number of codes, and the largest / levels */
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

/* An odd number of groups avoids bank conflicts between rows. */
#define CONV_PIXEL_SUMS_PITCH (CONV_PIXEL_STRIP + CONV_PIXEL_GROUP)

/* The taps of one pass. `left` and `top` count from the corner of the extent in
 * ConvPixelParams. */
typedef struct {
  int first_tap; /* a multiple of 4; each row of taps is padded to one too */
  int left, top, columns, rows;
} ConvPixelPass;

/* A term is two passes. The first applies a matrix or a row of taps to a
 * channel's ring buffer of input, and fills a ring buffer of sums. The second
 * applies a column of taps to those. Rings are named by their offset in shared
 * memory, in floats. */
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

  /* `extent` holds the offsets that the terms read, and the first passes span
   * `matrix_rows` of its rows. A row of input starts at the offset `origin`. */
  ConvRect extent;
  int matrix_rows;
  int origin, pitch;

  ConvPixelChannel channels[CONV_MAX_CHANNELS];
  int n_terms;
  ConvPixelTerm terms[CONV_PIXEL_MAX_TERMS];
  float taps[CONV_PIXEL_MAX_TAPS] __attribute__ ((aligned (16)));
  ConvListedSegment listed[CONV_PIXEL_MAX_LISTED];
} ConvPixelParams;
