/* SPDX-License-Identifier: MIT */

/* The blend on the GPU: launches blend.cu. Calls need the context
 * entered. */
#pragma once

#include "core/picture/span.h"
#include "cuda/blend/parts.h"
#include "cuda/runtime/module.h"

typedef struct {
  ConvCudaModule module;
  ConvCudaBuffer residuals;
  ConvCudaParts parts;
} ConvCudaBlend;

void conv_cuda_blend_init (ConvCudaBlend *blend, const ConvCudaDevice *device);
void conv_cuda_blend_clear (ConvCudaBlend *blend);

/* For those rows, which are all unless the layout has one plane. */
gboolean conv_cuda_blend_add_residuals (ConvCudaBlend *blend, ConvFrame *out,
    const ConvLayout *layout, ConvSpan rows, GError **error);

/* `work` is the mask bound to `pixels`, in frames whose rows are aligned to
 * CONV_BLEND_ALIGNMENT. */
gboolean conv_cuda_blend_run (ConvCudaBlend *blend, ConvMask *mask,
    const ConvBlend *work, ConvRect pixels, GError **error);

/* Fills the planes with the mask's weights. If they hold those of the mask
 * `held`, it writes only the tiles that may differ. */
gboolean conv_cuda_blend_weigh (ConvCudaBlend *blend, ConvMask *mask,
    const ConvMask *held, const ConvWeighTargets *targets, GError **error);
