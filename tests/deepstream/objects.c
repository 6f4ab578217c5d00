/* SPDX-License-Identifier: MIT */

/* DeepStream's metadata as regions. */

#include <math.h>

#include "tests/support/batch.h"
#include "tests/support/marks.h"

#define LEFT "2 4 10 8"
#define RIGHT "24 16 10 8"

static const Box left = { 2, 4, 10, 8 };
static const Box right = { 24, 16, 10, 8 };

/* In system memory, as behind nvvideoconvert. */
static GstBuffer *
lone_frame (const Filter *filter)
{
  return with_frame_metas (black_frame (&filter->info), 1);
}

static Filter *
batch_filter (const gchar *properties)
{
  Filter *filter = marking_filter (properties);

  filter_set_nvmm (filter, &filter->info);
  return filter;
}

/* Takes the batch. `expected` has the marks of each frame, with "; " between.
 */
static void
assert_batch_marks (Filter *filter, GstBuffer *in, const gchar *expected)
{
  g_autoptr (GstBuffer) out = filter_push (filter, in);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < batch_peek (out)->numFilled; i++) {
    g_autoptr (Picture) picture = batch_read (out, i, &filter->info);
    g_autofree gchar *marks = picture_find_marks (picture);

    g_string_append_printf (found, "%s%s", i > 0 ? "; " : "", marks);
  }
  assert_equals_string (found->str, expected);
}

static const gchar *const selections[][2] = {
  { "", "2 4 32 20" },
  { "region-labels=face", LEFT },
  { "region-labels=FACE", LEFT },
  { "region-labels=7", RIGHT },
  { "region-labels=car", NOTHING },
  { "region-source=rectangles rectangles=\"1 1 2 2\"", "1 1 2 2" },
};

GST_START_TEST (objects_are_chosen_by_label_or_else_by_class)
{
  g_autofree gchar *properties =
      g_strconcat ("region=inside ", selections[__i__][0], NULL);
  g_autoptr (Filter) filter = marking_filter (properties);
  GstBuffer *in = lone_frame (filter);

  add_object (frame_meta (in, 0), "Face", left)->class_id = 7;
  add_object (frame_meta (in, 0), "", right)->class_id = 7;
  assert_marks_on (filter, in, selections[__i__][1]);
}
GST_END_TEST

GST_START_TEST (a_label_may_fill_its_field)
{
  g_autofree gchar *label = g_strnfill (MAX_LABEL_SIZE, 'x');
  g_autofree gchar *properties =
      g_strconcat ("region=inside region-labels=", label, NULL);
  g_autoptr (Filter) filter = marking_filter (properties);
  GstBuffer *in = lone_frame (filter);
  NvDsObjectMeta *object = add_object (frame_meta (in, 0), "", left);

  memset (object->obj_label, 'x', MAX_LABEL_SIZE);
  assert_marks_on (filter, in, LEFT);
}
GST_END_TEST

static const struct {
  NvOSD_RectParams rect;
  const gchar *marks;
} places[] = {
  { { 2.5F, 4.75F, 10, 8 }, "2 4 11 9" },
  { { -5, -5, 10, 8 }, "0 0 5 3" },
  { { 35, 25, 1e6F, 1e6F }, "35 25 5 5" },
  { { 5, 5, 0, 8 }, NOTHING },
  { { 5, 5, -3, 8 }, NOTHING },
#ifdef HAVE_NVDS_ROTATION
  { { 10, 13, 20, 4, .rotation_angle = 90 }, "18 5 4 20" },
  { { 15, 10, 10, 10, .rotation_angle = -45 }, "12 7 16 16" },
#endif
};

GST_START_TEST (a_box_covers_each_pixel_that_it_touches)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstBuffer *in = lone_frame (filter);

  add_object (frame_meta (in, 0), "face", left)->rect_params =
      places[__i__].rect;
  assert_marks_on (filter, in, places[__i__].marks);
}
GST_END_TEST

/* Of 2x2 scores, of which only the top right one is above the threshold. */
static NvOSD_MaskParams
corner_mask (void)
{
  static const gfloat scores[] = { 0.1F, 0.9F, -3, 0.25F };

  return (NvOSD_MaskParams) { g_memdup2 (scores, sizeof scores), sizeof scores,
    0.25F, 2, 2 };
}

static const struct {
  const gchar *shape;
  gfloat threshold;
  const gchar *marks;
} masks[] = {
  { "mask", 0.25F, "7 4 5 4" },
  { "mask", 0.2F, "7 4 5 8" },
  { "mask", 1, LEFT }, /* it marks nothing, and the object must be hidden */
  { "box", 0.25F, LEFT },
};

