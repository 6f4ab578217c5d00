/* SPDX-License-Identifier: MIT */

/* A tile is painted shape by shape, so that whole rows have the same cells. */

#include "cpu/effect/paint.h"

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

typedef ConvClaim Claims[TILE_HEIGHT][TILE_WIDTH];

/* One shape in a tile. With neither of the pointers it has all of the tile, at
 * weight 1. */
typedef struct {
  ConvBox tile;
  gint shape;
  const gfloat *weights;   /* of the pixels, if it is the only shape there */
  const ConvClaim *claims; /* if it is not */
} Patch;

/* For the first row of `bytes`. A sample that another shape has won gets 0. */
static const gfloat *
weigh_by_claims (const ConvBlendPlane *plane, const Patch *patch,
    ConvRect bytes, gfloat *room)
{
  const ConvBlendUnit unit = plane->unit;
  const ConvBlendRows rows = conv_blend_rows (plane, patch->tile, bytes.y);
  const ConvClaim *claims =
      patch->claims + ((bytes.x / unit.bytes << unit.shift) - patch->tile.left);
  gfloat *weight = room;

  for (gint x = 0; x < bytes.width;
      x += unit.bytes, claims += 1 << unit.shift) {
    for (gint byte = 0; byte < unit.bytes;
        byte += conv_sample_bytes (&plane->coding)) {
      const gint first = unit.first_pixels >> byte & 1;
      const ConvClaim claim = conv_claim_of_sample (claims + first, TILE_WIDTH,
          rows, (unit.last_pixels >> byte & 1) - first);

      *weight++ = conv_claim_shape (claim) == patch->shape
          ? conv_claim_weight (claim)
          : 0;
    }
  }
  return room;
}

static void
paint_plane (const ConvPaintJob *job, const Patch *patch, gint index)
{
  const ConvCellTable *table = job->table;
  const ConvBlendPlane *plane = &table->paint->blend.planes[index];
  const ConvCellRows *rows = conv_cell_table_find (table, patch->shape, index);
  const gint shift = conv_sample_bytes (&plane->coding) - 1;
  ConvRect bytes = conv_tile_bytes (plane, patch->tile);
  ConvPaintRow row = { .coding = plane->coding };
  gfloat room[TILE_WIDTH * CONV_MAX_CHANNELS];

  for (; !conv_rect_is_empty (bytes); bytes.y++, bytes.height--) {
    const ConvBetween at =
        conv_cell_locate (rows->down, bytes.y, table->paint->effect.kind);
    const gint column = (bytes.x - rows->left) >> shift;

    row.upper = conv_cell_table_row (table, rows, at.first) + column;
    row.lower = conv_cell_table_row (table, rows, at.next) + column;
    row.share = at.share;
    if (patch->claims)
      row.weights = weigh_by_claims (plane, patch, bytes, room);
    else if (patch->weights)
      row.weights = conv_tile_sample_weights (
          plane, patch->tile, patch->weights, bytes, room);
    job->dsp->paint (plane->out + bytes.y * plane->out_stride + bytes.x, &row,
        bytes.width >> shift);
  }
}

static void
paint_patch (const ConvPaintJob *job, Patch patch)
{
  for (gint i = 0; i < job->table->paint->blend.n_planes; i++)
    paint_plane (job, &patch, i);
}

/* The parts from `first` on that belong to one shape. */
static ConvNear
parts_of_shape (const ConvNear *near, guint first)
{
  ConvNear own = { .mask = near->mask,
    .parts = near->parts + first,
    .bound = conv_blend_horizon (&near->mask->weighting) };

  while (first + own.count < near->count &&
      own.parts[own.count].shape == own.parts->shape)
    own.count++;
  return own;
}

static void
add_claims (Claims claims, const ConvNear *own, ConvBox tile)
{
  const gint shape = own->parts->shape;
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];

  conv_near_weigh (weights, own, tile);
  for (gint y = 0; y < TILE_HEIGHT; y++) {
    for (gint x = 0; x < TILE_WIDTH; x++)
      claims[y][x] =
          conv_claim_larger (claims[y][x], conv_claim (weights[y][x], shape));
  }
}

static void
paint_claimed (const ConvPaintJob *job, const ConvNear *near, ConvBox tile)
{
  const gboolean is_covered = near->owner != CONV_NO_SHAPE;
  const ConvClaim least = is_covered ? conv_claim (1, near->owner) : 0;
  Claims claims;

  for (gint y = 0; y < TILE_HEIGHT; y++) {
    for (gint x = 0; x < TILE_WIDTH; x++)
      claims[y][x] = least;
  }
  for (guint i = 0; i < near->count;) {
    const ConvNear own = parts_of_shape (near, i);

    add_claims (claims, &own, tile);
    i += own.count;
  }
  if (is_covered)
    paint_patch (
        job, (Patch) { tile, near->owner, .claims = (ConvClaim *) claims });
  for (guint i = 0; i < near->count; i += parts_of_shape (near, i).count)
    paint_patch (job,
        (Patch) { tile, near->parts[i].shape, .claims = (ConvClaim *) claims });
}

void
conv_cpu_paint_tile (gconstpointer data, const ConvNear *near, ConvBox tile)
{
  const ConvPaintJob *job = data;
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];

  if (near->count == 0) {
    paint_patch (job, (Patch) { tile, MAX (near->owner, 0) });
    return;
  }
  if (near->owner != CONV_NO_SHAPE ||
      parts_of_shape (near, 0).count < near->count) {
    paint_claimed (job, near, tile);
    return;
  }
  conv_near_weigh (weights, near, tile);
  paint_patch (job, (Patch) { tile, near->parts->shape, (gfloat *) weights });
}
