/* SPDX-License-Identifier: MIT */

/* How much of the backend's scratch memory a path may ask for. */
#pragma once

#include "cuda/common/path.h"

/* Of a frame, without the padding of its rows. */
gdouble conv_cuda_count_bytes (const ConvLayout *layout);

/* What is left of three frames beside the blend's residuals, if it has any, and
 * `other_bytes` of the path's own. A frame is the larger of input and output.
 */
gsize conv_cuda_scratch_limit (const ConvCudaState *state, gdouble other_bytes);
