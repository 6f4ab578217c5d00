/* SPDX-License-Identifier: MIT */

/* Where polygons and masks come from, and what becomes of bad ones. */

#include <glib/gstdio.h>
#include <png.h>

#include "core/parse/polygons.h"
#include "tests/support/marks.h"

static const gchar *const good_polygons[][2] = {
  { "3,4 8,4 8,10", "3 4 5 6" },
  { " 3, 4\t8 ,4  8.0 , 1e1 ;; ", "3 4 5 6" },
  { "3,4 4,4 4,5\r\n7,9 8,9 8,10\n", "3 4 5 6" },
  { "\xef\xbb\xbf-3,\u22124 2,-4 2,2 -3,2", "0 0 2 2" },
  { "10%,10% 40%,10% 40%,80%", "4 3 12 21" },
  { "10.6,20.2 30.7,20.2 30.7,25.1 10.6,25.1", "10 20 21 6" },
  /* Closed, as many programs write them. */
  { "3,4 8,4 8,10 3,4", "3 4 5 6" },
  { "-1e10,-1e10 1e10,-1e10 0,1e10", WHOLE },
};

GST_START_TEST (polygons_in_pixels_and_percent)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  g_autofree gchar *text = NULL;

  g_object_set (filter->element, "polygons", good_polygons[__i__][0], NULL);
  g_object_get (filter->element, "polygons", &text, NULL);
  assert_equals_string (text, good_polygons[__i__][0]);
  assert_marks (filter, good_polygons[__i__][1]);
  filter_assert_no_warning (filter);
}
GST_END_TEST

/* On the first frame it is an error. Later the whole frame is filtered, until
 * the property is set again. */
static void
assert_fails_closed (
    const gchar *property, gconstpointer value, const gchar *cause)
{
  g_autoptr (Filter) fresh = marking_filter ("region=inside");
  g_autoptr (Filter) later =
      marking_filter ("region=inside rectangles=\"1 2 3 4\"");

  g_object_set (fresh->element, property, value, NULL);
  assert_equals_int (
      gst_harness_push (fresh->harness, black_frame (&fresh->info)),
      GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (fresh->harness), 0);
  filter_assert_message (fresh, GST_MESSAGE_ERROR, cause);

  assert_marks (later, "1 2 3 4");
  g_object_set (later->element, property, value, NULL);
  assert_marks (later, WHOLE);
  g_object_set (later->element, "rectangles", "2 2 3 4", NULL);
  assert_marks (later, WHOLE);
  filter_assert_message (later, GST_MESSAGE_WARNING, cause);
  g_object_set (later->element, property, NULL, NULL);
  assert_marks (later, "2 2 3 4");
}

static const gchar *const bad_polygons[][2] = {
  { "1,2 3,4",
      "Bad polygons: polygon 1 has 2 corner(s), and needs at least 3" },
  { "1,2 3,4 5,9; 1,2; 3,4; 5,6", "polygon 2 has 1 corner(s)" },
  { "1 2 3 4 5 9", "polygon 1, corner 1: \"1\" is not x,y" },
  { "1,2,3,4,5,9", "corner 1: \"1,2,3,4,5,9\" is not x,y" },
  { "1,2 3,5,4 5,9", "corner 2: \"3,5,4\" is not x,y" },
  { "1,2 3,4 5,", "corner 3: \"\" is not a number" },
  { "1,2 3,x 5,9",
      "corner 2: \"x\" is not a number of pixels or a percentage" },
  { "1,2 3,nan 5,9", "\"nan\" is not a number" },
  { "1,2 3,4 5,1e11", "corner 3: \"1e11\" is beyond the limit of 1e10" },
  { "0.1,0.2 0.5,0.2 0.3,1",
      "As shares of the frame it is \"10%,20% 50%,20% 30%,100%\"" },
  { " ; ", "it holds no polygon" },
};

GST_START_TEST (a_bad_polygon_fails_closed)
{
  assert_fails_closed (
      "polygons", bad_polygons[__i__][0], bad_polygons[__i__][1]);
}
GST_END_TEST

/* A comb whose teeth are 2 pixels apart and `height` high, with that many
 * corners. */
static gchar *
comb (gint corners, gint height)
{
  GString *text = g_string_new (NULL);

  for (gint i = 0; i < corners; i++)
    g_string_append_printf (
        text, "%d,%d ", i / 4 * 2 + i % 4 / 2, (i + 1) % 4 / 2 * height);
  return g_string_free (text, FALSE);
}

