/* SPDX-License-Identifier: MIT */

#include "tests/support/signals.h"

#include <math.h>

gint
frame_count_fields (const GstVideoFrame *frame)
{
  return GST_VIDEO_FRAME_IS_INTERLACED (frame) ? 2 : 1;
}

static void
describe_coding (Component *component, const GstVideoInfo *info, gint index)
{
  const gint depth = GST_VIDEO_INFO_COMP_DEPTH (info, index);
  const gdouble u = ldexp (1, depth - 8);
  const gboolean limited =
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;

  component->shift =
      GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_P010_10LE ? 6 : 0;
  component->range = component->max = (1 << depth) - 1;
  if (!GST_VIDEO_INFO_IS_YUV (info) || index == GST_VIDEO_COMP_A)
    return;
  if (index > 0) {
    component->black = 128 * u;
    component->range = limited ? 224 * u : component->max;
  } else if (limited) {
    component->black = 16 * u;
    component->range = 219 * u;
  }
}

Component
component_of (Field field, gint index)
{
  const GstVideoFrame *frame = field.frame;
  const gssize stride = GST_VIDEO_FRAME_COMP_STRIDE (frame, index);
  Component component = {
    .data = GST_VIDEO_FRAME_COMP_DATA (frame, index) + field.first * stride,
    .step = GST_VIDEO_FRAME_COMP_PSTRIDE (frame, index),
    .stride = field.count * stride,
    .width = GST_VIDEO_FRAME_COMP_WIDTH (frame, index),
    .height = (GST_VIDEO_FRAME_COMP_HEIGHT (frame, index) - field.first +
                  field.count - 1) /
        field.count,
    .x_shift = (gint) frame->info.finfo->w_sub[index],
    .y_shift = (gint) frame->info.finfo->h_sub[index],
    .field_shift = field.count - 1,
  };

  /* In P010 and P016, Cr is the word after Cb, whatever GStreamer's table says.
   */
  if (g_str_has_prefix (GST_VIDEO_INFO_NAME (&frame->info), "P01") &&
      index == 2)
    component.data = (guint8 *) frame->data[1] + 2 + field.first * stride;
  describe_coding (&component, &frame->info, index);
  return component;
}

gint
component_word (const Component *component, gint x, gint y)
{
  const guint8 *bytes =
      component->data + y * component->stride + x * component->step;

  return component->max > G_MAXUINT8 ? bytes[0] | bytes[1] << 8 : *bytes;
}

gint
component_code (const Component *component, gint x, gint y)
{
  return component_word (component, x, y) >> component->shift & component->max;
}

void
component_set_code (const Component *component, gint x, gint y, gint code)
{
  guint8 *bytes = component->data + y * component->stride + x * component->step;

  bytes[0] = (guint8) (code << component->shift);
  if (component->max > G_MAXUINT8)
    bytes[1] = (guint8) (code << component->shift >> 8);
}

Signals
signals_of_component (Field field, gint index)
{
  return (Signals) { { component_of (field, index) } };
}

Signals
signals_of_map (Field field, const gchar *color, gdouble threshold)
{
  static const gdouble shares[][2] = {
    [GST_VIDEO_COLOR_MATRIX_UNKNOWN] = { 0.299, 0.114 },
    [GST_VIDEO_COLOR_MATRIX_BT601] = { 0.299, 0.114 },
    [GST_VIDEO_COLOR_MATRIX_BT709] = { 0.2126, 0.0722 },
    [GST_VIDEO_COLOR_MATRIX_BT2020] = { 0.2627, 0.0593 },
  };
  const GstVideoInfo *info = &field.frame->info;
  Signals signals = { .color = color, .threshold = threshold };

  if (GST_VIDEO_INFO_IS_YUV (info) && g_str_equal (color, "luma"))
    return signals_of_component (field, 0);
  for (gint i = 0; i < 3; i++) {
    signals.parts[i] =
        component_of (field, GST_VIDEO_INFO_IS_GRAY (info) ? 0 : i);
    if (signals.parts[i].height == 0)
      signals.parts[i] = component_of ((Field) { field.frame, 0, 2 }, i);
  }
  if (GST_VIDEO_INFO_IS_YUV (info)) {
    signals.kr = shares[info->colorimetry.matrix][0];
    signals.kb = shares[info->colorimetry.matrix][1];
  }
  return signals;
}

static gdouble
read_signal (const Component *component, gint x, gint y)
{
  return (component_code (component, x, y) - component->black) /
      component->range;
}

static gdouble
unit (gdouble value)
{
  return CLAMP (value, 0, 1);
}

static void
read_rgb (const Signals *signals, gint x, gint y, gdouble rgb[3])
{
  for (gint i = 0; i < 3; i++) {
    const Component *part = &signals->parts[i];

    rgb[i] = read_signal (
        part, x >> part->x_shift, MIN (y >> part->y_shift, part->height - 1));
  }
  if (signals->kr == 0)
    return;

  const gdouble luma = rgb[0];
  const gdouble red = luma + 2 * (1 - signals->kr) * rgb[2];
  const gdouble blue = luma + 2 * (1 - signals->kb) * rgb[1];

  rgb[0] = unit (red);
  rgb[1] = unit ((luma - signals->kr * red - signals->kb * blue) /
      (1 - signals->kr - signals->kb));
  rgb[2] = unit (blue);
}

static gdouble
opponency (const gdouble rgb[3], gboolean is_rg, gdouble threshold)
{
  const gdouble sum = rgb[0] + rgb[1] + rgb[2];

  if (sum > 0 && fabs (sum / 3 - threshold) <= 1e-6)
    return NAN;
  if (sum == 0 || sum / 3 < threshold)
    return 0;

  const gdouble r = rgb[0] / sum;
  const gdouble g = rgb[1] / sum;
  const gdouble b = rgb[2] / sum;

  if (is_rg)
    return unit (r - (g + b) / 2) - unit (g - (r + b) / 2);
  return unit (b - (r + g) / 2) - unit (r + g - 2 * b - 2 * fabs (r - g));
}

/* NULL for an opponency. */
static const gdouble *
find_weights (const gchar *color)
{
  static const struct {
    const gchar *color;
    gdouble weights[3];
  } mixes[] = {
    { "luminance", { 1.0 / 3, 1.0 / 3, 1.0 / 3 } },
    { "luminance-ntsc", { 0.298936, 0.587043, 0.114021 } },
    { "luma", { 0.2126, 0.7152, 0.0722 } },
    { "red", { 1, 0, 0 } },
    { "green", { 0, 1, 0 } },
    { "blue", { 0, 0, 1 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mixes); i++) {
    if (g_str_equal (mixes[i].color, color))
      return mixes[i].weights;
  }
  return NULL;
}

void
signals_read_row (const Signals *signals, gint y, gdouble *row)
{
  const gdouble *weights =
      signals->color ? find_weights (signals->color) : NULL;
  const gboolean is_rg = g_strcmp0 (signals->color, "rg") == 0;
  gdouble rgb[3];

  for (gint x = 0; x < signals->parts[0].width; x++) {
    if (signals->is_one) {
      row[x] = 1;
    } else if (signals->color) {
      read_rgb (signals, x, y, rgb);
      row[x] = weights
          ? weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2]
          : opponency (rgb, is_rg, signals->threshold);
    } else {
      row[x] = read_signal (&signals->parts[0], x, y);
    }
    if (signals->alpha.data)
      row[x] *= read_signal (&signals->alpha, x, y);
    if (signals->region)
      row[x] *= signals->region[(gsize) y * signals->parts[0].width + x];
    row[x] += signals->offset;
  }
}
