/* SPDX-License-Identifier: MIT */

/* An element's backend, and the way of buffers into and out of it. It tells the
 * application of failures on the bus. Only `interop` is for other threads than
 * the streaming one. */
#pragma once

#include "gst/gstcudaconvinterop.h"
#include "gst/gstcudaconvparamspecs.h"

typedef struct {
  GstElement *element;
  GstCudaConvInterop *interop;

  /* Between start and stop. */
  GstCudaConvBackendChoice choice;
  ConvBackend *backend;
  ConvCudaContext *context; /* NULL on the CPU */
  GstAllocator *allocator;
  gboolean context_is_shared;
} GstCudaConvEngine;

void gst_cuda_conv_engine_init (GstCudaConvEngine *engine, GstElement *element);
void gst_cuda_conv_engine_clear (GstCudaConvEngine *engine);

/* Returns where it computes, or NONE after posting an error. */
GstCudaConvActiveBackend gst_cuda_conv_engine_start (
    GstCudaConvEngine *engine, const GstCudaConvBackendChoice *choice);
void gst_cuda_conv_engine_stop (GstCudaConvEngine *engine);

/* For caps of CUDA memory: moves to the context of the neighbours, and to that
 * of an input. The backend then has no plan, and `has_moved` says that the
 * output's pool is of no use. Like the next one they return FALSE after posting
 * an error. */
gboolean gst_cuda_conv_engine_join_neighbours (GstCudaConvEngine *engine);
gboolean gst_cuda_conv_engine_follow_input (
    GstCudaConvEngine *engine, GstBuffer *in, gboolean *has_moved);

/* Gives the allocation query of a pad of that direction a pool of CUDA memory,
 * or the allocator for the pool that the base class makes. */
gboolean gst_cuda_conv_engine_fill_allocation (
    GstCudaConvEngine *engine, GstQuery *query, GstPadDirection direction);

/* Runs the backend's plan. The CPU breaks off when the sink pad is flushing. */
GstFlowReturn gst_cuda_conv_engine_run (GstCudaConvEngine *engine,
    GstBuffer *in, const GstVideoInfo *in_info, GstBuffer *out,
    const GstVideoInfo *out_info);

/* Waits for the frames that were pushed while their kernels ran. */
void gst_cuda_conv_engine_drain (GstCudaConvEngine *engine);

/* Posts the error for a pool that gives no buffer. */
void gst_cuda_conv_engine_report_empty_pool (
    GstCudaConvEngine *engine, gboolean is_cuda);