GST_START_TEST (corners_have_a_limit)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  g_autofree gchar *most = comb (CONV_MAX_CORNERS, 9);
  g_autofree gchar *more = g_strconcat (most, "; 1,2 3,4 5,9", NULL);
  g_autofree gchar *spaces = g_strnfill ((4 << 20) + 1, ' ');

  g_object_set (filter->element, "polygons", most, NULL);
  assert_marks (filter, "0 0 39 9");
  assert_fails_closed (
      "polygons", more, "more corners than the limit of 131072");
  assert_fails_closed ("polygons", spaces, "4 MiB");
}
GST_END_TEST

/* Most teeth of the second lie beside the frame, so they make no runs. */
GST_START_TEST (runs_and_crossings_have_limits)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  const GstVideoInfo info = video_info ("GRAY8", __i__ ? 8 : 8192, 4200);
  g_autofree gchar *teeth = comb (__i__ ? 65536 : 2 * info.width, info.height);

  filter_set_info (filter, &info);
  g_object_set (filter->element, "polygons", teeth, NULL);
  assert_equals_int (
      gst_harness_push (filter->harness, black_frame (&info)), GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR,
      __i__ ? "more than 134217728 times" : "more than 16777216 runs");
}
GST_END_TEST

/* Its bounds meet the frame, but it does not. */
GST_START_TEST (a_polygon_outside_the_frame_is_named)
{
  g_autoptr (Filter) filter = marking_filter (
      "region=inside polygons=\"1,1 3,1 3,3; -20,9 9,-20 -20,-20\"");

  assert_marks (filter, "1 1 2 2");
  assert_marks (filter, "1 1 2 2");
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "frame of 40x30, and cover nothing: polygon 2, \"-20,9 9,-20 -20,-20\".");
}
GST_END_TEST

GST_START_TEST (an_ellipse_outside_the_frame_is_named)
{
  g_autoptr (Filter) filter = marking_filter (
      "region=inside region-shape=ellipse rectangles=\"-90 -90 100 100; 39 29 1 1\"");

  assert_marks (filter, "39 29 1 1");
  filter_assert_message (filter, GST_MESSAGE_WARNING,
      "cover nothing: rectangle 1, \"-90 -90 100 100\".");
}
GST_END_TEST

GST_START_TEST (a_new_size_moves_percentages_and_warns_of_pixels)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside polygons=\"0,0 50%,0 0,6\"");
  const GstVideoInfo wider = video_info ("GRAY8", 80, 30);

  assert_marks (filter, "0 0 20 6");
  filter_set_info (filter, &wider);
  assert_marks (filter, "0 0 40 6");
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "the polygons are in pixels");
}
GST_END_TEST

/* A mask of the frame's size, with one white pixel. */
static GstSample *
dot_at (gint x, gint y)
{
  guint8 codes[HEIGHT][WIDTH] = { 0 };

  codes[y][x] = 255;
  return matte_to_sample (&(Matte) { (guint8 *) codes, WIDTH, HEIGHT });
}

static void
set_dot (GstElement *element, gint x, gint y)
{
  g_autoptr (GstSample) mask = dot_at (x, y);

  g_object_set (element, "mask", mask, NULL);
}

GST_START_TEST (the_source_chooses_between_properties_and_metadata)
{
  static const gchar *const choices[][2] = { { "all", "1 1 31 21" },
    { "rectangles", "1 1 9 9" }, { "meta", "30 20 2 2" } };
  g_autoptr (Filter) filter =
      marking_filter ("region=inside polygons=\"1,1 3,1 3,3\"");

  set_dot (filter->element, 9, 9);
  gst_util_set_object_arg (
      G_OBJECT (filter->element), "region-source", choices[__i__][0]);
  assert_marks_on (filter,
      with_box (black_frame (&filter->info), "face", 30, 20),
      choices[__i__][1]);
}
GST_END_TEST

static GstPadProbeReturn
set_mask_by_offset (GstPad *pad, GstPadProbeInfo *info, gpointer element)
{
  const guint64 offset = GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info));

  if (offset % 2 == 0)
    set_dot (element, (gint) offset, 5);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_mask_from_a_probe_reaches_that_frame_and_stays)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter->element, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, set_mask_by_offset,
      filter->element, NULL);
  for (gint i = 0; i < 6; i++) {
    g_autofree gchar *dot = g_strdup_printf ("%d 5 1 1", i & ~1);
    GstBuffer *frame = black_frame (&filter->info);

    GST_BUFFER_OFFSET (frame) = i;
    assert_marks_on (filter, frame, dot);
  }
}
GST_END_TEST

