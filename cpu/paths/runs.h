/* SPDX-License-Identifier: MIT */

/* A matrix whose rows are runs of equal taps, as a disk's are. A row of the
 * picture is summed over 2, 4, 8 and more neighbours, and a run is a few of
 * those sums. A row of taps that holds a shorter one adds only its ends to that
 * row's result. Running sums would do too, but their differences lose small
 * weights beside large ones, and depend on where a window starts. */
#pragma once

#include "cpu/dsp/dsp.h"

typedef struct {
  GArray *rows; /* those that are not 0, from the shortest on */
  GArray *taps;
  gint n_levels;
} ConvRuns;

/* Returns NULL unless they are faster than the taps that are not 0. `tap_cost`
 * is the time for one of those, as a share of that in float32. */
ConvRuns *conv_runs_find (
    const gfloat *taps, gint columns, gint rows, gdouble tap_cost);
void conv_runs_free (ConvRuns *runs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvRuns, conv_runs_free)
