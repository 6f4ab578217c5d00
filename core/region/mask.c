/* SPDX-License-Identifier: MIT */

#include "core/region/mask.h"

#include <string.h>

/* So that 10% of 1920, or 0.1 times 30, does not become a pixel more. */
#define SLACK 1e-6

G_STATIC_ASSERT (CONV_MASK_MAX_SIDE + CONV_MAX_FEATHER <= G_MAXINT16);

ConvMask *
conv_mask_new (const ConvRegions *regions, ConvSize frame)
{
  ConvMask *mask = g_atomic_rc_box_new (ConvMask);

  *mask = (ConvMask) {
    .weighting = { .width = frame.width,
        .height = frame.height,
        .feather = regions->feather,
        .is_outside = regions->region == CONV_REGION_OUTSIDE },
    .padding_ratio = regions->padding_ratio,
    .boxes = g_array_new (FALSE, FALSE, sizeof (ConvBox)),
  };
  return mask;
}

ConvMask *
conv_mask_new_plain (const ConvLayout *layout)
{
  static const ConvRegions inside = { .region = CONV_REGION_INSIDE };

  return conv_mask_new (&inside, (ConvSize) { layout->width, layout->height });
}

ConvMask *
conv_mask_ref (ConvMask *mask)
{
  return g_atomic_rc_box_acquire (mask);
}

static void
mask_clear (gpointer data)
{
  ConvMask *mask = data;

  g_array_unref (mask->boxes);
}

void
conv_mask_unref (ConvMask *mask)
{
  g_atomic_rc_box_release_full (mask, mask_clear);
}

/* Like ceil, but without a call into libm, which would take most of the time
 * for many boxes. */
static gint64
round_up (gdouble value)
{
  const gint64 whole = (gint64) (value - SLACK);

  return whole + ((gdouble) whole < value - SLACK);
}

/* Rounds and pads one axis of a box. It clips the box at a feather's width
 * outside the frame, which changes no weight. Returns FALSE if nothing is
 * left. */
static gboolean
place_span (const ConvMask *mask, gdouble start, gdouble size, gint length,
    gint16 *first, gint16 *last)
{
  const gint feather = mask->weighting.feather;
  const gint64 begin = -round_up (-start);
  const gint64 end = MAX (round_up (start + size), begin + 1);
  const gint64 padding =
      round_up (mask->padding_ratio * (gdouble) (end - begin));
  const gint64 low = MAX (begin - padding, -feather);
  const gint64 high = MIN (end + padding, length + feather);

  if (size <= 0 || low >= high)
    return FALSE;
  *first = (gint16) low;
  *last = (gint16) (high - 1);
  return TRUE;
}

void
conv_mask_add (ConvMask *mask, ConvArea area)
{
  const ConvWeighting *weighting = &mask->weighting;
  ConvBox box;

  if (place_span (
          mask, area.x, area.width, weighting->width, &box.left, &box.right) &&
      place_span (
          mask, area.y, area.height, weighting->height, &box.top, &box.bottom))
    g_array_append_val (mask->boxes, box);
}

gboolean
conv_mask_equal (const ConvMask *a, const ConvMask *b)
{
  return memcmp (&a->weighting, &b->weighting, sizeof a->weighting) == 0 &&
      a->boxes->len == b->boxes->len &&
      (a->boxes->len == 0 ||
          memcmp (a->boxes->data, b->boxes->data,
              a->boxes->len * sizeof (ConvBox)) == 0);
}

gboolean
conv_mask_is_soft (const ConvMask *mask)
{
  return mask && mask->weighting.feather > 0;
}

static gboolean
has_box_at (const ConvMask *mask, gint x, gint y)
{
  for (guint i = 0; i < mask->boxes->len; i++) {
    const ConvBox box = g_array_index (mask->boxes, ConvBox, i);

    if (box.left <= x && x <= box.right && box.top <= y && y <= box.bottom)
      return TRUE;
  }
  return FALSE;
}

static gint
compare_tops (gconstpointer a, gconstpointer b)
{
  return ((const ConvBox *) a)->top - ((const ConvBox *) b)->top;
}

/* Takes the boxes from the top down, so none can close a gap above the last. */
static gboolean
boxes_fill_frame (const ConvMask *mask)
{
  const gint width = mask->weighting.width;
  g_autoptr (GArray) boxes = g_array_copy (mask->boxes);
  /* The first row of each column that no box holds so far. */
  g_autofree gint *first_gaps = g_new0 (gint, width);

  g_array_sort (boxes, compare_tops);
  for (guint i = 0; i < boxes->len; i++) {
    const ConvBox box = g_array_index (boxes, ConvBox, i);

    for (gint x = MAX (box.left, 0); x < MIN (box.right + 1, width); x++) {
      if (box.top <= first_gaps[x])
        first_gaps[x] = MAX (first_gaps[x], box.bottom + 1);
    }
  }
  for (gint x = 0; x < width; x++) {
    if (first_gaps[x] < mask->weighting.height)
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_mask_is_clear (const ConvMask *mask)
{
  if (!mask)
    return FALSE;
  if (!mask->weighting.is_outside)
    return mask->boxes->len == 0;

  /* Two corners settle it for nearly every frame, without sorting. */
  return has_box_at (mask, 0, 0) &&
      has_box_at (
          mask, mask->weighting.width - 1, mask->weighting.height - 1) &&
      boxes_fill_frame (mask);
}

/* Notes which of a unit's pixels the component's samples belong to. */
static void
describe_samples (ConvBlendUnit *unit, const ConvComponent *component)
{
  for (gint byte = component->offset, pixel = 0; byte < unit->bytes;
      byte += component->step, pixel++) {
    unit->first_pixels |= pixel << byte;
    unit->last_pixels |= (pixel + component->grid.x_shift) << byte;
  }
}

static ConvBlendPlane
describe_plane (const ConvLayout *layout, gint index, ConvRect pixels)
{
  const ConvComponent *first = conv_layout_plane_component (layout, index);
  const ConvGrid *grid = &first->grid;
  const ConvRect bytes = conv_layout_plane_window (layout, index, pixels);
  ConvBlendPlane plane = {
    .left = bytes.x,
    .right = bytes.x + bytes.width,
    .top = bytes.y,
    .bottom = bytes.y + bytes.height,
    .coding = first->coding,
    .unit = { .bytes = first->step << grid->unit_shift,
        .shift = grid->x_shift + grid->unit_shift },
    .y_shift = grid->y_shift,
    .field_shift = grid->field_shift,
  };

  for (gint i = 0; i < layout->n_components; i++) {
    if (layout->components[i].plane == index)
      describe_samples (&plane.unit, &layout->components[i]);
  }
  return plane;
}

ConvBlend
conv_mask_bind (const ConvMask *mask, const ConvLayout *layout,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels)
{
  ConvBlend blend = { .weighting = mask->weighting,
    .n_planes = layout->n_planes };

  for (gint i = 0; i < layout->n_planes; i++) {
    ConvBlendPlane *plane = &blend.planes[i];

    *plane = describe_plane (layout, i, pixels);
    plane->in = in->data[i];
    plane->out = out->data[i];
    plane->in_stride = in->stride[i];
    plane->out_stride = out->stride[i];
    plane->to_residual = out->to_residual[i];
  }
  return blend;
}