static GstSample *
sample_of (const gchar *caps_text, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps =
      caps_text ? gst_caps_from_string (caps_text) : NULL;
  GstSample *sample = gst_sample_new (buffer, caps, NULL, NULL);

  gst_clear_buffer (&buffer);
  return sample;
}

/* The application may write to its memory again once the property is set. */
GST_START_TEST (a_mask_may_have_any_stride_and_is_copied)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  GstVideoInfo info = video_info ("GRAY8", 5, HEIGHT);

  if (__i__ > 0)
    video_info_pad (&info, 3, __i__ == 2);

  g_autoptr (Picture) picture = picture_new_noise (&info, 0, 0);
  g_autoptr (GstSample) mask =
      sample_of ("video/x-raw,format=GRAY8,width=5,height=30",
          gst_buffer_ref (picture->frame.buffer));

  picture_row (picture, 0, 7)[4] = 255;
  g_object_set (filter->element, "mask", mask, NULL);
  picture_row (picture, 0, 20)[0] = 255;
  assert_marks (filter, "28 7 12 1");
}
GST_END_TEST

static const struct {
  const gchar *caps;
  gssize bytes;
  const gchar *cause;
} bad_samples[] = {
  { "video/x-raw,format=GRAY8,width=8,height=8", 63,
      "Bad mask: it holds 63 bytes, but GRAY8 8x8 needs 64" },
  { "video/x-raw,format=GRAY8,width=8,height=8", -1,
      "the sample has no buffer" },
  { "video/x-raw,format=RGB,width=2,height=2", 64,
      "format=GRAY8, a width and a height, and has video/x-raw, format=(string)RGB" },
  { "video/x-raw,format=GRAY8,width=[1,8],height=8", 64, "needs caps" },
  { "video/x-raw,format=GRAY8,width=0,height=8", 64, "needs caps" },
  { "video/x-raw,format=GRAY8", 64, "needs caps" },
  { "image/png,width=8,height=8", 64, "needs caps" },
  { NULL, 64, "and has none" },
  { "video/x-raw,format=GRAY8,width=16385,height=1", 16388,
      "the limit is 16384 on a side" },
  { "video/x-raw,format=GRAY8,width=8193,height=8192", 1,
      "and 67108864 in all" },
};

GST_START_TEST (a_bad_sample_fails_closed)
{
  const gssize bytes = bad_samples[__i__].bytes;
  g_autoptr (GstSample) mask = sample_of (bad_samples[__i__].caps,
      bytes < 0 ? NULL : gst_buffer_new_allocate (NULL, bytes, NULL));

  assert_fails_closed ("mask", mask, bad_samples[__i__].cause);
}
GST_END_TEST

GST_START_TEST (a_stride_beyond_the_buffer_fails_closed)
{
  g_autoptr (GstSample) mask = dot_at (1, 1);

  gst_buffer_get_video_meta (gst_sample_get_buffer (mask))->stride[0]++;
  assert_fails_closed ("mask", mask, "does not fit its memory of 1200 bytes");
}
GST_END_TEST

static gchar *path;

static void
make_file (void)
{
  g_close (g_file_open_tmp ("mask \u00fc XXXXXX.png", &path, NULL), NULL);
}

static void
remove_file (void)
{
  g_unlink (path);
  g_free (path);
}

typedef struct {
  gint color_type, depth;
  guint8 row[32];
  guint8 weights[4];
  gint width; /* 0 for 4 */
  gboolean is_interlaced,
      has_key; /* the latter makes the first value transparent */
} Png;

/* Its third row has weight 0, and the others have the values. There is no chunk
 * about gamma, as most programs save it. */
