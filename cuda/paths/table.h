/* SPDX-License-Identifier: MIT */

/* The CUDA backend's paths. */
#pragma once

#include "cuda/common/path.h"

/* Each is the `parent` of a ConvCudaPath, and the last is NULL. */
extern const ConvPath *const conv_cuda_paths[];
extern const gint conv_cuda_n_paths; /* without the NULL */
