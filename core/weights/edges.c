/* SPDX-License-Identifier: MIT */

#include "core/weights/edges.h"

#include "core/region/boxes.h"
#include "core/region/tiles.h"

static ConvArea
grow (ConvBox box, gint across, gint down)
{
  return (ConvArea) { box.left - across, box.top - down,
    box.right - box.left + 1 + 2 * across,
    box.bottom - box.top + 1 + 2 * down };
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

/* No other border brings a sample nearer than it is. */
void
conv_edges_mark (const ConvMask *mask, const ConvPlan *plan, ConvMask *uneven)
{
  for (guint i = 0; i < mask->parts->len; i++) {
    const ConvPart *part = conv_mask_part (mask, i);
    const gint feather =
        conv_part_is_of_bitmap (part) ? 0 : mask->weighting.feather;
    const ConvArea near = grow (
        part->box, feather + plan->reach.width, feather + plan->reach.height);

    conv_mask_add (uneven, near);
    if (plan->border == CONV_BORDER_WRAP)
      add_wrapped (uneven, near);
  }
}

ConvMask *
conv_edges_new (const ConvMask *mask, const ConvPlan *plan, ConvSize cell)
{
  g_autoptr (ConvMask) near = conv_mask_new_plain (&plan->out);
  ConvMask *edges = conv_mask_new_plain (&plan->out);
  g_autoptr (GArray) windows = NULL;

  conv_edges_mark (mask, plan, near);
  conv_region_split (mask, near, conv_layout_rect (&plan->out),
      (ConvRegionTiles) { cell }, NULL, &windows);
  for (guint i = 0; i < windows->len; i++) {
    const ConvRect window = g_array_index (windows, ConvRect, i);

    conv_mask_add (
        edges, (ConvArea) { window.x, window.y, window.width, window.height });
  }
  return edges;
}
