/* SPDX-License-Identifier: MIT */

#include "core/region/hold.h"

#include "core/region/boxes.h"
#include "core/region/matching.h"
#include "core/region/segmentation.h"

/* How far a held box follows its motion, in its own widths and heights. Without
 * a limit, a tracker's jump would stretch it across the frame. */
#define MAX_TRAVEL 2.0

typedef struct {
  ConvDetection detection; /* as it was last seen */
  guint64 age;             /* nanoseconds since then */
  gboolean has_velocity;
  gdouble x_velocity, y_velocity; /* in its own sizes for each nanosecond */
} Held;

void
conv_hold_clear (ConvHold *hold)
{
  g_clear_pointer (&hold->boxes, g_array_unref);
}

static void
held_clear (gpointer data)
{
  g_clear_pointer (
      &((Held *) data)->detection.segmentation, conv_segmentation_unref);
}

static void
append (GArray *boxes, Held held)
{
  if (held.detection.segmentation)
    conv_segmentation_ref (held.detection.segmentation);
  g_array_append_val (boxes, held);
}

static ConvArea
rescale (ConvArea area, ConvSize from, ConvSize to)
{
  const gdouble across = (gdouble) to.width / from.width;
  const gdouble down = (gdouble) to.height / from.height;

  return (ConvArea) { area.x * across, area.y * down, area.width * across,
    area.height * down };
}

/* If `later` continues several boxes, the youngest comes first and sets the
 * velocity. */
static void
measure_velocity (Held *later, const Held *earlier)
{
  const ConvArea *from = &earlier->detection.area;
  const ConvArea *to = &later->detection.area;
  const gdouble time = (gdouble) earlier->age;

  if (later->has_velocity || earlier->age == 0)
    return;
  later->has_velocity = TRUE;
  later->x_velocity =
      (to->x - from->x + (to->width - from->width) / 2) / to->width / time;
  later->y_velocity =
      (to->y - from->y + (to->height - from->height) / 2) / to->height / time;
}

/* `boxes` starts with the frame's own. */
static void
keep_lost_boxes (const ConvHold *hold, const ConvHoldFrame *frame,
    guint64 limit, GArray *boxes)
{
  g_autoptr (ConvMatcher) matcher = conv_matcher_new (frame->detections);

  for (guint i = 0; i < hold->boxes->len; i++) {
    Held held = g_array_index (hold->boxes, Held, i);

    if (!g_uint64_checked_add (&held.age, held.age, frame->elapsed) ||
        held.age > limit)
      break;
    held.detection.area =
        rescale (held.detection.area, hold->frame, frame->size);

    const gint match = conv_matcher_find (matcher, &held.detection);

    if (match == CONV_NO_MATCH)
      append (boxes, held);
    else
      measure_velocity (&g_array_index (boxes, Held, match), &held);
  }
}

void
conv_hold_update (ConvHold *hold, const ConvHoldFrame *frame, guint64 limit)
{
  const GArray *detections = frame->detections;
  const guint earlier = hold->boxes ? hold->boxes->len : 0;
  GArray *boxes =
      g_array_sized_new (FALSE, TRUE, sizeof (Held), detections->len + earlier);

  g_array_set_clear_func (boxes, held_clear);
  for (guint i = 0; i < detections->len; i++)
    append (boxes, (Held) { g_array_index (detections, ConvDetection, i) });
  if (earlier > 0 && limit > 0)
    keep_lost_boxes (hold, frame, limit, boxes);
  conv_hold_clear (hold);
  *hold = (ConvHold) { .boxes = boxes, .frame = frame->size };
}

static gdouble
distance (gdouble velocity, guint64 time, gdouble size)
{
  return CLAMP (velocity * (gdouble) time, -MAX_TRAVEL, MAX_TRAVEL) * size;
}

static ConvVector
find_travel (const Held *held)
{
  return (ConvVector) {
    distance (held->x_velocity, held->age, held->detection.area.width),
    distance (held->y_velocity, held->age, held->detection.area.height),
  };
}

/* The islands of one segmentation follow each other, and make one shape. With
 * an effect's cells for each, the strips of a face behind a fence would show
 * it. Returns how many of the boxes from `first` on that took. */
static guint
add_islands (const Held *first, const Held *end, ConvMask *mask)
{
  const ConvSegmentation *segmentation = first->detection.segmentation;
  g_autoptr (GArray) places =
      g_array_new (FALSE, FALSE, sizeof (ConvIslandPlace));

  for (const Held *at = first;
      at < end && at->detection.segmentation == segmentation; at++) {
    const ConvIslandPlace place = { at->detection.island, at->detection.area,
      find_travel (at) };

    g_array_append_val (places, place);
  }
  conv_mask_add_segmentation (
      mask, segmentation, (const ConvIslandPlace *) places->data, places->len);
  return places->len;
}

void
conv_hold_add_to_mask (const ConvHold *hold, ConvMask *mask)
{
  if (conv_hold_is_empty (hold))
    return;

  const Held *at = (const Held *) hold->boxes->data;
  const Held *end = at + hold->boxes->len;

  while (at < end) {
    if (at->detection.segmentation) {
      at += add_islands (at, end, mask);
    } else {
      conv_mask_add_moving (mask, at->detection.area, find_travel (at));
      at++;
    }
  }
}
