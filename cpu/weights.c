/* SPDX-License-Identifier: MIT */

#include "cpu/weights.h"

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

G_STATIC_ASSERT (TILE_WIDTH % CONV_BLEND_GRID == 0);
G_STATIC_ASSERT (TILE_HEIGHT % CONV_BLEND_GRID == 0);

/* For each pixel of a tile: its distance, and later how much is uncovered. */
typedef gfloat Tile[TILE_HEIGHT][TILE_WIDTH];

static const ConvPartDetail *
details_of (const ConvMask *mask)
{
  return (const ConvPartDetail *) mask->details->data;
}

/* `near` must have room for all candidates. */
static void
narrow_down (ConvNear *near, const ConvNear *candidates, ConvBox tile)
{
  const gint horizon = conv_blend_horizon (&near->mask->weighting);

  near->count = 0;
  near->bound = candidates->bound;
  near->owner = candidates->owner;
  for (guint i = 0; i < candidates->count; i++) {
    const ConvPart *part = &candidates->parts[i];
    const gint farthest =
        conv_part_farthest (part, details_of (near->mask), tile, horizon);

    near->bound = conv_min (near->bound, farthest);
    if (farthest == 0)
      near->owner = conv_max (near->owner, part->shape);
  }
  for (guint i = 0; i < candidates->count; i++) {
    if (conv_part_matters (&candidates->parts[i], tile, horizon, near->bound,
            near->finds_owners ? near->owner : G_MAXINT))
      near->parts[near->count++] = candidates->parts[i];
  }
}

void
conv_near_search_init (
    ConvNearSearch *search, const ConvMask *mask, gboolean finds_owners)
{
  ConvPart *room = g_new (ConvPart, 2 * (gsize) mask->parts->len + 1);

  search->in_band = (ConvNear) { mask, finds_owners, room };
  search->in_tile = (ConvNear) { mask, finds_owners, room + mask->parts->len };
}

void
conv_near_search_clear (ConvNearSearch *search)
{
  g_free (search->in_band.parts);
}

void
conv_near_enter_band (ConvNearSearch *search, ConvBox band)
{
  const ConvMask *mask = search->in_band.mask;
  const ConvNear all = {
    .parts = (gpointer) mask->parts->data,
    .count = mask->parts->len,
    .bound = conv_blend_horizon (&mask->weighting),
    .owner = CONV_NO_SHAPE,
  };

  narrow_down (&search->in_band, &all, band);
}

gint
conv_near_skip_clear (const ConvNearSearch *search, gint x)
{
  const ConvNear *band = &search->in_band;
  const ConvWeighting *weighting = &band->mask->weighting;
  gint first = CONV_MASK_MAX_SIDE;

  if (weighting->is_outside || band->bound == 0)
    return x;
  for (guint i = 0; first > x && i < band->count; i++) {
    const ConvBox box = band->parts[i].box;

    if (box.right + weighting->feather >= x)
      first = conv_min (first, box.left - weighting->feather);
  }
  return conv_max (first & -TILE_WIDTH, x);
}

const ConvNear *
conv_near_find (ConvNearSearch *search, ConvBox tile)
{
  narrow_down (&search->in_tile, &search->in_band, tile);
  return &search->in_tile;
}

static void
approach_box (Tile distances, ConvBox box, ConvBox tile, gint feather)
{
  const gint last = conv_min (box.bottom + feather, tile.bottom);
  gfloat across[TILE_WIDTH];

  for (gint i = 0; i < TILE_WIDTH; i++) {
    const gint x = conv_min (tile.left + i, tile.right);

    across[i] = (gfloat) conv_squared_gap (box.left, box.right, x, x);
  }
  for (gint y = conv_max (box.top - feather, tile.top); y <= last; y++) {
    const gfloat down = (gfloat) conv_squared_gap (box.top, box.bottom, y, y);
    gfloat *row = distances[y - tile.top];

    for (gint x = 0; x < TILE_WIDTH; x++)
      row[x] = conv_smaller (row[x], across[x] + down);
  }
}

static void
approach_runs (Tile distances, const ConvPartDetail *runs, const ConvNear *near,
    ConvBox tile)
{
  for (gint i = 1; i <= runs->count; i++) {
    if (conv_box_nearest (runs[i].run, tile) < near->bound)
      approach_box (
          distances, runs[i].run, tile, near->mask->weighting.feather);
  }
}

/* `columns` are those of the row's pixels. */
static void
approach_outline (gfloat *restrict row, const ConvPartDetail *axes,
    const gint *columns, gint y)
{
  gfloat roots[TILE_WIDTH];

  for (gint i = 0; i < TILE_WIDTH; i++)
    roots[i] = conv_ellipse_start (conv_ellipse_probe (axes, columns[i], y));
  for (gint steps = conv_ellipse_count_steps (axes); steps > 0; steps--) {
    for (gint i = 0; i < TILE_WIDTH; i++)
      roots[i] = conv_ellipse_step (
          conv_ellipse_probe (axes, columns[i], y), roots[i]);
  }
  for (gint i = 0; i < TILE_WIDTH; i++)
    row[i] = conv_smaller (row[i],
        conv_ellipse_distance (
            conv_ellipse_probe (axes, columns[i], y), roots[i]));
}

