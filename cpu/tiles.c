/* SPDX-License-Identifier: MIT */

#include "cpu/tiles.h"

#include <string.h>

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

/* The bytes and rows of the window, among a band's pixels left..right-1. */
static ConvRect
find_bytes (const ConvBlendPlane *plane, gint left, gint right, gint top)
{
  const ConvRect window = { plane->left, plane->top, plane->right - plane->left,
    plane->bottom - plane->top };

  return conv_rect_intersect (window,
      (ConvRect) { (left >> plane->unit.shift) * plane->unit.bytes,
          top >> plane->y_shift,
          ((right - left) >> plane->unit.shift) * plane->unit.bytes,
          TILE_HEIGHT >> plane->y_shift });
}

static void
copy_input (const ConvBlend *blend, gint left, gint right, gint top)
{
  for (gint i = 0; i < blend->n_planes; i++) {
    const ConvBlendPlane *plane = &blend->planes[i];
    const ConvRect bytes = find_bytes (plane, left, right, top);

    for (gint y = bytes.y; bytes.width > 0 && y < bytes.y + bytes.height; y++)
      memcpy (plane->out + y * plane->out_stride + bytes.x,
          plane->in + y * plane->in_stride + bytes.x, bytes.width);
  }
}

ConvRect
conv_tile_bytes (const ConvBlendPlane *plane, ConvBox tile)
{
  return find_bytes (plane, tile.left, tile.left + TILE_WIDTH, tile.top);
}

void
conv_tile_copy_input (const ConvBlend *blend, ConvBox tile)
{
  copy_input (blend, tile.left, tile.left + TILE_WIDTH, tile.top);
}

gboolean
conv_walk_band (const ConvTileWalk *walk, gint top, GError **error)
{
  const ConvWeighting *weighting = &walk->blend->weighting;
  const gint end = conv_round_up (weighting->width, TILE_WIDTH);
  g_auto (ConvNearSearch) search = { 0 };
  gint clear_from = 0; /* tiles of weight 0 are copied together */

  conv_near_search_init (&search, walk->mask, walk->finds_owners);
  conv_near_enter_band (
      &search, conv_blend_tile (weighting, 0, top, end, TILE_HEIGHT));
  for (gint x = 0; x < end; x += TILE_WIDTH) {
    const ConvBox tile =
        conv_blend_tile (weighting, x, top, TILE_WIDTH, TILE_HEIGHT);
    const ConvNear *near = conv_near_find (&search, tile);

    if (conv_near_is_even (near, 0))
      continue;
    if (!conv_stop_check (walk->stop, error))
      return FALSE;
    copy_input (walk->blend, clear_from, x, top);
    clear_from = x + TILE_WIDTH;
    walk->func (walk->data, near, tile);
  }
  copy_input (walk->blend, clear_from, end, top);
  return conv_stop_check (walk->stop, error);
}
