/* SPDX-License-Identifier: MIT */

/* What suits the processor at hand. */
#pragma once

#include "cpu/dsp/int16.h"
#include "cpu/dsp/rows.h"
#include "cpu/dsp/samples.h"

typedef struct {
  const ConvRowFuncs *rows;
  const ConvSampleFuncs *samples;
  const ConvPairFuncs *pairs; /* NULL if the processor has none */
} ConvCpuFuncs;

/* While CUDACONV_CPU is "portable", only the instructions that every processor
 * of the architecture has are used. */
ConvCpuFuncs conv_cpu_choose_funcs (void);

/* How many threads to start when asked for that many, or for 0. */
gint conv_cpu_count_threads (guint n_threads);
