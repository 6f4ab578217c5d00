/* SPDX-License-Identifier: MIT */

#include "cuda/common/segments.h"

#include "core/region/tiles.h"

G_STATIC_ASSERT (CONV_MASK_MAX_SIDE <= CONV_SEGMENT_STEP << CONV_SEGMENT_BITS);

static gint
count_steps (ConvListedSegment run)
{
  return run.last_step - run.first_step + 1;
}

static void
add_runs (GArray *runs, const ConvSegmentWish *wish, gint index)
{
  const ConvStrips *plane = &wish->planes[index];
  const gint y_shift = plane->grid.y_shift + plane->grid.field_shift;
  const ConvRegionTiles tiles = { { plane->strip_width << plane->grid.x_shift,
                                      CONV_SEGMENT_STEP << y_shift },
    (plane->warm_up << y_shift) / 2 };
  g_autoptr (GArray) columns =
      conv_region_columns (wish->mask, wish->pixels, tiles);

  for (guint i = 0; i < columns->len; i++) {
    const ConvRect part =
        conv_grid_window (&plane->grid, g_array_index (columns, ConvRect, i));
    const ConvListedSegment run = { index, part.x / plane->strip_width,
      part.y / CONV_SEGMENT_STEP,
      (part.y + part.height - 1) / CONV_SEGMENT_STEP };

    if (!conv_rect_is_empty (part))
      g_array_append_val (runs, run);
  }
}

static gint
count_segments (const GArray *runs, gint steps)
{
  gint count = 0;

  for (guint i = 0; i < runs->len; i++)
    count += conv_divide_up (
        count_steps (g_array_index (runs, ConvListedSegment, i)), steps);
  return count;
}

static gint
cut_runs (const GArray *runs, gint steps, ConvListedSegment *list)
{
  gint count = 0;

  for (guint i = 0; i < runs->len; i++) {
    const ConvListedSegment run = g_array_index (runs, ConvListedSegment, i);

    for (guint step = run.first_step; step <= run.last_step; step += steps)
      list[count++] = (ConvListedSegment) { run.plane, run.strip, step,
        MIN (step + steps - 1, run.last_step) };
  }
  return count;
}

gint
conv_segments_list (const ConvSegmentWish *wish, ConvListedSegment *list)
{
  if (!wish->mask || wish->mask->weighting.is_outside ||
      (gint) wish->mask->parts->len >= wish->max_segments)
    return 0;

  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof *list);

  for (gint i = 0; i < wish->n_planes; i++)
    add_runs (runs, wish, i);
  if ((gint) runs->len > wish->max_segments)
    return 0;
  for (gint steps = MAX (count_segments (runs, 1) / wish->max_segments, 1);
      steps <= wish->max_steps; steps++) {
    if (count_segments (runs, steps) <= wish->max_segments)
      return cut_runs (runs, steps, list);
  }
  return 0;
}
