/* SPDX-License-Identifier: MIT */

/* Needs no CUDA header, and exists in a build without CUDA too. */
#pragma once

#include "core/backend.h"

/* What is borrowed must outlive the backend. */
typedef struct {
  gint device_id;   /* negative: the first. Unused with a borrowed context. */
  gpointer context; /* a CUcontext to borrow, or NULL */
  gboolean borrows_stream;
  gpointer stream; /* a CUstream of that context; NULL is its default stream */
} ConvCudaOptions;

/* On failure the error says why the GPU cannot be used. */
ConvBackend *conv_cuda_backend_new (
    const ConvCudaOptions *options, GError **error);
