/* SPDX-License-Identifier: MIT */

/* Tells the pixel kernels how to read and write a format.
 *
 * They have four inputs, which are components. Without a color map, each
 * computed channel is its own input. With one, the fourth input is alpha, and
 * the first three make either one channel, or three: the map's mix, RG and BY.
 */
#pragma once

#include "cuda/common/path.h"
#include "cuda/paths/pixel/params.h"

/* Everything but the frames and the window. */
ConvPixelEnds conv_pixel_describe (
    const ConvPlan *plan, const ConvOperation *op);

void conv_pixel_bind (ConvPixelEnds *ends, const ConvPlan *plan,
    const ConvOperation *op, const ConvCudaJob *job);

/* How the kernels that can read that source are named. */
const gchar *conv_pixel_reader_name (
    const ConvPixelSource *source, const ConvOperation *op);

/* Makes a bound target that of the output's rounding residuals. */
void conv_pixel_aim_at_residuals (ConvPixelTarget *target, const ConvPlan *plan,
    const ConvOperation *op, const ConvFrame *out);
