/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvnvmm.h"

#include <gmodule.h>
#include <nvbufsurface.h>

#include "core/base/error.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvnvds.h"

#define POOL_LIBRARY "libnvdsbufferpool.so"
#define CONVERT "Put nvvideoconvert before the element, with "

/* Reading a batch. */

typedef struct {
  NvBufSurfaceColorFormat code;
  GstVideoFormat format;
  GstVideoColorMatrix matrix; /* of YUV */
  gboolean is_full_range;     /* likewise */
} ColorFormat;

#define ROW(code, format, matrix, is_full_range) \
  { NVBUF_COLOR_FORMAT_##code, GST_VIDEO_FORMAT_##format, \
    GST_VIDEO_COLOR_MATRIX_##matrix, is_full_range }
#define YUV(code, format) \
  ROW (code, format, BT601, FALSE), ROW (code##_ER, format, BT601, TRUE), \
      ROW (code##_709, format, BT709, FALSE), \
      ROW (code##_709_ER, format, BT709, TRUE), \
      ROW (code##_2020, format, BT2020, FALSE)
#define PLAIN(code, format) ROW (code, format, UNKNOWN, TRUE)

/* The formats are those of NVMM_CAPS in gstcudaconvmemories.c. */
static const ColorFormat color_formats[] = {
  YUV (NV12, NV12),
  YUV (NV12_10LE, P010_10LE),
  YUV (YUV420, I420),
  YUV (YUV444, Y444),
  YUV (UYVY, UYVY),
  PLAIN (RGBA, RGBA),
  PLAIN (BGRx, BGRx),
  PLAIN (RGB, RGB),
  PLAIN (BGR, BGR),
  PLAIN (GRAY8, GRAY8),
  PLAIN (GRAY8_ER, GRAY8),
  PLAIN (GRAY16_LE, GRAY16_LE),
};

/* NULL if we do not know it. */
static const ColorFormat *
find_color_format (const NvBufSurfaceParams *surface)
{
  for (gsize i = 0; i < G_N_ELEMENTS (color_formats); i++) {
    if (color_formats[i].code == surface->colorFormat)
      return &color_formats[i];
  }
  return NULL;
}

/* The mapping is only a pointer to the description, which lives as long as the
 * buffer's memory. So it need not be kept. */
static NvBufSurface *
peek_description (GstBuffer *buffer)
{
  NvBufSurface *batch = NULL;
  GstMapInfo map;

  if (gst_buffer_n_memory (buffer) == 1 &&
      gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    batch = map.size >= sizeof *batch ? (gpointer) map.data : NULL;
    gst_buffer_unmap (buffer, &map);
  }
  return batch;
}

/* When its last source is removed, nvstreammux pushes a buffer that is blank,
 * or that still describes surfaces which have since been freed. Only its
 * metadata shows that. */
static gboolean
is_empty (GstBuffer *buffer, const NvBufSurface *batch)
{
  return (batch->numFilled == 0 ||
             gst_memory_is_type (
                 gst_buffer_peek_memory (buffer, 0), "nvstream")) &&
      gst_cuda_conv_nvds_lists_no_frame (buffer);
}

/* Also counts its frames. Programs that make single ones often leave numFilled
 * at 0. */
static NvBufSurface *
peek_batch (GstBuffer *buffer, guint *count, GError **error)
{
  NvBufSurface *batch = peek_description (buffer);

  *count = 0;
  if (batch && batch->batchSize <= GST_CUDA_CONV_MAX_BATCH) {
    if (is_empty (buffer, batch))
      return batch;
    *count = batch->batchSize == 1 ? 1 : batch->numFilled;
    if (batch->surfaceList && batch->batchSize >= MAX (*count, 1))
      return batch;
  }
  g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
      "the caps say memory:NVMM, but it holds no NvBufSurface of 1 to %d frames",
      GST_CUDA_CONV_MAX_BATCH);
  return NULL;
}

gboolean
gst_cuda_conv_nvmm_describe (
    GstBuffer *buffer, GstCudaConvBatch *batch, GError **error)
{
  const NvBufSurface *own = peek_batch (buffer, &batch->count, error);

  if (own)
    batch->device_id = (gint) MIN (own->gpuId, G_MAXINT);
  return own != NULL;
}

static gboolean
find_memory (NvBufSurfaceMemType type, GstCudaConvUser user, ConvMemory *memory,
    GError **error)
{
  const gboolean is_cpu = user == GST_CUDA_CONV_USER_CPU;
  /* On a Jetson the default is a surface array. */
  const gboolean is_on_device = type == NVBUF_MEM_CUDA_DEVICE ||
      (type == NVBUF_MEM_DEFAULT && user != GST_CUDA_CONV_USER_INTEGRATED_GPU);
  const gboolean is_on_host =
      type == NVBUF_MEM_CUDA_PINNED || type == NVBUF_MEM_SYSTEM;

  *memory = is_on_host || is_cpu ? CONV_MEMORY_HOST : CONV_MEMORY_DEVICE;
  if (is_on_host || type == NVBUF_MEM_CUDA_UNIFIED || (is_on_device && !is_cpu))
    return TRUE;
  if (is_cpu)
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
        "the element runs on the CPU, which cannot reach its surfaces. " CONVERT
        "the caps video/x-raw");
  else
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "its surfaces are of memory type %d, such as a Jetson's surface arrays, and not plain CUDA memory. " CONVERT
        "nvbuf-memory-type=nvbuf-mem-cuda-device compute-hw=GPU",
        type);
  return FALSE;
}

static gboolean
check_surface (
    const NvBufSurfaceParams *surface, const GstVideoInfo *info, GError **error)
{
  const ColorFormat *color = find_color_format (surface);

  if (surface->layout != NVBUF_LAYOUT_PITCH)
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
        "is block-linear. " CONVERT "bl-output=false disable-passthrough=true");
  else if (!color || color->format != GST_VIDEO_INFO_FORMAT (info))
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "has color format %d, but the caps say %s. " CONVERT
        "disable-passthrough=true",
        surface->colorFormat, GST_VIDEO_INFO_NAME (info));
  else if (surface->width != (guint) info->width ||
      surface->height != (guint) info->height)
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "is %ux%u, but the caps say %dx%d. Before the sources are batched, put nvvideoconvert behind each, with caps of one width and height",
        surface->width, surface->height, info->width, info->height);
  else
    return TRUE;
  return FALSE;
}

