/* SPDX-License-Identifier: MIT */

/* CUDA interop, which is everything that calls libgstcuda: the context and the
 * stream that an element shares with its neighbours, and pools of CUDA memory.
 * A build without that library gets the stubs in gstcudaconvinterop_disabled.c.
 */
#pragma once

#include <gst/video/video.h>

#include "cuda/backend.h"

typedef struct GstCudaConvInterop GstCudaConvInterop;

/* Whether frames can be in CUDA memory. Call it only once the driver is known
 * to work. */
gboolean gst_cuda_conv_interop_is_possible (void);

GstCudaConvInterop *gst_cuda_conv_interop_new (GstElement *element);
void gst_cuda_conv_interop_free (GstCudaConvInterop *interop);

/* Lets go of the context and the streams. The backend must be gone. */
void gst_cuda_conv_interop_reset (GstCudaConvInterop *interop);

/* For GstElement's set_context and for a context query. Any thread may call
 * these two. */
void gst_cuda_conv_interop_set_context (
    GstCudaConvInterop *interop, GstContext *context, gint device_id);
gboolean gst_cuda_conv_interop_answer_query (
    GstCudaConvInterop *interop, GstQuery *query);

/* Asks the neighbours and the application for a context, or else makes one. */
gboolean gst_cuda_conv_interop_find_context (
    GstCudaConvInterop *interop, gint device_id, GError **error);

/* Takes the context of the buffer's memory, if that is another one on a
 * suitable device. Returns whether it has. */
gboolean gst_cuda_conv_interop_adopt_context (
    GstCudaConvInterop *interop, GstBuffer *buffer, gint device_id);

/* The shared context, for a backend. NULL while there is none on a suitable
 * device. */
ConvCudaContext *gst_cuda_conv_interop_borrow_context (
    GstCudaConvInterop *interop, gint device_id);

/* For allocation queries with caps of CUDA memory. Both need a context. */
gboolean gst_cuda_conv_interop_propose_pool (
    GstCudaConvInterop *interop, GstQuery *query);
gboolean gst_cuda_conv_interop_decide_pool (
    GstCudaConvInterop *interop, GstQuery *query);

/* Whether the buffer starts with CUDA memory, of any context. */
gboolean gst_cuda_conv_interop_has_cuda_memory (GstBuffer *buffer);

/* The flag that maps the buffer as device memory of `context`, or 0 if it is no
 * such memory. */
GstMapFlags gst_cuda_conv_interop_map_flag (
    GstBuffer *buffer, const ConvCudaContext *context);

/* Before and after the backend runs. A buffer that is not mapped as device
 * memory is passed as NULL. The first puts the backend on the buffers' stream,
 * behind whatever writes the input. The second waits for the backend's work,
 * unless that stream already orders it before the later users of both buffers.
 */
gboolean gst_cuda_conv_interop_begin (GstCudaConvInterop *interop,
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error);
gboolean gst_cuda_conv_interop_end (GstCudaConvInterop *interop,
    ConvBackend *backend, GstBuffer *in, GstBuffer *out, GError **error);
