/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvframe.h"

#include <string.h>

#include "core/base/error.h"

/* Far beyond any frame, and safe to add to. */
#define MAX_ORIGIN (1U << 30)

/* The system allocator's struct: a GstMemory, and up to four words more. */
#define MAX_SYSMEM_HEADER (sizeof (GstMemory) + 4 * sizeof (gpointer))

static ConvRole
component_role (const GstVideoInfo *info, gint component)
{
  if (component == GST_VIDEO_COMP_A)
    return CONV_ROLE_ALPHA;
  return GST_VIDEO_INFO_IS_YUV (info) && component != GST_VIDEO_COMP_Y
      ? CONV_ROLE_CHROMA
      : CONV_ROLE_LIGHT;
}

/* RGB and gray are full range whatever the caps say. */
static ConvCoding
component_coding (const GstVideoInfo *info, gint component)
{
  const ConvRole role = component_role (info, component);
  const gint depth = GST_VIDEO_INFO_COMP_DEPTH (info, component);
  const gint unit = 1 << (depth - 8);
  ConvCoding coding = {
    .type = depth > 8 ? CONV_SAMPLE_U16 : CONV_SAMPLE_U8,
    .shift = (gint) info->finfo->shift[component],
    .zero = role == CONV_ROLE_CHROMA ? 128 * unit : 0,
    .range = 256 * unit - 1,
    .max = 256 * unit - 1,
  };

  if (!GST_VIDEO_INFO_IS_YUV (info) || role == CONV_ROLE_ALPHA ||
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255)
    return coding;
  if (role == CONV_ROLE_LIGHT)
    coding.zero = 16 * unit;
  coding.range = (role == CONV_ROLE_LIGHT ? 219 : 224) * unit;
  return coding;
}

static ConvComponent
describe_component (const GstVideoInfo *info, gint index)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gboolean shares_plane_with_cb = index == GST_VIDEO_COMP_Y &&
      GST_VIDEO_INFO_IS_YUV (info) &&
      format->plane[GST_VIDEO_COMP_U] == format->plane[index];
  ConvComponent component = {
    .plane = (gint) format->plane[index],
    .offset = (gint) format->poffset[index],
    .step = format->pixel_stride[index],
    .grid = { .x_shift = (gint) format->w_sub[index], .y_shift = (gint) format->h_sub[index],
 .unit_shift = shares_plane_with_cb ? (gint) format->w_sub[GST_VIDEO_COMP_U] : 0, },
    .role = component_role (info, index),
    .coding = component_coding (info, index),
  };

  /* GStreamer's table counts the offset of Cr in P010 and P016 in words. */
  if (component.coding.type == CONV_SAMPLE_U16)
    component.offset = GST_ROUND_UP_2 (component.offset);
  return component;
}

/* The x of RGBx becomes one more color. It may take any value, and filtering it
 * along is faster than leaving it out. */
static void
add_padding_component (ConvLayout *layout)
{
  ConvComponent padding = layout->components[0];

  padding.offset = 0 + 1 + 2 + 3;
  for (gint i = 0; i < layout->n_components; i++)
    padding.offset -= layout->components[i].offset;
  layout->components[layout->n_components++] = padding;
}

ConvLayout
gst_cuda_conv_layout_from_info (const GstVideoInfo *info, gboolean as_fields)
{
  const GstVideoFormatInfo *format = info->finfo;
  ConvLayout layout = {
    .width = info->width,
    .height = info->height,
    .n_planes = (gint) format->n_planes,
    .n_components = (gint) format->n_components,
  };

  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &layout.kr, &layout.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &layout.kr, &layout.kb);
  for (gint i = 0; i < layout.n_components; i++)
    layout.components[i] = describe_component (info, i);
  if (GST_VIDEO_INFO_IS_RGB (info) && layout.n_components == 3 &&
      format->pixel_stride[0] == 4)
    add_padding_component (&layout);
  return as_fields ? conv_layout_interlaced (&layout) : layout;
}

ConvFrame
gst_cuda_conv_frame_from_mapped (const GstVideoFrame *mapped)
{
  ConvFrame frame = { .memory = CONV_MEMORY_HOST };

  for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES (mapped); i++) {
    frame.data[i] = GST_VIDEO_FRAME_PLANE_DATA (mapped, i);
    frame.stride[i] = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, i);
  }
  return frame;
}

