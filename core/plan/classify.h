/* SPDX-License-Identifier: MIT */

/* The planner's last step. */
#pragma once

#include "core/plan/plan.h"

/* Sets each operation's features, and its form as a plane operation. */
void conv_plan_classify (ConvPlan *plan);
