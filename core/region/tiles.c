/* SPDX-License-Identifier: MIT */

#include "core/region/tiles.h"

#include <string.h>

typedef enum {
  MARK_SKIPPED,
  MARK_NEEDED,
  MARK_UNEVEN, /* and needed */
} Mark;

/* The cells that a window touches, column by column. */
typedef struct {
  ConvRect window, range;
  ConvRegionTiles grid;
  guint8 *marks;
} Cells;

static inline ConvRect
grow_into (ConvBox box, gint feather, ConvRect window)
{
  const gint x = (box.left - feather) & -CONV_BLEND_GRID;
  const gint y = (box.top - feather) & -CONV_BLEND_GRID;
  const gint right = (box.right + feather) | (CONV_BLEND_GRID - 1);
  const gint bottom = (box.bottom + feather) | (CONV_BLEND_GRID - 1);

  return conv_rect_intersect (
      window, (ConvRect) { x, y, right + 1 - x, bottom + 1 - y });
}

/* The part of the window that a part of the mask and its feather affect. */
static inline ConvRect
affected_pixels (const ConvMask *mask, guint index, ConvRect window)
{
  return grow_into (
      conv_mask_part (mask, index)->box, mask->weighting.feather, window);
}

/* The tiles that a part is known to cover. The size may be negative. */
static ConvRect
covered_tiles (const ConvMask *mask, guint index, ConvSize tile)
{
  const ConvWeighting *frame = &mask->weighting;
  const ConvBox box = conv_mask_part (mask, index)->box;
  const gint left = conv_divide_up (MAX (box.left, 0), tile.width);
  const gint top = conv_divide_up (MAX (box.top, 0), tile.height);
  /* The last tile is cut off with the frame. */
  const gint right =
      box.right + 1 + (box.right + 1 >= frame->width ? tile.width : 0);
  const gint bottom =
      box.bottom + 1 + (box.bottom + 1 >= frame->height ? tile.height : 0);

  if (!conv_part_is_solid (conv_mask_part (mask, index)))
    return (ConvRect) { 0 };
  return (ConvRect) { left, top, right / tile.width - left,
    bottom / tile.height - top };
}

static guint8 *
column_marks (const Cells *cells, gint column)
{
  return cells->marks + (gsize) (column - cells->range.x) * cells->range.height;
}

static void
set_marks (const Cells *cells, ConvRect range, Mark mark)
{
  range = conv_rect_intersect (range, cells->range);
  for (gint x = range.x; range.height > 0 && x < range.x + range.width; x++)
    memset (column_marks (cells, x) + (range.y - cells->range.y), (gint) mark,
        range.height);
}

static void
mark_needed (const Cells *cells, ConvRect pixels)
{
  if (!conv_rect_is_empty (pixels))
    set_marks (cells, conv_rect_cells (pixels, cells->grid.cell), MARK_NEEDED);
}

static void
mark_uneven (const Cells *cells, ConvRect pixels)
{
  if (conv_rect_is_empty (pixels))
    return;

  const ConvRect range = conv_rect_cells (pixels, cells->grid.cell);

  for (gint x = range.x; x < range.x + range.width; x++) {
    guint8 *marks = column_marks (cells, x) + (range.y - cells->range.y);

    for (gint i = 0; i < range.height; i++)
      marks[i] = marks[i] == MARK_SKIPPED ? MARK_SKIPPED : MARK_UNEVEN;
  }
}

/* `mask` may be NULL. Free `marks` with g_free. */
static Cells
find_needed (const ConvMask *mask, ConvRect window, ConvRegionTiles grid)
{
  const ConvRect range = conv_rect_cells (window, grid.cell);
  const Cells cells = { window, range, grid,
    g_malloc0_n (range.width, range.height) };

  if (!mask || mask->weighting.is_outside)
    mark_needed (&cells, window);
  for (guint i = 0; mask && i < mask->parts->len; i++) {
    if (mask->weighting.is_outside)
      set_marks (&cells, covered_tiles (mask, i, grid.cell), MARK_SKIPPED);
    else
      mark_needed (&cells, affected_pixels (mask, i, window));
  }
  return cells;
}

/* The first row from `row` on with that mark, or else the number of rows. */
static gint
find_mark (const Cells *cells, gint column, gint row, Mark mark)
{
  const guint8 *marks = column_marks (cells, column);
  const guint8 *found =
      memchr (marks + row, (gint) mark, cells->range.height - row);

  return found ? (gint) (found - marks) : cells->range.height;
}

