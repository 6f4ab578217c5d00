/* SPDX-License-Identifier: MIT */

/* What a stage does to one sample. The CPU and the CUDA kernels compile this
 * same header, so tests without a GPU cover the kernels' arithmetic too. */
#pragma once

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CONV_INLINE __host__ __device__ __forceinline__
#else
#define CONV_INLINE static inline
#endif

/* The values are public: they are those of the `border` property. */
typedef enum {
  CONV_BORDER_REPLICATE,
  CONV_BORDER_ZERO,
  CONV_BORDER_REFLECT,
  CONV_BORDER_MIRROR,
  CONV_BORDER_WRAP,
} ConvBorder;

/* The values are public: they are those of the `response` property. */
typedef enum {
  CONV_RESPONSE_LINEAR,
  CONV_RESPONSE_ABSOLUTE,
  CONV_RESPONSE_MAGNITUDE,
} ConvResponse;

typedef enum {
  CONV_SAMPLE_U8,
  CONV_SAMPLE_U16,
} ConvSampleType;

typedef struct {
  int x, y, width, height;
} ConvRect;

/* How a signal is stored: word = (zero + signal * range) << shift. */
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

/* out (x, y) = gain * sum of tap[j][i] * in (x + left + i, y + top + j)
 *            + addend_gain * addend (x, y) */
typedef struct {
  int columns, rows;
  int left, top;
  int first_tap; /* where the taps start, row by row, among the plan's */
  ConvBorder border;
  float gain, addend_gain;
} ConvFilter;

/* code = zero + bias + gain * response (value) */
typedef struct {
  ConvResponse response;
  float gain, bias;
} ConvFinish;

/* The load stage. Values are multiplied by `alpha`, if that has a base. */
typedef struct {
  ConvView view, alpha;
} ConvLoad;

/* The store stage. `cross` is the magnitude's second value, and `alpha` divides
 * the response. Either may be without data. */
typedef struct {
  ConvWorkPlane in, cross, alpha;
  ConvFinish finish;
  ConvView view;
} ConvStore;

#define CONV_OUTSIDE (-1)

CONV_INLINE int
conv_modulo (int value, int period)
{
  const int remainder = value % period;

  return remainder < 0 ? remainder + period : remainder;
}

/* The position in 0..length-1 that stands in for `position`, or CONV_OUTSIDE
 * where the border is zero. */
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

/* (x, y) is a position in a work plane's window. */
CONV_INLINE float
conv_view_read (const ConvView *view, int x, int y)
{
  const ConvCoding *coding = &view->coding;
  const uint8_t *bytes = view->base +
      conv_wrap_once (y, view->height) * view->step_y +
      conv_wrap_once (x, view->width) * view->step_x;
  const int high = coding->type == CONV_SAMPLE_U16 ? bytes[1] : 0;
  const int code = (bytes[0] | high << 8) >> coding->shift;

  return (float) (code - coding->zero);
}

CONV_INLINE void
conv_view_write (const ConvView *view, int x, int y, float value)
{
  const ConvCoding *coding = &view->coding;
  const float code = value + (float) coding->zero;
  const int word = conv_round_code (code, (float) coding->max) << coding->shift;
  uint8_t *bytes = view->base + y * view->step_y + x * view->step_x;

  bytes[0] = (uint8_t) word;
  if (coding->type == CONV_SAMPLE_U16)
    bytes[1] = (uint8_t) (word >> 8);
}

CONV_INLINE float
conv_load_value (const ConvLoad *load, int x, int y)
{
  const float value = conv_view_read (&load->view, x, y);

  return load->alpha.base ? value * conv_view_read (&load->alpha, x, y) : value;
}

/* What the store stage writes to its view. */
CONV_INLINE float
conv_store_value (const ConvStore *store, int x, int y)
{
  float value = conv_work_read (&store->in, x, y);

  if (store->finish.response == CONV_RESPONSE_ABSOLUTE) {
    value = fabsf (value);
  } else if (store->finish.response == CONV_RESPONSE_MAGNITUDE) {
    const float cross = conv_work_read (&store->cross, x, y);

    value = sqrtf (value * value + cross * cross);
  }
  /* The gain comes first: 0 times an overflowed quotient would be no number. */
  value *= store->finish.gain;
  if (store->alpha.data) {
    const float alpha = conv_work_read (&store->alpha, x, y);

    value = alpha > 0 ? value / alpha : 0;
  }
  return value + store->finish.bias;
}

/* The end of the convolve stage, given the taps' sum at (x, y). An addend
 * without data adds nothing. */
CONV_INLINE float
conv_filter_finish (const ConvFilter *filter, float sum,
    const ConvWorkPlane *addend, int x, int y)
{
  const float added = addend->data ? conv_work_read (addend, x, y) : 0;

  return filter->gain * sum + filter->addend_gain * added;
}
