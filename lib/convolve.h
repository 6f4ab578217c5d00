/* SPDX-License-Identifier: MIT */

/* What the Python package needs beyond the public header. */
#pragma once

#include "lib/cudaconv.h"

/* cudaconv_conv2_stack for float64 and a kernel of one row or one column, of
 * odd length, whose second half mirrors its first with `sign`, 1 or -1. It adds
 * in the order of scipy.ndimage, which then cuts the sums to integers. So on a
 * flat area the last bit decides a whole code. */
CudaconvStatus conv_conv2_in_pairs (CudaconvContext *context,
    const CudaconvStack *in, const CudaconvMatrix *kernel, int sign,
    const CudaconvConvParams *params, const CudaconvStack *out);
