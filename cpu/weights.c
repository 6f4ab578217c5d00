/* SPDX-License-Identifier: MIT */

#include "cpu/weights.h"

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

G_STATIC_ASSERT (TILE_WIDTH % CONV_BLEND_GRID == 0);
G_STATIC_ASSERT (TILE_HEIGHT % CONV_BLEND_GRID == 0);

void
conv_near_find (ConvNear *near, const ConvNear *candidates, ConvBox tile)
{
  near->count = 0;
  near->bound = candidates->bound;
  for (guint i = 0; i < candidates->count; i++)
    near->bound =
        conv_min (near->bound, conv_box_farthest (candidates->boxes[i], tile));
  for (guint i = 0; i < candidates->count; i++) {
    if (conv_box_nearest (candidates->boxes[i], tile) < near->bound)
      near->boxes[near->count++] = candidates->boxes[i];
  }
}

static void
approach_box (
    gint distances[TILE_HEIGHT][TILE_WIDTH], ConvBox box, ConvBox tile)
{
  gint across[TILE_WIDTH];

  for (gint i = 0; i < TILE_WIDTH; i++) {
    const gint x = conv_min (tile.left + i, tile.right);

    across[i] = conv_squared_gap (box.left, box.right, x, x);
  }
  for (gint y = 0; y < TILE_HEIGHT; y++) {
    const gint down =
        conv_squared_gap (box.top, box.bottom, tile.top + y, tile.top + y);

    for (gint x = 0; x < TILE_WIDTH; x++)
      distances[y][x] = conv_min (distances[y][x], across[x] + down);
  }
}

void
conv_near_weigh (gfloat weights[TILE_HEIGHT][TILE_WIDTH],
    ConvWeighting weighting, const ConvNear *near, ConvBox tile)
{
  gint distances[TILE_HEIGHT][TILE_WIDTH];

  for (gint y = 0; y < TILE_HEIGHT; y++) {
    for (gint x = 0; x < TILE_WIDTH; x++)
      distances[y][x] = near->bound;
  }
  for (guint i = 0; i < near->count; i++)
    approach_box (distances, near->boxes[i], tile);
  for (gint y = 0; y < TILE_HEIGHT; y++) {
    for (gint x = 0; x < TILE_WIDTH; x++)
      weights[y][x] = conv_blend_weight (&weighting, distances[y][x]);
  }
}

static void
weigh_tile (ConvWeightPlane plane, const ConvWeighting *weighting,
    const ConvNear *near, ConvBox tile)
{
  const ConvRect part = conv_weight_plane_part (&plane, tile);
  const gfloat even = conv_blend_weight (weighting, near->bound);
  const gboolean is_even = near->count == 0;
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];

  if (!is_even)
    conv_near_weigh (weights, *weighting, near, tile);
  for (gint y = part.y; y < part.y + part.height; y++) {
    gfloat *row = (gfloat *) plane.data + (y - plane.window.y) * plane.pitch +
        (part.x - plane.window.x);

    for (gint i = 0; i < part.width; i++) {
      row[i] = is_even ? even
                       : conv_weight_plane_value (&plane, tile,
                             (gfloat *) weights, TILE_WIDTH, part.x + i, y);
    }
  }
}

void
conv_cpu_weigh (const ConvMask *mask, const ConvWeightPlane *plane)
{
  const ConvWeighting *weighting = &mask->weighting;
  const ConvRect pixels = conv_rect_round_out (
      conv_weight_plane_pixels (plane), (ConvSize) { TILE_WIDTH, TILE_HEIGHT });
  const ConvNear all = conv_near_all (mask);
  g_autofree ConvBox *room = g_new (ConvBox, 2 * (gsize) all.count + 1);
  ConvNear in_band = { .boxes = room };
  ConvNear near = { .boxes = room + all.count };

  for (gint y = pixels.y; y < pixels.y + pixels.height; y += TILE_HEIGHT) {
    conv_near_find (&in_band, &all,
        conv_blend_tile (weighting, pixels.x, y, pixels.width, TILE_HEIGHT));
    for (gint x = pixels.x; x < pixels.x + pixels.width; x += TILE_WIDTH) {
      const ConvBox tile =
          conv_blend_tile (weighting, x, y, TILE_WIDTH, TILE_HEIGHT);

      conv_near_find (&near, &in_band, tile);
      weigh_tile (*plane, weighting, &near, tile);
    }
  }
}
