/* SPDX-License-Identifier: MIT */

/* Tells the bundle kernels how to read and write a format. */
#pragma once

#include "core/plan/bundle.h"
#include "cuda/paths/pixel/params.h"

/* Everything but the frames and the window. */
ConvBundleEnds conv_bundle_ends (
    const ConvPlan *plan, const ConvBundle *bundle);

void conv_bundle_bind (ConvBundleEnds *ends, const ConvPlan *plan,
    const ConvBundle *bundle, const ConvFrame *in, const ConvFrame *out);

/* How the kernels that can read the bundle are named. */
const gchar *conv_bundle_reader_name (
    const ConvPlan *plan, const ConvBundle *bundle);

/* Makes a bound target that of the output's fractions. */
void conv_bundle_aim_at_fractions (ConvBundleTarget *target,
    const ConvPlan *plan, const ConvBundle *bundle, const ConvFrame *out);
