/* SPDX-License-Identifier: MIT */

/* Spreads the blurs of a plan over the threads. All of them first make the
 * cells that any window needs, and then the windows. */
#pragma once

#include "cpu/paths/downsampled/blur.h"

typedef struct {
  gint count;
  ConvBlur *at[CONV_MAX_OPERATIONS];
} ConvBlurs;

/* The shared scratch that those cells take. */
gsize conv_blur_count_floats (const ConvBlur *blur, ConvRect cells);

/* The path's `run_shared`, whose data is a ConvBlurs. */
gboolean conv_blurs_run (gconstpointer data, const ConvCpuJob *job,
    const GArray *windows, ConvCrew *crew, GError **error);
