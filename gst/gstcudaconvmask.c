/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvmask.h"

#include <math.h>
#include <png.h>
#include <string.h>

#include "core/base/error.h"
#include "core/parse/read.h"
#include "gst/gstcudaconvframe.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (png_image, png_image_free)

/* Returns FALSE. */
static gboolean
fail (GError **error, const gchar *cause, const gchar *detail)
{
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID, "%s%s", cause, detail);
  return FALSE;
}

static guint8 *
allocate (gsize size, GError **error)
{
  guint8 *bytes = g_try_malloc (size);

  if (!bytes)
    fail (error, "there is no memory for it", "");
  return bytes;
}

/* Turns pairs of gray and alpha into weights, at the start of `pairs`. In 16
 * bits libpng gives linear light, so the gray goes back through its gamma. */
static void
choose_channel (gpointer pairs, gsize count, gboolean are_words)
{
  const guint16 *words = pairs;
  guint8 *bytes = pairs;
  gboolean has_transparency = FALSE;

  for (gsize i = 1; i < 2 * count; i += 2)
    has_transparency |=
        are_words ? words[i] != G_MAXUINT16 : bytes[i] != G_MAXUINT8;
  for (gsize i = 0; i < count; i++) {
    const gsize at = 2 * i + has_transparency;

    bytes[i] = are_words
        ? (guint8) lround (G_MAXUINT8 *
              pow (words[at] / 65535.0, has_transparency ? 1 : 1 / 2.2))
        : bytes[at];
  }
}

static gboolean
read_png (const gchar *path, ConvBitmap *bitmap, GError **error)
{
  g_auto (png_image) image = { .version = PNG_IMAGE_VERSION };

  if (!png_image_begin_read_from_file (&image, path))
    return fail (error, "it cannot be read as a PNG picture: ", image.message);
  if (!conv_mask_check_picture (image.width, image.height, error))
    return FALSE;
  /* 16 bits stay 16, since libpng mixes up the rows of an interlaced picture
   * that it reduces. Without the flag it would take them for linear light. */
  image.format = PNG_FORMAT_GA | (image.format & PNG_FORMAT_FLAG_LINEAR);
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;

  const gsize count = (gsize) image.width * image.height;
  g_autofree guint8 *pairs =
      allocate (count * PNG_IMAGE_PIXEL_SIZE (image.format), error);

  if (!pairs)
    return FALSE;
  if (!png_image_finish_read (&image, NULL, pairs, 0, NULL))
    return fail (error, "the PNG picture is damaged: ", image.message);
  choose_channel (pairs, count, image.format != PNG_FORMAT_GA);
  bitmap->codes =
      g_bytes_new_take (g_realloc (g_steal_pointer (&pairs), count), count);
  bitmap->size = (ConvSize) { (gint) image.width, (gint) image.height };
  return TRUE;
}

gboolean
gst_cuda_conv_mask_read_file (
    const gchar *path, ConvBitmap *bitmap, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (path);
  guint64 size = 0;

  if (conv_file_check (path, &size, error) && read_png (path, bitmap, error))
    return TRUE;
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

static gboolean
describe_sample (GstSample *sample, GstVideoInfo *info, GError **error)
{
  const GstCaps *caps = gst_sample_get_caps (sample);

  if (!gst_sample_get_buffer (sample))
    return fail (error, "the sample has no buffer", "");
  if (!caps || !gst_caps_is_fixed (caps) ||
      !gst_video_info_from_caps (info, caps) ||
      GST_VIDEO_INFO_FORMAT (info) != GST_VIDEO_FORMAT_GRAY8 ||
      info->width <= 0 || info->height <= 0) {
    g_autofree gchar *text =
        caps ? gst_caps_to_string (caps) : g_strdup ("none");

    return fail (error,
        "the sample needs caps of video/x-raw with format=GRAY8, a width and a height, and has ",
        text);
  }
  return conv_mask_check_picture (info->width, info->height, error);
}

gboolean
gst_cuda_conv_mask_read_sample (
    GstSample *sample, ConvBitmap *bitmap, GError **error)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  if (!describe_sample (sample, &info, error) ||
      !gst_cuda_conv_frame_map (
          &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ, error))
    return FALSE;

  const gsize width = info.width;
  const ConvFrame rows = gst_cuda_conv_frame_from_mapped (&frame);
  guint8 *codes = allocate (width * info.height, error);

  for (gint y = 0; codes && y < info.height; y++)
    memcpy (codes + y * width, rows.data[0] + y * rows.stride[0], width);
  gst_video_frame_unmap (&frame);
  if (codes)
    *bitmap = (ConvBitmap) { g_bytes_new_take (codes, width * info.height),
      gst_cuda_conv_info_size (&info) };
  return codes != NULL;
}

