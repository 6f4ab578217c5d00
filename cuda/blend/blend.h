/* SPDX-License-Identifier: MIT */

/* The blend on the GPU: launches kernels/blend.cu. Calls need the context
 * entered. */
#pragma once

#include "core/region/mask.h"
#include "cuda/blend/params.h"
#include "cuda/runtime/upload.h"

/* Start it zeroed. */
typedef struct {
  const ConvCudaDevice *device;
  CUmodule module;
  ConvCudaKernel kernel;
  ConvCudaBuffer residuals;
  ConvCudaUpload boxes;
  ConvMask *uploaded; /* whose boxes those are */
} ConvCudaBlend;

/* Clear `blend` even if this fails. */
gboolean conv_cuda_blend_init (
    ConvCudaBlend *blend, const ConvCudaDevice *device, GError **error);
void conv_cuda_blend_clear (ConvCudaBlend *blend);

gboolean conv_cuda_blend_add_residuals (ConvCudaBlend *blend, ConvFrame *out,
    const ConvLayout *layout, GError **error);

/* `work` is the mask bound to `pixels`, in frames whose rows are aligned to
 * CONV_BLEND_ALIGNMENT. */
gboolean conv_cuda_blend_run (ConvCudaBlend *blend, ConvMask *mask,
    const ConvBlend *work, ConvRect pixels, GError **error);
