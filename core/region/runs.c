/* SPDX-License-Identifier: MIT */

#include "core/region/runs.h"

G_STATIC_ASSERT (CONV_MAX_FEATHER % CONV_BLOCK_WIDTH == 0);
G_STATIC_ASSERT (CONV_BLOCK_HEIGHT == 32);

#define ALL_ROWS G_MAXUINT32

typedef struct {
  guint32 full_rows; /* as bits: those that one run covers from side to side */
  guint last;        /* 1 more than the index of its last link, or 0 */
} Block;

/* A run, cut to a block. */
typedef struct {
  ConvBox run;
  guint previous; /* in the same block, counted like `last` */
} Link;

typedef struct {
  ConvMask *mask;
  ConvBox bounds;
  ConvBox range; /* of the blocks that the bounds touch */
  Block *blocks;
  GArray *links;
} Grid;

/* A run may start left of the frame or above it. */
static gint16
block_at (gint position, gint side)
{
  return (
      gint16) ((position + CONV_MAX_FEATHER) / side - CONV_MAX_FEATHER / side);
}

static ConvBox
blocks_touched (ConvBox box)
{
  return (ConvBox) { block_at (box.left, CONV_BLOCK_WIDTH),
    block_at (box.top, CONV_BLOCK_HEIGHT),
    block_at (box.right, CONV_BLOCK_WIDTH),
    block_at (box.bottom, CONV_BLOCK_HEIGHT) };
}

static ConvBox
intersect (ConvBox a, ConvBox b)
{
  return (ConvBox) { MAX (a.left, b.left), MAX (a.top, b.top),
    MIN (a.right, b.right), MIN (a.bottom, b.bottom) };
}

static ConvBox
cut_to_block (ConvBox box, gint x, gint y)
{
  const gint left = x * CONV_BLOCK_WIDTH;
  const gint top = y * CONV_BLOCK_HEIGHT;

  return intersect (box,
      (ConvBox) { (gint16) left, (gint16) top,
          (gint16) (left + CONV_BLOCK_WIDTH - 1),
          (gint16) (top + CONV_BLOCK_HEIGHT - 1) });
}

static Block *
find_block (const Grid *grid, gint x, gint y)
{
  const ConvBox range = grid->range;

  return &grid->blocks[(y - range.top) * (range.right - range.left + 1) +
      (x - range.left)];
}

static guint32
rows_of (ConvBox box)
{
  return ALL_ROWS >> (CONV_BLOCK_HEIGHT - 1 - (box.bottom - box.top))
      << (box.top & (CONV_BLOCK_HEIGHT - 1));
}

static gboolean
have_same_columns (ConvBox a, ConvBox b)
{
  return a.left == b.left && a.right == b.right;
}

static gboolean
is_solid (const Grid *grid, gint x, gint y)
{
  return find_block (grid, x, y)->full_rows ==
      rows_of (cut_to_block (grid->bounds, x, y));
}

static void
note_full_rows (Grid *grid, ConvBox run, gint x, gint y)
{
  if (have_same_columns (run, cut_to_block (grid->bounds, x, y)))
    find_block (grid, x, y)->full_rows |= rows_of (run);
}

/* A run that continues the block's last one downwards joins it. */
static void
link_run (Grid *grid, ConvBox run, gint x, gint y)
{
  Block *block = find_block (grid, x, y);
  ConvBox *last = block->last
      ? &g_array_index (grid->links, Link, block->last - 1).run
      : NULL;
  const Link link = { run, block->last };

  if (is_solid (grid, x, y))
    return;
  if (last && have_same_columns (*last, run) && run.top >= last->top &&
      run.top <= last->bottom + 1) {
    last->bottom = MAX (last->bottom, run.bottom);
    return;
  }
  g_array_append_val (grid->links, link);
  block->last = grid->links->len;
  grid->mask->has_overflowed |=
      grid->mask->details->len + grid->links->len > CONV_MASK_MAX_RUNS;
}

/* Calls `func` with each run's share of each block. */
static inline void
each_share (Grid *grid, const GArray *runs,
    void (*func) (Grid *grid, ConvBox run, gint x, gint y))
{
  for (guint i = 0; i < runs->len && !grid->mask->has_overflowed; i++) {
    const ConvBox run =
        intersect (g_array_index (runs, ConvBox, i), grid->bounds);
    const ConvBox range = blocks_touched (run);

    if (run.left > run.right || run.top > run.bottom)
      continue;
    for (gint y = range.top; y <= range.bottom; y++) {
      for (gint x = range.left; x <= range.right; x++)
        func (grid, cut_to_block (run, x, y), x, y);
    }
  }
}

static ConvBox
box_union (ConvBox a, ConvBox b)
{
  return (ConvBox) { MIN (a.left, b.left), MIN (a.top, b.top),
    MAX (a.right, b.right), MAX (a.bottom, b.bottom) };
}

/* It widens the shape's last part instead, if that is a box that ends where
 * this one starts. */
static void
add_box (ConvMask *mask, ConvBox box)
{
  ConvPart *last = mask->parts->len > 0
      ? &g_array_index (mask->parts, ConvPart, mask->parts->len - 1)
      : NULL;

  if (last && last->shape == mask->n_shapes - 1 &&
      last->kind == CONV_PART_BOX && last->box.right + 1 == box.left &&
      last->box.top == box.top && last->box.bottom == box.bottom)
    last->box.right = box.right;
  else
    conv_mask_add_part (mask, CONV_PART_BOX, box);
}

static void
add_linked_runs (const Grid *grid, const Block *block)
{
  const Link *links = (const Link *) grid->links->data;
  ConvMask *mask = grid->mask;
  ConvBox bounds = links[block->last - 1].run;
  ConvPartDetail detail = { 0 };

  for (guint at = block->last; at; at = links[at - 1].previous) {
    bounds = box_union (bounds, links[at - 1].run);
    detail.count++;
  }
  if (detail.count == 1) {
    add_box (mask, bounds);
    return;
  }
  conv_mask_add_part (mask, CONV_PART_RUNS, bounds);
  g_array_append_val (mask->details, detail);
  for (guint at = block->last; at; at = links[at - 1].previous)
    g_array_append_val (mask->details, links[at - 1].run);
}

static void
add_blocks (const Grid *grid)
{
  for (gint y = grid->range.top; y <= grid->range.bottom; y++) {
    for (gint x = grid->range.left; x <= grid->range.right; x++) {
      if (is_solid (grid, x, y))
        add_box (grid->mask, cut_to_block (grid->bounds, x, y));
      else if (find_block (grid, x, y)->last)
        add_linked_runs (grid, find_block (grid, x, y));
    }
  }
}

void
conv_mask_add_runs (ConvMask *mask, ConvBox bounds, const GArray *runs)
{
  if (runs->len == 0 || mask->has_overflowed)
    return;

  const ConvBox range = blocks_touched (bounds);
  g_autofree Block *blocks = g_new0 (Block,
      (gsize) (range.right - range.left + 1) * (range.bottom - range.top + 1));
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (Link));
  Grid grid = { mask, bounds, range, blocks, links };

  each_share (&grid, runs, note_full_rows);
  each_share (&grid, runs, link_run);
  conv_mask_add_shape (mask, &bounds);
  add_blocks (&grid);
}

void
conv_runs_append (ConvMask *mask, GArray *runs, ConvBox run)
{
  mask->has_overflowed |= runs->len == CONV_MASK_MAX_RUNS;
  if (!mask->has_overflowed)
    g_array_append_val (runs, run);
}
