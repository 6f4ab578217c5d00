/* SPDX-License-Identifier: MIT */

#include "core/filter/kernel.h"

#include <math.h>

/* Moves a power of two from the column to the row, which is exact. Otherwise a
 * kernel with ordinary taps could have factors that no float holds. */
static void
balance_factors (ConvKernel *kernel)
{
  const ConvTaps *column = kernel->column;
  const gdouble peak = column->weights[conv_taps_find_peak (column)];
  const gint exponent = peak == 0 ? 0 : ilogb (peak);

  for (gint i = 0; i < kernel->rows; i++)
    kernel->column->weights[i] = ldexp (column->weights[i], -exponent);
  for (gint i = 0; i < kernel->columns; i++)
    kernel->row->weights[i] = ldexp (kernel->row->weights[i], exponent);
}

/* What to divide the column by. Unlike the peak, this leaves the factors of a
 * kernel such as 1 4 6 4 1 whole numbers, times a power of two. Those are exact
 * in any precision. */
static gdouble
column_unit (const ConvTaps *column, gdouble peak)
{
  gdouble smallest = fabs (peak);

  for (gint i = 0; i < column->rows; i++) {
    if (column->weights[i] != 0)
      smallest = MIN (smallest, fabs (column->weights[i]));
  }
  return ldexp (smallest, ilogb (peak) - ilogb (smallest));
}

/* If the matrix is separable, its factors are the row and the column through
 * its peak. */
static void
find_factors (ConvKernel *kernel)
{
  const gdouble *weights = kernel->matrix->weights;
  const gint columns = kernel->columns;
  const gint at = conv_taps_find_peak (kernel->matrix);
  ConvTaps *row = kernel->row = conv_taps_new (0, 0, columns, 1);
  ConvTaps *column = kernel->column = conv_taps_new (0, 0, 1, kernel->rows);

  if (weights[at] == 0)
    return;
  for (gint x = 0; x < columns; x++)
    row->weights[x] = weights[at - at % columns + x];
  for (gint y = 0; y < kernel->rows; y++)
    column->weights[y] = weights[y * columns + at % columns];
  conv_taps_divide (column, column_unit (column, weights[at]));
  conv_taps_divide (row, column->weights[at / columns]);

  for (gint i = 0; i < columns * kernel->rows; i++) {
    kernel->residual += fabs (
        weights[i] - row->weights[i % columns] * column->weights[i / columns]);
  }
}

static gboolean
has_both_signs (const ConvTaps *taps)
{
  gboolean has_positive = FALSE;
  gboolean has_negative = FALSE;

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    has_positive |= taps->weights[i] > 0;
    has_negative |= taps->weights[i] < 0;
  }
  return has_positive && has_negative;
}

ConvKernel *
conv_kernel_new_matrix (const ConvTaps *matrix, gboolean is_named)
{
  ConvKernel *kernel = g_atomic_rc_box_new0 (ConvKernel);

  kernel->columns = matrix->columns;
  kernel->rows = matrix->rows;
  kernel->is_named = is_named;
  kernel->matrix = conv_taps_copy (matrix);
  kernel->sum = conv_taps_sum (matrix);
  kernel->absolute_sum = conv_taps_absolute_sum (matrix);
  kernel->has_both_signs = has_both_signs (matrix);
  find_factors (kernel);
  return kernel;
}

static ConvTaps *
axis_as_row (const ConvKernel *axis)
{
  if (!axis)
    return conv_taps_new_shift (0, 0);
  return axis->rows == 1 ? conv_taps_copy (axis->matrix)
                         : conv_taps_new_transposed (axis->matrix);
}

ConvKernel *
conv_kernel_new_separable (const ConvKernel *across, const ConvKernel *down)
{
  ConvKernel *kernel = g_atomic_rc_box_new0 (ConvKernel);
  g_autoptr (ConvTaps) column_as_row = axis_as_row (down);

  kernel->row = axis_as_row (across);
  kernel->column = conv_taps_new_transposed (column_as_row);
  kernel->columns = kernel->row->columns;
  kernel->rows = kernel->column->rows;
  balance_factors (kernel);
  kernel->sum = conv_taps_sum (kernel->row) * conv_taps_sum (kernel->column);
  kernel->absolute_sum = conv_taps_absolute_sum (kernel->row) *
      conv_taps_absolute_sum (kernel->column);
  kernel->has_both_signs =
      has_both_signs (kernel->row) || has_both_signs (kernel->column);
  return kernel;
}

static gboolean
has_several_taps (const ConvTaps *taps)
{
  gint count = 0;

  for (gint i = 0; i < conv_taps_count (taps) && count < 2; i++)
    count += taps->weights[i] != 0;
  return count > 1;
}

gboolean
conv_kernel_spreads (const ConvKernel *kernel)
{
  if (!kernel)
    return FALSE;
  return kernel->matrix
      ? has_several_taps (kernel->matrix)
      : has_several_taps (kernel->row) || has_several_taps (kernel->column);
}

ConvKernel *
conv_kernel_ref (ConvKernel *kernel)
{
  return g_atomic_rc_box_acquire (kernel);
}

static void
kernel_clear (gpointer data)
{
  ConvKernel *kernel = data;

  g_free (kernel->matrix);
  g_free (kernel->row);
  g_free (kernel->column);
}

void
conv_kernel_unref (ConvKernel *kernel)
{
  g_atomic_rc_box_release_full (kernel, kernel_clear);
}
