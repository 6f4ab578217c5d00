/* SPDX-License-Identifier: MIT */

/* Everything that touches libgstcuda: the context and the stream that an
 * element shares with its neighbours, and pools of CUDA memory. A build without
 * that library never shares. */
#pragma once

#include <gst/video/video.h>

#include "cuda/backend.h"

typedef struct GstCudaConvSharing GstCudaConvSharing;

/* Whether frames can be in CUDA memory. Call it only once the driver is known
 * to work. */
gboolean gst_cuda_conv_sharing_is_possible (void);

GstCudaConvSharing *gst_cuda_conv_sharing_new (GstElement *element);
void gst_cuda_conv_sharing_free (GstCudaConvSharing *sharing);

/* Lets go of the context and the streams. The backend must be gone. */
void gst_cuda_conv_sharing_reset (GstCudaConvSharing *sharing);

/* For GstElement's set_context and for a context query, on any thread. */
void gst_cuda_conv_sharing_offer (
    GstCudaConvSharing *sharing, GstContext *context, gint device_id);
gboolean gst_cuda_conv_sharing_answer (
    GstCudaConvSharing *sharing, GstQuery *query);

/* Asks the neighbours and the application for a context, or else makes one. */
gboolean gst_cuda_conv_sharing_find_context (
    GstCudaConvSharing *sharing, gint device_id, GError **error);

/* Takes the context of the buffer's memory, if that is another one on a
 * suitable device. Returns whether it has. */
gboolean gst_cuda_conv_sharing_adopt_context (
    GstCudaConvSharing *sharing, GstBuffer *buffer, gint device_id);

/* NULL while it has none on a suitable device. */
ConvCudaContext *gst_cuda_conv_sharing_borrow_context (
    GstCudaConvSharing *sharing, gint device_id);

/* For allocation queries with caps of CUDA memory. Both need a context. */
gboolean gst_cuda_conv_sharing_propose_pool (
    GstCudaConvSharing *sharing, GstQuery *query);
gboolean gst_cuda_conv_sharing_decide_pool (
    GstCudaConvSharing *sharing, GstQuery *query);

/* The flag that maps the buffer as device memory of `context`, or 0 if it is no
 * such memory. */
GstMapFlags gst_cuda_conv_sharing_map_flag (
    GstBuffer *buffer, const ConvCudaContext *context);

/* For buffers that are mapped as device memory; others are NULL. The first puts
 * the backend on the right stream, behind whatever makes the input. The second
 * waits for its work, unless that stream keeps both buffers' later users in
 * order. */
gboolean gst_cuda_conv_sharing_begin (GstCudaConvSharing *sharing,
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error);
gboolean gst_cuda_conv_sharing_end (
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error);
