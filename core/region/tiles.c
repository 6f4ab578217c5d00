/* SPDX-License-Identifier: MIT */

#include "core/region/tiles.h"

#include <string.h>

/* The cells that a window touches, column by column: 1 where one is needed. */
typedef struct {
  ConvRect range;
  guint8 *marks;
} Cells;

static ConvRect
cells_touched (ConvRect pixels, ConvSize cell)
{
  return (ConvRect) { pixels.x / cell.width, pixels.y / cell.height,
    conv_cells_touched (pixels.x, pixels.x + pixels.width, cell.width),
    conv_cells_touched (pixels.y, pixels.y + pixels.height, cell.height) };
}

/* The part of the window that a box and its feather affect. */
static ConvRect
affected_pixels (const ConvMask *mask, guint index, ConvRect window)
{
  const ConvBox box = g_array_index (mask->boxes, ConvBox, index);
  const gint feather = mask->weighting.feather;
  const gint x = (box.left - feather) & -CONV_BLEND_GRID;
  const gint y = (box.top - feather) & -CONV_BLEND_GRID;

  return conv_rect_intersect (window,
      (ConvRect) { x, y,
          conv_round_up (box.right + feather + 1 - x, CONV_BLEND_GRID),
          conv_round_up (box.bottom + feather + 1 - y, CONV_BLEND_GRID) });
}

static guint8 *
column_marks (const Cells *cells, gint column)
{
  return cells->marks + (gsize) (column - cells->range.x) * cells->range.height;
}

static void
mark (const Cells *cells, ConvRect pixels, ConvSize cell)
{
  if (conv_rect_is_empty (pixels))
    return;

  const ConvRect range = cells_touched (pixels, cell);

  for (gint x = range.x; x < range.x + range.width; x++)
    memset (
        column_marks (cells, x) + (range.y - cells->range.y), 1, range.height);
}

/* The first row from `row` on with that mark, or else the number of rows. */
static gint
find_mark (const Cells *cells, gint column, gint row, guint8 value)
{
  const guint8 *marks = column_marks (cells, column);
  const guint8 *found = memchr (marks + row, value, cells->range.height - row);

  return found ? (gint) (found - marks) : cells->range.height;
}

static void
add_column (GArray *runs, const Cells *cells, gint column, ConvRect window,
    ConvRegionTiles grid)
{
  const ConvSize cell = grid.cell;
  const gint rows = cells->range.height;

  for (gint next = find_mark (cells, column, 0, 1); next < rows;) {
    const gint top = next;
    gint bottom = 0;

    do {
      bottom = find_mark (cells, column, next, 0);
      next = find_mark (cells, column, bottom, 1);
    } while (next < rows && (next - bottom) * cell.height <= grid.bridge);

    const ConvRect run = conv_rect_intersect (window,
        (ConvRect) { column * cell.width, (cells->range.y + top) * cell.height,
            cell.width, (bottom - top) * cell.height });

    g_array_append_val (runs, run);
  }
}

GArray *
conv_region_columns (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid)
{
  const ConvRect range = cells_touched (window, grid.cell);
  g_autofree guint8 *marks = g_malloc0_n (range.width, range.height);
  const Cells cells = { .range = range, .marks = marks };
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (ConvRect));

  if (mask->weighting.is_outside) {
    mark (&cells, window, grid.cell);
  } else {
    for (guint i = 0; i < mask->boxes->len; i++)
      mark (&cells, affected_pixels (mask, i, window), grid.cell);
  }
  for (gint x = range.x; x < range.x + range.width; x++)
    add_column (runs, &cells, x, window, grid);
  return runs;
}

static gint
compare_rows_first (gconstpointer a, gconstpointer b)
{
  const ConvRect *first = a;
  const ConvRect *second = b;

  return first->y != second->y ? first->y - second->y : first->x - second->x;
}

GArray *
conv_region_windows (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid)
{
  GArray *runs = conv_region_columns (mask, window, grid);
  ConvRect *rects = (gpointer) runs->data;
  guint count = 0;

  g_array_sort (runs, compare_rows_first);
  for (guint i = 0; i < runs->len; i++) {
    ConvRect *last = count > 0 ? &rects[count - 1] : NULL;

    if (last && last->y == rects[i].y && last->height == rects[i].height &&
        last->x + last->width == rects[i].x)
      last->width += rects[i].width;
    else
      rects[count++] = rects[i];
  }
  return g_array_set_size (runs, count);
}

ConvRect
conv_region_bounds (const ConvMask *mask, ConvRect window)
{
  ConvRect bounds = { 0 };

  if (mask->weighting.is_outside)
    return window;
  for (guint i = 0; i < mask->boxes->len; i++)
    bounds = conv_rect_union (bounds, affected_pixels (mask, i, window));
  return bounds;
}