static gboolean
check_meta (const GstVideoMeta *meta, const GstVideoInfo *info, GError **error)
{
  if (meta->format == GST_VIDEO_INFO_FORMAT (info) &&
      meta->n_planes == GST_VIDEO_INFO_N_PLANES (info) &&
      meta->width >= (guint) info->width &&
      meta->height >= (guint) info->height)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "its video meta says %s %ux%u, but the caps say %s %dx%d",
      gst_video_format_to_string (meta->format), meta->width, meta->height,
      GST_VIDEO_INFO_NAME (info), info->width, info->height);
  return FALSE;
}

const GstVideoCropMeta *
gst_cuda_conv_buffer_get_outer_crop (
    GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (crop &&
      ((gint64) crop->x + crop->width > info->width ||
          (gint64) crop->y + crop->height > info->height))
    return crop;
  return NULL;
}

static gboolean
check_crop (const GstVideoCropMeta *crop, const GstVideoMeta *meta,
    const GstVideoInfo *info, GError **error)
{
  const guint width = meta ? meta->width : (guint) info->width;
  const guint height = meta ? meta->height : (guint) info->height;

  if (crop->width == (guint) info->width && crop->x <= width - crop->width &&
      crop->height == (guint) info->height && crop->y <= height - crop->height)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "its crop of %ux%u at %u,%u does not fit its frame of %ux%u and caps of %dx%d",
      crop->width, crop->height, crop->x, crop->y, width, height, info->width,
      info->height);
  return FALSE;
}

/* In packed 4:2:2 two pixels share their chroma bytes, so x is rounded down to
 * an even number. */
ConvPoint
gst_cuda_conv_buffer_get_origin (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop =
      gst_cuda_conv_buffer_get_outer_crop (buffer, info);

  if (!crop)
    return (ConvPoint) { 0, 0 };

  const ConvLayout layout = gst_cuda_conv_layout_from_info (info, FALSE);
  const guint unit = 1U << layout.components[0].grid.unit_shift;

  return (ConvPoint) {
    .x = (gint) GST_ROUND_DOWN_N (MIN (crop->x, MAX_ORIGIN), unit),
    .y = (gint) MIN (crop->y, MAX_ORIGIN),
  };
}

/* The origin's distance from the start of a plane, in bytes. An odd origin
 * takes the chroma sample that it lies in. */
static gint64
origin_offset (const GstVideoFrame *mapped, const ConvLayout *layout,
    gint plane, ConvPoint origin)
{
  const ConvComponent *component = conv_layout_plane_component (layout, plane);
  const ConvGrid *grid = &component->grid;

  return (gint64) (origin.x >> grid->x_shift) * component->step +
      (gint64) (origin.y >> grid->y_shift) * mapped->info.stride[plane];
}

/* The rows start `skip` bytes from the mapped plane's start. */
static gboolean
check_plane (const GstVideoFrame *mapped, const ConvLayout *layout, gint plane,
    gint64 skip, GError **error)
{
  const GstMapInfo *map = &mapped->map[mapped->meta ? plane : 0];
  const ConvRect bytes =
      conv_layout_plane_window (layout, plane, conv_layout_rect (layout));
  const gint64 stride = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, plane);
  const guintptr start = (guintptr) mapped->data[plane] - (guintptr) map->data;

  if (bytes.height > 1 && ABS (stride) < bytes.width) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "plane %d has a stride of %d bytes, less than its rows of %d", plane,
        (gint) stride, bytes.width);
    return FALSE;
  }
  /* A meta with a map function of its own need not say what it mapped. */
  if (start >= map->size)
    return TRUE;

  const gint64 first = (gint64) start + skip;
  const gint64 last = first + stride * (bytes.height - 1);

  if (MIN (first, last) < 0 ||
      MAX (first, last) + bytes.width > (gint64) map->size) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "plane %d, of %d rows with a stride of %d bytes, does not fit its memory of %" G_GSIZE_FORMAT
        " bytes",
        plane, bytes.height, (gint) stride, map->size);
    return FALSE;
  }
  return TRUE;
}

static gboolean
check_size (GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  if (gst_buffer_get_size (buffer) >= info->size)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "it holds %" G_GSIZE_FORMAT " bytes, but %s %dx%d needs %" G_GSIZE_FORMAT,
      gst_buffer_get_size (buffer), GST_VIDEO_INFO_NAME (info), info->width,
      info->height, info->size);
  return FALSE;
}

