/* SPDX-License-Identifier: MIT */

/* Segmentation masks in analytics metadata. It needs GStreamer 1.26. */

#include <gst/analytics/analytics.h>

#include "tests/support/coverage.h"
#include "tests/support/marks.h"

#define PERSON g_quark_from_static_string ("person")

/* 4x3, over the area 8 6 16 12. The right column is never marked. */
static const guint8 ids[3][4] = { { 0, 1, 0, 0 }, { 0, 1, 1, 0 },
  { 0, 0, 7, 0 } };
#define MARKED "12 6 8 12"

/* Its padding is not 0. In 16 bits the id 7 goes to the high byte. */
static GstBuffer *
make_mask (const gchar *format, const guint8 *codes, gint width, gint height)
{
  GstVideoInfo info = video_info (format, width, height);
  const gboolean is_big_endian = g_str_has_suffix (format, "BE");

  video_info_pad (&info, 6, FALSE);

  g_autoptr (Picture) picture = picture_new (&info);

  for (gint i = 0; i < width * height; i++) {
    guint8 *at = picture_row (picture, 0, i / width) +
        (gsize) (i % width) * GST_VIDEO_INFO_COMP_PSTRIDE (&info, 0);

    if (g_str_equal (format, "GRAY8"))
      *at = codes[i];
    else if (is_big_endian)
      GST_WRITE_UINT16_BE (at, codes[i] == 7 ? 7 << 8 : codes[i]);
    else
      GST_WRITE_UINT16_LE (at, codes[i] == 7 ? 7 << 8 : codes[i]);
  }
  return picture_to_buffer (picture);
}

/* Takes `mask`. */
static GstAnalyticsMtd
add_mask (GstBuffer *frame, GstBuffer *mask, Box area)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (frame);
  const gboolean has_bytes =
      gst_buffer_get_video_meta (mask)->format == GST_VIDEO_FORMAT_GRAY8;
  guint listed[] = { 0, 1, has_bytes ? 7 : 7 << 8 };
  GstAnalyticsMtd entry;

  fail_unless (gst_analytics_relation_meta_add_segmentation_mtd (
      meta ? meta : gst_buffer_add_analytics_relation_meta (frame), mask,
      GST_SEGMENTATION_TYPE_INSTANCE, G_N_ELEMENTS (listed), listed, area.x,
      area.y, area.width, area.height, &entry));
  return entry;
}

static GstAnalyticsMtd
add_usual_mask (GstBuffer *frame, const gchar *format, gint x)
{
  return add_mask (frame, make_mask (format, (const guint8 *) ids, 4, 3),
      (Box) { x, 6, 16, 12 });
}

static void
relate (GstAnalyticsMtd from, GstAnalyticsMtd to)
{
  fail_unless (gst_analytics_relation_meta_set_relation (
      from.meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, from.id, to.id));
}

static GstAnalyticsMtd
add_person (GstAnalyticsRelationMeta *meta, gint x)
{
  GstAnalyticsMtd detection;

  gst_analytics_relation_meta_add_od_mtd (
      meta, PERSON, x, 6, 16, 12, 1, &detection);
  return detection;
}

static GstBuffer *
frame_with_person (const Filter *filter, gint x)
{
  GstBuffer *frame = black_frame (&filter->info);
  const GstAnalyticsMtd mask = add_usual_mask (frame, "GRAY8", x);

  relate (add_person (mask.meta, x), mask);
  return frame;
}

static const gchar *const choices[][2] = {
  { "region=inside", "8 6 16 12" },
  { "region=inside region-shape=mask", MARKED },
  { "region=inside region-shape=mask region-labels=Person", MARKED },
  { "region=inside region-shape=mask region-labels=car", NOTHING },
  { "region=inside region-shape=mask region-source=rectangles", NOTHING },
  { "region=inside region-shape=mask region-padding-ratio=0.25", "10 3 12 18" },
  { "region=inside region-shape=mask region-feather=2", "10 4 12 16" },
  { "region=inside region-shape=mask region-effect=fill fill-color=0xffffffff",
      MARKED },
};

