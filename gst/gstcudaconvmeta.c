/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmeta.h"

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "gst/gstcudaconvframe.h"

/* videoconvert and videoscale scale a negative position as an unsigned one, to
 * about 2^32 over the frame's side. */
#define MAX_POSITION 131072

/* The base class would drop regions of interest and crops. An outer crop, which
 * upstream may have negotiated during passthrough, is applied instead. */
gboolean
gst_cuda_conv_meta_is_kept (
    const GstMeta *meta, GstBuffer *buffer, const GstVideoInfo *info)
{
  if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
    return !gst_cuda_conv_buffer_get_outer_crop (buffer, info);
  return !gst_meta_api_type_has_tag (meta->info->api,
      g_quark_from_static_string (GST_META_TAG_MEMORY_REFERENCE_STR));
}

/* A box that starts left of the frame or above it can only be stored as a
 * negative number in an unsigned field. */
static gint
read_position (guint field)
{
  return (gint) field;
}

static gboolean
is_wrapped (guint field)
{
  return read_position (field) > MAX_POSITION;
}

static GstVideoRegionOfInterestMeta *
next_roi (GstBuffer *buffer, gpointer *state)
{
  return (gpointer) gst_buffer_iterate_meta_filtered (
      buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

static void
move_span (guint *start, guint *size, gint shift, gint length)
{
  const gint64 begin = (gint64) read_position (*start) - shift;
  const gint64 end = begin + *size;

  *start = (guint) CLAMP (begin, 0, length);
  *size = (guint) CLAMP (end, 0, length) - *start;
}

static gint
shifted (gint position, gint shift)
{
  return (gint) CLAMP ((gint64) position - shift, G_MININT, G_MAXINT);
}

static void
move_rectangle (GstVideoOverlayRectangle *rectangle, ConvPoint shift)
{
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;

  gst_video_overlay_rectangle_get_render_rectangle (
      rectangle, &x, &y, &width, &height);
  gst_video_overlay_rectangle_set_render_rectangle (
      rectangle, shifted (x, shift.x), shifted (y, shift.y), width, height);
}

/* The input buffer shares the composition, so the output gets a copy. The copy
 * has rectangles of its own, which share the pixels. */
static void
move_overlays (GstBuffer *buffer, ConvPoint shift)
{
  GstVideoOverlayCompositionMeta *meta = NULL;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))) {
    GstVideoOverlayComposition *moved =
        gst_video_overlay_composition_copy (meta->overlay);

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (moved);
        i++)
      move_rectangle (
          gst_video_overlay_composition_get_rectangle (moved, i), shift);
    gst_video_overlay_composition_unref (meta->overlay);
    meta->overlay = moved;
  }
}

/* A wrapped box started left of the frame or above it, so its visible part lies
 * within a box of its size at the edge. */
static gint
usable_position (guint field)
{
  return is_wrapped (field) ? 0 : read_position (field);
}

#ifdef HAVE_ANALYTICS

/* The object detections of GStreamer 1.24 and later. */

/* This limit keeps the time linear in the number of detections. One whose track
 * is not found is matched by its overlap instead. */
#define MAX_TRACKS_TRIED 128

/* How the data of a detection starts. The library has no setter. */
typedef struct {
  GQuark label; /* the object type */
  gint x, y;    /* the top left corner */
} DetectionStart;

/* Goes through the detections in all of a buffer's metas. Start it zeroed. */
typedef struct {
  gpointer state;                 /* of gst_buffer_iterate_meta_filtered */
  GstAnalyticsRelationMeta *meta; /* the current one */
  guint next_id;                  /* of the entry in it to look at next */
  GstAnalyticsODMtd detection;    /* the one that was found last */
} DetectionIter;

