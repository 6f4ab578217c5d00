/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvanalytics.h"

#include <gst/analytics/analytics.h>

/* Keeps the time linear. A detection whose track is missed goes by overlap. */
#define MAX_TRACKS_TRIED 128

/* How the data of a detection starts. The library has no setter. */
typedef struct {
  GQuark label;
  gint x, y;
} DetectionStart;

/* Start it zeroed. */
typedef struct {
  gpointer state;
  GstAnalyticsRelationMeta *meta;
  guint next_id;
  GstAnalyticsODMtd detection;
} Walk;

static gboolean
next_detection (Walk *walk, GstBuffer *buffer)
{
  do {
    while (walk->meta &&
        walk->next_id < gst_analytics_relation_get_length (walk->meta)) {
      if (gst_analytics_relation_meta_get_od_mtd (
              walk->meta, walk->next_id++, &walk->detection))
        return TRUE;
    }
    walk->next_id = 0;
    walk->meta = (gpointer) gst_buffer_iterate_meta_filtered (
        buffer, &walk->state, GST_ANALYTICS_RELATION_META_API_TYPE);
  } while (walk->meta);
  return FALSE;
}

/* For a rotated box, the library gives the upright one around it. */
static ConvRect
locate (GstAnalyticsODMtd *detection)
{
  ConvRect box = { 0 };
  gfloat confidence = 0;

  gst_analytics_od_mtd_get_location (
      detection, &box.x, &box.y, &box.width, &box.height, &confidence);
  return box;
}

/* The tracking entries of one meta. */
typedef struct {
  GstAnalyticsRelationMeta *meta;
  GArray *entries; /* of GstAnalyticsTrackingMtd */
  guint next;      /* after the one that was found last */
} Tracks;

static void
list_tracks (Tracks *tracks, GstAnalyticsRelationMeta *meta)
{
  GstAnalyticsTrackingMtd entry;
  gpointer state = NULL;

  tracks->meta = meta;
  g_array_set_size (tracks->entries, 0);
  while (gst_analytics_relation_meta_iterate (
      meta, &state, gst_analytics_tracking_mtd_get_mtd_type (), &entry))
    g_array_append_val (tracks->entries, entry);
}

/* The library's own search reads a whole row of relations. Trackers add their
 * entries in the detections' order, so the next one is mostly right. */
static gboolean
find_tracking_id (Tracks *tracks, guint detection, guint64 *id)
{
  for (guint i = 0; i < MIN (tracks->entries->len, MAX_TRACKS_TRIED); i++) {
    const guint index = (tracks->next + i) % tracks->entries->len;
    GstAnalyticsTrackingMtd *entry =
        &g_array_index (tracks->entries, GstAnalyticsTrackingMtd, index);
    GstClockTime first_seen = 0;
    GstClockTime last_seen = 0;
    gboolean is_lost = FALSE;

    if (gst_analytics_relation_meta_get_relation (
            tracks->meta, detection, entry->id) ||
        gst_analytics_relation_meta_get_relation (
            tracks->meta, entry->id, detection)) {
      tracks->next = index + 1;
      return gst_analytics_tracking_mtd_get_info (
          entry, id, &first_seen, &last_seen, &is_lost);
    }
  }
  return FALSE;
}

void
gst_cuda_conv_analytics_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data)
{
  g_autoptr (GArray) entries =
      g_array_new (FALSE, FALSE, sizeof (GstAnalyticsTrackingMtd));
  Tracks tracks = { .entries = entries };

  for (Walk walk = { 0 }; next_detection (&walk, buffer);) {
    const ConvRect place = locate (&walk.detection);
    GstCudaConvBox box = {
      .detection.area = { place.x, place.y, place.width, place.height },
      .type = gst_analytics_od_mtd_get_obj_type (&walk.detection),
    };

    if (tracks.meta != walk.meta)
      list_tracks (&tracks, walk.meta);
    box.detection.has_tracking_id = find_tracking_id (
        &tracks, walk.detection.id, &box.detection.tracking_id);
    func (data, &box);
  }
}

static gint
shifted (gint position, gint shift)
{
  return (gint) CLAMP ((gint64) position - shift, G_MININT, G_MAXINT);
}

void
gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift)
{
  for (Walk walk = { 0 }; next_detection (&walk, buffer);) {
    DetectionStart *start =
        gst_analytics_relation_meta_get_mtd_data (walk.meta, walk.detection.id);

    /* A library that stores them otherwise must not be written to. */
    if (start->label != gst_analytics_od_mtd_get_obj_type (&walk.detection))
      return;
    start->x = shifted (start->x, shift.x);
    start->y = shifted (start->y, shift.y);
  }
}

gboolean
gst_cuda_conv_analytics_are_hidden (GstBuffer *buffer)
{
  return FALSE;
}