static void
write_png (const Png *file)
{
  static const png_color palette[] = { { 0, 0, 0 }, { 77, 77, 77 },
    { 128, 128, 128 }, { 255, 255, 255 } };
  png_struct *png =
      png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_info *info = png_create_info_struct (png);
  FILE *stream = g_fopen (path, "wb");
  g_autofree guint8 *row = memcpy (
      g_malloc0 (file->width + sizeof file->row), file->row, sizeof file->row);
  g_autofree guint8 *blank = g_malloc0 (file->width + sizeof file->row);
  guint8 *rows[] = { row, row, blank, row };

  /* With alpha, each of these files has pixels of 4 bytes. */
  for (gint i = 0;
      file->color_type & PNG_COLOR_MASK_ALPHA && i < (gint) sizeof file->row;
      i++)
    blank[i] = file->row[i % 4];
  g_assert (stream != NULL);
  png_init_io (png, stream);
  png_set_IHDR (png, info, file->width ? file->width : 4, G_N_ELEMENTS (rows),
      file->depth, file->color_type, file->is_interlaced,
      PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (file->color_type == PNG_COLOR_TYPE_PALETTE)
    png_set_PLTE (png, info, palette, G_N_ELEMENTS (palette));
  if (file->has_key)
    png_set_tRNS (png, info, (png_byte[]) { 0 }, 1, &(png_color_16) { 0 });
  png_set_rows (png, info, rows);
  png_write_png (png, info, PNG_TRANSFORM_IDENTITY, NULL);
  png_destroy_write_struct (&png, &info);
  assert_equals_int (fclose (stream), 0);
}

#define GRAYS { 0, 77, 128, 255 }

static const Png files[] = {
  { PNG_COLOR_TYPE_GRAY, 8, GRAYS, GRAYS },
  { PNG_COLOR_TYPE_GRAY, 8, GRAYS, GRAYS, .is_interlaced = TRUE },
  { PNG_COLOR_TYPE_GRAY, 1, { 0x50 }, { 0, 255, 0, 255 } },
  { PNG_COLOR_TYPE_GRAY, 16, { 0, 0, 77, 77, 128, 128, 255, 255 }, GRAYS },
  { PNG_COLOR_TYPE_GRAY, 16, { 0, 0, 77, 77, 128, 128, 255, 255 }, GRAYS,
      .is_interlaced = TRUE },
  { PNG_COLOR_TYPE_PALETTE, 2, { 0x1b }, GRAYS },
  { PNG_COLOR_TYPE_RGB, 8,
      { 0, 0, 0, 77, 77, 77, 128, 128, 128, 255, 255, 255 }, GRAYS },
  { PNG_COLOR_TYPE_RGB, 16,
      { 0, 0, 0, 0, 0, 0, 77, 77, 77, 77, 77, 77, 128, 128, 128, 128, 128, 128,
          255, 255, 255, 255, 255, 255 },
      GRAYS },
  /* An alpha channel that is opaque throughout says nothing. */
  { PNG_COLOR_TYPE_RGBA, 8,
      { 0, 0, 0, 255, 77, 77, 77, 255, 128, 128, 128, 255, 255, 255, 255, 255 },
      GRAYS },
  { PNG_COLOR_TYPE_RGBA, 8,
      { 9, 9, 9, 0, 255, 0, 0, 77, 0, 0, 0, 128, 0, 0, 0, 255 }, GRAYS },
  { PNG_COLOR_TYPE_GA, 16,
      { 9, 9, 0, 0, 9, 9, 77, 77, 9, 9, 128, 128, 9, 9, 255, 255 }, GRAYS },
  { PNG_COLOR_TYPE_PALETTE, 2, { 0x1b }, { 0, 255, 255, 255 },
      .has_key = TRUE },
  { PNG_COLOR_TYPE_GRAY, 8, GRAYS, { 0, 255, 255, 255 }, .has_key = TRUE },
};

GST_START_TEST (a_png_gives_its_alpha_or_else_its_gray)
{
  g_autoptr (Filter) filter = marking_filter ("region=inside");
  const GstVideoInfo info = video_info ("GRAY8", 4, 4);
  g_autoptr (Picture) black = picture_new_noise (&info, 0, 0);

  write_png (&files[__i__]);
  g_object_set (filter->element, "mask-location", path, NULL);
  /* It has been read by now. */
  g_unlink (path);

  g_autoptr (Picture) out = filter_apply (filter, black);

  for (gint i = 0; i < 4 * 4; i++)
    assert_equals_int (picture_row (out, 0, i / 4)[i % 4],
        i / 4 == 2 ? 0 : files[__i__].weights[i % 4]);
}
GST_END_TEST

GST_START_TEST (a_bad_file_fails_closed)
{
  g_autofree gchar *bytes = NULL;
  gsize size = 0;

  assert_fails_closed ("mask-location", "/no/such.png",
      "Bad mask-location: /no/such.png: cannot read the file");
  assert_fails_closed ("mask-location", g_get_tmp_dir (), "not a regular file");
  assert_fails_closed (
      "mask-location", path, "cannot be read as a PNG picture");
  g_file_set_contents (path, "\xff\xd8\xff\xe0 JFIF and so on", -1, NULL);
  assert_fails_closed ("mask-location", path, "Not a PNG file");
  write_png (&(Png) { PNG_COLOR_TYPE_GRAY, 8, .width = 16385 });
  assert_fails_closed ("mask-location", path, "it has 16385x4 pixels");
  write_png (&files[0]);
  g_file_get_contents (path, &bytes, &size, NULL);
  g_file_set_contents (path, bytes, (gssize) size - 20, NULL);
  assert_fails_closed ("mask-location", path, "the PNG picture is damaged");
}
GST_END_TEST

static void
assert_mask_properties (
    const Filter *filter, const gchar *location, gboolean has_sample)
{
  g_autofree gchar *text = NULL;
  g_autoptr (GstSample) sample = NULL;

  g_object_get (filter->element, "mask-location", &text, "mask", &sample, NULL);
  assert_equals_int (g_strcmp0 (text, location), 0);
  assert_equals_int (sample != NULL, has_sample);
}

GST_START_TEST (the_mask_and_its_location_unset_each_other)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside mask-location=/no/such.png");

  set_dot (filter->element, 1, 2);
  assert_mask_properties (filter, NULL, TRUE);
  assert_marks (filter, "1 2 1 1");
  write_png (&files[0]);
  g_object_set (filter->element, "mask-location", path, NULL);
  assert_mask_properties (filter, path, FALSE);
  assert_marks (filter, "5 0 35 30");
  g_object_set (filter->element, "mask", NULL, NULL);
  assert_marks (filter, "5 0 35 30");
  g_object_set (filter->element, "mask-location", "", NULL);
  assert_mask_properties (filter, NULL, FALSE);
  assert_marks (filter, NOTHING);
}
GST_END_TEST

