/* SPDX-License-Identifier: MIT */

/* Tells the bundle kernels how to read and write a format. */
#pragma once

#include "core/plan/bundle.h"
#include "cuda/paths/pixel/params.h"

/* Everything but the frames and the window. */
ConvPixelEnds conv_pixel_ends (const ConvPlan *plan, const ConvBundle *bundle);

void conv_pixel_bind (ConvPixelEnds *ends, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *in, const ConvFrame *out);

/* How the kernels that can read the bundle are named. */
const gchar *conv_pixel_reader_name (
    const ConvPlan *plan, const ConvBundle *bundle);

/* Makes a bound target that of the output's residuals. */
void conv_pixel_aim_at_residuals (ConvPixelTarget *target, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *out);
