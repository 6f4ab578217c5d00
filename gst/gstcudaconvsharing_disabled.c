/* SPDX-License-Identifier: MIT */

/* Sharing in a build without libgstcuda, where no frame is in CUDA memory. */

#include "gst/gstcudaconvsharing.h"

gboolean
gst_cuda_conv_sharing_is_possible (void)
{
  return FALSE;
}

GstCudaConvSharing *
gst_cuda_conv_sharing_new (GstElement *element)
{
  return NULL;
}

void
gst_cuda_conv_sharing_free (GstCudaConvSharing *sharing)
{
}

void
gst_cuda_conv_sharing_reset (GstCudaConvSharing *sharing)
{
}

void
gst_cuda_conv_sharing_offer (
    GstCudaConvSharing *sharing, GstContext *context, gint device_id)
{
}

gboolean
gst_cuda_conv_sharing_answer (GstCudaConvSharing *sharing, GstQuery *query)
{
  return FALSE;
}

gboolean
gst_cuda_conv_sharing_find_context (
    GstCudaConvSharing *sharing, gint device_id, GError **error)
{
  g_return_val_if_reached (FALSE);
}

gboolean
gst_cuda_conv_sharing_adopt_context (
    GstCudaConvSharing *sharing, GstBuffer *buffer, gint device_id)
{
  return FALSE;
}

ConvCudaContext *
gst_cuda_conv_sharing_borrow_context (
    GstCudaConvSharing *sharing, gint device_id)
{
  return NULL;
}

gboolean
gst_cuda_conv_sharing_propose_pool (
    GstCudaConvSharing *sharing, GstQuery *query)
{
  return FALSE;
}

gboolean
gst_cuda_conv_sharing_decide_pool (GstCudaConvSharing *sharing, GstQuery *query)
{
  return FALSE;
}

GstMapFlags
gst_cuda_conv_sharing_map_flag (
    GstBuffer *buffer, const ConvCudaContext *context)
{
  return 0;
}

gboolean
gst_cuda_conv_sharing_begin (GstCudaConvSharing *sharing, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  return TRUE;
}

gboolean
gst_cuda_conv_sharing_end (
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error)
{
  return TRUE;
}
