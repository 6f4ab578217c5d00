/* SPDX-License-Identifier: MIT */

#include "core/effect/cells.h"

typedef struct {
  ConvBox box;
  guint number; /* in the mask */
} Shape;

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

/* The sort is stable, so of equal boxes the later one wins. */
static void
number_by_area (ConvMask *mask)
{
  const guint count = mask->shapes->len;
  g_autoptr (GArray) shapes =
      g_array_sized_new (FALSE, FALSE, sizeof (Shape), count);
  g_autofree gint *ranks = g_new0 (gint, count + 1);

  for (guint i = 0; i < count; i++) {
    const Shape shape = { g_array_index (mask->shapes, ConvBox, i), i };

    g_array_append_val (shapes, shape);
  }
  g_array_sort (shapes, compare_areas);
  for (guint i = 0; i < count; i++) {
    const Shape *shape = &g_array_index (shapes, Shape, i);

    g_array_index (mask->shapes, ConvBox, i) = shape->box;
    ranks[shape->number] = (gint) i;
  }
  for (guint i = 0; i < mask->parts->len; i++) {
    ConvPart *part = &g_array_index (mask->parts, ConvPart, i);

    part->shape = ranks[part->shape];
  }
}

static void
make_one_shape (ConvMask *mask)
{
  g_array_set_size (mask->shapes, 0);
  conv_mask_add_shape (mask, (ConvBox) { 0, 0, G_MAXINT16, G_MAXINT16 });
  for (guint i = 0; i < mask->parts->len; i++)
    g_array_index (mask->parts, ConvPart, i).shape = 0;
}

/* With `fill` all shapes give the same value. */
static ConvMask *
number_shapes (const ConvEffect *effect, const ConvMask *given, ConvSize frame)
{
  static const ConvRegions everywhere = { .region = CONV_REGION_OUTSIDE };
  ConvMask *mask =
      given ? conv_mask_copy (given) : conv_mask_new (&everywhere, frame);

  if (mask->weighting.is_outside || effect->kind == CONV_EFFECT_FILL)
    make_one_shape (mask);
  else
    number_by_area (mask);
  return mask;
}

static gint
find_most_rows (const ConvMask *mask)
{
  gint most = 0;

  for (guint i = 0; i < mask->shapes->len; i++) {
    const ConvBox box = g_array_index (mask->shapes, ConvBox, i);

    most = MAX (most, box.bottom - box.top + 1);
  }
  return most + mask->weighting.feather + 2 * CONV_BLEND_GRID;
}

ConvCells *
conv_cells_new (const ConvEffect *effect, const ConvMask *mask, ConvSize frame)
{
  ConvCells *cells = g_atomic_rc_box_new0 (ConvCells);

  cells->effect = *effect;
  cells->mask = number_shapes (effect, mask, frame);
  if (effect->kind != CONV_EFFECT_FILL)
    cells->most_rows = find_most_rows (cells->mask);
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
  conv_mask_unref (((ConvCells *) data)->mask);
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