static gboolean
describe_ids (GstBuffer *buffer, GstVideoInfo *info, GError **error)
{
  const GstVideoMeta *meta = buffer ? gst_buffer_get_video_meta (buffer) : NULL;

  if (!meta)
    return fail (error, "it has no buffer with a video meta", "");
  if (meta->format != GST_VIDEO_FORMAT_GRAY8 &&
      meta->format != GST_VIDEO_FORMAT_GRAY16_LE &&
      meta->format != GST_VIDEO_FORMAT_GRAY16_BE)
    return fail (error, "it must be GRAY8 or GRAY16, and is ",
        gst_video_format_to_string (meta->format));
  return conv_mask_check_picture (meta->width, meta->height, error) &&
      gst_video_info_set_format (info, meta->format, meta->width, meta->height);
}

/* By id: 1 if it counts. */
static guint8 *
make_id_table (const GstVideoInfo *info, const GArray *left_out)
{
  const guint count = 1U << GST_VIDEO_INFO_COMP_DEPTH (info, 0);
  guint8 *table = memset (g_malloc (count), 1, count);

  table[0] = 0;
  for (guint i = 0; i < left_out->len; i++) {
    if (g_array_index (left_out, guint, i) < count)
      table[g_array_index (left_out, guint, i)] = 0;
  }
  return table;
}

static guint
read_id (const guint8 *row, gsize x, GstVideoFormat format)
{
  if (format == GST_VIDEO_FORMAT_GRAY8)
    return row[x];
  return format == GST_VIDEO_FORMAT_GRAY16_LE
      ? GST_READ_UINT16_LE (row + 2 * x)
      : GST_READ_UINT16_BE (row + 2 * x);
}

static ConvSegmentation *
mark_ids (const GstVideoInfo *info, ConvRows rows, const GArray *left_out,
    GError **error)
{
  const GstVideoFormat format = GST_VIDEO_INFO_FORMAT (info);
  const ConvSize size = gst_cuda_conv_info_size (info);
  g_autoptr (ConvSegmentation) segmentation = conv_segmentation_new (size);
  g_autofree guint8 *table = make_id_table (info, left_out);
  g_autofree guint16 *ids = g_new (guint16, size.width);

  for (gint y = 0; y < size.height; y++) {
    for (gint x = 0; x < size.width; x++) {
      const guint id = read_id (rows.data + y * rows.stride, x, format);

      ids[x] = (guint16) (id * table[id]);
    }
    if (!conv_segmentation_add_row (segmentation, ids, error))
      return NULL;
  }
  return g_steal_pointer (&segmentation);
}

ConvSegmentation *
gst_cuda_conv_mask_read_ids (
    const GstCudaConvIdMask *mask, const GArray *left_out, GError **error)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  if (!describe_ids (mask->buffer, &info, error) ||
      !gst_cuda_conv_frame_map (
          &frame, &info, mask->buffer, GST_MAP_READ, error))
    return NULL;

  const gint packed = info.width * GST_VIDEO_INFO_COMP_PSTRIDE (&info, 0);
  const gint stride = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0);
  const ConvRows rows = { GST_VIDEO_FRAME_PLANE_DATA (&frame, 0),
    mask->is_packed ? MIN (packed, stride) : stride };
  ConvSegmentation *segmentation = mark_ids (&info, rows, left_out, error);

  gst_video_frame_unmap (&frame);
  return segmentation;
}

ConvSegmentation *
gst_cuda_conv_mask_read_scores (
    const GstCudaConvScoreMask *mask, GError **error)
{
  if (!conv_mask_check_picture (mask->width, mask->height, error))
    return NULL;
  if (mask->bytes / sizeof (gfloat) / mask->width < mask->height) {
    fail (error, "its size in bytes is too small for its width and height", "");
    return NULL;
  }

  g_autoptr (ConvSegmentation) segmentation = conv_segmentation_new (
      (ConvSize) { (gint) mask->width, (gint) mask->height });
  g_autofree guint16 *ids = g_new (guint16, mask->width);

  for (gsize y = 0; y < mask->height; y++) {
    for (gsize x = 0; x < mask->width; x++)
      ids[x] = mask->scores[y * mask->width + x] > mask->threshold;
    if (!conv_segmentation_add_row (segmentation, ids, error))
      return NULL;
  }
  return g_steal_pointer (&segmentation);
}