GST_START_TEST (a_detection_gives_its_box_or_its_mask)
{
  g_autoptr (Filter) filter = marking_filter (choices[__i__][0]);

  assert_marks_on (filter, frame_with_person (filter, 8), choices[__i__][1]);
}
GST_END_TEST

GST_START_TEST (a_detection_without_a_mask_is_its_box)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=mask region-hold=0");
  GstBuffer *frame = black_frame (&filter->info);

  add_person (gst_buffer_add_analytics_relation_meta (frame), 8);
  assert_marks_on (filter, frame, "8 6 16 12");

  GstBuffer *empty = make_mask ("GRAY8", (const guint8 *) ids, 4, 3);

  frame = black_frame (&filter->info);
  gst_buffer_get_video_meta (empty)->width = 0;

  const GstAnalyticsMtd mask = add_mask (frame, empty, (Box) { 8, 6, 16, 12 });

  relate (mask, add_person (mask.meta, 8));
  assert_marks_on (filter, frame, "8 6 16 12");
}
GST_END_TEST

static const struct {
  const gchar *format, *classes, *labels, *marks;
} lone_masks[] = {
  { "GRAY8", NULL, NULL, MARKED },
  { "GRAY8", NULL, "person", NOTHING },
  { "GRAY8", "person", "person", MARKED },
  { "GRAY8", "cat,person", "person", MARKED },
  { "GRAY8", "cat", "person", NOTHING },
  { "GRAY8", "background,person,car", "person", "12 6 8 8" },
  { "GRAY8", "background,person,car", "car,background", "16 14 4 4" },
  { "GRAY16_LE", "background,person,car", "car", "16 14 4 4" },
  { "GRAY16_BE", "background,person,car", "car", "16 14 4 4" },
  { "GRAY16_BE", "background,person,car", NULL, MARKED },
};

static void
classify (GstAnalyticsMtd mask, const gchar *classes)
{
  g_auto (GStrv) names = g_strsplit (classes, ",", -1);
  gfloat confidences[] = { 1, 1, 1 };
  GQuark labels[G_N_ELEMENTS (confidences)];
  GstAnalyticsMtd classification;

  for (guint i = 0; names[i]; i++)
    labels[i] = g_quark_from_string (names[i]);
  gst_analytics_relation_meta_add_cls_mtd (
      mask.meta, g_strv_length (names), confidences, labels, &classification);
  relate (mask, classification);
}

GST_START_TEST (a_mask_without_a_detection_counts_by_its_classes)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=ellipse");
  GstBuffer *frame = black_frame (&filter->info);
  const GstAnalyticsMtd mask =
      add_usual_mask (frame, lone_masks[__i__].format, 8);

  if (lone_masks[__i__].classes)
    classify (mask, lone_masks[__i__].classes);
  g_object_set (
      filter->element, "region-labels", lone_masks[__i__].labels, NULL);
  assert_marks_on (filter, frame, lone_masks[__i__].marks);
}
GST_END_TEST

/* Each marked pixel is a box to the reference. */
GST_START_TEST (random_masks_match_the_reference)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info (layouts[__i__ % N_LAYOUTS], 301, 142);
  g_autoptr (Boxes) boxes =
      boxes_new (__i__ % 3 ? "inside" : "outside", __i__ % 2 * 5);
  const gint width = g_rand_int_range (rand, 1, __i__ % 4 ? 20 : 200);
  const gint height = g_rand_int_range (rand, 1, 20);
  const Box area = { g_rand_int_range (rand, -50, 100),
    g_rand_int_range (rand, -50, 50), g_rand_int_range (rand, 60, 400),
    g_rand_int_range (rand, 60, 200) };
  g_autofree guint8 *codes = g_malloc_n (width, height);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  GstBuffer *frame = picture_to_buffer (in);
  Effect effect = blur_by_default (2);

  effect.boxes = boxes;
  filter_set_effect (filter, &effect);
  for (gint i = 0; i < width * height; i++) {
    const gint x = i % width * area.width / width;
    const gint y = i / width * area.height / height;

    codes[i] = g_rand_int_range (rand, 0, 3 + __i__ % 5 * 9);
    if (codes[i])
      boxes_add (boxes, area.x + x, area.y + y,
          conv_divide_up ((i % width + 1) * area.width, width) - x,
          conv_divide_up ((i / width + 1) * area.height, height) - y);
  }
  add_mask (frame, make_mask ("GRAY8", codes, width, height), area);

  g_autoptr (Picture) out = filter_apply_buffer (filter, &info, frame);

  assert_within_a_code (&effect, in, out);
}
GST_END_TEST

