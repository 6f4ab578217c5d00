/* SPDX-License-Identifier: MIT */

/* The tuned path for any format and color step, in float32, for every card. */
#pragma once

#include "core/plan/bundle.h"
#include "cuda/common/binding.h"
#include "cuda/paths/pixel/params.h"
#include "cuda/runtime/device.h"

typedef struct ConvBundles ConvBundles;

ConvBundles *conv_bundles_new (const ConvCudaDevice *device, GError **error);
void conv_bundles_free (ConvBundles *bundles);

/* Forgets what it has taken. The plan must outlive what it takes next. */
void conv_bundles_reset (ConvBundles *bundles, const ConvPlan *plan);

/* Returns FALSE if it declines. */
gboolean conv_bundles_take (ConvBundles *bundles, const ConvBundle *bundle);

/* The frames' rows are aligned to CONV_PIXEL_ALIGNMENT. */
gboolean conv_bundles_run (
    ConvBundles *bundles, const ConvCudaJob *job, GError **error);
