/* SPDX-License-Identifier: MIT */

/* A kernel as the user wrote it: not flipped, normalized or anchored. Once made
 * it does not change, and any thread may use it. */
#pragma once

#include "core/filter/taps.h"

#define CONV_MAX_MATRIX_SIDE 255
#define CONV_MAX_AXIS_TAPS 4095

typedef struct {
  gint columns, rows;
  gboolean is_named;
  ConvTaps *matrix;       /* NULL if only its factors were given */
  ConvTaps *row, *column; /* factors; the column's peak is near 1 */
  /* How far it is from separable: the sum of the absolute differences between
   * the matrix and the product of its factors. */
  gdouble residual;
  gdouble sum, absolute_sum;
  gboolean has_both_signs;
} ConvKernel;

ConvKernel *conv_kernel_new_matrix (const ConvTaps *matrix, gboolean is_named);

/* Each is a kernel of one row or one column, or NULL for the single tap 1. */
ConvKernel *conv_kernel_new_separable (
    const ConvKernel *across, const ConvKernel *down);

/* Whether it has more than one tap that is not 0. `kernel` may be NULL. */
gboolean conv_kernel_spreads (const ConvKernel *kernel);

ConvKernel *conv_kernel_ref (ConvKernel *kernel);
void conv_kernel_unref (ConvKernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvKernel, conv_kernel_unref)