/* The sources of a batch may differ in range and matrix, which only their
 * surfaces tell. No color format has the full range of BT.2020. */
static ConvLayout
describe_layout (const NvBufSurfaceParams *surface, const GstVideoInfo *info)
{
  const ColorFormat *color = find_color_format (surface);
  GstVideoInfo own = *info;

  own.colorimetry.matrix = color->matrix;
  if (color->is_full_range)
    own.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  else if (color->matrix != GST_VIDEO_COLOR_MATRIX_BT2020)
    own.colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
  return gst_cuda_conv_layout_from_info (&own, FALSE);
}

static gboolean
find_planes (const NvBufSurfaceParams *surface, GstCudaConvSurface *result,
    GError **error)
{
  const NvBufSurfacePlaneParams *planes = &surface->planeParams;
  const ConvLayout *layout = &result->layout;

  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes =
        conv_layout_plane_window (layout, i, conv_layout_rect (layout));
    const gint64 pitch = planes->pitch[i];

    if (!surface->dataPtr || planes->num_planes <= (guint) i ||
        pitch < bytes.width ||
        planes->offset[i] + pitch * (bytes.height - 1) + bytes.width >
            surface->dataSize) {
      g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
          "has no room for its plane %d, of %d rows of %d bytes", i,
          bytes.height, bytes.width);
      return FALSE;
    }
    result->frame.data[i] = (guint8 *) surface->dataPtr + planes->offset[i];
    result->frame.stride[i] = pitch;
  }
  return TRUE;
}

static gboolean
describe_surface (const NvBufSurfaceParams *surface, const GstVideoInfo *info,
    GstCudaConvSurface *result, GError **error)
{
  if (!check_surface (surface, info, error))
    return FALSE;
  result->layout = describe_layout (surface, info);
  return find_planes (surface, result, error);
}

GArray *
gst_cuda_conv_nvmm_list_surfaces (GstBuffer *buffer, const GstVideoInfo *info,
    GstCudaConvUser user, GError **error)
{
  guint count = 0;
  const NvBufSurface *batch = peek_batch (buffer, &count, error);
  GstCudaConvSurface surface = { 0 };

  if (!batch ||
      (count > 0 &&
          !find_memory (batch->memType, user, &surface.frame.memory, error)))
    return NULL;

  g_autoptr (GArray) surfaces = g_array_new (FALSE, FALSE, sizeof surface);

  for (guint i = 0; i < count; i++) {
    if (!describe_surface (&batch->surfaceList[i], info, &surface, error)) {
      g_prefix_error (error, "its surface %u ", i);
      return NULL;
    }
    g_array_append_val (surfaces, surface);
  }
  return g_steal_pointer (&surfaces);
}

