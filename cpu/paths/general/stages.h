/* SPDX-License-Identifier: MIT */

/* What each of the general path's stages does to a part of its window. */
#pragma once

#include "core/weights/plane.h"
#include "cpu/paths/path.h"
#include "cpu/paths/runs.h"

/* One stage at work. Its kind uses only some of the members. */
typedef struct {
  const ConvCpuJob *job;
  ConvRect window;
  ConvWorkPlane out;
  const ConvWeightPlane *weights;
  const ConvLoad *load;
  const ConvStore *store;
  const ConvPass *pass;
  const gfloat *taps;
  const ConvRuns *runs; /* the same taps, or NULL */
  const ConvWorkPlane *in, *addend;
} ConvCpuStage;

/* Where position (x, y) of the stage's window lies in `out`. */
static inline gfloat *
conv_cpu_stage_out (const ConvCpuStage *stage, gint x, gint y)
{
  return stage->out.data + (y - stage->window.y) * stage->out.pitch +
      (x - stage->window.x);
}

/* The plane's values from (x, y) on, or NULL if it has no data. Shortens the
 * run to those that lie in order. */
static inline const gfloat *
conv_work_run (const ConvWorkPlane *plane, gint x, gint y, gint *count)
{
  if (!plane->data)
    return NULL;

  const gint column = conv_wrap_once (x - plane->window.x, plane->width);
  const gint row = conv_wrap_once (y - plane->window.y, plane->height);

  *count = MIN (*count, plane->width - column);
  return plane->data + row * plane->pitch + column;
}

/* A part that ends within the window must be whole vectors wide. */
typedef gboolean (*ConvCpuStageFunc) (const ConvCpuStage *stage, ConvRect part,
    ConvScratch *line, GError **error);

gboolean conv_cpu_stage_weigh (const ConvCpuStage *stage, ConvRect part,
    ConvScratch *line, GError **error);
gboolean conv_cpu_stage_load (const ConvCpuStage *stage, ConvRect part,
    ConvScratch *line, GError **error);
gboolean conv_cpu_stage_convolve (const ConvCpuStage *stage, ConvRect part,
    ConvScratch *line, GError **error);
gboolean conv_cpu_stage_store (const ConvCpuStage *stage, ConvRect part,
    ConvScratch *line, GError **error);

/* What a pass takes of `line`, for a part of that width. */
gsize conv_cpu_stage_line_bytes (
    const ConvPass *pass, const ConvRuns *runs, gint width);
