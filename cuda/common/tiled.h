/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for whole matrices: one launch for each plane. Except
 * for reset and take, calls need the context entered. */
#pragma once

#include "core/plan/plane.h"
#include "cuda/runtime/device.h"

typedef struct ConvDense ConvDense;

ConvDense *conv_dense_new (const ConvCudaDevice *device, GError **error);
void conv_dense_free (ConvDense *dense);

/* Forgets the planes that it has taken. */
void conv_dense_reset (ConvDense *dense);

/* Returns FALSE if it declines. */
gboolean conv_dense_take (ConvDense *dense, const ConvFusion *fusion);

/* Whether it has taken no plane. */
gboolean conv_dense_is_idle (const ConvDense *dense);

/* Writes those planes. Both frames are in device memory, and can be bound. */
gboolean conv_dense_run (ConvDense *dense, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error);
