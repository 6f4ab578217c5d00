/* SPDX-License-Identifier: MIT */

#include "core/filter/filter.h"

#include <math.h>

static const gfloat one = 1;
const ConvStencil conv_stencil_identity = { &one, 0, 0, 1, 1 };

gdouble
conv_stencil_sum (const ConvStencil *stencil)
{
  gdouble sum = 0;

  for (gint i = 0; i < conv_stencil_count (stencil); i++)
    sum += stencil->weights[i];
  return sum;
}

gdouble
conv_stencil_absolute_sum (const ConvStencil *stencil)
{
  gdouble sum = 0;

  for (gint i = 0; i < conv_stencil_count (stencil); i++)
    sum += fabsf (stencil->weights[i]);
  return sum;
}

gint
conv_stencil_reach (const ConvStencil *stencil)
{
  const gint across =
      MAX (-stencil->left, stencil->left + stencil->columns - 1);
  const gint down = MAX (-stencil->top, stencil->top + stencil->rows - 1);

  return MAX (across, down);
}

ConvStencil
conv_stencil_union (ConvStencil a, ConvStencil b)
{
  const gint left = MIN (a.left, b.left);
  const gint top = MIN (a.top, b.top);

  return (ConvStencil) { NULL, left, top,
    MAX (a.left + a.columns, b.left + b.columns) - left,
    MAX (a.top + a.rows, b.top + b.rows) - top };
}

gboolean
conv_sum_is_separable (const ConvSum *sum)
{
  return sum->down.columns == 1 && sum->down.left == 0;
}

gboolean
conv_sum_has_equal_axes (const ConvSum *sum)
{
  return sum->across.weights == sum->down.weights &&
      conv_stencil_count (&sum->across) == conv_stencil_count (&sum->down);
}

static gboolean
stencils_equal (const ConvStencil *a, const ConvStencil *b)
{
  return a->weights == b->weights && a->left == b->left && a->top == b->top &&
      a->columns == b->columns && a->rows == b->rows;
}

gboolean
conv_sum_equal (const ConvSum *a, const ConvSum *b)
{
  return stencils_equal (&a->across, &b->across) &&
      stencils_equal (&a->down, &b->down) && a->gain == b->gain &&
      a->source_gain == b->source_gain;
}

gdouble
conv_sum_flat_gain (const ConvSum *sum)
{
  return sum->gain * conv_stencil_sum (&sum->across) *
      conv_stencil_sum (&sum->down) +
      sum->source_gain;
}

gdouble
conv_sum_whole_gain (const ConvSum *sum)
{
  return fabsf (sum->gain) * conv_stencil_absolute_sum (&sum->across) *
      conv_stencil_absolute_sum (&sum->down) +
      fabsf (sum->source_gain);
}

ConvStencil
conv_sum_extent (const ConvSum *sum)
{
  const ConvStencil passes = { NULL, sum->across.left + sum->down.left,
    sum->down.top, sum->across.columns + sum->down.columns - 1,
    sum->down.rows };

  return sum->source_gain == 0
      ? passes
      : conv_stencil_union (passes, conv_stencil_identity);
}

ConvTaps *
conv_sum_to_taps (const ConvSum *sum)
{
  const ConvStencil *across = &sum->across;
  const ConvStencil *down = &sum->down;
  const ConvStencil extent = conv_sum_extent (sum);
  ConvTaps *taps =
      conv_taps_new (extent.left, extent.top, extent.columns, extent.rows);

  for (gint i = 0; i < conv_stencil_count (down); i++) {
    const gdouble weight = (gdouble) sum->gain * down->weights[i];
    gdouble *row =
        conv_taps_at (taps, across->left + down->left + i % down->columns,
            down->top + i / down->columns);

    for (gint j = 0; j < across->columns; j++)
      row[j] += weight * across->weights[j];
  }
  if (sum->source_gain != 0)
    *conv_taps_at (taps, 0, 0) += sum->source_gain;
  return taps;
}
