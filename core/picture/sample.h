/* SPDX-License-Identifier: MIT */

/* Where a sample lies, and how it is read and written. The CPU and the CUDA
 * kernels compile this same header, so tests without a GPU check the kernels'
 * arithmetic too. */
#pragma once

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CONV_INLINE __host__ __device__ __forceinline__
#define CONV_CONSTEXPR __host__ __device__ constexpr
#else
#define CONV_INLINE static inline
#define CONV_CONSTEXPR static inline
#endif

#define CONV_MAX_PLANES 4

/* Of one picture: three colors and alpha. */
#define CONV_MAX_CHANNELS 4

/* The soft edge of a region needs more precision than a sample's code has. So
 * paths also write a rounding residual: the lowest byte of the clamped value,
 * counted in this many steps to a code.
 */
#define CONV_RESIDUAL_STEPS 128

/* The values are public: they are those of the `border` property. */
typedef enum {
  CONV_BORDER_REPLICATE,
  CONV_BORDER_ZERO,
  CONV_BORDER_REFLECT,
  CONV_BORDER_MIRROR,
  CONV_BORDER_WRAP,
} ConvBorder;

typedef enum {
  CONV_SAMPLE_U8,
  CONV_SAMPLE_U16,
} ConvSampleType;

/* What sums are made in. Video takes the first. */
typedef enum {
  CONV_NUMBER_FLOAT32,
  CONV_NUMBER_FLOAT64,
  CONV_NUMBER_INT32, /* modulo 2^32 */
  CONV_NUMBER_INT64, /* modulo 2^64 */
  CONV_N_NUMBERS,
} ConvNumber;

typedef struct {
  int x, y, width, height;
} ConvRect;

/* Which samples go with which pixels of the frame. A shift is 0 or 1. */
typedef struct {
  int x_shift, y_shift;   /* 1 on an axis of half the size */
  int unit_shift;         /* 1 where two pixels share their bytes, as in YUY2 */
  int field_shift, field; /* 1 for every other row, from row `field` on */
} ConvGrid;

/* How a signal is stored: word = (zero + signal * range) << shift. Words are
 * little-endian, and `max` is one less than a power of two. */
typedef struct {
  ConvSampleType type;
  int shift;
  int zero, range, max;
} ConvCoding;

/* One component of a picture, in host or device memory. Steps are in bytes. */
typedef struct {
  uint8_t *base;
  int64_t step_x, step_y;
  int width, height;
  ConvCoding coding;
  int64_t to_residual; /* from a sample to its residual, or 0 for none */
} ConvView;

/* The part `window` of a plane of width x height unrounded values. They count
 * codes from black, so that whole taps give exact sums, and ties stay ties.
 *
 * A window starts in the plane and is no larger than it. With the wrap border
 * it may run past the far edge, and then continues at the near one. */
typedef struct {
  float *data;
  int64_t pitch; /* in floats */
  ConvRect window;
  int width, height;
} ConvWorkPlane;

#define CONV_OUTSIDE (-1)

CONV_INLINE int
conv_sample_bytes (const ConvCoding *coding)
{
  return coding->type == CONV_SAMPLE_U16 ? 2 : 1;
}

CONV_INLINE int
conv_number_bytes (ConvNumber number)
{
  return number == CONV_NUMBER_FLOAT64 || number == CONV_NUMBER_INT64 ? 8 : 4;
}

CONV_INLINE int
conv_modulo (int value, int period)
{
  const int remainder = value % period;

  return remainder < 0 ? remainder + period : remainder;
}

/* The position in 0..length-1 that the border gives for `position`, or
 * CONV_OUTSIDE where the border is zero. */
