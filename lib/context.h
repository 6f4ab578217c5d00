/* SPDX-License-Identifier: MIT */

#pragma once

#include "core/matrix/backend.h"
#include "cpu/scratch.h"
#include "lib/cudaconv.h"

struct CudaconvContext {
  CudaconvBackend kind;
  ConvMatrixBackend *backend;
  ConvScratch taps; /* as the backend takes them */
};
