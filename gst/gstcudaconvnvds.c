/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvnvds.h"

#include <gstnvdsmeta.h>
#include <math.h>

/* Far beyond any frame, and within what a ConvArea may hold. */
#define MAX_COORDINATE 1e9

/* NULL after the last. Where branches meet, a buffer can get several. */
static NvDsBatchMeta *
next_batch (GstBuffer *buffer, gpointer *state)
{
  const GType api = gst_cuda_conv_nvds_meta_api ();
  const NvDsMeta *meta = NULL;

  while (api &&
      (meta = (gpointer) gst_buffer_iterate_meta_filtered (
           buffer, state, api))) {
    if (meta->meta_type == NVDS_BATCH_GST_META && meta->meta_data)
      return meta->meta_data;
  }
  return NULL;
}

/* DeepStream's structs grow from one release to the next, even in the middle.
 */
static gboolean
has_our_layout (const NvDsBatchMeta *batch)
{
  return batch->frame_meta_pool->element_size == sizeof (NvDsFrameMeta) &&
      batch->obj_meta_pool->element_size == sizeof (NvDsObjectMeta);
}

/* nvstreammux gives all the views that nvdewarper has made of a frame the same
 * batch_id. Their places in the list are right. */
static gboolean
counts_by_place (const NvDsBatchMeta *batch, guint n_frames)
{
  const GList *list = batch->frame_meta_list;

  return list && list->next && batch->num_frames_in_batch == n_frames &&
      ((NvDsFrameMeta *) list->data)->batch_id ==
      ((NvDsFrameMeta *) list->next->data)->batch_id;
}

typedef void (*FrameFunc) (gpointer data, NvDsFrameMeta *meta);

/* A lone frame gets those of all places in the batch, since
 * nvmultistreamtiler has then made one picture of them. Other branches share
 * the metadata, and change it under this lock. */
static void
each_frame_meta (GstCudaConvFrameRef frame, FrameFunc func, gpointer data)
{
  gpointer state = NULL;

  for (NvDsBatchMeta *batch; (batch = next_batch (frame.buffer, &state));) {
    if (!has_our_layout (batch))
      continue;
    g_rec_mutex_lock (&batch->meta_mutex);

    const gboolean by_place = counts_by_place (batch, frame.count);
    guint place = 0;

    for (const GList *at = batch->frame_meta_list; at; at = at->next, place++) {
      NvDsFrameMeta *meta = at->data;

      if (frame.count == 1 ||
          (by_place ? place : meta->batch_id) == frame.index)
        func (data, meta);
    }
    g_rec_mutex_unlock (&batch->meta_mutex);
  }
}

static void
each_frame_meta_of_all (GstBuffer *buffer, FrameFunc func, gpointer data)
{
  each_frame_meta ((GstCudaConvFrameRef) { buffer, 0, 1 }, func, data);
}

gboolean
gst_cuda_conv_nvds_lists_no_frame (GstBuffer *buffer)
{
  gpointer state = NULL;
  const NvDsBatchMeta *batch = next_batch (buffer, &state);

  return batch && !batch->frame_meta_list && !next_batch (buffer, &state);
}

/* Programs that make their own metadata often leave the time at 0. */
static void
note_source (gpointer data, NvDsFrameMeta *meta)
{
  GstCudaConvSource *source = data;

  *source = (GstCudaConvSource) {
    .id = { meta->pad_index, meta->source_id, meta->surface_index },
    .time = meta->buf_pts > 0 ? meta->buf_pts : GST_CLOCK_TIME_NONE,
    .n_named = source->n_named + 1,
  };
}

/* Where the metadata names none, the place in the batch serves. */
GstCudaConvSource
gst_cuda_conv_nvds_find_source (GstCudaConvFrameRef frame)
{
  GstCudaConvSource source = { .id = { frame.index, frame.index },
    .time = GST_CLOCK_TIME_NONE };

  each_frame_meta (frame, note_source, &source);
  return source;
}

/* In degrees, about the box's centre. */
static gdouble
read_angle (const NvOSD_RectParams *rect)
{
#ifdef HAVE_NVDS_ROTATION
  return rect->rotation_angle;
#else
  return 0;
#endif
}

/* For a rotated box, the upright one around it. */
static ConvArea
find_area (const NvOSD_RectParams *rect)
{
  const gdouble angle = read_angle (rect) * G_PI / 180;
  const gdouble along = fabs (cos (angle));
  const gdouble across = fabs (sin (angle));
  const gdouble width = along * rect->width + across * rect->height;
  const gdouble height = across * rect->width + along * rect->height;

  return (ConvArea) { rect->left + (rect->width - width) / 2,
    rect->top + (rect->height - height) / 2, width, height };
}

