/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for long separable filters: launches kernels/coarse.cu.
 * Only new, free and run need the context entered. */
#pragma once

#include "cuda/common/binding.h"
#include "cuda/runtime/device.h"

typedef struct ConvCoarse ConvCoarse;

ConvCoarse *conv_coarse_new (const ConvCudaDevice *device, GError **error);
void conv_coarse_free (ConvCoarse *coarse);

/* Forgets the planes that it has taken. The next ones are those of `plan`. */
void conv_coarse_reset (ConvCoarse *coarse, const ConvPlan *plan);

/* Returns FALSE if it declines. */
gboolean conv_coarse_take (ConvCoarse *coarse, const ConvFusion *fusion);

gboolean conv_coarse_is_idle (const ConvCoarse *coarse);

/* How many rows of the frame it reads beyond those that the taps reach. */
gint conv_coarse_slack (const ConvCoarse *coarse);

/* Writes those planes, in a window of frame pixels. */
gboolean conv_coarse_run (ConvCoarse *coarse, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error);
