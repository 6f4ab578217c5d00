/* SPDX-License-Identifier: MIT */

/* Cuts a window of the output into bands of rows, and says which rows of the
 * input must arrive before each. */
#pragma once

#include "core/plan/plan.h"

#define CONV_MAX_BANDS 32

typedef struct {
  ConvRect window;
  /* Whole rows of the input, in pixels, that no earlier band has. They may lie
   * above and below those, and each run may pass round the frame's edge. */
  gint n_inputs;
  ConvRect inputs[4];
} ConvBand;

/* Returns the number of bands. They have at least `rows` rows, except the last.
 * Each gets `halo` more rows of the input to either side than the plan reads.
 */
gint conv_bands_cut (const ConvPlan *plan, ConvRect window, gint rows,
    gint halo, ConvBand bands[CONV_MAX_BANDS]);

/* About how many rows of the input one row of the output needs. */
gint conv_bands_input_rows (const ConvPlan *plan);