/* It is FALSE for NaN too. */
static gboolean
is_placed (ConvArea area)
{
  return fabs (area.x) + fabs (area.y) + fabs (area.width) +
      fabs (area.height) <=
      MAX_COORDINATE;
}

typedef struct {
  ConvRegionShape shape;
  GstCudaConvBoxFunc func;
  gpointer data;
} Reader;

/* Without a label file, nvinfer gives only the number of the class. An id of 0
 * is what an object has if the program that adds it sets none, so it cannot
 * tell objects apart. */
static void
pass_object (const Reader *reader, const NvDsObjectMeta *object)
{
  const NvOSD_MaskParams *mask = &object->mask_params;
  const ConvArea area = find_area (&object->rect_params);
  const GstCudaConvScoreMask scores = { mask->data, mask->size, mask->width,
    mask->height, mask->threshold };
  g_autofree gchar *label = object->obj_label[0]
      ? g_strndup (object->obj_label, sizeof object->obj_label)
      : g_strdup_printf ("%d", object->class_id);
  GstCudaConvBox box = {
    .detection.area = area,
    .detection.has_tracking_id =
        object->object_id != UNTRACKED_OBJECT_ID && object->object_id != 0,
    .detection.tracking_id = object->object_id,
    .label = label,
    .mask_area = area,
  };

  if (reader->shape == CONV_REGION_SHAPE_MASK && mask->data &&
      MIN (mask->width, mask->height) > 0 &&
      read_angle (&object->rect_params) == 0)
    box.scores = &scores;
  if (is_placed (area) && !conv_area_is_empty (area))
    reader->func (reader->data, &box);
}

static void
pass_objects (gpointer reader, NvDsFrameMeta *meta)
{
  for (const GList *at = meta->obj_meta_list; at; at = at->next)
    pass_object (reader, at->data);
}

void
gst_cuda_conv_nvds_each_box (GstCudaConvFrameRef frame, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
  Reader reader = { shape, func, data };

  each_frame_meta (frame, pass_objects, &reader);
}

static void
move_coordinates (NvBbox_Coords *box, ConvPoint shift)
{
  if (box->width > 0) {
    box->left -= (gfloat) shift.x;
    box->top -= (gfloat) shift.y;
  }
}

static void
move_objects (gpointer data, NvDsFrameMeta *meta)
{
  const ConvPoint shift = *(ConvPoint *) data;

  for (const GList *at = meta->obj_meta_list; at; at = at->next) {
    NvDsObjectMeta *object = at->data;
    NvOSD_TextParams *text = &object->text_params;

    object->rect_params.left -= (gfloat) shift.x;
    object->rect_params.top -= (gfloat) shift.y;
    move_coordinates (&object->detector_bbox_info.org_bbox_coords, shift);
    move_coordinates (&object->tracker_bbox_info.org_bbox_coords, shift);
    text->x_offset = MAX ((gint64) text->x_offset - shift.x, 0);
    text->y_offset = MAX ((gint64) text->y_offset - shift.y, 0);
  }
}

void
gst_cuda_conv_nvds_move (GstBuffer *buffer, ConvPoint shift)
{
  each_frame_meta_of_all (buffer, move_objects, &shift);
}

typedef struct {
  guint n_frames;
  const gchar *fault; /* or NULL */
} Check;

static void
check_frame (gpointer data, NvDsFrameMeta *meta)
{
  Check *check = data;

  if (meta->obj_meta_list && check->n_frames > 1 &&
      meta->batch_id >= check->n_frames)
    check->fault =
        "region cannot place DeepStream's objects, since the batch_id of their frame lies beyond the batch";
  for (const GList *at = meta->obj_meta_list; at; at = at->next) {
    if (!is_placed (find_area (&((NvDsObjectMeta *) at->data)->rect_params)))
      check->fault =
          "region cannot place one of DeepStream's objects, since its rect_params are huge or not a number";
  }
}

const gchar *
gst_cuda_conv_nvds_explain_unreadable (GstBuffer *buffer, guint n_frames)
{
  Check check = { .n_frames = n_frames };
  gpointer state = NULL;

  for (const NvDsBatchMeta *batch; (batch = next_batch (buffer, &state));) {
    if (!has_our_layout (batch))
      return "region cannot read DeepStream's metadata, since the plugin was built for another release of DeepStream. Build it again with the headers of this one";
  }
  each_frame_meta_of_all (buffer, check_frame, &check);
  return check.fault;
}
