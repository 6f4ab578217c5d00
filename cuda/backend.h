/* SPDX-License-Identifier: MIT */

/* Needs no CUDA header, and exists in a build without CUDA too. */
#pragma once

#include "core/backend/backend.h"
#include "core/matrix/backend.h"
#include "cuda/runtime/context.h"

/* It works on a stream of its own at first. Up to `n_threads` copy frames
 * between pageable and pinned memory; 0 chooses them from the machine. On
 * failure the error says why the GPU cannot be used. */
ConvBackend *conv_cuda_backend_new (
    ConvCudaContext *context, guint n_threads, GError **error);

/* Queues work on `stream` from now on, which is a CUstream of its context, or
 * NULL for its own. The stream must outlive that use. A change waits for the
 * work so far. */
gboolean conv_cuda_backend_set_stream (
    ConvBackend *backend, gpointer stream, GError **error);

/* Waits for all work on its stream. */
gboolean conv_cuda_backend_wait (ConvBackend *backend, GError **error);

ConvMatrixBackend *conv_cuda_matrix_backend_new (
    ConvCudaContext *context, GError **error);
