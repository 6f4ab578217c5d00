/* SPDX-License-Identifier: MIT */

/* What host code and the kernels that walk down strips agree on.
 *
 * Those kernels take any format, color step and weight. Rows of the frame are
 * copied to a tile in shared memory as they are, and a thread then has one
 * column of them, so a format is no more than offsets and steps.
 *
 * What they filter are "terms": each channel counted from its middle value and
 * times its weight, and the weights themselves. */
#pragma once

#include "core/picture/finish.h"
#include "core/picture/map.h"
#include "cuda/common/segment.h"

#define CONV_STRIP_ALIGNMENT 16 /* of rows */
#define CONV_STRIP_WIDTH 128    /* in columns of the blurred picture */
#define CONV_STRIP_STEP CONV_SEGMENT_STEP
#define CONV_STRIP_MAX_TERMS (CONV_MAX_CHANNELS + 1)
#define CONV_STRIP_MAX_PLANES 3
#define CONV_STRIP_MAX_LISTED 256

/* A term lies within this of 0, which suits half precision. */
#define CONV_STRIP_UNIT 16384

/* A tile is a series of panels, each with this many bytes of all its rows. So a
 * column's samples are a fixed distance apart, whatever the format. */
#define CONV_STRIP_PANEL 128

/* A kernel reads the blurred terms from a "window" of floats, which has this
 * margin above and below a step, and twice as much to either side. */
#define CONV_STRIP_MARGIN 2
#define CONV_STRIP_KERNEL_SIDE (2 * CONV_STRIP_MARGIN + 1)
#define CONV_STRIP_WINDOW_PITCH (CONV_STRIP_WIDTH + 8)

typedef struct {
  const uint8_t *rows;
  int stride, height;
  int vectors;     /* of 16 bytes, in a row */
  int tile_offset; /* of its first panel */
  /* A unit of bytes belongs to 1 << x_shift columns, and 1 << y_shift rows. */
  int unit, x_shift, y_shift;
} ConvStripPlane;

/* A component of the frame, or the region's weights. */
typedef struct {
  uint8_t plane, step, offset, x_shift;
} ConvStripInput;

/* Kernels read a code's bits as a subnormal float. One multiply-add then gives
 * codes in this unit. */
#define CONV_STRIP_CODE_UNIT 0x1p-22

typedef enum {
  CONV_TERM_COMPONENT = CONV_MAP_NONE,
  CONV_TERM_MIX = CONV_MAP_MIX,
  CONV_TERM_RG = CONV_MAP_RG,
  CONV_TERM_BY = CONV_MAP_BY,
  CONV_TERM_WEIGHT = CONV_MAP_BY + 1, /* its value is 0 */
} ConvTermKind;

#define CONV_NO_TERM (-1)

/* It is (scale * value + offset) times its weights. */
typedef struct {
  float scale, offset;
  float beyond; /* the term in the zero border */
  int kind, input, by_alpha, by_region;
  int is_blurred, is_convolved;
  int divisor; /* the term that it is divided by in the end */

  /* Before the kernel it is blur_gain * blurred + source_gain * itself + start.
   * The kernel's sum and the magnitude's second one have starts too. */
  float blur_gain, source_gain, start;
  float sum_starts[2];
} ConvStripTerm;

typedef struct {
  ConvStripPlane planes[CONV_STRIP_MAX_PLANES + 1]; /* and the region's */
  int n_planes, n_terms;
  int width, height;
  ConvBorder border;

  ConvStripInput inputs[CONV_MAX_CHANNELS];
  int has_words, bits; /* the latter of a code in its word */

  /* A map takes the first three inputs. */
  int has_map;
  float color_scale, color_starts[3];
  ConvMap map;

  int has_alpha; /* as a weight */
  int alpha;     /* its input, if there is any */
  float alpha_scale, alpha_floor;
  int has_region, has_float_region; /* or else halves */
  ConvStripInput region;

  ConvStripTerm terms[CONV_STRIP_MAX_TERMS];
} ConvStripSource;

typedef struct {
  uint8_t *rows;
  int64_t to_residual; /* as in ConvView */
  int stride;
} ConvStripTargetPlane;

/* Where a sample lies in its pixel. */
typedef struct {
  uint8_t plane, offset;
} ConvStripPlace;

/* The code is `levels` times offset + gain * response (the term), in 0..top. */
typedef struct {
  float gain, offset;
  int response, n_places;
  ConvStripPlace places[CONV_MAX_CHANNELS];
} ConvStripChannel;

typedef struct {
  ConvStripPlace place;
  uint16_t word, residual;
} ConvStripConstant;

typedef struct {
  ConvStripTargetPlane planes[CONV_STRIP_MAX_PLANES];
  ConvRect window;
  int n_planes, n_constants;
  int step, sample_bytes, shift;
  int plane_bytes; /* of a tile. Residuals are further planes. */
  int has_residuals;
  int is_partial; /* some bytes of its pixels are another launch's */
  float levels, top;
  ConvStripChannel channels[CONV_STRIP_MAX_TERMS];
  ConvStripConstant constants[CONV_MAX_CHANNELS];
} ConvStripTarget;

/* Planes of chroma that are gray throughout. Each block fills the part that
 * goes with its luma, which saves a launch. */
typedef struct {
  int n_planes;
  ConvStripTargetPlane planes[2];
  ConvRect window;
  int step, x_shift, y_shift;
  uint32_t bytes, residuals; /* four of each */
} ConvStripFill;

/* What one block does: an operation, or some of its channels. */
typedef struct {
  ConvStripSource source;
  ConvStripTarget target;
  ConvStripFill fill;
  int kernel_radius; /* 0, 1 or 2 */
  int uses_source; /* whether it reads the frame for terms with a source_gain */

  /* Column by column, from the offset -kernel_radius on. */
  float taps[2][CONV_STRIP_KERNEL_SIDE * CONV_STRIP_KERNEL_SIDE];

  int steps; /* of a block */
  /* Offsets in shared memory. The output's tile is at 0. */
  int source_tile, window, path_memory;
  int tile_bytes; /* of a step of the source */
} ConvStripPiece;

/* The start of the parameters of a launch for one piece. The grid is strips x
 * segments. If segments are listed, it is those x their parts. */
typedef struct {
  ConvStripPiece piece;
  int n_listed;
  ConvListedSegment listed[CONV_STRIP_MAX_LISTED];
  /* Whether it may run beside the launch before it, which has waited for all
   * earlier ones. */
  int is_independent;
} ConvStripWalk;

/* How far the blurred rows of a step lie below those of the output. */
CONV_CONSTEXPR int
conv_strip_margin (int kernel_radius)
{
  return kernel_radius > 0 ? CONV_STRIP_MARGIN : 0;
}

/* The columns that a strip writes. */
CONV_CONSTEXPR int
conv_strip_advance (int kernel_radius)
{
  return CONV_STRIP_WIDTH - 4 * conv_strip_margin (kernel_radius);
}

/* Of one term. */
CONV_CONSTEXPR int
conv_strip_window_floats (int kernel_radius)
{
  return (CONV_STRIP_STEP + 2 * conv_strip_margin (kernel_radius)) *
      CONV_STRIP_WINDOW_PITCH;
}
