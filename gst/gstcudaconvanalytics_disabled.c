/* SPDX-License-Identifier: MIT */

/* For a build without libgstanalytics. */

#include "gst/gstcudaconvanalytics.h"

void
gst_cuda_conv_analytics_each_box (GstBuffer *buffer, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data)
{
}

void
gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift)
{
}

const gchar *
gst_cuda_conv_analytics_explain_unreadable (GstBuffer *buffer)
{
  const GType api = g_type_from_name ("GstAnalyticsRelationMetaAPI");

  return api && gst_buffer_get_meta (buffer, api)
      ? "region cannot read analytics metadata, since the plugin was built without gstreamer-analytics-1.0"
      : NULL;
}
