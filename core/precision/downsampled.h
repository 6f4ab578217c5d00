/* SPDX-License-Identifier: MIT */

/* Runs long, smooth taps on a downsampled picture: reducing with
 * core/precision/spline.h, fewer taps there, and interpolating back. The three
 * steps are one linear filter for each place in a cell, so their error is known
 * for any picture. */
#pragma once

#include "core/plan/steps.h"

#define CONV_DOWNSAMPLED_MAX_SHIFT 4
#define CONV_DOWNSAMPLED_MAX_TAPS 1024

/* The three steps read up to this many cells beyond the taps that they replace.
 */
#define CONV_DOWNSAMPLED_HALO_CELLS 9

typedef struct {
  gint shift;        /* a cell has 1 << shift samples */
  gint first, count; /* the taps' offsets, in cells */
  /* For sums over a cell, and not means. */
  gfloat taps[CONV_DOWNSAMPLED_MAX_TAPS];

  /* Of the difference to the exact taps, at the worst place in a cell. The leak
   * is the part of its sum that lies beyond those taps. */
  gdouble error_sum, error_squares, leak;
} ConvDownsampledAxis;

typedef struct {
  ConvDownsampledAxis across, down;
  /* For the weight of alpha, as a share of opaque: a floor that hides the leak
   * where the exact taps meet only transparent pixels. */
  gdouble alpha_floor;
  gdouble worst; /* the error on any picture, in codes */
} ConvDownsampledTaps;

/* For the steps' blur. Returns FALSE if no grid has few enough taps and keeps
 * the promise. */
gboolean conv_downsampled_fit (
    const ConvSteps *steps, ConvDownsampledTaps *fitted);

/* How many pixels of the frame the three steps read beyond the exact taps. */
ConvSize conv_downsampled_halo (
    const ConvSteps *steps, const ConvDownsampledTaps *fitted);

/* Whether the promise still holds if what is reduced is rounded to half
 * precision. */
gboolean conv_downsampled_allows_halves (
    const ConvSteps *steps, const ConvDownsampledTaps *fitted);

/* Doubles small cells, or at least their height, if refined taps and the whole
 * budget allow that. It may take a tenth of a millisecond. */
void conv_downsampled_coarsen (
    const ConvSteps *steps, ConvDownsampledTaps *fitted);
