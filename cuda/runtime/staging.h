/* SPDX-License-Identifier: MIT */

/* Pinned stand-ins for frames in pageable memory. The driver would stage those
 * itself, but on one thread, and with no overlap. */
#pragma once

#include "cuda/runtime/pinned.h"
#include "cuda/runtime/transfer.h"

/* It only grows. Start it zeroed. */
typedef struct {
  ConvPinned *memory;
} ConvStaging;

/* Returns whether `frame` needs a stand-in and has got one. Needs the context
 * entered. */
gboolean conv_staging_stand_in (ConvStaging *staging,
    const ConvCudaDevice *device, const ConvLayout *layout,
    const ConvFrame *frame, ConvFrame *stand_in);

void conv_staging_clear (ConvStaging *staging);

/* Copies one of `n_parts` parts of a window of pixels, within host memory. */
void conv_staging_copy (
    const ConvCopy *copy, ConvRect pixels, gint part, gint n_parts);
