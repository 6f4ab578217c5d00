/* SPDX-License-Identifier: MIT */

/* For a build without DeepStream's headers. */

#include "gst/gstcudaconvnvds.h"
#include "gst/gstcudaconvnvmm.h"

gboolean
gst_cuda_conv_nvmm_describe (
    GstBuffer *buffer, GstCudaConvBatch *batch, GError **error)
{
  g_return_val_if_reached (FALSE);
}

GArray *
gst_cuda_conv_nvmm_list_surfaces (GstBuffer *buffer, const GstVideoInfo *info,
    GstCudaConvUser user, GError **error)
{
  g_return_val_if_reached (NULL);
}

GstBuffer *
gst_cuda_conv_nvmm_pool_acquire (
    GstCudaConvNvmmPool *pool, GstCaps *caps, GstBuffer *in, GError **error)
{
  g_return_val_if_reached (NULL);
}

void
gst_cuda_conv_nvmm_pool_clear (GstCudaConvNvmmPool *pool)
{
}

GstCudaConvSource
gst_cuda_conv_nvds_find_source (GstCudaConvFrameRef frame)
{
  return (GstCudaConvSource) { .time = GST_CLOCK_TIME_NONE };
}

void
gst_cuda_conv_nvds_each_box (GstCudaConvFrameRef frame, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
}

void
gst_cuda_conv_nvds_move (GstBuffer *buffer, ConvPoint shift)
{
}

const gchar *
gst_cuda_conv_nvds_explain_unreadable (GstBuffer *buffer, guint n_frames)
{
  const GType api = gst_cuda_conv_nvds_meta_api ();

  return api && gst_buffer_get_meta (buffer, api)
      ? "region cannot read DeepStream's metadata, since the plugin was built without its headers. Build it with -Ddeepstream=enabled, or set region-source=rectangles for fixed shapes alone"
      : NULL;
}
