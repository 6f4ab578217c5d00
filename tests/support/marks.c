/* SPDX-License-Identifier: MIT */

#include "tests/support/marks.h"

Filter *
marking_filter (const gchar *properties)
{
  g_autofree gchar *all = g_strconcat ("bias=1 ", properties, NULL);
  Filter *filter = filter_new_on_route_with (all);
  const GstVideoInfo info = video_info ("GRAY8", WIDTH, HEIGHT);

  filter_set_info (filter, &info);
  return filter;
}

GstBuffer *
black_frame (const GstVideoInfo *info)
{
  g_autoptr (Picture) black = picture_new_noise (info, 0, 0);

  return picture_to_buffer (black);
}

gchar *
picture_find_marks (const Picture *out)
{
  const GstVideoInfo *info = &out->frame.info;
  ConvRect marks = { 0 };

  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < info->width; x++)
      marks = conv_rect_union (
          marks, (ConvRect) { x, y, picture_row (out, 0, y)[x] != 0, 1 });
  }
  return g_strdup_printf (
      "%d %d %d %d", marks.x, marks.y, marks.width, marks.height);
}

void
assert_marks_on (Filter *filter, GstBuffer *in, const gchar *expected)
{
  g_autoptr (Picture) out = filter_apply_buffer (filter, &filter->info, in);
  g_autofree gchar *marks = picture_find_marks (out);

  assert_equals_string (marks, expected);
}

void
assert_marks (Filter *filter, const gchar *expected)
{
  assert_marks_on (filter, black_frame (&filter->info), expected);
}

GstBuffer *
with_box (GstBuffer *buffer, const gchar *label, gint x, gint y)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, x, y, 2, 2);
  return buffer;
}
