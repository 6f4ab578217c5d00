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
  ConvCoarseTaps taps;
} ConvCoarseSet;

/* The planes of a picture, which share their launches. */
typedef struct {
  gint n_planes, n_sets, n_passes;
  ConvFusion fusions[CONV_COARSE_MAX_PLANES];
  ConvCoarseSet sets[CONV_PASS_TAP_SETS];
  gint set_of[CONV_COARSE_MAX_PLANES][CONV_COARSE_PERIOD]; /* by channel */
  ConvCoarseParams params;
  ConvPassParams rows, columns;
} ConvCoarsePicture;

void conv_coarse_picture_reset (ConvCoarsePicture *picture);

/* Returns FALSE if no coarse grid will do. */
gboolean conv_coarse_picture_add (
    ConvCoarsePicture *picture, const ConvFusion *fusion);

/* Lays out the grids for the planes' frames, which the caller has bound.
 * Returns the floats needed, for which `memory` may be NULL. */
gsize conv_coarse_picture_lay_out (ConvCoarsePicture *picture, gfloat *memory);
