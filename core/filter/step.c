/* SPDX-License-Identifier: MIT */

#include "core/filter/step.h"

/* What running a matrix as a product may cost, in codes. It leaves most of the
 * allowed drift unspent. */
#define RESIDUAL_CODES 0.005
/* Under this share of the taps, float32 would lose the residual anyway. */
#define RESIDUAL_SHARE 1e-8

static ConvFilter
own_filter (GPtrArray *owner, ConvTaps *across, ConvTaps *down)
{
  g_ptr_array_add (owner, across);
  g_ptr_array_add (owner, down);
  return conv_filter_of (across, down);
}

ConvFilter
conv_filter_for_blur (const ConvSettings *settings, GPtrArray *owner)
{
  const gdouble sigma_x = conv_settings_sigma_x (settings);
  const gdouble sigma_y = conv_settings_sigma_y (settings);
  ConvTaps *across = conv_taps_new_gaussian (sigma_x, settings->radius);
  g_autoptr (ConvTaps) down = sigma_y == sigma_x
      ? NULL
      : conv_taps_new_gaussian (sigma_y, settings->radius);

  return own_filter (
      owner, across, conv_taps_new_transposed (down ? down : across));
}

/* The most that the other steps make of an error in the kernel's taps. */
static gdouble
other_gain (const ConvSettings *settings)
{
  const gdouble blur = settings->sigma < 0 ? 1 + 2 * settings->amount
                                           : MAX (1, 2 * settings->amount - 1);

  return blur * MAX (fabs (settings->gain), 1);
}

static gboolean
factors_suffice (const ConvSettings *settings, gdouble codes)
{
  const ConvKernel *kernel = settings->kernel;

  return kernel->residual <= RESIDUAL_SHARE * kernel->absolute_sum ||
      codes * other_gain (settings) * kernel->residual <
      RESIDUAL_CODES * fabs (conv_settings_divisor (settings));
}

static ConvTaps *
lay_taps (const ConvSettings *settings, const ConvTaps *written, ConvPoint at)
{
  const gint count = conv_taps_count (written);
  const gboolean flip = conv_settings_flip (settings);
  g_autoptr (ConvTaps) laid =
      conv_taps_new (at.x, at.y, written->columns, written->rows);

  for (gint i = 0; i < count; i++)
    laid->weights[i] = written->weights[flip ? count - 1 - i : i];
  return conv_taps_new_trimmed (laid);
}

/* A single tap of 1 may need no pass at all. */
static void
move_single_weight (ConvTaps *from, ConvTaps *to)
{
  if (conv_taps_count (from) > 1)
    return;
  for (gint i = 0; i < conv_taps_count (to); i++)
    to->weights[i] *= from->weights[0];
  from->weights[0] = 1;
}

static ConvFilter
matrix_filter (GPtrArray *owner, ConvTaps *matrix)
{
  g_ptr_array_add (owner, matrix);
  return conv_filter_of (&conv_taps_identity, matrix);
}

ConvFilter
conv_filter_for_kernel (
    const ConvSettings *settings, gdouble codes, GPtrArray *owner)
{
  const ConvKernel *kernel = settings->kernel;

  if (!kernel)
    return conv_filter_of (&conv_taps_identity, &conv_taps_identity);

  const ConvPoint at = conv_settings_origin (settings);

  if (!factors_suffice (settings, codes)) {
    ConvTaps *matrix = lay_taps (settings, kernel->matrix, at);

    conv_taps_divide (matrix, conv_settings_divisor (settings));
    return matrix_filter (owner, matrix);
  }

  ConvTaps *row = lay_taps (settings, kernel->row, (ConvPoint) { at.x, 0 });
  ConvTaps *column =
      lay_taps (settings, kernel->column, (ConvPoint) { 0, at.y });

  conv_taps_divide (row, conv_settings_divisor (settings));
  move_single_weight (column, row);
  move_single_weight (row, column);
  return own_filter (owner, row, column);
}

ConvFilter
conv_filter_for_copy (const ConvSettings *settings, GPtrArray *owner)
{
  const ConvPoint shift = conv_settings_shift (settings);

  return matrix_filter (owner, conv_taps_new_shift (shift.x, shift.y));
}

ConvFilter
conv_filter_transposed (const ConvFilter *filter, GPtrArray *owner)
{
  ConvTaps *down = conv_taps_new_transposed (filter->down);

  return conv_filter_is_separable (filter)
      ? own_filter (owner, down, conv_taps_new_transposed (filter->across))
      : matrix_filter (owner, down);
}

static ConvTaps *
fold_onto (const ConvTaps *taps, const ConvGrid *grid)
{
  ConvTaps *folded = grid->x_shift || grid->y_shift
      ? conv_taps_new_folded (taps, grid->x_shift, grid->y_shift)
      : conv_taps_copy (taps);

  if (grid->field_shift) {
    g_autoptr (ConvTaps) in_frame = folded;

    folded = conv_taps_new_folded (in_frame, 0, 1);
  }
  /* Every path starts from the same numbers, and bounds its errors from them.
   */
  conv_taps_round_to_float (folded);
  return folded;
}

ConvFilter
conv_filter_on_grid (
    const ConvFilter *filter, const ConvGrid *grid, GPtrArray *owner)
{
  return own_filter (
      owner, fold_onto (filter->across, grid), fold_onto (filter->down, grid));
}
