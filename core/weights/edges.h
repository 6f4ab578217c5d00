/* SPDX-License-Identifier: MIT */

/* Where a mask's weights are uneven. */
#pragma once

#include "core/plan/plan.h"
#include "core/region/mask.h"

/* For a mask of region=outside. Adds boxes to `uneven` that hold each sample
 * for which the plan reads a weight below 1. */
void conv_edges_mark (
    const ConvMask *mask, const ConvPlan *plan, ConvMask *uneven);

/* The cells that those boxes touch, without the inside of the shapes, where all
 * weights are 0. */
ConvMask *conv_edges_new (
    const ConvMask *mask, const ConvPlan *plan, ConvSize cell);
