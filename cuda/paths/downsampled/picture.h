/* SPDX-License-Identifier: MIT */

/* Turns plane operations into the parameters of downsampled.cu. */
#pragma once

#include "core/plan/plane.h"
#include "core/precision/downsampled.h"
#include "cuda/paths/downsampled/params.h"

/* One filter of the plan, and its taps on the grid of cells. */
typedef struct {
  const ConvFilter *filter;
  gdouble gain;
  ConvDownsampledTaps taps;
} ConvDownsampledSet;

/* The planes of a picture, which share their launches. */
typedef struct {
  gint n_planes, n_sets, n_passes;
  const ConvPlaneOperation *ops[CONV_DOWNSAMPLED_MAX_PLANES];
  ConvDownsampledSet sets[CONV_PASS_TAP_SETS];
  gint set_of[CONV_DOWNSAMPLED_MAX_PLANES]
             [CONV_DOWNSAMPLED_PERIOD]; /* by channel */
  ConvDownsampledParams params;
  ConvPassParams rows, columns;
} ConvDownsampledPicture;

void conv_downsampled_picture_reset (ConvDownsampledPicture *picture);

/* Returns FALSE if no size of cell is accurate enough. */
gboolean conv_downsampled_picture_add (
    ConvDownsampledPicture *picture, const ConvPlaneOperation *op);

/* Lays out the grids for the planes' frames, which the caller has bound.
 * Returns the floats needed, for which `memory` may be NULL. */
gsize conv_downsampled_picture_lay_out (
    ConvDownsampledPicture *picture, gfloat *memory);