GST_START_TEST (an_instance_mask_is_stretched_over_its_box)
{
  g_autofree gchar *properties =
      g_strconcat ("region=inside region-shape=", masks[__i__].shape, NULL);
  g_autoptr (Filter) filter = marking_filter (properties);
  GstBuffer *in = lone_frame (filter);
  NvDsObjectMeta *object = add_object (frame_meta (in, 0), "person", left);

  object->mask_params = corner_mask ();
  object->mask_params.threshold = masks[__i__].threshold;
  assert_marks_on (filter, in, masks[__i__].marks);
}
GST_END_TEST

GST_START_TEST (an_object_without_a_mask_keeps_its_box)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=mask");
  GstBuffer *in = lone_frame (filter);

  add_object (frame_meta (in, 0), "person", left);
  assert_marks_on (filter, in, LEFT);
}
GST_END_TEST

static const gchar *const faults[][2] = {
  { "not a number", WHOLE "; " WHOLE },
  { "huge", WHOLE "; " WHOLE },
  { "lies beyond the batch", WHOLE "; " WHOLE },
  { "another release of DeepStream", WHOLE "; " WHOLE },
  { "too small for its width and height", WHOLE "; " NOTHING },
};

static GstBuffer *
faulty_batch (const Filter *filter, gint fault)
{
  GstBuffer *batch = batch_new (&filter->info, 2);
  NvDsFrameMeta *frame = frame_meta (batch, 0);
  NvDsObjectMeta *object = add_object (frame, "face", left);

  object->mask_params = corner_mask ();
  if (fault < 2)
    object->rect_params.top = fault == 0 ? NAN : 1e30F;
  else if (fault == 2)
    frame->batch_id = 2;
  else if (fault == 3)
    frame->base_meta.batch_meta->obj_meta_pool->element_size -= 8;
  else
    object->mask_params.height = 3;
  return batch;
}

GST_START_TEST (objects_that_cannot_be_read_fail_closed)
{
  g_autoptr (Filter) starting =
      batch_filter ("region=inside region-shape=mask");
  g_autoptr (Filter) later = batch_filter ("region=inside region-shape=mask");

  assert_equals_int (
      gst_harness_push (starting->harness, faulty_batch (starting, __i__)),
      GST_FLOW_ERROR);
  filter_assert_message (starting, GST_MESSAGE_ERROR, faults[__i__][0]);

  assert_batch_marks (later, batch_new (&later->info, 1), NOTHING);
  for (gint i = 0; i < 2; i++)
    assert_batch_marks (later, faulty_batch (later, __i__), faults[__i__][1]);
  filter_assert_message (later, GST_MESSAGE_WARNING, faults[__i__][0]);
}
GST_END_TEST

/* `sources` has a digit for each frame. All have that timestamp. */
static GstBuffer *
batch_from (const Filter *filter, const gchar *sources, gint milliseconds)
{
  GstBuffer *batch = batch_new (&filter->info, strlen (sources));

  for (guint i = 0; sources[i]; i++) {
    NvDsFrameMeta *frame = frame_meta (batch, i);

    frame->pad_index = frame->source_id = sources[i] - '0';
    frame->buf_pts = milliseconds * GST_MSECOND;
  }
  return batch;
}

GST_START_TEST (a_held_box_follows_its_source_through_the_batches)
{
  g_autoptr (Filter) filter = batch_filter ("region=inside");
  GstBuffer *in = batch_from (filter, "012", 40);

  add_object (frame_meta (in, 0), "face", left);
  add_object (frame_meta (in, 2), "face", right);
  assert_batch_marks (filter, in, LEFT "; " NOTHING "; " RIGHT);
  assert_batch_marks (
      filter, batch_from (filter, "201", 80), RIGHT "; " LEFT "; " NOTHING);
  assert_batch_marks (filter, batch_from (filter, "1", 120), NOTHING);
  assert_batch_marks (filter, batch_from (filter, "2", 120), RIGHT);
  assert_batch_marks (
      filter, batch_from (filter, "30", 160), NOTHING "; " LEFT);
}
GST_END_TEST

GST_START_TEST (each_source_keeps_its_own_time)
{
  g_autoptr (Filter) filter = batch_filter ("region=inside");
  GstBuffer *in = batch_from (filter, "01", 1000);

  add_object (frame_meta (in, 0), "face", left);
  add_object (frame_meta (in, 1), "face", right);
  GST_BUFFER_PTS (in) = 0;
  assert_batch_marks (filter, in, LEFT "; " RIGHT);

  in = batch_from (filter, "01", 1500);
  frame_meta (in, 1)->buf_pts += GST_MSECOND;
  GST_BUFFER_PTS (in) = 60 * GST_SECOND;
  assert_batch_marks (filter, in, LEFT "; " NOTHING);
}
GST_END_TEST

