/* SPDX-License-Identifier: MIT */

/* Owns the element's backend, and keeps it and the pools in the context that
 * the frames are in. It posts failures on the bus. Except for `interop`, it is
 * only for the streaming thread. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "core/filter/settings.h"
#include "gst/gstcudaconvinterop.h"
#include "gst/gstcudaconvnvmm.h"
#include "gst/gstcudaconvparamspecs.h"

typedef struct {
  GstVideoFilter *filter;      /* the element */
  GstCudaConvInterop *interop; /* what it shares with other CUDA elements */

  /* Between start and stop. */
  GstCudaConvBackendChoice choice; /* as it was at the start */
  ConvBackend *backend;            /* filters the frames */
  ConvCudaContext *context;        /* the backend's; NULL on the CPU */
  gint device_id;                  /* of a primary context */
  GstCudaConvNvmmPool nvmm_pool;   /* of the output, for NVMM */
  gboolean context_is_shared;      /* it is GStreamer's, not the primary one */
  GstAllocator *allocator;         /* of frames in system memory */
  gboolean plan_is_current;        /* to be cleared when the settings change */
  const gchar *last_mapping[2];    /* as logged, for input and output */

  /* Of the caps. */
  ConvLayout in_layout, out_layout; /* as progressive frames */
  gboolean in_is_cuda, out_is_cuda; /* they name CUDA memory */
  gboolean is_nvmm;                 /* both name NVMM */
} GstCudaConvEngine;

void gst_cuda_conv_engine_init (
    GstCudaConvEngine *engine, GstVideoFilter *filter);
void gst_cuda_conv_engine_clear (GstCudaConvEngine *engine);

/* Returns where it computes, or NONE after posting an error. */
GstCudaConvActiveBackend gst_cuda_conv_engine_start (
    GstCudaConvEngine *engine, const GstCudaConvBackendChoice *choice);
void gst_cuda_conv_engine_stop (GstCudaConvEngine *engine);

/* For new caps. If they name CUDA memory, the backend moves to the context of
 * the neighbouring elements. Returns FALSE after posting an error. */
gboolean gst_cuda_conv_engine_set_info (GstCudaConvEngine *engine,
    const GstCaps *in_caps, const GstVideoInfo *in_info,
    const GstCaps *out_caps, const GstVideoInfo *out_info);

/* For each input. If it is CUDA memory of another context on a suitable device,
 * or NVMM of another device, the backend moves there. It also counts the
 * frames in the buffer. Returns FALSE after posting an error. */
gboolean gst_cuda_conv_engine_follow_input (
    GstCudaConvEngine *engine, GstBuffer *in, guint *n_frames);

/* For NVMM, in place of the base class's pool. NULL after posting an error. */
GstBuffer *gst_cuda_conv_engine_acquire_nvmm (
    GstCudaConvEngine *engine, GstBuffer *in);

/* Gives the allocation query of a pad of that direction a pool of CUDA memory,
 * or the allocator for the pool that the base class makes. */
gboolean gst_cuda_conv_engine_fill_allocation (
    GstCudaConvEngine *engine, GstQuery *query, GstPadDirection direction);

/* Waits for the frames that were pushed while their kernels ran. */
void gst_cuda_conv_engine_drain (GstCudaConvEngine *engine);

/* Posts the error for a pool that gives no buffer. */
void gst_cuda_conv_engine_report_empty_pool (
    GstCudaConvEngine *engine, gboolean is_cuda);

GstCudaConvUser gst_cuda_conv_engine_find_user (
    const GstCudaConvEngine *engine);

/* These two post an error, and return FALSE. The message is "Cannot `task`", or
 * that the input, for GST_MAP_READ, or else the output cannot be used. */
gboolean gst_cuda_conv_engine_post_error (
    const GstCudaConvEngine *engine, const gchar *task, const GError *error);
gboolean gst_cuda_conv_engine_refuse_buffer (
    const GstCudaConvEngine *engine, GstMapFlags access, const GError *error);
