/* SPDX-License-Identifier: MIT */

/* Kernels read the bitmap itself. The parts only say in which blocks of the
 * frame it is all 0, all 255, or neither. */

#include "core/region/bitmap.h"

#include <string.h>

#include "core/picture/span.h"
#include "core/region/runs.h"

/* The AND and the OR of some rows, for each column of the bitmap. */
typedef struct {
  guint8 *all, *any;
} Summary;

/* The bitmap's positions that pixels first..last read, on one axis. */
static ConvSpan
find_read (gint first, gint last, gint frame_length, gint length)
{
  return (ConvSpan) { conv_bitmap_locate (first, frame_length, length).first,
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

static ConvPartKind
find_kind (ConvSpan columns, Summary summary, gboolean *is_clear)
{
  guint8 all = G_MAXUINT8;
  guint8 any = 0;

  for (gint x = columns.begin; x < columns.end; x++) {
    all &= summary.all[x];
    any |= summary.any[x];
  }
  *is_clear = any == 0;
  return all == G_MAXUINT8 ? CONV_PART_OPAQUE : CONV_PART_BITMAP;
}

/* `bounds` hold all weights above 0. */
static void
add_blocks (ConvMask *mask, ConvBox bounds, Summary summary)
{
  const ConvWeighting *frame = &mask->weighting;
  const ConvBitmapView *bitmap = &mask->bitmap;
  const gint left = bounds.left & -CONV_BLOCK_WIDTH;
  const gint top = bounds.top & -CONV_BLOCK_HEIGHT;
  ConvSpan columns[CONV_MASK_MAX_SIDE / CONV_BLOCK_WIDTH];

  for (gint y = top; y <= bounds.bottom; y += CONV_BLOCK_HEIGHT) {
    for (gint x = left; x <= bounds.right; x += CONV_BLOCK_WIDTH) {
      const ConvBox block =
          conv_blend_tile (frame, x, y, CONV_BLOCK_WIDTH, CONV_BLOCK_HEIGHT);
      ConvSpan *read = &columns[x / CONV_BLOCK_WIDTH];
      gboolean is_clear = FALSE;

      if (y == top)
        *read = find_read (x, block.right, frame->width, bitmap->width);
      if (x == left)
        summarize_rows (bitmap,
            find_read (y, block.bottom, frame->height, bitmap->height),
            summary);

      const ConvPartKind kind = find_kind (*read, summary, &is_clear);

      if (!is_clear)
        conv_mask_add_block (mask, kind, block);
    }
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
  conv_mask_add_shape (mask, bounds);
  add_blocks (mask, bounds, summary);
}