CONV_INLINE int
conv_border_position (ConvBorder border, int position, int length)
{
  if (position >= 0 && position < length)
    return position;
  if (border == CONV_BORDER_ZERO)
    return CONV_OUTSIDE;
  if (border == CONV_BORDER_REPLICATE || length == 1)
    return position < 0 ? 0 : length - 1;
  if (border == CONV_BORDER_WRAP)
    return conv_modulo (position, length);

  const int edge_repeats = border == CONV_BORDER_REFLECT;
  const int period = 2 * (length - 1 + edge_repeats);
  const int phase = conv_modulo (position, period);

  return phase < length ? phase : period - edge_repeats - phase;
}

/* conv_modulo without a division, for values within a period of the range. */
CONV_INLINE int
conv_wrap_once (int value, int period)
{
  return value + (value < 0 ? period : 0) - (value >= period ? period : 0);
}

/* Like conv_border_position, but counted from a window's `start`. */
CONV_INLINE int
conv_window_index (ConvBorder border, int position, int start, int length)
{
  const int inside = conv_border_position (border, position, length);

  return inside == CONV_OUTSIDE ? CONV_OUTSIDE
                                : conv_wrap_once (inside - start, length);
}

CONV_INLINE int
conv_work_column (const ConvWorkPlane *plane, ConvBorder border, int x)
{
  return conv_window_index (border, x, plane->window.x, plane->width);
}

CONV_INLINE int
conv_work_row (const ConvWorkPlane *plane, ConvBorder border, int y)
{
  return conv_window_index (border, y, plane->window.y, plane->height);
}

/* The value at (x, y), which is a position in any window of such a plane. */
CONV_INLINE float
conv_work_read (const ConvWorkPlane *plane, int x, int y)
{
  const int column = conv_wrap_once (x - plane->window.x, plane->width);
  const int row = conv_wrap_once (y - plane->window.y, plane->height);

  return plane->data[row * plane->pitch + column];
}

/* The nearest code in 0..max, ties to even. */
CONV_INLINE int
conv_round_code (float value, float max)
{
  /* Floats of this size are whole numbers, so the addition rounds. Unlike
   * rintf it needs no library call on any processor. */
  const float whole = 8388608.0F;
  const float positive = value > 0 ? value : 0;

  return (int) ((positive < max ? positive : max) + whole - whole);
}

CONV_INLINE uint8_t
conv_residual (float value, float max)
{
  return (uint8_t) conv_round_code (
      value * CONV_RESIDUAL_STEPS, max * CONV_RESIDUAL_STEPS);
}

/* What rounding to `code` took from a value with that residual. */
CONV_INLINE float
conv_rounding_loss (int code, int residual)
{
  return (float) (int8_t) (residual - code * CONV_RESIDUAL_STEPS) /
      CONV_RESIDUAL_STEPS;
}

CONV_INLINE float
conv_decode (const ConvCoding *coding, int word)
{
  return (float) ((word >> coding->shift & coding->max) - coding->zero);
}

CONV_INLINE int
conv_encode (const ConvCoding *coding, float value)
{
  return conv_round_code (value + (float) coding->zero, (float) coding->max)
      << coding->shift;
}

CONV_INLINE float
conv_view_read (const ConvView *view, int x, int y)
{
  const uint8_t *bytes = view->base + y * view->step_y + x * view->step_x;
  const int high = view->coding.type == CONV_SAMPLE_U16 ? bytes[1] : 0;

  return conv_decode (&view->coding, bytes[0] | high << 8);
}

CONV_INLINE uint8_t
conv_encode_residual (const ConvCoding *coding, float value)
{
  return conv_residual (value + (float) coding->zero, (float) coding->max);
}

CONV_INLINE void
conv_view_write (const ConvView *view, int x, int y, float value)
{
  const int word = conv_encode (&view->coding, value);
  uint8_t *bytes = view->base + y * view->step_y + x * view->step_x;

  bytes[0] = (uint8_t) word;
  if (view->coding.type == CONV_SAMPLE_U16)
    bytes[1] = (uint8_t) (word >> 8);
  if (view->to_residual)
    bytes[view->to_residual] = conv_encode_residual (&view->coding, value);
}
