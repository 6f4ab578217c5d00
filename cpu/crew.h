/* SPDX-License-Identifier: MIT */

/* The backend's threads and their scratch memory. All of that stays within four
 * frames in float32 plus 64 MiB, however many threads there are. */
#pragma once

#include "core/base/workers.h"
#include "core/plan/plan.h"
#include "cpu/scratch.h"

/* What the threads have for themselves, all together. */
#define CONV_CREW_OWN_BYTES ((gsize) 44 << 20)

/* What they share beyond the four frames. */
#define CONV_CREW_SPARE_BYTES ((gsize) 16 << 20)

/* Each thread has its own. */
typedef struct {
  ConvScratch planes, line;
} ConvCpuScratch;

typedef struct {
  gint n_threads;
  ConvWorkers *workers;
  ConvCpuScratch *own; /* by thread */
  ConvScratch shared, residuals;
  gsize shared_cap; /* at least three and a half frames */
} ConvCrew;

gboolean conv_crew_init (ConvCrew *crew, gint n_threads, GError **error);
void conv_crew_clear (ConvCrew *crew);

typedef gboolean (*ConvCrewFunc) (
    gconstpointer data, gint task, ConvCpuScratch *scratch, GError **error);

/* A task takes at most `own_bytes` of its thread's scratch. If that is much,
 * fewer threads take part. */
gboolean conv_crew_run (ConvCrew *crew, gint n_tasks, gsize own_bytes,
    ConvCrewFunc func, gconstpointer data, GError **error);

/* Sets the cap to what the residuals leave, and frees a larger `shared`. */
void conv_crew_limit_shared (ConvCrew *crew, const ConvPlan *plan);
