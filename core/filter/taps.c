/* SPDX-License-Identifier: MIT */

#include "core/filter/taps.h"

#include <math.h>
#include <string.h>

/* A tap under this share of the largest changes no code, and may soon be a
 * subnormal float, which is slow on many CPUs. A Gaussian gets there at 7.5
 * sigma. */
#define VISIBLE_SHARE 1e-12
#define VISIBLE_SIGMAS 7.5

/* A wide blur runs on a downsampled picture, which cannot follow the step that
 * a cut at 3 sigma leaves. */
#define WIDE_SIGMA 16
#define WIDE_SIGMAS 5

const ConvTaps conv_taps_identity = {
  .columns = 1, .rows = 1, .weights = { 1 }
};

static gsize
taps_size (gint columns, gint rows)
{
  return sizeof (ConvTaps) + (gsize) columns * rows * sizeof (gdouble);
}

ConvTaps *
conv_taps_new (gint left, gint top, gint columns, gint rows)
{
  ConvTaps *taps = g_malloc0 (taps_size (columns, rows));

  *taps = (ConvTaps) { left, top, columns, rows };
  return taps;
}

ConvTaps *
conv_taps_new_shift (gint x, gint y)
{
  ConvTaps *taps = conv_taps_new (x, y, 1, 1);

  taps->weights[0] = 1;
  return taps;
}

ConvTaps *
conv_taps_new_gaussian_within (gdouble sigma, gint radius, gdouble most_sigmas)
{
  const gint asked = radius < 0 ? (gint) ceil (3 * sigma) : radius;
  const gint last = MIN (asked, (gint) (most_sigmas * sigma));
  ConvTaps *taps = conv_taps_new (-last, 0, 2 * last + 1, 1);

  taps->weights[last] = 1;
  for (gint i = 1; i <= last; i++) {
    const gdouble sigmas = i / sigma;

    taps->weights[last - i] = taps->weights[last + i] =
        exp (-sigmas * sigmas / 2);
  }
  conv_taps_divide (taps, conv_taps_sum (taps));
  return taps;
}

ConvTaps *
conv_taps_new_gaussian (gdouble sigma, gint radius)
{
  if (radius < 0 && sigma > WIDE_SIGMA)
    radius = (gint) ceil (WIDE_SIGMAS * sigma);
  return conv_taps_new_gaussian_within (sigma, radius, VISIBLE_SIGMAS);
}

ConvTaps *
conv_taps_copy (const ConvTaps *taps)
{
  return g_memdup2 (taps, taps_size (taps->columns, taps->rows));
}

static gint
offset_x (const ConvTaps *taps, gint index)
{
  return taps->left + index % taps->columns;
}

static gint
offset_y (const ConvTaps *taps, gint index)
{
  return taps->top + index / taps->columns;
}

ConvTaps *
conv_taps_new_transposed (const ConvTaps *taps)
{
  ConvTaps *transposed =
      conv_taps_new (taps->top, taps->left, taps->rows, taps->columns);

  for (gint y = 0, i = 0; y < taps->rows; y++) {
    for (gint x = 0; x < taps->columns; x++, i++)
      transposed->weights[x * taps->rows + y] = taps->weights[i];
  }
  return transposed;
}

/* Both are inclusive. */
static ConvTaps *
taps_new_between (gint left, gint top, gint right, gint bottom)
{
  return conv_taps_new (left, top, right - left + 1, bottom - top + 1);
}

ConvTaps *
conv_taps_new_folded (const ConvTaps *taps, gint x_shift, gint y_shift)
{
  /* With a shift of 1, t >> 1 is floor (t / 2) and (t + 1) >> 1 is its ceil. */
  const gint last = conv_taps_count (taps) - 1;
  ConvTaps *folded = taps_new_between (taps->left >> x_shift,
      taps->top >> y_shift, (offset_x (taps, last) + x_shift) >> x_shift,
      (offset_y (taps, last) + y_shift) >> y_shift);
  const gdouble share = 1.0 / (1 << (x_shift + y_shift));

  for (gint i = 0; i <= last; i++) {
    for (gint up_y = 0; up_y <= y_shift; up_y++) {
      for (gint up_x = 0; up_x <= x_shift; up_x++) {
        *conv_taps_at (folded, (offset_x (taps, i) + up_x) >> x_shift,
            (offset_y (taps, i) + up_y) >> y_shift) += share * taps->weights[i];
      }
    }
  }
  return folded;
}

ConvTaps *
conv_taps_new_trimmed (const ConvTaps *taps)
{
  const gint peak = conv_taps_find_peak (taps);
  const gdouble invisible = fabs (taps->weights[peak]) * VISIBLE_SHARE;
  gint left = offset_x (taps, peak);
  gint top = offset_y (taps, peak);
  gint right = left;
  gint bottom = top;

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    if (fabs (taps->weights[i]) > invisible) {
      left = MIN (left, offset_x (taps, i));
      right = MAX (right, offset_x (taps, i));
      top = MIN (top, offset_y (taps, i));
      bottom = MAX (bottom, offset_y (taps, i));
    }
  }

  ConvTaps *trimmed = taps_new_between (left, top, right, bottom);

  for (gint i = 0; i < conv_taps_count (taps); i++) {
    if (fabs (taps->weights[i]) > invisible) {
      *conv_taps_at (trimmed, offset_x (taps, i), offset_y (taps, i)) =
          taps->weights[i];
    }
  }
  return trimmed;
}

gboolean
conv_taps_have_equal_weights (const ConvTaps *a, const ConvTaps *b)
{
  return a == b ||
      (conv_taps_count (a) == conv_taps_count (b) &&
          memcmp (a->weights, b->weights,
              conv_taps_count (a) * sizeof (gdouble)) == 0);
}

gboolean
conv_taps_equal (const ConvTaps *a, const ConvTaps *b)
{
  return a->left == b->left && a->top == b->top && a->columns == b->columns &&
      conv_taps_have_equal_weights (a, b);
}

void
conv_taps_divide (ConvTaps *taps, gdouble divisor)
{
  for (gint i = 0; i < conv_taps_count (taps); i++)
    taps->weights[i] /= divisor;
}

void
conv_taps_round_to_float (ConvTaps *taps)
{
  for (gint i = 0; i < conv_taps_count (taps); i++)
    taps->weights[i] = (gfloat) taps->weights[i];
}

gdouble
conv_taps_centre (const ConvTaps *taps)
{
  const gint x = -taps->left;
  const gint y = -taps->top;

  return x >= 0 && x < taps->columns && y >= 0 && y < taps->rows
      ? taps->weights[y * taps->columns + x]
      : 0;
}

gdouble
conv_taps_sum (const ConvTaps *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    sum += taps->weights[i];
  return sum;
}

gdouble
conv_taps_absolute_sum (const ConvTaps *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < conv_taps_count (taps); i++)
    sum += fabs (taps->weights[i]);
  return sum;
}

gint
conv_taps_find_peak (const ConvTaps *taps)
{
  gint peak = 0;

  for (gint i = 1; i < conv_taps_count (taps); i++) {
    if (fabs (taps->weights[i]) > fabs (taps->weights[peak]))
      peak = i;
  }
  return peak;
}
