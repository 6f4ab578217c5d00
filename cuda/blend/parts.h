/* SPDX-License-Identifier: MIT */

/* Brings a mask to the kernels. Calls need the context entered. */
#pragma once

#include "core/region/mask.h"
#include "cuda/blend/params.h"
#include "cuda/runtime/upload.h"

/* Start it zeroed. */
typedef struct {
  ConvPartList list;
  ConvMask *mask; /* that the list is of, or NULL */
  ConvCudaUpload table;
  ConvCudaUpload bitmap;
  GBytes *codes; /* that `bitmap` holds, or NULL */
} ConvCudaParts;

/* Uploads nothing that is on the device already. */
gboolean conv_cuda_parts_update (ConvCudaParts *parts,
    const ConvCudaDevice *device, ConvMask *mask, GError **error);

void conv_cuda_parts_clear (ConvCudaParts *parts, const ConvCudaDevice *device);
