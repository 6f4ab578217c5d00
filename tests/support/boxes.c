/* SPDX-License-Identifier: MIT */

#include "tests/support/boxes.h"

#include <math.h>

Boxes *
boxes_new (const gchar *region, gint feather)
{
  const Boxes boxes = {
    .region = region,
    .padding_ratio = 0,
    .feather = feather,
    .list = g_array_new (FALSE, FALSE, sizeof (Box)),
    .polygons = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
  };

  return g_memdup2 (&boxes, sizeof boxes);
}

void
boxes_free (Boxes *boxes)
{
  g_array_unref (boxes->list);
  g_ptr_array_unref (boxes->polygons);
  g_free (boxes->matte.codes);
  g_free (boxes);
}

void
boxes_add (Boxes *boxes, gint x, gint y, gint width, gint height)
{
  const Box box = { x, y, width, height };

  g_array_append_val (boxes->list, box);
}

void
boxes_scatter (
    Boxes *boxes, GRand *rand, gint count, gint side, const GstVideoInfo *info)
{
  for (gint i = 0; i < count; i++) {
    const gint x = g_rand_int_range (rand, -side, info->width + side / 2);
    const gint y = g_rand_int_range (rand, -side, info->height + side / 2);
    const gint width = g_rand_int_range (rand, 0, side + 1);

    boxes_add (boxes, x, y, width, g_rand_int_range (rand, 0, side + 1));
  }
}

gchar *
boxes_to_text (const Boxes *boxes)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    g_string_append_printf (
        text, "%d %d %d %d; ", box.x, box.y, box.width, box.height);
  }
  return g_string_free (text, text->len == 0);
}

void
boxes_add_as_meta (const Boxes *boxes, GstBuffer *buffer, const gchar *label)
{
  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, label, box.x, box.y, box.width, box.height);
  }
}

GArray *
boxes_add_polygon (Boxes *boxes)
{
  GArray *polygon = g_array_new (FALSE, FALSE, sizeof (Corner));

  g_ptr_array_add (boxes->polygons, polygon);
  return polygon;
}

static guint8 *
set_matte (Boxes *boxes, gint width, gint height)
{
  g_free (boxes->matte.codes);
  boxes->matte = (Matte) { g_malloc_n (width, height), width, height };
  return boxes->matte.codes;
}

void
boxes_set_figure (Boxes *boxes, gint side)
{
  guint8 *codes = set_matte (boxes, side, side);

  for (gint row = 0; row < side; row++) {
    for (gint column = 0; column < side; column++) {
      const gdouble x = (column + 0.5) / side - 0.5;
      const gdouble y = (row + 0.5) / side;
      const gdouble head = hypot (x / 0.13, (y - 0.33) / 0.22);
      const gdouble body = hypot (x / 0.33, (y - 1) / 0.48);

      *codes++ = (guint8) CLAMP (128 + 3000 * (1 - MIN (head, body)), 0, 255);
    }
  }
}

/* Areas of 0, of 255 and of noise, smaller or larger than the frame. */
static void
set_random_matte (Boxes *boxes, GRand *rand, const GstVideoInfo *info)
{
  const gint most = g_rand_boolean (rand) ? 24 : 2 * MIN (info->width, 300);
  const gint width = g_rand_int_range (rand, 1, most + 1);
  const gint height = g_rand_int_range (rand, 1, most + 1);
  const guint32 kinds = g_rand_int (rand);
  guint8 *codes = set_matte (boxes, width, height);

  for (gint i = 0; i < width * height; i++) {
    const guint kind =
        kinds >> 2 * (i % width * 3 / width + i / width * 2 / height * 3) & 3;

    codes[i] = kind == 3 ? g_rand_int (rand) : 255 * (kind == 2);
  }
}

/* It may cross itself. Half of them have their corners on whole pixels. */
static void
add_random_polygon (Boxes *boxes, GRand *rand, const GstVideoInfo *info)
{
  GArray *polygon = boxes_add_polygon (boxes);
  const gboolean is_whole = g_rand_boolean (rand);
  const gdouble size =
      g_rand_double_range (rand, 2, info->width + info->height);
  const gdouble x = g_rand_double_range (rand, 0, info->width);
  const gdouble y = g_rand_double_range (rand, 0, info->height);

  for (gint i = g_rand_int_range (rand, 3, 10); i > 0; i--) {
    Corner corner = { x + size * (g_rand_double (rand) - 0.5),
      y + size * (g_rand_double (rand) - 0.5) };

    /* Or it might be refused as shares of the frame. */
    corner.x = i == 1 ? MAX (corner.x, 2) : corner.x;
    if (is_whole)
      corner = (Corner) { round (corner.x), round (corner.y) };
    g_array_append_val (polygon, corner);
  }
}

Boxes *
boxes_new_random (GRand *rand, const GstVideoInfo *info)
{
  static const gint feathers[] = { 0, 0, 0, 2, 6, 37 };
  const gchar *region = g_rand_int_range (rand, 0, 3) ? "inside" : "outside";
  Boxes *boxes = boxes_new (
      region, feathers[g_rand_int_range (rand, 0, G_N_ELEMENTS (feathers))]);

  /* The manual promises less for the feather of an ellipse at 16 bits. */
  boxes->are_ellipses = g_rand_boolean (rand) &&
      (boxes->feather == 0 || GST_VIDEO_INFO_COMP_DEPTH (info, 0) < 16);
  boxes->padding_ratio = g_rand_int_range (rand, 0, 3) * 0.15;
  boxes_scatter (boxes, rand, g_rand_int_range (rand, 0, 6),
      MAX (info->width, info->height) / 2 + 2, info);
  for (gint i = g_rand_int_range (rand, -1, 3); i > 0; i--)
    add_random_polygon (boxes, rand, info);
  if (g_rand_int_range (rand, 0, 3) == 0)
    set_random_matte (boxes, rand, info);
  return boxes;
}

gchar *
boxes_polygons_to_text (const Boxes *boxes)
{
  GString *text = g_string_new (NULL);
  gchar x[G_ASCII_DTOSTR_BUF_SIZE];
  gchar y[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < boxes->polygons->len; i++) {
    const GArray *polygon = boxes->polygons->pdata[i];

    for (guint j = 0; j < polygon->len; j++) {
      const Corner corner = g_array_index (polygon, Corner, j);

      g_string_append_printf (text, "%s,%s ",
          g_ascii_dtostr (x, sizeof x, corner.x),
          g_ascii_dtostr (y, sizeof y, corner.y));
    }
    g_string_append_c (text, ';');
  }
  return g_string_free (text, text->len == 0);
}

GstSample *
matte_to_sample (const Matte *matte)
{
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { matte->width };

  if (!matte->codes)
    return NULL;

  g_autoptr (GstBuffer) buffer = gst_buffer_new_memdup (
      matte->codes, (gsize) matte->width * matte->height);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, "GRAY8", "width", G_TYPE_INT, matte->width, "height",
      G_TYPE_INT, matte->height, NULL);

  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_GRAY8,
      matte->width, matte->height, 1, offsets, strides);
  return gst_sample_new (buffer, caps, NULL, NULL);
}
