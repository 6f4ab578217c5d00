/* SPDX-License-Identifier: MIT */

/* The stages between the frames and the work planes. */

#include <string.h>

#include "cpu/paths/general/stages.h"
#include "cpu/weights.h"

gboolean
conv_cpu_stage_weigh (
    const ConvCpuStage *stage, ConvRect part, ConvScratch *line, GError **error)
{
  const ConvWeightPlane plane = { conv_cpu_stage_out (stage, part.x, part.y),
    stage->out.pitch, part, stage->weights->grid };

  conv_cpu_weigh (stage->job->mask, &plane);
  return conv_stop_check (stage->job->stop, error);
}

/* These two return how many of the samples they have done. A load fills whole
 * vectors. Where the wrap border has put it out of step with the row's, it
 * would pass the row's end, so a short run gets it back in step. */
static gint
load_run (const ConvCpuStage *stage, gint x, gint y, gint count)
{
  const ConvLoad *load = stage->load;
  const gint behind = (stage->window.x - x) & (CONV_ROW_OVERRUN - 1);
  gfloat *out = conv_cpu_stage_out (stage, x, y);
  gfloat room[CONV_ROW_OVERRUN];
  ConvLoadRow row = { load, 1, conv_wrap_once (x, load->views[0].width),
    conv_wrap_once (y, load->views[0].height), .out = { behind ? room : out } };

  if (stage->job->is_plain) {
    *out = conv_load_value (load, x, y);
    return 1;
  }
  count =
      MIN (behind ? MIN (behind, count) : count, load->views[0].width - row.x);
  row.regions[0] = conv_work_run (&load->region, row.x, row.y, &count);
  stage->job->dsp->load (&row, count);
  if (behind)
    memcpy (out, room, count * sizeof *out);
  return count;
}

static gint
store_run (const ConvCpuStage *stage, gint x, gint y, gint count)
{
  const ConvStore *store = stage->store;
  ConvStoreRow row = { store, 1, x, y };

  if (stage->job->is_plain) {
    conv_store_write (store, x, y, conv_store_value (store, x, y));
    return 1;
  }
  row.values[0].in = conv_work_run (&store->in, x, y, &count);
  row.values[0].cross = conv_work_run (&store->cross, x, y, &count);
  row.values[0].weight = conv_work_run (&store->weight, x, y, &count);
  stage->job->dsp->store (&row, count);
  return count;
}

static gboolean
do_runs (const ConvCpuStage *stage, ConvRect part,
    gint (*do_run) (const ConvCpuStage *stage, gint x, gint y, gint count),
    GError **error)
{
  for (gint y = part.y; y < part.y + part.height; y++) {
    if (!conv_stop_check (stage->job->stop, error))
      return FALSE;
    for (gint done = 0; done < part.width;)
      done += do_run (stage, part.x + done, y, part.width - done);
  }
  return TRUE;
}

gboolean
conv_cpu_stage_load (
    const ConvCpuStage *stage, ConvRect part, ConvScratch *line, GError **error)
{
  return do_runs (stage, part, load_run, error);
}

gboolean
conv_cpu_stage_store (
    const ConvCpuStage *stage, ConvRect part, ConvScratch *line, GError **error)
{
  return do_runs (stage, part, store_run, error);
}
