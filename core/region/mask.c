/* SPDX-License-Identifier: MIT */

#include "core/region/mask.h"

#include <string.h>

#include "core/base/error.h"

#define USUAL_PARTS 32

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
    .box_shape = regions->shape,
    .padding_ratio = regions->padding_ratio,
    .bounds = g_array_new (FALSE, FALSE, sizeof (ConvShapeBounds)),
    .parts = g_array_sized_new (FALSE, FALSE, sizeof (ConvPart), USUAL_PARTS),
    .details = g_array_new (FALSE, FALSE, sizeof (ConvPartDetail)),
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
conv_mask_copy (const ConvMask *mask)
{
  ConvMask *copy = g_atomic_rc_box_new (ConvMask);

  *copy = *mask;
  copy->bounds = g_array_copy (mask->bounds);
  copy->parts = g_array_copy (mask->parts);
  copy->details = g_array_copy (mask->details);
  if (copy->codes)
    g_bytes_ref (copy->codes);
  return copy;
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

  g_array_unref (mask->bounds);
  g_array_unref (mask->parts);
  g_array_unref (mask->details);
  g_clear_pointer (&mask->codes, g_bytes_unref);
}

void
conv_mask_unref (ConvMask *mask)
{
  g_atomic_rc_box_release_full (mask, mask_clear);
}

GArray *
conv_mask_list_bounds (const ConvMask *mask)
{
  GArray *boxes = g_array_set_size (
      g_array_new (FALSE, TRUE, sizeof (ConvBox)), mask->n_shapes);

  for (guint i = mask->parts->len; i-- > 0;)
    g_array_index (boxes, ConvBox, conv_mask_part (mask, i)->shape) =
        conv_mask_part (mask, i)->box;
  for (guint i = 0; i < mask->bounds->len; i++) {
    const ConvShapeBounds *own =
        &g_array_index (mask->bounds, ConvShapeBounds, i);

    g_array_index (boxes, ConvBox, own->shape) = own->box;
  }
  return boxes;
}

gboolean
conv_mask_check_picture (guint64 width, guint64 height, GError **error)
{
  if (MAX (width, height) <= CONV_MASK_MAX_SIDE &&
      width * height <= CONV_MASK_MAX_PIXELS)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "it has %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT
      " pixels, and the limit is %d on a side and %d in all",
      width, height, CONV_MASK_MAX_SIDE, CONV_MASK_MAX_PIXELS);
  return FALSE;
}

static gboolean
arrays_equal (const GArray *a, const GArray *b, gsize size)
{
  return a->len == b->len &&
      (a->len == 0 || memcmp (a->data, b->data, a->len * size) == 0);
}

gboolean
conv_mask_equal (const ConvMask *a, const ConvMask *b)
{
  return a == b ||
      (memcmp (&a->weighting, &b->weighting, sizeof a->weighting) == 0 &&
          a->codes == b->codes &&
          arrays_equal (a->parts, b->parts, sizeof (ConvPart)) &&
          arrays_equal (a->details, b->details, sizeof (ConvPartDetail)));
}

gboolean
conv_mask_is_soft (const ConvMask *mask)
{
  return mask && (mask->weighting.feather > 0 || mask->codes);
}

static gboolean
is_solid_at (const ConvMask *mask, gint x, gint y)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const ConvBox box = conv_mask_part (mask, i)->box;

    if (box.left <= x && x <= box.right && box.top <= y && y <= box.bottom &&
        conv_part_is_solid (conv_mask_part (mask, i)))
      return TRUE;
  }
  return FALSE;
}

static gint
compare_tops (gconstpointer a, gconstpointer b)
{
  return ((const ConvPart *) a)->box.top - ((const ConvPart *) b)->box.top;
}

/* Takes the parts from the top down, so none can close a gap above the last. */
static gboolean
solids_fill_frame (const ConvMask *mask)
{
  const gint width = mask->weighting.width;
  g_autoptr (GArray) parts = g_array_copy (mask->parts);
  /* The first row of each column that no part holds so far. */
  g_autofree gint *first_gaps = g_new0 (gint, width);

  g_array_sort (parts, compare_tops);
  for (guint i = 0; i < parts->len; i++) {
    const ConvPart *part = &g_array_index (parts, ConvPart, i);
    const ConvBox box = part->box;

    if (!conv_part_is_solid (part))
      continue;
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
    return mask->parts->len == 0;

  /* Two corners settle it for nearly every frame, without sorting. */
  return is_solid_at (mask, 0, 0) &&
      is_solid_at (
          mask, mask->weighting.width - 1, mask->weighting.height - 1) &&
      solids_fill_frame (mask);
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
