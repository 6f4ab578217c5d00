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

/* Rows without a gap between them are copied faster as one. */
static void
copy_bytes (const ConvBlendPlane *plane, ConvRect bytes)
{
  const gboolean are_joined =
      plane->in_stride == bytes.width && plane->out_stride == bytes.width;
  const gint rows = are_joined ? bytes.height : 1;

  for (gint y = bytes.y; bytes.width > 0 && y < bytes.y + bytes.height;
      y += rows)
    memcpy (plane->out + y * plane->out_stride + bytes.x,
        plane->in + y * plane->in_stride + bytes.x, (gsize) bytes.width * rows);
}

static void
copy_input (const ConvBlend *blend, gint left, gint right, gint top)
{
  for (gint i = 0; i < blend->n_planes; i++)
    copy_bytes (
        &blend->planes[i], find_bytes (&blend->planes[i], left, right, top));
}

ConvRect
conv_tile_bytes (const ConvBlendPlane *plane, ConvBox tile)
{
  return find_bytes (
      plane, tile.left, conv_round_up (tile.right + 1, TILE_WIDTH), tile.top);
}

/* In a plane of chroma alone, all samples of a unit have one weight. It is
 * inlined so that their number is a constant. */
static inline __attribute__ ((always_inline)) void
weigh_chroma (
    gfloat *restrict room, ConvBlendCursor at, gsize units, gsize samples)
{
  for (gsize i = 0; i < units; i++) {
    const gfloat weight =
        conv_larger (conv_larger (at.upper[2 * i], at.lower[2 * i]),
            conv_larger (at.upper[2 * i + 1], at.lower[2 * i + 1]));

    for (gsize j = 0; j < samples; j++)
      room[i * samples + j] = weight;
  }
}

const gfloat *
conv_tile_sample_weights (const ConvBlendPlane *plane, ConvBox tile,
    const gfloat *weights, ConvRect bytes, gfloat *room)
{
  const gint size = conv_sample_bytes (&plane->coding);
  const gint count = size == 1 ? bytes.width : bytes.width / 2;
  ConvBlendCursor at =
      conv_blend_cursor (plane, tile, weights, TILE_WIDTH, bytes.x, bytes.y);

  if (plane->unit.bytes == size && plane->unit.shift == 0)
    return at.upper;
  if (plane->unit.bytes == size) {
    weigh_chroma (room, at, count, 1);
  } else if (plane->unit.bytes == 2 * size && plane->unit.shift == 1) {
    weigh_chroma (room, at, count / 2, 2);
  } else {
    for (gint i = 0; i < count; i++)
      room[i] = conv_blend_advance (&at, size);
  }
  return room;
}

/* Finishes the tile at `x`, and those after it that can join it. Returns where
 * they end, or `x` if its weight is 0. */
static gint
visit_tiles (const ConvTileWalk *walk, ConvNearSearch *search, gint x, gint top)
{
  const ConvWeighting *weighting = &walk->blend->weighting;
  const gint limit = MIN (x + CONV_WIDEST_TILE, weighting->width);
  const ConvNear near = *conv_near_find (
      search, conv_blend_tile (weighting, x, top, TILE_WIDTH, TILE_HEIGHT));
  gint end = x + TILE_WIDTH;

  if (conv_near_is_even (&near, 0))
    return x;
  for (; near.count == 0 && end < limit; end += TILE_WIDTH) {
    const ConvNear *next = conv_near_find (
        search, conv_blend_tile (weighting, end, top, TILE_WIDTH, TILE_HEIGHT));

    if (!conv_near_is_even (next, 1) || next->owner != near.owner)
      break;
  }
  walk->func (walk->data, &near,
      conv_blend_tile (weighting, x, top, end - x, TILE_HEIGHT));
  return end;
}

/* An effect is written faster over a copy of the whole band, which is then in
 * the cache, than between the copied parts. */
static gboolean
walk_band (const ConvTileWalk *walk, gint top, GError **error)
{
  const ConvWeighting *weighting = &walk->blend->weighting;
  const gint end = conv_round_up (weighting->width, TILE_WIDTH);
  g_auto (ConvNearSearch) search = { 0 };
  gint clear_from = 0; /* tiles of weight 0 are copied together */

  conv_near_search_init (&search, walk->mask, walk->is_effect);
  conv_near_enter_band (
      &search, conv_blend_tile (weighting, 0, top, end, TILE_HEIGHT));
  if (walk->is_effect && !conv_near_is_even (&search.in_band, 1))
    copy_input (walk->blend, 0, end, top);
  for (gint x = conv_near_skip_clear (&search, 0); x < end;
      x = conv_near_skip_clear (&search, MAX (x + TILE_WIDTH, clear_from))) {
    const gint visited = visit_tiles (walk, &search, x, top);

    if (visited == x)
      continue;
    if (!conv_stop_check (walk->stop, error))
      return FALSE;
    if (!walk->is_effect)
      copy_input (walk->blend, clear_from, x, top);
    clear_from = visited;
  }
  if (!walk->is_effect)
    copy_input (walk->blend, clear_from, end, top);
  return conv_stop_check (walk->stop, error);
}

typedef struct {
  const ConvTileWalk *walk;
  gint first;
} Bands;

static gboolean
run_band (gpointer data, gint index, gint thread, GError **error)
{
  const Bands *bands = data;

  return walk_band (bands->walk, (bands->first + index) * TILE_HEIGHT, error);
}

gboolean
conv_walk_window (const ConvTileWalk *walk, ConvRect window,
    ConvWorkers *workers, GError **error)
{
  Bands bands = { walk, window.y / TILE_HEIGHT };

  return conv_workers_run (workers,
      conv_cells_touched (window.y, window.y + window.height, TILE_HEIGHT),
      run_band, &bands, error);
}
