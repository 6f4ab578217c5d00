/* SPDX-License-Identifier: MIT */

/* Which part of each work plane a window of the output needs, and where those
 * parts lie in scratch memory. */
#pragma once

#include "core/general/stages.h"

typedef struct {
  ConvRect windows[CONV_MAX_STAGES]; /* empty for a stage that need not run */
  gsize offsets[CONV_MAX_STAGES];
  gsize scratch_bytes;
} ConvSchedule;

/* Walks back from the stage `store`, which ends a group. `window` is in its
 * component's samples. */
void conv_schedule_init (ConvSchedule *schedule, const ConvStages *stages,
    gint store, ConvRect window);

/* The work plane of a stage; one without data for CONV_NO_STAGE. */
ConvWorkPlane conv_schedule_plane (const ConvSchedule *schedule,
    const ConvStages *stages, gint stage, guint8 *scratch);
