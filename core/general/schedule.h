/* SPDX-License-Identifier: MIT */

/* Which part of each work plane a window of the output needs, and where those
 * parts lie in scratch memory. */
#pragma once

#include "core/general/stages.h"

typedef struct {
  ConvRect windows[CONV_MAX_STAGES]; /* empty for a stage that need not run */
  gsize offsets[CONV_MAX_STAGES];
  gsize scratch_bytes;

  /* With more than one, a first pass along the rows runs in so many slabs. What
   * it reads is then made for one slab at a time, from `slab_offset` on. */
  gint n_slabs;
  gsize slab_offset;
} ConvSchedule;

/* Walks back from the stage `store`, which ends a group. `window` is in its
 * component's samples. */
void conv_schedule_init (ConvSchedule *schedule, const ConvStages *stages,
    gint store, ConvRect window, gint n_slabs);

gboolean conv_schedule_has_slabs (
    const ConvSchedule *schedule, const ConvStages *stages, gint stage);

/* For one slab of such a stage, whose window may be empty. */
void conv_schedule_init_slab (ConvSchedule *slab, const ConvSchedule *schedule,
    const ConvStages *stages, gint stage, gint index);

/* The work plane of a stage; one without data for CONV_NO_STAGE. */
ConvWorkPlane conv_schedule_plane (const ConvSchedule *schedule,
    const ConvStages *stages, gint stage, guint8 *scratch);