gboolean
gst_cuda_conv_frame_map (GstVideoFrame *mapped, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop =
      gst_cuda_conv_buffer_get_outer_crop (buffer, info);
  const ConvLayout layout = gst_cuda_conv_layout_from_info (info, FALSE);
  const ConvPoint origin = gst_cuda_conv_buffer_get_origin (buffer, info);

  if (meta ? !check_meta (meta, info, error)
           : !check_size (buffer, info, error))
    return FALSE;
  if (crop && !check_crop (crop, meta, info, error))
    return FALSE;
  if (!gst_video_frame_map (
          mapped, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "its planes cannot be mapped from its %" G_GSIZE_FORMAT " bytes",
        gst_buffer_get_size (buffer));
    return FALSE;
  }
  for (gint plane = 0; plane < layout.n_planes; plane++) {
    const gint64 skip = origin_offset (mapped, &layout, plane, origin);

    if (!check_plane (mapped, &layout, plane, skip, error)) {
      gst_video_frame_unmap (mapped);
      return FALSE;
    }
    mapped->data[plane] = (guint8 *) mapped->data[plane] + skip;
  }
  return TRUE;
}

gboolean
gst_cuda_conv_buffer_has_default_layout (
    GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint i = 0; meta && i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    if (meta->stride[i] != info->stride[i] ||
        meta->offset[i] != info->offset[i])
      return FALSE;
  }
  return TRUE;
}

static gboolean
pool_is_limited (GstBufferPool *pool)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  guint most = 0;

  return gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most) &&
      most > 0;
}

/* GStreamer has no flag for memory that wraps someone else's bytes, such as a
 * capture card's. But where the system allocator owns the bytes, they follow
 * the GstMemory in one block. Should that change, frames only get copied. */
static gboolean
memory_owns_its_bytes (GstMemory *memory)
{
  GstMemory *whole = memory->parent ? memory->parent : memory;
  GstMapInfo map;

  if (!gst_memory_is_type (whole, GST_ALLOCATOR_SYSMEM) ||
      !gst_memory_map (whole, &map, GST_MAP_READ))
    return FALSE;

  const guintptr distance =
      (guintptr) map.data - whole->offset - (guintptr) whole;

  gst_memory_unmap (whole, &map);
  return distance <= MAX_SYSMEM_HEADER + whole->align;
}

/* A decoder's own surfaces come without a pool, so a buffer counts as scarce
 * unless its pool or its memory shows otherwise. */
gboolean
gst_cuda_conv_buffer_may_be_scarce (GstBuffer *buffer)
{
  if (gst_buffer_get_parent_buffer_meta (buffer))
    return TRUE;
  if (buffer->pool)
    return pool_is_limited (buffer->pool);
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (!memory_owns_its_bytes (gst_buffer_peek_memory (buffer, i)))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cuda_conv_buffer_has_fields (GstBuffer *buffer, const GstVideoInfo *info)
{
  if (GST_VIDEO_INFO_INTERLACE_MODE (info) == GST_VIDEO_INTERLACE_MODE_MIXED)
    return GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return GST_VIDEO_INFO_IS_INTERLACED (info);
}

/* Whether the plane's memory goes on for `bytes` from `from`, before any other
 * plane starts. */
static gboolean
has_room (
    const GstVideoFrame *mapped, gint plane, const guint8 *from, gint bytes)
{
  const GstMapInfo *map = &mapped->map[mapped->meta ? plane : 0];
  const guintptr start = (guintptr) mapped->data[plane];
  const guintptr end = (guintptr) from + bytes;

  for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES (mapped); i++) {
    const guintptr other = (guintptr) mapped->data[i];

    if (mapped->info.stride[i] < 0 || (other > start && other < end))
      return FALSE;
  }
  return start >= (guintptr) map->data &&
      end <= (guintptr) map->data + map->size;
}

void
gst_cuda_conv_frame_fill_added_row (
    GstVideoFrame *mapped, const GstVideoInfo *info)
{
  const ConvLayout layout = gst_cuda_conv_layout_from_info (info, FALSE);

  for (gint plane = 0; plane < layout.n_planes; plane++) {
    const ConvRect bytes =
        conv_layout_plane_window (&layout, plane, conv_layout_rect (&layout));
    const gint64 stride = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, plane);
    guint8 *rows = GST_VIDEO_FRAME_PLANE_DATA (mapped, plane);
    guint8 *added = rows + bytes.height * stride;

    if (bytes.height < layout.height && bytes.height % 2 == 1 &&
        has_room (mapped, plane, added, bytes.width))
      memmove (added, rows + MAX (bytes.height - 2, 0) * stride, bytes.width);
  }
}
