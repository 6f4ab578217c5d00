/* SPDX-License-Identifier: MIT */

/* What host code and the kernels that walk down strips agree on.
 *
 * Those kernels take any format, color step and weight. A thread reads or
 * writes a "patch" of 4x4 pixels, and a warp a "block" of 32x16. A row of a
 * patch is one "unit" of bytes, or two of words. A unit has four bytes of each
 * component, and fits in four registers. So a format is no more than byte
 * permutations, which the host works out.
 *
 * What they filter are "terms": each channel counted from its middle value and
 * times its weight, and the weights themselves. */
#pragma once

#include "core/picture/finish.h"
#include "core/picture/map.h"
#include "cuda/common/segment.h"

#define CONV_STRIP_PATCH 4
#define CONV_STRIP_BLOCK 32
#define CONV_STRIP_STEP CONV_SEGMENT_STEP
#define CONV_STRIP_UNIT_WORDS 4
#define CONV_STRIP_MAX_WIDTH 256 /* in columns of the blurred picture */
#define CONV_STRIP_MAX_TERMS (CONV_MAX_CHANNELS + 1)
#define CONV_STRIP_MAX_PLANES 3
#define CONV_STRIP_MAX_LISTED 256

/* A term lies within this of 0, which suits half precision. */
#define CONV_STRIP_AMPLITUDE 16384

/* Kernels read a code as the float that is this much more. */
#define CONV_STRIP_BIAS 0x1p23

/* A kernel reads the blurred terms from a "window" of floats, which has this
 * margin above and below a step, and twice as much to either side. */
#define CONV_STRIP_MARGIN 2
#define CONV_STRIP_KERNEL_SIDE (2 * CONV_STRIP_MARGIN + 1)

/* Plane i starts at word i of a unit. One that is alone may fill them all. */
typedef struct {
  const uint8_t *rows;
  int stride, last_row;
  int span; /* its bytes in a unit */
  int y_shift;
} ConvStripPlane;

/* A component of the frame. */
typedef struct {
  uint8_t plane, step, offset, x_shift;
  uint32_t black; /* four bytes of the zero border */
  /* They pick its bytes from the first two words of a unit, from the other two,
   * and from those results. The second set is for a gathered unit, in which
   * word i has input i. */
  uint32_t selectors[2][3];
} ConvStripInput;

typedef enum {
  CONV_TERM_COMPONENT = CONV_MAP_NONE,
  CONV_TERM_MIX = CONV_MAP_MIX,
  CONV_TERM_RG = CONV_MAP_RG,
  CONV_TERM_BY = CONV_MAP_BY,
  /* These two are weights of all that follow. */
  CONV_TERM_ALPHA = CONV_MAP_BY + 1,
  CONV_TERM_REGION = CONV_MAP_BY + 2,
} ConvTermKind;

#define CONV_NOT_BLURRED (-1)

/* It is (scale * value + offset) times its weights. */
typedef struct {
  float scale, offset;
  float beyond; /* what the kernel reads in the zero border */
  int kind, input;
  int picture; /* its index among the blurred terms, or CONV_NOT_BLURRED */
  int is_convolved;
  int window;     /* the offset of its step's first blurred sample */
  int is_divided; /* by the latest weight before it, which it has as a factor */

  /* Before the kernel it is blur_gain * blurred + source_gain * itself + start.
   * The kernel's sum and the magnitude's second one have starts too. */
  float blur_gain, source_gain, start;
  float sum_starts[2];
} ConvStripTerm;

typedef struct {
  ConvStripPlane planes[CONV_STRIP_MAX_PLANES];
  int n_planes, n_inputs;
  int is_aligned; /* whether rows are aligned to 16 bytes, and not just to 4 */
  int width, height;
  unsigned patch_lefts, patch_tops; /* how many leave a patch wholly inside */
  ConvBorder border;

  ConvStripInput inputs[CONV_MAX_CHANNELS];
  int has_words;
  uint32_t bits; /* of two codes in their words */

  /* Maps are the last terms, and take the first three inputs. */
  int n_terms, n_unmapped;
  unsigned blurred_terms; /* as bits */
  float color_starts[3];
  ConvMap map;

  int has_alpha;                    /* as a weight */
  int has_region, has_float_region; /* or else halves */
  ConvStripPlane region;

  ConvStripTerm terms[CONV_STRIP_MAX_TERMS];
} ConvStripSource;

typedef struct {
  uint8_t *rows;
  int64_t to_residual; /* as in ConvView */
  int stride;
} ConvStripTargetPlane;

/* The code is offset + gain * response (the term). */
typedef struct {
  float gain, offset;
  int response;
  /* They put its four bytes into each word of a unit. */
  uint32_t selectors[CONV_STRIP_UNIT_WORDS];
} ConvStripChannel;

typedef struct {
  ConvStripTargetPlane planes[CONV_STRIP_MAX_PLANES];
  ConvRect window;
  unsigned patch_lefts, patch_tops; /* how many leave a patch wholly inside */
  int n_planes, is_aligned;
  int step, span; /* of a pixel and of a unit, in each plane */
  int has_words, shift;
  float max;
  ConvRect soft;  /* holds all samples that need residuals */
  int is_partial; /* some bytes of its pixels are another launch's */
  ConvStripChannel channels[CONV_STRIP_MAX_TERMS];
  uint32_t constants[2][CONV_STRIP_UNIT_WORDS]; /* a unit, and its residuals */
} ConvStripTarget;

/* Planes of chroma that are gray throughout. Each block fills the part that
 * goes with its luma, which saves a launch. */
typedef struct {
  int n_planes;
  ConvStripTargetPlane planes[2];
  ConvRect window;
  int step, x_shift, y_shift;
  uint32_t words[2]; /* of codes, and of their residuals */
} ConvStripFill;

/* What one launch does: an operation. */
typedef struct {
  ConvStripSource source;
  ConvStripTarget target;
  ConvStripFill fill;
  int kernel_radius;     /* 0, 1 or 2 */
  unsigned source_terms; /* those with a source_gain, as bits */

  /* Row by row, from the offset -kernel_radius on. */
  float taps[2][CONV_STRIP_KERNEL_SIDE * CONV_STRIP_KERNEL_SIDE];

  int width; /* of a strip's blurred rows: a multiple of CONV_STRIP_BLOCK */
  /* The windows start shared memory. These are the bytes of a row and of a
   * term. */
  int window_pitch, window_bytes;
} ConvStripPiece;

/* The start of the parameters of a launch for one piece. The grid is strips x
 * segments. If segments are listed, it is those x their parts. */
typedef struct {
  ConvStripPiece piece;
  int first_strip, steps; /* the latter of a segment */
  /* Strips that gather their border take longer. The grid then has two more
   * columns, for the lower halves of the first and the last strip. */
  int halves_sides;
  /* Whether it may run beside the launch before it, which has waited for all
   * earlier ones. */
  int is_independent;
  int n_listed;
  ConvListedSegment listed[CONV_STRIP_MAX_LISTED];
} ConvStripWalk;

/* How far the blurred rows of a step lie below those of the output. */
CONV_CONSTEXPR int
conv_strip_margin (int kernel_radius)
{
  return kernel_radius > 0 ? CONV_STRIP_MARGIN : 0;
}

/* The columns that a strip writes. */
CONV_CONSTEXPR int
conv_strip_advance (const ConvStripPiece *piece)
{
  return piece->width - 4 * conv_strip_margin (piece->kernel_radius);
}

CONV_CONSTEXPR int
conv_term_is_weight (const ConvStripTerm *term)
{
  return term->kind >= CONV_TERM_ALPHA;
}
