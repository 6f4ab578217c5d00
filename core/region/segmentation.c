/* SPDX-License-Identifier: MIT */

#include "core/region/segmentation.h"

#include "core/base/error.h"
#include "core/region/boxes.h"
#include "core/region/islands.h"
#include "core/region/runs.h"

struct ConvSegmentation {
  ConvSize size;
  gint n_rows;     /* that it has been given */
  GArray *runs;    /* of ConvIdRun */
  GArray *islands; /* of ConvRect: the bounds of each */
};

ConvSegmentation *
conv_segmentation_new (ConvSize size)
{
  ConvSegmentation *segmentation = g_atomic_rc_box_new0 (ConvSegmentation);

  segmentation->size = size;
  segmentation->runs = g_array_new (FALSE, FALSE, sizeof (ConvIdRun));
  segmentation->islands =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (ConvRect)), 1);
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
  ConvSegmentation *segmentation = data;

  g_array_unref (segmentation->runs);
  g_array_unref (segmentation->islands);
}

void
conv_segmentation_unref (ConvSegmentation *segmentation)
{
  g_atomic_rc_box_release_full (segmentation, segmentation_clear);
}

static ConvRect *
island_at (const ConvSegmentation *segmentation, guint index)
{
  return &g_array_index (segmentation->islands, ConvRect, index);
}

static void
enclose (ConvSegmentation *segmentation, ConvIdRun run)
{
  ConvRect *bounds = island_at (segmentation, run.island);

  *bounds = conv_rect_union (*bounds,
      (ConvRect) {
          run.box.left, run.box.top, run.box.right - run.box.left + 1, 1 });
}

gboolean
conv_segmentation_add_row (
    ConvSegmentation *segmentation, const guint16 *ids, GError **error)
{
  const gint width = segmentation->size.width;
  const gint16 y = (gint16) segmentation->n_rows++;

  for (gint x = 0, end = 0; x < width; x = end) {
    while (end < width && ids[end] == ids[x])
      end++;
    if (!ids[x])
      continue;

    const ConvIdRun run = { { (gint16) x, y, (gint16) (end - 1), y }, ids[x] };

    g_array_append_val (segmentation->runs, run);
    enclose (segmentation, run);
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

void
conv_segmentation_split (ConvSegmentation *segmentation)
{
  ConvIdRun *runs = (ConvIdRun *) segmentation->runs->data;
  const guint count = segmentation->runs->len;

  g_array_set_size (segmentation->islands, 0);
  g_array_set_size (segmentation->islands, conv_islands_number (runs, count));
  for (guint i = 0; i < count; i++)
    enclose (segmentation, runs[i]);
}

guint
conv_segmentation_count_islands (const ConvSegmentation *segmentation)
{
  return segmentation->islands->len;
}

ConvArea
conv_segmentation_place (
    const ConvSegmentation *segmentation, guint island, ConvArea area)
{
  const ConvRect bounds = *island_at (segmentation, island);
  const gdouble across = area.width / segmentation->size.width;
  const gdouble down = area.height / segmentation->size.height;

  return (ConvArea) { area.x + bounds.x * across, area.y + bounds.y * down,
    bounds.width * across, bounds.height * down };
}

/* From an island's positions to the frame's, on one axis. */
typedef struct {
  gdouble start, scale;
  gint64 before, after; /* what each pixel grows by */
} Axis;

typedef struct {
  gboolean is_drawn;
  Axis x, y;
} Axes;

/* Pixels on both axes. */
typedef struct {
  ConvExtent across, down;
} Extents;

static ConvExtent
place (const Axis *axis, gint first, gint count)
{
  const ConvExtent extent = conv_extent_round_out (
      axis->start + first * axis->scale, count * axis->scale);

  return (ConvExtent) { extent.begin - axis->before, extent.end + axis->after };
}

static Axes
stretch (ConvRect bounds, ConvArea area)
{
  const ConvVector scale = { area.width / bounds.width,
    area.height / bounds.height };

  return (Axes) { TRUE, { area.x - bounds.x * scale.x, scale.x },
    { area.y - bounds.y * scale.y, scale.y } };
}

static void
grow (Axis *axis, gint64 padding, gdouble travel)
{
  axis->before = padding + conv_round_position_up (MAX (-travel, 0));
  axis->after = padding + conv_round_position_up (MAX (travel, 0));
}

static ConvExtent
extent_union (ConvExtent a, ConvExtent b)
{
  return (ConvExtent) { MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

/* Around all islands that are drawn. */
static Extents
find_extents (const ConvSegmentation *segmentation, const Axes *axes)
{
  Extents all = { { G_MAXINT64, G_MININT64 }, { G_MAXINT64, G_MININT64 } };

  for (guint i = 0; i < segmentation->islands->len; i++) {
    const ConvRect *bounds = island_at (segmentation, i);

    if (!axes[i].is_drawn)
      continue;
    all.across =
        extent_union (all.across, place (&axes[i].x, bounds->x, bounds->width));
    all.down =
        extent_union (all.down, place (&axes[i].y, bounds->y, bounds->height));
  }
  return all;
}

/* For each island of the segmentation. */
static Axes *
find_axes (const ConvMask *mask, const ConvSegmentation *segmentation,
    const ConvIslandPlace *places, guint count)
{
  Axes *axes = g_new0 (Axes, segmentation->islands->len);

  for (const ConvIslandPlace *at = places; at < places + count; at++)
    axes[at->island] =
        stretch (*island_at (segmentation, at->island), at->area);

  const Extents bare = find_extents (segmentation, axes);

  for (const ConvIslandPlace *at = places; at < places + count; at++) {
    grow (&axes[at->island].x, conv_mask_padding (mask, bare.across),
        at->travel.x);
    grow (
        &axes[at->island].y, conv_mask_padding (mask, bare.down), at->travel.y);
  }
  return axes;
}

void
conv_mask_add_segmentation (ConvMask *mask,
    const ConvSegmentation *segmentation, const ConvIslandPlace *places,
    guint count)
{
  g_autofree Axes *axes = find_axes (mask, segmentation, places, count);
  const Extents all = find_extents (segmentation, axes);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (ConvBox));
  ConvBox bounds;

  if (!conv_mask_clip (mask, all.across, all.down, &bounds))
    return;
  for (guint i = 0; i < segmentation->runs->len; i++) {
    const ConvIdRun *run = &g_array_index (segmentation->runs, ConvIdRun, i);
    const Axes *own = &axes[run->island];
    ConvBox box = run->box;

    if (own->is_drawn &&
        conv_mask_clip (mask,
            place (&own->x, box.left, box.right - box.left + 1),
            place (&own->y, box.top, 1), &box))
      conv_runs_append (mask, runs, box);
  }
  conv_mask_add_runs (mask, bounds, runs);
}
