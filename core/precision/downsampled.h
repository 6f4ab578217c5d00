/* SPDX-License-Identifier: MIT */

/* Runs long, smooth taps on a downsampled picture: reducing with
 * core/precision/spline.h, fewer taps there, and interpolating back. The three
 * steps are one linear filter for each place in a cell, so their error is known
 * for any picture. */
#pragma once

#include "core/filter/filter.h"

#define CONV_DOWNSAMPLED_MAX_SHIFT 5
#define CONV_DOWNSAMPLED_MAX_TAPS 256

/* The three steps read up to this many cells beyond the taps that they replace.
 */
#define CONV_DOWNSAMPLED_HALO_CELLS 6

typedef struct {
  gint shift;        /* a cell has 1 << shift samples */
  gint first, count; /* the taps' offsets, in cells */
  gfloat
      taps[CONV_DOWNSAMPLED_MAX_TAPS]; /* for sums over a cell, and not means */

  /* Of the difference to the exact taps, at the worst place in a cell. */
  gdouble error_sum, error_squares;
} ConvDownsampledAxis;

typedef struct {
  ConvDownsampledAxis across, down;
} ConvDownsampledTaps;

/* For a separable filter over codes of 0..max, whose result is multiplied by
 * `gain`. Returns FALSE if no grid has few enough taps and keeps the promise.
 */
gboolean conv_downsampled_fit (const ConvFilter *filter, gint max, gdouble gain,
    ConvDownsampledTaps *fitted);
