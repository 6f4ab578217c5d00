/* SPDX-License-Identifier: MIT */

/* A matrix of taps in double precision. A row or a column is one too. */
#pragma once

#include "core/picture/frame.h"

/* weights[j * columns + i] applies to the sample at offset (left + i, top + j).
 */
typedef struct {
  gint left, top, columns, rows;
  gdouble weights[];
} ConvTaps;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvTaps, g_free)

/* The single tap 1, at the offset 0. */
extern const ConvTaps conv_taps_identity;

static inline gint
conv_taps_count (const ConvTaps *taps)
{
  return taps->columns * taps->rows;
}

static inline gboolean
conv_taps_is_column (const ConvTaps *taps)
{
  return taps->columns == 1 && taps->left == 0;
}

static inline gboolean
conv_taps_is_row (const ConvTaps *taps)
{
  return taps->rows == 1 && taps->top == 0;
}

/* Of a row or a column, along its axis. */
static inline gint
conv_taps_first_offset (const ConvTaps *taps)
{
  return taps->left + taps->top;
}

/* The offsets that they read. */
static inline ConvRect
conv_taps_extent (const ConvTaps *taps)
{
  return (ConvRect) { taps->left, taps->top, taps->columns, taps->rows };
}

/* The farthest of some offsets, on each axis. */
static inline ConvSize
conv_extent_reach (ConvRect extent)
{
  return (ConvSize) { MAX (-extent.x, extent.x + extent.width - 1),
    MAX (-extent.y, extent.y + extent.height - 1) };
}

/* The same in any direction. */
static inline gint
conv_extent_radius (ConvRect extent)
{
  const ConvSize reach = conv_extent_reach (extent);

  return MAX (reach.width, reach.height);
}

/* The weight for an offset, which must lie among the taps. */
static inline gdouble *
conv_taps_at (ConvTaps *taps, gint x, gint y)
{
  return &taps->weights[(y - taps->top) * taps->columns + x - taps->left];
}

/* All weights are 0. */
ConvTaps *conv_taps_new (gint left, gint top, gint columns, gint rows);

/* The single tap 1, which moves a picture. */
ConvTaps *conv_taps_new_shift (gint x, gint y);

/* A row that sums to 1. A negative radius stands for ceil (3 sigma), and sigma
 * 0 gives the single tap 1. */
ConvTaps *conv_taps_new_gaussian_within (
    gdouble sigma, gint radius, gdouble most_sigmas);

/* The same for video: as far out as taps can change a code, and past a sigma of
 * 16 a negative radius stands for ceil (5 sigma). */
ConvTaps *conv_taps_new_gaussian (gdouble sigma, gint radius);

ConvTaps *conv_taps_copy (const ConvTaps *taps);
ConvTaps *conv_taps_new_transposed (const ConvTaps *taps);

/* The same filter for a plane of half the size on each axis whose shift is 1.
 */
ConvTaps *conv_taps_new_folded (
    const ConvTaps *taps, gint x_shift, gint y_shift);

/* Without the outer rows and columns that are 0, or too small to count. */
ConvTaps *conv_taps_new_trimmed (const ConvTaps *taps);

gboolean conv_taps_equal (const ConvTaps *a, const ConvTaps *b);

/* Wherever they lie, and whatever their shape. */
gboolean conv_taps_have_equal_weights (const ConvTaps *a, const ConvTaps *b);

void conv_taps_divide (ConvTaps *taps, gdouble divisor);
void conv_taps_round_to_float (ConvTaps *taps);

/* The weight for the offset (0, 0), which need not lie among the taps. */
gdouble conv_taps_centre (const ConvTaps *taps);

gdouble conv_taps_sum (const ConvTaps *taps);
gdouble conv_taps_absolute_sum (const ConvTaps *taps);

/* The index of the weight of the largest magnitude. */
gint conv_taps_find_peak (const ConvTaps *taps);
