/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmeta.h"

#include "gst/gstcudaconvanalytics.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvnvds.h"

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

static void
move_rectangle (GstVideoOverlayRectangle *rectangle, ConvPoint shift)
{
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;

  gst_video_overlay_rectangle_get_render_rectangle (
      rectangle, &x, &y, &width, &height);
  gst_video_overlay_rectangle_set_render_rectangle (rectangle,
      gst_cuda_conv_shift_position (x, shift.x),
      gst_cuda_conv_shift_position (y, shift.y), width, height);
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
  gst_cuda_conv_analytics_move (buffer, shift);
  gst_cuda_conv_nvds_move (buffer, shift);
  if (!crop)
    return;
  move_span (&crop->x, &crop->width, shift.x, size.width);
  move_span (&crop->y, &crop->height, shift.y, size.height);
  if (crop->width == 0 || crop->height == 0)
    gst_buffer_remove_meta (buffer, &crop->meta);
}

/* The `id` is no tracking id: detectors number each frame's boxes with it. */
void
gst_cuda_conv_meta_each_box (GstCudaConvFrameRef frame, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
  const GstVideoRegionOfInterestMeta *roi = NULL;
  gpointer state = NULL;

  while ((roi = next_roi (frame.buffer, &state))) {
    const GstCudaConvBox box = {
      .detection.area = { usable_position (roi->x), usable_position (roi->y),
          roi->w, roi->h },
      .label = g_quark_to_string (roi->roi_type),
      .params = roi->params,
      .is_wrapped = is_wrapped (roi->x) || is_wrapped (roi->y),
    };

    func (data, &box);
  }
  gst_cuda_conv_analytics_each_box (frame.buffer, shape, func, data);
  gst_cuda_conv_nvds_each_box (frame, shape, func, data);
}

const gchar *
gst_cuda_conv_meta_explain_unreadable (GstBuffer *buffer, guint n_frames)
{
  const gchar *cause = gst_cuda_conv_analytics_explain_unreadable (buffer);

  return cause ? cause
               : gst_cuda_conv_nvds_explain_unreadable (buffer, n_frames);
}
