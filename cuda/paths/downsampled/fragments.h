/* SPDX-License-Identifier: MIT */

/* The spline as operands for the direct kernels. */
#pragma once

#include "cuda/paths/downsampled/direct_params.h"

/* They are made once for the process. */
const ConvSplineFragments *conv_spline_fragments_get (void);