/* The first row after `row` with another mark, or else the number of rows. */
static gint
find_end (const Cells *cells, gint column, gint row)
{
  const guint8 *marks = column_marks (cells, column);
  const guint8 mark = marks[row];

  while (row < cells->range.height && marks[row] == mark)
    row++;
  return row;
}

static void
add_column (GArray *runs, const Cells *cells, gint column, Mark mark)
{
  const ConvSize cell = cells->grid.cell;
  const gint rows = cells->range.height;

  for (gint next = find_mark (cells, column, 0, mark); next < rows;) {
    const gint top = next;
    gint bottom = 0;

    do {
      bottom = find_end (cells, column, next);
      next = find_mark (cells, column, bottom, mark);
    } while (
        next < rows && (next - bottom) * cell.height <= cells->grid.bridge);

    const ConvRect run = conv_rect_intersect (cells->window,
        (ConvRect) { column * cell.width, (cells->range.y + top) * cell.height,
            cell.width, (bottom - top) * cell.height });

    g_array_append_val (runs, run);
  }
}

static GArray *
list_columns (const Cells *cells, Mark mark)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (ConvRect));

  for (gint x = cells->range.x; x < cells->range.x + cells->range.width; x++)
    add_column (runs, cells, x, mark);
  return runs;
}

GArray *
conv_region_columns (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid)
{
  const Cells cells = find_needed (mask, window, grid);
  GArray *runs = list_columns (&cells, MARK_NEEDED);

  g_free (cells.marks);
  return runs;
}

static gint
compare_rows_first (gconstpointer a, gconstpointer b)
{
  const ConvRect *first = a;
  const ConvRect *second = b;

  return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static GArray *
join_columns (GArray *runs)
{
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

GArray *
conv_region_windows (
    const ConvMask *mask, ConvRect window, ConvRegionTiles grid)
{
  if (!mask || mask->weighting.is_outside)
    return g_array_append_val (
        g_array_new (FALSE, FALSE, sizeof window), window);
  return join_columns (conv_region_columns (mask, window, grid));
}

void
conv_region_split (const ConvMask *mask, const ConvMask *uneven,
    ConvRect window, ConvRegionTiles grid, GArray **even_windows,
    GArray **uneven_windows)
{
  const ConvRect whole_cells = conv_rect_round_out (window, grid.cell);
  Cells cells = find_needed (mask, window, grid);

  for (guint i = 0; i < uneven->parts->len; i++)
    mark_uneven (&cells, affected_pixels (uneven, i, whole_cells));
  cells.grid.bridge = 0;
  if (even_windows)
    *even_windows = join_columns (list_columns (&cells, MARK_NEEDED));
  *uneven_windows = join_columns (list_columns (&cells, MARK_UNEVEN));
  g_free (cells.marks);
}

/* Of the tiles in `range`, those in `part` become of that kind. */
static void
set_kind (GByteArray *kinds, ConvRect range, ConvRect part, ConvTileKind kind)
{
  part = conv_rect_intersect (part, range);
  for (gint y = part.y; part.width > 0 && y < part.y + part.height; y++)
    memset (
        kinds->data + (gsize) (y - range.y) * range.width + (part.x - range.x),
        (gint) kind, part.width);
}

GByteArray *
conv_region_sort_tiles (const ConvMask *mask, ConvRect window, ConvSize tile)
{
  const ConvRect range = conv_rect_cells (window, tile);
  const gsize count = (gsize) range.width * range.height;
  GByteArray *kinds = g_byte_array_new_take (g_malloc0 (count), count);

  for (guint i = 0; i < mask->parts->len; i++) {
    const ConvRect near =
        affected_pixels (mask, i, conv_rect_round_out (window, tile));

    if (!conv_rect_is_empty (near))
      set_kind (kinds, range, conv_rect_cells (near, tile), CONV_TILE_ON_EDGE);
  }
  for (guint i = 0; i < mask->parts->len; i++)
    set_kind (kinds, range, covered_tiles (mask, i, tile), CONV_TILE_COVERED);
  return kinds;
}

ConvRect
conv_region_shape_bounds (const ConvMask *mask, ConvRect window)
{
  ConvRect bounds = { 0 };

  for (guint i = 0; i < mask->parts->len; i++)
    bounds = conv_rect_union (bounds, affected_pixels (mask, i, window));
  return bounds;
}

ConvRect
conv_region_bounds (const ConvMask *mask, ConvRect window)
{
  return !mask || mask->weighting.is_outside
      ? window
      : conv_region_shape_bounds (mask, window);
}
