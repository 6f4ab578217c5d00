/* SPDX-License-Identifier: MIT */

#include "core/weights/edges.h"

/* In pixels. A smaller hole in a ring would save less than its three more boxes
 * cost. */
#define MIN_HOLE_SIDE 128

static ConvArea
grow (ConvBox box, gint across, gint down)
{
  return (ConvArea) { box.left - across, box.top - down,
    box.right - box.left + 1 + 2 * across,
    box.bottom - box.top + 1 + 2 * down };
}

static void
add_ring (ConvMask *uneven, ConvArea outer, ConvArea hole)
{
  const gdouble across = hole.x - outer.x;
  const gdouble down = hole.y - outer.y;

  if (MIN (hole.width, hole.height) < MIN_HOLE_SIDE) {
    conv_mask_add (uneven, outer);
    return;
  }
  conv_mask_add (uneven, (ConvArea) { outer.x, outer.y, outer.width, down });
  conv_mask_add (
      uneven, (ConvArea) { outer.x, hole.y + hole.height, outer.width, down });
  conv_mask_add (uneven, (ConvArea) { outer.x, hole.y, across, hole.height });
  conv_mask_add (
      uneven, (ConvArea) { hole.x + hole.width, hole.y, across, hole.height });
}

/* What passes one side of the frame comes in at the other. */
static void
add_wrapped (ConvMask *uneven, ConvArea area)
{
  const ConvWeighting *frame = &uneven->weighting;

  for (gint y = -frame->height; y <= frame->height; y += frame->height) {
    for (gint x = -frame->width; x <= frame->width; x += frame->width) {
      if (x != 0 || y != 0)
        conv_mask_add (uneven,
            (ConvArea) { area.x + x, area.y + y, area.width, area.height });
    }
  }
}

/* No other border brings a sample nearer than it is. A sample of chroma on the
 * rim of a box may have the weight of a pixel outside it. */
void
conv_edges_mark (const ConvMask *mask, const ConvPlan *plan, ConvMask *uneven)
{
  const gint feather = mask->weighting.feather;

  for (guint i = 0; i < mask->boxes->len; i++) {
    const ConvBox box = g_array_index (mask->boxes, ConvBox, i);
    const ConvArea outer =
        grow (box, feather + plan->reach.width, feather + plan->reach.height);

    add_ring (uneven, outer, grow (box, -CONV_BLEND_GRID, -CONV_BLEND_GRID));
    if (plan->border == CONV_BORDER_WRAP)
      add_wrapped (uneven, outer);
  }
}
