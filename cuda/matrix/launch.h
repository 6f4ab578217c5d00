/* SPDX-License-Identifier: MIT */

/* Launches the kernels for plain matrices. Calls need the context entered. The
 * matrices lie in device memory, and no output overlaps the input. */
#pragma once

#include "core/matrix/backend.h"
#include "cuda/runtime/module.h"
#include "cuda/runtime/upload.h"

/* Start it zeroed. */
typedef struct {
  const ConvCudaDevice *device;
  ConvCudaModule module;
  ConvCudaUpload taps;
  GBytes *uploaded;       /* what `taps` holds, or NULL */
  ConvCudaBuffer between; /* the two passes of a long separable filter */
} ConvMatrixKernels;

/* Clear them even if this fails. */
gboolean conv_matrix_kernels_init (
    ConvMatrixKernels *kernels, const ConvCudaDevice *device, GError **error);
void conv_matrix_kernels_clear (ConvMatrixKernels *kernels);

/* Taps on the host are in pageable memory. */
gboolean conv_matrix_kernels_convolve (ConvMatrixKernels *kernels,
    ConvMatrixFilter filter, const ConvMatrix *in, const ConvMatrix *out,
    GError **error);

gboolean conv_matrix_kernels_map (
    ConvMatrixKernels *kernels, ConvMatrixMap map, GError **error);

/* Gives `matrix` rows in `buffer`, aligned unless they are short. */
gboolean conv_cuda_matrix_reserve (const ConvCudaDevice *device,
    ConvCudaBuffer *buffer, ConvMatrix *matrix, GError **error);
