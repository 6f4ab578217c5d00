/* SPDX-License-Identifier: MIT */

/* An allocator of frames in system memory, pinned as far as that goes. Its
 * memories are ordinary ones to every other element, and outlive it. Out of
 * memory it returns NULL, where GStreamer's own would abort. */
#pragma once

#include <gst/gst.h>

#include "cuda/runtime/context.h"

G_DECLARE_FINAL_TYPE (GstCudaConvAllocator, gst_cuda_conv_allocator, GST,
    CUDA_CONV_ALLOCATOR, GstAllocator)

/* Without a context it pins nothing. */
GstAllocator *gst_cuda_conv_allocator_new (ConvCudaContext *context);

/* Makes `allocator` the first choice of an allocation query, unless that names
 * an allocator or a pool with memory of its own. */
void gst_cuda_conv_allocator_put_in_query (
    GstAllocator *allocator, GstQuery *query);

/* Logs the first pool and the first allocator of an allocation query. */
void gst_cuda_conv_log_allocation (
    GstObject *element, const gchar *what, GstQuery *query);
