/* SPDX-License-Identifier: MIT */

#include "tests/support/picture.h"

#include <string.h>

GstVideoInfo
video_info (const gchar *format, gint width, gint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (format), width, height);
  info.fps_n = 25;
  return info;
}

GstVideoInfo
video_info_after (const Effect *effect, const GstVideoInfo *in)
{
  const Kernel *kernel = effect_kernel (effect);
  GstVideoInfo info = video_info (reference_format (effect, in),
      kernel_output_length (kernel, in->width, kernel->columns),
      kernel_output_length (kernel, in->height, kernel->rows));

  if (info.finfo == in->finfo)
    info.colorimetry = in->colorimetry;
  info.interlace_mode = in->interlace_mode;
  return info;
}

/* The last component in a plane: for YUY2 that is chroma, which covers whole
 * pairs of pixels. */
static gint
plane_component (const GstVideoInfo *info, gint plane)
{
  gint index = (gint) GST_VIDEO_INFO_N_COMPONENTS (info) - 1;

  while ((gint) GST_VIDEO_INFO_COMP_PLANE (info, index) != plane)
    index--;
  return index;
}

gint
picture_row_bytes (const GstVideoInfo *info, gint plane)
{
  const gint index = plane_component (info, plane);

  return GST_VIDEO_INFO_COMP_WIDTH (info, index) *
      GST_VIDEO_INFO_COMP_PSTRIDE (info, index);
}

gint
picture_rows (const GstVideoInfo *info, gint plane)
{
  return GST_VIDEO_INFO_COMP_HEIGHT (info, plane_component (info, plane));
}

void
video_info_pad (GstVideoInfo *info, gint padding, gboolean bottom_up)
{
  info->size = 0;
  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_PLANES (info); i++) {
    const gint stride = picture_row_bytes (info, i) + padding;
    const gsize last_row = (gsize) stride * (picture_rows (info, i) - 1);

    info->stride[i] = bottom_up ? -stride : stride;
    info->offset[i] = info->size + padding + (bottom_up ? last_row : 0);
    info->size += padding + last_row + picture_row_bytes (info, i);
  }
}

static Picture *
picture_map (const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags)
{
  Picture *picture = g_new0 (Picture, 1);

  if (!gst_video_frame_map (&picture->frame, info, buffer, flags))
    g_error ("cannot map a picture");
  gst_buffer_unref (buffer);
  return picture;
}

Picture *
picture_new (const GstVideoInfo *info)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);
  GstVideoInfo planes = *info;

  gst_buffer_memset (buffer, 0, PICTURE_POISON, info->size);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), info->width, info->height,
      GST_VIDEO_INFO_N_PLANES (info), planes.offset, planes.stride);
  return picture_map (info, buffer, GST_MAP_READWRITE);
}

static void
fill_with_deep_noise (Picture *picture, gint low, gint high, GRand *rand)
{
  const gint extra_bits = GST_VIDEO_FRAME_COMP_DEPTH (&picture->frame, 0) - 8;

  for (gint i = 0; i < (gint) GST_VIDEO_FRAME_N_COMPONENTS (&picture->frame);
      i++) {
    const Component component = picture_component (picture, i);

    for (gint j = 0; j < component.width * component.height; j++) {
      component_set_code (&component, j % component.width, j / component.width,
          g_rand_int_range (rand, low << extra_bits, (high << extra_bits) + 1));
    }
  }
}

Picture *
picture_new_noise (const GstVideoInfo *info, gint low, gint high)
{
  Picture *picture = picture_new (info);
  g_autoptr (GRand) rand =
      g_rand_new_with_seed (info->width * 31 + info->height);

  if (GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 8 && high - low < G_MAXUINT8) {
    fill_with_deep_noise (picture, low, high, rand);
    return picture;
  }
  for (gint plane = 0; plane < (gint) GST_VIDEO_INFO_N_PLANES (info); plane++) {
    const gint bytes = picture_row_bytes (info, plane);

    for (gint y = 0; y < picture_rows (info, plane); y++) {
      guint8 *row = picture_row (picture, plane, y);

      for (gint x = 0; x < bytes; x++)
        row[x] = low + ((g_rand_int (rand) >> 16) * (high - low + 1) >> 16);
    }
  }
  return picture;
}

