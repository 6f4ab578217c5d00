/* SPDX-License-Identifier: MIT */

/* What host code and the direct kernels agree on. Those take the place of the
 * first and of the last launch for the usual case: one plane, and no color step
 * or kernel on their side. A warp works alone, between the frame and its
 * registers, and both axes of the spline are products on the tensor cores.
 *
 * A "slot" is a sample's place in its pixel. */
#pragma once

#include "cuda/common/fragment.h"
#include "cuda/paths/downsampled/params.h"

#define CONV_DIRECT_SHIFTS 4 /* from 1 on */

/* A product has 16 values, of which this many are complete after their cells.
 */
#define CONV_DIRECT_CELLS 8

#define CONV_DIRECT_TILE_STEPS 2
#define CONV_DIRECT_EXPAND_ROWS 64 /* of a block */

/* With alpha as a weight, opaque is this. */
#define CONV_DIRECT_OPAQUE 127.5

/* The spline's weights are the sums of these two. */
typedef struct {
  ConvFragment high, low;
} ConvSplitFragment;

/* By shift, and last by 16 samples or by CONV_DIRECT_CELLS values. */
typedef struct {
  /* For lanes with 4 pixels each, and with 8. */
  ConvSplitFragment reduce_across[CONV_DIRECT_SHIFTS][2][8];
  ConvSplitFragment reduce_down[CONV_DIRECT_SHIFTS][2]
                               [CONV_DIRECT_TILE_STEPS]; /* by 16 values */
  ConvSplitFragment expand_across[CONV_DIRECT_SHIFTS][2];
  ConvSplitFragment expand_down[CONV_DIRECT_SHIFTS][2];
} ConvSplineFragments;

typedef struct {
  int step; /* of pixels, or 0 for a piece that is not read directly */
  int has_words, has_alpha;
  const uint8_t *rows;
  int stride, width, height;
  ConvBorder border;
  uint32_t black; /* the zero border's first bytes */
  uint32_t bits;  /* of the codes in a word */

  /* Each brings two bytes of two pixels together, with alpha last. */
  uint32_t selectors[2];
  /* Halves: the middle code's high byte plus 1024, and alpha's floor. */
  uint32_t middle, floor;

  int terms[CONV_MAX_CHANNELS]; /* by slot, or CONV_NO_TERM */
  float gains[CONV_MAX_CHANNELS];
} ConvDirectSource;

typedef struct {
  ConvPassParams passes;
  const ConvSplineFragments *fragments;
  ConvDirectSource sources[CONV_DOWNSAMPLED_MAX_PIECES];
} ConvDirectReduceParams;

/* Its code is `levels` times offset + gain * the term + source_gain * the
 * input's code, in 0..1. */
typedef struct {
  int term; /* or CONV_NO_TERM */
  float offset, gain, source_gain;
  float start; /* is added to a term that is divided, or that divides */
} ConvDirectSlot;

typedef struct {
  int step, has_words, has_source;
  int has_alpha;     /* then it is the last slot, and divides the others */
  uint32_t selector; /* puts four slots of bytes in their order */
  const uint8_t *in;
  uint8_t *out;
  int in_stride, out_stride;
  ConvRect window;
  uint32_t bits; /* of the input's codes in a word */
  int shift;
  float levels;
  ConvDirectSlot slots[CONV_MAX_CHANNELS];

  /* The filtered values, each as two halves. */
  const uint32_t *values;
  int pitch, term_rows;
  int left, top; /* the first value's position */
  int x_shift, y_shift;

  int skips_tiles; /* those of the window that are not in its set */
} ConvDirectTarget;

typedef struct {
  const ConvSplineFragments *fragments;
  ConvStripFill fill; /* then there is one piece */
  ConvDirectTarget targets[CONV_DOWNSAMPLED_MAX_PIECES];
  ConvTileSet tiles[CONV_DOWNSAMPLED_MAX_PIECES];
} ConvDirectExpandParams;

/* That a lane reads of a row at once. */
CONV_CONSTEXPR int
conv_direct_lane_pixels (int step)
{
  return step == 4 ? 4 : 8;
}
