/* SPDX-License-Identifier: MIT */

/* Kernels read the bitmap itself. The parts only say in which blocks of the
 * frame it is all 0, all 255, or neither. */

#include "core/region/bitmap.h"

#include <string.h>

#include "core/picture/span.h"
#include "core/region/runs.h"

static const ConvSize block_size = { CONV_BLOCK_WIDTH, CONV_BLOCK_HEIGHT };

/* The AND and the OR of some rows, for each column of the bitmap. */
typedef struct {
  guint8 *all, *any;
} Summary;

/* The bitmap's positions that a block reads, on one axis. */
static ConvSpan
find_read (gint block, gint side, gint frame_length, gint length)
{
  const gint last = MIN ((block + 1) * side, frame_length) - 1;

  return (
      ConvSpan) { conv_bitmap_locate (block * side, frame_length, length).first,
    conv_bitmap_locate (last, frame_length, length).next + 1 };
}

static void
summarize_rows (const ConvBitmapView *bitmap, ConvSpan rows, Summary summary)
{
  const gint width = bitmap->width;
  guint8 *restrict all = summary.all;
  guint8 *restrict any = summary.any;

  memset (all, G_MAXUINT8, width);
  memset (any, 0, width);
  for (gint y = rows.begin; y < rows.end; y++) {
    const guint8 *codes = bitmap->codes + (gsize) y * width;

    for (gint x = 0; x < width; x++) {
      all[x] &= codes[x];
      any[x] |= codes[x];
    }
  }
}

typedef enum {
  BLOCK_CLEAR,
  BLOCK_MIXED,
  BLOCK_OPAQUE,
} BlockKind;

static BlockKind
find_kind (ConvSpan columns, Summary summary)
{
  const BlockKind kind =
      summary.any[(guint) columns.begin] ? BLOCK_OPAQUE : BLOCK_CLEAR;
  const guint8 *codes = kind == BLOCK_OPAQUE ? summary.all : summary.any;

  for (guint x = columns.begin; x < (guint) columns.end; x++) {
    if (codes[x] != (kind == BLOCK_OPAQUE ? G_MAXUINT8 : 0))
      return BLOCK_MIXED;
  }
  return kind;
}

/* Neighbours of one kind become one part. `band` is the shape's pixels in one
 * row of blocks, and `columns` are those that each block reads. */
static void
add_band (
    ConvMask *mask, ConvRect band, const ConvSpan *columns, Summary summary)
{
  const ConvRect blocks = conv_rect_cells (band, block_size);

  for (gint first = 0, end = 0; first < blocks.width; first = end) {
    const BlockKind kind = find_kind (columns[first], summary);

    end = first + 1;
    while (end < blocks.width && find_kind (columns[end], summary) == kind)
      end++;

    const ConvRect own = conv_rect_intersect (band,
        (ConvRect) { (blocks.x + first) * CONV_BLOCK_WIDTH, band.y,
            (end - first) * CONV_BLOCK_WIDTH, band.height });

    if (kind != BLOCK_CLEAR)
      conv_mask_add_part (mask,
          kind == BLOCK_OPAQUE ? CONV_PART_OPAQUE : CONV_PART_BITMAP,
          conv_blend_tile (
              &mask->weighting, own.x, own.y, own.width, own.height));
  }
}

/* `bounds` hold all weights above 0. */
static void
add_blocks (ConvMask *mask, ConvRect bounds, Summary summary)
{
  const ConvWeighting *frame = &mask->weighting;
  const ConvBitmapView *bitmap = &mask->bitmap;
  ConvRect blocks = conv_rect_cells (bounds, block_size);
  g_autofree ConvSpan *columns = g_new0 (ConvSpan, blocks.width);

  for (gint i = 0; i < blocks.width; i++)
    columns[i] =
        find_read (blocks.x + i, CONV_BLOCK_WIDTH, frame->width, bitmap->width);
  for (; blocks.height > 0; blocks.y++, blocks.height--) {
    summarize_rows (bitmap,
        find_read (blocks.y, CONV_BLOCK_HEIGHT, frame->height, bitmap->height),
        summary);
    add_band (mask,
        conv_rect_intersect (bounds,
            (ConvRect) { bounds.x, blocks.y * CONV_BLOCK_HEIGHT, bounds.width,
                CONV_BLOCK_HEIGHT }),
        columns, summary);
  }
}

/* On one axis, the pixels that read any of the bitmap's positions in `used`. */
static ConvSpan
find_readers (ConvSpan used, gint frame_length, gint length)
{
  /* Twice the centres of the positions just outside, in the frame. */
  const gint before = (2 * used.begin - 1) * frame_length;
  const gint after = (2 * used.end + 1) * frame_length;

  return (ConvSpan) { MAX (before + length, 0) / (2 * length),
    MIN (conv_divide_up (after - length, 2 * length), frame_length) };
}

static gboolean
is_blank (const guint8 *codes, gint count)
{
  return codes[0] == 0 && memcmp (codes, codes + 1, count - 1) == 0;
}

/* Of the weights above 0. Returns FALSE if there is none. */
static gboolean
find_bounds (const ConvMask *mask, Summary summary, ConvBox *bounds)
{
  const ConvBitmapView *bitmap = &mask->bitmap;
  const gsize width = bitmap->width;
  ConvSpan rows = { 0, bitmap->height };
  ConvSpan columns = { 0, bitmap->width };

  while (rows.begin < rows.end &&
      is_blank (bitmap->codes + rows.begin * width, bitmap->width))
    rows.begin++;
  if (rows.begin == rows.end)
    return FALSE;
  while (is_blank (bitmap->codes + (rows.end - 1) * width, bitmap->width))
    rows.end--;
  summarize_rows (bitmap, rows, summary);
  while (!summary.any[columns.begin])
    columns.begin++;
  while (!summary.any[columns.end - 1])
    columns.end--;
  columns = find_readers (columns, mask->weighting.width, bitmap->width);
  rows = find_readers (rows, mask->weighting.height, bitmap->height);
  *bounds = (ConvBox) { (gint16) columns.begin, (gint16) rows.begin,
    (gint16) (columns.end - 1), (gint16) (rows.end - 1) };
  return columns.begin < columns.end && rows.begin < rows.end;
}

void
conv_mask_add_bitmap (ConvMask *mask, const ConvBitmap *bitmap)
{
  const gsize width = bitmap->size.width;
  g_autofree guint8 *room = g_malloc (2 * width);
  const Summary summary = { room, room + width };
  ConvBox bounds;

  mask->codes = g_bytes_ref (bitmap->codes);
  mask->bitmap = (ConvBitmapView) { g_bytes_get_data (bitmap->codes, NULL),
    bitmap->size.width, bitmap->size.height };
  if (!find_bounds (mask, summary, &bounds))
    return;
  conv_mask_add_shape (mask, &bounds);
  add_blocks (mask,
      (ConvRect) { bounds.left, bounds.top, bounds.right + 1 - bounds.left,
          bounds.bottom + 1 - bounds.top },
      summary);
}
