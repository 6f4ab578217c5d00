/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvanalytics.h"

#include <gst/analytics/analytics.h>

/* This limit keeps the time linear in the number of detections. One whose track
 * is not found is matched by its overlap instead. */
#define MAX_TRACKS_TRIED 128

/* The entries of one meta. Each array is of GstAnalyticsMtd. */
typedef struct {
  GArray *detections, *tracks, *masks, *classifications;
  guint next_track; /* the index at which the next search starts */

  GstCudaConvBoxFunc func;
  gpointer data;
} Entries;

static GstAnalyticsRelationMeta *
next_meta (GstBuffer *buffer, gpointer *state)
{
  return (gpointer) gst_buffer_iterate_meta_filtered (
      buffer, state, GST_ANALYTICS_RELATION_META_API_TYPE);
}

static GArray *
list_entries (GstAnalyticsRelationMeta *meta, GstAnalyticsMtdType type)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (GstAnalyticsMtd));
  GstAnalyticsMtd entry;
  gpointer state = NULL;

  while (gst_analytics_relation_meta_iterate (meta, &state, type, &entry))
    g_array_append_val (entries, entry);
  return entries;
}

static GstAnalyticsMtd *
entry_at (const GArray *entries, guint index)
{
  return &g_array_index (entries, GstAnalyticsMtd, index);
}

static gboolean
are_related (const GstAnalyticsMtd *a, const GstAnalyticsMtd *b)
{
  return gst_analytics_relation_meta_get_relation (a->meta, a->id, b->id) ||
      gst_analytics_relation_meta_get_relation (a->meta, b->id, a->id);
}

/* The library's own search reads a whole row of relations. Trackers add their
 * entries in the detections' order, so the next one is mostly right. */
static gboolean
find_tracking_id (
    Entries *entries, const GstAnalyticsMtd *detection, guint64 *id)
{
  const GArray *tracks = entries->tracks;

  for (guint i = 0; i < MIN (tracks->len, MAX_TRACKS_TRIED); i++) {
    const guint index = (entries->next_track + i) % tracks->len;
    GstClockTime first_seen = 0;
    GstClockTime last_seen = 0;
    gboolean is_lost = FALSE;

    if (are_related (detection, entry_at (tracks, index))) {
      entries->next_track = index + 1;
      return gst_analytics_tracking_mtd_get_info (
          entry_at (tracks, index), id, &first_seen, &last_seen, &is_lost);
    }
  }
  return FALSE;
}

/* For a rotated box, the library gives the upright one around it. */
static GstCudaConvBox
describe_detection (Entries *entries, GstAnalyticsMtd *detection)
{
  GstCudaConvBox box = { .label = g_quark_to_string (
                             gst_analytics_od_mtd_get_obj_type (detection)) };
  ConvRect place = { 0 };
  gfloat confidence = 0;

  gst_analytics_od_mtd_get_location (
      detection, &place.x, &place.y, &place.width, &place.height, &confidence);
  box.detection.area =
      (ConvArea) { place.x, place.y, place.width, place.height };
  box.detection.has_tracking_id =
      find_tracking_id (entries, detection, &box.detection.tracking_id);
  return box;
}

#if GST_CHECK_VERSION(1, 26, 0)

/* How the data of a mask starts. The library has no setter. */
typedef struct {
  GstSegmentationType type;
  GstBuffer *buffer;
  gint x, y; /* the top left corner */
} MaskStart;

static GArray *
list_masks (GstAnalyticsRelationMeta *meta)
{
  return list_entries (meta, gst_analytics_segmentation_mtd_get_mtd_type ());
}

/* NULL if there is none. */
static GstAnalyticsMtd *
find_related (const GArray *entries, const GstAnalyticsMtd *to)
{
  for (guint i = 0; i < entries->len; i++) {
    if (are_related (entry_at (entries, i), to))
      return entry_at (entries, i);
  }
  return NULL;
}

/* With as many classes as the mask has ids, the two go together in order. */
static GArray *
list_classes (const Entries *entries, const GstAnalyticsMtd *mask)
{
  const GstAnalyticsMtd *classification =
      find_related (entries->classifications, mask);
  const gsize count =
      classification ? gst_analytics_cls_mtd_get_length (classification) : 0;
  const gboolean have_ids = count > 1 &&
      count == gst_analytics_segmentation_mtd_get_region_count (mask);
  GArray *classes = g_array_new (FALSE, FALSE, sizeof (GstCudaConvClass));

  for (gsize i = 0; i < count; i++) {
    const GstCudaConvClass class = {
      .label = gst_analytics_cls_mtd_get_quark (classification, i),
      .has_id = have_ids,
      .id =
          have_ids ? gst_analytics_segmentation_mtd_get_region_id (mask, i) : 0,
    };

    g_array_append_val (classes, class);
  }
  return classes;
}

/* yolosegv8tensordec declares the stride of the whole tensor, but packs each
 * mask at its own width. Its masks lie in a pool's buffers of the tensor's
 * size, and their list of ids holds nothing but the background's. */
static gboolean
is_packed (
    const GstAnalyticsMtd *mask, GstBuffer *buffer, const GstVideoMeta *meta)
{
  return gst_analytics_segmentation_mtd_get_region_count (mask) == 1 &&
      gst_analytics_segmentation_mtd_get_region_id (mask, 0) == 0 &&
      (buffer->pool ||
          gst_buffer_get_size (buffer) >
              meta->offset[0] + (gsize) meta->stride[0] * meta->height);
}

