/* SPDX-License-Identifier: MIT */

/* How much of the backend's scratch memory a path may ask for. */
#pragma once

#include "cuda/common/path.h"

/* The rows for which a soft edge has residuals at once, and their bytes. */
gint conv_cuda_residual_rows (const ConvPlan *plan);
gdouble conv_cuda_residual_bytes (const ConvPlan *plan);

/* What is left of three frames beside the blend's residuals, if it has any, and
 * `other_bytes` of the path's own. A frame is the larger of input and output.
 */
gsize conv_cuda_scratch_limit (const ConvCudaState *state, gdouble other_bytes);
