/* SPDX-License-Identifier: MIT */

#include "core/effect/cells.h"

typedef struct {
  ConvBox box;
  guint number; /* in the mask */
} Shape;

static gint16
cut (gint position, gint length)
{
  return (gint16) CLAMP (position, 0, length - 1);
}

/* A shape of which only the feather is in the frame gets the nearest pixels. */
static ConvBox
cut_to_frame (ConvBox box, const ConvWeighting *frame)
{
  return (ConvBox) { cut (box.left, frame->width), cut (box.top, frame->height),
    cut (box.right, frame->width), cut (box.bottom, frame->height) };
}

static gint
area_of (ConvBox box)
{
  return (box.right - box.left + 1) * (box.bottom - box.top + 1);
}

static gint
compare_areas (gconstpointer a, gconstpointer b)
{
  return area_of (((const Shape *) a)->box) -
      area_of (((const Shape *) b)->box);
}

/* The sort is stable, so of equal boxes the later one wins. Returns the boxes.
 */
static GArray *
number_by_area (ConvMask *mask)
{
  GArray *boxes = conv_mask_list_bounds (mask);
  g_autoptr (GArray) shapes =
      g_array_sized_new (FALSE, FALSE, sizeof (Shape), boxes->len);
  g_autofree gint *ranks = g_new0 (gint, boxes->len + 1);

  for (guint i = 0; i < boxes->len; i++) {
    const Shape shape = {
      cut_to_frame (g_array_index (boxes, ConvBox, i), &mask->weighting), i
    };

    g_array_append_val (shapes, shape);
  }
  g_array_sort (shapes, compare_areas);
  for (guint i = 0; i < boxes->len; i++) {
    const Shape *shape = &g_array_index (shapes, Shape, i);

    g_array_index (boxes, ConvBox, i) = shape->box;
    ranks[shape->number] = (gint) i;
  }
  for (guint i = 0; i < mask->parts->len; i++) {
    ConvPart *part = &g_array_index (mask->parts, ConvPart, i);

    part->shape = ranks[part->shape];
  }
  return boxes;
}

/* Returns its box, which is the frame. */
static GArray *
make_one_shape (ConvMask *mask)
{
  const ConvBox frame = conv_blend_tile (
      &mask->weighting, 0, 0, CONV_MASK_MAX_SIDE, CONV_MASK_MAX_SIDE);

  for (guint i = 0; i < mask->parts->len; i++)
    g_array_index (mask->parts, ConvPart, i).shape = 0;
  return g_array_append_val (g_array_new (FALSE, FALSE, sizeof frame), frame);
}

static gint
find_most_rows (const ConvCells *cells)
{
  gint most = 0;

  for (guint i = 0; i < cells->boxes->len; i++) {
    const ConvBox box = g_array_index (cells->boxes, ConvBox, i);

    most = MAX (most, box.bottom - box.top + 1);
  }
  return most + cells->mask->weighting.feather + 2 * CONV_BLEND_GRID;
}

/* With `fill` all shapes give the same value, and it reads no other rows. */
ConvCells *
conv_cells_new (const ConvEffect *effect, const ConvMask *mask, ConvSize frame)
{
  static const ConvRegions everywhere = { .region = CONV_REGION_OUTSIDE };
  const gboolean fills = effect->kind == CONV_EFFECT_FILL;
  ConvCells *cells = g_atomic_rc_box_new (ConvCells);

  cells->effect = *effect;
  cells->mask =
      mask ? conv_mask_copy (mask) : conv_mask_new (&everywhere, frame);
  cells->boxes = fills || cells->mask->weighting.is_outside
      ? make_one_shape (cells->mask)
      : number_by_area (cells->mask);
  cells->most_rows = fills ? 0 : find_most_rows (cells);
  return cells;
}

ConvCells *
conv_cells_ref (ConvCells *cells)
{
  return g_atomic_rc_box_acquire (cells);
}

static void
cells_clear (gpointer data)
{
  ConvCells *cells = data;

  g_array_unref (cells->boxes);
  conv_mask_unref (cells->mask);
}

void
conv_cells_unref (ConvCells *cells)
{
  g_atomic_rc_box_release_full (cells, cells_clear);
}

/* From 0 to 1, or from -0.5 to 0.5 for chroma. A byte of padding is filled like
 * an opaque alpha. */
static gdouble
fill_signal (const ConvLayout *layout, gint channel, guint32 argb)
{
  const gdouble rgb[] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0,
    (argb & 255) / 255.0 };
  const gdouble luma = layout->kr * rgb[0] +
      (1 - layout->kr - layout->kb) * rgb[1] + layout->kb * rgb[2];

  if (layout->components[channel].role == CONV_ROLE_ALPHA)
    return (argb >> 24) / 255.0;
  if (conv_layout_channels (layout) >= 3 &&
      layout->components[1].role == CONV_ROLE_LIGHT)
    return channel < 3 ? rgb[channel] : 1;
  if (channel == 0)
    return luma;
  return channel == 1 ? (rgb[2] - luma) / (2 - 2 * layout->kb)
                      : (rgb[0] - luma) / (2 - 2 * layout->kr);
}

static void
add_channel (ConvPaint *paint, const ConvLayout *layout, gint index)
{
  const ConvComponent *component = &layout->components[index];
  const ConvCoding *coding = &component->coding;
  const gdouble fill = coding->zero +
      coding->range * fill_signal (layout, index, paint->effect.color);
  ConvBlendPlane *plane = &paint->blend.planes[component->plane];

  paint->channels[index] = (ConvEffectChannel) {
    .plane = component->plane,
    .offset = component->offset,
    .step = component->step,
    .x_shift = component->grid.x_shift,
    .fill = (gfloat) CLAMP (fill, 0, coding->max),
  };
  plane->coding.zero = 0;
  for (gint byte = component->offset; byte < plane->unit.bytes;
      byte += component->step)
    paint->channel_at[component->plane] |= (guint32) index << 4 * byte;
}

ConvPaint
conv_cells_bind (const ConvCells *cells, const ConvLayout *layout,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels)
{
  ConvPaint paint = {
    .blend = conv_mask_bind (cells->mask, layout, in, out, pixels),
    .effect = cells->effect,
    .n_channels = conv_layout_channels (layout),
  };

  for (gint i = 0; i < paint.n_channels; i++)
    add_channel (&paint, layout, i);
  return paint;
}

ConvBox
conv_cells_surroundings (const ConvCells *cells, ConvRect pixels)
{
  const gint margin = cells->mask->weighting.feather + CONV_BLEND_GRID;

  return (ConvBox) { (gint16) (pixels.x - margin), (gint16) (pixels.y - margin),
    (gint16) (pixels.x + pixels.width - 1 + margin),
    (gint16) (pixels.y + pixels.height - 1 + margin) };
}
