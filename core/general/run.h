/* SPDX-License-Identifier: MIT */

/* The general path: any plan, one stage at a time, through scratch memory.
 * A backend supplies the memory and the three kinds of stage. */
#pragma once

#include "core/plan/plan.h"

typedef struct {
  /* Returns at least `bytes` of scratch. Earlier contents may be lost. */
  guint8 *(*reserve) (gpointer self, gsize bytes, GError **error);
  gboolean (*load) (gpointer self, const ConvLoad *load,
      const ConvWorkPlane *out, GError **error);
  gboolean (*convolve) (gpointer self, const ConvFilter *filter,
      const ConvWorkPlane *in, const ConvWorkPlane *addend,
      const ConvWorkPlane *out, GError **error);
  gboolean (*store) (
      gpointer self, const ConvStore *store, ConvRect window, GError **error);
} ConvStageFuncs;

typedef struct {
  const ConvStageFuncs *funcs;
  gpointer self;
  /* Windows are split to stay under this, for as long as splitting helps. */
  gsize scratch_cap;
  const ConvPlan *plan;
  const ConvFrame *in, *out;
} ConvGeneralRun;

/* Runs some of the plan's stores, within a window of frame pixels. */
gboolean conv_general_run (const ConvGeneralRun *run, ConvStageSet stores,
    ConvRect pixels, GError **error);
