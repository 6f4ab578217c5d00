/* SPDX-License-Identifier: MIT */

#include "core/region/boxes.h"

/* Floats would place a larger ellipse too coarsely, so its box is taken. */
#define MAX_ELLIPSE_SIDE (1 << 20)

typedef struct {
  ConvExtent across, down;
  ConvBox clipped;
} Padded;

static inline ConvExtent
pad_span (const ConvMask *mask, gdouble start, gdouble size)
{
  const ConvExtent extent = conv_extent_round_out (start, size);
  const gint64 padding = conv_mask_padding (mask, extent);

  return (ConvExtent) { extent.begin - padding, extent.end + padding };
}

/* Returns FALSE if it does not affect the frame. */
static inline __attribute__ ((always_inline)) gboolean
pad (const ConvMask *mask, ConvArea area, Padded *padded)
{
  padded->across = pad_span (mask, area.x, area.width);
  padded->down = pad_span (mask, area.y, area.height);
  return !conv_area_is_empty (area) &&
      conv_mask_clip (mask, padded->across, padded->down, &padded->clipped);
}

static ConvPartDetail
axis_of (ConvExtent extent)
{
  return (ConvPartDetail) {
    .axis = { .centre = (gfloat) (extent.begin + extent.end - 1) / 2,
        .radius = (gfloat) (extent.end - extent.begin) / 2 }
  };
}

static inline void
add_part (ConvMask *mask, const Padded *box)
{
  if (mask->box_shape != CONV_REGION_SHAPE_ELLIPSE ||
      box->across.end - box->across.begin > MAX_ELLIPSE_SIDE ||
      box->down.end - box->down.begin > MAX_ELLIPSE_SIDE) {
    conv_mask_add_part (mask, CONV_PART_BOX, box->clipped);
    return;
  }

  const ConvPartDetail axes[] = { axis_of (box->across), axis_of (box->down) };

  conv_mask_add_part (mask, CONV_PART_ELLIPSE, box->clipped);
  g_array_append_vals (mask->details, axes, G_N_ELEMENTS (axes));
}

void
conv_mask_add (ConvMask *mask, ConvArea area)
{
  Padded box;

  if (!pad (mask, area, &box))
    return;
  conv_mask_add_shape (mask, NULL);
  add_part (mask, &box);
}

void
conv_mask_add_moving (ConvMask *mask, ConvArea area, ConvVector travel)
{
  const gint n_shapes = mask->n_shapes;

  conv_mask_add (mask,
      (ConvArea) { area.x + MIN (travel.x, 0), area.y + MIN (travel.y, 0),
          area.width + fabs (travel.x), area.height + fabs (travel.y) });
  if (mask->box_shape != CONV_REGION_SHAPE_ELLIPSE ||
      mask->n_shapes == n_shapes || (travel.x == 0 && travel.y == 0))
    return;

  /* The stretched box's ellipse does not hold those along the way. */
  for (gint half = 0; half <= 2; half++) {
    const ConvArea moved = { area.x + travel.x * half / 2,
      area.y + travel.y * half / 2, area.width, area.height };
    Padded box;

    if (pad (mask, moved, &box))
      add_part (mask, &box);
  }
}