/* `box` is that of its detection, or zeroed. Returns FALSE if the mask has no
 * size, as for an object that is smaller than one of the model's pixels. */
static gboolean
pass_mask (
    const Entries *entries, const GstAnalyticsMtd *entry, GstCudaConvBox box)
{
  ConvPoint corner = { 0 };
  guint width = 0;
  guint height = 0;
  g_autoptr (GstBuffer) buffer = gst_analytics_segmentation_mtd_get_mask (
      entry, &corner.x, &corner.y, &width, &height);
  const GstVideoMeta *meta = buffer ? gst_buffer_get_video_meta (buffer) : NULL;

  if (MIN (width, height) == 0 ||
      (meta && MIN (meta->width, meta->height) == 0))
    return FALSE;

  const GstCudaConvIdMask mask = { buffer,
    meta && is_packed (entry, buffer, meta) };
  g_autoptr (GArray) classes = list_classes (entries, entry);

  box.mask_area = (ConvArea) { corner.x, corner.y, width, height };
  box.ids = &mask;
  box.classes = classes;
  entries->func (entries->data, &box);
  return TRUE;
}

/* Returns whether the detection has any. */
static gboolean
pass_own_masks (const Entries *entries, const GstAnalyticsMtd *detection,
    const GstCudaConvBox *box)
{
  gboolean has_mask = FALSE;

  for (guint i = 0; i < entries->masks->len; i++) {
    if (are_related (detection, entry_at (entries->masks, i)))
      has_mask |= pass_mask (entries, entry_at (entries->masks, i), *box);
  }
  return has_mask;
}

static void
pass_lone_masks (const Entries *entries)
{
  for (guint i = 0; i < entries->masks->len; i++) {
    if (!find_related (entries->detections, entry_at (entries->masks, i)))
      pass_mask (entries, entry_at (entries->masks, i), (GstCudaConvBox) { 0 });
  }
}

static void
move_masks (GstAnalyticsRelationMeta *meta, ConvPoint shift)
{
  g_autoptr (GArray) masks = list_masks (meta);

  for (guint i = 0; i < masks->len; i++) {
    MaskStart *start = gst_analytics_relation_meta_get_mtd_data (
        meta, entry_at (masks, i)->id);
    g_autoptr (GstBuffer) buffer = gst_analytics_segmentation_mtd_get_mask (
        entry_at (masks, i), NULL, NULL, NULL, NULL);

    /* A library that stores them otherwise must not be written to. */
    if (start->buffer != buffer)
      return;
    start->x = gst_cuda_conv_shift_position (start->x, shift.x);
    start->y = gst_cuda_conv_shift_position (start->y, shift.y);
  }
}

#else

#define list_masks(meta) NULL
#define pass_own_masks(entries, detection, box) FALSE
#define pass_lone_masks(entries) ((void) 0)
#define move_masks(meta, shift) ((void) 0)

#endif

static void
each_box_in (GstAnalyticsRelationMeta *meta, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
  g_autoptr (GArray) detections =
      list_entries (meta, gst_analytics_od_mtd_get_mtd_type ());
  g_autoptr (GArray) tracks =
      list_entries (meta, gst_analytics_tracking_mtd_get_mtd_type ());
  g_autoptr (GArray) classifications =
      list_entries (meta, gst_analytics_cls_mtd_get_mtd_type ());
  g_autoptr (GArray) masks = list_masks (meta);
  Entries entries = { detections, tracks, masks, classifications, 0, func,
    data };

  for (guint i = 0; i < detections->len; i++) {
    const GstCudaConvBox box =
        describe_detection (&entries, entry_at (detections, i));

    if (shape != CONV_REGION_SHAPE_MASK ||
        !pass_own_masks (&entries, entry_at (detections, i), &box))
      func (data, &box);
  }
  pass_lone_masks (&entries);
}

void
gst_cuda_conv_analytics_each_box (GstBuffer *buffer, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
  gpointer state = NULL;

  for (GstAnalyticsRelationMeta *meta; (meta = next_meta (buffer, &state));)
    each_box_in (meta, shape, func, data);
}

/* How the data of a detection starts. The library has no setter. */
typedef struct {
  GQuark label; /* the object type */
  gint x, y;    /* the top left corner */
} DetectionStart;

static void
move_detections (GstAnalyticsRelationMeta *meta, ConvPoint shift)
{
  g_autoptr (GArray) detections =
      list_entries (meta, gst_analytics_od_mtd_get_mtd_type ());

  for (guint i = 0; i < detections->len; i++) {
    GstAnalyticsMtd *detection = entry_at (detections, i);
    DetectionStart *start =
        gst_analytics_relation_meta_get_mtd_data (meta, detection->id);

    /* A library that stores them otherwise must not be written to. */
    if (start->label != gst_analytics_od_mtd_get_obj_type (detection))
      return;
    start->x = gst_cuda_conv_shift_position (start->x, shift.x);
    start->y = gst_cuda_conv_shift_position (start->y, shift.y);
  }
}

void
gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift)
{
  gpointer state = NULL;

  for (GstAnalyticsRelationMeta *meta; (meta = next_meta (buffer, &state));) {
    move_detections (meta, shift);
    move_masks (meta, shift);
  }
}

const gchar *
gst_cuda_conv_analytics_explain_unreadable (GstBuffer *buffer)
{
  return NULL;
}
