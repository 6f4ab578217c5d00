/* SPDX-License-Identifier: MIT */

/* The means of an effect's cells, on the CPU. */
#pragma once

#include "core/base/stop.h"
#include "core/base/workers.h"
#include "core/effect/cells.h"

typedef struct {
  const ConvPaint *paint;
  const ConvCells *cells;
  const ConvStop *stop;
  gfloat *means;
} ConvMeansJob;

/* Writes those that a window of pixels needs. */
gboolean conv_cpu_find_means (const ConvMeansJob *job, ConvRect window,
    ConvWorkers *workers, GError **error);
