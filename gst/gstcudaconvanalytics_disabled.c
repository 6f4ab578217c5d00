/* SPDX-License-Identifier: MIT */

/* For a build without libgstanalytics, which may still run beside it. */

#include "gst/gstcudaconvanalytics.h"

void
gst_cuda_conv_analytics_each_box (
    GstBuffer *buffer, GstCudaConvBoxFunc func, gpointer data)
{
}

void
gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift)
{
}

gboolean
gst_cuda_conv_analytics_are_hidden (GstBuffer *buffer)
{
  const GType api = g_type_from_name ("GstAnalyticsRelationMetaAPI");

  return api && gst_buffer_get_meta (buffer, api);
}