void
picture_fill_alpha (const Picture *picture, Box box, gint alpha)
{
  if (!GST_VIDEO_INFO_HAS_ALPHA (&picture->frame.info))
    return;

  const Component own = picture_component (picture, GST_VIDEO_COMP_A);

  for (gint y = MAX (box.y, 0); y < MIN (box.y + box.height, own.height); y++) {
    for (gint x = MAX (box.x, 0); x < MIN (box.x + box.width, own.width); x++)
      component_set_code (&own, x, y, alpha * own.max / G_MAXUINT8);
  }
}

void
picture_make_opaque (const Picture *picture)
{
  const GstVideoInfo *info = &picture->frame.info;

  picture_fill_alpha (
      picture, (Box) { 0, 0, info->width, info->height }, G_MAXUINT8);
}

void
picture_punch_holes (const Picture *picture, GRand *rand, gint count, gint side)
{
  const GstVideoInfo *info = &picture->frame.info;

  picture_make_opaque (picture);
  for (gint i = 0; i < count; i++) {
    const gint x = g_rand_int_range (rand, 0, info->width);
    const gint y = g_rand_int_range (rand, 0, info->height);

    picture_fill_alpha (picture, (Box) { x, y, side, side }, 0);
  }
}

Picture *
picture_new_logo (const GstVideoInfo *info)
{
  static const gint alphas[] = { 255, 0, 17 };
  Picture *picture = picture_new_noise (info, 0, 255);

  for (gint i = 0; i < 3; i++)
    picture_fill_alpha (picture,
        (Box) { (i + 1) * info->width / 5, 0, info->width / 5, info->height },
        alphas[i]);
  return picture;
}

Picture *
picture_from_buffer (const GstVideoInfo *info, GstBuffer *buffer)
{
  return picture_map (info, buffer, GST_MAP_READ);
}

void
picture_free (Picture *picture)
{
  gst_video_frame_unmap (&picture->frame);
  g_free (picture);
}

GstBuffer *
picture_to_buffer (const Picture *picture)
{
  return gst_buffer_copy_deep (picture->frame.buffer);
}

guint8 *
picture_row (const Picture *picture, gint plane, gint y)
{
  return (guint8 *) picture->frame.data[plane] +
      (gssize) y * GST_VIDEO_FRAME_PLANE_STRIDE (&picture->frame, plane);
}

Component
picture_component (const Picture *picture, gint index)
{
  return component_of ((Field) { &picture->frame, 0, 1 }, index);
}

gboolean
pictures_equal (const Picture *a, const Picture *b)
{
  const GstVideoInfo *info = &a->frame.info;

  for (gint plane = 0; plane < (gint) GST_VIDEO_INFO_N_PLANES (info); plane++) {
    for (gint y = 0; y < picture_rows (info, plane); y++) {
      if (memcmp (picture_row (a, plane, y), picture_row (b, plane, y),
              picture_row_bytes (info, plane)) != 0)
        return FALSE;
    }
  }
  return TRUE;
}

Accuracy
picture_compare (const Effect *effect, const Picture *in, const Picture *out)
{
  return reference_compare (effect, &in->frame, &out->frame, 1);
}

GstBuffer *
buffer_fill (GstBuffer *buffer, const Picture *picture)
{
  GstVideoInfo info;
  GstVideoFrame frame;
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->frame.info);

  if (!gst_video_info_from_caps (&info, caps) ||
      !gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE))
    g_error ("cannot map a buffer to fill");
  for (gint plane = 0; plane < (gint) GST_VIDEO_INFO_N_PLANES (&info);
      plane++) {
    for (gssize y = 0; y < picture_rows (&info, plane); y++) {
      memcpy ((guint8 *) frame.data[plane] + y * frame.info.stride[plane],
          picture_row (picture, plane, (gint) y),
          picture_row_bytes (&info, plane));
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

Picture *
picture_new_checkers (const GstVideoInfo *info, gint width, gint height)
{
  Picture *picture = picture_new (info);

  for (gint i = 0; i < (gint) GST_VIDEO_INFO_N_COMPONENTS (info); i++) {
    const Component component = picture_component (picture, i);

    for (gint y = 0; y < component.height; y++) {
      for (gint x = 0; x < component.width; x++)
        component_set_code (&component, x, y,
            ((x + i) / width + (y + i) / height) % 2 * component.max);
    }
  }
  return picture;
}
