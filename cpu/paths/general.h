/* SPDX-License-Identifier: MIT */

/* The general path's stages on the CPU. */
#pragma once

#include "core/base/stop.h"
#include "core/general/run.h"
#include "cpu/dsp/rows.h"
#include "cpu/dsp/samples.h"
#include "cpu/scratch.h"

/* The `self` of conv_cpu_stage_funcs. Each thread has its own. */
typedef struct {
  const ConvRowFuncs *rows;
  const ConvSampleFuncs *samples;
  const ConvPlan *plan;
  const ConvStop *stop;
  ConvScratch planes, line;
} ConvCpuStages;

extern const ConvStageFuncs conv_cpu_stage_funcs;