/* The ellipse of the stretched box would leave out both of its ends. */
GST_START_TEST (a_held_ellipse_keeps_what_it_covered)
{
  g_autoptr (Filter) filter =
      marking_filter ("region=inside region-shape=ellipse");
  g_autoptr (Picture) black = picture_new_noise (&filter->info, 0, 0);
  g_autoptr (Picture) seen = NULL;

  for (gint i = 0; i < 2; i++) {
    GstBuffer *frame = black_frame (&filter->info);

    gst_buffer_add_video_region_of_interest_meta (
        frame, "face", 2 * i, 2 * i, 12, 12);
    g_clear_pointer (&seen, picture_free);
    seen = filter_apply_buffer (filter, &filter->info, frame);
  }
  assert_equals_int (picture_row (seen, 0, 2)[2], 0);
  for (gint i = 1; i < 8; i++) {
    g_autoptr (Picture) held = filter_apply (filter, black);

    for (gint j = 0; j < 14 * 14; j++) {
      const guint8 before = picture_row (seen, 0, j / 14)[j % 14];

      fail_if (picture_row (held, 0, j / 14)[j % 14] < before);
      fail_if (picture_row (held, 0, j / 14 + 2 * i)[j % 14 + 2 * i] < before);
    }
  }
}
GST_END_TEST

static Suite *
outlines_suite (void)
{
  Suite *suite = suite_create ("outlines");
  TCase *small = suite_add_case (suite, "small");

  tcase_add_checked_fixture (small, make_file, remove_file);
  tcase_add_loop_test (
      small, polygons_in_pixels_and_percent, 0, G_N_ELEMENTS (good_polygons));
  tcase_add_loop_test (
      small, a_bad_polygon_fails_closed, 0, G_N_ELEMENTS (bad_polygons));
  tcase_add_test (small, corners_have_a_limit);
  tcase_add_test (small, a_polygon_outside_the_frame_is_named);
  tcase_add_test (small, an_ellipse_outside_the_frame_is_named);
  tcase_add_test (small, a_new_size_moves_percentages_and_warns_of_pixels);
  tcase_add_loop_test (
      small, the_source_chooses_between_properties_and_metadata, 0, 3);
  tcase_add_test (small, a_mask_from_a_probe_reaches_that_frame_and_stays);
  tcase_add_loop_test (small, a_mask_may_have_any_stride_and_is_copied, 0, 3);
  tcase_add_loop_test (
      small, a_bad_sample_fails_closed, 0, G_N_ELEMENTS (bad_samples));
  tcase_add_test (small, a_stride_beyond_the_buffer_fails_closed);
  tcase_add_loop_test (
      small, a_png_gives_its_alpha_or_else_its_gray, 0, G_N_ELEMENTS (files));
  tcase_add_test (small, a_bad_file_fails_closed);
  tcase_add_test (small, the_mask_and_its_location_unset_each_other);
  tcase_add_test (small, a_held_ellipse_keeps_what_it_covered);
  tcase_add_loop_test (
      suite_add_case (suite, "large"), runs_and_crossings_have_limits, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, outlines_suite);
}
