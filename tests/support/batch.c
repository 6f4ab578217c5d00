/* SPDX-License-Identifier: MIT */

#include "tests/support/batch.h"

#include <gmodule.h>

#ifdef HAVE_CUDA
#include "tests/support/gpu.h"
#endif

GstCaps *
caps_in_nvmm (const GstVideoInfo *info)
{
  GstCaps *caps = gst_video_info_to_caps (info);

  gst_caps_set_features_simple (
      caps, gst_caps_features_new ("memory:NVMM", NULL));
  return caps;
}

void
filter_set_nvmm (Filter *filter, const GstVideoInfo *info)
{
  filter->info = *info;
  gst_harness_set_src_caps (filter->harness, caps_in_nvmm (info));
}

NvBufSurfaceMemType
route_memory_type (void)
{
  return route_is_cuda () ? NVBUF_MEM_CUDA_DEVICE : NVBUF_MEM_SYSTEM;
}

/* Not linked, since it needs the driver's library, and a suite without that
 * must be able to skip. */
static GstBufferPool *
make_pool (void)
{
  GModule *module = g_module_open ("libnvdsbufferpool.so", G_MODULE_BIND_LAZY);
  GstBufferPool *(*make) (void) = NULL;

  if (!module ||
      !g_module_symbol (module, "gst_nvds_buffer_pool_new", (gpointer) &make))
    g_error ("%s", g_module_error ());
  return make ();
}

GstBuffer *
batch_new_in (const GstVideoInfo *info, guint count, NvBufSurfaceMemType memory)
{
  g_autoptr (GstCaps) caps = caps_in_nvmm (info);
  GstBufferPool *pool = make_pool ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, sizeof (NvBufSurface), 0, 0);
  gst_structure_set (config, "batch-size", G_TYPE_UINT, count, "memtype",
      G_TYPE_UINT, memory, "gpu-id", G_TYPE_UINT, 0, NULL);
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
      gst_buffer_pool_set_active (pool, TRUE));

  GstBuffer *batch = pool_get_buffer (pool);

  pool_free (pool);
  batch_peek (batch)->numFilled = count;
  return batch;
}

GstBuffer *
batch_new (const GstVideoInfo *info, guint count)
{
  g_autoptr (Picture) black = picture_new_noise (info, 0, 0);
  GstBuffer *batch = batch_new_in (info, count, route_memory_type ());

  for (guint i = 0; i < count; i++)
    batch_write (batch, i, black);
  return with_frame_metas (batch, count);
}

NvBufSurface *
batch_peek (GstBuffer *batch)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (batch, &map, GST_MAP_READ));

  NvBufSurface *surfaces = (gpointer) map.data;

  gst_buffer_unmap (batch, &map);
  return surfaces;
}

/* Between any two kinds of memory. */
static void
copy_bytes (gpointer to, gconstpointer from, gsize size)
{
#ifdef HAVE_CUDA
  if (route_is_cuda ()) {
    __typeof__ (cuMemcpy) *copy = gpu_driver_symbol ("cuMemcpy");
    ConvCudaDevice *gpu = gpu_open ();

    gpu_check (gpu, copy ((CUdeviceptr) to, (CUdeviceptr) from, size));
    gpu_check (gpu, gpu->driver->cuCtxSynchronize ());
    gpu_close (gpu);
    return;
  }
#endif
  memcpy (to, from, size);
}

static void
copy_picture (const NvBufSurfaceParams *surface, const Picture *picture,
    gboolean to_surface)
{
  const GstVideoInfo *info = &picture->frame.info;
  g_autofree guint8 *bytes = g_malloc0 (surface->dataSize);

  if (!to_surface)
    copy_bytes (bytes, surface->dataPtr, surface->dataSize);
  for (gint plane = 0; plane < (gint) GST_VIDEO_INFO_N_PLANES (info); plane++) {
    for (gint y = 0; y < picture_rows (info, plane); y++) {
      guint8 *rows[] = { picture_row (picture, plane, y),
        bytes + surface->planeParams.offset[plane] +
            (gsize) y * surface->planeParams.pitch[plane] };

      memcpy (
          rows[to_surface], rows[!to_surface], picture_row_bytes (info, plane));
    }
  }
  if (to_surface)
    copy_bytes (surface->dataPtr, bytes, surface->dataSize);
}

void
batch_write (GstBuffer *batch, guint index, const Picture *picture)
{
  copy_picture (&batch_peek (batch)->surfaceList[index], picture, TRUE);
}

Picture *
batch_read (GstBuffer *batch, guint index, const GstVideoInfo *info)
{
  Picture *picture = picture_new (info);

  fail_unless (index < batch_peek (batch)->numFilled);
  copy_picture (&batch_peek (batch)->surfaceList[index], picture, FALSE);
  return picture;
}

/* The list need not be in the batch's order, so it is in the reverse one. */
GstBuffer *
with_frame_metas (GstBuffer *buffer, guint count)
{
  NvDsBatchMeta *batch = nvds_create_batch_meta (count);

  batch->max_frames_in_batch = count;
  gst_buffer_add_nvds_meta (buffer, batch, NULL, nvds_batch_meta_copy_func,
      nvds_batch_meta_release_func)
      ->meta_type = NVDS_BATCH_GST_META;
  for (guint i = count; i-- > 0;) {
    NvDsFrameMeta *frame = nvds_acquire_frame_meta_from_pool (batch);

    frame->batch_id = frame->pad_index = frame->source_id = i;
    nvds_add_frame_meta_to_batch (batch, frame);
  }
  return buffer;
}

NvDsFrameMeta *
frame_meta (GstBuffer *buffer, guint index)
{
  const NvDsBatchMeta *batch = gst_buffer_get_nvds_batch_meta (buffer);

  for (const GList *at = batch ? batch->frame_meta_list : NULL; at;
      at = at->next) {
    if (((NvDsFrameMeta *) at->data)->batch_id == index)
      return at->data;
  }
  g_error ("frame %u has no metadata", index);
}

NvDsObjectMeta *
add_object (NvDsFrameMeta *frame, const gchar *label, Box box)
{
  NvDsObjectMeta *object =
      nvds_acquire_obj_meta_from_pool (frame->base_meta.batch_meta);

  object->object_id = UNTRACKED_OBJECT_ID;
  object->rect_params = (NvOSD_RectParams) { (gfloat) box.x, (gfloat) box.y,
    (gfloat) box.width, (gfloat) box.height };
  g_strlcpy (object->obj_label, label, sizeof object->obj_label);
  nvds_add_obj_meta_to_frame (frame, object, NULL);
  return object;
}
