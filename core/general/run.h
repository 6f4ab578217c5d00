/* SPDX-License-Identifier: MIT */

/* The general path: any operation, one stage at a time, through scratch memory.
 * A backend supplies the memory and the four kinds of stage. */
#pragma once

#include "core/general/stages.h"
#include "core/weights/plane.h"

typedef struct {
  /* Returns at least `bytes` of scratch. Earlier contents may be lost. */
  guint8 *(*reserve) (gpointer self, gsize bytes, GError **error);
  /* Writes floats. */
  gboolean (*weigh) (gpointer self, const ConvWeightPlane *out, GError **error);
  gboolean (*load) (gpointer self, const ConvLoad *load,
      const ConvWorkPlane *out, GError **error);
  gboolean (*convolve) (gpointer self, const ConvPass *pass,
      const ConvWorkPlane *in, const ConvWorkPlane *addend,
      const ConvWorkPlane *out, GError **error);
  gboolean (*store) (
      gpointer self, const ConvStore *store, ConvRect window, GError **error);
} ConvStageFuncs;

typedef struct {
  const ConvStageFuncs *funcs;
  gpointer self;
  /* Windows are halved to stay under the cap, for as long as that saves this
   * share of the memory. */
  gsize scratch_cap;
  gdouble least_saving;
  const ConvStages *stages;
  const ConvFrame *in, *out;
} ConvGeneralRun;

/* Runs the stages, within a window of frame pixels. */
gboolean conv_general_run (
    const ConvGeneralRun *run, ConvRect pixels, GError **error);

/* The most scratch that they take for a window of that size. */
gsize conv_general_scratch (const ConvStages *stages, ConvSize pixels);
