/* SPDX-License-Identifier: MIT */

/* Iteratively reweighted least squares. There is an equation for each place of
 * an output in its cell and each sample that it may read. */

#include "core/precision/refine.h"

#include "core/precision/spline.h"

#define ROUNDS 8

/* An equation has the taps within this many cells of the samples' distance. */
#define BAND (2 * CONV_SPLINE_OVERLAP + 1)

/* As a share of the largest tap. Smaller errors get no more weight than this.
 */
#define LEAST_ERROR 5e-5

/* Of the equation for the taps' sum. */
#define SUM_WEIGHT 1e3

typedef gdouble Vector[CONV_REFINE_MAX_TAPS];

/* The normal equations, of which only the lower triangle is kept. */
typedef struct {
  gint count;
  Vector matrix[CONV_REFINE_MAX_TAPS], right;
} System;

/* What each tap of the band carries from one phase to another. */
static void
find_band (gdouble band[BAND], gint cell, gint from, gint to)
{
  gfloat reducing[CONV_SPLINE_CELLS];

  for (gint i = 0; i < BAND; i++)
    band[i] = 0;
  for (gint i = 0; i < CONV_SPLINE_CELLS; i++)
    reducing[i] = conv_spline_weight (cell, from, i);
  for (gint j = 0; j < CONV_SPLINE_CELLS; j++) {
    const gdouble expanding = (gdouble) conv_spline_weight (cell, to, j) / cell;

    for (gint i = 0; i < CONV_SPLINE_CELLS; i++)
      band[CONV_SPLINE_OVERLAP + j - i] += reducing[i] * expanding;
  }
}

/* The band starts at tap `first`, which may not exist. */
static void
add_equation (System *system, const gdouble *band, gint first, gdouble wanted,
    const gdouble *earlier, gdouble least_error)
{
  const gint begin = MAX (-first, 0);
  const gint end = MIN (BAND, system->count - first);
  gdouble error = -wanted;

  for (gint i = begin; earlier && i < end; i++)
    error += band[i] * earlier[first + i];

  const gdouble weight =
      earlier ? least_error / MAX (fabs (error), least_error) : 1;

  for (gint i = begin; i < end; i++) {
    system->right[first + i] += weight * band[i] * wanted;
    for (gint j = begin; j <= i; j++)
      system->matrix[first + i][first + j] += weight * band[i] * band[j];
  }
}

static gdouble
tap_at (const ConvTaps *taps, gint offset)
{
  const gint index = offset - conv_taps_first_offset (taps);

  return index >= 0 && index < conv_taps_count (taps) ? taps->weights[index]
                                                      : 0;
}

/* Each is weighted by its error with the `earlier` taps, unless that is NULL.
 */
static void
add_equations (System *system, const ConvDownsampledAxis *axis,
    const ConvTaps *exact, const gdouble *earlier)
{
  const gint cell = 1 << axis->shift;
  const gdouble least_error =
      LEAST_ERROR * fabs (exact->weights[conv_taps_find_peak (exact)]);

  for (gint i = 0; i < cell * cell; i++) {
    const gint from = i % cell;
    const gint to = i / cell;
    gdouble band[BAND];

    find_band (band, cell, from, to);
    for (gint first = 1 - BAND; first < axis->count; first++) {
      const gint cells = axis->first + first + CONV_SPLINE_OVERLAP;

      add_equation (system, band, first,
          tap_at (exact, cells * cell + from - to), earlier, least_error);
    }
  }
}

/* Gaussian elimination, which needs no pivots for such a matrix. */
static void
solve (System *system, gdouble *taps)
{
  const gint count = system->count;

  for (gint k = 0; k < count; k++) {
    for (gint i = k + 1; i < count; i++) {
      const gdouble factor = system->matrix[i][k] / system->matrix[k][k];

      for (gint j = k + 1; j <= i; j++)
        system->matrix[i][j] -= factor * system->matrix[j][k];
      system->right[i] -= factor * system->right[k];
    }
  }
  for (gint k = count; k-- > 0;) {
    taps[k] = system->right[k];
    for (gint i = k + 1; i < count; i++)
      taps[k] -= system->matrix[i][k] * taps[i];
    taps[k] /= system->matrix[k][k];
  }
}

void
conv_refine_taps (gdouble refined[CONV_REFINE_MAX_TAPS],
    const ConvDownsampledAxis *axis, const ConvTaps *exact)
{
  const gdouble sum = conv_taps_sum (exact);
  System system = { axis->count };

  for (gint round = 0; round < ROUNDS; round++) {
    for (gint i = 0; i < system.count; i++) {
      system.right[i] = SUM_WEIGHT * sum;
      for (gint j = 0; j <= i; j++)
        system.matrix[i][j] = SUM_WEIGHT;
    }
    add_equations (&system, axis, exact, round > 0 ? refined : NULL);
    solve (&system, refined);
  }
}
