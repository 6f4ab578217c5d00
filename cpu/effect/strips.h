/* SPDX-License-Identifier: MIT */

/* Puts an effect in a window. Where shapes overlap so much that their cells
 * would pass the limit on scratch memory, it goes in strips. */
#pragma once

#include "core/backend/backend.h"
#include "cpu/crew.h"
#include "cpu/dsp/dsp.h"

typedef struct {
  const ConvBackend *backend;
  const ConvFrame *in, *out;
  const ConvDsp *dsp;
  ConvCrew *crew;
} ConvCpuEffect;

gboolean conv_cpu_effect_paint (
    const ConvCpuEffect *effect, ConvRect window, GError **error);
