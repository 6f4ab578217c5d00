/* SPDX-License-Identifier: MIT */

/* The survey of alpha on the CPU. */
#pragma once

#include "core/base/workers.h"
#include "core/weights/survey.h"
#include "cpu/dsp/dsp.h"

/* Adds the cells of these windows (ConvRect) to `uneven` in which the plan's
 * weight of alpha may change the result. */
gboolean conv_cpu_survey (const ConvPlan *plan, const ConvFrame *in,
    const GArray *windows, const ConvDsp *dsp, ConvWorkers *workers,
    ConvMask *uneven, GError **error);
