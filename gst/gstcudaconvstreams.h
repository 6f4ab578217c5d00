/* SPDX-License-Identifier: MIT */

/* The streams that CUDA memory has from GStreamer 1.24 on. Before that, every
 * stream is NULL. */
#pragma once

#include <gst/cuda/gstcudabufferpool.h>

#define GST_CUDA_CONV_HAS_STREAMS GST_CHECK_VERSION (1, 24, 0)

/* `memory` may be NULL. */
static inline GstMiniObject *
gst_cuda_conv_stream_of (GstCudaMemory *memory)
{
#if GST_CUDA_CONV_HAS_STREAMS
  return memory ? GST_MINI_OBJECT_CAST (gst_cuda_memory_get_stream (memory))
                : NULL;
#else
  return NULL;
#endif
}

/* The CUstream, or NULL for NULL. */
static inline gpointer
gst_cuda_conv_stream_get_handle (GstMiniObject *stream)
{
#if GST_CUDA_CONV_HAS_STREAMS
  return gst_cuda_stream_get_handle ((GstCudaStream *) stream);
#else
  return NULL;
#endif
}

/* Waits for the queued work that writes the memory. */
static inline void
gst_cuda_conv_stream_wait_for (GstCudaMemory *memory)
{
#if GST_CUDA_CONV_HAS_STREAMS
  gst_cuda_memory_sync (memory);
#endif
}

/* Makes `stream` and a pool's `config` name the same stream: the config's if it
 * has one, else `stream`, else a new one. */
static inline void
gst_cuda_conv_stream_share (
    GstMiniObject **stream, GstCudaContext *context, GstStructure *config)
{
#if GST_CUDA_CONV_HAS_STREAMS
  GstCudaStream *theirs = gst_buffer_pool_config_get_cuda_stream (config);

  if (theirs || !*stream)
    gst_mini_object_take (stream,
        GST_MINI_OBJECT_CAST (theirs ? theirs : gst_cuda_stream_new (context)));
  if (*stream)
    gst_buffer_pool_config_set_cuda_stream (config, (GstCudaStream *) *stream);
#endif
}
