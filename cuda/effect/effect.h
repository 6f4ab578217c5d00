/* SPDX-License-Identifier: MIT */

/* The effects on the GPU: launches effect.cu. Calls need the context entered.
 */
#pragma once

#include "core/effect/cells.h"
#include "cuda/blend/parts.h"
#include "cuda/effect/params.h"
#include "cuda/runtime/module.h"

typedef struct {
  ConvCudaModule module;
  ConvCells *cells; /* that the rest is for, or NULL */
  ConvCudaParts parts;
  ConvCudaUpload grids;
  ConvCudaBuffer means, sums;
  ConvMeansParams params;
} ConvCudaEffect;

void conv_cuda_effect_init (
    ConvCudaEffect *effect, const ConvCudaDevice *device);
void conv_cuda_effect_clear (ConvCudaEffect *effect);

/* `paint` is the cells bound to `pixels`, in frames whose rows are aligned to
 * CONV_BLEND_ALIGNMENT. */
gboolean conv_cuda_effect_run (ConvCudaEffect *effect, ConvCells *cells,
    const ConvPaint *paint, ConvRect pixels, GError **error);
