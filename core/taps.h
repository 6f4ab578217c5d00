/* SPDX-License-Identifier: MIT */

/* The taps of one axis, in double precision. */
#pragma once

#include <glib.h>

/* weights[i] applies to the sample at offset first + i. */
typedef struct {
  gint first, length;
  gdouble weights[];
} ConvTaps;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvTaps, g_free)

/* A Gaussian that sums to 1. A negative radius stands for ceil (3 sigma), and
 * sigma 0 gives the single tap 1. */
ConvTaps *conv_taps_new_gaussian (gdouble sigma, gint radius);

/* The same filter for an axis of half the size. */
ConvTaps *conv_taps_new_folded (const ConvTaps *taps);
