/* SPDX-License-Identifier: MIT */

/* What each kind of stage does to one sample. The CPU and the CUDA kernels
 * compile this same header. */
#pragma once

#include "core/picture/finish.h"
#include "core/picture/map.h"

/* out (x, y) = gain * sum of tap[j][i] * in (x + left + i, y + top + j)
 *            + addend_gain * addend (x, y) */
typedef struct {
  int columns, rows;
  int left, top;
  int first_tap; /* where the taps start, row by row, in the stages' pool */
  ConvBorder border;
  float beyond; /* what the zero border holds, which for weights is not 0 */
  float gain, addend_gain;
} ConvPass;

/* The load stage. Only a map reads the second and third views, which have half
 * the size on each axis whose shift is 1. A value plus `offset` is multiplied
 * by its weights: `alpha` plus `alpha_floor`, if that view has a base, and
 * `region`, if that has data. */
typedef struct {
  ConvView views[3], alpha;
  int x_shift, y_shift;
  ConvMap map;
  float offset, alpha_floor;
  ConvWorkPlane region;
} ConvLoad;

/* The store stage. `cross` is the magnitude's second value, and `weight`
 * divides the response. Any of the three may be without data. All views have
 * one coding, and get the same codes. */
typedef struct {
  ConvWorkPlane in, cross, weight;
  ConvFinish finish;
  int n_views;
  ConvView views[CONV_MAX_CHANNELS];
} ConvStore;

CONV_INLINE float
conv_load_map (const ConvLoad *load, float first, int x, int y)
{
  const int column = x >> load->x_shift;
  const int row = conv_subsampled_row (&load->views[1], y, load->y_shift);
  ConvRgb color = { first, conv_view_read (&load->views[1], column, row),
    conv_view_read (&load->views[2], column, row) };

  if (load->map.is_yuv)
    color = conv_yuv_to_rgb (&load->map.matrix, color.r, color.g, color.b);
  return conv_map_value (&load->map, color);
}

/* (x, y) is a position in a work plane's window. */
CONV_INLINE float
conv_load_value (const ConvLoad *load, int x, int y)
{
  const int column = conv_wrap_once (x, load->views[0].width);
  const int row = conv_wrap_once (y, load->views[0].height);
  float value = conv_view_read (&load->views[0], column, row);

  if (load->map.kind != CONV_MAP_NONE)
    value = conv_load_map (load, value, column, row);
  value += load->offset;
  if (load->alpha.base)
    value *= conv_view_read (&load->alpha, column, row) + load->alpha_floor;
  if (load->region.data)
    value *= conv_work_read (&load->region, column, row);
  return value;
}

CONV_INLINE float
conv_divide_by_weight (float value, float weight)
{
  return weight > 0 ? value / weight : 0;
}

/* What the store stage writes to its views. */
CONV_INLINE float
conv_store_value (const ConvStore *store, int x, int y)
{
  float value = store->in.data ? conv_work_read (&store->in, x, y) : 0;

  if (store->finish.response == CONV_RESPONSE_ABSOLUTE)
    value = fabsf (value);
  else if (store->finish.response == CONV_RESPONSE_MAGNITUDE)
    value = conv_magnitude (value, conv_work_read (&store->cross, x, y));
  /* The gain comes first: 0 times an overflowed quotient would be no number. */
  value *= store->finish.gain;
  if (store->weight.data)
    value =
        conv_divide_by_weight (value, conv_work_read (&store->weight, x, y));
  return value + store->finish.bias;
}

CONV_INLINE void
conv_store_write (const ConvStore *store, int x, int y, float value)
{
  for (int i = 0; i < store->n_views; i++)
    conv_view_write (&store->views[i], x, y, value);
}

/* The end of the convolve stage, given the taps' sum at (x, y). An addend
 * without data adds nothing. */
CONV_INLINE float
conv_pass_finish (
    const ConvPass *pass, float sum, const ConvWorkPlane *addend, int x, int y)
{
  const float added = addend->data ? conv_work_read (addend, x, y) : 0;

  return pass->gain * sum + pass->addend_gain * added;
}