GST_START_TEST (the_buffer_has_the_time_if_the_frames_have_none)
{
  g_autoptr (Filter) filter = batch_filter ("region=inside");

  for (gint i = 0; i < 3; i++) {
    GstBuffer *in = batch_from (filter, "45", 0);

    if (i == 0)
      add_object (frame_meta (in, 1), "face", left);
    GST_BUFFER_PTS (in) = 300 * GST_MSECOND * i;
    assert_batch_marks (
        filter, in, i < 2 ? NOTHING "; " LEFT : NOTHING "; " NOTHING);
  }
}
GST_END_TEST

static const struct {
  guint64 first, second;
  gboolean is_same_object;
} tracks[] = {
  { 5, 5, TRUE },
  { 5, 6, FALSE },
  { UNTRACKED_OBJECT_ID, UNTRACKED_OBJECT_ID, FALSE },
  { 0, 0, FALSE },
};

GST_START_TEST (a_tracked_object_leaves_no_box_behind)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstBuffer *in = lone_frame (filter);

  add_object (frame_meta (in, 0), "face", left)->object_id =
      tracks[__i__].first;
  assert_marks_on (filter, in, LEFT);
  in = lone_frame (filter);
  add_object (frame_meta (in, 0), "face", right)->object_id =
      tracks[__i__].second;
  assert_marks_on (
      filter, in, tracks[__i__].is_same_object ? RIGHT : "2 4 32 20");
}
GST_END_TEST

GST_START_TEST (a_flush_ends_the_held_boxes_of_all_sources)
{
  g_autoptr (Filter) filter = batch_filter ("region=inside");
  GstBuffer *in = batch_from (filter, "01", 40);
  GstSegment segment;

  add_object (frame_meta (in, 1), "face", left);
  assert_batch_marks (filter, in, NOTHING "; " LEFT);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (filter->harness, gst_event_new_flush_start ());
  gst_harness_push_event (filter->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (filter->harness, gst_event_new_segment (&segment));
  assert_batch_marks (
      filter, batch_from (filter, "01", 80), NOTHING "; " NOTHING);
}
GST_END_TEST

static GstBuffer *
lone_frame_from (const Filter *filter, guint source, gboolean has_face)
{
  GstBuffer *in = lone_frame (filter);

  frame_meta (in, 0)->source_id = source;
  if (has_face)
    add_object (frame_meta (in, 0), "face", left);
  return in;
}

GST_START_TEST (only_sources_that_are_long_gone_are_forgotten)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  for (guint source = 0; source <= 4096; source++)
    assert_marks_on (filter, lone_frame_from (filter, source, TRUE), LEFT);
  assert_marks_on (filter, lone_frame_from (filter, 1, FALSE), LEFT);
  assert_marks_on (filter, lone_frame_from (filter, 0, FALSE), NOTHING);
}
GST_END_TEST

GST_START_TEST (a_tiled_picture_gets_the_objects_of_all_frames)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstBuffer *in = with_frame_metas (black_frame (&filter->info), 4);

  add_object (frame_meta (in, 1), "face", left);
  add_object (frame_meta (in, 3), "face", right);
  assert_marks_on (filter, in, "2 4 32 20");
}
GST_END_TEST

GST_START_TEST (a_tiled_picture_holds_its_boxes_whichever_tiles_are_new)
{
  static const guint n_metas[] = { 2, 1, 0, 3 };
  g_autoptr (Filter) filter = marking_filter ("region=inside");

  assert_marks_on (filter, lone_frame_from (filter, 7, TRUE), LEFT);
  assert_marks (filter, LEFT);
  for (gsize i = 0; i < G_N_ELEMENTS (n_metas); i++) {
    GstBuffer *in = black_frame (&filter->info);

    assert_marks_on (
        filter, n_metas[i] > 0 ? with_frame_metas (in, n_metas[i]) : in, LEFT);
  }
}
GST_END_TEST

/* As nvstreammux numbers two views of each of two sources. */
GST_START_TEST (dewarped_views_go_by_their_place_in_the_list)
{
  g_autoptr (Filter) filter = batch_filter ("region=inside");

  for (gint round = 0; round < 2; round++) {
    GstBuffer *in = batch_new (&filter->info, 4);
    const GList *at = gst_buffer_get_nvds_batch_meta (in)->frame_meta_list;

    for (guint i = 0; at; at = at->next, i++) {
      NvDsFrameMeta *frame = at->data;

      frame->batch_id = i / 2 * 2;
      frame->pad_index = frame->source_id = i / 2;
      frame->surface_index = i % 2;
      if (round == 0 && (i == 1 || i == 2))
        add_object (frame, "face", i == 1 ? left : right);
    }
    assert_batch_marks (filter, in, NOTHING "; " LEFT "; " RIGHT "; " NOTHING);
  }
}
GST_END_TEST

