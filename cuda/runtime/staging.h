/* SPDX-License-Identifier: MIT */

/* Pinned staging buffers for frames in pageable memory. The driver would stage
 * those itself, but on one thread, and with no overlap. */
#pragma once

#include "cuda/runtime/pinned.h"
#include "cuda/runtime/transfer.h"

/* It only grows. Start it zeroed. */
typedef struct {
  ConvPinned *memory;
} ConvStaging;

/* If `frame` needs a staging buffer, lays out `staged` in one. Returns FALSE if
 * it needs none, or if no pinned memory is to be had. Needs the context
 * entered. */
gboolean conv_staging_reserve (ConvStaging *staging,
    const ConvCudaDevice *device, const ConvLayout *layout,
    const ConvFrame *frame, ConvFrame *staged);

void conv_staging_clear (ConvStaging *staging);

/* Copies one of `n_parts` parts of a window of pixels, within host memory. */
void conv_staging_copy (
    const ConvCopy *copy, ConvRect pixels, gint part, gint n_parts);