GST_START_TEST (a_lost_mask_is_held_and_follows_its_motion)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=mask region-hold=90000000");
  const GstVideoInfo larger = video_info ("GRAY8", 2 * WIDTH, 2 * HEIGHT);

  assert_marks_on (filter, frame_with_person (filter, 6), "10 6 8 12");
  assert_marks_on (filter, frame_with_person (filter, 8), MARKED);
  assert_marks (filter, "12 6 10 12");
  filter_set_info (filter, &larger);
  assert_marks (filter, "24 12 24 24");
  assert_marks (filter, NOTHING);
}
GST_END_TEST

GST_START_TEST (a_detection_with_an_empty_mask_is_hidden)
{
  g_autoptr (Filter) filter =
      marking_filter (__i__ ? "region=outside region-shape=mask"
                            : "region=inside region-shape=mask");
  GstBuffer *frame = black_frame (&filter->info);
  const GstAnalyticsMtd mask = add_mask (frame,
      make_mask ("GRAY8", (guint8[]) { 0 }, 1, 1), (Box) { 8, 6, 16, 12 });

  relate (add_person (mask.meta, 8), mask);

  g_autoptr (Picture) out = filter_apply_buffer (filter, &filter->info, frame);

  assert_equals_int (picture_row (out, 0, 6)[8], 255);
  assert_equals_int (picture_row (out, 0, 5)[8], __i__ ? 255 : 0);
}
GST_END_TEST

/* A picture as a text, with a digit or a dot for each id, and slashes between
 * the rows. The mask is stretched over the frame. */
static GstBuffer *
frame_with_crowd (const Filter *filter, const gchar *text)
{
  g_auto (GStrv) rows = g_strsplit (text, "/", -1);
  g_autofree gchar *codes = g_strjoinv ("", rows);
  GstBuffer *frame = black_frame (&filter->info);

  for (gchar *at = codes; *at; at++)
    *at = (gchar) (*at == '.' ? 0 : *at - '0');
  add_mask (frame,
      make_mask ("GRAY8", (const guint8 *) codes, (gint) strlen (rows[0]),
          (gint) g_strv_length (rows)),
      (Box) { 0, 0, WIDTH, HEIGHT });
  return frame;
}

/* The same for what is white, at the size of `like`. */
static gchar *
describe_marks (const Picture *out, const gchar *like)
{
  g_auto (GStrv) rows = g_strsplit (like, "/", -1);
  const gsize height = g_strv_length (rows);

  for (gsize y = 0; y < height; y++) {
    const guint8 *row = picture_row (out, 0, (gint) (y * HEIGHT / height));

    for (gsize x = 0, width = strlen (rows[y]); x < width; x++)
      rows[y][x] = row[x * WIDTH / width] ? '#' : '.';
  }
  return g_strjoinv ("/", rows);
}

/* The masks of a few frames, each with what it must hide. The hold lasts two
 * frames. */