static void
approach_ellipse (
    Tile distances, const ConvPartDetail *details, ConvBox tile, gint feather)
{
  const ConvPartDetail axes[] = { details[0], details[1] };
  gint columns[TILE_WIDTH];

  for (gint i = 0; i < TILE_WIDTH; i++)
    columns[i] = conv_min (tile.left + i, tile.right);
  for (gint y = tile.top; y <= tile.bottom; y++) {
    gfloat *row = distances[y - tile.top];

    if (feather > 0)
      approach_outline (row, axes, columns, y);
    for (gint i = 0; i < TILE_WIDTH; i++)
      row[i] = conv_ellipse_holds (axes, columns[i], y) ? 0 : row[i];
  }
}

/* Returns whether the bitmap is near too. */
static gboolean
approach_parts (Tile distances, const ConvNear *near, ConvBox tile)
{
  const gint feather = near->mask->weighting.feather;
  gboolean has_bitmap = FALSE;

  for (guint i = 0; i < near->count; i++) {
    const ConvPart *part = &near->parts[i];

    if (part->kind == CONV_PART_BOX)
      approach_box (distances, part->box, tile, feather);
    else if (part->kind == CONV_PART_RUNS)
      approach_runs (
          distances, details_of (near->mask) + part->detail, near, tile);
    else if (part->kind == CONV_PART_ELLIPSE)
      approach_ellipse (
          distances, details_of (near->mask) + part->detail, tile, feather);
    else
      has_bitmap = TRUE;
  }
  return has_bitmap;
}

static void
cover_by_bitmap (Tile uncovered, const ConvMask *mask, ConvBox tile)
{
  const ConvWeighting *frame = &mask->weighting;
  const ConvBitmapView *bitmap = &mask->bitmap;
  ConvBetween columns[TILE_WIDTH];
  ConvBetween read = { -1, -1 };
  gfloat upper[TILE_WIDTH] = { 0 };
  gfloat lower[TILE_WIDTH] = { 0 };

  for (gint x = 0; x < TILE_WIDTH; x++)
    columns[x] = conv_bitmap_locate (
        conv_min (tile.left + x, tile.right), frame->width, bitmap->width);
  for (gint y = tile.top; y <= tile.bottom; y++) {
    const ConvBetween at =
        conv_bitmap_locate (y, frame->height, bitmap->height);
    const gboolean is_read = at.first == read.first && at.next == read.next;
    gfloat *row = uncovered[y - tile.top];

    for (gint x = 0; !is_read && x < TILE_WIDTH; x++) {
      upper[x] = conv_bitmap_read (bitmap, columns[x], at.first);
      lower[x] = conv_bitmap_read (bitmap, columns[x], at.next);
    }
    read = at;
    for (gint x = 0; x < TILE_WIDTH; x++)
      row[x] =
          conv_smaller (row[x], conv_bitmap_uncovered (upper[x], lower[x], at));
  }
}

void
conv_near_weigh (Tile weights, const ConvNear *near, ConvBox tile)
{
  const ConvWeighting weighting = near->mask->weighting;
  gfloat *all = (gfloat *) weights;

  for (gint i = 0; i < TILE_HEIGHT * TILE_WIDTH; i++)
    all[i] = (gfloat) near->bound;

  const gboolean has_bitmap = approach_parts (weights, near, tile);

  /* Without a feather a distance is 0 or 1, and so is its own share. */
  for (gint i = 0; weighting.feather > 0 && i < TILE_HEIGHT * TILE_WIDTH; i++)
    all[i] = conv_blend_uncovered (&weighting, all[i]);
  if (has_bitmap)
    cover_by_bitmap (weights, near->mask, tile);
  for (gint i = 0; i < TILE_HEIGHT * TILE_WIDTH; i++)
    all[i] = conv_blend_weight (&weighting, all[i]);
}

static void
weigh_tile (ConvWeightPlane plane, const ConvNear *near, ConvBox tile)
{
  const ConvRect part = conv_weight_plane_part (&plane, tile);
  const gfloat even =
      conv_blend_weight_at (&near->mask->weighting, near->bound);
  const gboolean is_even = near->count == 0;
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];

  if (!is_even)
    conv_near_weigh (weights, near, tile);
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
  g_auto (ConvNearSearch) search = { 0 };

  conv_near_search_init (&search, mask, FALSE);
  for (gint y = pixels.y; y < pixels.y + pixels.height; y += TILE_HEIGHT) {
    conv_near_enter_band (&search,
        conv_blend_tile (weighting, pixels.x, y, pixels.width, TILE_HEIGHT));
    for (gint x = pixels.x; x < pixels.x + pixels.width; x += TILE_WIDTH) {
      const ConvBox tile =
          conv_blend_tile (weighting, x, y, TILE_WIDTH, TILE_HEIGHT);

      weigh_tile (*plane, conv_near_find (&search, tile), tile);
    }
  }
}
