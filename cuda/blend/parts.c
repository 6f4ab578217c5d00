/* SPDX-License-Identifier: MIT */

#include "cuda/blend/parts.h"

#include <string.h>

#include "core/region/tiles.h"

G_STATIC_ASSERT (
    CONV_MASK_MAX_SIDE <= CONV_BLEND_TILE_WIDTH << CONV_BLEND_COLUMN_BITS);
G_STATIC_ASSERT (
    CONV_MASK_MAX_SIDE <= CONV_BLEND_TILE_HEIGHT << CONV_BLEND_ROW_BITS);

static gboolean
update_bitmap (ConvCudaParts *parts, const ConvCudaDevice *device,
    const ConvMask *mask, GError **error)
{
  if (mask->codes && mask->codes != parts->codes) {
    g_clear_pointer (&parts->codes, g_bytes_unref);
    if (!conv_cuda_upload_send (&parts->bitmap, device, mask->bitmap.codes,
            g_bytes_get_size (mask->codes), error))
      return FALSE;
    parts->codes = g_bytes_ref (mask->codes);
  }
  parts->list.bitmap = mask->bitmap;
  parts->list.bitmap.codes = mask->codes ? parts->bitmap.buffer.data : NULL;
  return TRUE;
}

static gboolean
update_table (ConvCudaParts *parts, const ConvCudaDevice *device,
    const ConvMask *mask, GError **error)
{
  const gsize size = mask->parts->len * sizeof (ConvPart);
  const gsize more = mask->details->len * sizeof (ConvPartDetail);
  g_autofree guint8 *joined = more > 0 ? g_malloc (size + more) : NULL;

  if (joined) {
    memcpy (joined, mask->parts->data, size);
    memcpy (joined + size, mask->details->data, more);
  }
  parts->list.weighting = mask->weighting;
  parts->list.n_parts = (gint) mask->parts->len;
  return conv_cuda_upload_table (&parts->table, device,
      joined ? (gpointer) joined : mask->parts->data, size + more,
      &parts->list.table, error);
}

gboolean
conv_cuda_parts_update (ConvCudaParts *parts, const ConvCudaDevice *device,
    ConvMask *mask, GError **error)
{
  if (mask == parts->mask)
    return TRUE;
  g_clear_pointer (&parts->mask, conv_mask_unref);
  if (!update_bitmap (parts, device, mask, error) ||
      !update_table (parts, device, mask, error))
    return FALSE;
  parts->mask = conv_mask_ref (mask);
  parts->ordered = (ConvRect) { 0 };
  return TRUE;
}

static void
mark_changes (
    guint8 *restrict kinds, const guint8 *restrict earlier, gsize count)
{
  for (gsize i = 0; i < count; i++)
    kinds[i] = kinds[i] == earlier[i] ? kinds[i] : CONV_TILE_ON_EDGE;
}

gint
conv_cuda_list_tiles (const ConvMask *mask, const ConvMask *before,
    ConvRect pixels, ConvBlendTile *list)
{
  if (MAX (mask->parts->len, before ? before->parts->len : 0) >
      CONV_BLEND_MAX_LISTED)
    return 0;

  const gint columns = conv_rect_cells (pixels, conv_cuda_tile_size).width;
  g_autoptr (GByteArray) kinds =
      conv_region_sort_tiles (mask, pixels, conv_cuda_tile_size);
  g_autoptr (GByteArray) earlier = before
      ? conv_region_sort_tiles (before, pixels, conv_cuda_tile_size)
      : NULL;
  guint8 *const first = kinds->data;
  guint8 *const end = first + kinds->len;
  gint count = 0;

  if (earlier)
    mark_changes (first, earlier->data, kinds->len);
  for (guint8 *at = first; (at = memchr (at, CONV_TILE_ON_EDGE, end - at));
      at++) {
    const gint index = (gint) (at - first);

    if (count == CONV_BLEND_MAX_LISTED)
      return 0;
    list[count++] = (ConvBlendTile) { index % columns, index / columns };
  }
  return count;
}

const ConvTileOrder *
conv_cuda_parts_order (
    ConvCudaParts *parts, ConvRect pixels, gint sharers, ConvCudaLaunch *launch)
{
  const ConvRect tiles = conv_rect_cells (pixels, conv_cuda_tile_size);
  ConvTileOrder *order = &parts->order;

  if (memcmp (&tiles, &parts->ordered, sizeof tiles) != 0) {
    parts->ordered = tiles;
    order->left = tiles.x * CONV_BLEND_TILE_WIDTH;
    order->top = tiles.y * CONV_BLEND_TILE_HEIGHT;
    order->n_listed =
        conv_cuda_list_tiles (parts->mask, NULL, pixels, order->listed);
  }
  order->listed_rows = conv_divide_up (order->n_listed * sharers, tiles.width);
  launch->grid[0] = tiles.width;
  launch->grid[1] = order->listed_rows + tiles.height;
  launch->threads = CONV_BLEND_THREADS;
  return order;
}

void
conv_cuda_parts_clear (ConvCudaParts *parts, const ConvCudaDevice *device)
{
  g_clear_pointer (&parts->mask, conv_mask_unref);
  g_clear_pointer (&parts->codes, g_bytes_unref);
  conv_cuda_upload_clear (&parts->table, device);
  conv_cuda_upload_clear (&parts->bitmap, device);
}
