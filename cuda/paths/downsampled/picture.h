/* SPDX-License-Identifier: MIT */

/* Turns fusions into the parameters of kernels/coarse.cu. */
#pragma once

#include "core/plan/plane.h"
#include "core/precision/downsampled.h"
#include "cuda/paths/downsampled/params.h"

/* The coarse taps of one sum in the plan. */
typedef struct {
  ConvSum sum;
  gdouble gain;
  ConvDownsampledTaps taps;
} ConvDownsampledSet;

/* The planes of a picture, which share their launches. */
typedef struct {
  gint n_planes, n_sets, n_passes;
  ConvPlaneOperation fusions[CONV_DOWNSAMPLED_MAX_PLANES];
  ConvDownsampledSet sets[CONV_PASS_TAP_SETS];
  gint set_of[CONV_DOWNSAMPLED_MAX_PLANES]
             [CONV_DOWNSAMPLED_PERIOD]; /* by channel */
  ConvDownsampledParams params;
  ConvPassParams rows, columns;
} ConvDownsampledPicture;

void conv_downsampled_picture_reset (ConvDownsampledPicture *picture);

/* Returns FALSE if no coarse grid will do. */
gboolean conv_downsampled_picture_add (
    ConvDownsampledPicture *picture, const ConvPlaneOperation *fusion);

/* Lays out the grids for the planes' frames, which the caller has bound.
 * Returns the floats needed, for which `memory` may be NULL. */
gsize conv_downsampled_picture_lay_out (
    ConvDownsampledPicture *picture, gfloat *memory);
