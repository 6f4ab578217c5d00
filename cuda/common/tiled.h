/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for whole matrices: one launch for each plane. Except
 * for reset and take, calls need the context entered. */
#pragma once

#include "core/plan/plane.h"
#include "cuda/runtime/device.h"

typedef struct ConvTiled ConvTiled;

ConvTiled *conv_tiled_new (const ConvCudaDevice *device, GError **error);
void conv_tiled_free (ConvTiled *dense);

/* Forgets the planes that it has taken. */
void conv_tiled_reset (ConvTiled *dense);

/* Returns FALSE if it declines. */
gboolean conv_tiled_take (ConvTiled *dense, const ConvPlaneOperation *fusion);

/* Whether it has taken no plane. */
gboolean conv_tiled_is_idle (const ConvTiled *dense);

/* Writes those planes. Both frames are in device memory, and can be bound. */
gboolean conv_tiled_run (ConvTiled *dense, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error);