static gboolean
next_detection (DetectionIter *iter, GstBuffer *buffer)
{
  do {
    while (iter->meta &&
        iter->next_id < gst_analytics_relation_get_length (iter->meta)) {
      if (gst_analytics_relation_meta_get_od_mtd (
              iter->meta, iter->next_id++, &iter->detection))
        return TRUE;
    }
    iter->next_id = 0;
    iter->meta = (gpointer) gst_buffer_iterate_meta_filtered (
        buffer, &iter->state, GST_ANALYTICS_RELATION_META_API_TYPE);
  } while (iter->meta);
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
  GstAnalyticsRelationMeta *meta; /* that they belong to */
  GArray *entries;                /* of GstAnalyticsTrackingMtd */
  guint next; /* the index at which the next search starts */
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

static void
each_detection (GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data)
{
  g_autoptr (GArray) entries =
      g_array_new (FALSE, FALSE, sizeof (GstAnalyticsTrackingMtd));
  Tracks tracks = { .entries = entries };

  for (DetectionIter iter = { 0 }; next_detection (&iter, buffer);) {
    const ConvRect place = locate (&iter.detection);
    GstCudaConvBox box = {
      .detection.area = { place.x, place.y, place.width, place.height },
      .type = gst_analytics_od_mtd_get_obj_type (&iter.detection),
    };

    if (tracks.meta != iter.meta)
      list_tracks (&tracks, iter.meta);
    box.detection.has_tracking_id = find_tracking_id (
        &tracks, iter.detection.id, &box.detection.tracking_id);
    func (data, &box);
  }
}

static void
move_detections (GstBuffer *buffer, ConvPoint shift)
{
  for (DetectionIter iter = { 0 }; next_detection (&iter, buffer);) {
    DetectionStart *start =
        gst_analytics_relation_meta_get_mtd_data (iter.meta, iter.detection.id);

    /* A library that stores them otherwise must not be written to. */
    if (start->label != gst_analytics_od_mtd_get_obj_type (&iter.detection))
      return;
    start->x = shifted (start->x, shift.x);
    start->y = shifted (start->y, shift.y);
  }
}

#endif /* HAVE_ANALYTICS */

void
gst_cuda_conv_meta_move (GstBuffer *buffer, ConvPoint shift, ConvSize size)
{
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstVideoRegionOfInterestMeta *box = NULL;
  gpointer state = NULL;

  while ((box = next_roi (buffer, &state))) {
    /* A filter further on must still be able to tell that it is wrapped. */
    if (is_wrapped (box->x) || is_wrapped (box->y))
      continue;
    move_span (&box->x, &box->w, shift.x, size.width);
    move_span (&box->y, &box->h, shift.y, size.height);
  }
  move_overlays (buffer, shift);
#ifdef HAVE_ANALYTICS
  move_detections (buffer, shift);
#endif
  if (!crop)
    return;
  move_span (&crop->x, &crop->width, shift.x, size.width);
  move_span (&crop->y, &crop->height, shift.y, size.height);
  if (crop->width == 0 || crop->height == 0)
    gst_buffer_remove_meta (buffer, &crop->meta);
}

/* The `id` is no tracking id: detectors number each frame's boxes with it. */
void
gst_cuda_conv_meta_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data)
{
  const GstVideoRegionOfInterestMeta *roi = NULL;
  gpointer state = NULL;

  while ((roi = next_roi (buffer, &state))) {
    const GstCudaConvBox box = {
      .detection.area = { usable_position (roi->x), usable_position (roi->y),
          roi->w, roi->h },
      .type = roi->roi_type,
      .params = roi->params,
      .is_wrapped = is_wrapped (roi->x) || is_wrapped (roi->y),
    };

    func (data, &box);
  }
#ifdef HAVE_ANALYTICS
  each_detection (buffer, func, data);
#endif
}

gboolean
gst_cuda_conv_meta_has_unreadable_boxes (GstBuffer *buffer)
{
#ifdef HAVE_ANALYTICS
  return FALSE;
#else
  const GType api = g_type_from_name ("GstAnalyticsRelationMetaAPI");

  return api && gst_buffer_get_meta (buffer, api);
#endif
}