static const gchar *const crowds[][5][2] = {
  /* Missed at the side, and in the middle. */
  { { ".1....1.", ".#....#." }, { ".1......", ".#....#." },
      { "........", ".#....#." }, { "........", ".#......" } },
  { { "1..1...1", "#..#...#" }, { "1......1", "#..#...#" },
      { "1......1", "#..#...#" }, { "1......1", "#......#" } },
  /* Those who walk leave no trail, and who is found again is no longer held. */
  { { "111...1..1", "###...#..#" }, { ".111.....1", ".###..#..#" },
      { "..111.1..1", "..###.#..#" }, { "1111.....1", "####..#..#" } },
  { { "1.111....1", "#.###....#" }, { "1........1", "#.###....#" },
      { "1..111...1", "#..###...#" } },
  /* A held person follows their own motion. */
  { { "1.111....1", "#.###....#" }, { "1..111...1", "#..###...#" },
      { "1........1", "#..####..#" } },
  /* Ids tell those apart who touch. */
  { { "11172211", "########" }, { "111.2211", "########" } },
  /* Arms that join further down, or only at a corner, are one person's. */
  { { "1.1.1.../1.1.1.../11111...", "#.#.#.../#.#.#.../#####..." },
      { "1...1.../1...1.../11111...", "#...#.../#...#.../#####..." } },
  { { "1....1../.1111.../.1111...", "#....#../.####.../.####..." },
      { "......../.1111.../.1111...", "......../.####.../.####..." } },
  /* Someone within another's box, or straight above, is not. */
  { { "1.1.1.../1...1.../11111...", "#.#.#.../#...#.../#####..." },
      { "1...1.../1...1.../11111...", "#.#.#.../#...#.../#####..." } },
  { { "11/../11/11/11", "##/../##/##/##" },
      { "../../11/11/11", "##/../##/##/##" } },
};

GST_START_TEST (each_person_in_a_lone_mask_is_held)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-hold=90000000");

  for (const gchar *const (*step)[2] = crowds[__i__]; (*step)[0]; step++) {
    g_autoptr (Picture) out = filter_apply_buffer (
        filter, &filter->info, frame_with_crowd (filter, (*step)[0]));
    g_autofree gchar *marks = describe_marks (out, (*step)[1]);

    assert_equals_string (marks, (*step)[1]);
  }
}
GST_END_TEST

/* With cells of their own, the strips of a face behind a fence would show it.
 * The second frame has no mask, so the first one's is held. */
GST_START_TEST (the_islands_of_a_mask_share_their_cells)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "region=inside region-effect=pixelate region-cells=1");
  const GstVideoInfo info = video_info ("GRAY8", WIDTH, HEIGHT);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 0);

  for (gint y = 0; y < HEIGHT; y++)
    memset (picture_row (in, 0, y), 200, WIDTH / 4);
  for (gint i = 0; i < 2; i++) {
    GstBuffer *frame = picture_to_buffer (in);

    if (i == 0)
      add_mask (frame, make_mask ("GRAY8", (guint8[]) { 1, 0, 0, 1 }, 4, 1),
          (Box) { 0, 0, WIDTH, HEIGHT });

    g_autoptr (Picture) out = filter_apply_buffer (filter, &info, frame);

    assert_equals_int (picture_row (out, 0, 0)[0], 50);
    assert_equals_int (picture_row (out, 0, 0)[WIDTH / 2], 0);
    assert_equals_int (picture_row (out, 0, 0)[WIDTH - 1], 50);
  }
}
GST_END_TEST

/* 10,000 dots. */
GST_START_TEST (a_mask_with_very_many_islands_is_covered_and_held)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  const GstVideoInfo info = video_info ("GRAY8", 200, 200);
  g_autofree guint8 *codes = g_malloc_n (200, 200);

  for (gint i = 0; i < 200 * 200; i++)
    codes[i] = i % 2 && i / 200 % 2;
  for (gint i = 0; i < 2; i++) {
    GstBuffer *frame = black_frame (&info);
    gint wrong = 0;

    if (i == 0)
      add_mask (frame, make_mask ("GRAY8", codes, 200, 200),
          (Box) { 0, 0, 200, 200 });

    g_autoptr (Picture) out = filter_apply_buffer (filter, &info, frame);

    for (gint at = 0; at < 200 * 200; at++)
      wrong += picture_row (out, 0, at / 200)[at % 200] != 255 * codes[at];
    assert_equals_int (wrong, 0);
  }
}
GST_END_TEST

