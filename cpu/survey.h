/* SPDX-License-Identifier: MIT */

/* The survey of alpha on the CPU. */
#pragma once

#include "core/base/workers.h"
#include "core/weights/survey.h"
#include "cpu/dsp/dsp.h"

/* Adds the cells of these windows (ConvRect) to `uneven` in which the plan's
 * weight of alpha may change the result. */
gboolean conv_cpu_survey (const ConvPlan *plan, const ConvFrame *in,
    const GArray *windows, const ConvDsp *dsp, ConvWorkers *workers,
    ConvMask *uneven, GError **error);

/* Trips at the first pixel that is not opaque. A path shows it rows that are in
 * the cache anyway, which costs far less than a survey. Threads share one. */
typedef struct {
  gint pixel_words; /* these two are as in ConvSurvey */
  guint32 bits;
  gint has_tripped;
} ConvAlphaWatch;

ConvAlphaWatch conv_alpha_watch_of (const ConvPlan *plan);

void conv_alpha_watch_row (ConvAlphaWatch *watch, const ConvDsp *dsp,
    const guint8 *pixels, gint count);

/* `watch` may be NULL. */
static inline gboolean
conv_alpha_watch_has_tripped (const ConvAlphaWatch *watch)
{
  return watch && g_atomic_int_get (&watch->has_tripped);
}
