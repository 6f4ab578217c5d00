/* SPDX-License-Identifier: MIT */

/* Turns settings into stages. Nothing after this knows a setting. */
#pragma once

#include "core/plan.h"
#include "core/settings.h"

/* `layout` is that of the input, for which the settings must hold. Neutral ones
 * give a plan that copies. */
ConvPlan *conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *layout);
