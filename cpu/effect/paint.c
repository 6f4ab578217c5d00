/* SPDX-License-Identifier: MIT */

/* A tile is painted shape by shape, so that whole rows have the same cells. */

#include "cpu/effect/paint.h"

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT
#define MAX_SAMPLES (TILE_WIDTH * CONV_MAX_CHANNELS) /* in a row of a plane */

typedef ConvClaim Claims[TILE_HEIGHT][TILE_WIDTH];

/* One shape in one plane of a tile. */
typedef struct {
  const ConvMeansJob *job;
  const ConvBlendPlane *plane;
  const ConvCellGrid *grid; /* NULL for `fill` */
  ConvBox tile;
  gint shape;
  gint count; /* of the samples in a row */

  /* For each of those. */
  guint8 channels[MAX_SAMPLES];
  guint8 pixels[MAX_SAMPLES]; /* its first one, in the tile */
  ConvBetween columns[MAX_SAMPLES];
  gfloat upper[MAX_SAMPLES], lower[MAX_SAMPLES]; /* in the last rows of cells */
} Brush;

static void
locate_channel (Brush *brush, gint index, ConvRect bytes)
{
  const ConvPaint *paint = brush->job->paint;
  const ConvEffectChannel *channel = &paint->channels[index];
  const gint size = conv_sample_bytes (&brush->plane->coding);
  const gint step = channel->step / size;
  const ConvCellAxis across = brush->grid
      ? conv_grid_across (paint, brush->grid, index)
      : (ConvCellAxis) { 0 };
  gint x = bytes.x / channel->step;

  for (gint i = channel->offset / size; i < brush->count; i += step, x++) {
    brush->channels[i] = (guint8) index;
    brush->pixels[i] = (guint8) ((x << channel->x_shift) - brush->tile.left);
    brush->upper[i] = brush->lower[i] = channel->fill;
    if (brush->grid)
      brush->columns[i] = conv_cell_locate (across, x, paint->effect.kind);
  }
}

static void
read_cells (Brush *brush, ConvBetween rows)
{
  for (gint i = 0; i < brush->count; i++) {
    brush->upper[i] = conv_cell_read (brush->job->means, brush->grid,
        brush->columns[i], rows.first, brush->channels[i]);
    brush->lower[i] = conv_cell_read (brush->job->means, brush->grid,
        brush->columns[i], rows.next, brush->channels[i]);
  }
}

/* A sample that another shape has won gets 0. */
static void
find_weights (
    gfloat *weights, const Brush *brush, const ConvClaim *claims, gint y)
{
  const ConvEffectChannel *channels = brush->job->paint->channels;
  const ConvBlendRows rows = conv_blend_rows (brush->plane, brush->tile, y);

  for (gint i = 0; i < brush->count; i++) {
    const ConvClaim claim = conv_claim_of_sample (claims + brush->pixels[i],
        TILE_WIDTH, rows, channels[brush->channels[i]].x_shift);

    weights[i] = conv_claim_shape (claim) == brush->shape
        ? conv_claim_weight (claim)
        : 0;
  }
}

/* These two are inlined so that `size`, the bytes of a sample, is a constant.
 */
static inline __attribute__ ((always_inline)) void
cover_row (const Brush *brush, guint8 *restrict out, gfloat share, gint size)
{
  const ConvCoding coding = brush->plane->coding;
  const gsize count = brush->count;

  for (gsize i = 0; i < count; i++)
    conv_write_word (out + i * size, size,
        conv_encode (
            &coding, conv_lerp (brush->upper[i], brush->lower[i], share)));
}

/* Where its weight is above 0, `out` still holds the input. */
static inline __attribute__ ((always_inline)) void
blend_row (const Brush *brush, guint8 *restrict out, gfloat share,
    const gfloat *weights, gint size)
{
  const ConvCoding coding = brush->plane->coding;
  const gsize count = brush->count;

  for (gsize i = 0; i < count; i++) {
    const gint in = conv_read_word (out + i * size, size);
    const gint word = conv_paint_word (&coding, weights[i],
        conv_lerp (brush->upper[i], brush->lower[i], share), in);

    conv_write_word (out + i * size, size, weights[i] > 0 ? word : in);
  }
}

static void
paint_row (
    const Brush *brush, const ConvClaim *claims, ConvRect bytes, gfloat share)
{
  const ConvBlendPlane *plane = brush->plane;
  const gboolean has_bytes = plane->coding.type == CONV_SAMPLE_U8;
  guint8 *out = plane->out + bytes.y * plane->out_stride + bytes.x;
  gfloat weights[MAX_SAMPLES];

  if (claims)
    find_weights (weights, brush, claims, bytes.y);
  if (claims && has_bytes)
    blend_row (brush, out, share, weights, 1);
  else if (claims)
    blend_row (brush, out, share, weights, 2);
  else if (has_bytes)
    cover_row (brush, out, share, 1);
  else
    cover_row (brush, out, share, 2);
}

static void
paint_plane (Brush *brush, gint index, const ConvClaim *claims)
{
  const ConvPaint *paint = brush->job->paint;
  ConvRect bytes = conv_tile_bytes (&paint->blend.planes[index], brush->tile);
  ConvBetween rows = { -1 };

  if (conv_rect_is_empty (bytes))
    return;
  brush->plane = &paint->blend.planes[index];
  brush->count = bytes.width / conv_sample_bytes (&brush->plane->coding);
  for (gint i = 0; i < paint->n_channels; i++) {
    if (paint->channels[i].plane == index)
      locate_channel (brush, i, bytes);
  }
  for (; bytes.height > 0; bytes.y++, bytes.height--) {
    const gint before = rows.first;

    if (brush->grid)
      rows = conv_cell_locate (conv_grid_down (paint, brush->grid, index),
          bytes.y, paint->effect.kind);
    if (rows.first != before)
      read_cells (brush, rows);
    paint_row (brush, claims, bytes, rows.share);
  }
}

/* Without `claims` the shape has the whole tile, at weight 1. */
static void
paint_shape (
    const ConvMeansJob *job, gint shape, const ConvClaim *claims, ConvBox tile)
{
  const GArray *grids = job->cells->grids;
  Brush brush; /* not zeroed, which would take as long as a few rows */

  brush.job = job;
  brush.grid =
      grids->len > 0 ? &g_array_index (grids, ConvCellGrid, shape) : NULL;
  brush.tile = tile;
  brush.shape = shape;
  for (gint i = 0; i < job->paint->blend.n_planes; i++)
    paint_plane (&brush, i, claims);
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
paint_claimed (const ConvMeansJob *job, const ConvNear *near, ConvBox tile)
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
  conv_tile_copy_input (&job->paint->blend, tile);
  if (is_covered)
    paint_shape (job, near->owner, (ConvClaim *) claims, tile);
  for (guint i = 0; i < near->count; i += parts_of_shape (near, i).count)
    paint_shape (job, near->parts[i].shape, (ConvClaim *) claims, tile);
}

void
conv_cpu_paint_tile (gconstpointer job, const ConvNear *near, ConvBox tile)
{
  if (near->count > 0)
    paint_claimed (job, near, tile);
  else
    paint_shape (job, MAX (near->owner, 0), NULL, tile);
}
