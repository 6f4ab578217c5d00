/* SPDX-License-Identifier: MIT */

/* A channel's place in a pair of frames. */
#pragma once

#include "core/general/stage.h"
#include "core/plan/plan.h"

/* What is added to a component of the input. It is 0 except for an alpha that
 * is a weight with a floor. */
gfloat conv_component_floor (const ConvPlan *plan, gint component);

/* Both leave the work planes without data. */
ConvLoad conv_load_bind (
    const ConvPlan *plan, const ConvChannel *channel, const ConvFrame *in);
ConvStore conv_store_bind (
    const ConvPlan *plan, const ConvChannel *channel, const ConvFrame *out);
