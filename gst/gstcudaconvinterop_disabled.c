/* SPDX-License-Identifier: MIT */

/* CUDA interop in a build without libgstcuda, where no frame is in CUDA memory.
 */

#include "gst/gstcudaconvinterop.h"

gboolean
gst_cuda_conv_interop_is_possible (void)
{
  return FALSE;
}

GstCudaConvInterop *
gst_cuda_conv_interop_new (GstElement *element)
{
  return NULL;
}

void
gst_cuda_conv_interop_free (GstCudaConvInterop *interop)
{
}

void
gst_cuda_conv_interop_reset (GstCudaConvInterop *interop)
{
}

void
gst_cuda_conv_interop_set_context (
    GstCudaConvInterop *interop, GstContext *context, gint device_id)
{
}

gboolean
gst_cuda_conv_interop_answer_query (
    GstCudaConvInterop *interop, GstQuery *query)
{
  return FALSE;
}

gboolean
gst_cuda_conv_interop_find_context (
    GstCudaConvInterop *interop, gint device_id, GError **error)
{
  g_return_val_if_reached (FALSE);
}

gboolean
gst_cuda_conv_interop_adopt_context (
    GstCudaConvInterop *interop, GstBuffer *buffer, gint device_id)
{
  return FALSE;
}

ConvCudaContext *
gst_cuda_conv_interop_borrow_context (
    GstCudaConvInterop *interop, gint device_id)
{
  return NULL;
}

gboolean
gst_cuda_conv_interop_propose_pool (
    GstCudaConvInterop *interop, GstQuery *query)
{
  return FALSE;
}

gboolean
gst_cuda_conv_interop_decide_pool (GstCudaConvInterop *interop, GstQuery *query)
{
  return FALSE;
}

gboolean
gst_cuda_conv_interop_has_cuda_memory (GstBuffer *buffer)
{
  return FALSE;
}

GstMapFlags
gst_cuda_conv_interop_map_flag (
    GstBuffer *buffer, const ConvCudaContext *context)
{
  return 0;
}

gboolean
gst_cuda_conv_interop_begin (GstCudaConvInterop *interop, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  return TRUE;
}

gboolean
gst_cuda_conv_interop_end (GstCudaConvInterop *interop, ConvBackend *backend,
    GstBuffer *in, GstBuffer *out, GError **error)
{
  return TRUE;
}
