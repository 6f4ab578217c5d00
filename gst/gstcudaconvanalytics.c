/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvanalytics.h"

#include <gst/analytics/analytics.h>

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

void
gst_cuda_conv_analytics_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data)
{
  for (Walk walk = { 0 }; next_detection (&walk, buffer);) {
    const ConvRect box = locate (&walk.detection);

    func (data, gst_analytics_od_mtd_get_obj_type (&walk.detection),
        (ConvArea) { box.x, box.y, box.width, box.height });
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
