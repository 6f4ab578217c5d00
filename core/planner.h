/* SPDX-License-Identifier: MIT */

/* Turns settings into stages. Nothing after this knows a setting. */
#pragma once

#include "core/plan.h"
#include "core/settings.h"

/* Neutral settings give a plan that copies. */
ConvPlan *conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *layout);
