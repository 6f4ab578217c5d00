/* SPDX-License-Identifier: MIT */

/* DeepStream's buffers, whose caps name memory:NVMM. Each describes a batch of
 * surfaces, and a surface holds one frame. A build without DeepStream's headers
 * negotiates no such caps, and gets the stubs in
 * gstcudaconvdeepstream_disabled.c. Each error says what is wrong with "it". */
#pragma once

#include <gst/video/video.h>

#include "core/picture/frame.h"
#include "gst/gstcudaconvmemories.h"

/* DeepStream's own limit. */
#define GST_CUDA_CONV_MAX_BATCH 1024

/* A frame of a buffer, as a backend takes it. */
typedef struct {
  ConvLayout layout; /* as a progressive frame */
  ConvFrame frame;
} GstCudaConvSurface;

typedef struct {
  guint count;    /* of surfaces that hold a frame */
  gint device_id; /* of the GPU that they belong to */
} GstCudaConvBatch;

gboolean gst_cuda_conv_nvmm_describe (
    GstBuffer *buffer, GstCudaConvBatch *batch, GError **error);

/* An array of GstCudaConvSurface, which is valid as long as the buffer is. It
 * fails unless each fits `info`, and lies where `user` can reach it. */
GArray *gst_cuda_conv_nvmm_list_surfaces (GstBuffer *buffer,
    const GstVideoInfo *info, GstCudaConvUser user, GError **error);

/* Start it zeroed. */
typedef struct {
  GstBufferPool *pool;                      /* DeepStream's own kind, or NULL */
  guint batch_size, memory_type, device_id; /* of its buffers */
} GstCudaConvNvmmPool;

/* A buffer for `caps`, with as many surfaces as `in`, in the same kind of
 * memory. It has none of the input's metadata yet. Clear the pool when the caps
 * change. */
GstBuffer *gst_cuda_conv_nvmm_pool_acquire (
    GstCudaConvNvmmPool *pool, GstCaps *caps, GstBuffer *in, GError **error);

void gst_cuda_conv_nvmm_pool_clear (GstCudaConvNvmmPool *pool);
