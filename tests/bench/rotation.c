/* SPDX-License-Identifier: MIT */

#include "tests/bench/rotation.h"

#include "cuda/runtime/transfer.h"

#define MOVE_PIXELS 10

/* Each frame gets its boxes anew, as from a detector. Polygons and a mask stay
 * as they are, like properties, unless they move. */
void
rotation_filter (gpointer data, gint frame)
{
  Rotation *frames = data;
  const Boxes *boxes = frames->work.effect.boxes;

  if (frames->moved || (boxes && boxes->list->len > 0))
    backend_set_boxes (frames->backend,
        frames->moved && frame % 2 ? frames->moved : boxes, &frames->work.info);
  backend_run_frame (frames->backend, &frames->sources[frame].frame,
      &frames->targets[frame].frame);
}

void
rotation_copy (gpointer data, gint frame)
{
  const Rotation *frames = data;
  const ConvCudaBuffer *in = &frames->sources[frame].buffer;

  timer_queue_copy (
      frames->gpu, frames->targets[frame].buffer.data, in->data, in->size);
}

/* Aligned as the element's uploads and GStreamer's CUDA memory have them,
 * unless the case asks for padding. */
static void
lay_out_rows (GstVideoInfo *info, gint padding)
{
  info->size = 0;
  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_PLANES (info); i++) {
    const gint bytes = picture_row_bytes (info, i);

    info->stride[i] = padding < 0
        ? conv_round_up (bytes, CONV_CUDA_ROW_ALIGNMENT)
        : bytes + padding;
    info->offset[i] = info->size;
    info->size += (gsize) info->stride[i] * picture_rows (info, i);
  }
}

void
rotation_make_targets (Rotation *frames, const Effect *effect)
{
  frames->target_info = video_info_after (effect, &frames->work.info);
  lay_out_rows (&frames->target_info, frames->work.padding);

  g_autoptr (Picture) poison = picture_new (&frames->target_info);

  for (gint i = 0; i < TIMER_FRAMES; i++) {
    gpu_picture_clear (frames->gpu, &frames->targets[i]);
    frames->targets[i] = gpu_upload (frames->gpu, poison);
  }
}

static Boxes *
move_boxes (const Boxes *boxes)
{
  Boxes *moved = boxes_new (boxes->region, boxes->feather);

  moved->are_ellipses = boxes->are_ellipses;
  if (boxes->matte.codes)
    boxes_set_figure (moved, boxes->matte.width - 1);
  for (guint i = 0; i < boxes->polygons->len; i++) {
    const GArray *polygon = boxes->polygons->pdata[i];

    g_array_append_vals (
        boxes_add_polygon (moved), polygon->data, polygon->len);
  }
  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    boxes_add (
        moved, box.x + MOVE_PIXELS, box.y + MOVE_PIXELS, box.width, box.height);
  }
  return moved;
}

void
rotation_clear (Rotation *frames)
{
  for (gint i = 0; i < TIMER_FRAMES; i++) {
    gpu_picture_clear (frames->gpu, &frames->sources[i]);
    gpu_picture_clear (frames->gpu, &frames->targets[i]);
  }
  g_clear_pointer (&frames->in, picture_free);
  g_clear_pointer (&frames->moved, boxes_free);
}

void
rotation_start (Rotation *frames, const BenchCase *work)
{
  const BenchCase before = frames->work;

  frames->work = *work;
  lay_out_rows (&frames->work.info, work->padding);
  if (!frames->in || before.is_translucent != work->is_translucent ||
      !gst_video_info_is_equal (&before.info, &frames->work.info)) {
    rotation_clear (frames);
    frames->in = bench_new_input (&frames->work);
    for (gint i = 0; i < TIMER_FRAMES; i++)
      frames->sources[i] = gpu_upload (frames->gpu, frames->in);
  }
  g_clear_pointer (&frames->moved, boxes_free);
  if (work->is_moving)
    frames->moved = move_boxes (work->effect.boxes);
}