/* Making the output.
 *
 * A queue counts a batch as the few bytes that describe it, so only the size of
 * upstream's pool keeps a DeepStream pipeline within the GPU's memory. Each
 * output therefore holds on to its input, and no more can be under way than if
 * the element worked in place. Unlike a GstParentBufferMeta, this is not handed
 * on to later copies. */

typedef struct {
  GstMeta parent;
  GstBuffer *input;
} InputMeta;

static gboolean
input_meta_init (GstMeta *meta, gpointer input, GstBuffer *buffer)
{
  ((InputMeta *) meta)->input = gst_buffer_ref (input);
  return TRUE;
}

static void
input_meta_free (GstMeta *meta, GstBuffer *buffer)
{
  gst_buffer_unref (((InputMeta *) meta)->input);
}

static gpointer
register_input_meta (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_MEMORY_REFERENCE_STR, NULL };

  return (gpointer) gst_meta_register (
      gst_meta_api_type_register ("GstCudaConvInputMetaAPI", tags),
      "GstCudaConvInputMeta", sizeof (InputMeta), input_meta_init,
      input_meta_free, NULL);
}

/* The library stays loaded, since it registers types. */
static GstBufferPool *
make_pool (GError **error)
{
  GModule *module = g_module_open (POOL_LIBRARY, G_MODULE_BIND_MASK);
  GstBufferPool *(*make) (void) = NULL;

  if (module &&
      g_module_symbol (module, "gst_nvds_buffer_pool_new", (gpointer) &make))
    return make ();
  g_set_error (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
      "DeepStream's " POOL_LIBRARY " cannot be loaded (%s)", g_module_error ());
  return NULL;
}

static gboolean
pool_suits (
    const GstCudaConvNvmmPool *pool, const NvBufSurface *batch, guint count)
{
  return pool->pool &&
      (count == 0 ||
          (pool->batch_size == batch->batchSize &&
              pool->memory_type == batch->memType &&
              pool->device_id == batch->gpuId));
}

/* A pool that does not start gives no buffer, which is reported then. */
static gboolean
start_pool (GstCudaConvNvmmPool *pool, GstCaps *caps, const NvBufSurface *like,
    GError **error)
{
  gst_cuda_conv_nvmm_pool_clear (pool);
  *pool = (GstCudaConvNvmmPool) { make_pool (error), MAX (like->batchSize, 1),
    like->memType, like->gpuId };
  if (!pool->pool)
    return FALSE;

  GstStructure *config = gst_buffer_pool_get_config (pool->pool);

  gst_buffer_pool_config_set_params (config, caps, sizeof *like, 0, 0);
  gst_structure_set (config, "batch-size", G_TYPE_UINT, pool->batch_size,
      "memtype", G_TYPE_UINT, pool->memory_type, "gpu-id", G_TYPE_UINT,
      pool->device_id, NULL);
  if (gst_buffer_pool_set_config (pool->pool, config))
    gst_buffer_pool_set_active (pool->pool, TRUE);
  return TRUE;
}

/* The pool takes range and matrix from the caps, but they are each source's. */
static void
copy_description (const NvBufSurface *from, guint count, NvBufSurface *to)
{
  to->numFilled = count;
  for (guint i = 0; i < to->numFilled; i++) {
    const ColorFormat *theirs = find_color_format (&from->surfaceList[i]);
    const ColorFormat *ours = find_color_format (&to->surfaceList[i]);

    if (theirs && ours && theirs->format == ours->format)
      to->surfaceList[i].colorFormat = theirs->code;
  }
}

GstBuffer *
gst_cuda_conv_nvmm_pool_acquire (
    GstCudaConvNvmmPool *pool, GstCaps *caps, GstBuffer *in, GError **error)
{
  static GOnce input_meta = G_ONCE_INIT;
  guint count = 0;
  const NvBufSurface *from = peek_batch (in, &count, error);
  g_autoptr (GstBuffer) out = NULL;

  if (!from ||
      !(pool_suits (pool, from, count) || start_pool (pool, caps, from, error)))
    return NULL;
  if (gst_buffer_pool_acquire_buffer (pool->pool, &out, NULL) != GST_FLOW_OK) {
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_NO_MEMORY,
        "DeepStream's pool gives none, so the GPU is probably out of memory");
    return NULL;
  }
  copy_description (from, count, peek_description (out));
  gst_buffer_add_meta (
      out, g_once (&input_meta, register_input_meta, NULL), in);
  return g_steal_pointer (&out);
}

void
gst_cuda_conv_nvmm_pool_clear (GstCudaConvNvmmPool *pool)
{
  if (pool->pool)
    gst_buffer_pool_set_active (pool->pool, FALSE);
  gst_clear_object (&pool->pool);
}
