/* SPDX-License-Identifier: MIT */

/* The same blur by NVIDIA Performance Primitives, as a baseline. */
#pragma once

#include "cuda/device.h"
#include "tests/bench/bench.h"

typedef struct NppBlur NppBlur;

/* NULL if NPP has no such blur, or was not found at build time. */
NppBlur *npp_blur_new (const ConvCudaDevice *gpu, const BenchCase *work);
void npp_blur_free (NppBlur *blur);

/* nppiFilterRowBorder32f, then nppiFilterColumnBorder32f. */
void npp_blur_in_two_passes (
    NppBlur *blur, const ConvFrame *in, const ConvFrame *out);

/* nppiFilterGaussAdvancedBorder. */
void npp_blur_in_one_call (
    NppBlur *blur, const ConvFrame *in, const ConvFrame *out);
