/* SPDX-License-Identifier: MIT */

#include "core/filter/filter.h"

#include <math.h>

gboolean
conv_filter_has_equal_axes (const ConvFilter *filter)
{
  return conv_taps_have_equal_weights (filter->across, filter->down);
}

gboolean
conv_filter_has_alike_axes (const ConvFilter *filter)
{
  return conv_filter_has_equal_axes (filter) &&
      conv_taps_first_offset (filter->across) ==
      conv_taps_first_offset (filter->down);
}

gboolean
conv_filter_is_copy (const ConvFilter *filter)
{
  return conv_taps_count (filter->across) == 1 &&
      conv_taps_count (filter->down) == 1 && filter->source_gain == 0 &&
      conv_filter_flat_gain (filter) == 1 &&
      filter->border == CONV_BORDER_REPLICATE;
}

gboolean
conv_filter_equal (const ConvFilter *a, const ConvFilter *b)
{
  return conv_taps_equal (a->across, b->across) &&
      conv_taps_equal (a->down, b->down) && a->gain == b->gain &&
      a->source_gain == b->source_gain && a->border == b->border;
}

gdouble
conv_filter_flat_gain (const ConvFilter *filter)
{
  return filter->gain * conv_taps_sum (filter->across) *
      conv_taps_sum (filter->down) +
      filter->source_gain;
}

gdouble
conv_filter_whole_gain (const ConvFilter *filter)
{
  return fabsf (filter->gain) * conv_taps_absolute_sum (filter->across) *
      conv_taps_absolute_sum (filter->down) +
      fabsf (filter->source_gain);
}

ConvRect
conv_filter_extent (const ConvFilter *filter)
{
  ConvRect extent = conv_taps_extent (filter->down);

  extent.x += filter->across->left;
  extent.width += filter->across->columns - 1;
  return filter->source_gain == 0
      ? extent
      : conv_rect_union (extent, conv_taps_extent (&conv_taps_identity));
}

ConvTaps *
conv_filter_to_taps (const ConvFilter *filter)
{
  const ConvTaps *across = filter->across;
  const ConvTaps *down = filter->down;
  const ConvRect extent = conv_filter_extent (filter);
  ConvTaps *taps =
      conv_taps_new (extent.x, extent.y, extent.width, extent.height);

  for (gint i = 0; i < conv_taps_count (down); i++) {
    const gdouble weight = filter->gain * down->weights[i];
    gdouble *row =
        conv_taps_at (taps, across->left + down->left + i % down->columns,
            down->top + i / down->columns);

    for (gint j = 0; j < across->columns; j++)
      row[j] += weight * across->weights[j];
  }
  if (filter->source_gain != 0)
    *conv_taps_at (taps, 0, 0) += filter->source_gain;
  return taps;
}