/* It has one of the traits of yolosegv8tensordec, and not the others. */
GST_START_TEST (a_mask_that_lists_only_id_0_keeps_its_stride)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstBuffer *frame = black_frame (&filter->info);
  GstBuffer *mask = gst_buffer_new_memdup (ids, sizeof ids);
  GstAnalyticsMtd entry;

  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 3, 3);
  gst_analytics_relation_meta_add_segmentation_mtd (
      gst_buffer_add_analytics_relation_meta (frame), mask,
      GST_SEGMENTATION_TYPE_INSTANCE, 1, (guint[]) { 0 }, 8, 6, 12, 12, &entry);
  assert_marks_on (filter, frame, MARKED);
}
GST_END_TEST

static GstBuffer *
frame_with_short_mask (const Filter *filter)
{
  GstBuffer *frame = black_frame (&filter->info);
  GstBuffer *mask = make_mask ("GRAY8", (const guint8 *) ids, 4, 3);

  gst_buffer_get_video_meta (mask)->height = 30;
  add_mask (frame, mask, (Box) { 8, 6, 16, 12 });
  return frame;
}

GST_START_TEST (a_short_buffer_fails_closed)
{
  g_autoptr (Filter) fresh = marking_filter ("region=inside");
  g_autoptr (Filter) later = marking_filter ("region=inside");
  const gchar *cause = "Bad segmentation mask: plane 0, of 30 rows";

  assert_equals_int (
      gst_harness_push (fresh->harness, frame_with_short_mask (fresh)),
      GST_FLOW_ERROR);
  filter_assert_message (fresh, GST_MESSAGE_ERROR, cause);
  assert_marks (later, NOTHING);
  assert_marks_on (later, frame_with_short_mask (later), WHOLE);
  assert_marks_on (later, frame_with_short_mask (later), WHOLE);
  filter_assert_message (later, GST_MESSAGE_WARNING, cause);
  assert_marks (later, NOTHING);
}
GST_END_TEST

GST_START_TEST (masks_move_with_the_picture)
{
  g_autoptr (Filter) shrink =
      marking_filter ("bias=0 kernel=box:5 shape=valid");
  g_autoptr (Filter) mark = marking_filter ("region=inside region-shape=mask");
  const GstVideoInfo smaller = video_info ("GRAY8", WIDTH - 4, HEIGHT - 4);
  GstBuffer *in = frame_with_person (shrink, 8);

  filter_set_info (mark, &smaller);
  assert_marks_on (
      mark, filter_push (shrink, gst_buffer_ref (in)), "10 4 8 12");
  filter_set_info (mark, &shrink->info);
  assert_marks_on (mark, in, MARKED);
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 28, 0)

#define SIDE 320      /* of the frame */
#define PROTO_SIDE 80 /* of the tensor of masks */

static GstTensor *
make_tensor (const gchar *id, const gfloat *values, gsize *dims, gsize n_dims)
{
  gsize count = 1;

  for (gsize i = 0; i < n_dims; i++)
    count *= dims[i];
  return gst_tensor_new_simple (g_quark_from_string (id),
      GST_TENSOR_DATA_TYPE_FLOAT32,
      gst_buffer_new_memdup (values, count * sizeof *values),
      GST_TENSOR_DIM_ORDER_COL_MAJOR, n_dims, dims);
}

/* Two discs, in the tensor's pixels. */
static gboolean
is_person (gint x, gint y)
{
  return (x - 20) * (x - 20) + (y - 35) * (y - 35) < 90 ||
      (x - 60) * (x - 60) + (y - 20) * (y - 20) < 40;
}

