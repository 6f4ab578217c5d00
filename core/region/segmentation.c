/* SPDX-License-Identifier: MIT */

#include "core/region/segmentation.h"

#include <string.h>

#include "core/base/error.h"
#include "core/region/boxes.h"
#include "core/region/runs.h"

struct ConvSegmentation {
  ConvSize size;
  gint n_rows;     /* that it has been given */
  GArray *runs;    /* of ConvBox, each one row high */
  ConvRect marked; /* holds them all */
};

ConvSegmentation *
conv_segmentation_new (ConvSize size)
{
  ConvSegmentation *segmentation = g_atomic_rc_box_new0 (ConvSegmentation);

  segmentation->size = size;
  segmentation->runs = g_array_new (FALSE, FALSE, sizeof (ConvBox));
  return segmentation;
}

ConvSegmentation *
conv_segmentation_ref (ConvSegmentation *segmentation)
{
  return g_atomic_rc_box_acquire (segmentation);
}

static void
segmentation_clear (gpointer data)
{
  g_array_unref (((ConvSegmentation *) data)->runs);
}

void
conv_segmentation_unref (ConvSegmentation *segmentation)
{
  g_atomic_rc_box_release_full (segmentation, segmentation_clear);
}

gboolean
conv_segmentation_add_row (
    ConvSegmentation *segmentation, const guint8 *marks, GError **error)
{
  const gint width = segmentation->size.width;
  const gint16 y = (gint16) segmentation->n_rows++;

  for (gint x = 0; x < width; x++) {
    if (!marks[x])
      continue;

    const guint8 *gap = memchr (marks + x, 0, width - x);
    const gint end = gap ? (gint) (gap - marks) : width;
    const ConvBox run = { (gint16) x, y, (gint16) (end - 1), y };

    g_array_append_val (segmentation->runs, run);
    segmentation->marked =
        conv_rect_union (segmentation->marked, (ConvRect) { x, y, end - x, 1 });
    x = end;
  }
  if (segmentation->runs->len <= CONV_MASK_MAX_RUNS)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "its rows hold more than %d runs of pixels", CONV_MASK_MAX_RUNS);
  return FALSE;
}

gboolean
conv_segmentation_is_empty (const ConvSegmentation *segmentation)
{
  return segmentation->runs->len == 0;
}

ConvArea
conv_segmentation_place (const ConvSegmentation *segmentation, ConvArea area)
{
  const ConvRect marked = segmentation->marked;
  const gdouble across = area.width / segmentation->size.width;
  const gdouble down = area.height / segmentation->size.height;

  return (ConvArea) { area.x + marked.x * across, area.y + marked.y * down,
    marked.width * across, marked.height * down };
}

/* From the segmentation's positions to the frame's, on one axis. */
typedef struct {
  gdouble start, scale;
  gint64 before, after; /* what each pixel grows by */
} Axis;

static ConvExtent
place (const Axis *axis, gint first, gint count)
{
  const ConvExtent extent = conv_extent_round_out (
      axis->start + first * axis->scale, count * axis->scale);

  return (ConvExtent) { extent.begin - axis->before, extent.end + axis->after };
}

/* Sets the growth for marks at those positions, and returns what they then
 * cover. */
static ConvExtent
grow (Axis *axis, const ConvMask *mask, gint first, gint count, gdouble travel)
{
  const gint64 padding = conv_mask_padding (mask, place (axis, first, count));

  axis->before = padding + conv_round_position_up (MAX (-travel, 0));
  axis->after = padding + conv_round_position_up (MAX (travel, 0));
  return place (axis, first, count);
}

void
conv_mask_add_segmentation (ConvMask *mask,
    const ConvSegmentation *segmentation, ConvArea area, ConvVector travel)
{
  const ConvRect marked = segmentation->marked;
  const ConvVector scale = { area.width / marked.width,
    area.height / marked.height };
  Axis x = { area.x - marked.x * scale.x, scale.x };
  Axis y = { area.y - marked.y * scale.y, scale.y };
  const ConvExtent across = grow (&x, mask, marked.x, marked.width, travel.x);
  const ConvExtent down = grow (&y, mask, marked.y, marked.height, travel.y);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (ConvBox));
  ConvBox bounds;

  if (!conv_mask_clip (mask, across, down, &bounds))
    return;
  for (guint i = 0; i < segmentation->runs->len; i++) {
    ConvBox run = g_array_index (segmentation->runs, ConvBox, i);

    if (conv_mask_clip (mask, place (&x, run.left, run.right - run.left + 1),
            place (&y, run.top, 1), &run))
      conv_runs_append (mask, runs, run);
  }
  conv_mask_add_runs (mask, bounds, runs);
}
