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
  };

  return g_memdup2 (&boxes, sizeof boxes);
}

void
boxes_free (Boxes *boxes)
{
  g_array_unref (boxes->list);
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

static Box
pad (Box box, gdouble ratio)
{
  const gint across = (gint) ceil (ratio * box.width - 1e-6);
  const gint down = (gint) ceil (ratio * box.height - 1e-6);

  return (Box) { box.x - across, box.y - down, box.width + 2 * across,
    box.height + 2 * down };
}

static void
raise_weights (
    gdouble *weights, const GstVideoInfo *info, Box box, gint feather)
{
  const gint right = MIN (box.x + box.width + feather, info->width);
  const gint bottom = MIN (box.y + box.height + feather, info->height);

  for (gint y = MAX (box.y - feather, 0); y < bottom; y++) {
    for (gint x = MAX (box.x - feather, 0); x < right; x++) {
      const gint nearest_x = CLAMP (x, box.x, box.x + box.width - 1);
      const gint nearest_y = CLAMP (y, box.y, box.y + box.height - 1);
      gdouble *weight = &weights[(gsize) y * info->width + x];

      *weight = fmax (
          *weight, 1 - hypot (x - nearest_x, y - nearest_y) / (feather + 1));
    }
  }
}

gdouble *
weights_new (const Boxes *boxes, const GstVideoInfo *info)
{
  const gsize count = (gsize) info->width * info->height;
  gdouble *weights = g_new0 (gdouble, count);

  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    if (box.width > 0 && box.height > 0)
      raise_weights (
          weights, info, pad (box, boxes->padding_ratio), boxes->feather);
  }
  if (g_str_equal (boxes->region, "outside")) {
    for (gsize i = 0; i < count; i++)
      weights[i] = 1 - weights[i];
  }
  return weights;
}

gdouble
weight_of_sample (const gdouble *weights, Field field,
    const Component *component, gint x, gint y)
{
  const GstVideoInfo *info = &field.frame->info;
  gdouble largest = 0;

  for (gint j = 0; j <= component->y_shift; j++) {
    for (gint i = 0; i <= component->x_shift; i++) {
      const gint column = (x << component->x_shift) + i;
      const gint row =
          field.first + field.count * ((y << component->y_shift) + j);

      if (column < info->width && row < info->height)
        largest = fmax (largest, weights[(gsize) row * info->width + column]);
    }
  }
  return largest;
}
