/* SPDX-License-Identifier: MIT */

/* The spline's weights, as operands for the tensor cores. */
#pragma once

#include "core/precision/downsampled.h"
#include "cuda/paths/downsampled/params.h"

#define CONV_SPLINE_SHIFTS (CONV_DOWNSAMPLED_MAX_SHIFT + 1)

/* By shift. They last, and any thread may read them. */
const ConvSplineFragments *conv_spline_fragments_get (void);
