/* SPDX-License-Identifier: MIT */

/* Pinned host memory, which any GPU can copy at the speed of the bus. Needs no
 * CUDA header, and any thread may use it. */
#pragma once

#include "cuda/runtime/context.h"

typedef struct {
  guint8 *data;
  gsize size;
  ConvCudaContext *context;
} ConvPinned;

/* NULL if the driver refuses, or past the process's cap: an eighth of the
 * machine's memory, or CUDACONV_PINNED_MIB. */
ConvPinned *conv_pinned_new (ConvCudaContext *context, gsize size);
void conv_pinned_free (ConvPinned *pinned);
