/* SPDX-License-Identifier: MIT */

/* Turns settings into operations. Nothing after this knows a setting. */
#pragma once

#include "core/plan/plan.h"

/* The settings must hold for the input (core/filter/validate.h). `out` has the
 * size that they lead to, and the input's fields. Without a color step it has
 * the input's components too, and for color=rgby it is RGB. Neutral settings
 * give a plan that copies. The plan has the weight of alpha if the settings ask
 * for it. */
ConvPlan *conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *in, const ConvLayout *out);

/* The same work with other weights, for a plan that smooths. Alpha is filtered
 * as before, and can be a weight only if it was one. */
ConvPlan *conv_plan_new_with_weights (
    const ConvPlan *plan, ConvWeights weights);