static void
add_tensors (GstBuffer *frame)
{
  /* For two candidates: the centre, the size, the score, and a factor for each
   * of the masks.
   */
  static const gfloat detections[8][2] = { { 80, 240 }, { 140, 80 }, { 80, 56 },
    { 120, 64 }, { 0.9F, 0.8F }, { 1, 1 } };
  gfloat protos[3 * PROTO_SIDE * PROTO_SIDE] = { 0 };
  GstTensor **tensors = g_new (GstTensor *, 2);

  for (gint i = 0; i < PROTO_SIDE * PROTO_SIDE; i++)
    protos[i] = is_person (i % PROTO_SIDE, i / PROTO_SIDE) ? 9 : -9;
  tensors[0] = make_tensor ("yolo-v8-segmentation-out-detections",
      (const gfloat *) detections, (gsize[]) { 1, 8, 2 }, 3);
  tensors[1] = make_tensor ("yolo-v8-segmentation-out-protos", protos,
      (gsize[]) { 1, 3, PROTO_SIDE, PROTO_SIDE }, 4);
  gst_tensor_meta_set (gst_buffer_add_tensor_meta (frame), 2, tensors);
}

static GstHarness *
start_decoder (const GstVideoInfo *info)
{
  g_autofree gchar *labels =
      g_build_filename (g_getenv ("CUDACONV_TEST_DATA"), "labels.txt", NULL);
  g_autoptr (GstElement) decoder = gst_element_factory_make_full (
      "yolosegv8tensordec", "label-file", labels, NULL);

  fail_unless (
      decoder != NULL, "this needs yolosegv8tensordec of gst-plugins-bad");

  GstHarness *harness = gst_harness_new_with_element (
      gst_object_ref_sink (decoder), "sink", "src");
  g_autoptr (GstCaps) accepted =
      gst_pad_get_pad_template_caps (decoder->sinkpads->data);
  g_autoptr (GstCaps) video = gst_video_info_to_caps (info);

  gst_harness_set_src_caps (
      harness, gst_caps_fixate (gst_caps_intersect (video, accepted)));
  return harness;
}

/* Its masks have the tensor's stride in their video meta, but not in memory. */
GST_START_TEST (the_masks_of_yolosegv8tensordec_cover_each_person)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=mask region-labels=person");
  const GstVideoInfo info = video_info ("GRAY8", SIDE, SIDE);
  GstHarness *decoder = start_decoder (&info);
  GstBuffer *frame = black_frame (&info);

  add_tensors (frame);

  g_autoptr (Picture) out = filter_apply_buffer (
      filter, &info, gst_harness_push_and_pull (decoder, frame));
  gint wrong = 0;

  for (gint i = 0; i < SIDE * SIDE; i++)
    wrong += picture_row (out, 0, i / SIDE)[i % SIDE] !=
        255 *
            is_person (
                i % SIDE * PROTO_SIDE / SIDE, i / SIDE * PROTO_SIDE / SIDE);
  assert_equals_int (wrong, 0);
  gst_harness_teardown (decoder);
}
GST_END_TEST

#endif

static Suite *
segmentation_suite (void)
{
  Suite *suite = suite_create ("segmentation");
  TCase *small = suite_add_case (suite, "small");

  tcase_add_loop_test (
      small, a_detection_gives_its_box_or_its_mask, 0, G_N_ELEMENTS (choices));
  tcase_add_test (small, a_detection_without_a_mask_is_its_box);
  tcase_add_loop_test (small, a_mask_without_a_detection_counts_by_its_classes,
      0, G_N_ELEMENTS (lone_masks));
  tcase_add_loop_test (small, random_masks_match_the_reference, 0, 24);
  tcase_add_test (small, a_lost_mask_is_held_and_follows_its_motion);
  tcase_add_loop_test (small, a_detection_with_an_empty_mask_is_hidden, 0, 2);
  tcase_add_loop_test (
      small, each_person_in_a_lone_mask_is_held, 0, G_N_ELEMENTS (crowds));
  tcase_add_test (small, the_islands_of_a_mask_share_their_cells);
  tcase_add_test (small, a_mask_with_very_many_islands_is_covered_and_held);
  tcase_add_test (small, a_mask_that_lists_only_id_0_keeps_its_stride);
  tcase_add_test (small, a_short_buffer_fails_closed);
  tcase_add_test (small, masks_move_with_the_picture);
#if GST_CHECK_VERSION(1, 28, 0)
  tcase_add_test (small, the_masks_of_yolosegv8tensordec_cover_each_person);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, segmentation_suite);
}
