/* SPDX-License-Identifier: MIT */

/* The general path's stages on the CPU. */
#pragma once

#include "core/general/stages.h"
#include "cpu/paths/path.h"

/* The tile is split further where that keeps its work planes under the cap. */
gboolean conv_cpu_run_stages (const ConvStages *stages, const ConvCpuJob *job,
    gsize scratch_cap, GError **error);
