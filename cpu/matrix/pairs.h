/* SPDX-License-Identifier: MIT */

/* conv_matrix_add_pair along a line. It is apart from the other loops because
 * it must be built without fused multiply-adds. */
#pragma once

#include <glib.h>

typedef struct {
  gdouble tap, sign;
  const gdouble *before, *after;
} ConvPair;

void conv_add_pair (ConvPair pair, gdouble *restrict sums, gint count);
