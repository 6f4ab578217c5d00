/* SPDX-License-Identifier: MIT */

/* The GPU's tuned path for long separable filters: launches kernels/coarse.cu.
 * Only new, free and run need the context entered. */
#pragma once

#include "cuda/common/binding.h"
#include "cuda/runtime/device.h"

typedef struct ConvDownsampled ConvDownsampled;

ConvDownsampled *conv_downsampled_new (
    const ConvCudaDevice *device, GError **error);
void conv_downsampled_free (ConvDownsampled *coarse);

/* Forgets the planes that it has taken. The next ones are those of `plan`. */
void conv_downsampled_reset (ConvDownsampled *coarse, const ConvPlan *plan);

/* Returns FALSE if it declines. */
gboolean conv_downsampled_take (
    ConvDownsampled *coarse, const ConvPlaneOperation *fusion);

gboolean conv_downsampled_is_idle (const ConvDownsampled *coarse);

/* How many rows of the frame it reads beyond those that the taps reach. */
gint conv_downsampled_slack (const ConvDownsampled *coarse);

/* Writes those planes, in a window of frame pixels. */
gboolean conv_downsampled_run (ConvDownsampled *coarse, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels, GError **error);
