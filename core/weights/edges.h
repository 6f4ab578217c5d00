/* SPDX-License-Identifier: MIT */

/* Where a mask's weights are uneven. */
#pragma once

#include "core/plan/plan.h"
#include "core/region/mask.h"

/* For a mask of region=outside. Adds boxes to `uneven` that hold each sample
 * whose weight is above 0, and for which the plan reads one below 1. */
void conv_edges_mark (
    const ConvMask *mask, const ConvPlan *plan, ConvMask *uneven);
