/* SPDX-License-Identifier: MIT */

/* A CUDA context that lives as long as anything that was made in it. Needs no
 * CUDA header, and any thread may use it. */
#pragma once

#include <glib.h>

typedef struct ConvCudaContext ConvCudaContext;
typedef struct ConvCudaDriver ConvCudaDriver;

/* The device's primary context, which the whole process shares. A negative id
 * stands for the first device. */
ConvCudaContext *conv_cuda_context_new_primary (gint device_id, GError **error);

/* Wraps a CUcontext that somebody else owns. `release`, unless it is NULL, is
 * called on `owner` when the context is no longer needed, and also after a
 * failure. */
ConvCudaContext *conv_cuda_context_new_borrowed (
    gpointer handle, gpointer owner, GDestroyNotify release, GError **error);

ConvCudaContext *conv_cuda_context_ref (ConvCudaContext *context);
void conv_cuda_context_unref (ConvCudaContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvCudaContext, conv_cuda_context_unref)

/* The CUcontext. */
gpointer conv_cuda_context_get_handle (const ConvCudaContext *context);

const ConvCudaDriver *conv_cuda_context_get_driver (
    const ConvCudaContext *context);

/* Whether the driver works and has that device. It makes no context. */
gboolean conv_cuda_has_device (gint device_id);

/* Whether that device is part of the processor, as a Jetson's is. */
gboolean conv_cuda_is_integrated (gint device_id);