GST_START_TEST (fixed_shapes_apply_to_each_frame)
{
  g_autoptr (Filter) filter =
      batch_filter ("region=inside rectangles=\"" LEFT "\"");
  GstBuffer *in = batch_new (&filter->info, 3);

  add_object (frame_meta (in, 1), "face", right);
  assert_batch_marks (filter, in, LEFT "; 2 4 32 20; " LEFT);
}
GST_END_TEST

static const NvDsObjectMeta *
first_object (GstBuffer *buffer, guint index)
{
  return frame_meta (buffer, index)->obj_meta_list->data;
}

GST_START_TEST (the_metadata_reaches_the_output)
{
  g_autoptr (Filter) filter = batch_filter ("");
  g_autoptr (GstBuffer) in = batch_from (filter, "73", 40);
  NvDsObjectMeta *object = add_object (frame_meta (in, 1), "face", right);

  object->object_id = 12;
  object->mask_params = corner_mask ();

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));
  const NvDsObjectMeta *copy = first_object (out, 1);

  fail_unless (out != in && copy != object);
  assert_equals_int (frame_meta (out, 0)->source_id, 7);
  assert_equals_int (frame_meta (out, 1)->source_id, 3);
  assert_equals_uint64 (frame_meta (out, 1)->buf_pts, 40 * GST_MSECOND);
  assert_equals_string (copy->obj_label, "face");
  assert_equals_uint64 (copy->object_id, 12);
  assert_equals_float (copy->rect_params.left, right.x);
  assert_equals_float (copy->mask_params.data[1], 0.9F);
}
GST_END_TEST

GST_START_TEST (objects_move_with_the_picture)
{
  g_autoptr (Filter) filter = batch_filter ("kernel=box:5 shape=valid");
  g_autoptr (GstBuffer) in = batch_new (&filter->info, 2);
  NvDsObjectMeta *object = add_object (frame_meta (in, 1), "face", right);

  object->detector_bbox_info.org_bbox_coords = (NvBbox_Coords) { 20, 10, 5, 5 };
  object->text_params.x_offset = 1;
  object->text_params.y_offset = 9;

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));
  const NvDsObjectMeta *moved = first_object (out, 1);

  assert_equals_float (moved->rect_params.left, right.x - 2);
  assert_equals_float (moved->rect_params.top, right.y - 2);
  assert_equals_float (moved->detector_bbox_info.org_bbox_coords.left, 18);
  assert_equals_float (moved->tracker_bbox_info.org_bbox_coords.left, 0);
  assert_equals_int (moved->text_params.x_offset, 0);
  assert_equals_int (moved->text_params.y_offset, 7);
  assert_equals_float (object->rect_params.left, right.x);
}
GST_END_TEST

static Suite *
objects_suite (void)
{
  Suite *suite = suite_create ("objects");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, objects_are_chosen_by_label_or_else_by_class, 0,
      G_N_ELEMENTS (selections));
  tcase_add_test (tcase, a_label_may_fill_its_field);
  tcase_add_loop_test (
      tcase, a_box_covers_each_pixel_that_it_touches, 0, G_N_ELEMENTS (places));
  tcase_add_loop_test (tcase, an_instance_mask_is_stretched_over_its_box, 0,
      G_N_ELEMENTS (masks));
  tcase_add_test (tcase, an_object_without_a_mask_keeps_its_box);
  tcase_add_loop_test (
      tcase, objects_that_cannot_be_read_fail_closed, 0, G_N_ELEMENTS (faults));
  tcase_add_test (tcase, a_held_box_follows_its_source_through_the_batches);
  tcase_add_test (tcase, each_source_keeps_its_own_time);
  tcase_add_test (tcase, the_buffer_has_the_time_if_the_frames_have_none);
  tcase_add_loop_test (
      tcase, a_tracked_object_leaves_no_box_behind, 0, G_N_ELEMENTS (tracks));
  tcase_add_test (tcase, a_flush_ends_the_held_boxes_of_all_sources);
  tcase_add_test (tcase, only_sources_that_are_long_gone_are_forgotten);
  tcase_add_test (tcase, a_tiled_picture_gets_the_objects_of_all_frames);
  tcase_add_test (
      tcase, a_tiled_picture_holds_its_boxes_whichever_tiles_are_new);
  tcase_add_test (tcase, dewarped_views_go_by_their_place_in_the_list);
  tcase_add_test (tcase, fixed_shapes_apply_to_each_frame);
  tcase_add_test (tcase, the_metadata_reaches_the_output);
  tcase_add_test (tcase, objects_move_with_the_picture);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, objects_suite);
}
