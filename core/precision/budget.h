/* SPDX-License-Identifier: MIT */

/* What the accuracy promise leaves for a path that rounds its taps. */
#pragma once

#include <glib.h>

/* A weighted result is accurate where the filtered weight is at least this. */
#define CONV_LEAST_WEIGHT (1.0 / 16)

#define CONV_WORST_ERROR 0.45

/* Of a value that is rounded to a half, as a share of the amplitude. */
#define CONV_HALF_ERROR 0x1p-12

/* In codes, before the result is rounded. */
typedef struct {
  gdouble worst;   /* on any picture */
  gdouble typical; /* the root mean square on noise */
  gdouble drift;   /* the mean on a dark or a bright picture */
} ConvErrors;

/* Rounding to a code adds up to 0.5, and the total must stay under 1. The share
 * of samples that miss the nearest code is about the mean error, which is at
 * most the typical one, and must stay under 0.1. Drift must stay under 0.05. */
static inline gboolean
conv_errors_fit (ConvErrors errors, gdouble gain)
{
  return gain * errors.worst < CONV_WORST_ERROR &&
      gain * errors.typical < 0.09 && gain * errors.drift < 0.02;
}
