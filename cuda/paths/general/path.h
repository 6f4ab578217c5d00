/* SPDX-License-Identifier: MIT */

/* The general path's stages on the GPU: launches kernels/general.cu. Except for
 * set_plan, calls need the context entered. */
#pragma once

#include "core/general/run.h"
#include "cuda/runtime/upload.h"

/* The `self` of conv_cuda_stage_funcs. Start it zeroed. */
typedef struct {
  const ConvCudaDevice *device;
  CUmodule module;
  ConvCudaKernel load, convolve_wide, convolve_tall, store;
  const ConvPlan *plan;
  gboolean taps_uploaded;
  ConvCudaUpload taps;
  ConvCudaBuffer scratch;
} ConvCudaStages;

extern const ConvStageFuncs conv_cuda_stage_funcs;

/* Clear `stages` even if this fails. */
gboolean conv_cuda_stages_init (
    ConvCudaStages *stages, const ConvCudaDevice *device, GError **error);
void conv_cuda_stages_clear (ConvCudaStages *stages);

void conv_cuda_stages_set_plan (ConvCudaStages *stages, const ConvPlan *plan);
